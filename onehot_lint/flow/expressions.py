"""One evaluator for each kind of expression."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import libcst as cst

from onehot_lint.flow import (
    attributes,
    branching,
    calls,
    comprehensions,
    definitions,
    escapes,
    names,
    operators,
    subscripts,
)
from onehot_lint.flow.literals import LITERALS, LONGEST_STRING
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.containers import Dict, Items, Seq, Slice
from onehot_lint.values.scalars import Const, Scalar
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Site, Step

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

_DISPLAYS = {cst.Tuple: "tuple", cst.List: "list", cst.Set: "set"}
_ESCAPES = frozenset("\\{}")


def _literal(flow: Interpreter, node: cst.BaseExpression) -> Value:
    return LITERALS[type(node)](node, Site(node, flow.frame))


def _concatenated(flow: Interpreter, node: cst.ConcatenatedString) -> Value:
    return operators.binary(flow, "+", flow.arg(node.left), flow.arg(node.right), flow.site(node))


def _formatted(flow: Interpreter, node: cst.FormattedString) -> Value:
    site = flow.site(node)
    pieces: list[str | None] = []
    values = []
    for part in node.parts:
        if type(part) is cst.FormattedStringText:
            pieces.append(part.value if _ESCAPES.isdisjoint(part.value) else None)
        elif isinstance(part, cst.FormattedStringExpression):
            value = flow.eval(part.expression)
            escapes.use(value, site, "builtins.print", (Arg(value),))
            plain = not (part.conversion or part.format_spec or part.equal)
            pieces.append(str(value.value) if plain and isinstance(value, Const) else None)
            values.append(value)
    known = [piece for piece in pieces if piece is not None]
    if len(known) == len(pieces) and sum(map(len, known)) <= LONGEST_STRING:
        return computed_from(Const("".join(known), site), *values)
    return Scalar(str, trail=Step(site))


def _display(flow: Interpreter, node: cst.Tuple | cst.List | cst.Set) -> Value:
    site = flow.site(node)
    items = Items()
    args: list[Arg] = []
    for element in node.elements:
        if type(element) is cst.StarredElement:
            items = items.plus(Items([arg.value for arg in args])).plus(flow.iterate(flow.eval(element.value), site))
            args = []
        else:
            args.append(flow.arg(element.value))
    own = Items([arg.value for arg in args])
    if type(node) is cst.Set and len({arg.value.signature() for arg in args if type(arg.value) is Const}) < len(
        node.elements
    ):
        # Some of the members may be equal.
        return Seq("set", site, Items(rest=items.plus(own).element()))
    if len(args) == len(node.elements):
        return Seq(_DISPLAYS[type(node)], site, own, [arg.site for arg in args])
    return Seq(_DISPLAYS[type(node)], site, items.plus(own))


def _dict(flow: Interpreter, node: cst.Dict) -> Value:
    result = Dict(flow.site(node))
    for element in node.elements:
        if isinstance(element, cst.DictElement):
            subscripts.put(flow, result, flow.eval(element.key), flow.arg(element.value))
        else:
            subscripts.update(flow, result, flow.eval(element.value), flow.site(element.value))
    return result


def _attribute(flow: Interpreter, node: cst.Attribute) -> Value:
    return attributes.attribute(flow, flow.arg(node.value), node.attr.value, Site(node, flow.frame))


def index_of(flow: Interpreter, node: cst.Subscript) -> Arg:
    site = flow.site(node)
    parts = [_index_part(flow, element.slice, site) for element in node.slice]
    if len(parts) == 1 and type(node.slice[0].comma) is not cst.Comma:
        return parts[0]
    return Arg(Seq("tuple", site, Items([part.value for part in parts]), [part.site for part in parts]))


def _index_part(flow: Interpreter, node: cst.BaseSlice, site: Site) -> Arg:
    if type(node) is cst.Slice:
        return Arg(Slice(*(flow.eval(end) if end else None for end in (node.lower, node.upper, node.step))))
    return flow.arg(node.value) if isinstance(node, cst.Index) else Arg(Unknown(site))


def _subscript(flow: Interpreter, node: cst.Subscript) -> Value:
    return subscripts.item(flow, flow.arg(node.value), index_of(flow, node), flow.site(node))


def _binary(flow: Interpreter, node: cst.BinaryOperation) -> Value:
    symbol = operators.SYMBOLS[type(node.operator)]
    return operators.binary(flow, symbol, flow.arg(node.left), flow.arg(node.right), flow.site(node))


def _unary(flow: Interpreter, node: cst.UnaryOperation) -> Value:
    operand, site = flow.arg(node.expression), flow.site(node)
    if type(node.operator) is cst.Not:
        escapes.test(operand.value, site)
        known = operators.truth(operand.value)
        if known is None:
            return operators.boolean(site)
        return computed_from(Const(not known, site), operand.value)
    if type(node.operator) is cst.Minus:
        return operators.binary(flow, "*", operand, Arg(Const(-1)), site)
    if isinstance(node.operator, cst.BitInvert):
        operand.value.trail.use(site, "~", (operand,))
        return flow.special(operand.value, "__invert__", site, [operand]) or Unknown(site, "", (operand.value.trail,))
    return operand.value


def _comparison(flow: Interpreter, node: cst.Comparison) -> Value:
    site, left = flow.site(node), flow.arg(node.left)
    results = []
    for comparison in node.comparisons:
        right = flow.arg(comparison.comparator)
        results.append(operators.compare(flow, operators.SYMBOLS[type(comparison.operator)], left, right, site))
        left = right
    return results[0] if len(results) == 1 else operators.boolean(site)


def _boolean(flow: Interpreter, node: cst.BooleanOperation) -> Value:
    left = flow.test(node.left)
    known = operators.truth(left)
    if known is None:
        return branching.fork(flow, [lambda: left, lambda: _second_operand(flow, node)]) or left
    if known == isinstance(node.operator, cst.Or):
        escapes.skip(flow, node.right)
        return left
    return computed_from(flow.eval(node.right), left)


def _second_operand(flow: Interpreter, node: cst.BooleanOperation) -> Value:
    flow.conditions.arms[-1].is_shielded = True
    return flow.eval(node.right)


def _conditional(flow: Interpreter, node: cst.IfExp) -> Value:
    branches = (lambda: flow.eval(node.body)), (lambda: flow.eval(node.orelse))
    return branching.choose(flow, flow.test(node.test), branches, (node.body, node.orelse)) or Unknown(flow.site(node))


def _named(flow: Interpreter, node: cst.NamedExpr) -> Value:
    value = flow.arg(node.value)
    flow.assign(node.target, value)
    return value.value


def _yield(flow: Interpreter, node: cst.Yield) -> Value:
    site = flow.site(node)
    if isinstance(node.value, cst.From):
        flow.activation.yielded += flow.iterate(flow.eval(node.value.item), site).parts()
    elif node.value is not None:
        flow.activation.yielded.append(flow.kept(flow.eval(node.value)))
    return Unknown(site, "a value sent to a generator")


EVALUATORS: dict[type, Callable[[Interpreter, Any], Value]] = {
    cst.Name: names.read,
    **dict.fromkeys(LITERALS, _literal),
    cst.Ellipsis: lambda flow, node: Const(...),
    cst.ConcatenatedString: _concatenated,
    cst.FormattedString: _formatted,
    **dict.fromkeys(_DISPLAYS, _display),
    cst.Dict: _dict,
    cst.Attribute: _attribute,
    cst.Subscript: _subscript,
    cst.Call: calls.evaluate,
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.Comparison: _comparison,
    cst.BooleanOperation: _boolean,
    cst.IfExp: _conditional,
    cst.NamedExpr: _named,
    cst.Yield: _yield,
    cst.Await: lambda flow, node: flow.eval(node.expression),
    cst.Lambda: definitions.function,
    **dict.fromkeys((cst.ListComp, cst.SetComp, cst.GeneratorExp, cst.DictComp), comprehensions.evaluate),
}
