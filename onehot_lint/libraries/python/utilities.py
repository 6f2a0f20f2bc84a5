"""`functools`, `copy`, `itertools`, `random` and the calls that an exported notebook makes to IPython."""

from __future__ import annotations

import functools
from copy import copy

from onehot_lint.facts.arrays import Array
from onehot_lint.flow import names, scripts
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.python.builtins import running
from onehot_lint.libraries.registry import library
from onehot_lint.source.document import Cell
from onehot_lint.source.magics import CODE_MAGICS, run_at
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.values.base import Unknown, Value, current, join_all, replace
from onehot_lint.values.containers import Container, Dict, Items, stream_of
from onehot_lint.values.objects import External, Instance, Partial, Stateful
from onehot_lint.values.scalars import Const, Scalar, integer, text
from onehot_lint.values.softness import is_read
from onehot_lint.values.trail import Frame, Mutable

_MAX_COPIED = 400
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


@library.function("copy.copy", "copy.deepcopy")
def copied(call: Call) -> Value | None:
    original = call.first
    if call.short_name == "deepcopy" and isinstance(original, Array | Container | Instance | Stateful):
        return _deep_copy(call, original, {})
    if isinstance(original, Array):
        twin = replace(original, trail=call.passing(original))
        return view_of(original, twin) if original.backend == "torch" else twin
    if isinstance(original, Container):
        return call.invoke(call.member(original, "copy"))
    if isinstance(original, Instance):
        made = Instance(call.site, original.kinds, cls=original.cls)
        made.fields.update(original.fields)
        made.trail = call.passing(original)
        return made
    return original if original.kinds != ("unknown",) else None


def _deep_copy(call: Call, value: Value, copies: dict[Value, Value]) -> Value:
    value = current(value)
    if value in copies:
        return copies[value]
    if isinstance(value, Array):
        return replace(value, trail=call.passing(value))
    if isinstance(value, Items):
        tail = [_deep_copy(call, each, copies) for each in value.tail]
        return replace(value, tail=tuple(tail), rest=value.rest and _deep_copy(call, value.rest, copies))  # type: ignore[type-var]
    if isinstance(value, Stateful):
        copies[value] = value.deep_copy(lambda held: _deep_copy(call, held, copies))
        return copies[value]
    if not isinstance(value, Container | Instance):
        return value
    if len(copies) >= _MAX_COPIED:
        return Unknown(call.site, "a copy of a very large object", (value.trail,), passes=True)
    made = copies[value] = copy(value)
    Mutable.__init__(made)
    made.trail = call.passing(value)
    made.fields.update({key: _deep_copy(call, held, copies) for key, held in value.fields.items()})
    if isinstance(made, Dict):
        made.sites = dict(made.sites)
    return made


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


@library.function("builtins.get_ipython", "IPython.get_ipython")
def shell(call: Call) -> Value:
    return Instance(call.site, ("ipython",))


@library.method("ipython", "run_line_magic", "run_cell_magic", "magic")
def magic(call: Call) -> None:
    name, _, line = (text(call.value(1)) or "").lstrip("%").partition(" ")
    body = call.args[-1]
    code = line if call.name == "magic" else text(body.value)
    if name == "run":
        scripts.run_magic(call.flow, run_at(f"run {code or ''}", 0), call.site)
    elif name in CODE_MAGICS and code is None:
        names.forget_everything(call.flow, call.site)
    elif name in CODE_MAGICS and code and call.flow.frame.parsed.host is None:
        outer = call.flow.frame
        parsed = ParsedCell(Cell(outer.parsed.cell.path, 1, code), host=(outer.parsed, call.site.node))
        call.flow.run_cell(parsed, Frame(parsed, outer.scope, outer.function, outer.caller))
