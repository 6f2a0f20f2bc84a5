"""Run another file of the project as a script: for `%run`, or to see what it saves."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from onehot_lint.flow import escapes, imports, names
from onehot_lint.source import magics
from onehot_lint.source.modules import place
from onehot_lint.source.parsing import ParsedFile
from onehot_lint.values.base import Unknown, Value, join
from onehot_lint.values.objects import External, Module
from onehot_lint.values.trail import Frame, Scope, Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

MAX_DEPTH = 6
_DATABRICKS = "# Databricks notebook source"


def run_marked(flow: Interpreter, site: Site) -> None:
    """For the name that stands in for the magic."""
    parsed = site.frame.parsed
    run_magic(flow, magics.run_at(parsed.cell.source, parsed.positions.of(site.node)[0]), site)


def run_magic(flow: Interpreter, run: magics.Run | None, site: Site) -> None:
    is_within_bounds = flow.importing < MAX_DEPTH and flow.import_allowance > 0
    path = flow.project.script(site.frame.parsed.cell.path, run.target) if run and is_within_bounds else None
    file = flow.project.parse(path) if path else None
    if run is None or file is None:
        names.forget_everything(flow, site)
        return
    flow.ran.add(f"{file.document.path}::")
    is_written = file.path != file.document.path
    is_notebook = (file.document.is_notebook and not is_written) or file.code.startswith(_DATABRICKS)
    shares_variables = is_notebook or "i" in run.options
    is_plain = not (run.has_arguments or "n" in run.options) and imports.is_plainly_at_top(flow)
    if shares_variables and is_plain:
        _run_here(flow, file)
    else:
        _run_apart(flow, file, run, site)
    if (shares_variables and not is_plain) or any(cell.problem for cell in file.cells):
        names.forget_everything(flow, site)


def _run_here(flow: Interpreter, file: ParsedFile) -> None:
    """As if its cells stood in place of the magic."""
    scope = flow.frame.scope
    flow.importing += 1
    with imports.on_import_fuel(flow):
        for parsed in file.cells:
            scope.guests[parsed] = parsed.summary(parsed.tree).mentioned
            flow.run_cell(parsed, Frame(parsed, scope))
    flow.importing -= 1


def _run_apart(flow: Interpreter, file: ParsedFile, run: magics.Run, site: Site) -> None:
    """It has variables of its own, and all of them are copied afterwards, whatever `__all__` says."""
    module, target = Module(file.path), flow.frame.scope.module
    with imports.on_import_fuel(flow):
        imports.run_module(flow, module, file, place(file.path)[1] if "n" in run.options else "__main__")
    imports.pass_on_stars(module, target)
    if not all(flow.library.trusts(flow.library.external(star).name) for star in module.scope.stars):
        names.forget_variables(flow, target, site, "code run from elsewhere", definitions=True)
    for name, value in _bound_in(module.scope).items():
        # The run that was followed is the default one, which its arguments may have changed in any way.
        if run.has_arguments and not isinstance(value, External | Module):
            escapes.let_go(flow, value, site)
            value = Unknown(site, "a variable of a script that is run with arguments")
        elif (name, value) in module.scope.doubtful and name in target.fields:
            value = join(target.fields[name], value)
        flow.heap.write(target, name, value)


def _bound_in(scope: Scope) -> dict[Hashable, Value]:
    return {name: value for name, value in scope.fields.items() if name in scope.history}


def files_written_by(flow: Interpreter, path: str) -> dict[Hashable, Value]:
    """What another script leaves on the disk. Nothing else of its run is kept."""
    mark, root, flow.rehearsing = flow.heap.mark(), flow.root, True
    reached, ran = set(flow.reached), set(flow.ran)
    with imports.on_import_fuel(flow):
        imports.run_module(flow, Module(path), flow.project.parse(path), "__main__")
    written = dict(flow.disk.fields)
    flow.heap.rollback(mark)
    flow.root, flow.rehearsing, flow.reached, flow.ran = root, False, reached, ran
    return written
