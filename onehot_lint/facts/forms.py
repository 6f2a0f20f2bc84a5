"""What form labels have where they meet scores, and what the two say of the task."""

from __future__ import annotations

from typing import Literal, NamedTuple

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Array, Form, Labels, Scores, source_of
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import CategoryEncoded, Encoded, IndexEncoded, LossApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.shapes import ONE, Shape, difference
from onehot_lint.facts.verbs import CUTS, Verb
from onehot_lint.source import structure
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import Const, integer

Task = Literal["index", "one-hot", "binary", "multi-label"]
SIGNS = frozenset({-1, 1})
VOID = 255
"""The label that masks usually give to pixels of no class."""
_ARITHMETIC = frozenset({"+", "-", "*", "add", "sub", "subtract", "mul", "multiply"})
_FRACTIONING = frozenset({"div", "divide", "true_divide", "lerp", "mean", "average", "rand", "beta", "sample"})


def is_ids(use: LossApplied) -> bool:
    """One number for each row of scores, and not a row that might itself run over the classes."""
    labels, scores = use.truth, use.scores
    if _may_be_one_sample(use):
        return False
    if labels.is_ids:
        return not _has_shape_of_scores(labels, scores)
    if labels.form is Form.FLAGS:
        # A 0 or a 1 for each pixel. With only two axes, they might be one-hot rows.
        return labels.rank is not None and labels.rank > 2 and scores.rank == labels.rank + 1
    return labels.rank == 1 and labels.many and use.role != "call" and labels.dtype is not None


def _has_shape_of_scores(labels: Labels, scores: Scores) -> bool:
    if labels.shape.is_column:
        return False
    return difference(labels.width, scores.width) == 0 and scores.rank in (None, labels.rank)


def _may_be_one_sample(use: LossApplied) -> bool:
    """A loss that reads the last axis also takes a single row, such as `[0, 1, 0]`."""
    labels, output = use.truth, use.output.value
    if use.role != "call" or use.row.axis != -1 or labels.rank != 1:
        return False
    if isinstance(output, Array) and output.rank:
        return output.rank == 1 or (integer(output.shape.rows) == 1 and integer(labels.shape.rows) != 1)
    if labels.batch or (labels.high or 0) > 1:
        return False
    return use.scores.width is None or difference(labels.shape.last, use.scores.width) == 0


def has_classes_in_place(use: LossApplied) -> bool:
    """Whether the scores have their classes on the axis where the loss looks for them."""
    scores = use.scores
    return scores.class_axis == (
        -1 if use.row.axis == -1 or scores.rank is None else min(use.row.axis - scores.rank, -1)
    )


def picks_among_samples(use: LossApplied) -> bool:
    """Once a single unit is squeezed away, a loss on class indices takes a loader's batch for one row of scores."""
    labels, scores = use.truth, use.scores
    is_squeezed = scores.head_units == 1 and scores.rank == labels.rank == 1 and scores.class_axis is None
    is_batch = labels.is_ids and labels.batch and labels.many
    return is_squeezed and is_batch and use.row.target == "index" and use.row.axis == 1


def has_classes_last(use: LossApplied) -> bool:
    """Whether the scores have more than two axes, of which the last runs over the classes."""
    scores, labels = use.scores, use.truth
    if scores.class_axis != -1:
        return False
    if len(scores.shape.dims) < 3:
        # A recurrent layer gives two axes or three, and only three can go with a sequence of ids for each sample.
        sequences = is_ids(use) and labels.rank == 2 and (integer(labels.shape.last) or 0) > 1
        return scores.shape.open and len(scores.shape.dims) == 2 and sequences
    # A layer may also run along the steps, with the classes already on axis 1.
    one_for_each_unit = labels.rank == len(scores.shape.dims) - 1 and difference(labels.shape.last, scores.width) == 0
    ids = is_ids(use) or labels.floating is False
    return not (ids and one_for_each_unit and difference(scores.shape.dim(1), scores.width) != 0)


def has_rows_second(use: LossApplied) -> bool:
    """One-hot rows whose axis was moved to where the scores of a convolution have theirs."""
    labels, encoding = use.truth, use.truth.encoding
    if labels.form is not None or not isinstance(encoding, IndexEncoded) or (labels.rank or 0) < 3:
        return False
    return labels.rank == use.scores.rank and difference(labels.shape.dim(1), encoding.result.shape.last) == 0


