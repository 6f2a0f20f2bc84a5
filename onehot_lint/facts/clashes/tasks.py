"""A task, or a count of classes, that is set by an option and does not fit what it is given."""

from __future__ import annotations

from onehot_lint.facts import forms, readings
from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.clashes.registry import test_of
from onehot_lint.facts.events import Decoded, LossApplied, MetricApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import Dim, difference
from onehot_lint.values.scalars import integer, is_none

Judged = LossApplied | MetricApplied


def labels_of(use: Judged) -> Labels:
    if isinstance(use, LossApplied):
        return use.truth
    return use.expected if isinstance(use.expected, Labels) else Labels()


def decoded_scores(program: Program, use: Judged) -> Scores | None:
    """The output of a model whose `argmax` is given as the predictions."""
    predicted = use.output.value if isinstance(use, LossApplied) else use.predicted
    if not isinstance(predicted, Labels) or predicted.form is not Form.INDEX:
        return None
    steps = set(predicted.trail.ancestry(passing_only=True))
    given = (each.given for each in program.all(Decoded) if each.result.trail in steps)
    found = (each for each in given if isinstance(each, Scores) and each.trained_on is None)
    return next((each for each in found if difference(each.width, predicted.classes) == 0), None)


def count_of_labels(labels: Labels) -> int | None:
    """How many classes are known to occur."""
    is_exact = labels.form in (Form.INDEX, Form.TEXT) and labels.exact and not forms.has_void(labels)
    return len(labels.levels or ()) or integer(labels.classes) if is_exact else None


def _ignores_a_label(use: Judged) -> bool:
    measure = use.measure
    given = measure and measure.options.get(measure.row.ignore_option or "")
    if measure is None or given is None:
        return measure is not None and measure.row.ignore_option is not None and not measure.complete
    return not is_none(given.value) and (integer(given.value) or 0) >= 0


def _count(use: LossApplied) -> Dim:
    return use.measure and use.measure.count


@test_of(Clash.MORE_THAN_TWO)
def _more_than_two(_: Program, use: Judged) -> bool:
    labels = labels_of(use)
    if isinstance(use, MetricApplied):
        return (count_of_labels(labels) or 0) > 2 and forms.is_one_a_sample(labels) and labels.shape.is_column
    # A negative label beside 0 and 1 is padding, or one more way to say no.
    return (count_of_labels(labels) or 0) > 2 and (labels.high is None or labels.high > 1) and not _ignores_a_label(use)


@test_of(Clash.PREDICTS_MORE_THAN_TWO)
def _predicts_more_than_two(program: Program, use: Judged) -> bool:
    if labels_of(use).form not in (None, Form.COLUMN) or _ignores_a_label(use):
        return False
    scores = decoded_scores(program, use)
    return scores is not None and (integer(scores.width) or 0) > 2


@test_of(Clash.ROWS_FOR_TWO_CLASSES)
def _rows_for_two_classes(_: Program, use: MetricApplied) -> bool:
    truth, predicted = use.expected, use.predicted
    is_cut_alike = forms.is_thresholded(predicted) and difference(truth.shape.last, predicted.shape.last) == 0
    return _is_indicator(truth) and (_is_indicator(predicted) or is_cut_alike)


def _is_indicator(array: Array) -> bool:
    if not isinstance(array, Labels) or array.rank != 2:
        return False
    return array.is_rows or (array.form is Form.FLAGS and (integer(array.width) or 0) > 1)


@test_of(Clash.ONE_SCORE_FOR_CLASSES)
def has_one_score(_: Program, use: LossApplied) -> bool:
    scores = use.scores
    has_one_unit = scores.head_units == 1
    is_one_score = use.units == 1 or (scores.rank == 1 and scores.class_axis is None)
    return has_one_unit and is_one_score and scores.activation in ("linear", "sigmoid") and scores.floating is not False


@test_of(Clash.SEVERAL_FOR_ONE_CLASS)
def _several_for_one_class(program: Program, use: LossApplied) -> bool:
    if use.scores.activation is None or use.scores.floating is False:
        return False
    if use.truth.form is Form.FLAGS and use.truth.rank == use.scores.rank == 2 and (use.units or 0) > 1:
        return any(each.row.target == "binary" for each in program.sharing_head(use.scores))
    return readings.is_multi_label(program, use)


@test_of(Clash.IDS_FOR_FLAGS)
def _ids_for_flags(program: Program, use: LossApplied) -> bool:
    labels = use.truth
    is_vector = labels.is_ids and labels.rank == 1 and (labels.many or has_one_score(program, use))
    return is_vector or _more_than_two(program, use)


@test_of(Clash.NO_COUNT)
def _no_count(_: Program, use: LossApplied) -> bool:
    measure = use.measure
    return measure is not None and measure.complete and bool(measure.row.count_option) and measure.count is None


def given_count(use: LossApplied) -> Dim:
    """Even if its task needs none."""
    given = use.loss and use.loss.options.get(use.row.width_option)
    return given and given.value


@test_of(Clash.TWO_WITHOUT_COUNT)
def _two_without_count(_: Program, use: LossApplied) -> bool:
    return count_of_labels(use.truth) == 2 and given_count(use) is None


@test_of(Clash.SPARE_COUNT)
def _spare_count(_: Program, use: LossApplied) -> bool:
    return use.loss is not None and use.loss.complete and (integer(given_count(use)) or 0) > 1


@test_of(Clash.ROWS_FOR_ONE_CLASS)
def _rows_for_one_class(_: Program, use: LossApplied) -> bool:
    labels, given = use.truth, use.output.value
    if labels.form is not Form.ONE_HOT:
        return False
    if isinstance(given, Scores) and given.activation is not None:
        return given.floating is not False
    if isinstance(given, Labels) and given.form is not None:
        return given.form is Form.INDEX and given.predicted_by is not None
    # With a count of 2, it may be meant to score each cell of the rows.
    return difference(labels.width, _count(use)) == 0 and integer(labels.width) != 2


@test_of(Clash.OTHER_COUNT)
def _other_count(_: Program, use: LossApplied) -> bool:
    scores = use.scores
    # Scores in the shape of the labels are taken for class indices, whatever the count.
    if use.measure and use.measure.row.target == "index" and scores.rank and scores.rank == use.truth.rank:
        return False
    is_second = scores.class_axis == (1 - scores.rank if scores.rank else -1)
    return is_second and use.units != 1 and bool(difference(scores.width, _count(use)))


@test_of(Clash.COUNT_BELOW_LABELS)
def _count_below_labels(_: Program, use: LossApplied) -> bool:
    labels, count = use.truth, integer(_count(use))
    if labels.form is not Form.INDEX or not labels.exact or forms.has_void(labels) or not count or not labels.high:
        return False
    ignored = use.measure and use.measure.ignored
    may_be_ignored = ignored is not None and (integer(ignored) is None or (integer(ignored) or 0) >= count)
    return labels.high >= count and not may_be_ignored


@test_of(Clash.COUNT_BELOW_PREDICTIONS)
def _count_below_predictions(program: Program, use: LossApplied) -> bool:
    if use.truth.form not in (None, Form.COLUMN) and use.truth.high is not None:
        return False
    scores = decoded_scores(program, use)
    return scores is not None and (difference(scores.width, _count(use)) or 0) > 0 and not _ignores_a_label(use)
