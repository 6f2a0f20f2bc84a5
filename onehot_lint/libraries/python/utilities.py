"""`functools`, `itertools` and `random`."""

from __future__ import annotations

import functools

from onehot_lint.flow.library import Call
from onehot_lint.libraries.python.builtins import running
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, join_all
from onehot_lint.values.containers import stream_of
from onehot_lint.values.objects import External, Partial
from onehot_lint.values.scalars import Const, Scalar, integer
from onehot_lint.values.softness import is_read

_MAX_FOLDED = 12


@library.function("functools.partial")
def partial(call: Call) -> Value | None:
    if not call.args:
        return None
    # Each argument keeps its own basis, and lends none to the others.
    call.ignore(*range(1, len(call.args)), *call.keywords)
    return Partial(call.first, call.rest(1), call.named())


@library.function("functools.reduce")
def reduce(call: Call) -> Value | None:
    function, items, start = call.first, call.items(call.value(1)), call.arg(2, "initial")
    values = [*([start.value] if start else ()), *items.parts()]
    if not values or len(values) > _MAX_FOLDED:
        return None
    if items.rest is None:
        return functools.reduce(lambda total, item: call.invoke(function, total, item), values)
    # Some attribute of some attribute is still a part of the object.
    is_path = start and isinstance(function, External) and function.name == "builtins.getattr"
    return call.invoke(function, values[0], call.unknown()) if is_path else None


@library.function("itertools.cycle", "itertools.islice")
def repeated(call: Call) -> Value:
    call.ignore_others()
    element = call.element(call.first)
    return stream_of(call.site, element.selected() if call.short_name == "islice" and is_read(element) else element)


@library.function("itertools.chain")
def chained(call: Call) -> Value | None:
    element = join_all(call.element(arg.value) for arg in call.rest())
    return element and stream_of(call.site, element)


@library.function("random.choice")
def choice(call: Call) -> Value:
    return call.element(call.first)


@library.function("random.sample", "random.choices")
def sample(call: Call) -> Value:
    size = call.value(1 if call.short_name == "sample" else None, "k")
    element = call.element(call.first)
    is_weighted = call.short_name == "choices" and call.given(1, "weights", "cum_weights")
    made = stream_of(call.site, element.selected() if is_weighted else element, "list", size)
    made.trail.reorders = True
    return made


@library.function("random.randint", "random.randrange")
def random_integer(call: Call) -> Value:
    if len(call.args) == 1:
        return running(call, 0, call.first)
    low, high = integer(call.value(0)), integer(call.value(1))
    if low is None or high is None or len(call.rest()) != 2:
        return Scalar(int, trail=call.step(""))
    return running(call, low, Const(high - low + (call.short_name == "randint")))