def is_flattened(use: LossApplied) -> bool:
    """One-hot rows as wide as the scores, strung together as if each 0 or 1 were a sample's class."""
    rows = use.truth.flat_of and use.truth.flat_of.value
    is_as_wide = isinstance(rows, Array) and difference(rows.shape.last, use.scores.width) == 0
    return is_as_wide and use.truth.form is None and use.truth.shape.is_column and use.units != 2


def is_from_binarizer(labels: Labels) -> bool:
    """One-hot rows, unless there are only two classes."""
    made = labels.encoding
    return made is not None and made.encoder == "LabelBinarizer" and labels.form is None and labels.rank == 2


class UnitAxis(NamedTuple):
    """An axis of size one that a target lacks, or has to spare."""

    lacking: bool
    axis: int

    @property
    def op(self) -> Op:
        return Op.ADD_AXIS if self.lacking else Op.DROP_AXIS

    def corrected(self, shape: Shape) -> Shape:
        if self.lacking:
            return Shape((*shape.dims[: self.axis], ONE, *shape.dims[self.axis :]))
        return shape.without(self.axis)


def unit_axis(use: LossApplied) -> UnitAxis | None:
    labels, scores = use.truth, use.scores
    if not labels.rank or not isinstance(use.output.value, Scores):
        return None
    if use.row.keeps_channel:
        return UnitAxis(True, 1) if scores.rank == labels.rank + 1 > 2 else None
    if use.row.target == "index":
        if labels.form is Form.ONE_HOT:
            return None
        is_matrix = scores.rank is None and scores.class_axis == -1 and len(scores.shape.dims) == 1
        at = max(labels.rank - 1, 1) if use.row.axis == -1 else 1
        if labels.rank != (2 if is_matrix else scores.rank) or integer(labels.shape.dim(at)) != 1:
            return None
        return None if integer(scores.shape.dim(-1 if is_matrix else at)) == 1 else UnitAxis(False, at)
    # One sample broadcasts without harm, and may have gone through the layers with no batch axis.
    is_batch = labels.many or scores.many or (integer(labels.shape.rows) or 0) > 1
    if not is_batch and not (use.row.target == "binary" and scores.rank == 2 and scores.class_axis == -1):
        return None
    rank = 2 if scores.rank is None and labels.rank == 1 and integer(scores.shape.last) == 1 else scores.rank
    if rank == labels.rank + 1 and (axis := 1 if scores.rank is None else _of_size_one(scores.shape)):
        # A column that meets `(?, ?, 1)` has its unit axis already. What it lacks is one of the others, such as layers.
        return None if axis > 1 and integer(labels.shape.last) == 1 else UnitAxis(True, axis)
    if (rank, labels.rank, use.row.axis, use.units) == (2, 1, 1, None) and _may_have_one_unit(use):
        return UnitAxis(True, 1)
    if rank == labels.rank - 1 and rank and integer(scores.shape.rows) != 1 and (axis := _of_size_one(labels.shape)):
        return UnitAxis(False, axis)
    return None


def _may_have_one_unit(use: LossApplied) -> bool:
    """With any other width, this loss would refuse a flat target too."""
    is_refused = use.row.harm.get(Clash.MANY_UNITS) is Harm.RAISES and use.scores.head is not None
    return is_refused and use.scores.activation != "softmax" and may_have_two_classes(use)


def _of_size_one(shape: Shape) -> int | None:
    """The channel axis or the last one."""
    return next((axis for axis in (1, len(shape.dims) - 1) if integer(shape.dim(axis)) == 1), None)


def has_two_classes(use: LossApplied) -> bool:
    return use.truth.form is Form.INDEX and (use.truth.low, use.truth.high) == (0, 1)


def may_have_two_classes(use: LossApplied) -> bool:
    """Nothing says that the labels are other than 0 and 1."""
    labels = use.truth
    in_range = labels.low in (0, None) and labels.high in (1, None) and integer(labels.classes) in (2, None)
    return labels.form is None or (is_ids(use) and in_range)


