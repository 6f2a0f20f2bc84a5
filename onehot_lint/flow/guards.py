"""Tell a guard that chooses how a value is consumed from one that only chooses whether, or what else is built.

In `y.argmax(1) if encoded else y`, the unknown `encoded` may well say what form `y` has. Then only the arm that suits
`y` ever runs, and a clash in the other one is no fault.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from onehot_lint.flow.escapes import TRUTH
from onehot_lint.flow.operators import COMPARISONS
from onehot_lint.flow.state import Arm, Occurrence
from onehot_lint.values.base import Value
from onehot_lint.values.trail import NO_TRAIL, Step

_LOOKS = ("builtins.print", "builtins.len", ".shape", "size")


class _Guarded(NamedTuple):
    event: Occurrence
    arms: tuple[Arm, ...]
    operands: list[Value]


class Guards:
    def __init__(self) -> None:
        self._guarded: list[_Guarded] = []

    def note(self, event: Occurrence, arms: tuple[Arm, ...], operands: Sequence[Value]) -> None:
        if arms:
            data = [each for each in operands if "array" in each.kinds and each.trail is not NO_TRAIL]
            self._guarded.append(_Guarded(event, arms, data))

    def mark_selective(self) -> None:
        manners: dict[Arm, set[Hashable]] = defaultdict(set)
        for event, arms, operands in self._guarded:
            for arm in arms:
                manners[arm].update((event.manner, each.signature()) for each in operands)
        for event, arms, operands in self._guarded:
            if any(
                (event.manner, operand.signature()) not in manners[other] and _is_contested(operand, arm, other)
                for arm in arms
                for other in arm.guard
                if other is not arm
                for operand in operands
            ):
                event.context = event.context._replace(selective=True)


def _is_contested(operand: Value, arm: Arm, other: Arm) -> bool:
    sources = _sources(operand.trail, arm)
    if arm.is_shielded:
        return operand.trail in sources
    return any(_is_read_in(other, each) or _stands_in(arm, each) or _is_tested(arm, each) for each in sources)


def _is_tested(arm: Arm, source: Step) -> bool:
    """Whether the guard's test asks about the value in a way that could tell its form."""
    asked = {use.action for use in source.uses if arm.tested_from < use.site.tick < arm.guard[0].start}
    return bool(asked - {"builtins.len", "builtins.print", TRUTH, *COMPARISONS})


def _sources(step: Step, arm: Arm) -> list[Step]:
    """The values from before the guard that an operand is made of."""
    found, seen, sources = [step], {step}, []
    for each in found:
        if each.site.tick < arm.guard[0].start:
            sources.append(each)
            continue
        fresh = [parent for parent in each.parents if parent not in seen and parent is not NO_TRAIL]
        seen.update(fresh)
        found += fresh
    return sources


def _is_read_in(arm: Arm, source: Step) -> bool:
    is_read = any(arm.holds(use.site) and use.action not in _LOOKS for use in source.uses)
    return is_read or any(arm.holds(child.site) for child in source.children)


def _stands_in(arm: Arm, source: Step) -> bool:
    """Whether the other way gives the value itself, in place of what this arm makes of it."""
    rivals = (parent for child in source.children if child.either for parent in child.parents)
    return any(
        arm.holds(rival.site) and source in _sources(rival, arm) and not _only_moves(rival, arm) for rival in rivals
    )


def _only_moves(step: Step, arm: Arm) -> bool:
    return not any(arm.holds(origin.site) for origin in step.origins())
