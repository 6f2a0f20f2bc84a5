"""Its one-hot encoders, which put the classes where a mask has its one channel."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.creation import dtype_given
from onehot_lint.libraries.arrays.encoding import encode
from onehot_lint.libraries.arrays.shaping import reshaped
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict, stream_of, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer, text

TRANSFORM = "monai.transform"
_WIDTH, _KEYS, _STEPS = "<width>", "<keys>", "<steps>"


class _Width(Value):
    def __init__(self, given: Arg) -> None:
        self.given = given


def _encoded(call: Call, source: Arg, width: Arg, axis: int, dtype: str | None) -> Array:
    ids = as_array(call, source.value)
    rows = encode(call, "MONAI's one_hot", source, width, dtype, "torch")
    if ids.rank is None or ids.rank < axis:
        return reshaped(call, rows, UNKNOWN_SHAPE, None)
    dims = (*ids.shape.dims[:axis], width.value, *ids.shape.dims[axis + 1 :])
    return reshaped(call, rows, Shape(dims), axis - len(dims))


@library.function("one_hot", within=("monai.networks", "monai.networks.utils"))
def one_hot(call: Call) -> Value | None:
    source, width, axis = call.arg(0, "labels"), call.arg(1, "num_classes"), integer(call.option(3, "dim", 1))
    if source is None or width is None or axis is None or axis < 0:
        return None
    return _encoded(call, source, width, axis, dtype_given(call, 2, "float32"))


@library.function("AsDiscrete", "AsDiscreted", within=("monai.transforms",))
def as_discrete(call: Call) -> Value | None:
    """Only as an encoder. The second works on the entries of a dict."""
    width = call.given(None, "to_onehot")
    keys = {_KEYS: call.value(0, "keys")} if call.short_name.endswith("d") else {}
    if width is None or unpacked(width.value) is not None:
        return None
    return Instance(call.site, (TRANSFORM,), {_WIDTH: _Width(width), **keys})


@library.function("monai.transforms.Compose")
def composed(call: Call) -> Value | None:
    steps = call.value(0, "transforms")
    return Instance(call.site, (TRANSFORM,), {_STEPS: steps}) if unpacked(steps) else None


@library.method(TRANSFORM, "__call__")
def applied(call: Call) -> Value | None:
    fields, source = call.instance.fields, call.arg(1)
    if source is None or unpacked(source.value) is not None:
        return None
    if not isinstance(width := fields.get(_WIDTH), _Width):
        steps = unpacked(fields[_STEPS])
        for step in steps or ():
            source = Arg(call.invoke(step, source))
        return source.value if steps else None
    if _KEYS not in fields:
        return replace(_encoded(call, source, width.given, 0, "float32"), many=False)
    keys = [text(key) for key in unpacked(fields[_KEYS]) or [fields[_KEYS]]]
    entries = source.value.entries if isinstance(source.value, Dict) and source.value.complete else {}
    if not all(key in entries for key in keys):
        return None
    encoded = {key: replace(_encoded(call, entries[key], width.given, 0, "float32"), many=False) for key in keys}
    return Dict(call.site, entries | {key: Arg(rows) for key, rows in encoded.items()})


@library.function("monai.data.decollate_batch")
def decollated(call: Call) -> Value | None:
    batch = call.value(0, "batch")
    return stream_of(call.site, call.element(batch), "list") if isinstance(batch, Array) else None
