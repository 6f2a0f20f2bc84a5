"""Reports a sparse loss of Keras or optax, or a booster's objective, that is given one-hot labels.

## Why is this bad?
A sparse loss takes one class index for each row of scores. On one-hot rows, `fit` raises a shape error. In PyTorch
this is OH304.

## When it stays silent
When the form of the labels is not known.

## Fix
Uses the dense loss and metrics, which keep their names. Where an option needs indices, or the head is wider than the
encoding, passes the indices instead. Safe where every use of the model is in view.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.conversions import decode_targets
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.rules.shared.fault import Fault, of_labels
from onehot_lint.rules.shared.telling import loss_for, loss_name, loss_site, target_name


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.ROWS_FOR_IDS, under="OH202"):
        use = found.first
        yield of_labels(
            found,
            loss_site(use),
            f"{loss_name(use)} needs class indices, but {target_name(use)} holds {describe.form(use.truth)}",
            f"use {loss_for(use, 'one-hot')}, or pass the class indices",
            swap_loss(found.uses, "one-hot"),
            decode_targets(found.uses),
            label="the loss expects one index for each sample",
        )
