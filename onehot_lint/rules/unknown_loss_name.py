"""Reports a string for a loss or a metric that Keras or scikit-learn does not know.

## Why is this bad?
`compile` accepts any string, and the first `fit` or `evaluate` then raises. Case and underscores count:
`"sparse_categorical_cross_entropy"` and `"Categorical_Crossentropy"` are both unknown. So is the name of a function of
your own, unless it is registered. A search or a cross-validation raises likewise on `scoring="f1_score"`.

## When it stays silent
On a name that some version knows, unless the import is `tf_keras`, and in a program that registers custom
objects. Where a file imports code that might register some, only a misspelling of a known name is reported.

## Fix
Writes the nearest known name that fits the labels, or passes your own function without the quotes. Safe only where a
loss differs by no more than case and punctuation.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, words
from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.clashes import is_idle
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.facts.words import ScorerNamed
from onehot_lint.remedies.words import respell, unquote
from onehot_lint.rules.shared.fault import Fault, only_predicts
from onehot_lint.rules.shared.telling import site_of


def check(program: Program) -> Iterator[Fault]:
    looking_up: list[LossApplied | ScorerNamed] = [each for each in program.losses if _resolves_names(program, each)]
    unknown = (each for use in (*looking_up, *program.all(ScorerNamed)) for each in words.unresolved(program, use))
    for every in grouped(unknown, lambda each: describe.made_at(each.written.value).place).values():
        found, uses = every[0], [each.use for each in every]
        losses = [use for use in uses if isinstance(use, LossApplied)]
        fitting = words.fitting(program, every)
        names = fitting or words.nearest(found)
        advice = f"did you mean {names[0]!r}?" if names else "pass a known name, a function or an object"
        yield Fault(
            Harm.MISLEADS if losses and only_predicts(losses) else Harm.RAISES,
            site_of(found.written, found.use.site),
            f"no {found.kind} is called {found.word!r}",
            "pass the function itself, without quotes" if words.own_function(found) else advice,
            [unquote(found), *(respell(every, name) for name in names[:1] if words.has_evident_meaning(found))],
            uses,
            [(describe.made_at(found.written.value), "the name"), (found.use.site, "it is looked up here")],
            consequences=[] if found.metric or not fitting else losses,
        )


def _resolves_names(program: Program, use: LossApplied) -> bool:
    """A model that is out of view, or that has a step of its own, may never look at them."""
    if use.guessed or is_idle(program, use):
        return False
    return use.role != "compile" or isinstance(use.output.value, Scores)
