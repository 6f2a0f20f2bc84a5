"""New arrays: filled, counted, or read from a text file."""

from __future__ import annotations

from dataclasses import dataclass

from onehot_lint.facts.arrays import FILLED, Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, VECTOR, Dim, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array, as_labels, cast
from onehot_lint.libraries.arrays.support import MODULES, backend_of, dtype_of, native, settled
from onehot_lint.libraries.python.builtins import running
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import Const, as_scalar, integer

_SHAPE = ("shape", "size", "dims")


@dataclass(frozen=True, eq=False, repr=False)
class Identity(Array):
    """Indexing it with labels encodes them."""

    size: Arg | None = None


class TextFile(Array):
    """Numbers from a text file: a vector or a matrix, and so a matrix if it is indexed on two axes."""


def dim_of(value: Value) -> Dim:
    return None if integer(value) == -1 else value


def is_count(value: Value) -> bool:
    """Whether a value is surely one number, and so not a whole shape."""
    recipe = value.trail.recipe
    if as_scalar(value) is not None or recipe is None:
        return as_scalar(value) is not None
    whole = recipe.operand.trail.recipe
    return recipe.template.startswith(("len(", "{}.shape[", "{} ")) or bool(whole and whole.template == "{}.shape")


def shape_of(*values: Value) -> Shape:
    """From a tuple, from one count, or from one argument an axis."""
    if len(values) == 1 and isinstance(values[0], Seq):
        items = values[0].items
        return Shape(tuple(map(dim_of, items.tail)), items.rest is not None)
    if len(values) == 1 and not is_count(values[0]):
        return UNKNOWN_SHAPE
    return Shape(tuple(map(dim_of, values)))


def dtype_given(call: Call, position: int | None, default: str | None) -> str | None:
    given = call.given(position, "dtype")
    return dtype_of(given.value) if given else None if call.partial else default


def default_float(call: Call) -> str:
    return "float64" if backend_of(call, "numpy") == "numpy" else "float32"


def has_many(shape: Shape) -> bool:
    return (integer(shape.rows) or 0) > 1


@library.function("zeros", "ones", "empty", "full", "fill", within=MODULES)
def filled(call: Call) -> Value:
    name, torch = call.short_name, backend_of(call) == "torch"
    explicit = name in ("full", "fill")
    sizes = [arg.value for arg in call.rest()] if torch and not explicit and call.args else [call.value(0, *_SHAPE)]
    call.allow_hidden()
    call.ignore("order")
    shape = UNKNOWN_SHAPE if call.partial else shape_of(*sizes)
    fill = as_labels(call, call.value(1, "fill_value", "value") if explicit else Const(int(name == "ones")))
    natural = (
        (native(fill.dtype, backend_of(call)) if fill.backend == "python" else None)
        if explicit
        else default_float(call)
    )
    dtype = dtype_given(call, None if torch else 1 + explicit, natural)
    return _buffer(call, replace(as_labels(call, cast(fill, dtype)), shape=shape, many=has_many(shape)))


@library.function("zeros_like", "ones_like", "empty_like", within=MODULES)
def filled_like(call: Call) -> Value:
    model, fill = as_array(call, call.first), as_labels(call, Const(int(call.short_name == "ones_like")))
    return _buffer(call, replace(fill, shape=model.shape, dtype=dtype_given(call, 1, model.dtype), many=model.many))


def _buffer(call: Call, fill: Labels) -> Labels:
    made = replace(fill, trail=call.step(FILLED), backend=backend_of(call), blank=call.flow.repeating)
    if call.short_name.startswith("empty"):
        return replace(made, form=None, low=None, high=None, levels=None, classes=None)
    if not made.shape.is_column:
        return replace(made, form=None, classes=None, exact=False)
    # Zeros and negative numbers are what a buffer holds until it is filled, perhaps out of view.
    is_block = fill.exact and (fill.form is Form.TEXT or (fill.high or 0) > 0)
    return replace(made, classes=fill.classes if is_block and fill.low != fill.high else None, exact=is_block)


@library.function("eye", "identity", within=("numpy",))
@library.function("torch.eye", "tensorflow.eye")
def eye(call: Call) -> Value:
    is_square = call.short_name == "identity"
    rows, columns = call.given(0, "N", "n", "num_rows"), None if is_square else call.given(1, "M", "m", "num_columns")
    size = rows.value if rows else call.unknown()
    width = columns.value if columns else size
    dtype = dtype_given(call, 1 if is_square else 3, default_float(call))
    return Identity(call.step(""), Shape((size, width)), dtype, backend_of(call), size=rows)


def ids_between(call: Call, first: Value | None, stop: Value, shape: Shape, closed: bool = False) -> Labels:
    start, end = integer(first) if first else 0, integer(stop)
    count = None if start is None or end is None else Const(end + closed - start)
    scalar = running(call, start, stop if start == 0 and not closed else count)
    made = replace(as_labels(call, scalar), trail=call.step("integers made here"), shape=shape, many=has_many(shape))
    backend = backend_of(call, "numpy")
    return settled(replace(made, backend=backend, dtype=dtype_given(call, None, native("int64", backend))))


@library.function("numpy.arange", "torch.arange", "tensorflow.range")
def arange(call: Call) -> Value:
    named = call.arg(None, "start"), call.arg(None, "stop", "end", "limit")
    bounds = [arg.value for arg in (*call.rest(), *named) if arg]
    fractional = any(isinstance(each, Const) and isinstance(each.value, float) for each in bounds)
    if len(bounds) not in (1, 2) or fractional or call.given(None, "step", "delta"):
        return Array(call.step(""), VECTOR, backend=backend_of(call))
    made = ids_between(call, bounds[0] if len(bounds) == 2 else None, bounds[-1], VECTOR)
    return replace(made, shape=Shape((made.classes,)), complete=True, many=True)
