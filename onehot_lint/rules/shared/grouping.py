"""One finding for each activation or estimator, however many calls it reaches."""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.clashes import Clashing, clashes, clashing
from onehot_lint.facts.events import EstimatorUsed, LossApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.modules import Backpropagated
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.activations import place


def culprit(use: LossApplied) -> Scores:
    """The output of the activation that is one too many."""
    return use.scores.before if use.scores.activation == "log_softmax" and use.scores.before else use.scores


def by_activation(program: Program, *kinds: Clash, under: str | None = None) -> Iterator[Clashing]:
    """One that is applied only in eval mode does no harm to training."""
    for found in clashing(program, *kinds, under=under, by=lambda use: place(culprit(use), use.site).place):
        if any(_trains(program, use) for use in found.uses):
            yield found


def by_estimator(program: Program, clash: Clash) -> Iterator[tuple[EstimatorUsed, list[EstimatorUsed]]]:
    """The first fit that has the clash, and every use of the estimators that are made at the same place."""
    for every in grouped(program.all(EstimatorUsed), lambda use: use.estimator.trail.site.place).values():
        if fit := next((use for use in every if use.target and clash in clashes(program, use)), None):
            yield fit, every


def _trains(program: Program, use: LossApplied) -> bool:
    steps = (step for each in program.all(Backpropagated) for step in each.loss.trail.ancestry())
    return not use.scores.evaluating or any(step.site is use.site for step in steps)
