"""Reports a last activation that does not suit the loss or the labels.

## Why is this bad?
- Softmax, or a categorical loss, on multi-label targets makes the true labels compete for one unit of probability.
  An error.
- A relu or tanh head gives cross-entropy values that are not probabilities; a categorical loss then learns worse or
  turns NaN, though easy data may still be learnt. In PyTorch, a relu before a loss that takes logits reached an
  accuracy of 0.69 in place of 0.95. A warning.
- Softmax after softmax or sigmoid flattens the probabilities, so the loss cannot get near 0. A warning.
- Sigmoids under a categorical loss train, but their outputs do not sum to 1. A warning.

## When it stays silent
On a softmax inside the model, and on losses that are not cross-entropies. Rows of 0s and 1s that may be one-hot count
as multi-label only where the code can put several 1s in a row, or the predictions are cut at a threshold and never go
to `argmax`. On a hand-written loss that counts each sample's labels, or whose labels are the model's input.

## Fix
Uses the activation, and the loss, that fit the labels. Unsafe, because the outputs change. There is no fix where the
labels are unseen and a caller chose the sigmoid, since it may be the loss that is wrong.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.arrays import Form
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.activations import fit_head, fitting, place, remove_activation, set_activation
from onehot_lint.remedies.heads import for_exclusive_rows
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.rules.shared.fault import Fault, activations, of_labels, of_scale
from onehot_lint.rules.shared.telling import activation_site, called, loss_for, loss_name, loss_site
from onehot_lint.values.trail import Site

_ON_LOGITS = (Clash.RELU_FOR_LOGITS, Clash.TANH_FOR_LOGITS)
_KINDS = (
    *(Clash.MULTI_LABEL, Clash.RELU_OR_TANH_FOR_PROBABILITIES, *_ON_LOGITS),
    *(Clash.SOFTMAX_OF_PROBABILITIES, Clash.SIGMOIDS_FOR_ONE_CLASS),
)


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, *_KINDS):
        use, scores, name = found.first, found.first.scores, loss_name(found.first)
        site, on_probabilities = _site(use), swap_loss([use], takes="probabilities")
        if found.clash is Clash.MULTI_LABEL:
            picker = "softmax" if scores.activation == "softmax" else name
            message = f"{picker} picks one class, but {called(use.target, 'the target')} can hold several for a sample"
            fault = of_labels(
                found, site, message, f"use sigmoids and {loss_for(use, 'binary')}", fit_head(use, "multi-label")
            )
            yield fault._replace(subjects=activations(found.uses), consequences=found.uses)
        elif found.clash in _ON_LOGITS:
            message = f"{name} takes logits, but the model ends in {scores.activation}, which cuts their range short"
            dropped = set_activation(use, "linear") if use.row.logits_option else remove_activation(found.uses, scores)
            yield of_scale(found, site, message, f"drop the {scores.activation}", dropped)
        elif found.clash is Clash.SOFTMAX_OF_PROBABILITIES:
            first = scores.before and scores.before.activation
            message = f"softmax is applied to the output of a {first}, which flattens the probabilities"
            dropped = set_activation(use, "linear", inner=True) & on_probabilities
            yield of_scale(found, site, message, "apply one softmax, to logits", dropped)
        else:
            message = f"{name} takes probabilities, but the model ends in {scores.activation}"
            if found.clash is Clash.SIGMOIDS_FOR_ONE_CLASS:
                message = f"{name} picks one class, but the model ends in sigmoids, which do not sum to 1"
            advice = f"end the model in {fitting(use)}"
            if use.row.target == "one-hot" and use.truth.form is not Form.ONE_HOT:
                advice += f", or use {loss_for(use, 'binary')} if a sample can have several classes"
            changed = for_exclusive_rows(use) & set_activation(use, fitting(use)) & on_probabilities
            yield of_scale(found, site, message, advice, changed)


def _site(use: LossApplied) -> Site:
    if use.scores.activation in (None, "linear"):
        return loss_site(use)
    return activation_site(use.scores, use.site) if use.dialect.activation_keyword else place(use.scores, use.site)
