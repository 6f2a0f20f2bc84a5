"""While a method that nothing calls is tried out, the code of other files gets few steps unless it makes facts.

A base class may spend thousands of steps on logging and options. A network or a loader keeps making layers and
arrays, and so is followed to its end.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.containers import Container, Items
from onehot_lint.values.objects import Function
from onehot_lint.values.scalars import Const, Scalar
from onehot_lint.values.trail import Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

STEPS_PER_CALL = 30
STEPS_PER_FACT = 15


class Thrift:
    def __init__(self, home: str) -> None:
        self._home = home
        self._floor = 0
        """The fuel at which the current call out of the home file has had its share."""
        self._called_out = 0
        """The function that this call went to."""
        self._has_made_facts = False
        self._barren: set[int] = set()
        """Functions that used up their share and made nothing. They get no second one."""
        self.has_refused = False

    def for_import(self, fuel: int) -> Thrift:
        """A module that starts meanwhile gets a share of its own."""
        other = Thrift(self._home)
        other._floor, self.has_refused = fuel - STEPS_PER_CALL, True
        return other

    def refuses(self, flow: Interpreter, function: Function, site: Site) -> bool:
        fuel, caller = flow.fuel, flow.activation.function
        if caller and flow.repeating > flow.activation.repeating and caller.name.endswith(flow.library.stack_blocks):
            self.has_refused = True
            return True
        if function.frame.parsed.cell.path == self._home:
            return False
        if site.frame.parsed.cell.path == self._home:
            self._floor, self._called_out, self._has_made_facts = fuel - STEPS_PER_CALL, id(function.node), False
            return self._called_out in self._barren
        if fuel <= self._floor:
            self.has_refused = True
            if not self._has_made_facts:
                self._barren.add(self._called_out)
        return fuel <= self._floor

    def note(self, result: Value | None) -> None:
        """What a library model gave."""
        if result is not None and result.kinds and not isinstance(result, Unknown | Const | Scalar | Container | Items):
            self._floor -= STEPS_PER_FACT
            self._has_made_facts = True
