"""The variables that a run of a notebook's cell may read and change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from onehot_lint.source import syntax
from onehot_lint.source.parsing import ParsedCell


class Touched(NamedTuple):
    read: set[str]
    changed: set[str]


def touched_by(cell: ParsedCell, notebook: Sequence[ParsedCell]) -> Touched:
    """Also through the notebook's functions and classes that it names."""
    own = cell.summary(cell.tree)
    read, changed = set(own.mentioned), {*own.bound, *_changed_in_place(cell.tree)}
    waiting = [(name, parsed, node) for parsed in notebook for name, node in _definitions(parsed.tree)]
    while named := [each for each in waiting if each[0] in read]:
        waiting = [each for each in waiting if each[0] not in read]
        for _, parsed, node in named:
            summary = parsed.summary(node)
            parameters = {each.name.value for each in syntax.walk(node) if isinstance(each, cst.Param)}
            local = (summary.bound | parameters) - summary.declared_global
            # One method's variable may be another's global.
            local = local if isinstance(node, cst.FunctionDef) else set()
            read |= summary.mentioned.keys() - local
            changed |= {*summary.declared_global, *_changed_in_place(node)} - local
    return Touched(read, changed)


def _definitions(tree: cst.Module) -> Iterator[tuple[str, cst.CSTNode]]:
    for node in syntax.walk(tree):
        if isinstance(node, cst.FunctionDef | cst.ClassDef):
            yield node.name.value, node
        elif isinstance(node, cst.Assign) and isinstance(node.value, cst.Lambda):
            yield syntax.dotted(node.targets[0].target), node.value


def _changed_in_place(root: cst.CSTNode) -> Iterator[str]:
    for node in syntax.walk(root):
        if isinstance(node, cst.AssignTarget | cst.AugAssign | cst.Del):
            yield from _owners(node.target)
        elif isinstance(node, cst.Call) and any(arg.keyword and arg.keyword.value == "inplace" for arg in node.args):
            yield from _owners(node.func)


def _owners(target: cst.BaseExpression) -> Iterator[str]:
    for leaf in syntax.leaves(target):
        if isinstance(leaf, cst.Name):
            yield leaf.value
        elif isinstance(leaf, cst.Subscript | cst.Attribute):
            yield from _owners(leaf.value)
