"""Operations that move values between axes and arrays without changing them."""

from __future__ import annotations

from onehot_lint.facts.arrays import FEW_ROWS, REGROUPED, Array, Form, Labels, Scores
from onehot_lint.facts.shapes import ONE, UNKNOWN_SHAPE, VECTOR, Dim, Shape, difference
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.creation import is_count, shape_of
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.arrays.support import (
    adopted,
    axis_of,
    backend_of,
    dtype_of,
    in_new_order,
    operation,
    passed,
    settled,
    without_classes,
)
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Seq, unpacked
from onehot_lint.values.scalars import integer, text


def reshaped(call: Call, array: Array, shape: Shape, class_axis: int | None) -> Array:
    """`class_axis` is where the axis that was last, or held the classes, has gone. None if it is mixed up."""
    made = view_of(array, adopted(call, passed(call, array, shape=shape)))
    if isinstance(made, Scores):
        return replace(made, class_axis=class_axis, axis=None if shape.rank != array.rank else made.axis)
    if not isinstance(made, Labels) or made.form in (Form.TEXT, Form.FRACTIONAL):
        return made
    if made.form is Form.INDEX:
        return made if shape.open and not shape.dims else settled(made)
    if made.form is Form.FLAGS:
        return settled(made)
    keeps = shape.is_column if made.form is Form.COLUMN else class_axis == -1
    return made if keeps or made.form is None else made.formless()


def _class_axis(array: Array) -> int | None:
    return array.class_axis if isinstance(array, Scores) else -1


@operation("reshape", "view", on_unknown=True)
def reshape(call: Call) -> Value:
    array = as_array(call, call.first)
    listed = [] if call.path else call.rest(1)
    sizes = [arg.value for arg in listed] or [call.value(1, "shape", "newshape", "size")]
    call.allow_hidden()
    if text(call.option(None, "order", "C")) != "C" and call.has("order"):
        return reshaped(call, array, UNKNOWN_SHAPE, None)
    if call.has("dtype") or dtype_of(sizes[0]):
        return view_of(array, Array(call.step("", array), backend=array.backend))
    shape = UNKNOWN_SHAPE if call.partial else shape_of(*sizes)
    # Scores that are spread over several axes may have their classes on any of them.
    wide = len(shape.dims) <= 2 if isinstance(array, Scores) else isinstance(array, Labels) and array.is_rows
    change = difference(shape.last, array.shape.last)
    same_last = change == 0 or (change is None and wide and shape.last is not None and integer(shape.last) != 1)
    if shape.rank == 2 and shape.last is None and counts_rows(shape.rows, array):
        made = _as_matrix(call, array, shape.rows)
    else:
        made = reshaped(call, array, shape, -1 if same_last and _class_axis(array) == -1 else None)
    if isinstance(array, Scores) and array.class_axis == -1 and _straddles(array.shape.last, shape):
        made.trail.note = REGROUPED
    return _noting_rows(call, array, replace(made, many=array.many and integer(shape.rows) != 1))


def counts_rows(count: Dim, array: Array) -> bool:
    """The size of a batch need not, since the choices or steps of its samples may have been folded into the rows."""
    recipe = count and count.trail.recipe
    if recipe and recipe.template in ("len({})", "{}.shape[0]") and isinstance(recipe.operand, Array):
        return recipe.operand.shape == array.shape and recipe.operand.trail in array.trail.ancestry(passing_only=True)
    return difference(count, array.shape.rows) == 0


def _straddles(width: Dim, shape: Shape) -> bool:
    old, new = integer(width), integer(shape.last)
    return bool(old and new and old % new and new % old and len(shape.dims) > 1)


def _noting_rows(call: Call, array: Array, made: Array) -> Array:
    is_rows = isinstance(array, Labels) and array.form is Form.ONE_HOT and array.rank != 1
    if is_rows and isinstance(made, Labels) and made.form is None and made.shape.is_column and call.args:
        return replace(made, flat_of=Arg(array, call.args[0].site))
    return made


@operation("flatten", "ravel", on_unknown=True)
def flatten(call: Call) -> Value:
    array = as_array(call, call.first)
    if text(call.value(1, "order")) is None:
        start, end = integer(call.option(1, "start_dim", 0)), integer(call.option(2, "end_dim", -1))
        if (start, end) != (0, -1):
            return _partly_flat(call, array, start, end)
    shape = Shape((array.shape.rows,)) if array.shape.is_column and array.rank in (1, 2) else VECTOR
    return _noting_rows(call, array, reshaped(call, array, shape, None))


