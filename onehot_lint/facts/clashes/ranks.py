"""Scores for each step or pixel, beside one label for each sample, and the other way round."""

from __future__ import annotations

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.clashes.registry import test_of
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.modules import LAST_STEP
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import Dim, difference
from onehot_lint.facts.verbs import Verb
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Step


def kept_axes(use: LossApplied) -> list[Dim]:
    """The axes of the scores that run over neither the samples nor the classes."""
    scores = use.scores
    if scores.head is None or scores.class_axis is None or (scores.rank or 0) < 3:
        return []
    dims = scores.shape.dims
    return [size for axis, size in enumerate(dims[1:], 1 - len(dims)) if axis != scores.class_axis]


def _has_one_label_a_sample(use: LossApplied) -> bool:
    labels, scores = use.truth, use.scores
    if labels.rank == 1:
        # Labels for each step or pixel that were flattened call for flat scores, and not for fewer.
        is_reshaped = any(uses.verb_of(step) is Verb.RESHAPE for step in labels.trail.ancestry(passing_only=True))
        return not (use.role == "call" and is_reshaped)
    if labels.rank != 2:
        return False
    if labels.shape.is_column:
        return True
    is_rows = labels.is_rows or (
        labels.form in (Form.FLAGS, Form.COLUMNS) and difference(labels.width, scores.width) == 0
    )
    return is_rows and use.row.target != "index" and use.units != 1


@test_of(Clash.AXES_KEPT)
def _axes_kept(_: Program, use: LossApplied) -> bool:
    kept = kept_axes(use)
    if not kept or not _has_one_label_a_sample(use):
        return False
    sizes, labels = [integer(size) for size in kept], use.truth
    if use.row.axis == 1 and use.row.target == "index" and use.units == 1 and (labels.rank, len(kept)) == (2, 1):
        # The loss picks among the steps, each of which has one score.
        return False
    if any((size or 0) > 1 for size in sizes):
        return True
    if use.row.axis != -1:
        # A column holds a label for each step of a sequence that has only one.
        return None in sizes and not (use.row.target == "index" and labels.rank == len(kept) + 1)
    # Some libraries let axes of size one pass, and a convolution may well have left no more.
    may_pass = use.row.target == "index" or labels.shape.is_column
    return not may_pass or (None in sizes and not _ends_in_convolution(use))


def last_step(use: LossApplied) -> Step | None:
    """The recurrent layer before the head, if it gives only its last step."""
    return next((step for step in use.scores.trail.ancestry() if step.note == LAST_STEP), None)


@test_of(Clash.STEPS_LOST)
def _steps_lost(_: Program, use: LossApplied) -> bool:
    labels = use.truth
    if use.scores.rank != 2 or (integer(labels.shape.dim(1)) or 0) < 2 or not last_step(use):
        return False
    if use.row.target == "index":
        return labels.rank == 2 and labels.form is Form.INDEX
    return labels.rank == 3 and labels.form is Form.ONE_HOT and difference(labels.width, use.scores.width) == 0


def _ends_in_convolution(use: LossApplied) -> bool:
    head = use.scores.head
    return head is not None and uses.name_of(head.site) not in use.dialect.dense_layers
