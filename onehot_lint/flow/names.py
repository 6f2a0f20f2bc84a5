"""Reading and binding variables."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import escapes, scripts
from onehot_lint.source.magics import RUN_MARKER
from onehot_lint.values.base import Unknown, Value, current
from onehot_lint.values.objects import Class, Deferred, External, Function, Module
from onehot_lint.values.scalars import Const
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis, Scope, Site, now

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

UNREADABLE_STAR = "?"
"""In a scope's star imports: a module that could define any name."""

_KEYWORDS = {"True": True, "False": False, "None": None}
_BUILTINS = frozenset(dir(builtins)) - {"_"} | {"exit", "quit", "get_ipython", "display"}


def read(flow: Interpreter, node: cst.Name) -> Value:
    name = node.value
    scope: Scope | None = flow.frame.scope
    while scope is not None:
        value = scope.fields.get(name)
        if value is not None:
            if value.is_deferred:
                value = flow.resolve(scope, name)
            if flow.loop is not None:
                scope.reads[name] = now()
            if value.trail.memory is not None:
                value = current(value)
            return flow.observed(value, flow.site(node)) if flow.aside else value
        scope = scope.parent
    if name in _KEYWORDS:
        return Const(_KEYWORDS[name], flow.site(node))
    return _unbound(flow, name, flow.site(node))


def peek(flow: Interpreter, name: str) -> Value | None:
    return find(flow.frame.scope, name)


def home(scope: Scope | None, name: str) -> Scope | None:
    while scope is not None and name not in scope.fields:
        scope = scope.parent
    return scope


def find(scope: Scope | None, name: str) -> Value | None:
    scope = home(scope, name)
    return scope and current(scope.fields[name])


def arrays_among(scope: Scope, mentioned: Iterable[str]) -> list[tuple[Scope, str]]:
    """The variables that hold arrays, each with the scope that has it."""
    return [(owner, name) for name in mentioned if (owner := home(scope, name)) and "array" in owner.fields[name].kinds]


def bind(flow: Interpreter, name: str, value: Value | None) -> None:
    scope = flow.frame.scope
    flow.heap.write(scope.redirected.get(name, scope), name, value)


def _unbound(flow: Interpreter, name: str, site: Site) -> Value:
    module, library = flow.frame.scope.module, flow.library
    if name == RUN_MARKER:
        scripts.run_marked(flow, site)
        return Const(None)
    if name in _BUILTINS:
        return library.external(f"builtins.{name}")
    usual = library.external(library.conventional[name]) if name in library.conventional else None
    for star in reversed(module.stars):
        candidate = library.external(f"{star}.{name}")
        if candidate.name in library.functions or (usual and usual.name == candidate.name):
            return candidate
    for star in reversed(module.stars):
        candidate = library.external(f"{star}.{name}")
        if name[0].isupper() and not name.isupper() and library.handler(candidate.name):
            return candidate
    if usual and all(map(library.trusts, module.stars)):
        flow.assumed = True
        return resting_on(usual, Basis.SOFT)
    module.assumed.add(name)
    return module.fields.setdefault(name, Unknown(site, "a name that is not defined here"))


def is_definition(value: Value) -> bool:
    return isinstance(value, External | Module | Class | Function | Deferred)


def forget_everything(flow: Interpreter, site: Site) -> None:
    """After `exec`, or a `%run` that is not followed, any variable may hold anything."""
    module = flow.frame.scope.module
    module.stars.append(UNREADABLE_STAR)
    forget_variables(flow, module, site, "code run from elsewhere", definitions=True)


def forget_variables(flow: Interpreter, scope: Scope, site: Site, why: str, definitions: bool = False) -> None:
    for name, value in list(scope.fields.items()):
        kept = isinstance(value, External | Module) or (is_definition(value) and not definitions)
        if not kept and name != "__name__":
            escapes.let_go(flow, value, site)
            flow.heap.write(scope, name, Unknown(site, why))
