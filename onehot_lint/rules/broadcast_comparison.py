"""Reports predictions and labels of shapes `(n,)` and `(n, 1)` that are compared or subtracted, and then averaged.

## Why is this bad?
The two broadcast to `(n, n)`, so every prediction meets every label. An accuracy then shows about chance, whatever the
model has learnt, and a count of right answers can exceed `n`: a warning. A loss that is written so teaches the model
the mean of the labels, and a pandas series refuses the operation: errors.

## When it stays silent
When either shape is not known, and when both sides, or neither, come from a model. Also on a matrix of pairs that is
meant: one that is made with `[:, None]` on the spot, indexed, weighted, or reduced along an axis. Where the loss has
the same two shapes, OH308 reports them, and its fix mends the comparison too.

## Fix
Flattens the column where the two meet. Unsafe, because the result changes.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, pairings
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.modules import Backpropagated
from onehot_lint.facts.pairings import Crossed
from onehot_lint.facts.program import Program, grouped, head_place
from onehot_lint.remedies.scoring import flatten_column
from onehot_lint.rules.shared.fault import Fault


def check(program: Program) -> Iterator[Fault]:
    every = (each for each in program.all(Crossed) if not each.context.selective)
    faulty = (each for each in every if pairings.pairs_samples(program, each) and pairings.totals(program, each))
    for events in grouped(faulty, lambda event: event.site.place).values():
        event = events[0]
        yield Fault(
            Harm.FAILS if "series" in event.vector.kinds or _is_a_loss(program, event) else Harm.MISLEADS,
            event.site,
            f"`{event.vector_at.quote}` has shape (n,) and `{event.column_at.quote}` has shape (n, 1), "
            "so every prediction meets every label",
            "flatten the column",
            [flatten_column(events)],
            events,
            [
                (describe.made_at(event.vector), "the vector"),
                (describe.made_at(event.column), "the column"),
                (pairings.totals(program, event)[0], "all the pairs are added up here"),
            ],
            label="gives shape (n, n)",
            subjects=_losses_with_these_shapes(program, event),
        )


def _is_a_loss(program: Program, event: Crossed) -> bool:
    return any(event.result.trail in each.loss.trail.ancestry() for each in program.all(Backpropagated))


def _losses_with_these_shapes(program: Program, event: Crossed) -> list[LossApplied]:
    made = {step.site.place for side in (event.vector, event.column) for step in side.trail.ancestry()}
    uses = (use for use in program.losses if head_place(use.scores) in made)
    return [use for use in uses if Clash.UNIT_AXIS in clashes(program, use)]
