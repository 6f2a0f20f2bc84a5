"""Questions about a piece of syntax that need no values. libcst's visitors cost 30 times this walk."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import libcst as cst

_LAYOUT = re.compile(r"whitespace|lines|^[lr](par|bracket|brace)$|^(comma|semicolon|dot|equal|header|footer)$|colon")
_BLANKS = re.compile(r"whitespace|lines|^(header|footer)$")
_NODES = frozenset(kind for kind in vars(cst).values() if isinstance(kind, type) and issubclass(kind, cst.CSTNode))
_PRINTER = cst.Module(body=[])


@cache
def _child_fields(kind: type[cst.CSTNode], skipped: re.Pattern[str] = _LAYOUT) -> tuple[str, ...]:
    return tuple(field.name for field in reversed(dataclasses.fields(kind)) if not skipped.search(field.name))


def walk(root: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Every node below `root` but layout, attribute names and argument keywords."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        kind = type(node)
        if kind is cst.Name:
            continue
        if kind is cst.Attribute or kind is cst.Arg:
            pending.append(node.value)  # type: ignore[attr-defined]
            continue
        for name in _child_fields(kind):
            child = getattr(node, name)
            if type(child) is tuple or type(child) is list:
                pending += reversed(child)
            elif type(child) in _NODES:
                pending.append(child)


def edges(root: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
    """Each node below `root` but blanks, after its parent."""
    pending = [root]
    while pending:
        node = pending.pop()
        for name in _child_fields(type(node), _BLANKS):
            field = getattr(node, name)
            for child in field if type(field) is tuple or type(field) is list else (field,):
                if type(child) in _NODES:
                    yield node, child
                    pending.append(child)


def statements(block: cst.CSTNode) -> Iterator[cst.BaseSmallStatement]:
    """The simple statements of a block and of the branches in it."""
    if isinstance(block, cst.BaseSmallStatement):
        yield block
    elif not isinstance(block, cst.FunctionDef | cst.ClassDef):
        for name in ("body", "orelse"):
            part = getattr(block, name, None) or ()
            for child in (part,) if isinstance(part, cst.CSTNode) else part:
                yield from statements(child)


def only_statement(line: cst.CSTNode) -> cst.BaseSmallStatement | None:
    return line.body[0] if isinstance(line, cst.SimpleStatementLine) and len(line.body) == 1 else None


def own_statements(block: cst.BaseSuite) -> list[cst.CSTNode]:
    """Simple and compound, without those that lie within them."""
    lines = block.body
    return [each for line in lines for each in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])]


def leaves(target: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
    """`a`, `b.c` and `d[0]`, for the target `a, (b.c, d[0])`."""
    if isinstance(target, cst.Tuple | cst.List):
        for element in target.elements:
            yield from leaves(element.value)
    else:
        yield target


def named_parameters(function: cst.FunctionDef | cst.Lambda) -> tuple[cst.Param, ...]:
    """All but `*args` and `**kwargs`."""
    return (*function.params.posonly_params, *function.params.params, *function.params.kwonly_params)


def without_call(node: cst.BaseExpression) -> cst.BaseExpression:
    """`a.f`, for `a.f(x)` and for itself."""
    return node.func if isinstance(node, cst.Call) else node


def imported_module(node: cst.ImportFrom) -> str:
    """With its leading dots."""
    return "." * len(node.relative) + dotted(node.module)


def code(node: cst.CSTNode) -> str:
    return _PRINTER.code_for_node(node)


def dotted(node: cst.CSTNode | None) -> str:
    """`a.b.c` for a chain of names, else empty."""
    if type(node) is cst.Attribute:
        start = dotted(node.value)
        return start and f"{start}.{node.attr.value}"
    return node.value if type(node) is cst.Name else ""


def words(root: cst.CSTNode) -> Iterator[str]:
    """The names and literals of a piece of code: what a formatter leaves as it is."""
    for node in walk(root):
        if type(node) is cst.Name or type(node) is cst.Integer:
            yield node.value.lower()
        elif type(node) is cst.SimpleString:
            yield node.raw_value.replace("\\", "")
        elif type(node) is cst.Attribute:
            yield node.attr.value
        elif type(node) is cst.Arg and node.keyword:
            yield node.keyword.value


class Summary:
    """The names that a piece of code mentions and binds."""

    def __init__(self, root: cst.CSTNode) -> None:
        self.mentioned: dict[str, None] = {}
        self.bound: set[str] = set()
        self.assigned: set[str] = set()
        """Those of them that no import, `def` or `class` binds."""
        self.attributes: set[str] = set()
        self.stored_attributes: set[str] = set()
        self.declared_global: set[str] = set()
        self.yields = False
        for node in walk(root):
            if type(node) is cst.Name:
                self.mentioned[node.value] = None
            elif type(node) is cst.Attribute:
                self.attributes.add(node.attr.value)
            elif type(node) in _BINDERS:
                self._note(node)
        self.bound |= self.assigned

    def _note(self, node: Any) -> None:
        if type(node) in _ASSIGNERS:
            self._bind(node.target, self.assigned)
        elif type(node) is cst.Yield:
            self.yields = True
        elif type(node) is cst.Global:
            self.declared_global.update(item.name.value for item in node.names)
        else:
            self._bind(node.name, self.bound)

    def _bind(self, target: cst.CSTNode, names: set[str]) -> None:
        if isinstance(target, cst.Name):
            names.add(target.value)
        elif isinstance(target, cst.Attribute):
            self.stored_attributes.add(target.attr.value)
        elif isinstance(target, cst.Tuple | cst.List):
            for element in target.elements:
                self._bind(element.value, names)


_ASSIGNERS = {cst.AssignTarget, cst.AugAssign, cst.AnnAssign, cst.For, cst.NamedExpr}
_BINDERS = {*_ASSIGNERS, cst.Yield, cst.Global, cst.AsName, cst.FunctionDef, cst.ClassDef, cst.ImportAlias}
