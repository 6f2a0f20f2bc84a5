"""Class ids that were treated as brightness on their way to a loss: divided, or blended by a resize."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.events import Event
from onehot_lint.facts.program import Program
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.scalars import Const
from onehot_lint.values.trail import Site, Step

BRIGHTEST = 255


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
