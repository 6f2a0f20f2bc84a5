"""Clashes in a hand-written loss. Arithmetic has other uses, so each needs more evidence than in a library's loss."""

from __future__ import annotations

from onehot_lint.facts import forms
from onehot_lint.facts.clashes.registry import test_of
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.formulas import fit_behind, is_raw
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.source import structure
from onehot_lint.values.scalars import integer


@test_of(Clash.LOGITS_IN_FORMULA)
def _logits_in_formula(program: Program, use: LossApplied) -> bool:
    """A head with no activation learns to give whatever its losses ask for."""
    others = (each for each in program.sharing_head(use.scores) if each.loss and not each.row.is_formula)
    return is_raw(use.scores) and all(
        each.scores.activation != "linear" or (each.loss and each.loss.takes == "logits") for each in others
    )


@test_of(Clash.IDS_IN_FORMULA)
def _ids_in_formula(_: Program, use: LossApplied) -> bool:
    """A logarithm is also multiplied by masks, rewards and a weight for each class."""
    labels, scores = use.truth, use.scores
    if not forms.is_ids(use) or use.units == 1 or labels.dtype == "bool":
        return False
    is_matrix = scores.class_axis == -1 and scores.rank == 2
    if labels.rank == 1 and labels.many and (labels.batch or fit_behind(use)):
        # One number for each sample cannot be broadcast along the rows, whatever it stands for.
        return is_matrix or (scores.rank is None and scores.axis == 1 and not scores.trail.passes)
    if labels.rank == 0 or labels.low != 0 or difference(labels.shape.last, scores.width) == 0:
        return False
    return difference(labels.classes, scores.width) == 0


@test_of(Clash.BROADCAST_IN_FORMULA)
def _broadcast_in_formula(_: Program, use: LossApplied) -> bool:
    """Keras gives the labels of a `fit` the axis that they lack. An axis that is added on the spot makes pairs."""
    axis, scores = forms.unit_axis(use), use.scores
    if axis is None or use.within is not None or not (use.truth.many or (integer(use.truth.shape.rows) or 0) > 1):
        return False
    if axis.lacking:
        return use.units == 1 and not structure.adds_axis(use.output.site.node)
    has_one_unit = scores.head is None or scores.head_units == 1
    return has_one_unit and not structure.adds_axis(use.target.site.node)
