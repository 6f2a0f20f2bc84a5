"""The calls that move values between libraries, types and devices."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels, Table
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import MAX_NESTING, as_array, cast, cast_to
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.arrays.stored import keep_columns_of
from onehot_lint.libraries.arrays.support import (
    backend_of,
    dtype_named,
    dtype_of,
    native,
    operation,
    passed,
    python_type,
)
from onehot_lint.libraries.registry import library
from onehot_lint.source import syntax
from onehot_lint.values.base import Arg, Value, current, replace
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import as_scalar, flag, text

_COPYING = ("array", "fromiter", "tensor", "clone", "copy", "toarray", "todense")
_TENSOR_TYPES = ("Tensor", "FloatTensor", "DoubleTensor", "LongTensor", "IntTensor", "ByteTensor", "BoolTensor")


@library.function("array", "asarray", "asanyarray", "ascontiguousarray", "fromiter", within=("numpy",))
@library.function("tensor", "as_tensor", "from_numpy", "autograd.Variable", *_TENSOR_TYPES, within=("torch",))
@library.function("constant", "convert_to_tensor", "identity", within=("tensorflow", "keras.ops"))
@library.function("keras.ops.array", "keras.ops.convert_to_numpy")
def make(call: Call) -> Value | None:
    name, source = call.short_name, call.first
    if name in _TENSOR_TYPES and (len(call.args) != 1 or as_scalar(source)):
        return _unfilled_tensor(call)
    call.ignore("order", "subok", "count", "volatile", "copy")
    array = as_array(call, source)
    backend = "numpy" if name == "convert_to_numpy" else backend_of(call)
    if backend == "torch" and array.backend == "python" and "torch" in _backends_in(source):
        # PyTorch reads each tensor in a list as one number, whatever its shape.
        array = replace(array, shape=array.shape if array.rank == 1 else UNKNOWN_SHAPE)
    if name in _TENSOR_TYPES:
        # `torch.Tensor` leaves the type of a tensor as it is.
        own = array.dtype if array.backend == "torch" else "float32" if array.backend else None
        made = cast(array, dtype_named(name) or own)
    elif given := call.given(None if name in ("tensor", "Variable", "identity") else 1, "dtype"):
        made = cast_to(array, given.value)
    elif array.backend == "python" and (dtype := native(array.dtype, backend)) != array.dtype:
        made = cast(array, dtype if _backends_in(source) <= {"python"} else "float" if array.floating else None)
    else:
        made = array
    made = passed(call, made, backend=backend)
    if isinstance(source, Table) and backend == "numpy" and len(call.args) + len(call.keywords) == 1:
        keep_columns_of(source, made)
    return made if name in _COPYING and not call.has("copy") else _unless_converted(array, made)


def _backends_in(value: Value, depth: int = MAX_NESTING) -> set[str | None]:
    """Those of the arrays and numbers in a nested list. They keep their own types when it is converted."""
    if isinstance(value, Seq) and depth:
        return set().union(*(_backends_in(current(part), depth - 1) for part in value.parts()))
    return {value.backend} if isinstance(value, Array) else set()


def _unless_converted(array: Array, made: Array) -> Array:
    """A conversion to the type that an array has already gives a view of it."""
    differs = array.dtype and made.dtype and array.dtype != made.dtype and "float" not in (array.dtype, made.dtype)
    return made if differs else view_of(array, made)


def _unfilled_tensor(call: Call) -> Labels | None:
    """`torch.FloatTensor(n, 1)` takes sizes, not values."""
    if not call.args:
        return None
    shape, dtype = Shape(tuple(arg.value for arg in call.rest())), dtype_named(call.short_name) or "float32"
    return Labels(call.step("made here"), shape, dtype, "torch", blank=call.flow.repeating)


@operation("astype", "cast", on_unknown=True)
def astype(call: Call) -> Value:
    array, copies = as_array(call, call.first), flag(call.option(None, "copy", True))
    call.ignore("order")
    made = passed(call, cast_to(array, call.value(1, "dtype")), backend=backend_of(call, array.backend))
    return made if copies else _unless_converted(array, made)


library.method("bool", "astype")(astype)


@library.function("int8", "int16", "int32", "int64", "uint8", "uint64", "float32", "float64", within=("numpy",))
@library.method("array", "long", "float", "double", "int", "half", "bool", "byte", "short", "char", "bfloat16")
@library.method("unknown", "long", "float", "double", "half")
@library.method("bool", "long", "float", "int")
def named_cast(call: Call) -> Value:
    array = as_array(call, call.first)
    dtype = dtype_named(call.short_name, torch=not call.path)
    return _unless_converted(array, passed(call, cast(array, dtype), backend="numpy" if call.path else "torch"))


@library.method("array", "to", "type", "type_as")
def to(call: Call) -> Value:
    array = as_array(call, call.first)
    others = [arg.value for arg in (*call.rest(1), call.arg(None, "dtype", "other", "tensor")) if arg]
    call.ignore("copy", *(position for position, arg in enumerate(call.args) if position and _is_device(arg)))
    if call.name == "type" and not others:
        return call.unknown("the name of a type")
    named = [dtype for other in others if (dtype := other.dtype if isinstance(other, Array) else dtype_of(other))]
    # `.to(x)` with an unknown `x` is nearly always a device, but only its name can say so.
    moves = call.name == "to" and not call.has("dtype", "other") and all(map(_is_device, call.args[1:]))
    made = passed(call, cast(array, named[0] if named else array.dtype if moves else None), backend="torch")
    return _unless_converted(array, made)


def _is_device(arg: Arg) -> bool:
    code = text(arg.value) or syntax.dotted(arg.site.node) or arg.site.quote
    return any(word in code.lower() for word in ("dev", "cuda", "cpu", "gpu", "rank", "mps"))


@library.method("array", "cpu", "cuda", "detach", "clone", "copy", "contiguous", "requires_grad_", "pin_memory")
@library.method("array", "toarray", "todense", "numpy", "tolist", "to_list", "to_numpy", "as_matrix", "item")
@library.attribute("array", "data", "values")
@library.function("numpy.copy", "tensorflow.stop_gradient")
def moved(call: Call) -> Value:
    array = as_array(call, call.first)
    backend = array.backend
    call.ignore("order", "deep", "copy", "force", *(() if call.name in ("to_numpy", "as_matrix") else (1,)))
    if call.name in ("tolist", "to_list", "item"):
        backend, array = "python", replace(array, dtype=python_type(array))
    elif call.name in ("numpy", "numpy.copy", "to_numpy", "as_matrix", "values", "toarray", "todense"):
        backend = "numpy"
    made = passed(call, array, backend=backend, shape=Shape() if call.name == "item" else array.shape)
    if isinstance(made, Labels) and made.sparse and backend == "numpy":
        made = replace(made, sparse=False)
    if call.name == "to_numpy" and (wanted := call.given(1, "dtype")):
        made = cast_to(made, wanted.value)
    return made if call.short_name in _COPYING else _unless_converted(array, made)
