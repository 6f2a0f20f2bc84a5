"""How library models plug in: tables of handlers, and the call that a handler is given."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol, TypeVar

from onehot_lint.flow.state import Occurrence
from onehot_lint.values.base import Arg, Unknown, Value, current
from onehot_lint.values.containers import Items
from onehot_lint.values.objects import External, Instance
from onehot_lint.values.scalars import Const, Maybe, is_none, present
from onehot_lint.values.trail import Site, Step

if TYPE_CHECKING:
    import libcst as cst

    from onehot_lint.flow.interpreter import Interpreter

Handler = Callable[["Call"], Value | None]
"""Returning None gives an unknown result."""
Finisher = Callable[["Call", Arg, Value], Value | None]
"""Applies an argument to a model's result. Returning None leaves the argument unread."""
H = TypeVar("H", bound=Handler)


class Register(Protocol):
    def __call__(self, handler: H, /) -> H: ...


_LONGEST_PATH = 200
MAX_CALLBACK_DEPTH = 24
"""Bounds a model that contains itself."""
ANY = "*"
"""As a method or attribute name: whichever has no handler of its own."""


class Library:
    def __init__(self) -> None:
        self.functions: dict[str, Handler] = {}
        self.families: dict[str, Handler] = {}
        """By prefix, for names that have no handler of their own."""
        self.spreaders: dict[str, Handler] = {}
        """For `f(*items)` with any number of items: the handler's last argument holds all from the star on."""
        self.methods: dict[tuple[str, str], Handler] = {}
        self.attributes: dict[tuple[str, str], Handler] = {}
        self.base_kinds: dict[str, tuple[str, ...]] = {}
        """The kinds that a subclass of a library class inherits."""
        self.class_kinds: dict[str, tuple[str, ...]] = {}
        """The kinds of such a subclass itself, for the class methods that it inherits."""
        self.record_makers: set[str] = set()
        """The base classes and decorators that make a dataclass of a class."""
        self.transforms: set[str] = set()
        """The functions that are called, and not seen through, where they are written as decorators."""
        self.stack_blocks: tuple[str, ...] = ()
        """The endings of the methods whose loops of unknown length only run blocks that come before any head."""
        self.spellings: list[Callable[[str], str]] = []
        self.conventional: dict[str, str] = {}
        """What a name means in a fragment that binds it nowhere."""
        self.trusted = {"builtins", *sys.stdlib_module_names}
        """Packages whose unmodelled functions neither change nor train what they are given."""
        self.irrelevant: set[str] = set()
        """Keywords that bear on no fact, in any call."""
        self.common_keywords: dict[str, Finisher] = {}
        """Keywords that mean the same in any call, for models that do not read them."""
        self.changed_by: Callable[[Call], list[Value]] = lambda _: []
        """The arguments that a call is seen to change in place, by the conventions that libraries share."""
        self.asserted: Callable[[Interpreter, cst.BaseExpression], None] = lambda *_: None
        """Learns from the test of an `assert` that has been evaluated."""
        self.declared: Callable[[Call], Value] = lambda call: call.first
        """Gives a value the facts of the comment beside the target that it is assigned to."""
        self._externals: dict[str, External] = {}
        self._inert: dict[str, bool] = {}

    def function(self, *names: str, within: Sequence[str] = ("",)) -> Register:
        return _adder(self.functions, [f"{module}.{name}".lstrip(".") for module in within for name in names])

    def family(self, *prefixes: str) -> Register:
        return _adder(self.families, prefixes)

    def spreader(self, *names: str) -> Register:
        return _adder(self.spreaders, names)

    def method(self, kind: str, *names: str) -> Register:
        """The receiver is the handler's first argument."""
        return _adder(self.methods, [(kind, name) for name in names])

    def attribute(self, kind: str, *names: str) -> Register:
        return _adder(self.attributes, [(kind, name) for name in names])

    def respell(self, prefixes: str | tuple[str, ...], *spellings: tuple[str, str]) -> None:
        """Give paths with such a prefix their usual name: each pattern in turn is replaced, as by `re.sub`."""

        def usual(path: str) -> str:
            for pattern, replacement in spellings if path.startswith(prefixes) else ():
                path = re.sub(pattern, replacement, path)
            return path

        self.spellings.append(usual)

    def external(self, path: str) -> External:
        found = self._externals.get(path)
        if found is None:
            name = path
            for respell in self.spellings:
                name = respell(name)
            found = self._externals[path] = External(path, name)
        return found

    def member(self, owner: External, name: str) -> External:
        if name not in owner.members:
            owner.members[name] = self.external(f"{owner.path}.{name}") if len(owner.path) < _LONGEST_PATH else owner
        return owner.members[name]

    def is_modelled(self, package: str) -> bool:
        return False

    def trusts(self, name: str) -> bool:
        return name.partition(".")[0] in self.trusted

    def is_inert(self, function: External) -> bool:
        """Whether it is trusted, and has no model."""
        name = function.name
        if name not in self._inert:
            modelled = self.handler(name) or name in self.spreaders or self.is_method(name)
            self._inert[name] = not modelled and self.trusts(name)
        return self._inert[name]

    def is_method(self, name: str) -> bool:
        """Whether it is named through its class."""
        owner, _, member = name.rpartition(".")
        return member == "__init__" or owner in self.base_kinds or owner in self.functions

    def handler(self, name: str) -> Handler | None:
        return self.functions.get(name) or self.families.get(name.rpartition(".")[0])


