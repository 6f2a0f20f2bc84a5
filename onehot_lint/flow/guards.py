"""Tell a guard that chooses how a value is consumed from one that only chooses whether, or what else is built.

In `y.argmax(1) if encoded else y`, the unknown `encoded` may well say what form `y` has. Then only the arm that suits
`y` ever runs, and a clash in the other one is no fault.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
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
        sources = cache(_sources)
        computed: dict[Arm, dict[Step, bool]] = defaultdict(dict)

        @cache
        def is_chosen(source: Step, arm: Arm, other: Arm) -> bool:
            return _is_read_in(other, source) or _is_tested(arm, source) or _stands_in(arm, source, computed[arm])

        def is_contested(operand: Step, arm: Arm, other: Arm) -> bool:
            if arm.is_shielded:
                return operand.site.tick < arm.guard[0].start
            return any(is_chosen(each, arm, other) for each in sources((operand,), arm.guard[0].start))

        for event, arms, operands in self._guarded:
            if any(
                (event.manner, operand.signature()) not in manners[other] and is_contested(operand.trail, arm, other)
                for arm in arms
                for other in arm.guard
                if other is not arm
                for operand in operands
            ):
                chosen_at = max(arm.guard[0].start for arm in arms)
                event.context = event.context._replace(selective=True, chosen_at=chosen_at)


def _is_tested(arm: Arm, source: Step) -> bool:
    """Whether the guard's test asks about the value in a way that could tell its form."""
    asked = {use.action for use in source.uses if arm.tested_from < use.site.tick < arm.guard[0].start}
    return bool(asked - {"builtins.len", "builtins.print", TRUTH, *COMPARISONS})


def _sources(steps: Sequence[Step], guard_start: float) -> list[Step]:
    """The values from before the guard that some operands are made of."""
    found, seen, sources = list(steps), {NO_TRAIL, *steps}, []
    for each in found:
        if each.site.tick < guard_start:
            sources.append(each)
            continue
        for parent in each.parents:
            if parent not in seen:
                seen.add(parent)
                found.append(parent)
    return sources


def _is_read_in(arm: Arm, source: Step) -> bool:
    is_read = any(arm.holds(use.site) and use.action not in _LOOKS for use in source.uses)
    return is_read or any(arm.holds(child.site) for child in source.children)


def _stands_in(arm: Arm, source: Step, computed: dict[Step, bool]) -> bool:
    """Whether the other way gives the value itself, in place of what this arm makes of it."""
    rivals = (parent for child in source.children if child.either for parent in child.parents)
    made = [rival for rival in rivals if arm.holds(rival.site) and _is_computed(rival, arm, computed)]
    return source in _sources(made, arm.guard[0].start)


def _is_computed(step: Step, arm: Arm, known: dict[Step, bool]) -> bool:
    """Whether the arm made its values, and has not merely moved them. Chains are long, so `known` keeps each answer."""
    pending = [step]
    while pending:
        each = pending.pop()
        is_moved = each.passes and each.site.tick > arm.guard[0].start and each not in known
        parents = [parent for parent in each.parents if parent is not NO_TRAIL] if is_moved else []
        if unknown := [parent for parent in parents if parent not in known]:
            pending += [each, *unknown]
        else:
            known.setdefault(each, any(map(known.get, parents)) if parents else arm.holds(each.site))
    return known[step]
