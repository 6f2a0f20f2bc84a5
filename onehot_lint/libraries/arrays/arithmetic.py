"""Operators and comparisons."""

from __future__ import annotations

from typing import TypeGuard

from onehot_lint.facts.arrays import NOISE, Array, Form, Labels, Scores, is_logits, source_of
from onehot_lint.facts.events import MetricApplied
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape, broadcast
from onehot_lint.flow.library import Call
from onehot_lint.flow.operators import COMPARISONS, OPERATE
from onehot_lint.libraries.arrays import formulas, id_arithmetic, pairing
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.support import MODULES, adopted, backend_of, operation, passed, settled
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.scalars import Const, integer

_FUNCTIONS = {
    "matmul": "@",
    **{"add": "+", "subtract": "-", "multiply": "*", "mod": "%", "remainder": "%", "floor_divide": "//"},
    **{"gt": ">", "ge": ">=", "lt": "<", "le": "<=", "greater_equal": ">=", "less_equal": "<="},
    **{"greater": ">", "less": "<", "logical_and": "&", "logical_or": "|", "logical_xor": "^"},
}
_METHODS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "div": "/",
    "remainder": "%",
    "gt": ">",
    "ge": ">=",
    "lt": "<",
    "le": "<=",
}
_LOGICAL = ("&", "|", "^")


@library.method("array", OPERATE)
def operate(call: Call) -> Value | None:
    main = as_array(call, call.first if isinstance(call.first, Array) else call.value(1))
    # On a list, `+` and `*` change the length.
    return None if main.backend == "python" and main.rank != 0 else _apply(call, call.name, main)


@library.function(*_FUNCTIONS, within=MODULES)
def named_operator(call: Call) -> Value | None:
    if len(call.args) < 2:
        return None
    main = as_array(call, call.value(1 if isinstance(call.first, Const) else 0))
    main = adopted(call, main) if main.backend == "python" else main
    call.parameters("out" if call.name.startswith("numpy") else "name", start=2)
    return _apply(call, _FUNCTIONS[call.short_name], main)


@library.method("array", *_METHODS)
def operator_method(call: Call) -> Value | None:
    return _apply(call, _METHODS[call.name], as_array(call, call.first)) if len(call.args) == 2 else None


@library.function("numpy.dot", "torch.mm")
@library.method("array", "dot", "mm", "matmul")
def dot(call: Call) -> Value | None:
    """On more than two axes, `dot` is not the matrix product."""
    first, second = as_array(call, call.value(0)), as_array(call, call.value(1))
    return _apply(call, "@", adopted(call, first)) if first.rank in (1, 2) and second.rank in (1, 2) else None


def _apply(call: Call, symbol: str, main: Array) -> Array:
    first, second = as_array(call, call.value(0)), as_array(call, call.value(1))
    shape = (_product if symbol == "@" else broadcast)(first.shape, second.shape)
    if symbol in COMPARISONS or (symbol in _LOGICAL and first.dtype == second.dtype == "bool"):
        return pairing.combined(call, symbol, first, second, _compared(call, symbol, first, second, shape))
    on_left = main.trail is first.trail or main.trail is not second.trail
    other, operand = (second, call.value(1)) if on_left else (first, call.value(0))
    if is_logits(main) and isinstance(operand, Const) and symbol in ("*", "/"):
        return passed(call, main)
    if symbol in ("+", "-") and _are_logits(first, second):
        return replace(first, trail=call.step("computed here", first, second), shape=shape, head=None)
    if isinstance(main, Scores) and _blends(
        symbol, main, other, isinstance(operand, Const) and (on_left or symbol == "*")
    ):
        trail = call.step("blended here", main, other)
        return replace(main, trail=trail, activation="probability", activator=None, before=None, head=None)
    ids = None
    if isinstance(main, Labels) and not isinstance(operand, Array) and (symbol == "%" or isinstance(operand, Const)):
        ids = id_arithmetic.with_number(call, main, symbol, operand, on_left)
    elif other.backend != "python" or other.rank == 0:
        ids = id_arithmetic.combined(call, first, second, symbol, shape)
    made = formulas.combined(call, symbol, first, second, ids or _numbers(call, symbol, main, other, shape))
    return pairing.combined(call, symbol, first, second, made)


