"""The calls that an exported notebook makes to IPython."""

from __future__ import annotations

from onehot_lint.flow import names, scripts
from onehot_lint.flow.library import Call
from onehot_lint.libraries.registry import library
from onehot_lint.source.document import Cell
from onehot_lint.source.magics import CODE_MAGICS, run_at
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import text
from onehot_lint.values.trail import Frame


@library.function("builtins.get_ipython", "IPython.get_ipython")
def shell(call: Call) -> Value:
    return Instance(call.site, ("ipython",))


@library.method("ipython", "run_line_magic", "run_cell_magic", "magic")
def magic(call: Call) -> None:
    name, _, line = (text(call.value(1)) or "").lstrip("%").partition(" ")
    body = call.args[-1]
    code = line if call.name == "magic" else text(body.value)
    if name == "run":
        scripts.run_magic(call.flow, run_at(f"run {code or ''}", 0), call.site)
    elif name in CODE_MAGICS and code is None:
        names.forget_everything(call.flow, call.site)
    elif name in CODE_MAGICS and code and call.flow.frame.parsed.host is None:
        outer = call.flow.frame
        parsed = ParsedCell(Cell(outer.parsed.cell.path, 1, code), host=(outer.parsed, call.site.node))
        call.flow.run_cell(parsed, Frame(parsed, outer.scope, outer.function, outer.caller))