def _partly_flat(call: Call, array: Array, start: int | None, end: int | None) -> Array:
    shape = array.shape
    if (start, end) == (1, -1):
        return _as_matrix(call, array, shape.rows)
    if start != 0 or end is None or _class_axis(array) != -1 or not shape.dims:
        return reshaped(call, array, UNKNOWN_SHAPE, None)
    if end == -2:
        return reshaped(call, array, Shape((None, shape.last)), -1)
    if shape.rank is None or not 0 <= end < shape.rank - 1:
        return reshaped(call, array, UNKNOWN_SHAPE, None)
    return reshaped(call, array, Shape((None, *shape.dims[end + 1 :])), -1)


def _as_matrix(call: Call, array: Array, rows: Dim) -> Array:
    """One row for each sample. The classes stay an axis only if every other axis has size one."""
    wide = [axis for axis in range(1 - (array.rank or 1), 0) if integer(array.shape.dims[axis]) != 1]
    if array.rank == 2 or (len(wide) == 1 and wide[0] == _class_axis(array)):
        return reshaped(call, array, Shape((rows, array.shape.dims[wide[0] if wide else -1])), -1)
    return reshaped(call, array, Shape((rows, None)), None)


@operation("squeeze", on_unknown=True)
def squeeze(call: Call) -> Value:
    array = as_array(call, call.first)
    shape, axis, at = array.shape, axis_of(call, 1), _class_axis(array)
    if call.given(1, "axis", "dim") is None:
        dims = tuple(dim for dim in shape.dims if integer(dim) != 1)
        may_be_single = array.may_be_batch_of_one
        unsure = shape.open or any(integer(dim) is None for dim in dims[not may_be_single :])
        kept_last = (integer(shape.last) or 2) != 1 and at == -1 and bool(shape.dims)
        last = dims[-1:] if kept_last and (integer(shape.last) or (isinstance(array, Labels) and array.is_rows)) else ()
        return reshaped(call, array, Shape(last, True) if unsure else Shape(dims), -1 if kept_last else None)
    index = shape.from_end(axis)
    size = integer(shape.dim(axis))
    if size is not None and size != 1:
        return view_of(array, passed(call, array))
    if size is None and array.backend not in ("numpy", "tensorflow", "jax"):
        # PyTorch leaves an axis alone unless its size is one.
        return reshaped(call, array, UNKNOWN_SHAPE, None)
    moved = None if index is None or at is None or index == at else at + (index > at)
    return reshaped(call, array, shape.without(axis), moved)


@operation("expand_dims", "unsqueeze", on_unknown=True)
def expand(call: Call) -> Value:
    array = as_array(call, call.first)
    shape, axis, at = array.shape, axis_of(call, 1), _class_axis(array)
    if axis is None or (axis > 0 and shape.open) or not -len(shape.dims) - 1 <= axis <= len(shape.dims):
        return reshaped(call, array, UNKNOWN_SHAPE, None)
    if axis == 0:
        return replace(reshaped(call, array, shape.stacked(ONE), at), many=False)
    position = axis if axis >= 0 else len(shape.dims) + 1 + axis
    wider = Shape((*shape.dims[:position], ONE, *shape.dims[position:]), shape.open)
    return reshaped(call, array, wider, at and at - (position > len(shape.dims) + at))


