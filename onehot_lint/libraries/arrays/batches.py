"""Samples and batches: what the data sets and loaders of all libraries share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.arrays.views import element_now
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, current, replace
from onehot_lint.values.containers import OTHER_KEYS, OTHER_VALUES, Dict, Items, Seq, stream_of, twin
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Scalar, integer
from onehot_lint.values.softness import basis_of, resting_on
from onehot_lint.values.trail import Step

_MAX_NESTING = 4


def class_ids(trail: Step, classes: Value | None, shape: Shape, first: int = 0, dtype: str | None = "int64") -> Labels:
    """The labels of a data set, in which every class occurs."""
    count = integer(classes)
    high = count and first + count - 1
    made = Labels(trail, shape, dtype, "numpy", shape.rank != 0, form=Form.INDEX, low=first, high=high, classes=classes)
    return resting_on(replace(made, exact=True, complete=shape.rank != 0, mixed=True), basis_of(classes))


def each_array(call: Call, value: Value, change: Callable[[Array], Value], depth: int = 0) -> Value:
    """Apply a change to every array of a nest of tuples and dicts."""
    value = current(value)
    if (
        depth < _MAX_NESTING
        and isinstance(value, Seq)
        and value.kinds[0] == "tuple"
        and (parts := value.exact) is not None
    ):
        return Seq("tuple", call.site, Items([each_array(call, part, change, depth + 1) for part in parts]))
    if depth < _MAX_NESTING and isinstance(value, Dict) and value.certain:
        entries = {key: Arg(each_array(call, arg.value, change, depth + 1)) for key, arg in value.entries.items()}
        made = Dict(call.site, entries)
        made.kinds = value.kinds
        if other := value.fields.get(OTHER_VALUES):
            made.fields[OTHER_KEYS] = value.fields.get(OTHER_KEYS) or Unknown(call.site)
            made.fields[OTHER_VALUES] = Unknown(call.site, "", (other.trail,), passes=True)
        return made
    if isinstance(value, Dict | Instance) or (isinstance(value, Unknown) and not depth):
        return Unknown(call.site, "", (value.trail,), passes=True)
    return change(as_array(call, value))


def batched(call: Call, array: Array, many: bool = True) -> Array:
    made = passed(call, array, shape=array.shape.stacked(), many=many, batch=True)
    return replace(made, complete=False, blank=None) if isinstance(made, Labels) else made


def batch_of_rows(call: Call, array: Array, many: bool = True, **changes: Any) -> Array:
    """Unlike `batched`, it is given an array that has an axis for the samples already."""
    made = passed(call, array, shape=array.shape.with_rows(None), many=many, batch=True, **changes)
    return replace(made, complete=False) if isinstance(made, Labels) else made


@library.method("feed", "__iter__")
def iterate(call: Call) -> Value:
    return stream_of(call.site, element_now(call, call.first))


def new_batches(call: Call) -> Value:
    """For a loader that copies its samples. A change to one batch reaches no later loop."""
    return stream_of(call.site, _copied(call, element_now(call, call.first)))


def _copied(call: Call, value: Value, depth: int = _MAX_NESTING) -> Value:
    value = current(value)
    if isinstance(value, Array):
        return passed(call, value)
    if depth and isinstance(value, Seq) and (parts := value.exact):
        return Seq(
            value.kinds[0], value.trail.site, Items([_copied(call, each, depth - 1) for each in parts]), value.sites
        )
    if not (depth and isinstance(value, Dict | Instance)):
        return value
    made = twin(value)
    made.is_batch = True
    made.fields.update({key: _copied(call, each, 0) for key, each in value.fields.items()})
    return made


def sample_at(call: Call, dataset: Value) -> Value:
    """What a loader gets from a data set that it reads by position, even if that can be iterated over too."""
    if not isinstance(dataset, Instance) or not dataset.defines("__getitem__"):
        return call.element(dataset)
    with call.flow.repeatedly():
        return call.flow.item(dataset, Scalar(int, 0, trail=call.step("")), call.site)
