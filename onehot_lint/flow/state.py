"""What the interpreter keeps while a function or a loop runs."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import NamedTuple, Protocol

from onehot_lint.flow.heap import Snapshot
from onehot_lint.values.base import Value
from onehot_lint.values.context import Context
from onehot_lint.values.objects import Function
from onehot_lint.values.trail import Basis, Site, now


class Occurrence(Protocol):
    """What the interpreter needs of the events that library models emit."""

    site: Site
    context: Context

    @property
    def manner(self) -> Hashable: ...

    def doubted(self, unknown: Value) -> Occurrence | None: ...


class Arm:
    """One way through an undecided guard, as a span of time."""

    def __init__(self, guard: list[Arm], tested_from: int) -> None:
        self.guard, self.tested_from = guard, tested_from
        self.start = now()
        self.end: float = math.inf
        self.is_shielded = False
        """It follows an `and` or an `or`, whose first operand often keeps it from a value that it fails on."""
        guard.append(self)

    def holds(self, site: Site) -> bool:
        return self.start < site.tick < self.end


class Conditions(NamedTuple):
    """What stands between the start of the program and the code that is running."""

    basis: Basis = Basis.CODE
    """Of the tests that led here."""
    aside_of: Basis = Basis.CODE
    """In a branch that is run aside: the basis of the test that skips it. Nothing that is as soft is known there."""
    arms: tuple[Arm, ...] = ()
    """The arms of the undecided guards that are open."""
    caught: bool = False
    expected: bool = False
    watched: Activation | None = None
    """Errors are expected of this function's own statements, and not of the functions that they call."""


class Activation:
    def __init__(self, function: Function | None, start: int, forks: int, loop: Loop | None = None) -> None:
        self.function, self.start, self.forks, self.loop = function, start, forks, loop
        self.receiver: Value | None = None
        self.repeating = 0
        self.for_effect = False
        """Its caller drops the result."""
        self.returned: list[Value] = []
        self.exits: list[Snapshot] = []
        """The state at each `return` that only some paths take."""
        self.yielded: list[Value] = []
        self.open_arms: list[Arm] = []
        """Arms that last to the function's end, since their twins returned."""
        self.basis = Basis.CODE
        """Of the defaults without which it would have returned elsewhere."""


class Loop:
    def __init__(self, start: int, forks: int, outer: Loop | None) -> None:
        self.start, self.forks, self.outer, self.began = start, forks, outer, now()
        self.copies: int = outer.copies if outer else 1
        """How many times unrolling has already multiplied the body."""
        self.breaks: list[Snapshot] = []
        self.continues: list[Snapshot] = []
        self.filters = False