def _product(first: Shape, second: Shape) -> Shape:
    if first.rank is None and second.rank == 2:
        return Shape((second.last,), open=True)
    if not first.rank or second.rank not in (1, 2):
        return UNKNOWN_SHAPE
    return first.without(-1) if second.rank == 1 else first.with_last(second.last)


def _are_logits(first: Array, second: Array) -> TypeGuard[Scores]:
    return is_logits(first) and is_logits(second) and (first.class_axis, first.rank) == (second.class_axis, second.rank)


def _blends(symbol: str, main: Scores, other: Array, by_a_number: bool) -> bool:
    """The steps of a weighted average of estimators' probabilities."""
    if main.activation != "probability":
        return False
    if symbol == "+":
        return isinstance(other, Scores) and other.is_probabilities and other.class_axis == main.class_axis
    return symbol in ("*", "/") and by_a_number


def _numbers(call: Call, symbol: str, main: Array, other: Array, shape: Shape) -> Array:
    floats = {each.dtype for each in (main, other) if each.floating and each.backend != "python"}
    if main.backend != "torch" and any(_widens(each) for each in (main, other)):
        # NumPy widens floats to hold whatever they meet.
        floats &= {"float64"}
    dtype = "float" if symbol == "/" or main.floating or other.floating else None
    return Array(
        call.step("", main, other),
        shape,
        floats.pop() if len(floats) == 1 else dtype,
        main.backend,
        main.many or other.many,
        main.batch or other.batch,
        main.codings | other.codings,
    )


def _widens(array: Array) -> bool:
    return array.rank != 0 if array.backend == "python" else not array.floating


def _compared(call: Call, symbol: str, first: Array, second: Array, shape: Shape) -> Labels:
    main = first if first.rank != 0 else second
    made = Labels(call.step("compared here", main), shape, "bool", main.backend, main.many, main.batch)
    if symbol == "==" and (_spreads(first, second) or _spreads(second, first)):
        return replace(made, form=Form.ONE_HOT, classes=shape.last, many=True)
    if symbol in ("==", "!=") and first.rank != 0 and second.rank != 0:
        call.emit(MetricApplied(call.site, "==", call.args[1], call.args[0], second, first))
    made = replace(made, order=main.order, predicted_by=main.model if isinstance(main, Scores) else None)
    if symbol not in ("==", "!=") and 0 in (first.rank, second.rank) and _passes_several_times(main):
        made = replace(made, several=shape.last)
    return settled(replace(made, form=Form.INDEX, low=0, high=1, exact=True, independent=symbol != "=="))


def _passes_several_times(array: Array) -> bool:
    """Whether several values of a row can be above one threshold. Unseen columns may be one-hot."""
    if isinstance(array, Labels):
        return array.form is Form.MULTI_HOT
    return type(array) is Array and array.rank == 2 and source_of(array).note == NOISE


def _spreads(column: Array, classes: Array) -> bool:
    """`y[:, None] == np.arange(k)` is a one-hot encoding."""
    counts_up = isinstance(classes, Labels) and classes.counts_up
    return counts_up and (column.rank or 0) > 1 and integer(column.shape.last) == 1


@operation("eq", "equal")
def equal(call: Call) -> Value | None:
    is_one_truth = call.short_name == "equal" and backend_of(call, "torch") == "torch"
    if len(call.args) != 2 or is_one_truth:
        return None
    first, second = (as_array(call, arg.value) for arg in call.rest())
    made = _compared(call, "==", first, second, broadcast(first.shape, second.shape))
    return pairing.combined(call, "==", first, second, made)


@operation("isin")
def is_in(call: Call) -> Value:
    array = as_array(call, call.first)
    call.ignore(1, "test_elements", "assume_unique", "invert")
    fields = array.common(trail=call.step("compared here", array), dtype="bool", codings=frozenset())
    return settled(Labels(**fields, form=Form.INDEX, low=0, high=1, exact=True, independent=True))


@library.method("array", "__invert__")
def invert(call: Call) -> Value | None:
    array = as_array(call, call.first)
    if array.dtype != "bool":
        return None
    made = replace(array, trail=call.step("", array))
    return replace(made, form=Form.FLAGS, low=0, high=1) if isinstance(made, Labels) and made.is_rows else made
