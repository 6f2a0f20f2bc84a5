"""Reports a PyTorch, optax or hand-written loss whose target lacks an axis of size one, or has one too many.

## Why is this bad?
The binary losses need equal shapes, and the index losses need a target without a class axis: they raise. `MSELoss` and
`L1Loss` broadcast the two to `(n, n)` with only a warning, and the model learns the mean. Masks of shape `(n, h, w)`
and `(n, 1, h, w)` are mixed up in the same way. A hand-written binary cross-entropy or Dice loss broadcasts in silence.

## When it stays silent
When either shape is not known, and in a loss that Keras calls, which adds the axis itself.

## Fix
Adds `unsqueeze` or `squeeze` to the target, with a conversion unless its type is known to be right. An accuracy or an
error that is worked out from the same two shapes would broadcast, so it is corrected too. Safe where the loss raises.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, forms
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.formulas import align_in_formula
from onehot_lint.remedies.operands import align_targets
from onehot_lint.rules.shared.fault import Fault, of_labels
from onehot_lint.rules.shared.telling import called, loss_name, target_site


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.UNIT_AXIS, Clash.BROADCAST_IN_FORMULA):
        use, shape = found.first, found.first.truth.shape
        name = called(use.target, "it")
        if axis := forms.unit_axis(use):
            yield of_labels(
                found,
                target_site(use),
                f"{loss_name(use)} needs a target of shape {axis.corrected(shape)} here, but {name} is {shape}",
                f"apply {describe.operation(use.dialect, axis.op, axis=axis.axis)} to the target",
                (align_in_formula if use.row.is_formula else align_targets)(found.uses),
            )
