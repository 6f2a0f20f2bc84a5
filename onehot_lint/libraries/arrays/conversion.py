"""From Python's values to arrays, and between types and devices."""

from __future__ import annotations

import math

from onehot_lint.facts.arrays import Array, Form, Labels, Scores, Table, to_labels
from onehot_lint.facts.pictures import Picture
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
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
    settled,
)
from onehot_lint.libraries.registry import library
from onehot_lint.source import syntax
from onehot_lint.values.base import Arg, Value, current, join_all, replace
from onehot_lint.values.containers import Seq
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import Const, Scalar, as_scalar, flag, integer, present, text
from onehot_lint.values.trail import Step

_MAX_NESTING = 5
_PYTHON_DTYPES = {int: "int64", float: "float64", bool: "bool", str: "str"}
_RANGES = {f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)} | {"int8": (-128, 127)}
_COPYING = ("array", "fromiter", "tensor", "clone", "copy", "toarray", "todense")
_OBJECT_TYPES = ("builtins.object", "numpy.object", "numpy.object_", "object", "O")
_TENSOR_TYPES = ("Tensor", "FloatTensor", "DoubleTensor", "LongTensor", "IntTensor", "ByteTensor", "BoolTensor")


def as_array(call: Call, value: Value, depth: int = 0) -> Array:
    """Any value as the array that a library would make of it. The trail is the value's own."""
    value = current(present(value))
    if isinstance(value, Table):
        return _of_table(value)
    if isinstance(value, Array):
        return value
    if isinstance(value, Seq) and depth < _MAX_NESTING:
        return _of_sequence(call, value, depth)
    if scalar := as_scalar(value):
        return _of_scalar(scalar)
    return value.array if type(value) is Picture else Array(value.trail)


def as_labels(call: Call, value: Value) -> Labels:
    return to_labels(as_array(call, value))


def _of_scalar(scalar: Scalar) -> Labels:
    # A comparison of unknown values may be a whole array of truths.
    shape = UNKNOWN_SHAPE if scalar.type is bool and not scalar.choices else Shape()
    made = Labels(scalar.trail, shape, _PYTHON_DTYPES[scalar.type], "python", exact=scalar.exact)
    if scalar.type is str:
        count = Const(len(scalar.choices)) if scalar.choices else None
        return replace(made, form=Form.TEXT, levels=scalar.choices, classes=count)
    numbers = [each for each in scalar.choices or () if isinstance(each, int | float)]
    if scalar.type is float and not (numbers and all(math.isfinite(each) and each == int(each) for each in numbers)):
        return replace(made, form=Form.FRACTIONAL if numbers else Form.COLUMN, levels=scalar.choices)
    low, high = (None if end is None else int(end) for end in (scalar.low, scalar.high))
    contiguous = Const(high - low + 1) if low is not None and high is not None else None
    classes = scalar.below or (Const(len(numbers)) if numbers else contiguous)
    return settled(replace(made, form=Form.INDEX, low=low, high=high, classes=classes, levels=scalar.choices))


def _of_sequence(call: Call, sequence: Seq, depth: int) -> Array:
    items = sequence.items
    element = items.element()
    if element is None:
        return Array(sequence.trail, Shape((Const(0),)) if items.rest is None else UNKNOWN_SHAPE, backend="python")
    if items.rest is None and isinstance(element, Labels):
        element = hull(call, [as_array(call, item) for item in items.tail])
    inner = as_array(call, element, depth + 1)
    literal = items.rest is None or items.literal
    size = items.size
    made = replace(
        inner,
        trail=Step(sequence.trail.site, "", (sequence.trail, inner.trail), passes=True),
        shape=inner.shape.stacked(size),
        backend="python",
        many=integer(size) != 1 and items.rest is not None,
    )
    if not isinstance(made, Labels):
        return made
    made = replace(made, complete=made.exact and literal and (made.complete or inner.rank == 0))
    if made.form in (Form.INDEX, Form.COLUMN, Form.FLAGS) and inner.rank == 1:
        return _of_rows(made, sequence, inner)
    return made


def _of_rows(made: Labels, sequence: Seq, row: Array) -> Labels:
    """A list of lists of numbers: one-hot rows, multi-hot rows or several ids a sample."""
    length = row.shape.last
    rows = [each.exact if isinstance(each, Seq) else None for each in sequence.exact or ()]
    known_rows = [row for row in rows if row is not None] if None not in rows else []
    varies = isinstance(length, Scalar) and length.exact and length.low != length.high
    if made.form is Form.INDEX and (varies or len({len(each) for each in known_rows}) > 1):
        return replace(made, form=Form.ID_LISTS)
    if made.shape.is_column:
        return made
    if made.low is None or made.form is Form.COLUMN:
        return replace(made, form=None)
    # Written as the numbers 0 and 1, a row may be one-hot. Truths are each the answer to a test of their own.
    made = settled(replace(made, independent=made.independent or made.levels is None))
    if made.form is not Form.FLAGS or not known_rows:
        return made
    if not all(isinstance(each, Const) for row in known_rows for each in row):
        return made
    ones = {sum(getattr(each, "value", 0) == 1 for each in row) for row in known_rows}
    form = Form.ONE_HOT if ones == {1} else Form.MULTI_HOT if max(ones) > 1 else Form.FLAGS
    return replace(made, form=form, low=0, high=None, classes=made.width, levels=None)


