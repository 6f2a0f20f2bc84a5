"""The state of one run over an entry file and its imports. The modules beside this one hold the semantics."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Protocol

import libcst as cst

from onehot_lint.flow import (
    attributes,
    calls,
    escapes,
    expressions,
    guards,
    imports,
    iteration,
    rehearsal,
    statements,
    subscripts,
    uncalled,
)
from onehot_lint.flow.heap import Heap
from onehot_lint.flow.library import Library
from onehot_lint.flow.literals import LITERALS
from onehot_lint.flow.names import is_definition
from onehot_lint.flow.state import Activation, Conditions, Loop, Occurrence
from onehot_lint.flow.thrift import Thrift
from onehot_lint.inputs.access import Access
from onehot_lint.source.parsing import ParsedCell, ParsedFile
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.containers import Items
from onehot_lint.values.context import Context
from onehot_lint.values.objects import Class, Function, Instance, Module
from onehot_lint.values.scalars import present
from onehot_lint.values.trail import NOWHERE, OUT_OF_VIEW, Basis, Frame, Mutable, Scope, Site, now

STEPS_PER_STATEMENT = 40_000
"""Statements and calls that one top-level statement may cost. Past that, calls are not followed."""
STEPS_PER_ENTRY = 150_000
STEPS_EARNED = 300
"""What each top-level statement adds to the entry's allowance, so that long files are followed to their end."""
MAX_TICKS = 700_000
"""Bounds the memory of an entry: each tick of the clock leaves about 330 bytes. Past it, calls are not followed."""


class Project(Protocol):
    parsed: dict[str, ParsedFile]
    whole: bool
    """No definition is to be passed over."""
    passed_over: bool
    is_imported: bool
    """Other files import the entry."""

    def is_idle(self, name: str) -> bool:
        """Whether a function, class or method of the entry can reach no loss, encoder or metric."""

    @property
    def access(self) -> Access: ...

    def chain(self, importer: str, dotted: str) -> list[str]: ...
    def submodule(self, module: str, name: str) -> str | None: ...
    def script(self, runner: str, target: str) -> str | None: ...
    def could_matter(self, key: str) -> bool: ...
    def is_sprawling(self, path: str, name: str) -> bool: ...
    def registered(self, path: str) -> frozenset[str]: ...
    def may_bind(self, package: str, name: str) -> bool: ...
    def star_with(self, module: str, name: str) -> str | None: ...
    def only_passes_on(self, module: str, star: str) -> bool: ...
    def parse(self, path: str) -> ParsedFile | None: ...


