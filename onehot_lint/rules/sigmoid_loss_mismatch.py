"""Reports a binary loss of PyTorch or optax that is the wrong one for the model's output.

## Why is this bad?
`BCEWithLogitsLoss` applies its own sigmoid. After another, no output can mean less than 0.5, and the loss stalls above
0.5: a warning. `BCELoss` takes probabilities, and raises on logits outside 0 to 1: an error.

## When it stays silent
On a sigmoid that is applied only in eval mode, or only for prediction.

## Fix
Uses the matching loss and leaves the model alone, so thresholds on its output stay right. Where `BCELoss` cannot be
used (`pos_weight`, autocast), or other code applies a sigmoid too, removes the sigmoid or undoes it for the loss.
Unsafe, because the model learns differently.

For logits into `BCELoss`, which crashes today, the swap is safe if all other code treats the output as logits. If
other code rounds it, compares it with a probability, keeps it or loads the model again, the model gets its missing
sigmoid instead, which is unsafe.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import readings
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import Verb
from onehot_lint.remedies.activations import (
    apply_at_loss,
    end_with,
    keep_logits,
    place,
    remove_activation,
    undo_activation,
)
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.rules.shared.fault import Fault, of_scale
from onehot_lint.rules.shared.grouping import by_activation
from onehot_lint.rules.shared.telling import loss_for, loss_name


def check(program: Program) -> Iterator[Fault]:
    for found in by_activation(program, Clash.SIGMOID_TWICE, under="OH303"):
        use, every = found.first, found.uses
        site = place(use.scores, use.site)
        changes = [swap_loss(every, takes="probabilities"), remove_activation(every, use.scores)]
        # Removal is the smaller change beside the loss, and the only one that holds under every option.
        removes_first = site.node is use.output.site.node or use.scores.soft
        # Code that applies a sigmoid of its own, or cuts at 0, was written for logits.
        verbs = {each.verb for each in readings.of_output(program, use.scores)}
        removes_first |= bool(verbs & {Verb.SIGMOID, Verb.CUT_AT_ZERO})
        yield of_scale(
            found,
            site,
            f"{loss_name(use)} applies its own sigmoid, but it is given the output of one",
            f"use {loss_for(use, takes='probabilities')}, or give the loss the logits",
            *(reversed(changes) if removes_first else changes),
            undo_activation(every),
        )
    for found in clashing(program, Clash.NOT_PROBABILITIES, under="OH303"):
        use, every = found.first, found.uses
        is_raw = use.scores.activation == "linear"
        changes = [
            end_with(every, "sigmoid"),
            swap_loss(every, takes="logits") & keep_logits(every),
            apply_at_loss(every, "sigmoid"),
        ]
        yield of_scale(
            found,
            use.site,
            f"{loss_name(use)} takes probabilities, but it is given {'logits' if is_raw else 'their logarithms'}",
            f"use {loss_for(use, takes='logits')} on logits, or end the model with a sigmoid",
            *(changes if is_raw else ()),
        )
