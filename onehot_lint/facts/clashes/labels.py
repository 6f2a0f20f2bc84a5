"""Labels of a form, a range or a type that a loss does not take."""

from __future__ import annotations

from onehot_lint.facts import counts, forms, readings
from onehot_lint.facts.arrays import Form, Scores
from onehot_lint.facts.clashes.registry import test_of
from onehot_lint.facts.events import Decoded, LossApplied
from onehot_lint.facts.feeds import is_stream
from onehot_lint.facts.forms import is_ids
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.modules import PrecisionChanged
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.values.scalars import integer


def skips(use: LossApplied, label: int | None) -> bool:
    """Whether the loss may ignore a label."""
    ignored = use.loss and use.loss.ignored
    if ignored is None:
        return False
    return integer(ignored) in (None, label) or (label is None and (integer(ignored) or 0) > 0)


def is_ranked_by_row(program: Program, scores: Scores) -> bool:
    """Whether the program picks a class among the outputs of each sample."""
    made = (each for each in program.all(Decoded) if isinstance(each.given, Scores) and each.given.class_axis == -1)
    own = (each for each in made if not set(scores.trail.parents).isdisjoint(each.given.trail.ancestry()))
    return any(each.given.rank == 2 and each.axis and integer(each.axis.value) in (1, -1) for each in own)


@test_of(Clash.IDS_FOR_ROWS)
def _ids_for_rows(_: Program, use: LossApplied) -> bool:
    if use.row.target == "one-hot":
        return is_ids(use) and use.units != 1
    # After a wide softmax, a loss such as the squared error compares each probability with a label of its own.
    is_for_samples = use.truth.batch or bool(difference(use.truth.shape.last, use.scores.width))
    cannot_broadcast = use.role == "call" and (use.scores.rank, use.truth.rank) == (2, 1) and is_for_samples
    is_wide = (use.scores.activation == "softmax" or cannot_broadcast) and (use.units or 0) > 1
    return is_wide and use.truth.form is Form.INDEX and is_ids(use)


@test_of(Clash.IDS_FOR_ONE_UNIT)
def _ids_for_one_unit(_: Program, use: LossApplied) -> bool:
    return is_ids(use) and use.units == 1


@test_of(Clash.ROWS_FOR_IDS)
def _rows_for_ids(program: Program, use: LossApplied) -> bool:
    labels, scores = use.truth, use.scores
    if forms.is_flattened(use):
        return True
    # With an axis of their own for the classes, the scores take each 0 or 1 as an index.
    if (scores.rank or 0) > (labels.rank or 0) > 0 or (use.row.takes_soft_rows and labels.floating is not False):
        return False
    if (labels.form is Form.MULTI_HOT or labels.several) and _is_reported_as_multi_label(program, use):
        return False
    if labels.form is Form.ONE_HOT or (use.row.axis == 1 and forms.has_rows_second(use)):
        return True
    if forms.is_from_binarizer(labels) and (use.units or 0) > 2 and scores.rank in (2, None):
        return True
    fills_the_head = difference(labels.width, scores.width) == 0
    if use.row.axis != -1:
        return fills_the_head and use.units != 1 and scores.rank == labels.rank == 2 and labels.floating is not None
    if labels.form is None:
        return fills_the_head and use.units != 1 and scores.rank == labels.rank == 2
    is_table = labels.form in (Form.FLAGS, Form.COLUMNS) and labels.width is not None
    return is_table and (fills_the_head or scores.rank == labels.rank == 2)


def _is_reported_as_multi_label(program: Program, use: LossApplied) -> bool:
    return Clash.MULTI_LABEL in use.row.harm and readings.is_multi_label(program, use)


def has_many_ids(use: LossApplied) -> bool:
    labels = use.truth
    if labels.form is not Form.INDEX or not labels.exact or not is_ids(use):
        return False
    is_column = labels.rank is None or labels.shape.is_column
    return is_column and labels.low is not None and (labels.high or 0) > 1 and (integer(labels.classes) or 0) > 2


def is_binarized(use: LossApplied) -> bool:
    """For two classes a binarizer gives one column. So if it fills one for each class, there are more."""
    labels = use.truth
    is_open = labels.form is None and labels.rank == 2 and use.units is None
    return is_open and difference(labels.classes, use.scores.width) == 0


