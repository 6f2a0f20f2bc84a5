"""Metrics and estimators that are given what they were not made for."""

from __future__ import annotations

from typing import NamedTuple

from onehot_lint.facts import forms, provenance, readings
from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.clashes.registry import TESTS, test_of
from onehot_lint.facts.events import EstimatorUsed, LossApplied, MetricApplied
from onehot_lint.facts.forms import Task
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.values.base import Arg
from onehot_lint.values.scalars import integer


def _on(clash: Clash, task: Task, vector: bool | None = None) -> None:
    def test(program: Program, use: LossApplied) -> bool:
        return vector in (None, use.truth.rank == 1) and readings.task(program, use) == task

    TESTS[clash] = test


_on(Clash.ON_ID_VECTOR, "index", vector=True)
_on(Clash.ON_OTHER_IDS, "index", vector=False)
_on(Clash.ON_ROWS, "one-hot")
_on(Clash.ON_ONE_UNIT, "binary")
_on(Clash.ON_ONE_UNIT_AND_VECTOR, "binary", vector=True)
_on(Clash.ON_MULTI_LABEL, "multi-label")


class Side(NamedTuple):
    """One argument of a metric that compares classes."""

    arg: Arg
    array: Array
    other: Array


def sides(use: MetricApplied) -> list[Side]:
    return [Side(use.prediction, use.predicted, use.expected), Side(use.truth, use.expected, use.predicted)]


def is_scores(array: Array) -> bool:
    return isinstance(array, Scores) and array.floating is not False


@test_of(Clash.SCORES_FOR_CLASSES)
def _scores_for_classes(_: Program, use: MetricApplied) -> bool:
    return any(is_scores(side.array) for side in sides(use))


@test_of(Clash.ROWS_BESIDE_CLASSES)
def _rows_beside_classes(program: Program, use: MetricApplied) -> bool:
    return any(_are_rows_beside_classes(program, side) for side in sides(use))


def _are_rows_beside_classes(program: Program, side: Side) -> bool:
    rows, other = side.array, side.other
    is_cut = forms.is_thresholded(rows) and rows.rank == 2 and (integer(rows.shape.last) or 0) > 1
    # A classifier predicts rows only if it was fitted on them, which is a fault of its own.
    is_cut = is_cut and program.model_outputs.isdisjoint(rows.trail.origins())
    return (forms.is_matrix_of_one_hot(rows) or (is_cut and other.shape.is_column)) and forms.is_one_a_sample(other)


@test_of(Clash.TEXT_BESIDE_NUMBERS)
def _text_beside_numbers(program: Program, use: MetricApplied) -> bool:
    truth, predicted = use.expected, use.predicted
    kinds = {getattr(each, "form", None) for each in (truth, predicted)}
    return kinds == {Form.TEXT, Form.INDEX} and provenance.is_predicted(program, predicted)


@test_of(Clash.COLUMNS_FOR_ONE_SCORE)
def _columns_for_one_score(_: Program, use: MetricApplied) -> bool:
    scores, truth = use.predicted, use.expected
    if not isinstance(scores, Scores) or (scores.rank, scores.class_axis) != (2, -1) or not truth.shape.is_column:
        return False
    width = integer(scores.width)
    has_several = width > 1 if width else scores.trained_on is not None
    return has_several and (width == 2 or all(map(use.lacks, use.row.keywords)))


@test_of(Clash.NO_POSITIVE_NAME)
def _no_positive_name(_: Program, use: MetricApplied) -> bool:
    truth = use.expected
    is_text = isinstance(truth, Labels) and truth.form is Form.TEXT and (integer(truth.classes) or 2) == 2
    is_beside_numbers = use.row.compares_classes and getattr(use.predicted, "form", None) is Form.INDEX
    return is_text and use.lacks("pos_label") and not is_beside_numbers


@test_of(Clash.ROWS_FOR_CLASSES)
def _rows_for_classes(_: Program, use: MetricApplied) -> bool:
    return any(forms.is_matrix_of_one_hot(side.array) for side in sides(use))


@test_of(Clash.FITTED_ON_ROWS)
def _fitted_on_rows(_: Program, use: EstimatorUsed) -> bool:
    return use.method in ("fit", "split") and forms.is_matrix_of_one_hot(use.labels)


@test_of(Clash.FITTED_FROM_ONE)
def _fitted_from_one(_: Program, use: EstimatorUsed) -> bool:
    return use.method == "fit" and isinstance(use.labels, Labels) and forms.starts_at_one(use.labels)


@test_of(Clash.FITTED_ON_OTHER_CODES)
def _fitted_on_other_codes(_: Program, use: EstimatorUsed) -> bool:
    """Text, or numbers that start at neither 0 nor 1, or that have a gap."""
    labels = use.labels
    if use.method != "fit" or not isinstance(labels, Labels) or labels.form is not Form.INDEX:
        return use.method == "fit" and getattr(labels, "form", None) is Form.TEXT
    has_gap = bool(labels.levels) and len(labels.levels or ()) <= (labels.high or 0)
    return labels.exact and (labels.low not in (None, 0, 1) or (labels.low == 0 and has_gap))


@test_of(Clash.WORDS)
def _words(_: Program, use: LossApplied) -> bool:
    """Text that is known not to spell numbers."""
    levels = use.truth.levels or ()
    return use.truth.form is Form.TEXT and any(str(level).strip()[-1:].isalpha() for level in levels)