def _of_table(table: Table) -> Array:
    width = Const(len(table.columns)) if table.closed else table.shape.last
    fields = table.common(shape=Shape((table.shape.rows, width)))
    if integer(width) == 1 and isinstance(only := next(iter(table.columns.values()), None), Labels):
        return replace(only, shape=fields["shape"], trail=Step(table.trail.site, "", (only.trail, table.trail), True))
    if table.flat and (size := integer(width)):
        return Labels(**fields, form=Form.COLUMN if size == 1 else Form.COLUMNS)
    return Array(**fields)


def hull(call: Call, arrays: list[Array]) -> Array:
    """The values of several arrays together. Unlike a join of branches, their ranges add up."""
    joined = join_all(replace(each, blank=None) if isinstance(each, Labels) else each for each in arrays)
    assert isinstance(joined, Array)
    joined = replace(joined, codings=frozenset().union(*(array.codings for array in arrays)))
    labels = [array for array in arrays if isinstance(array, Labels)]
    if not isinstance(joined, Labels) or joined.form is None:
        return joined
    lows, highs = ([end for each in labels if (end := getattr(each, name)) is not None] for name in ("low", "high"))
    low, high = (min(lows) if len(lows) == len(labels) else None), (max(highs) if len(highs) == len(labels) else None)
    widest = next((each for each in labels if (each.low, each.high) == (low, high) and high is not None), None)
    levels = frozenset().union(*(each.levels or () for each in labels)) if all(each.levels for each in labels) else None
    classes = widest.classes if widest else Const(len(levels)) if levels else None
    if levels and widest and widest.levels != levels:
        classes = Const(len(levels))
    # Two files with as many words each need not have the same ones.
    if classes is None and len({(each.low, each.high) for each in labels}) == 1 and not joined.wording:
        classes = joined.classes
    complete = widest.complete if widest else joined.complete
    # A block of zeros that is joined to others is a class, and no longer a buffer.
    exact = all(each.exact or (each.blank is not None and each.low == each.high) for each in labels)
    made = replace(joined, low=low, high=high, levels=levels, classes=classes)
    return replace(made, exact=exact, complete=complete, blank=None)


def cast(array: Array, dtype: str | None) -> Array:
    if isinstance(array, Scores) and dtype and not dtype.startswith("float"):
        return Array(**array.common(dtype=dtype))
    if not isinstance(array, Labels) or dtype is None or dtype == array.dtype:
        return replace(array, dtype=dtype)
    lost = replace(array, dtype=dtype, low=None, high=None, levels=None, classes=None)
    if dtype == "str":
        return replace(lost, form=Form.COLUMN if array.is_ids else None)
    if dtype == "bool" and not array.is_rows:
        has_both = array.exact and (array.form is Form.COLUMN or (array.low == 0 and array.high != 0))
        return settled(
            replace(lost, form=Form.INDEX, low=0, high=1, exact=has_both, complete=has_both and array.complete)
        )
    if array.form is Form.TEXT and (numbers := as_numbers(array)):
        return replace(numbers, dtype=dtype)
    to_numbers = array.form is Form.TEXT or (array.form is Form.FRACTIONAL and not dtype.startswith("float"))
    if to_numbers or wraps_round(array, dtype):
        return replace(lost, form=Form.COLUMN if array.shape.is_column else None)
    return replace(array, dtype=dtype)


def wraps_round(labels: Labels, dtype: str | None) -> bool:
    """Whether some id is beyond what the type can hold."""
    low, high = _RANGES.get(dtype or "", (-math.inf, math.inf))
    return labels.form is Form.INDEX and not all(low <= end <= high for end in (labels.low or 0, labels.high or 0))


def as_numbers(labels: Labels) -> Labels | None:
    """Text whose every level is a run of digits."""
    if not labels.levels or not all(isinstance(level, str) and level.isdecimal() for level in labels.levels):
        return None
    levels = frozenset(int(str(level)) for level in labels.levels)
    made = replace(labels, form=Form.INDEX, levels=levels, low=min(levels), high=max(levels))
    return settled(replace(made, classes=Const(len(levels))))


def cast_to(array: Array, written: Value) -> Array:
    """Text that is cast to a type which is not known may have become numbers."""
    dtype = dtype_of(written)
    is_object = (written.name if isinstance(written, External) else text(written)) in _OBJECT_TYPES
    if dtype is None and not is_object and isinstance(array, Labels) and array.form is Form.TEXT:
        return Labels(**array.common(dtype=None))
    return cast(array, dtype)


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


def _backends_in(value: Value, depth: int = _MAX_NESTING) -> set[str | None]:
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


@library.function("keras.pad_sequences")
def pad_sequences(call: Call) -> Value:
    array = as_array(call, call.first)
    call.parameters("sequences maxlen dtype padding truncating value")
    call.ignore("padding", "truncating")
    length, dtype = call.given(None, "maxlen"), call.option(None, "dtype", "int32")
    array = cast_to(array, dtype)
    if integer(call.option(None, "value", 0)) != 0 and isinstance(array, Labels):
        array = array.formless() if array.is_rows else replace(array, high=None, levels=None)
    shape = Shape((array.shape.rows, length.value if length else None))
    if isinstance(array, Labels) and array.form in (Form.INDEX, Form.ID_LISTS):
        shape = Shape((*shape.dims, *array.shape.dims[2:])) if array.rank else shape
        return passed(call, array, shape=shape, form=Form.INDEX, backend="numpy", low=None, exact=False, classes=None)
    if isinstance(array, Labels) and array.is_rows and array.rank != 2:
        return passed(call, array, shape=shape.appended(array.width), backend="numpy")
    return Array(call.step("", array), UNKNOWN_SHAPE, backend="numpy", many=True)