def _has_exclusive_classes(program: Program, use: LossApplied) -> bool:
    """Three or more."""
    labels, scores = use.truth, use.scores
    if use.data and use.data.value is use.target.value:
        return False
    if has_many_ids(use):
        return True
    if readings.is_multi_label(program, use) or forms.has_two_classes(use):
        return False
    if labels.is_rows and difference(labels.width, scores.width):
        return False
    if labels.form is Form.ONE_HOT and (integer(labels.width) or use.units or 0) > 2:
        return True
    return scores.activation == "softmax" and ((integer(scores.normalised) or 0) > 2 or is_binarized(use))


@test_of(Clash.IDS_FOR_BINARY)
def _ids_for_binary(program: Program, use: LossApplied) -> bool:
    return is_ids(use) and _has_exclusive_classes(program, use)


@test_of(Clash.CLASSES_FOR_BINARY)
def _classes_for_binary(program: Program, use: LossApplied) -> bool:
    return not is_ids(use) and _has_exclusive_classes(program, use)


@test_of(Clash.MULTI_LABEL)
def _multi_label(program: Program, use: LossApplied) -> bool:
    picks_one = use.scores.activation == "softmax" or use.row.target != "binary"
    return picks_one and readings.is_multi_label(program, use) and not (use.row.is_formula and _is_multinomial(use))


def _is_multinomial(use: LossApplied) -> bool:
    """A softmax is shared among several labels on purpose where they are counted, or are the model's own input."""
    origins = use.truth.trail.origins()
    is_counted = any(each.action.endswith(("sum", "mean")) for origin in origins for each in origin.readers())
    return is_counted or not set(origins).isdisjoint(use.scores.trail.ancestry())


@test_of(Clash.SPARSE)
def _sparse(_: Program, use: LossApplied) -> bool:
    return use.truth.sparse and use.data is not None and not is_stream(use.data.value)


@test_of(Clash.TEXT)
def _text(_: Program, use: LossApplied) -> bool:
    is_listed = use.truth.form is Form.ID_LISTS and use.row.target == "binary" and use.scores.rank == 2
    return use.truth.form is Form.TEXT or is_listed


@test_of(Clash.FRACTIONS)
def _fractions(_: Program, use: LossApplied) -> bool:
    return use.truth.form is Form.FRACTIONAL and not skips(use, None)


@test_of(Clash.NEGATIVE)
def _negative(program: Program, use: LossApplied) -> bool:
    if not forms.is_negative(use.truth) or skips(use, use.truth.low) or readings.of_each_loss(program, use):
        return False
    return use.row.target == "index" or not forms.is_masked(use.truth)


@test_of(Clash.OTHER_PAIR)
def _other_pair(_: Program, use: LossApplied) -> bool:
    return forms.is_other_pair(use.truth) and use.units == 1


@test_of(Clash.ONE_BASED)
def _one_based(_: Program, use: LossApplied) -> bool:
    labels = use.truth
    if not forms.starts_at_one(labels):
        return False
    if use.row.target == "binary":
        return labels.high == 2 and use.scores.activation is not None and use.units in (1, None)
    return counts.ends_at(labels, use.scores.width) and not skips(use, labels.high)


@test_of(Clash.NOT_LONG)
def _not_long(program: Program, use: LossApplied) -> bool:
    labels, scores = use.truth, use.scores
    if use.row.target == "any" and not is_ranked_by_row(program, scores):
        return False
    if use.row.any_integers:
        return labels.dtype == "bool" or labels.floating is True
    if labels.dtype in (None, "str", "int64") or (labels.dtype == "uint8" and (labels.rank or 0) < 2):
        return False
    if labels.rank is not None and scores.rank == labels.rank + 1:
        return True
    if labels.dtype == "uint8":
        return False
    if labels.dtype in ("int8", "int16", "int32") and not labels.is_rows:
        return True
    if not labels.floating or not use.row.takes_soft_rows:
        return is_ids(use) or labels.rank in (0, 1)
    # Floats in the shape of the scores are read as probabilities.
    if scores.class_axis is None or not is_ids(use):
        return False
    return labels.many if scores.rank is None else scores.rank != labels.rank


@test_of(Clash.NOT_FLOAT)
def _not_float(_: Program, use: LossApplied) -> bool:
    return use.truth.floating is False and use.truth.dtype != "str"


@test_of(Clash.TOO_PRECISE)
def _too_precise(program: Program, use: LossApplied) -> bool:
    return use.truth.dtype == "float64" and use.scores.dtype == "float32" and not program.all(PrecisionChanged)
