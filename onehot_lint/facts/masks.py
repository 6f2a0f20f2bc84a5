"""What is done to labels on their way to a loss: places are marked as having no class, or the ids are changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from onehot_lint.facts import forms, uses
from onehot_lint.facts.arrays import FILLED, SUBSET, Array, Form, Labels
from onehot_lint.facts.events import Event
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import CUTS, Verb
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.scalars import Const, integer
from onehot_lint.values.trail import Site, Step

FILLERS = (forms.VOID, -1, -100)
"""The labels that usually mean no class."""
BRIGHTEST = 255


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


class Setting(NamedTuple):
    """The argument that chooses an interpolation, and how the nearest one is spelt there."""

    keyword: str
    given: Arg | None
    nearest: str
    spare: tuple[Site, ...] = ()
    """The arguments that the nearest one refuses."""


@dataclass(eq=False, repr=False)
class Rescaled(Event):
    """An array or a picture was treated as brightness. The site is where that is chosen."""

    way: Literal["divided", "blended"]
    source: Arg
    step: Step
    pixels: Array | None = None
    setting: Setting | None = None
    plain_name: str = ""
    """The sibling of a transform that leaves the values alone."""


def rescaling_of(program: Program, labels: Value) -> Rescaled | None:
    """The last thing that was computed of these labels, if on every path it treats them as brightness."""
    events = {event.step: event for event in program.all(Rescaled)}
    found = [events.get(step) or next(_divisions(step), None) for step in _makers(labels.trail)]
    return found[0] if found and all(found) else None


def _makers(trail: Step) -> list[Step]:
    """A list that only holds the labels has a step of its own, which makes none of them."""
    steps = trail.ancestry(passing_only=True)
    lists = {each.parents[0] for each in steps if len(each.parents) == 2 and each.parents[0].site is each.site}
    return [step for step in trail.origins() if step not in lists]


def _divisions(step: Step) -> Iterator[Rescaled]:
    for use in (use for parent in step.parents for use in parent.uses if use.site is step.site):
        if use.action in ("/", "div") and len(use.operands) == 2:
            source, divisor = use.operands
            if isinstance(divisor.value, Const) and divisor.value.value == BRIGHTEST:
                pixels = source.value if isinstance(source.value, Array) else None
                yield Rescaled(step.site, "divided", source, step, pixels)
