"""Reports a PyTorch or optax loss whose target has the wrong type.

## Why is this bad?
`CrossEntropyLoss` and `NLLLoss` take class indices only as `long`, or in a vector as `uint8`. The binary losses
take only floating-point targets, and `BCELoss` only those of the output's own type. Anything else raises.

## When it stays silent
On floating-point rows of class probabilities for `CrossEntropyLoss`, and when the type is not known.

## Fix
Adds `.long()` or `.float()`. Safe, unless the call gets targets whose form is out of view. Indices that were scaled,
smoothed or blended have no fix, since a cast would change their classes.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, forms, tasks
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.operands import cast_targets
from onehot_lint.rules.shared.fault import Fault, of_labels
from onehot_lint.rules.shared.telling import loss_name, target_name, target_site


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.NOT_LONG, Clash.NOT_FLOAT, Clash.TOO_PRECISE):
        # Where the task does not fit the labels, their type may well fit the task that does.
        if tasks.task_clashes(program, found.first):
            continue
        use, op = found.first, Op.TO_INDEX if found.clash is Clash.NOT_LONG else Op.TO_FLOAT
        wanted = "float" if op is Op.TO_FLOAT else "integer" if use.row.any_integers else "long"
        message = f"{loss_name(use)} takes {wanted} targets, but {target_name(use)} is {use.truth.dtype}"
        if found.clash is Clash.TOO_PRECISE:
            message = f"{loss_name(use)} takes targets of the output's type, float32, but {target_name(use)} is float64"
        advice = f"convert it with {describe.operation(use.dialect, op)}"
        if op is Op.TO_INDEX and forms.may_lie_between_ids(use.truth):
            advice = "keep class indices whole; smooth or blend only one-hot rows"
        yield of_labels(found, target_site(use), message, advice, cast_targets(found.uses))