def may_regress(use: LossApplied) -> bool:
    """Whether the target may well be an amount, and not a class."""
    if use.truth.form is Form.FRACTIONAL:
        return True
    return use.loss is not None and use.row.target == "any" and use.truth.form in (None, Form.COLUMN)


def may_lie_between_ids(labels: Labels) -> bool:
    """Whether they were scaled, smoothed or blended, so that a cast to integers would change their classes."""
    if labels.form is Form.INDEX or labels.floating is False:
        return False
    found = labels.trail.origins()
    for step in found:
        use = uses.making(step)
        action = (use.action if use else uses.name_of(step.site)).rpartition(".")[2].rstrip("_=")
        if action in _FRACTIONING or structure.is_division(step.site.node):
            return True
        if action in _ARITHMETIC:
            if use is None or not all(_may_be_whole(arg.value, action) for arg in use.operands):
                return True
            found += [each for parent in step.parents for each in parent.origins() if each not in found]
    return labels.form is Form.FRACTIONAL


def _may_be_whole(operand: Value, action: str) -> bool:
    """An unseen number that multiplies labels may well be the weight of a blend."""
    if isinstance(operand, Const):
        return not isinstance(operand.value, float) or operand.value.is_integer()
    is_labels = isinstance(operand, Labels) or (isinstance(operand, Array) and operand.rank != 0)
    return is_labels or not action.startswith(("*", "mul"))


def starts_at_one(labels: Labels) -> bool:
    return labels.form is Form.INDEX and labels.exact and labels.low == 1 and labels.high != 1


def is_left_unshifted(labels: Labels, other: Labels) -> bool:
    """They run from 1, and another split of them was moved down to run from 0."""
    is_lower = other.low == 0 and labels.high is not None and other.high == labels.high - 1
    return starts_at_one(labels) and is_lower and source_of(labels) is source_of(other)


def is_negative(labels: Labels) -> bool:
    return labels.form is Form.INDEX and labels.exact and labels.low is not None and labels.low < 0


def is_other_pair(labels: Labels) -> bool:
    """Two codes that are neither 0 and 1, nor 1 and 2."""
    is_pair = labels.form is Form.INDEX and labels.exact and len(labels.levels or ()) == 2
    return is_pair and (labels.low or 0) >= 0 and (labels.high or 0) > 1 and (labels.low, labels.high) != (1, 2)


def is_masked(labels: Labels) -> bool:
    """Whether the program picks out the negative labels, as it does where they mark a missing one."""
    readers = (each for origin in labels.trail.origins() for each in uses.readers(origin))
    tests = (each for each in readers if each.verb in (*CUTS, Verb.EQUALS))
    return labels.levels != SIGNS and any(
        integer(arg.value) in (0, labels.low) for each in tests for arg in each.operands
    )


def may_list_ids(event: Encoded) -> bool:
    """Whether an encoder is given a list of ids for each sample, and the lists may differ in length."""
    labels, source = event.labels, event.source.value
    if labels.form is Form.ID_LISTS:
        return True
    is_nested = isinstance(source, Seq) and isinstance(source.element(event.site), Seq)
    return is_nested and labels.form in (Form.INDEX, None) and integer(labels.width) is None


def has_void(labels: Labels) -> bool:
    return labels.high == VOID and integer(labels.classes) != VOID + 1


def is_matrix_of_one_hot(array: Array | None) -> bool:
    return isinstance(array, Labels) and array.form is Form.ONE_HOT and array.rank != 1


def is_one_a_sample(array: Array) -> bool:
    return isinstance(array, Labels) and (array.is_ids or array.form is Form.TEXT) and array.rank in (None, 1, 2)


def is_thresholded(array: Array) -> bool:
    return isinstance(array, Labels) and array.form is Form.FLAGS and array.predicted_by is not None


def before_encoders(labels: Array) -> Array:
    encoding = getattr(labels, "encoding", None)
    return before_encoders(encoding.given) if encoding else labels


def category_encoder(labels: Array | None) -> CategoryEncoded | None:
    """The call that gave these labels their codes or columns, before any spreading into rows."""
    encoding = labels.encoding if isinstance(labels, Labels) else None
    if isinstance(encoding, IndexEncoded):
        return category_encoder(encoding.given)
    return encoding if isinstance(encoding, CategoryEncoded) else None
