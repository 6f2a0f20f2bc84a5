"""The stock head of a ready-made classifier."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Backend, Head, Scores
from onehot_lint.facts.shapes import MATRIX, Shape, of_rank
from onehot_lint.flow.escapes import FORGET, REWIRE
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.modules import MODULE, is_evaluating
from onehot_lint.libraries.arrays.parts import is_setting
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, text

_STOCK, _LOGITS = "torch.stock head", "<logits>"
_NETWORK, _HEAD_NAME = "torch.ready-made network", "<head name>"
_BEFORE_THE_HEAD = ("_forward_impl", "flatten")
"""`forward` hands a matrix to the head whatever else is replaced, and never calls an attribute that it did not have."""


def new_logits(call: Call, shape: Shape, dtype: str | None, backend: Backend, head: Head | None) -> Scores:
    """Those of a network whose layers are out of view, with the classes last."""
    return Scores(call.step(""), shape, dtype, backend, activation="linear", class_axis=-1, head=head)


def stock_head(call: Call, width: Arg | None, rank: int = 2, dtype: str | None = "float32") -> Instance:
    """A `width` that is not written anywhere is one that no fix may change."""
    shape, head = of_rank(rank, width and width.value), Head(call.site, width) if width and width.written else None
    logits = new_logits(call, shape, dtype, "torch", head)
    return Instance(call.site, (_STOCK, MODULE), {_LOGITS: logits})


@library.method(_STOCK, "forward")
def stock_output(call: Call) -> Value | None:
    logits = call.instance.fields[_LOGITS]
    if not isinstance(logits, Scores) or changed_attributes(call.instance):
        return None
    many = as_array(call, call.value(1)).many
    return replace(logits, trail=call.step("", logits), many=many, evaluating=is_evaluating(call))


def changed_attributes(model: Instance) -> list[str]:
    """The attributes that the program has written, and that are more than a setting."""
    written = ((str(name), value) for name, value in model.fields.items() if not str(name).startswith("<"))
    return [name for name, value in written if not is_setting(name, value)]


def through_head(call: Call, name: str, many: bool) -> Value:
    return call.invoke(call.read(call.instance, name) or call.unknown(), Array(call.step(""), MATRIX, many=many))


def network_with_head(call: Call, name: str, head: Value) -> Instance:
    """One that ends in whatever its attribute of this name holds."""
    return Instance(call.site, (_NETWORK, MODULE), {name: head, _HEAD_NAME: Const(name)})


@library.method(_NETWORK, "forward")
def output(call: Call) -> Value | None:
    name = text(call.instance.fields[_HEAD_NAME])
    if name is None or any(each in call.instance.fields for each in _BEFORE_THE_HEAD):
        return None
    return through_head(call, name, as_array(call, call.value(1, "x")).many)


@library.method(_NETWORK, FORGET, REWIRE)
def forget_head(call: Call) -> None:
    """Code out of view may be what replaces the stock head."""
    call.write(call.instance, _HEAD_NAME, call.unknown("a head that may have been replaced"))
