"""Register one model under every spelling of an operation, and derive one array from another."""

from __future__ import annotations

from typing import Any, TypeVar

from onehot_lint.facts.arrays import SUBSET, Array, Backend, Form, Labels, Scores
from onehot_lint.flow.library import Call, H, Register
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import integer, text

A = TypeVar("A", bound=Array)

MODULES = ("numpy", "torch", "tensorflow", "tensorflow.math", "keras.ops")
_BACKENDS: dict[str, Backend] = {"numpy": "numpy", "torch": "torch", "tensorflow": "tensorflow", "pandas": "pandas"}
_DTYPES = {
    **{f"{kind}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    **{name: name for name in ("float16", "float32", "float64", "bool")},
    **{"intc": "int32", "intp": "int64", "longlong": "int64", "uint": "uint64", "ubyte": "uint8", "single": "float32"},
    **{"int": "int64", "long": "int64", "int_": "int64", "LongTensor": "int64", "IntTensor": "int32", "short": "int16"},
    **{"float": "float64", "double": "float64", "FloatTensor": "float32", "DoubleTensor": "float64", "half": "float16"},
    **{
        "bool_": "bool",
        "str": "str",
        "str_": "str",
        "ByteTensor": "uint8",
        "BoolTensor": "bool",
        "bfloat16": "float16",
    },
}
_TORCH_DTYPES = {"int": "int32", "float": "float32", "byte": "uint8", "char": "int8"}


def operation(*names: str, on_unknown: bool = False) -> Register:
    """`np.f(x)`, `torch.f(x)`, `tf.f(x)` and `x.f()`. `on_unknown` is for names that only arrays have."""

    def register(handler: H, /) -> H:
        library.function(*names, within=MODULES)(handler)
        for kind in ("array", "unknown") if on_unknown else ("array",):
            library.method(kind, *names)(handler)
        return handler

    return register


def backend_of(call: Call, default: Backend | None = None) -> Backend | None:
    """The library that a function belongs to. A method keeps that of its receiver."""
    if call.name.startswith("keras."):
        return "tensorflow"
    return _BACKENDS.get(call.name.partition(".")[0], default) if call.path else default


def word_of(value: Value) -> str:
    """An option that is given as a string, or as a library's constant or function of that name."""
    return value.name.rpartition(".")[2] if isinstance(value, External) else text(value) or ""


def dtype_named(name: str, torch: bool = False) -> str | None:
    return (torch and _TORCH_DTYPES.get(name)) or _DTYPES.get(name)


def dtype_of(value: Value) -> str | None:
    if isinstance(value, External):
        return dtype_named(value.name.rpartition(".")[2], value.name.startswith("torch."))
    return dtype_named((text(value) or "").rpartition(".")[2])


def passed(call: Call, array: A, **changes: Any) -> A:
    """The same data after a call that only moves it."""
    return replace(array, trail=call.passing(array), **changes)


def plain(call: Call, array: Array, **changes: Any) -> Array:
    """New values computed from an array: neither labels nor scores any more."""
    backend = backend_of(call) if array.backend == "python" and call.path else array.backend
    return Array(**array.common(trail=call.step("", array), dtype=None, backend=backend) | changes)


def subset(call: Call, array: A, by_value: bool = False, **changes: Any) -> A:
    """Some of the rows. A selection by value may lose whole classes."""
    if isinstance(array, Labels):
        whole = integer(array.shape.rows) or array.drawn_from
        changes = {"complete": False, "listing": None, "blank": None, "drawn_from": whole} | changes
        changes.setdefault("exact", array.exact and not by_value)
    part = passed(call, array, **{"shape": array.shape.with_rows(None), "order": None} | changes)
    part.trail.note = SUBSET
    return part


def settled(labels: Labels) -> Labels:
    """0s and 1s are class indices only in a single column. In more, they may be one-hot or multi-hot rows."""
    if labels.form not in (Form.INDEX, Form.FLAGS) or labels.low is None or labels.high is None:
        return labels
    flags = labels.low >= 0 and labels.high <= 1 and not labels.shape.is_column
    return replace(labels, form=Form.FLAGS if flags else Form.INDEX)


def axis_of(call: Call, position: int | None, default: int | None = None) -> int | None:
    given = call.given(position, "axis", "dim")
    return integer(given.value) if given else default


def in_new_order(array: A, mixed: bool) -> A:
    """For an array with a step of its own."""
    array.trail.reorders = True
    made = replace(array, order=None)
    return replace(made, mixed=mixed, listing=None) if isinstance(made, Labels) else made


def without_classes(array: Array) -> Array:
    """A part of the class axis is neither a one-hot row nor a row of scores."""
    if isinstance(array, Scores):
        return replace(array, class_axis=None)
    return array.formless() if isinstance(array, Labels) and array.is_rows else array


def adopted(call: Call, array: A) -> A:
    """An array as the library of the call holds it."""
    backend = backend_of(call, array.backend)
    return replace(
        array, backend=backend, dtype=native(array.dtype, backend) if array.backend == "python" else array.dtype
    )


def python_type(array: Array) -> str | None:
    """Python has one type of integer and one of float."""
    return "float64" if array.floating else "int64" if "int" in (array.dtype or "") else array.dtype


def native(dtype: str | None, backend: Backend | None) -> str | None:
    """The type that a library gives to Python's numbers, which NumPy holds in 64 bits."""
    if dtype == "float64" and backend in ("torch", "tensorflow"):
        return "float32"
    return "int32" if "int" in (dtype or "") and backend == "tensorflow" else dtype
