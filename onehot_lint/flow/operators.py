"""Arithmetic, comparison and truth on Python's own values. Library values get theirs from the library."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import libcst as cst

from onehot_lint.flow import escapes
from onehot_lint.values.base import Arg, OneOf, Unknown, Value, replace
from onehot_lint.values.containers import MAX_ITEMS, Dict, Items, Seq
from onehot_lint.values.objects import Class, External, Function, Instance, Module
from onehot_lint.values.scalars import Const, Maybe, Scalar, as_scalar, integer, is_none, present
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Recipe, Site, Step

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

OPERATE = "<operate>"
"""The library method for every binary operator and comparison. The call's name is the symbol."""

_LARGEST = 1 << 64
_LONGEST = 1_000

_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], tuple[type, ...]]] = {
    "+": (operator.add, (cst.Add, cst.AddAssign)),
    "-": (operator.sub, (cst.Subtract, cst.SubtractAssign)),
    "*": (operator.mul, (cst.Multiply, cst.MultiplyAssign)),
    "/": (operator.truediv, (cst.Divide, cst.DivideAssign)),
    "//": (operator.floordiv, (cst.FloorDivide, cst.FloorDivideAssign)),
    "%": (operator.mod, (cst.Modulo, cst.ModuloAssign)),
    "**": (operator.pow, (cst.Power, cst.PowerAssign)),
    "@": (operator.matmul, (cst.MatrixMultiply, cst.MatrixMultiplyAssign)),
    "<<": (operator.lshift, (cst.LeftShift, cst.LeftShiftAssign)),
    ">>": (operator.rshift, (cst.RightShift, cst.RightShiftAssign)),
    "&": (operator.and_, (cst.BitAnd, cst.BitAndAssign)),
    "|": (operator.or_, (cst.BitOr, cst.BitOrAssign)),
    "^": (operator.xor, (cst.BitXor, cst.BitXorAssign)),
    "==": (operator.eq, (cst.Equal,)),
    "!=": (operator.ne, (cst.NotEqual,)),
    "<": (operator.lt, (cst.LessThan,)),
    "<=": (operator.le, (cst.LessThanEqual,)),
    ">": (operator.gt, (cst.GreaterThan,)),
    ">=": (operator.ge, (cst.GreaterThanEqual,)),
}
SYMBOLS: dict[type, str] = {node: symbol for symbol, (_, nodes) in _OPERATORS.items() for node in nodes}
SYMBOLS |= {cst.Is: "is", cst.IsNot: "is not", cst.In: "in", cst.NotIn: "not in"}
COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
METHOD_STEMS = {symbol: function.__name__.rstrip("_") for symbol, (function, _) in _OPERATORS.items()}
"""`add` for `+`, whose special methods are `__add__`, `__radd__` and `__iadd__`."""


def truth(value: Value) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Seq) and value.kinds[0] != "iterator":
        items = value.items
        return True if items.tail else None
    if isinstance(value, Function | Class | Module):
        return True
    if isinstance(value, Instance) and not value.defines("__len__") and not value.defines("__bool__"):
        return True if value.kinds or not value.cls or value.cls.is_all_in_view else None
    return value.truth


def boolean(site: Site) -> Scalar:
    return Scalar(bool, 0, 1, trail=Step(site))


def binary(flow: Interpreter, symbol: str, left: Arg, right: Arg, site: Site) -> Value:
    first, second = present(left.value), present(right.value)
    if isinstance(first, Const) and isinstance(second, Const) and (folded := _fold(symbol, first, second, site)):
        first.trail.use(site, symbol, (left, right))
        second.trail.use(site, symbol, (left, right))
        return computed_from(_with_recipe(folded, symbol, first, second), first, second)
    if isinstance(first, Instance) and first.defines(method := f"__{METHOD_STEMS[symbol]}__"):
        return flow.special(first, method, site, [left, right]) or Unknown(site)
    if isinstance(second, Instance) and second.defines(method := f"__r{METHOD_STEMS[symbol]}__"):
        return flow.special(second, method, site, [right, left]) or Unknown(site)
    operands = [Arg(first, left.site), Arg(second, right.site)]
    result = (
        flow.special(first, OPERATE, site, operands, symbol)
        or flow.special(second, OPERATE, site, operands, symbol)
        or _own(symbol, first, second, site)
    )
    for operand in (first, second):
        if isinstance(first, Seq) and isinstance(result, Seq):
            operand.trail.use(site, symbol, operands)
        else:
            escapes.use(operand, site, symbol, operands)
    return computed_from(result, first, second)


def _own(symbol: str, first: Value, second: Value, site: Site) -> Value:
    if symbol in COMPARISONS:
        return boolean(site)
    result = _on_sequences(symbol, first, second, site) or _on_scalars(symbol, first, second, site)
    return _with_recipe(result or Unknown(site, "", (first.trail, second.trail)), symbol, first, second)


