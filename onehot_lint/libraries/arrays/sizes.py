"""Reading an array's shape and rank."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.python.builtins import counted
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value, part_of
from onehot_lint.values.containers import Items, Seq
from onehot_lint.values.scalars import Const


@library.attribute("array", "shape")
@library.attribute("table", "shape")
@library.method("array", "size")
@library.function("numpy.shape", "keras.ops.shape", "keras.ops.int_shape", "tensorflow.shape")
def shape(call: Call) -> Value:
    array = as_array(call, call.first)
    if array.shape.open:
        sizes: Value = OpenShape(array)
    else:
        dims = [counted(call, array, dim, f"{{}}.shape[{axis}]") for axis, dim in enumerate(array.shape.dims)]
        sizes = Seq("tuple", call.site, Items(dims))
    return call.flow.item(sizes, call.value(1, "dim"), call.site) if call.given(1, "dim") else sizes


class OpenShape(Unknown):
    """The shape of an array whose rank is not known."""

    kinds = ("open shape",)

    def __init__(self, array: Array) -> None:
        super().__init__(array.trail.site)
        last = array.shape.last
        for axis in (0, 1, -1):
            # People index the class axis of labels as 1 too, so for them that is the last one.
            is_last = axis == -1 or (axis == 1 and isinstance(array, Labels) and array.is_rows)
            size = last if is_last and last else part_of(array, f"{{}}.shape[{axis}]", array.trail.site)
            self.trail.remembered().fields[f"{{}}[{axis}]"] = size


@library.attribute("array", "ndim")
@library.method("array", "dim")
@library.function("numpy.ndim")
def rank(call: Call) -> Value | None:
    known = as_array(call, call.first).rank
    return None if known is None else counted(call, call.first, Const(known), "{}.ndim")


@library.method("array", "numel")
def count(call: Call) -> Value | None:
    array = as_array(call, call.first)
    return counted(call, array, array.shape.rows) if array.rank == 1 else None
