"""Where a value came from, and who read it."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import count
from operator import itemgetter
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple, Optional

import libcst as cst

from onehot_lint.source import syntax
from onehot_lint.source.document import Cell
from onehot_lint.source.parsing import ParsedCell

if TYPE_CHECKING:
    from onehot_lint.values.base import Arg, Value

now = count(1).__next__
"""A logical clock: it orders the births of objects, writes and sites."""

OUT_OF_VIEW = "out of view"
"""The action of a use that the analysis could not follow: an unknown call, or a branch that did not run."""

NO_KEYWORDS: Mapping[str, Arg] = MappingProxyType({})

_LONGEST_QUOTE = 48
_linked: list[Step | Mutable] = []
"""What refers forward in time, and so closes a cycle."""


def unlink() -> None:
    """Once an analysis is over. Its values are then freed in half the time that the collector would take."""
    while _linked:
        _linked.pop().forget()


class Basis(IntEnum):
    """The least firm thing that a fact rests on."""

    CODE = 0
    OMITTED = 1
    """A parameter's default that a call in view leaves out. Only an edit of the code can change it."""
    READ = 2
    """A data file, a folder or a declaration. The data may change, but no option changes it."""
    SOFT = 3
    """An option's default, a settings file or an assumed name. Another run of the same code may differ."""


class Truthy:
    """Tells the type checker that `a and a.b` never gives `a`."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __bool__(self) -> Literal[True]: ...


class Mutable(Truthy):
    """Named cells that only the heap writes, so that branches can be rolled back and joined."""

    closed = False
    stands_for: Sequence[Mutable] = ()
    """For the join of several containers: those containers, any of which a write may reach."""

    def __init__(self) -> None:
        self.fields: dict[Hashable, Value] = {}
        self.history: dict[Hashable, list[tuple[int, Value | None]]] = {}
        """For each cell, the time of each write and the value before it."""
        self.reads: dict[Hashable, int] = {}
        """When each variable or attribute was last read."""
        self.born = now()

    def forget(self) -> None:
        self.fields.clear()
        self.history.clear()

    def at(self, tick: int) -> dict[Hashable, Value]:
        """The cells as they were at an earlier time."""
        fields = dict(self.fields)
        for key, writes in self.history.items():
            if writes[-1][0] <= tick:
                continue
            before = writes[bisect_right(writes, tick, key=itemgetter(0))][1]
            if before is None:
                fields.pop(key, None)
            else:
                fields[key] = before
        return fields


class Scope(Mutable):
    def __init__(self, parent: Scope | None, node: cst.CSTNode | None = None) -> None:
        super().__init__()
        _linked.append(self)
        self.parent, self.node = parent, node
        self.module: Scope = parent.module if parent else self
        self.redirected: dict[str, Scope] = {}
        """Names declared `global` or `nonlocal`."""
        self.doubtful: dict[tuple[Hashable, Value], int] = {}
        """Bindings that only some branches made, with the time of the join."""
        if parent is not None:
            return
        self.finished = sys.maxsize
        """When the module's last statement had run."""
        self.stars: list[str] = []
        """Installed modules whose names were all imported."""
        self.script_only: set[str] = set()
        """Names that are bound only under `if __name__ == "__main__"`, and so not for an importer."""
        self.assumed: set[str] = set()
        """Names that the code reads and never binds, as in a pasted fragment."""
        self.guests: dict[ParsedCell, Collection[str]] = {}
        """The code of other files that `%run` ran among these variables, with the names that it has itself."""
        self.out_of_order = False
        """It is a notebook whose cells last ran in another order than they are written in."""


class Frame:
    """One run of a function's body, or of a cell at the top of a module."""

    def __init__(self, parsed: ParsedCell, scope: Scope, function: str = "", caller: Site | None = None) -> None:
        self.parsed, self.scope, self.function, self.caller = parsed, scope, function, caller

    @property
    def key(self) -> str:
        """Names the function across entry files."""
        return f"{self.parsed.cell.path}::{self.function}"


class Site(Truthy):
    """One evaluation of one node."""

    __slots__ = ("forwarded_from", "frame", "node", "tick")

    def __init__(self, node: cst.CSTNode, frame: Frame) -> None:
        self.node = node
        self.frame = frame
        self.tick = now()
        self.forwarded_from: Site | None = None
        """For a call that passes on `**kwargs`: the call that gave them."""

    @property
    def place(self) -> int:
        """Equal for all evaluations of the same node."""
        return id(self.node)

    @property
    def calls(self) -> tuple[int, ...]:
        """The place, and the places of the calls that led to it."""
        return (self.place, *(self.frame.caller.calls if self.frame.caller else ()))

    @property
    def outermost(self) -> Site:
        """The call at the top of a module or a cell that led here."""
        return self.frame.caller.outermost if self.frame.caller else self

    @property
    def quote(self) -> str:
        """The code on one short line, for a message."""
        text = " ".join(syntax.code(self.node).split())
        return text if len(text) <= _LONGEST_QUOTE else re.sub(r"(?<=\W)\w*$", "", text[: _LONGEST_QUOTE - 2]) + "..."

    @property
    def is_literal(self) -> bool:
        return isinstance(self.node, cst.SimpleString | cst.Integer | cst.Float) or self.quote in ("True", "False")

    def has_only_keywords_after(self, argument: Site) -> bool:
        """Whether an argument of this call can go without shifting others."""
        args = self.node.args if isinstance(self.node, cst.Call) else ()
        index = next((n for n, arg in enumerate(args) if arg.value is argument.node), None)
        return index is not None and all(arg.keyword or arg.star == "**" for arg in args[index + 1 :])

    @property
    def has_call(self) -> bool:
        return any(isinstance(node, cst.Call) for node in syntax.walk(self.node))

    @property
    def is_name(self) -> bool:
        return bool(syntax.dotted(self.node))


