"""What the columns of a model's predictions stand for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Array, Form, Labels, Scores, source_of
from onehot_lint.facts.clashes.scoring import Side, sides
from onehot_lint.facts.events import CategoryEncoded, Decoded, EstimatorUsed, Event, LossApplied, MetricApplied
from onehot_lint.facts.program import Program
from onehot_lint.facts.uses import Reader
from onehot_lint.values.base import replace
from onehot_lint.values.containers import Dict, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer, text


class Classes(NamedTuple):
    """Column i stands for the i-th of the sorted values of these labels."""

    labels: Array
    owner: Instance | CategoryEncoded | None
    """The estimator, or the encoding, that sorted them. None for an average over several estimators."""


def training_labels(program: Program, model: Instance, before: Event) -> Array | None:
    """The labels of a model's latest fit."""
    fits: list[EstimatorUsed | LossApplied] = [
        *(use for use in program.all(EstimatorUsed) if use.estimator is model and use.method == "fit"),
        *(use for use in program.losses if use.model is model and use.role == "training" and use.key is None),
    ]
    return next((fit.labels for fit in reversed(fits) if fit.labels and fit.site.tick < before.site.tick), None)


def classes_of(program: Program, scores: Scores, at: Event) -> Classes | None:
    if scores.trained_on is not None:
        return Classes(scores.trained_on, scores.model)
    trained = scores.model and training_labels(program, scores.model, at)
    codings = [each for each in (trained.codings if trained else ()) if each.fitted and each.stands_for is None]
    return Classes(codings[0].given, codings[0]) if len(codings) == 1 else None


def how_numbered(labels: Array | None) -> str | None:
    """In words, how labels are known to differ from 0, 1, 2..."""
    if not isinstance(labels, Labels):
        return None
    if labels.form is Form.TEXT:
        return "text"
    if labels.form is not Form.INDEX or not labels.exact:
        return None
    if labels.low:
        return f"numbered from {labels.low}"
    return "numbered with gaps" if labels.levels and labels.high and len(labels.levels) <= labels.high else None


def how_compared(labels: Array) -> str | None:
    """The same for labels that may be only some of the rows."""
    return how_numbered(replace(labels, exact=True)) if isinstance(labels, Labels) else None


def counts_from_zero(labels: Array) -> bool:
    return isinstance(labels, Labels) and labels.low == 0 and how_numbered(labels) is None


def are_positions(labels: Array) -> bool:
    """Sorting the classes leaves each its number. After a selection by value, one may be missing."""
    return isinstance(labels, Labels) and (labels.exact or labels.high == 1) and counts_from_zero(labels)


def is_binary_output(program: Program, scores: Scores) -> bool:
    """One unit that classifies, and does not regress."""
    if scores.activation in ("sigmoid", "probability"):
        return True
    if scores.trained_on is not None:
        return (scores.trained_on.low, scores.trained_on.high) == (0, 1)
    return scores.activation == "linear" and any(use.row.target == "binary" for use in program.sharing_head(scores))


def has_one_unit(scores: Scores) -> bool:
    widths = (scores.shape.last, scores.head.width.value if scores.head else None)
    return 1 in map(integer, widths) or (scores.rank == 1 and scores.class_axis is None)


def every_side(program: Program) -> Iterator[tuple[MetricApplied, Side]]:
    return ((metric, side) for metric in program.all(MetricApplied) for side in sides(metric))


def comparisons(program: Program, decoding: Decoded) -> Iterator[tuple[MetricApplied, Side]]:
    """Each metric that gets the result of an `argmax` as it is."""
    result = decoding.result.trail
    return (pair for pair in every_side(program) if result in pair[1].array.trail.ancestry(passing_only=True))


def given_one_number(program: Program, decoding: Decoded) -> list[MetricApplied]:
    """The metrics that want a class for each sample and get a single index."""
    found = comparisons(program, decoding)
    return [
        metric
        for metric, side in found
        if side.array.rank == 0 and (metric.row.compares_classes or metric.name == "==")
    ]


def taken_for_rows(program: Program, labels: Array) -> list[Decoded]:
    """Each `argmax` along the rows of these flat labels or this one column, or of another split of them."""
    origins = set(labels.trail.origins())
    along = (each for each in program.all(Decoded) if each.axis and integer(each.axis.value) in (1, -1))
    single = (each for each in along if each.given.rank and each.given.shape.is_column)
    return [each for each in single if not origins.isdisjoint(each.given.trail.origins())]


def compared_with_rows(program: Program, use: LossApplied) -> list[MetricApplied]:
    """Each `==` between a head's class indices and the one-hot rows that its loss gets, or those of another split."""
    found = (pair for each in program.decodings(use.scores) for pair in comparisons(program, each))
    return [test for test, side in found if test.name == "==" and _are_rows_for(side, use.truth)]


def _are_rows_for(side: Side, rows: Labels) -> bool:
    other = side.other
    if rows.form is not Form.ONE_HOT or side.array.rank == 0 or source_of(other) is not source_of(rows):
        return False
    if getattr(other, "form", None) is Form.ONE_HOT:
        # A column of indices is broadcast against the rows without an error.
        return integer(side.array.shape.last) != 1
    return uses.name_of(other.trail.site) in ("view_as", "reshape_as") and rows.trail in other.trail.parents


def table_size(lookup: Reader) -> int | None:
    """How many names the list, the array or the dict has in which a class is looked up."""
    table = lookup.operands[0].value if lookup.operands else None
    if isinstance(table, Dict):
        return len(table.entries) if table.complete else None
    shape = getattr(table, "shape", None)
    return len(names) if (names := unpacked(table)) else integer(shape and shape.rows)


def named_outputs(use: LossApplied) -> list[str | None] | None:
    """The names that a model was given for its outputs, in order, if all of them are in view."""
    names = use.class_names
    if not isinstance(names, Dict) or not names.complete or set(names.entries) != set(range(len(names.entries))):
        return None
    return [text(names.entries[index].value) for index in range(len(names.entries))]
