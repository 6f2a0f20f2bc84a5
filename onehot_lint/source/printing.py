"""What a top-level statement of a notebook shows: its literal text, and its looks at an array."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import libcst as cst

from onehot_lint.source import structure, syntax

Aspect = Literal["shape", "dtype", "values", "values and counts", "counts", "counter", "bins"]
MAY_LOOK = re.compile(r"shape|dtype|unique|value_counts|bincount|Counter|set\(|size\(")
_OF_RECEIVER: dict[str, Aspect] = {"size": "shape", "unique": "values", "value_counts": "counts"}
_OF_ARGUMENT: dict[str, Aspect] = {
    **{"shape": "shape", "unique": "values", "set": "values"},
    **{"value_counts": "counts", "Counter": "counter", "bincount": "bins"},
}
_COUNT_OPTIONS = frozenset({"normalize", "sort", "ascending", "dropna"})
_SAME_ITEMS = frozenset(
    {"sorted", "list", "sort", "tolist", "sort_index", "sort_values", "to_numpy", "numpy", "Series", "str"}
)


class Look(NamedTuple):
    aspect: Aspect
    subject: cst.BaseExpression
    """A variable, or one of its columns or attributes."""


Piece = str | Look | None
"""None stands for any text on one line."""


def printed(line: cst.CSTNode) -> list[Piece]:
    """Nothing for a statement that is not a plain `print`."""
    statement = syntax.only_statement(line)
    call = statement.value if isinstance(statement, cst.Expr) else None
    if not isinstance(call, cst.Call) or syntax.dotted(call.func) != "print":
        return []
    if any(arg.keyword or arg.star for arg in call.args):
        return []
    return [*[piece for arg in call.args for piece in (" ", *_pieces(arg.value))][1:], "\n"]


def displayed(line: cst.CSTNode) -> list[Piece]:
    """For the last statement of a cell."""
    statement = syntax.only_statement(line)
    if not isinstance(statement, cst.Expr):
        return []
    if not isinstance(statement.value, cst.Tuple):
        return [_look(statement.value)]
    return ["(", *[piece for each in statement.value.elements for piece in (",", _look(each.value))][1:], ")"]


def _text(node: cst.CSTNode) -> str | None:
    is_plain = isinstance(node, cst.SimpleString) and "b" not in node.prefix
    return _unescaped(node.raw_value) if isinstance(node, cst.SimpleString) and is_plain else None


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t")


def _pieces(node: cst.BaseExpression) -> Iterator[Piece]:
    if (text := _text(node)) is not None:
        yield text
    elif isinstance(node, cst.FormattedString):
        for part in node.parts:
            if isinstance(part, cst.FormattedStringText):
                yield _unescaped(part.value)
            elif isinstance(part, cst.FormattedStringExpression):
                yield from [f"{syntax.code(part.expression)}="] * bool(part.equal)
                yield _look(part.expression)
    elif isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add) and _text(node.left):
        yield from (_text(node.left), _look(node.right))
    elif isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute) and node.func.attr.value == "format":
        first, *others = (_text(node.func.value) or "").split("{}")
        if len(others) != len(node.args):
            yield None
            return
        yield first
        for arg, after in zip(node.args, others, strict=True):
            yield from (_look(arg.value), after)
    else:
        yield _look(node)


def _operand(call: cst.Call) -> cst.BaseExpression | None:
    """The one argument of a function, or the receiver of a method that has none."""
    given = [arg for arg in call.args if not arg.keyword]
    if given:
        return given[0].value if len(given) == 1 and not given[0].star else None
    return call.func.value if isinstance(call.func, cst.Attribute) else None


def _bare(node: cst.BaseExpression) -> cst.BaseExpression:
    """Without the conversions that keep every item."""
    if isinstance(node, cst.Attribute) and node.attr.value == "values":
        return _bare(node.value)
    if isinstance(node, cst.Call) and structure.last_name(node) in _SAME_ITEMS and (operand := _operand(node)):
        return _bare(operand)
    return node


def _look(node: cst.BaseExpression) -> Look | None:
    node = _bare(node)
    if isinstance(node, cst.Attribute) and node.attr.value in ("shape", "dtype"):
        return _of("shape" if node.attr.value == "shape" else "dtype", node.value)
    if not isinstance(node, cst.Call) or (operand := _operand(node)) is None:
        return None
    options = {arg.keyword.value for arg in node.args if arg.keyword}
    aspect = (_OF_ARGUMENT if len(node.args) > len(options) else _OF_RECEIVER).get(structure.last_name(node))
    if aspect == "values" and options == {"return_counts"}:
        return _of("values and counts", _bare(operand))
    if aspect is None or options - (_COUNT_OPTIONS if aspect == "counts" else frozenset()):
        return None
    inner = _look(operand) if aspect == "values" else None
    return inner if inner and inner.aspect == "values" else _of(aspect, _bare(operand))


def is_variable(node: cst.CSTNode) -> bool:
    """A name, or a named part of one. Reading it has no effect."""
    if isinstance(node, cst.Subscript) and len(node.slice) == 1 and isinstance(key := node.slice[0].slice, cst.Index):
        return isinstance(node.value, cst.Name) and isinstance(key.value, cst.SimpleString | cst.Name)
    return isinstance(node.value if isinstance(node, cst.Attribute) else node, cst.Name)


def root_name(variable: cst.CSTNode) -> str:
    return syntax.dotted(variable.value if isinstance(variable, cst.Subscript | cst.Attribute) else variable)


def _of(aspect: Aspect, subject: cst.BaseExpression) -> Look | None:
    return Look(aspect, subject) if is_variable(subject) else None
