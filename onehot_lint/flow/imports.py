"""Imports: run the project's own modules, and name everything else."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import names, postponing
from onehot_lint.flow.state import Activation, Conditions
from onehot_lint.source import syntax
from onehot_lint.source.modules import is_package, place
from onehot_lint.source.parsing import ParsedFile
from onehot_lint.source.syntax import dotted
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.containers import unpacked
from onehot_lint.values.objects import Imported, Module, Postponed
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.trail import Frame, Scope, Site, now

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

MAX_IMPORT_DEPTH = 60
STEPS_PER_IMPORT = 40_000
STEPS_FOR_IMPORTS = 150_000
MAX_PROMPT_MODULES = 30
MAX_PROMPT_DEPTH = 2


class _Dependency(Module):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.promises = False
        """It has star imports that have not run. Each runs when one of its names is asked for."""
        self.waiting: list[Module] = []
        """Those of them that Python would have run."""


def run_module(flow: Interpreter, module: Module, file: ParsedFile | None, name: str) -> None:
    module.scope.born, module.scope.fields["__name__"] = now(), Const(name)
    if file is not None and "__file__" in file.code and not file.document.is_notebook:
        module.scope.fields["__file__"] = Const(file.path)
    module.readable = file is not None and not any(cell.problem for cell in file.cells)
    module.started = True
    flow.importing += 1
    with _at_top_level(flow):
        for parsed in file.cells if file else ():
            flow.run_cell(parsed, Frame(parsed, module.scope))
    flow.importing -= 1
    module.scope.finished = now()


@contextmanager
def _at_top_level(flow: Interpreter) -> Iterator[None]:
    outer = flow.activation, flow.loop, flow.stack, flow.repeating, flow.aside, flow.splits, flow.nested
    conditions, flow.conditions = flow.conditions, Conditions()
    flow.activation = Activation(None, flow.heap.position, flow.forks)
    flow.loop, flow.stack, flow.repeating, flow.aside, flow.splits, flow.nested = None, [], 0, False, 0, 0
    yield
    flow.activation, flow.loop, flow.stack, flow.repeating, flow.aside, flow.splits, flow.nested = outer
    flow.conditions = conditions


@contextmanager
def on_import_fuel(flow: Interpreter) -> Iterator[None]:
    """Imports have an allowance of their own, so that a costly package leaves its importer's whole."""
    outer, flow.fuel = flow.fuel, min(flow.import_allowance, STEPS_PER_IMPORT)
    granted, thrift, was_loading = flow.fuel, flow.thrift, flow.is_loading
    flow.thrift, flow.is_loading = thrift and thrift.for_import(granted), True
    yield
    flow.import_allowance -= granted - flow.fuel
    flow.fuel, flow.thrift, flow.is_loading = outer, thrift, was_loading


def _module(flow: Interpreter, path: str) -> Module:
    return flow.modules.get(path) or flow.modules.setdefault(path, _Dependency(path))


def start(flow: Interpreter, module: Module) -> None:
    if not module.started and module.path.endswith(".py"):
        key = f"{module.path}::"
        flow.reached.add(key)
        flow.ran.add(key)
        file = flow.project.parse(module.path) if flow.importing < MAX_IMPORT_DEPTH else None
        with on_import_fuel(flow):
            run_module(flow, module, file, module.path)


def _chain(flow: Interpreter, name: str) -> list[Module]:
    chain = [_module(flow, path) for path in flow.project.chain(flow.frame.parsed.cell.path, name)]
    if chain:
        _run_promptly(flow, chain[-1])
    return chain


def is_plainly_at_top(flow: Interpreter) -> bool:
    return flow.frame.scope.parent is None and not (flow.nested or flow.loop or flow.aside)


def _run_promptly(flow: Interpreter, module: Module) -> None:
    """An import may change settings, or read them before they change. So a finding needs Python's own order.

    That is kept for the modules near the entry. Those of a large package still run when they are first read.
    """
    is_near = flow.importing <= MAX_PROMPT_DEPTH and flow.import_allowance > STEPS_FOR_IMPORTS - STEPS_PER_IMPORT
    if not (is_near and is_plainly_at_top(flow)) or module.started or is_package(module.path):
        return
    if not flow.project.whole:
        flow.project.passed_over = True
    elif sum(each.started for each in flow.modules.values()) < MAX_PROMPT_MODULES:
        start(flow, module)


def resolve(flow: Interpreter, scope: Scope, name: str) -> Value:
    """Replace a deferred import by its value."""
    deferred = scope.fields[name]
    if isinstance(deferred, Postponed):
        with _at_top_level(flow), on_import_fuel(flow):
            defined = postponing.define(flow, deferred)
        if deferred in flow.defined:
            scope.fields[name] = defined
        return resolve(flow, scope, name) if defined.is_deferred else defined
    assert isinstance(deferred, Imported)
    # Gone while it is looked up, so that `from . import x` in a package finds the submodule.
    del scope.fields[name]
    value = scope.fields[name] = member(flow, deferred.module, deferred.name, deferred.site)
    return value


