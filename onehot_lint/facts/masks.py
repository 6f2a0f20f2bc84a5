"""Places among the labels that are marked as having no class."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from onehot_lint.facts import forms, uses
from onehot_lint.facts.arrays import FILLED, SUBSET, Form, Labels
from onehot_lint.facts.events import Event
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import CUTS, Verb
from onehot_lint.values.base import Arg
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Step

FILLERS = (forms.VOID, -1, -100)
"""The labels that usually mean no class."""


@dataclass(eq=False, repr=False)
class Marked(Event):
    """One of the `FILLERS` was written into an array, or was used to pad it."""

    filler: Arg
    step: Step
    is_appended: bool = False
    """It is what a loop adds to a list for some of its items."""


class Filler(NamedTuple):
    number: int
    marked: Marked | None = None
    """None where it is part of the data's own range."""


def filler_of(program: Program, labels: Labels) -> Filler | None:
    """Labels stop being exact at any selection or write that may take a filler out again."""
    if labels.form not in (Form.INDEX, None):
        return None
    if not labels.exact:
        return _appended(program, labels)
    # With only one other code, it is more likely the code of a class.
    if labels.form is Form.INDEX and len(labels.levels or FILLERS) > 2:
        if forms.has_void(labels) and labels.levels:
            return Filler(forms.VOID)
        if labels.low == -100 and labels.levels and min(labels.levels - {-100}) == 0:  # type: ignore[type-var]
            return Filler(-100)
    marks = {event.step: event for event in program.all(Marked) if not event.is_appended}
    marked = _marking(labels.trail, marks) if marks else None
    return marked and Filler(integer(marked.filler.value) or 0, marked)


def _appended(program: Program, labels: Labels) -> Filler | None:
    """Nothing may have picked among the labels, or asked about their values, since."""
    marks = [
        each
        for each in program.all(Marked)
        if each.is_appended and integer(each.filler.value) in (labels.low, labels.high)
    ]
    steps = set(labels.trail.ancestry(passing_only=True)) if marks else set()
    marked = next((each for each in marks if each.step in steps), None)
    if marked is None or len(labels.levels or FILLERS) <= 2 or any(step.note in (SUBSET, FILLED) for step in steps):
        return None
    tests = (each for each in uses.readers(marked.step) if each.verb in (Verb.EQUALS, *CUTS))
    return None if any(tests) else Filler(integer(marked.filler.value) or 0, marked)


def _marking(trail: Step, marks: dict[Step, Marked]) -> Marked | None:
    found = [trail]
    for step in found:
        if step in marks:
            return marks[step]
        # A mark that only one branch makes may be for another loss.
        if step.passes and all(marks.keys() & set(each.trail.ancestry(passing_only=True)) for each in step.either):
            found += [parent for parent in step.parents if parent not in found]
    return None