@operation("transpose", "permute", "swapaxes")
@library.attribute("array", "T")
def transpose(call: Call) -> Value:
    array = as_array(call, call.first)
    listed = call.value(1, "perm", "dims", "axes")
    others = call.arg(None, "dim0", "axis1"), call.arg(None, "dim1", "axis2")
    given = [arg.value for arg in (*call.rest(1), *others) if arg] or [listed] * call.has("perm", "dims", "axes")
    values = listed.exact or [listed] if isinstance(listed, Seq) else given
    backend = backend_of(call, array.backend)
    axes = [axis for value in values if (axis := integer(value)) is not None]
    swaps = call.short_name == "swapaxes" or (
        call.short_name == "transpose" and backend in ("torch", None) and bool(given) and not isinstance(listed, Seq)
    )
    rank = array.rank if swaps or not values else len(values)
    if rank is None or len(axes) != len(values) or rank < len(array.shape.dims) or any(abs(a) > rank for a in axes):
        return replace(reshaped(call, array, UNKNOWN_SHAPE, None), many=False)
    order = [axis % rank for axis in axes] or list(range(rank))[::-1]
    if swaps and len(order) == 2:
        order = [order[1] if axis == order[0] else order[0] if axis == order[1] else axis for axis in range(rank)]
    dims, at = (None,) * (rank - len(array.shape.dims)) + array.shape.dims, _class_axis(array)
    moved = order.index(rank + at) - rank if at and rank + at in order else None
    made = reshaped(call, array, Shape(tuple(dims[axis] for axis in order)), moved)
    made = made if order[:1] == [0] else replace(made, many=False)
    return replace(made, axis=None) if isinstance(made, Scores) else made


@operation("view_as", "reshape_as")
def view_as(call: Call) -> Value:
    return reshaped(call, as_array(call, call.first), as_array(call, call.value(1)).shape, None)


@operation("tile", "repeat", "repeat_interleave")
def repeat(call: Call) -> Value:
    array = as_array(call, call.first)
    times = call.value(1, "reps", "repeats", "multiples", "dims")
    call.rest(2)
    along_rows = array.rank in (0, 1) and len(call.args) <= 2 and not isinstance(times, Seq)
    if axis_of(call, 2) == 0 or along_rows:
        shape = VECTOR if along_rows else array.shape.with_rows(None)
        made = passed(call, array, shape=shape, many=True, backend=backend_of(call, array.backend))
        made = without_classes(made) if array.rank == 1 else made
        cycles = call.short_name == "tile" and (integer(array.shape.rows) or FEW_ROWS) < FEW_ROWS
        return in_new_order(made, cycles or getattr(array, "mixed", False))
    return reshaped(call, array, UNKNOWN_SHAPE, None)


@library.function("numpy.sort", "numpy.flip", "numpy.flipud", "numpy.roll", "tensorflow.random.shuffle")
def reordered(call: Call) -> Value | None:
    """Along the rows. Along the last axis of a matrix, it would change what the columns mean."""
    array = as_array(call, call.first)
    call.ignore("kind", "stable", *((1, "shift") if call.short_name == "roll" else ()))
    default = 0 if array.rank == 1 or call.short_name in ("flipud", "shuffle") else None
    if axis_of(call, 2 if call.short_name == "roll" else 1, default) != 0:
        return None
    made = in_new_order(adopted(call, passed(call, array)), call.short_name == "shuffle")
    return view_of(array, made) if call.short_name.startswith("flip") else made


@library.function("torch.flip", "torch.roll")
@library.method("array", "flip", "roll")
def reordered_batch(call: Call) -> Value | None:
    """Along the rows, as MixUp pairs its samples. PyTorch's results are copies."""
    array, is_roll = as_array(call, call.first), call.short_name == "roll"
    call.ignore(*((1, "shifts") if is_roll else ()))
    given = call.value(1 + is_roll, "dims")
    if [integer(axis) for axis in unpacked(given) or [given]] != [0] or (array.rank or 0) < 2 - array.many:
        return None
    return in_new_order(adopted(call, passed(call, array)), False)


@library.function("numpy.lib.stride_tricks.sliding_window_view")
def windows(call: Call) -> Value | None:
    array, length = as_array(call, call.first), call.value(1, "window_shape")
    return reshaped(call, array, Shape((None, length)), None) if array.rank == 1 and is_count(length) else None


@operation(
    "moveaxis", "movedim", "rollaxis", "broadcast_to", "expand", "expand_as", "narrow", "unfold", "unbind", "diagonal"
)
@library.function("atleast_1d", "atleast_2d", "atleast_3d", "nditer", "hsplit", "vsplit", within=("numpy",))
@library.function("builtins.memoryview")
@library.attribute("array", "flat", "real")
def other_view(call: Call) -> Value | None:
    """Only that a write to it reaches the array is followed."""
    array = call.first
    call.ignore_others()
    if not isinstance(array, Array):
        return None
    made = Array(call.step("", array), backend=array.backend)
    made.trail.note, made.trail.lost = f"{call.short_name} is not modelled", True
    return view_of(array, made)
