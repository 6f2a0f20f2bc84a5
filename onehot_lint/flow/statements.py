"""One executor for each kind of statement. An executor returns False if control does not pass it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import libcst as cst

from onehot_lint.flow import (
    attributes,
    branching,
    calls,
    catching,
    definitions,
    escapes,
    functions,
    imports,
    loops,
    names,
    operators,
    postponing,
    subscripts,
)
from onehot_lint.flow.expressions import index_of
from onehot_lint.flow.iteration import unpack
from onehot_lint.flow.library import Call
from onehot_lint.flow.state import Conditions
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.values.base import Arg, Unknown, part_of
from onehot_lint.values.containers import ITEMS, Dict, Items, Seq
from onehot_lint.values.objects import External, Instance, Module
from onehot_lint.values.scalars import Const, Scalar
from onehot_lint.values.trail import NOWHERE, Frame, Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

IN_PLACE = "<in place>"
"""The library method that makes its first argument become its second, as `y -= 1` does."""

_MAY_CHANGE = re.compile(
    r"(?:^|(?<=[;:]))(?:[^=\n(;:]|(?<![\w\]])\()*=(?!=)(?:[\w ,]+=(?!=))*"  # the targets of an assignment
    r"|\b(?:for|as|def|class|import|del|global)\b[\w ,()]*"
    r"|^[ \t]*\w+(?=[.\[])",  # `model.add(...)`, or `y[y == 2] = 0`
    re.MULTILINE,
)


def run_cell(flow: Interpreter, parsed: ParsedCell, frame: Frame) -> None:
    outer = flow.conditions
    if parsed.host is None:
        flow.conditions = Conditions()
    with flow.entered(frame):
        if parsed.problem is not None:
            _forget_broken(flow, parsed)
        for statement in postponing.statements_due(flow, parsed):
            if not flow.stack and flow.importing == 1:
                flow.refuel()
            # People run the cells after a `raise` or an `exit()` too.
            flow.run((statement,))
    flow.conditions = outer


def _forget_broken(flow: Interpreter, parsed: ParsedCell) -> None:
    """All that the cell names is read out of view, and what it may have assigned or changed is no longer known."""
    scope, text = flow.frame.scope, parsed.cell.text
    changed = set(re.findall(r"\w+", " ".join(_MAY_CHANGE.findall(text))))
    for name in sorted(set(re.findall(r"\w+", text)) & scope.fields.keys()):
        value = scope.fields[name]
        escapes.let_go(flow, value, NOWHERE)
        if name in changed and not isinstance(value, External | Module):
            names.bind(flow, name, Unknown(Site(parsed.tree, flow.frame), "a cell that cannot be read"))


def assign(flow: Interpreter, target: cst.CSTNode, value: Arg) -> None:
    if (declared := flow.frame.parsed.declared) is not None and id(target) in declared.by_target:
        value = Arg(flow.library.declared(Call(flow, flow.site(target), "", [value])), value.site)
    if type(target) is cst.Name:
        names.bind(flow, target.value, value.value)
    elif type(target) is cst.Tuple or type(target) is cst.List:
        elements = target.elements
        star = next((n for n, element in enumerate(elements) if type(element) is cst.StarredElement), None)
        for element, part in zip(elements, unpack(flow, value, len(elements), star, flow.site(target)), strict=True):
            assign(flow, element.value, part)
    elif type(target) is cst.Attribute:
        attributes.set_attribute(flow, flow.eval(target.value), target.attr.value, value, flow.site(target))
    elif isinstance(target, cst.Subscript):
        subscripts.set_item(flow, flow.arg(target.value), index_of(flow, target), value, flow.site(target))


def _assign(flow: Interpreter, node: cst.Assign) -> None:
    is_dropped = type(first := node.targets[0].target) is cst.Name and first.value == "_"
    value = Arg(flow.for_effect(node.value)) if is_dropped else flow.arg(node.value)
    for target in node.targets:
        assign(flow, target.target, value)


def _annotated_assign(flow: Interpreter, node: cst.AnnAssign) -> None:
    if node.value is not None:
        assign(flow, node.target, flow.arg(node.value))


def _augmented_assign(flow: Interpreter, node: cst.AugAssign) -> None:
    site, symbol = flow.site(node), operators.SYMBOLS[type(node.operator)]
    total = names.peek(flow, node.target.value) if isinstance(node.target, cst.Name) else None
    # Adding to a running total is not a look at it, so it does not cost its loop another pass.
    is_total = isinstance(total, Const | Scalar | Seq) and not flow.aside
    left = Arg(total, flow.site(node.target)) if total and is_total else flow.arg(node.target)
    right = flow.arg(node.value)
    if isinstance(left.value, Seq) and left.value.kinds[0] == "list" and symbol == "+":
        extend(flow, left.value, flow.iterate(right.value, site))
        return
    if isinstance(left.value, Instance) and left.value.defines(method := f"__i{operators.METHOD_STEMS[symbol]}__"):
        assign(flow, node.target, Arg(flow.special(left.value, method, site, [left, right]) or Unknown(site)))
        return
    if isinstance(left.value, Dict) and symbol == "|":
        subscripts.update(flow, left.value, right.value, site)
        return
    if isinstance(left.value, Seq) and left.value.kinds[0] != "tuple":
        escapes.escape(flow, left.value, site, f"`{symbol}=` is not modelled")
    result = operators.binary(flow, symbol, left, right, site)
    changed = flow.special(left.value, IN_PLACE, site, [left, Arg(result)])
    # `y[y > 0] -= 1` changes a copy, and then stores it.
    if changed is None or not isinstance(node.target, cst.Name):
        assign(flow, node.target, Arg(changed or result))


def extend(flow: Interpreter, sequence: Seq, more: Items) -> None:
    kept = more.selected() if sequence.is_bucket else flow.kept(more)
    assert isinstance(kept, Items)
    flow.heap.write(sequence, ITEMS, sequence.peek().plus(kept))


def _expression(flow: Interpreter, node: cst.Expr) -> bool:
    if type(node.value) is cst.SimpleString:
        return True
    value = flow.for_effect(node.value)
    if type(node.value) is not cst.Call and flow.frame.parsed.cell.number:
        escapes.use(value, flow.site(node.value), "builtins.display")
    return value.trail.note is not calls.NO_RETURN


def _return(flow: Interpreter, node: cst.Return) -> bool:
    evaluate = flow.for_effect if flow.activation.for_effect else flow.eval
    functions.leave(flow, evaluate(node.value) if node.value else Const(None))
    return False


def _assert(flow: Interpreter, node: cst.Assert) -> None:
    flow.test(node.test)
    flow.library.asserted(flow, node.test)
    if node.msg is not None:
        escapes.use(flow.eval(node.msg), flow.site(node.msg), "builtins.print")


def _raise(flow: Interpreter, node: cst.Raise) -> bool:
    if node.exc is not None and not (flow.thrift and flow.project.passed_over):
        flow.eval(node.exc)
    return False


def _delete(flow: Interpreter, node: cst.Del) -> None:
    targets = [each.value for each in node.target.elements] if isinstance(node.target, cst.Tuple) else [node.target]
    for target in targets:
        if isinstance(target, cst.Name):
            names.bind(flow, target.value, None)
        elif isinstance(target, cst.Subscript):
            owner, index, site = flow.arg(target.value), index_of(flow, target), flow.site(target)
            flow.special(owner.value, "__delitem__", site, [owner, index])
        elif isinstance(target, cst.Attribute):
            assign(flow, target, Arg(Unknown(flow.site(target), "a deleted attribute")))


def _with(flow: Interpreter, node: cst.With) -> bool:
    outer = flow.conditions
    managers = []
    for item in node.items:
        managers.append(manager := flow.arg(item.item))
        flow.conditions = catching.under_manager(flow, item.item, node.body)
        entered = flow.special(manager.value, "__enter__", manager.site, [manager])
        if item.asname is not None:
            assign(flow, item.asname.name, Arg(entered or part_of(manager.value, "entered", manager.site)))
    catches = flow.conditions is not outer
    alive = flow.run((node.body,))
    if catches:
        flow.conditions = flow.conditions._replace(caught=outer.caught, expected=outer.expected, watched=outer.watched)
    for manager in reversed(managers):
        flow.special(manager.value, "__exit__", manager.site, [manager, *[Arg(Unknown(manager.site))] * 3])
    return alive or catches


def _redirect(flow: Interpreter, node: cst.Global | cst.Nonlocal) -> None:
    scope = flow.frame.scope
    for item in node.names:
        home = scope.module if isinstance(node, cst.Global) else scope.parent
        while home is not None and home.parent is not None and item.name.value not in home.fields:
            home = home.parent
        if home is not None and home is not scope:
            scope.redirected[item.name.value] = home


def _body(flow: Interpreter, node: cst.BaseSuite | cst.SimpleStatementLine) -> bool:
    return flow.run(node.body)


EXECUTORS: dict[type, Callable[[Interpreter, Any], bool | None]] = {
    **dict.fromkeys((cst.SimpleStatementLine, cst.SimpleStatementSuite, cst.IndentedBlock), _body),
    **dict.fromkeys((cst.Else, cst.Finally), lambda flow, node: flow.run((node.body,))),
    cst.Assign: _assign,
    cst.AnnAssign: _annotated_assign,
    cst.AugAssign: _augmented_assign,
    cst.Expr: _expression,
    cst.Return: _return,
    cst.Raise: _raise,
    cst.Assert: _assert,
    cst.Del: _delete,
    cst.With: _with,
    cst.Global: _redirect,
    cst.Nonlocal: _redirect,
    cst.If: branching.run_if,
    cst.Try: branching.run_try,
    cst.TryStar: branching.run_try,
    cst.Match: branching.run_match,
    cst.For: loops.run_for,
    cst.While: loops.run_while,
    cst.Break: loops.run_break,
    cst.Continue: loops.run_continue,
    cst.FunctionDef: definitions.run_def,
    cst.ClassDef: definitions.run_class,
    cst.Import: imports.run_import,
    cst.ImportFrom: imports.run_import_from,
}
