"""Putting arrays together, and taking them apart."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.shapes import ONE, UNKNOWN_SHAPE, VECTOR, Dim, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array, hull
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.arrays.shaping import counts_rows, reshaped
from onehot_lint.libraries.arrays.subscripts import parts_of
from onehot_lint.libraries.arrays.support import (
    MODULES,
    adopted,
    axis_of,
    backend_of,
    passed,
    settled,
    subset,
    without_classes,
)
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Slice, stream_of
from onehot_lint.values.scalars import Const, integer, is_none

_PARTS = ("arrays", "tup", "tensors", "values", "xs")


@library.function("concatenate", "concat", "cat", "hstack", "vstack", "column_stack", within=MODULES)
def concatenate(call: Call) -> Value | None:
    name, items = call.short_name, call.items(call.value(0, *_PARTS))
    arrays = _filled(call, list(items.parts()))
    if not arrays:
        return None
    joined, counted = _together(call, arrays), arrays if items.rest is None else []
    if len(counted) == 1:
        joined = replace(joined, many=counted[0].many)
    if is_none(call.option(1, "axis", 0)):
        return reshaped(call, joined, VECTOR, None)
    if name == "vstack" and joined.rank in (0, 1):
        return reshaped(call, joined, Shape((None, joined.shape.last or (ONE if joined.rank == 0 else None))), -1)
    axis = axis_of(call, 1, 0)
    if name == "column_stack" or (name == "hstack" and joined.rank not in (0, 1)) or axis != 0:
        return _side_by_side(joined, arrays, bool(counted) and axis in (0, 1, -1), name == "column_stack")
    return _end_to_end(joined, counted)


@library.function("numpy.append")
def append(call: Call) -> Value:
    arrays = _filled(call, [call.value(0, "arr"), call.value(1, "values")])
    joined = _together(call, arrays)
    if call.given(2, "axis") is None:
        return reshaped(call, joined, VECTOR, None)
    return _end_to_end(joined, []) if axis_of(call, 2) == 0 else _side_by_side(joined, arrays, False, False)


@library.function("numpy.r_.__getitem__")
def row_wise(call: Call) -> Value | None:
    parts = parts_of(call.first)
    if any(isinstance(part, Slice) or part.kinds == ("str",) for part in parts):
        return None
    arrays = _filled(call, parts)
    return _end_to_end(_together(call, arrays), arrays)


def _filled(call: Call, values: Sequence[Value]) -> list[Array]:
    """An empty array to append to adds no values, but its type counts."""
    arrays = [as_array(call, value) for value in values]
    empty = {each.dtype for each in arrays if each.is_empty}
    return [each if empty <= {each.dtype} else _promoted(each) for each in arrays if not each.is_empty] or arrays


def _promoted(array: Array) -> Array:
    return replace(array, dtype="float" if array.floating else "str" if array.dtype == "str" else None)


def _together(call: Call, arrays: list[Array]) -> Array:
    made = replace(adopted(call, hull(call, arrays)), trail=call.passing(*arrays), order=None, many=True)
    alike = len({(each.low, each.high) for each in arrays if isinstance(each, Labels)}) == 1
    return replace(made, mixed=False, listing=None) if isinstance(made, Labels) and not alike else made


def _sum(sizes: Sequence[Dim]) -> Dim:
    known = [integer(size) for size in sizes]
    if not known or None in known:
        return None
    return Const(sum(filter(None, known)))


def _end_to_end(joined: Array, arrays: list[Array]) -> Array:
    joined = without_classes(joined) if joined.rank == 1 and isinstance(joined, Labels) else joined
    shape = joined.shape.with_rows(_sum([each.shape.rows for each in arrays]))
    return replace(joined, shape=shape if joined.rank != 0 else VECTOR, batch=False)


def _side_by_side(joined: Array, arrays: list[Array], counted: bool, vectors_are_columns: bool) -> Array:
    if not vectors_are_columns:
        joined = replace(joined, many=any(each.many for each in arrays))
    ranks = {2 if each.rank == 1 and vectors_are_columns else each.rank for each in arrays}
    if ranks != {2}:
        rank = max(joined.rank, 2) if vectors_are_columns and joined.rank else joined.rank
        return Array(**joined.common(shape=Shape((None,) * rank) if rank else UNKNOWN_SHAPE))
    width = _sum([ONE if each.rank == 1 else each.shape.last for each in arrays]) if counted else None
    return _columns(joined, Shape((None, width)))


def _columns(joined: Array, shape: Shape) -> Array:
    """Columns of ids that are put side by side are several ids for each sample, or rows of flags."""
    if isinstance(joined, Labels) and joined.form in (Form.INDEX, Form.FLAGS):
        return settled(replace(joined, shape=shape, encoding=None))
    return Array(**joined.common(shape=shape))


@library.function("stack", within=MODULES)
def stack(call: Call) -> Value:
    array, axis = as_array(call, call.value(0, *_PARTS)), axis_of(call, 1, 0)
    if axis == 0:
        return passed(call, array, backend=backend_of(call))
    if isinstance(array, Scores) and axis == 1 and array.rank and array.rank > 2 and array.class_axis == -1:
        first, second, *others = array.shape.dims
        return passed(call, array, shape=Shape((second, first, *others)), backend=backend_of(call), axis=None)
    if array.rank == 2 and axis in (1, -1):
        return _columns(passed(call, array, backend=backend_of(call), many=True), Shape(array.shape.dims[::-1]))
    return Array(call.step("", array), Shape((None,) * array.rank) if array.rank else UNKNOWN_SHAPE)


@library.function("numpy.split", "numpy.array_split", "tensorflow.split")
def split(call: Call) -> Value | None:
    array = adopted(call, as_array(call, call.first))
    many = array.many and not counts_rows(call.value(1, "indices_or_sections", "num_or_size_splits"), array)
    by_value = not (isinstance(array, Labels) and array.mixed)
    if axis_of(call, 2, 0) != 0:
        return None
    return stream_of(call.site, view_of(array, subset(call, array, by_value, many=many)), "list")


@library.function("numpy.delete")
def delete(call: Call) -> Value | None:
    array = adopted(call, as_array(call, call.first))
    call.ignore(1, "obj")
    return subset(call, array, True) if axis_of(call, 2, 0 if array.rank == 1 else None) == 0 else None
