"""What arithmetic does to class ids."""

from __future__ import annotations

import operator
from collections.abc import Callable

from onehot_lint.facts.arrays import FEW_ROWS, Array, Form, Labels
from onehot_lint.facts.rescaling import BRIGHTEST
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import wraps_round
from onehot_lint.libraries.arrays.support import adopted, settled
from onehot_lint.values.base import Value, replace
from onehot_lint.values.scalars import MAX_CHOICES, Const, integer

Change = Callable[[int], float]

_OPERATORS: dict[str, Callable[[int, int], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_ONE_TO_ONE = ("+", "-", "*")


def whole_number(value: Value) -> int | None:
    number = value.value if isinstance(value, Const) else None
    return int(number) if isinstance(number, float) and number.is_integer() else integer(value)


def listed(labels: Labels) -> list[int] | None:
    """Every id that the labels may hold, if there are few."""
    if labels.form is not Form.INDEX or labels.low is None or labels.high is None:
        return None
    if labels.levels:
        return [int(level) for level in labels.levels if isinstance(level, int | float)]
    return list(range(labels.low, labels.high + 1)) if labels.high - labels.low < MAX_CHOICES else None


def _derived(call: Call, labels: Labels) -> Labels:
    return replace(adopted(call, labels), trail=call.step("computed here", labels), blank=None, listing=None)


def mapped(call: Call, labels: Labels, change: Change) -> Labels | None:
    """Each of a few known ids becomes another whole number."""
    results = {change(each) for each in listed(labels) or ()}
    if not results or any(each != int(each) for each in results):
        return None
    levels = frozenset(map(int, results))
    count = Const(len(levels))
    return replace(_derived(call, labels), low=min(levels), high=max(levels), levels=levels, classes=count)


def with_number(call: Call, labels: Labels, symbol: str, other: Value, on_left: bool) -> Labels | None:
    """`labels <symbol> other`, or the reverse, where `other` is one number."""
    amount = whole_number(other)
    is_conversion = labels.is_rows and (symbol, amount) in (("*", 1), ("+", 0))
    if not (labels.is_ids or is_conversion) or symbol not in _OPERATORS or not (on_left or symbol in _ONE_TO_ONE):
        return None
    made: Labels | None
    if is_conversion:
        made = _derived(call, labels)
    elif symbol == "%":
        made = _remainders(call, labels if labels.form is Form.INDEX else replace(labels, exact=False), other)
    elif symbol == "*" and isinstance(other, Const) and isinstance(other.value, float) and amount is None:
        return None if mapped(call, labels, other.value.__rmul__) else fractions(call, labels)
    elif amount is None or (amount <= 0 and symbol not in _ONE_TO_ONE):
        return None
    else:
        apply = _OPERATORS[symbol]
        made = _changed(call, labels, symbol, lambda each: apply(each, amount) if on_left else apply(amount, each))
    if made is None:
        return fractions(call, labels) if symbol == "/" and amount != BRIGHTEST else None
    floats = symbol == "/" or (isinstance(other, Const) and isinstance(other.value, float))
    dtype = "int64" if labels.dtype == "bool" else labels.dtype
    if not floats and wraps_round(made, dtype):
        return None
    return replace(made, dtype="float" if floats and not labels.floating else dtype)


def fractions(call: Call, labels: Labels) -> Labels | None:
    """Known ids that were scaled, and are no longer whole."""
    if not labels.exact or len(listed(labels) or ()) < 3 or labels.blank is not None:
        return None
    made = replace(_derived(call, labels).formless(), dtype=labels.dtype if labels.floating else "float")
    return replace(made, form=Form.FRACTIONAL, exact=True, encoding=None)


def _changed(call: Call, labels: Labels, symbol: str, change: Change) -> Labels | None:
    if symbol == "/" or (symbol == "//" and listed(labels)) or change(0) == change(1) == change(1 << 40):
        return mapped(call, labels, change)
    low, high = (None if end is None else int(change(end)) for end in (labels.low, labels.high))
    if change(1) < change(0):
        low, high = high, low
    made = replace(_derived(call, labels), low=low, high=high, levels=None)
    if symbol == "//":
        return replace(made, classes=None if low is None or high is None else Const(high - low + 1))
    known = listed(labels) if labels.levels or symbol == "*" else None
    return replace(made, levels=frozenset(int(change(each)) for each in known)) if known else made


def _remainders(call: Call, labels: Labels, modulus: Value) -> Labels | None:
    size = whole_number(modulus)
    if size is not None and size <= 0:
        return None
    made = mapped(call, labels, lambda each: each % size) if size else None
    if made is None:
        # A run of consecutive numbers that is too long to list goes round the whole cycle.
        cycles = labels.exact and not labels.levels
        made = replace(_derived(call, labels), low=0, high=size and size - 1, levels=None, classes=modulus)
        made = replace(made, exact=cycles, complete=cycles and labels.complete)
    if integer(made.classes) == size:
        made = replace(made, classes=modulus)
    return replace(made, mixed=labels.mixed or (labels.counts_up and (size or 0) <= FEW_ROWS))


def combined(call: Call, first: Array, second: Array, symbol: str, shape: Shape) -> Labels | None:
    """The sum, difference or product of two arrays of ids. Which of the possible results occur is not known."""
    if not isinstance(first, Labels) or not isinstance(second, Labels) or symbol not in _ONE_TO_ONE:
        return None
    if first.form is not Form.INDEX or second.form is not Form.INDEX or first.dtype == second.dtype == "bool":
        return None
    main, other = (second, first) if first.rank == 0 else (first, second)
    fields = main.common(trail=call.step("computed here", main, other), shape=shape, dtype=_promoted(main, other))
    made = Labels(**fields, form=Form.INDEX)
    if main.blank is not None and main.low == main.high == 1 and symbol == "*" and other.rank == 0:
        # `k * np.ones(n)` is how a block of one class is written.
        return replace(other, **made.common(backend=main.backend))
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return made
    ends = [int(_OPERATORS[symbol](a, b)) for a in (first.low, first.high) for b in (second.low, second.high)]
    bounded = replace(made, low=min(ends), high=max(ends))
    return made if wraps_round(bounded, made.dtype) else settled(bounded)


def _promoted(main: Array, other: Array) -> str | None:
    if main.floating or other.floating:
        return "float"
    if main.dtype == "bool":
        return other.dtype
    return main.dtype if other.rank == 0 or other.dtype in (main.dtype, "bool") else None


def clamped(call: Call, labels: Labels, floor: int | None, ceiling: int | None) -> Labels:
    def clamp(each: int) -> int:
        each = each if floor is None else max(each, floor)
        return each if ceiling is None else min(each, ceiling)

    low = floor if labels.low is None else clamp(labels.low)
    high = ceiling if labels.high is None else clamp(labels.high)
    bounded = replace(_derived(call, labels), low=low, high=high, levels=None, classes=None)
    return mapped(call, labels, clamp) or replace(bounded, exact=False, complete=False)
