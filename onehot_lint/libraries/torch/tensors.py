"""Tensor operations that only PyTorch has."""

from __future__ import annotations

from onehot_lint.facts.arrays import FILLED, Array, Form, Labels, is_logits
from onehot_lint.facts.masks import FILLERS
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape, of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.creation import shape_of
from onehot_lint.libraries.arrays.fillers import marked
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.arrays.shaping import counts_rows, reshaped
from onehot_lint.libraries.arrays.support import axis_of, passed, plain, subset
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import stream_of, tuple_of
from onehot_lint.values.scalars import Const, flag, integer

_RNN = ("torch.nn.utils.rnn",)


@library.function("torch.is_tensor")
def is_tensor(call: Call) -> Value:
    return call.invoke(library.external("builtins.isinstance"), call.first, library.external("torch.Tensor"))


@library.method("array", "t")
def transposed(call: Call) -> Value:
    array = as_array(call, call.first)
    if array.rank == 2:
        return call.invoke(call.member(array, "permute"), *map(Const, (1, 0)))
    return passed(call, array) if array.rank == 1 else reshaped(call, array, UNKNOWN_SHAPE, None)


@library.method("array", "chunk", "split")
@library.function("torch.chunk", "torch.split")
def chunks(call: Call) -> Value | None:
    array = as_array(call, call.first)
    if array.backend != "torch":
        return None
    if not array.many or axis_of(call, 2, 0) != 0:
        call.ignore_others()
        return stream_of(call.site, view_of(array, Array(call.step("", array), backend="torch")), "tuple")
    by_value = not (isinstance(array, Labels) and array.mixed)
    size = call.value(1, "chunks", "split_size", "split_size_or_sections")
    many = not counts_rows(size, array) if call.short_name == "chunk" else integer(size) != 1
    return stream_of(call.site, view_of(array, subset(call, array, by_value, many=many, batch=True)), "tuple")


@library.method("array", "masked_fill")
def masked(call: Call) -> Value:
    call.ignore(2, "value")
    array, mask = as_array(call, call.first), as_array(call, call.value(1, "mask"))
    if _spreads(array.shape, mask.shape):
        return plain(call, array, shape=UNKNOWN_SHAPE, dtype=array.dtype, many=False)
    if is_logits(array):
        return replace(array, trail=call.step("", array))
    return marked(call, _with_filler(call, array, array.shape), call.arg(2, "value"))


def _spreads(shape: Shape, mask: Shape) -> bool:
    """The mask has more axes, or a longer one, and the result takes them."""
    pairs = zip(shape.dims[::-1], mask.dims[::-1], strict=False)
    is_longer = any(integer(size) == 1 and (integer(other) or 0) > 1 for size, other in pairs)
    return is_longer or (not shape.open and len(mask.dims) > len(shape.dims))


def _with_filler(call: Call, array: Array, shape: Shape) -> Array:
    """The filler is often the loss's `ignore_index`, so the range of the ids is no longer known."""
    made = plain(call, array, shape=shape, dtype=array.dtype, backend="torch")
    is_ids = isinstance(array, Labels) and array.form in (Form.INDEX, Form.ID_LISTS)
    return Labels(**made.common(), form=Form.INDEX) if is_ids else made


@library.method("array", "fill_")
def fill(call: Call) -> Value:
    made = _filled(call, as_array(call, call.first), call.value(1, "value"))
    call.revise(call.first, made)
    return made


@library.function("torch.full_like")
def full_like(call: Call) -> Value:
    return _filled(call, as_array(call, call.first), call.value(1, "fill_value"))


@library.method("array", "new_full")
def new_full(call: Call) -> Value:
    like = replace(as_array(call, call.first), shape=shape_of(call.value(1, "size")), many=False)
    return _filled(call, like, call.value(2, "fill_value"))


def _filled(call: Call, like: Array, fill: Value) -> Array:
    """One class says only that there are at least so many. A 0, a 1 or a filler says nothing."""
    made, number = Array(call.step(FILLED), like.shape, like.dtype, "torch", like.many, like.batch), integer(fill)
    if number is None or number < 2 or number in FILLERS or like.dtype != "int64":
        call.ignore(1, "value", "fill_value")
        return made
    return Labels(**made.common(), form=Form.INDEX, high=number, exact=True)


@library.function("torch.bernoulli")
def bernoulli(call: Call) -> Value:
    array = as_array(call, call.first)
    return plain(call, array, dtype=array.dtype)


@library.function("torch.bmm")
def batch_product(call: Call) -> Value:
    call.ignore(1, "mat2")
    return plain(call, as_array(call, call.first), shape=of_rank(3))


@library.function("pad_sequence", within=_RNN)
def pad_sequence(call: Call) -> Value:
    call.ignore(2, "padding_value", "padding_side")
    sequence = as_labels(call, call.element(call.first))
    shape = sequence.shape.with_rows(None).stacked()
    many = bool(flag(call.option(1, "batch_first", False)))
    made = replace(_with_filler(call, sequence, shape), many=many, batch=True)
    return marked(call, made, call.arg(2, "padding_value"))


@library.function("pad_packed_sequence", within=_RNN)
def unpack_sequence(call: Call) -> Value:
    call.ignore_others()
    steps = plain(call, as_array(call, call.first), shape=of_rank(3), backend="torch")
    return tuple_of(call.site, steps, call.unknown("the lengths of sequences"))


@library.function("torch.nn.Parameter")
def parameter(call: Call) -> Value | None:
    """Training changes its values, and not its shape."""
    call.ignore(1)
    given = call.value(0, "data")
    return plain(call, given, dtype=given.dtype) if isinstance(given, Array) else None


@library.function("torch.nn.functional.pad")
def pad(call: Call) -> Value | None:
    array, filler = as_array(call, call.value(0, "input")), call.given(3, "value")
    call.ignore(1, 2, "pad", "mode")
    if filler is None or integer(filler.value) not in FILLERS or array.rank is None:
        return None
    return marked(call, _with_filler(call, array, Shape((None,) * array.rank)), filler)
