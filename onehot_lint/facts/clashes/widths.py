"""Scores and labels whose widths or shapes disagree."""

from __future__ import annotations

from onehot_lint.facts import counts, forms, readings
from onehot_lint.facts.arrays import REGROUPED, Form
from onehot_lint.facts.clashes.labels import is_ranked_by_row, skips
from onehot_lint.facts.clashes.registry import test_of
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.values.scalars import integer


@test_of(Clash.OTHER_COLUMNS)
def _other_columns(_: Program, use: LossApplied) -> bool:
    labels, scores, units = use.truth, use.scores, use.units
    is_table = labels.form in (Form.FLAGS, Form.COLUMNS) and labels.rank == scores.rank == 2 and bool(use.row.takes)
    is_mixed = labels.form is None and labels.rank == 2 and scores.rank in (2, None) and not labels.shape.is_column
    is_table |= is_mixed and use.row.target == "one-hot" and use.role == "call"
    if scores.width is None or scores.class_axis != -1 or not (labels.is_rows or is_table):
        return False
    if (excess := difference(labels.width, scores.width)) is not None:
        return excess != 0
    if units == 1 and labels.form is Form.ONE_HOT:
        return True
    # An inferred width is the largest label plus one.
    is_inferred = isinstance(labels.encoding, IndexEncoded) and labels.encoding.inferred
    if not is_inferred or labels.high is None or units is None:
        return False
    return labels.high + 1 < units or (labels.exact and labels.high + 1 > units)


@test_of(Clash.INDEX_TOO_LARGE)
def _index_too_large(program: Program, use: LossApplied) -> bool:
    labels, scores = use.truth, use.scores
    if not labels.is_ids or scores.width is None or not forms.has_classes_in_place(use) or skips(use, labels.high):
        return False
    if forms.has_void(labels) and readings.of_each_loss(program, use):
        return False
    if labels.form is Form.INDEX and labels.exact:
        if use.units and labels.high is not None:
            return labels.high >= use.units
        if labels.low == 0 and (difference(labels.classes, scores.width) or 0) > 0:
            return True
    return counts.is_largest_label(scores.width, labels)


@test_of(Clash.REGROUPED)
def _regrouped(_: Program, use: LossApplied) -> bool:
    """A reshape to the number of classes, which the last layer does not have."""
    steps = (step for each in (use.scores, use.scores.before) if each for step in each.trail.ancestry(True))
    is_as_reshaped = use.scores.rank == 2 and difference(use.scores.shape.last, use.scores.width) != 0
    return is_as_reshaped and use.scores.head is not None and any(step.note == REGROUPED for step in steps)


@test_of(Clash.MANY_UNITS)
def _many_units(_: Program, use: LossApplied) -> bool:
    labels, scores = use.truth, use.scores
    if _has_channels(use) and labels.rank == scores.rank:
        return integer(labels.shape.dim(1)) == 1 and (use.units or 0) > 1
    if scores.width is None or scores.class_axis != -1 or not forms.is_ids(use):
        return False
    # A softmax has no use for fewer than two units, whatever its width is called.
    is_wide = (use.units or 0) > 1 or (scores.activation == "softmax" and use.units != 1)
    return is_wide and _has_batches(use) and labels.shape.is_column and labels.rank != 0


@test_of(Clash.ONE_UNIT)
def _one_unit(program: Program, use: LossApplied) -> bool:
    if forms.picks_among_samples(use):
        return True
    if use.units != 1 or not (_has_batches(use) or _has_channels(use)):
        return False
    # A loss on any numbers suits one output, unless the program picks a class among the outputs.
    return use.row.target != "any" or is_ranked_by_row(program, use.scores)


def _has_batches(use: LossApplied) -> bool:
    """After a transpose, the loss picks among the samples."""
    return use.scores.class_axis != -2 if use.scores.rank == 2 else use.row.axis == -1


def _has_channels(use: LossApplied) -> bool:
    """Scores for each pixel, with the classes where the loss looks for them."""
    rank = use.scores.rank or 0
    return rank > 3 and use.scores.class_axis == use.row.axis - rank


@test_of(Clash.SPARE_AXIS)
def _spare_axis(_: Program, use: LossApplied) -> bool:
    """Rows of shape `(n, 1, k)`, from an encoder that keeps the last axis of a column."""
    labels, encoding = use.truth, use.truth.encoding
    if not isinstance(encoding, IndexEncoded) or integer(encoding.given.shape.last) != 1:
        return False
    return labels.is_rows and labels.rank == 3 and integer(labels.shape.dim(1)) == 1 and use.scores.rank == 2


@test_of(Clash.CLASSES_LAST)
def _classes_last(_: Program, use: LossApplied) -> bool:
    return forms.has_classes_last(use)


@test_of(Clash.UNIT_AXIS)
def _unit_axis(_: Program, use: LossApplied) -> bool:
    return forms.unit_axis(use) is not None