def member(flow: Interpreter, module: Module, name: str, site: Site) -> Value:
    path = flow.project.submodule(module.path, name) if is_package(module.path) else None
    if path and not module.started and not flow.project.may_bind(module.path, name):
        return _module(flow, path)
    start(flow, module)
    found = module.scope.fields.get(name)
    if found is not None:
        return resolve(flow, module.scope, name) if found.is_deferred else found
    if isinstance(module, _Dependency) and module.promises and (not path or flow.project.may_bind(module.path, name)):
        if source := flow.project.star_with(module.path, name):
            # Packages may star-import each other.
            module.promises = False
            promised = module.scope.fields[name] = member(flow, _module(flow, source), name, site)
            module.promises = True
            return promised
        if module.waiting and not path:
            _run_waiting(flow, module)
            return member(flow, module, name, site)
    if path:
        return _module(flow, path)
    for star in reversed(module.scope.stars):
        if (candidate := flow.library.external(f"{star}.{name}")).name in flow.library.functions:
            return candidate
    package = place(module.path)[1]
    if flow.library.is_modelled(package) and _has_no_other_names(module):
        # A data folder `datasets/` or a module `app/transformers.py` only has the name of the library that is meant.
        return flow.library.external(f"{package}.{name}")
    return module.missing.setdefault(name, Unknown(site, "a name that its module does not define, or cannot be read"))


def _has_no_other_names(module: Module) -> bool:
    is_lazy = "__getattr__" in module.scope.fields or (isinstance(module, _Dependency) and module.promises)
    return module.readable and not (is_lazy or module.scope.stars)


def _run_waiting(flow: Interpreter, module: _Dependency) -> None:
    waiting, module.waiting = module.waiting, []
    for source in reversed(waiting):
        for name, value in _exported(flow, source, module.scope).items():
            module.scope.fields.setdefault(name, value)


def run_for_type_checkers(flow: Interpreter, node: cst.If) -> bool:
    """Python skips these imports. A package that loads its parts on demand lists them here, so they stay on offer."""
    module = flow.modules.get(flow.frame.parsed.cell.path)
    for statement in syntax.statements(node.body) if flow.frame.scope.parent is None else ():
        if isinstance(statement, cst.ImportFrom) and isinstance(statement.names, cst.ImportStar):
            if isinstance(module, _Dependency):
                module.promises = True
        elif isinstance(statement, cst.Import | cst.ImportFrom):
            flow.run((statement,))
    # Whatever takes the package's place in `sys.modules` is there to give those very names.
    return (
        node.orelse is None
        or "modules" in flow.frame.parsed.summary(node.orelse).attributes
        or flow.run((node.orelse,))
    )


def run_import(flow: Interpreter, node: cst.Import) -> None:
    for alias in node.names:
        path = dotted(alias.name)
        chain, top = _chain(flow, path), path.partition(".")[0]
        if alias.asname is not None:
            names.bind(flow, dotted(alias.asname.name), chain[-1] if chain else flow.library.external(path))
        else:
            names.bind(flow, top, chain[0] if chain else flow.library.external(top))


def by_name(flow: Interpreter, path: str, site: Site) -> Value:
    """What a dotted name stands for, once the longest module at its start has been imported."""
    parts = path.split(".")
    for length in range(len(parts) - 1, 0, -1):
        if chain := _chain(flow, ".".join(parts[:length])):
            found: Value = chain[-1]
            for name in parts[length:]:
                found = flow.attribute(Arg(found), name, site)
            return found
    return flow.library.external(path)


def run_import_from(flow: Interpreter, node: cst.ImportFrom, only: str = "") -> None:
    path, site = syntax.imported_module(node), flow.site(node)
    chain = _chain(flow, path)
    if isinstance(node.names, cst.ImportStar):
        if not chain:
            flow.frame.scope.module.stars.append(path)
            if not flow.library.trusts(flow.library.external(path).name):
                names.forget_variables(flow, flow.frame.scope.module, site, "a star import may have replaced it")
        elif not _put_off(flow, chain[-1]):
            for name, exported in _exported(flow, chain[-1], flow.frame.scope.module).items():
                names.bind(flow, str(name), exported)
        return
    for alias in node.names:
        name = dotted(alias.name)
        bound = dotted(alias.asname.name) if alias.asname else name
        if only and bound != only:
            continue
        value: Value
        if chain and flow.importing <= MAX_PROMPT_DEPTH and (inner := flow.project.submodule(chain[-1].path, name)):
            _run_promptly(flow, _module(flow, inner))
        is_bound = chain and (found := chain[-1].scope.fields.get(name)) and not found.is_deferred
        if chain and not is_bound and is_plainly_at_top(flow):
            value = Imported(chain[-1], name, site)
        elif chain:
            value = member(flow, chain[-1], name, site)
        elif node.relative:
            value = Unknown(site, "a module that is not there")
        else:
            value = flow.library.external(f"{path}.{name}")
        names.bind(flow, bound, value)


def _put_off(flow: Interpreter, source: Module) -> bool:
    """A package's star import can wait, if the package does nothing with the names but pass them on."""
    module = flow.modules.get(flow.frame.parsed.cell.path)
    if not isinstance(module, _Dependency) or not flow.project.only_passes_on(module.path, source.path):
        return False
    module.promises = True
    module.waiting.append(source)
    return True


def _exported(flow: Interpreter, module: Module, target: Scope) -> dict[Hashable, Value]:
    """What a star import binds. The module's own stars of installed packages are passed on to the target."""
    start(flow, module)
    if isinstance(module, _Dependency):
        _run_waiting(flow, module)
    source = module.scope
    if source is not target:
        pass_on_stars(module, target)
    listed = unpacked(source.fields.get("__all__"))
    exported = {text(each) for each in listed} if listed else {n for n in source.fields if not str(n).startswith("_")}
    return {name: value for name, value in source.fields.items() if name in exported and name not in source.assumed}


def pass_on_stars(module: Module, target: Scope) -> None:
    inherited = module.scope.stars if module.readable else [names.UNREADABLE_STAR]
    target.stars += [star for star in inherited if star not in target.stars]
