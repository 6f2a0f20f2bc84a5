"""Index encoders: class ids in, one-hot rows out."""

from __future__ import annotations

from onehot_lint.facts.arrays import ENCODED, Array, Backend, Form, Labels
from onehot_lint.facts.events import IndexEncoded
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.creation import dtype_given
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.registry import library
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Unknown, Value, replace
from onehot_lint.values.scalars import Const, integer, is_none
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Recipe


def encode(
    call: Call,
    encoder: str,
    source: Arg,
    width: Arg | None,
    dtype: str | None,
    backend: Backend | None,
    inferred: bool = False,
) -> Labels:
    given, ids = as_array(call, source.value), as_labels(call, source.value)
    if ids.is_rows and _is_guarded(call, source.value):
        # This branch is for other labels than these, so it gives them as they are.
        return passed(call, ids)
    shape = _without_last_one(ids) if encoder == "to_categorical" else ids.shape
    columns = width.value if width and not inferred else _inferred_width(call, ids)
    known = ids if ids.form is Form.INDEX else Labels(**ids.common())
    result = replace(
        known,
        trail=call.step(f"{ENCODED} {encoder}", given),
        shape=shape.appended(columns),
        dtype=dtype,
        backend=backend,
        form=Form.ONE_HOT,
        listing=None,
        several=None,
        blank=None,
    )
    event = IndexEncoded(call.site, encoder, source, given, result, width, inferred, call.flow.repeating > 0, call.path)
    event.result = result = replace(result, encoding=event)
    if inferred:
        columns.trail.recipe = Recipe("{}.shape[-1]", result)
    call.emit(event)
    if encoder != "np.eye":
        _learn_from_use(call, source.value, ids)
    return result


def spread_by_hand(call: Call, name: str, ids: Value, rows: Array) -> None:
    """The call does more than encode, so no fix may drop it, and its rows do not point back to it."""
    width = rows.shape.last
    if width is not None:
        made_at = width.trail.site
        given = Arg(width, made_at) if structure.is_operation(made_at.node) else Arg(width)
    else:
        given = Arg(call.unknown())
    repeated = call.flow.repeating > 0
    call.emit(IndexEncoded(call.site, name, Arg(ids), as_array(call, ids), rows, given, repeated=repeated))


def _is_guarded(call: Call, source: Value) -> bool:
    """Whether the call is under a test that could not be decided, in code that has looked at the labels."""
    flow, frame = call.flow, call.site.frame
    if not flow.forks and not flow.activation.returned:
        return False
    frames = (use.site.frame for use in source.trail.uses if not use.action.endswith("print"))
    return any(each is frame or (each.caller and each.caller.frame is frame) for each in frames)


def _without_last_one(ids: Labels) -> Shape:
    """`to_categorical` drops a last axis of one, so an unknown last axis leaves the rank unknown."""
    shape = ids.shape
    if shape.rank == 1 or not shape.dims:
        return shape
    if integer(shape.last) == 1:
        return shape.without(-1)
    return shape if shape.last is not None or ids.is_rows or ids.form is Form.ID_LISTS else UNKNOWN_SHAPE


def _inferred_width(call: Call, ids: Labels) -> Value:
    if ids.form is Form.INDEX and ids.complete and ids.high is not None:
        return computed_from(Const(ids.high + 1, call.site), ids)
    return call.unknown("a width that depends on the data")


def _learn_from_use(call: Call, source: Value, ids: Labels) -> None:
    """What is given to an index encoder holds indices, unless it is known not to."""
    if isinstance(source, Unknown) or (type(source) in (Array, Labels) and ids.form is None and ids.blank is None):
        call.revise(source, replace(ids.formless(), form=Form.INDEX, trail=source.trail))


@library.function("keras.to_categorical")
def to_categorical(call: Call) -> Value | None:
    source, width = call.arg(0, "x", "y"), call.arg(1, "num_classes", "nb_classes")
    if source is None:
        return None
    call.allow_hidden()
    if width is None and call.partial:
        width = Arg(call.unknown())
    inferred = width is None or is_none(width.value) or integer(width.value) == 0
    backend = as_array(call, source.value).backend
    dtype = dtype_given(call, 2, "float")
    return encode(
        call, "to_categorical", source, width, dtype, backend if backend == "tensorflow" else "numpy", inferred
    )


@library.function("tensorflow.one_hot", "keras.ops.one_hot")
def tensor_one_hot(call: Call) -> Value | None:
    source, width = call.arg(0, "indices", "x"), call.arg(1, "depth", "num_classes")
    if source is None or width is None or integer(call.option(None, "axis", -1)) != -1:
        return None
    return encode(call, "tf.one_hot", source, width, dtype_given(call, None, "float32"), "tensorflow")


@library.function("torch.nn.functional.one_hot")
def torch_one_hot(call: Call) -> Value | None:
    source, width = call.arg(0, "input", "tensor"), call.arg(1, "num_classes")
    if source is None:
        return None
    inferred = width is None or integer(width.value) == -1
    return encode(call, "F.one_hot", source, width, "int64", "torch", inferred)
