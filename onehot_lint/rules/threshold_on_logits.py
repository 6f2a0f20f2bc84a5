"""Reports logits that are cut at 0.5, or rounded, to make predictions.

## Why is this bad?
A logit of 0 is a probability of 0.5, and a logit of 0.5 is one of 0.62. Every sample in between is called negative, so
recall drops with no error, most of all on a hard task. Rounded logits are also whole numbers other than 0 and 1.

## When it stays silent
On a cut at 0 or at any other level, on one that the program tries among others, and on a margin on both sides of 0.
Outputs count as logits only if they are trained as such, by a binary cross-entropy or as the decision function of a
linear classifier: a regression on 0s and 1s is rightly cut at 0.5.

## Fix
Applies a sigmoid first. Where a NumPy array is compared with a literal, cuts at 0, which is the same. Unsafe, because
the predictions change.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import dialects, pairings, uses
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.pairings import Cut
from onehot_lint.facts.program import Program, grouped, head_place
from onehot_lint.facts.verbs import Verb
from onehot_lint.remedies.scoring import cut_at_zero, sigmoid_first
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import called, head_note

_HALF = 0.5


def check(program: Program) -> Iterator[Fault]:
    faulty = (cut for cut in program.all(Cut) if _takes_logits_for_probabilities(program, cut))
    for cuts in grouped(faulty, lambda cut: cut.site.place).values():
        cut = cuts[0]
        if training := pairings.shown_as_logits_by(program, cut.scores):
            changes = [sigmoid_first(cuts), cut_at_zero(cuts)]
            done = "cut at 0.5" if cut.threshold else "rounded"
            yield Fault(
                Harm.MISLEADS,
                cut.site,
                f"{called(cut.source, 'the output')} holds logits, but is {done} as if it held probabilities",
                "apply a sigmoid first, or cut at 0",
                changes[::-1] if dialects.of_backend(cut.scores.backend).lacks_sigmoid else changes,
                cuts,
                [*head_note(cut.scores), (training.site, "trained as logits here")],
            )


def _takes_logits_for_probabilities(program: Program, cut: Cut) -> bool:
    if cut.level != _HALF or cut.context.selective or not pairings.shown_as_logits_by(program, cut.scores):
        return False
    if cut.threshold is None and uses.verbs(cut.result).isdisjoint({Verb.EQUALS, Verb.SCORE}):
        return False
    alike = (each for each in program.all(Cut) if head_place(each.scores) == head_place(cut.scores))
    return not any(_tunes(each, cut) for each in alike if each.scores.activation == "linear")


def _tunes(other: Cut, cut: Cut) -> bool:
    """The same code tries another level, or some code has a negative one, which no probability calls for."""
    if other.site.place == cut.site.place:
        return other.level != cut.level
    return isinstance(other.level, int | float) and other.level < 0
