"""The values of numbers and strings as they are written."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import libcst as cst

from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.scalars import Const, Scalar
from onehot_lint.values.trail import Site, Step

if TYPE_CHECKING:
    pass

_LONGEST_NUMBER = 40
LONGEST_STRING = 100_000


def _number(node: cst.Integer | cst.Float, site: Site) -> Value:
    if len(node.value) > _LONGEST_NUMBER:
        return Unknown(site, "a very long number")
    return Const(int(node.value, 0) if type(node) is cst.Integer else float(node.value), site)


def _string(node: cst.SimpleString, site: Site) -> Value:
    source = node.value
    if source[0] in "'\"" and "\\" not in source and source[1] != source[0]:
        return Const(source[1:-1], site)
    if len(source) > LONGEST_STRING:
        return Scalar(str, trail=Step(site))
    try:
        return Const(node.evaluated_value, site)
    except (SyntaxError, ValueError):
        return Unknown(site, "a string with a bad escape")


LITERALS: dict[type, Callable[[Any, Site], Value]] = {
    cst.Integer: _number,
    cst.Float: _number,
    cst.SimpleString: _string,
}