def lookup(table: dict[tuple[str, str], Handler], value: Value, name: str) -> Handler | None:
    for kind in value.kinds:
        if handler := table.get((kind, name)):
            return handler
    return None


def _adder(table: dict[str, Handler] | dict[tuple[str, str], Handler], keys: Sequence[Hashable]) -> Register:
    def register(handler: H, /) -> H:
        for key in keys:
            assert key not in table, f"{key} has two models"
            table[key] = handler  # type: ignore[index]
        return handler

    return register


@cache
def _numbered(names: str, start: int) -> dict[str, int]:
    return {name: position for position, name in enumerate(names.split(), start)}


class Account:
    """What a model made of a call. Arguments are listed by identity."""

    closed = takes_hidden = False
    ignored: tuple[int, ...] = ()
    written: tuple[tuple[Instance, str], ...] = ()
    revised: tuple[Value, ...] = ()
    emitted: tuple[Occurrence, ...] = ()

    def __init__(self) -> None:
        self.read: set[int] = set()


class Call:
    """A call, or an operation, as a library model sees it.

    A model accounts for each argument: it reads it, or says that it has no bearing. Any other makes all that the model
    gives, writes and emits unknown. A look at `args` or `keywords` accounts for nothing.
    """

    _positions: dict[str, int] | None = None

    def __init__(
        self,
        flow: Interpreter,
        site: Site,
        name: str,
        args: list[Arg],
        keywords: dict[str, Arg] | None = None,
        partial: bool = False,
        path: str = "",
    ) -> None:
        self.flow, self.site, self.name, self.args, self.keywords = flow, site, name, args, keywords or {}
        self.partial = partial
        """A `*` or `**` argument may hold more than is listed."""
        self.path = path
        """The function as the user imported it. Empty for a method."""
        self.account = Account()

    def derived(self, args: list[Arg]) -> Call:
        """The same call with other positional arguments, for another model. What that one reads counts here."""
        made = Call(self.flow, self.site, self.name, args, self.keywords, self.partial, self.path)
        made.account = self.account
        return made

    def parameters(self, names: str, start: int = 0) -> None:
        """Name the positional parameters from `start` on, so that each is found by name however it was passed."""
        self._positions = _numbered(names, start)

    def ignore(self, *which: str | int) -> None:
        """These arguments, by name or position, have no bearing on the facts, even if the model looks at them."""
        args, keywords, positions = self.args, self.keywords, self._positions
        for each in which:
            place = each if type(each) is int else positions.get(str(each), len(args)) if positions else len(args)
            if place < len(args) or each in keywords:
                self.account.ignored += (id(args[place] if place < len(args) else keywords[str(each)]),)

    def ignore_others(self) -> None:
        """No argument that the model leaves unread has a bearing, nor has any that `*` or `**` hides."""
        self.account.closed = self.account.takes_hidden = True

    def allow_hidden(self) -> None:
        """The model allows for whatever `*` or `**` hides, as `option` does."""
        self.account.takes_hidden = True

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def first(self) -> Value:
        """The receiver, or the first argument however it was passed."""
        given = self.args[0] if self.args else next(iter(self.keywords.values()), None)
        if given is None:
            return self.unknown()
        self.account.read.add(id(given))
        return present(given.value)

    @property
    def instance(self) -> Instance:
        receiver = self.first
        assert isinstance(receiver, Instance)
        return receiver

    def _find(self, names: tuple[str, ...]) -> Arg | None:
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
            if self._positions and (place := self._positions.get(name, len(self.args))) < len(self.args):
                return self.args[place]
        return None

    def arg(self, position: int | None, *names: str) -> Arg | None:
        found = self.args[position] if position is not None and position < len(self.args) else self._find(names)
        if found is not None:
            self.account.read.add(id(found))
        return found

    def has(self, *names: str) -> bool:
        """Whether any of these arguments is there. That is not a reading of it."""
        return self._find(names) is not None

    def rest(self, start: int = 0) -> list[Arg]:
        """Read all positional arguments from one on."""
        found = self.args[start:]
        self.account.read.update(map(id, found))
        return found

    def named(self) -> dict[str, Arg]:
        """Read all arguments that have a name: the keywords, and those that `parameters` named."""
        found = {name: self.args[at] for name, at in (self._positions or {}).items() if at < len(self.args)}
        found |= self.keywords
        self.account.read.update(map(id, found.values()))
        return found

    def unread(self) -> dict[str | int, Arg]:
        """The arguments that the model has not accounted for, by name where they have one."""
        account = self.account
        found: dict[str | int, Arg] = {}
        names: dict[str | int, str] = {at: name for name, at in self._positions.items()} if self._positions else {}
        listed: list[tuple[str | int, Arg]] = [*enumerate(self.args), *self.keywords.items()]
        for key, arg in listed:
            if id(arg) not in account.read and id(arg) not in account.ignored and (self.path or key != 0):
                found[names.get(key, key)] = arg
        return found

    def given(self, position: int | None, *names: str) -> Arg | None:
        """An argument that is there and is not None."""
        arg = self.arg(position, *names)
        if arg is None or is_none(arg.value):
            return None
        return Arg(arg.value.value, arg.site) if type(arg.value) is Maybe else arg

    def value(self, position: int | None, *names: str) -> Value:
        arg = self.arg(position, *names)
        return present(arg.value) if arg else self.unknown()

    def option(self, position: int | None, name: str, default: Hashable, *other_names: str) -> Value:
        """An argument, or its default where it is certainly left out."""
        arg = self.arg(position, name, *other_names)
        return arg.value if arg else self.unknown() if self.partial else Const(default)

    def unknown(self, why: str = "") -> Unknown:
        return Unknown(self.site, why or f"{self.name}() is not modelled")

    def step(self, note: str, *sources: Value) -> Step:
        """The trail of a new value that is computed from others."""
        return Step(self.site, note, [source.trail for source in sources])

    def passing(self, *sources: Value) -> Step:
        """The trail of a value that holds the same data as others."""
        return Step(self.site, "", [source.trail for source in sources], passes=True)

    def read(self, owner: Instance, key: str) -> Value | None:
        value = owner.get(key)
        return value and self.flow.observed(current(value), self.site)

    def write(self, owner: Instance, key: str, value: Value) -> None:
        self.account.written += ((owner, key),)
        self.flow.heap.write(owner, key, value)

    def revise(self, value: Value, new: Value) -> None:
        self.account.revised += (new,)
        self.flow.heap.revise(value, new)

    def invoke(self, callee: Value, *values: Value | Arg) -> Value:
        args = [value if isinstance(value, Arg) else Arg(value) for value in values]
        flow = self.flow
        flow.fuel -= 1
        if flow.callbacks >= MAX_CALLBACK_DEPTH or (flow.fuel <= 0 and flow.callbacks):
            return self.unknown("calls nested too deeply to follow")
        flow.callbacks += 1
        result = flow.invoke(callee, self.site, args, {})
        flow.callbacks -= 1
        return result

    def member(self, owner: Value, name: str) -> Value:
        return self.flow.attribute(Arg(owner), name, self.site, calling=True)

    def items(self, value: Value) -> Items:
        return self.flow.iterate(value, self.site)

    def element(self, value: Value) -> Value:
        return self.items(value).element() or self.unknown("an empty sequence")

    def emit(self, event: Occurrence) -> None:
        self.account.emitted += (event,)
        self.flow.emit(event, self.site, [arg.value for arg in (*self.args, *self.keywords.values())])