class Interpreter:
    def __init__(self, library: Library, project: Project) -> None:
        self.library, self.project = library, project
        self.heap = Heap()
        self.disk = Mutable()
        """What the program has written to files, by path."""
        self.patched = Mutable()
        """What the program has put in place of names in installed packages."""
        self.frame = NOWHERE.frame
        self.activation = Activation(None, 0, 0)
        self.stack: list[cst.CSTNode] = []
        self.loop: Loop | None = None
        self.statement: cst.BaseExpression | None = None
        """The expression that is being run as a statement, so that its result is dropped."""
        self.modules: dict[str, Module] = {}
        self.defined: dict[Value, Value] = {}
        """What became of each definition that was postponed, and then needed."""
        self.functions: list[Function] = []
        self.instances: dict[Class, Instance] = {}
        self.called: set[int] = set()
        self.reached: set[str] = set()
        """The keys of the functions that other code called."""
        self.ran: set[str] = set()
        """Those of them that this entry depends on, and has not merely tried out."""
        self.tried: dict[str, set[str]] = {}
        """Those of other files that ran only under a function which nothing here calls, by its key."""
        self.left_out: set[str] = set()
        """The keys of the functions that a bound kept from being followed."""
        self.handed_out: set[str] = set()
        """The keys of the functions that code out of view was given, and may call."""
        self.evaluations: dict[int, list[Site]] = {}
        """By place, each run of each call that is not inert."""
        self.events: list[Occurrence] = []
        self.conditions = Conditions()
        self.last_test = NOWHERE
        self.guards = guards.Guards()
        self.out_of_order = False
        self.roots: list[tuple[int, str]] = [(0, "")]
        """From each time on, the function or module whose code runs with no caller in view."""
        self.nested = 0
        """How many branches and loops are open."""
        self.assumed = False
        """Some name that is bound nowhere was given its conventional meaning."""
        self.forks = 0
        self.splits = 0
        self.skips = 0
        """How often a known test has kept some code from running."""
        self.importing = 0
        self.is_loading = False
        """Running the top level of an imported module, or a definition that was postponed."""
        self.callbacks = 0
        self.aside = False
        """Running a branch that the default options skip."""
        self.replaying = False
        self.rehearsing = False
        """Running a function only to see what it changes."""
        self.repeating = 0
        """Above zero in code that runs many times: a loop, a generator, a function mapped over a data set."""
        self.fuel = STEPS_PER_STATEMENT
        self.thrift: Thrift | None = None
        self.import_allowance = imports.STEPS_FOR_IMPORTS
        self.last_tick = now() + MAX_TICKS
        self._granted = STEPS_PER_STATEMENT
        self._allowance = STEPS_PER_ENTRY
        self._emitted_at: set[tuple[type, tuple[int, ...]]] = set()

    def run_entry(self, file: ParsedFile) -> None:
        module = self.modules[file.path] = Module(file.path)
        self.root = f"{file.path}::"
        self.out_of_order = module.scope.out_of_order = file.document.out_of_order
        imports.run_module(self, module, file, "__main__")
        uncalled.analyse(self, module, file)
        self.guards.mark_selective()

    @property
    def root(self) -> str:
        return self.roots[-1][1]

    @root.setter
    def root(self, key: str) -> None:
        self.roots.append((now(), key))

    def root_at(self, tick: int) -> str:
        return self.roots[bisect_right(self.roots, tick, key=itemgetter(0)) - 1][1]

    def run_cell(self, parsed: ParsedCell, frame: Frame) -> None:
        statements.run_cell(self, parsed, frame)

    def resolve(self, scope: Scope, name: str) -> Value:
        return imports.resolve(self, scope, name)

    def refuel(self, at_most: int = 0) -> None:
        self._allowance += STEPS_EARNED - (self._granted - self.fuel)
        self.fuel = self._granted = min(at_most or STEPS_PER_STATEMENT, max(self._allowance, STEPS_EARNED))
        if now() > self.last_tick:
            self.fuel = self._granted = 0

    def site(self, node: cst.CSTNode) -> Site:
        return Site(node, self.frame)

    def eval(self, node: cst.BaseExpression) -> Value:
        evaluator = expressions.EVALUATORS.get(type(node))
        return evaluator(self, node) if evaluator else Unknown(self.site(node), "syntax that is not modelled")

    def arg(self, node: cst.BaseExpression) -> Arg:
        """Half of all evaluations come through here, so it takes short cuts."""
        site, kind = Site(node, self.frame), type(node)
        literal = LITERALS.get(kind)
        value = literal(node, site) if literal else expressions.EVALUATORS.get(kind, Interpreter.eval)(self, node)
        return tuple.__new__(Arg, (value, site))

    def test(self, node: cst.BaseExpression) -> Value:
        site, value = Site(node, self.frame), self.eval(node)
        escapes.test(value, site)
        self.last_test = site
        return value

    def for_effect(self, node: cst.BaseExpression) -> Value:
        """Evaluate an expression whose result is dropped."""
        outer, self.statement = self.statement, node.elt if type(node) is cst.ListComp else node
        value = self.eval(node)
        self.statement = outer
        return value

    def run(self, body: Sequence[cst.CSTNode]) -> bool:
        """Run statements in order. False if control does not reach their end."""
        for node in body:
            self.fuel -= 1
            if type(node) is cst.SimpleStatementLine and len(node.body) == 1:
                node = node.body[0]
            executor = statements.EXECUTORS.get(type(node))
            if executor is not None and executor(self, node) is False:
                return False
        return True

    def assign(self, target: cst.CSTNode, value: Arg) -> None:
        statements.assign(self, target, value)

    def invoke(
        self, callee: Value, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool = False
    ) -> Value:
        return calls.invoke(self, callee, site, args, keywords, partial)

    def rehearse(
        self, callee: Value, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool = False
    ) -> None:
        rehearsal.rehearse(self, callee, site, args, keywords, partial)

    def special(self, receiver: Value, method: str, site: Site, args: list[Arg], name: str = "") -> Value | None:
        """Apply an operator through the user's or a library's method for it. None if there is neither."""
        return calls.special(self, receiver, method, site, args, name)

    def attribute(self, owner: Arg, name: str, site: Site, calling: bool = False) -> Value:
        return attributes.attribute(self, owner, name, site, calling)

    def item(self, owner: Value, index: Value, site: Site) -> Value:
        return subscripts.item(self, Arg(owner), Arg(index), site)

    def iterate(self, value: Value, site: Site) -> Items:
        return iteration.iterate(self, value, site)

    def mapping(self, value: Value, site: Site) -> Value:
        """A value as `**` and `dict.update` see it."""
        value = present(value)
        return self.special(value, calls.AS_MAPPING, site, [Arg(value)]) or value

    def observed(self, value: Value, site: Site) -> Value:
        """Outside the default run, nothing that rests on a default is known."""
        if self.aside and value.trail.basis >= (self.conditions.aside_of or Basis.SOFT) and not is_definition(value):
            value.trail.use(site, OUT_OF_VIEW)
            return Unknown(site, "a value that depends on options")
        return value

    def kept(self, value: Value) -> Value:
        """A value as it is collected here: a loop that tests its items may drop some, also for its inner loops."""
        loop = self.loop
        while loop and not (loop.filters or self.forks > loop.forks):
            loop = loop.outer
        return value.selected() if loop else value

    def emit(self, event: Occurrence, site: Site, operands: Sequence[Value] = ()) -> None:
        key = type(event), site.calls
        # Alternatives of alternatives may pair objects that never meet.
        if self.splits > 1 or self.rehearsing or (self.replaying and key in self._emitted_at):
            return
        self._emitted_at.add(key)
        event.context = self.context
        self.events.append(event)
        self.guards.note(event, self.conditions.arms, operands)

    @property
    def context(self) -> Context:
        basis, _, arms, caught, expected, watched = self.conditions
        soft = basis >= Basis.READ or self.aside or self.out_of_order
        return Context(caught, expected or watched is self.activation, soft, bool(arms), self.aside)

    @contextmanager
    def repeatedly(self) -> Iterator[None]:
        self.repeating += 1
        yield
        self.repeating -= 1

    @contextmanager
    def entered(self, frame: Frame, activation: Activation | None = None) -> Iterator[None]:
        outer = self.frame, self.activation
        self.frame, self.activation = frame, activation or self.activation
        yield
        self.frame, self.activation = outer
