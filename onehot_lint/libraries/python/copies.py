"""`copy` and `deepcopy`."""

from __future__ import annotations

from copy import copy

from onehot_lint.facts.arrays import Array
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value, current, replace
from onehot_lint.values.containers import Container, Dict, Items
from onehot_lint.values.objects import Instance, Stateful
from onehot_lint.values.trail import Mutable

_MAX_COPIED = 400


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
