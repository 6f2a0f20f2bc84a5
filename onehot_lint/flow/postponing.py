"""A top-level definition that can have no other effect runs only when its name is first read.

A script that imports a large package then pays for the classes that it uses, and not for all that they lie beside.
This is only for the first look at an entry. One that shows a fault is analysed again, with nothing postponed.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import libcst as cst

from onehot_lint.flow import imports, names
from onehot_lint.flow.agenda import Agenda, agenda
from onehot_lint.source import structure, syntax
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.objects import Class, Deferred, Function, Imported, Module, Postponed
from onehot_lint.values.trail import Frame, Scope, Site, now

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

_LARGE_TABLE = 500
_ABOUT_MACHINE = re.compile(r"_?(is|has)_|get_logger$")
_AGENDAS: WeakKeyDictionary[ParsedCell, dict[frozenset[str], Agenda]] = WeakKeyDictionary()


def statements_due(flow: Interpreter, parsed: ParsedCell) -> Iterator[cst.BaseStatement]:
    """Those of a cell that cannot wait. On the way, it binds the names of the others to stand-ins."""
    module, project = flow.modules.get(parsed.cell.path), flow.project
    if project.whole or module is None or flow.frame.scope is not module.scope or parsed.host or parsed.cell.number:
        yield from parsed.tree.body
    elif type(module) is Module:
        yield from _due_in_entry(flow, parsed)
    else:
        found = _agenda(flow, parsed)
        project.passed_over = True
        if found.skips_calls:
            # This entry may never see what they do, so the module's own findings must not give way to it.
            flow.reached.discard(f"{module.path}::")
        for item in found.items:
            if isinstance(item, dict):
                module.scope.fields.update(item)
            else:
                yield item


def _due_in_entry(flow: Interpreter, parsed: ParsedCell) -> Iterator[cst.BaseStatement]:
    """Only what may start other modules is worth putting off."""
    for statement in parsed.tree.body:
        if len(flow.modules) > 1 and (name := _waiting_name(flow, parsed, statement)):
            names.bind(flow, name, Postponed(parsed.cell.path, name, statement))
        else:
            yield statement


def _waiting_name(flow: Interpreter, parsed: ParsedCell, statement: cst.BaseStatement) -> str:
    if type(statement) is not cst.ClassDef and not (type(statement) is cst.FunctionDef and statement.decorators):
        return ""
    name = statement.name.value
    return name if flow.project.is_idle(name) and id(statement) in _agenda(flow, parsed).definitions else ""


def _agenda(flow: Interpreter, parsed: ParsedCell) -> Agenda:
    known = _AGENDAS.setdefault(parsed, {})
    registered = flow.project.registered(parsed.cell.path) if "\n@" in parsed.cell.text else frozenset()
    if registered not in known:
        known[registered] = agenda(parsed, registered)
    return known[registered]


def define(flow: Interpreter, waiting: Postponed) -> Value:
    """Runs the statement as if at its own time, and leaves the module's variables as they are now."""
    if waiting not in flow.defined:
        scope, file = flow.modules[waiting.path].scope, flow.project.parse(waiting.path)
        assert file is not None
        frame, name, node = Frame(file.cells[0], scope), waiting.name, waiting.node
        if flow.thrift is not None and waiting.size > _LARGE_TABLE:
            return Unknown(Site(node, frame), "a large table in another module")
        flow.defined[waiting] = Unknown(Site(node, frame), "a definition that needs itself")
        later, writes = _rewind(scope, name), len(scope.history.get(name, ()))
        born, scope.born = scope.born, now()
        with flow.entered(frame):
            if isinstance(node, cst.ImportFrom):
                imports.run_import_from(flow, node, only=name)
            else:
                flow.run((node,))
        flow.defined[waiting] = scope.fields.get(name, flow.defined[waiting])
        scope.born = born
        if earlier := scope.history.pop(name, [])[:writes]:
            scope.history[name] = earlier
        scope.fields |= later
    return flow.defined[waiting]


def _rewind(scope: Scope, name: str) -> dict[Hashable, Value]:
    """Unbinds a name, and undoes what was bound again since the module ran. Returns their values of now."""
    rebound = [key for key, writes in scope.history.items() if writes[-1][0] > scope.finished and writes[-1][1]]
    earlier = scope.at(scope.finished) if rebound else {}
    later = {key: scope.fields[key] for key in (name, *rebound) if key in scope.fields}
    scope.fields.update({key: earlier[key] for key in later if key in earlier})
    scope.fields.pop(name, None)
    return later


def is_optional_import(flow: Interpreter, node: cst.If) -> bool:
    """`if is_installed(): from a import b`. Code that reads `b` runs only if the test held, so it need not be made."""
    if node.orelse is not None or not isinstance(node.test, cst.Call) or flow.frame.scope.parent is not None:
        return False
    imports = [each for each in syntax.statements(node.body) if isinstance(each, cst.Import | cst.ImportFrom)]
    if len(imports) != len(node.body.body) or any(isinstance(each, cst.If) for each in node.body.body):
        return False
    return flow.frame.parsed.summary(node.body).bound.isdisjoint(flow.frame.scope.fields)


def asks_about_machine(flow: Interpreter, call: cst.Call) -> bool:
    """As `is_installed()` of another module seems to. That is a guess, so the entry's own run never rests on it."""
    if not (flow.thrift or flow.is_loading):
        return False
    callee = call.func
    name = callee.attr if type(callee) is cst.Attribute else callee
    if flow.project.whole or type(name) is not cst.Name or not _ABOUT_MACHINE.match(name.value):
        return False
    if not all(structure.is_constant(arg.value) or syntax.dotted(arg.value) == "__name__" for arg in call.args):
        return False
    head = names.peek(flow, syntax.dotted(callee).partition(".")[0])
    is_elsewhere = _is_imported(flow, head) or (flow.importing > 1 and isinstance(head, Function | Postponed))
    flow.project.passed_over |= is_elsewhere
    return is_elsewhere


def is_projects(flow: Interpreter, name: str) -> bool:
    """Whether a name that has not been read yet stands for a definition of the project's own."""
    value = names.peek(flow, name)
    is_own = isinstance(value, Postponed) and not isinstance(value.node, cst.Import | cst.ImportFrom)
    return is_own or (isinstance(value, Deferred) and _is_imported(flow, value))


def _is_imported(flow: Interpreter, value: Value | None) -> bool:
    here = flow.frame.parsed.cell.path
    if isinstance(value, Postponed):
        node = value.node
        if value.path != here or not isinstance(node, cst.ImportFrom):
            return value.path != here
        return bool(flow.project.chain(here, syntax.imported_module(node)))
    return isinstance(value, Imported | Module) or (
        isinstance(value, Function) and value.frame.parsed.cell.path != here
    )


def is_passed_over(flow: Interpreter, decorator: cst.BaseExpression, decorated: Value) -> bool:
    """A costly decorator of a class or a method is left out of a first look, unless it may matter itself."""
    is_member = isinstance(decorated, Class) or (isinstance(decorated, Function) and decorated.owner is not None)
    if flow.project.whole or not is_member:
        return False
    name, path = syntax.dotted(decorator), flow.frame.parsed.cell.path
    is_imported = _is_imported(flow, names.peek(flow, name))
    if not is_imported or "regist" in name.lower() or flow.project.could_matter(f"{path}::{name}"):
        return False
    if not flow.project.is_sprawling(path, name):
        return False
    flow.project.passed_over = True
    return True
