"""Reports PyTorch's `NLLLoss` on anything but log-probabilities.

## Why is this bad?
`NLLLoss` only negates the output at the target's index. On logits it falls without limit and the model learns little,
with no error: an error, as after a sigmoid or a relu. On a softmax it stays between -1 and 0 and learns worse on hard
tasks: a warning.

## When it stays silent
On `log_softmax`, and on the logarithm of a softmax. Also where the loss only picks out each target's score: with
`reduction="none"` on a softmax, beside a `logsumexp` of the same logits, or where its result is negated again
or added to 1 or 2, as in the mean absolute error.

## Fix
On logits, uses `CrossEntropyLoss`, and removes a sigmoid or a relu before it. If other code takes `exp` of the logits,
ends the model with `log_softmax` instead. On a softmax, uses `log_softmax` if the output is only ranked, and otherwise
takes the logarithm at the loss. Unsafe, because the model learns differently.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.activations import (
    apply_at_loss,
    end_with,
    place,
    remove_activation,
    set_activation,
    undo_activation,
    where_only_ranked,
)
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.rules.shared.fault import Fault, of_scale
from onehot_lint.rules.shared.grouping import by_activation
from onehot_lint.rules.shared.telling import loss_for, loss_name


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.NOT_LOGARITHMS):
        use, every = found.first, found.uses
        swapped = swap_loss(every, takes="logits")
        if use.scores.activation == "linear":
            given, changes = "logits", [end_with(every, "log_softmax"), swapped, apply_at_loss(every, "log_softmax")]
        else:
            given = f"the output of a {use.scores.activation}"
            changes = [remove_activation(every, use.scores) & swapped, undo_activation(every) & swapped]
        message = f"{loss_name(use)} takes log-probabilities, but it is given {given}"
        yield of_scale(found, use.site, message, f"use {loss_for(use, takes='logits')} on logits", *changes)
    for found in by_activation(program, Clash.PROBABILITIES_FOR_LOGARITHMS):
        use, scores = found.first, found.first.scores
        yield of_scale(
            found,
            place(scores, use.site),
            f"{loss_name(use)} takes log-probabilities, but it is given the probabilities of a softmax",
            "use log_softmax",
            where_only_ranked(found.uses, scores) & set_activation(use, "log_softmax"),
            undo_activation(found.uses),
        )