def _fold(symbol: str, first: Const, second: Const, site: Site) -> Const | None:
    left, right = first.value, second.value
    numbers = [each for each in (left, right) if isinstance(each, int | float)]
    if symbol in ("**", "<<") and any(abs(number) > 1_000 for number in numbers):
        return None
    if len(numbers) < 2 and symbol in ("*", "%"):
        return None
    try:
        result = _OPERATORS[symbol][0](left, right)
    except (ArithmeticError, TypeError, ValueError):
        return None
    small = len(result) <= _LONGEST if isinstance(result, str | bytes) else abs(result) < _LARGEST
    return Const(result, site) if small else None


def _with_recipe(result: Value, symbol: str, first: Value, second: Value) -> Value:
    if symbol == "+" and integer(second) is None:
        first, second = second, first
    shift = integer(second)
    if symbol in ("+", "-") and shift is not None and not second.soft:
        result.trail.recipe = Recipe(f"{{}} {symbol} {shift}", first, shift if symbol == "+" else -shift)
    return result


def _on_sequences(symbol: str, first: Value, second: Value, site: Site) -> Value | None:
    if symbol == "+" and isinstance(first, Seq) and isinstance(second, Seq):
        return Seq(first.kinds[0], site, first.items.plus(second.items))
    if symbol != "*" or isinstance(first, Seq) == isinstance(second, Seq):
        return None
    sequence, times = (first, second) if isinstance(first, Seq) else (second, first)
    assert isinstance(sequence, Seq)
    items, count = sequence.items, integer(times)
    if count is not None and items.rest is None and count * len(items.tail) <= MAX_ITEMS // 10:
        return Seq(sequence.kinds[0], site, Items(items.tail * count))
    length = times if len(items.tail) == 1 else Const(count * len(items.tail)) if count else None
    repeated = Items(rest=sequence.element(site), length=None if items.rest else length)
    repeated.literal = items.rest is None and bool(count) and all(isinstance(item, Const) for item in items.tail)
    return Seq(sequence.kinds[0], site, repeated)


def _on_scalars(symbol: str, first: Value, second: Value, site: Site) -> Value | None:
    left, right = as_scalar(first), as_scalar(second)
    if left and left.type is str and (symbol == "%" or (symbol == "+" and right)):
        return Scalar(str, trail=Step(site))
    if symbol == "%" and (modulus := integer(second)) and modulus > 0 and left and left.type is int:
        return Scalar(int, 0, modulus - 1, below=second, trail=Step(site))
    if not left or not right or str in (left.type, right.type):
        return None
    if symbol == "+" and isinstance(first, Const):
        left, second = right, first
    shift = integer(second)
    if symbol not in ("+", "-") or shift is None or left.type is bool:
        whole = left.type is int and right.type is int and symbol in ("+", "-", "*", "//")
        return Scalar(int, trail=Step(site)) if whole else None
    shift = shift if symbol == "+" else -shift
    low, high = (None if end is None else end + shift for end in (left.low, left.high))
    choices = left.choices and frozenset(each + shift for each in left.choices if isinstance(each, int | float))
    return replace(left, low=low, high=high, choices=choices, below=None, trail=Step(site, "", (left.trail,)))


def compare(flow: Interpreter, symbol: str, left: Arg, right: Arg, site: Site) -> Value:
    first, second = left.value, right.value
    if symbol in ("==", "!=") and (is_none(first) or is_none(second) or type(first) is type(second) is External):
        symbol = "is" if symbol == "==" else "is not"
    if symbol in COMPARISONS:
        return binary(flow, symbol, left, right, site)
    known = _identical(first, second) if symbol.startswith("is") else _contains(second, first)
    if symbol.endswith("in"):
        first.trail.use(site, "in", (left, right))
        escapes.use(second, site, "contains", (left, right))
    if known is None:
        return boolean(site)
    return computed_from(Const(known != ("not" in symbol), site), first, second)


def _identical(first: Value, second: Value) -> bool | None:
    if isinstance(first, Const) and isinstance(second, Const):
        return first.signature() == second.signature()
    if isinstance(first, External) and isinstance(second, External):
        both_built_in = first.name.startswith("builtins.") and second.name.startswith("builtins.")
        return first.name == second.name if both_built_in else None
    if is_none(first) or is_none(second):
        other = second if is_none(first) else first
        return None if isinstance(other, Unknown | Maybe | OneOf | External) else False
    return None


def _contains(whole: Value, part: Value) -> bool | None:
    if not isinstance(part, Const):
        return None
    if isinstance(whole, Const) and isinstance(whole.value, str) and isinstance(part.value, str):
        return part.value in whole.value
    if isinstance(whole, Dict) and whole.complete:
        return part.value in whole.entries
    members = whole.exact if isinstance(whole, Seq) else None
    if members and all(isinstance(member, Const) for member in members):
        return any(isinstance(member, Const) and member.value == part.value for member in members)
    return whole.contains(part.value)
