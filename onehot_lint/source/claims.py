"""The claims about a range, a set or a shape that the test of an `assert` makes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from onehot_lint.source import syntax

About = Literal["min", "max", "set", "shape", "rank"]
_RELATIONS: dict[type, str] = {
    **{cst.Equal: "==", cst.LessThan: "<", cst.LessThanEqual: "<="},
    **{cst.GreaterThan: ">", cst.GreaterThanEqual: ">="},
}
_TURNED = str.maketrans("<>", "><")
_PURE = frozenset({"set", "range", "list", "tuple", "len", "sorted", "frozenset"})
_AS_THEY_ARE = frozenset({"item", "tolist", "int", "list", "sorted", "tuple"})


class Claim(NamedTuple):
    """`about(subject) relation operand`. To evaluate either node again changes nothing."""

    subject: cst.BaseExpression
    name: str
    about: About
    relation: str
    operand: cst.BaseExpression


def made_by(test: cst.BaseExpression) -> Iterator[Claim]:
    if isinstance(test, cst.BooleanOperation) and isinstance(test.operator, cst.And):
        yield from made_by(test.left)
        yield from made_by(test.right)
    elif isinstance(test, cst.Comparison):
        left = test.left
        for each in test.comparisons:
            if relation := _RELATIONS.get(type(each.operator)):
                yield from _claims(left, relation, each.comparator)
                yield from _claims(each.comparator, relation.translate(_TURNED), left)
            left = each.comparator
    elif isinstance(test, cst.Call) and len(test.args) == 1 and isinstance(test.func, cst.Attribute):
        yield from _claims(test.func.value, "<=", test.args[0].value) if test.func.attr.value == "issubset" else ()


def _claims(measure: cst.BaseExpression, relation: str, operand: cst.BaseExpression) -> Iterator[Claim]:
    word, subject = _applied(measure)
    while subject and word in _AS_THEY_ARE:
        word, subject = _applied(subject)
    about: About | None = None
    if word in ("set", "unique") and relation in ("==", "<="):
        about = "set"
        while subject and (inner := _applied(subject))[0] in ("unique", "tolist"):
            subject = inner[1]
    elif word in ("shape", "ndim", "dim") and relation == "==":
        about = "shape" if word == "shape" else "rank"
    elif word in ("min", "max"):
        about = "min" if word == "min" else "max"
    if about and subject and (name := _name_of(subject)) and _is_pure(operand):
        yield Claim(subject, name, about, relation, operand)


def _applied(node: cst.BaseExpression) -> tuple[str, cst.BaseExpression | None]:
    """`min` and `y`, for `y.min()`, `min(y)` and `np.min(y)`."""
    if isinstance(node, cst.Attribute) and node.attr.value in ("shape", "ndim"):
        return node.attr.value, node.value
    if isinstance(node, cst.Call) and not node.args and isinstance(node.func, cst.Attribute):
        return node.func.attr.value, node.func.value
    if isinstance(node, cst.Call) and len(node.args) == 1 and not (node.args[0].keyword or node.args[0].star):
        owner, _, name = syntax.dotted(node.func).rpartition(".")
        return (name, node.args[0].value) if owner in ("", "np", "numpy", "torch", "jnp") else ("", None)
    return "", None


def _name_of(subject: cst.BaseExpression) -> str:
    if isinstance(subject, cst.Subscript) and len(subject.slice) == 1 and syntax.dotted(subject.value):
        key = getattr(subject.slice[0].slice, "value", None)
        return key.raw_value if isinstance(key, cst.SimpleString) else ""
    return syntax.dotted(subject)


def _is_pure(operand: cst.BaseExpression) -> bool:
    nodes = syntax.walk(operand)
    return all(syntax.dotted(node.func) in _PURE for node in nodes if isinstance(node, cst.Call))