NOWHERE = Site(cst.Pass(), Frame(ParsedCell(Cell("", None, "")), Scope(None)))


class Use(NamedTuple):
    site: Site
    action: str
    operands: Sequence[Arg] = ()
    """A call's arguments, receiver first; an operator's two sides as written; or a subscript's owner and key."""
    keywords: Mapping[str, Arg] = NO_KEYWORDS


_Link = tuple[Site, str, Sequence["Arg"], Mapping[str, "Arg"], Optional["_Link"]]
"""Uses are recorded for nearly every value and read for very few, so they are kept in the cheapest form."""


class Recipe(NamedTuple):
    """How to write a value again from another one, such as `len({})`."""

    template: str
    operand: Value
    offset: int = 0


class Step:
    """One link of a trail. A step that `passes` holds its parents' values in another shape, order or place."""

    _last_use: _Link | None = None
    children: Sequence[Step] = ()
    memory: Mutable | None = None
    passed_through: Sequence[Site] = ()
    """Functions of other files that returned it."""
    lost = False
    """The note says why nothing is known from here on."""
    unread = ""
    """For what a file or a folder holds: why that could not be read."""
    either: Sequence[Value] = ()
    """For a join: its value is one of these two, and which is not known."""
    joined: Value | None = None
    """For a join: that value."""
    is_written_to = False
    """For an unknown value: some of its items were replaced."""
    reorders = False
    """It puts the rows in another order."""
    sharing: list[Value] | None = None
    """The arrays that may have the same memory."""
    basis = Basis.CODE
    recipe: Recipe | None = None
    omitted: tuple[Site, str] | None = None
    """For a parameter's default: the call that left it out, and its name."""

    def __init__(self, site: Site, note: str = "", parents: Sequence[Step] = (), passes: bool = False) -> None:
        self.site, self.note, self.parents, self.passes = site, note, parents, passes
        for parent in parents:
            if parent.basis > self.basis:
                self.basis = parent.basis
            if passes:
                if isinstance(parent.children, list):
                    parent.children.append(self)
                elif parent is not NO_TRAIL:
                    parent.children = [self]
                    _linked.append(parent)

    def forget(self) -> None:
        self._last_use = self.joined = self.sharing = None
        self.children = ()

    def stand_for(self, joined: Value) -> None:
        self.joined = joined
        _linked.append(self)

    def is_passed_on_at(self, site: Site) -> bool:
        return bool(self.children) and self.children[-1].site is site

    def use(
        self, site: Site, action: str, operands: Sequence[Arg] = (), keywords: Mapping[str, Arg] = NO_KEYWORDS
    ) -> None:
        if self is not NO_TRAIL and not (self.children and self.children[-1].site is site):
            if self._last_use is None:
                _linked.append(self)
            self._last_use = site, action, operands, keywords, self._last_use

    @property
    def last_use(self) -> Use | None:
        return Use(*self._last_use[:4]) if self._last_use else None

    @property
    def uses(self) -> list[Use]:
        found, link = [], self._last_use
        while link is not None:
            found.append(Use(*link[:4]))
            link = link[4]
        return found[::-1]

    def remembered(self) -> Mutable:
        """Cells that belong to the value's identity: its parts, and what it has since become."""
        if self is NO_TRAIL:
            return Mutable()
        if self.memory is None:
            self.memory = Mutable()
            self.memory.born = self.site.tick
            _linked.append(self.memory)
        return self.memory

    def ancestry(self, passing_only: bool = False) -> Iterator[Step]:
        """This step and those before it, nearest first."""
        found, seen = [self], {self}
        for step in found:
            yield step
            for parent in step.parents if step.passes or not passing_only else ():
                if parent not in seen and parent is not NO_TRAIL:
                    seen.add(parent)
                    found.append(parent)

    def origins(self) -> list[Step]:
        """The steps that made the values which this one only passes on."""
        steps = self.ancestry(passing_only=True)
        return [step for step in steps if not step.passes or all(parent is NO_TRAIL for parent in step.parents)]

    def readers(self) -> list[Use]:
        """Every use of the value, and of whatever passes it on."""
        found, seen = [self], {self}
        for step in found:
            fresh = [child for child in dict.fromkeys(step.children) if child not in seen]
            seen.update(fresh)
            found += fresh
        return [use for step in found for use in step.uses]


class _NoTrail(Step):
    """Shared by all values that were written nowhere, so it must learn nothing from any of them."""

    site, note, parents, passes = NOWHERE, "", (), False

    def __setattr__(self, name: str, value: object) -> None:
        pass


NO_TRAIL: Step = _NoTrail(NOWHERE)
