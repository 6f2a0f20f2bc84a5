"""Analyse each function that nothing called and that could matter, once, with unknown arguments."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import escapes, functions, names
from onehot_lint.flow.thrift import Thrift
from onehot_lint.source.parsing import ParsedFile
from onehot_lint.values.base import Arg, Unknown
from onehot_lint.values.objects import Class, Function, Instance, Module
from onehot_lint.values.trail import OUT_OF_VIEW, Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

STEPS_WHEN_THRIFTY = 4_000
MAX_WASTED_STEPS = 3_000
STEPS_WHEN_FRUITLESS = 150
"""Once uncalled functions have cost that much and met no label, as a module of tests does, each gets only this."""

_GLOBAL = re.compile(r"global[ \t]+([\w, \t]+)")
_WHY = "a variable that other code may have changed"


def analyse(flow: Interpreter, module: Module, file: ParsedFile) -> None:
    _forget_unstable_globals(flow, module, file)
    # Last first: callers are mostly written below what they call, and they know its arguments.
    flow.importing = 1
    wasted, made = 0, {owner for cls in flow.instances for owner in cls.own_classes()}
    thrift = Thrift(file.path)
    while flow.functions:
        function = flow.functions.pop()
        if id(function.node) in flow.called or function.frame.scope.module is not module.scope:
            continue
        if function.frame.parsed not in module.scope.guests and not _is_idle(flow, function, made):
            flow.called.add(id(function.node))
            is_one_of_many = function.owner is not None or flow.project.is_imported or function.name.startswith("test_")
            is_thrifty = is_one_of_many and not flow.project.whole
            flow.refuel(STEPS_WHEN_FRUITLESS if wasted > MAX_WASTED_STEPS else STEPS_WHEN_THRIFTY * is_thrifty)
            fuel, events, ran = flow.fuel, len(flow.events), flow.ran
            flow.ran, flow.thrift = set(), thrift if is_thrifty else None
            _analyse(flow, function)
            # A module starts only once, so later functions may rest on it unseen.
            flow.tried.setdefault(function.key, set()).update(key for key in flow.ran if not key.endswith("::"))
            flow.ran = ran | {key for key in flow.ran if key.endswith("::")}
            flow.project.passed_over |= is_thrifty and flow.fuel <= 0
            wasted = wasted + fuel - flow.fuel if len(flow.events) == events else 0
    flow.project.passed_over |= thrift.has_refused


def _is_idle(flow: Interpreter, function: Function, made: Container[Class]) -> bool:
    """An object that the program made may have been given a loss, which no text of its class shows."""
    top, _, rest = function.name.partition(".")
    member = f"{top}.{rest.partition('.')[0]}"
    return function.owner not in made and (flow.project.is_idle(top) or flow.project.is_idle(member))


def _forget_unstable_globals(flow: Interpreter, module: Module, file: ParsedFile) -> None:
    """The function may run at any time, so only globals that never change are known."""
    scope = module.scope
    rebound = {key for key, writes in scope.history.items() if any(before is not None for _, before in writes)}
    code = "\n".join([file.document.code, *(parsed.cell.source for parsed in scope.guests)])
    declared = {name for line in _GLOBAL.findall(code) for name in re.findall(r"\w+", line)}
    for name, value in list(scope.fields.items()):
        if (name in rebound or name in declared) and not names.is_definition(value):
            flow.heap.write(scope, name, Unknown(value.trail.site, _WHY, (value.trail,), passes=True))


def _analyse(flow: Interpreter, function: Function) -> None:
    assert isinstance(function.node, cst.FunctionDef)
    site, owner = Site(function.node.name, function.frame), function.owner
    flow.root = function.key
    args = []
    if owner is not None and function.binding == "classmethod":
        args = [Arg(owner)]
    elif owner is not None and function.binding != "staticmethod":
        args = [Arg(_instance(flow, owner, site))]
    mark = flow.heap.mark()
    if args and isinstance(args[0].value, Instance):
        # Methods may run in any order, so only what the constructor alone sets is known.
        escapes.forget_stored(flow, args[0].value, site, _WHY, ("__init__", "build"))
    if function.node.name.value != "__init__" or owner is None:
        escapes.let_go(flow, functions.run(flow, function, site, args, {}, partial=True), site)
    escapes.leave_behind(flow, mark, site)
    flow.heap.rollback(mark)


def _instance(flow: Interpreter, cls: Class, site: Site) -> Instance:
    """The program's own instance if it made one, else one made from unknown arguments."""
    if cls in flow.instances:
        return flow.instances[cls]
    constructor, root = cls.find("__init__"), flow.root
    if isinstance(constructor, Function):
        flow.root = constructor.key
    instance = functions.instantiate(flow, cls, site, [], {}, partial=True)
    instance.trail.use(site, OUT_OF_VIEW)
    flow.root = root
    return instance
