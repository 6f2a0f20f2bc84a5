"""Arrays that share memory, and what a change in place does to them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

from onehot_lint.facts.arrays import IMMUTABLE, Array, Form, Labels, Table
from onehot_lint.facts.shapes import MATRIX
from onehot_lint.flow.library import Call
from onehot_lint.values.base import Value, current, members, replace
from onehot_lint.values.trail import NO_TRAIL

A = TypeVar("A", bound=Array)

_MAX_SHARERS = 64


def is_number(array: Array) -> bool:
    """Unlike NumPy's, a single element of a tensor can be changed in place."""
    return array.rank == 0 and array.backend != "torch"


def view_of(array: Array, part: A) -> A:
    """Note that `part` may have the memory of `array`."""
    if is_number(part) or array.trail is NO_TRAIL or {array.backend, part.backend} & {"python", *IMMUTABLE}:
        return part
    sharers = array.trail.sharing = part.trail.sharing = array.trail.sharing or [array]
    # The oldest are the wholes, and the newest the views that are still in use.
    del sharers[_MAX_SHARERS // 2 : -_MAX_SHARERS // 2]
    sharers.append(part)
    return part


def change(call: Call, array: Array, new: Value) -> None:
    """Give an array new values in place. Those that share its memory keep only their shape and type."""
    if isinstance(array, Table):
        forget_taken(call, array)
    call.revise(array, new)
    new.trail.sharing = array.trail.sharing
    for other in map(current, _may_be(array)):
        if isinstance(other, Array) and type(other) is not Array and other is not new:
            call.revise(other, _overwritten(call, other, new))


def forget_taken(call: Call, table: Table) -> None:
    """The unseen columns that were taken before a change to the whole frame are no longer its columns."""
    memory = table.trail.remembered()
    for key in [key for key in memory.fields if isinstance(key, tuple) and key[0] == "column"]:
        call.flow.heap.write(memory, key, None)


def _may_be(array: Array) -> Iterator[Value]:
    """Its views, the arrays that it is a join of, and the joins that it is in."""
    for each in (array, *members(array)):
        yield from each.trail.sharing or (each,)
    yield from (child.joined for child in array.trail.children if child.joined)


def reinterpret(call: Call, array: Array, new: Array) -> None:
    """Give an array another shape, which changes no other view of its memory."""
    sharers = new.trail.sharing = array.trail.sharing
    call.revise(array, new)
    for other in map(current, sharers or ()):
        # A conversion that had nothing to do gave back the very same object.
        if isinstance(other, Array) and other is not new and (other.backend, other.rank) == (array.backend, array.rank):
            lost = Array(call.passing(other, new), backend=other.backend)
            lost.trail.sharing = sharers
            call.revise(other, lost)


def overwrite(call: Call, array: Array, why: str) -> Array:
    """Its values are no longer known."""
    made = _overwritten(call, array)
    made.trail.note, made.trail.lost = why, True
    made = replace(made, form=None) if isinstance(made, Labels) else made
    change(call, array, made)
    return made


def _overwritten(call: Call, array: Array, *sources: Value) -> Array:
    trail = call.passing(array, *sources)
    trail.sharing = array.trail.sharing
    if isinstance(array, Table):
        return Table(trail, MATRIX, None, "pandas", array.many, flat=array.flat, fixed=True)
    fields = array.common(trail=trail, order=None)
    if not isinstance(array, Labels):
        return Array(**fields)
    return Labels(**fields, form=Form.COLUMN if array.is_ids and array.shape.is_column else None)
