"""A change, and the plan that it fills in: its edits, what it rests on, and what it alters."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from onehot_lint.facts import uses
from onehot_lint.facts.events import Event, LossApplied
from onehot_lint.facts.program import Program
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import ANY_VERB, LOOKS, Verb
from onehot_lint.fixes.intents import Intent, Replace, SetArgument, Unwrap, Wrap, need
from onehot_lint.values.base import Value
from onehot_lint.values.trail import Site

P = ParamSpec("P")
E = TypeVar("E", bound=Event)


class Change(NamedTuple):
    """Nothing is worked out until a plan makes it. `a & b` makes both."""

    steps: tuple[Callable[[Plan], str], ...]

    def __and__(self, other: Change) -> Change:
        return Change(self.steps + other.steps)


def change(step: Callable[Concatenate[Plan, P], str]) -> Callable[P, Change]:
    """The function fills in a plan, and says in words what it did. `need` withdraws the change."""
    return lambda *args, **keywords: Change((lambda plan: step(plan, *args, **keywords),))


class Disturbed(NamedTuple):
    reader: Reader
    is_broken: bool


class Plan:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.intents: dict[Hashable, Intent] = {}
        self.after: dict[LossApplied, LossApplied] = {}
        """Each meeting of labels and scores that the edits alter, and how it will be."""
        self.facts: list[Value] = []
        self.assumptions: dict[str, None] = {}
        self.is_in_doubt = False
        self.keeps_results = False
        """It was shown that every run that works today gives the same results afterwards."""
        self.disturbed: list[Disturbed] = []
        self.followed: set[int] = set()
        self.last_steps: dict[Callable[[Plan], None], None] = {}
        """What completes the changes, once all of them are known."""

    def make(self, wanted: Change) -> str:
        *others, last = [words for step in wanted.steps if (words := step(self))] or [""]
        return f"{', '.join(others)} and {last}" if others else last

    def edit(self, *intents: Intent) -> None:
        """All runs of one piece of code must want the same edit."""
        for intent in intents:
            aspect = "whole" if isinstance(intent, Replace | Wrap | Unwrap) else type(intent).__name__
            key = intent.site.place, aspect, intent.keyword if isinstance(intent, SetArgument) else None
            need(_by_place(self.intents.setdefault(key, intent)) == _by_place(intent))

    def state(self, use: LossApplied) -> LossApplied:
        return self.after.get(use, use)

    def revise(self, use: LossApplied, **changes: Any) -> None:
        self.after[use] = replace(self.state(use), **changes)
        self.follow([use])

    def every_run(self, event: E) -> list[E]:
        """The events of all runs of a call. A run that gave none does something else there."""
        runs = self.program.at_same_place(event)
        need(self.accounts_for(event.site, [run.site for run in runs]))
        return runs

    def only_runs(self, events: Collection[Event]) -> None:
        """A call in a helper cannot be edited for the sake of some of its callers."""
        need(all(run in events for event in events for run in self.every_run(event)))

    def accounts_for(self, call: Site, runs: Collection[Site]) -> bool:
        return set(runs).issuperset(self.program.execution.evaluations.get(call.place, ()))

    def rests_on(self, *facts: Value | None) -> None:
        self.facts += filter(None, facts)

    def assume(self, guess: str) -> None:
        self.assumptions[guess] = None

    def doubt(self) -> None:
        """It is one of several things that the author may have meant, or its effects are not all in view."""
        self.is_in_doubt = True

    def follow(self, events: Iterable[Event | Reader]) -> None:
        """These readers of altered values have been checked or edited to suit."""
        self.followed.update(event.site.place for event in events)

    def disturbs(
        self, readers: Iterable[Reader], keeps: Collection[Verb] = LOOKS, breaks: Collection[Verb] = ()
    ) -> None:
        """They will get another value. Any that it neither `keeps` as they are nor `breaks` are not shown to hold."""
        self.disturbed += [Disturbed(each, each.verb in breaks) for each in readers if each.verb not in keeps]

    def ruins(self, readers: Iterable[Reader], verbs: Collection[Verb]) -> None:
        """They will get another value, which suits all but these verbs."""
        self.disturbs(readers, keeps=ANY_VERB.difference(verbs), breaks=verbs)

    def alters(self, model: Value | None) -> None:
        """A model will predict something else, also for code out of view that it is handed to."""
        self.disturbs(uses.readers(model) if model else (), keeps=ANY_VERB - {Verb.OUT_OF_VIEW})


def _by_place(part: object) -> object:
    if isinstance(part, Site):
        return part.place
    return (type(part), *map(_by_place, part)) if isinstance(part, tuple | list) else part


def need_every_run(plan: Plan, runs: Sequence[Event]) -> None:
    need_every_frame(plan, [run.site for run in runs])
    plan.only_runs(runs)


def need_every_frame(plan: Plan, runs: Sequence[Site]) -> None:
    """An operator on unknown values gives no event, so the other runs of its function show only by their calls."""
    site, frames = runs[0], {run.frame for run in runs}
    calls = (each for sites in plan.program.execution.evaluations.values() for each in sites)
    need(not site.frame.function or all(each.frame in frames for each in calls if each.frame.key == site.frame.key))
