"""Pooling and resizing, which change the size of an image or a signal and keep its channels."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Scores
from onehot_lint.facts.rescaling import Setting
from onehot_lint.facts.shapes import ONE, UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.pictures import blended, blends
from onehot_lint.libraries.arrays.support import passed, plain
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import unpacked
from onehot_lint.values.scalars import flag, integer

_FUNCTIONAL = ("torch.nn.functional",)
_POOLS = [f"{style}{kind}_pool{axes}d" for style in ("", "adaptive_") for kind in ("max", "avg") for axes in "123"]


def resampled(call: Call, array: Array, axes: int, size: Value | None, averages: bool) -> Array:
    """`size` is the output size of an adaptive pooling. Logits stay logits, and averaged probabilities stay such."""
    to_one = size is not None and all(integer(each) == 1 for each in unpacked(size) or [size])
    # With no axis for the channels, the samples are taken for them.
    leading = array.shape.dims[:-axes] if array.rank else (None,)
    shape = Shape((*leading, *[ONE if to_one else None] * axes), array.shape.open)
    if not isinstance(array, Scores) or array.class_axis != -axes - 1:
        return plain(call, array, shape=shape)
    keeps_kind = array.activation == "linear" or (averages and array.is_probabilities)
    return passed(call, array, shape=shape) if keeps_kind else plain(call, array, shape=shape)


def interpolated(call: Call, array: Array) -> Array:
    if array.rank is None or array.rank < 3:
        return plain(call, array, shape=UNKNOWN_SHAPE)
    return resampled(call, array, array.rank - 2, None, averages=True)


@library.function(*_POOLS, within=_FUNCTIONAL)
def pool(call: Call) -> Value | None:
    name = call.short_name
    size = call.value(1, "output_size") if name.startswith("adaptive") else None
    if "max" in name and flag(call.option(2 if size else 6, "return_indices", False)) is not False:
        return None
    call.ignore_others()
    return resampled(call, as_array(call, call.value(0, "input")), int(name[-2]), size, averages="avg" in name)


@library.function("interpolate", "upsample", within=_FUNCTIONAL)
def interpolate(call: Call) -> Value:
    call.ignore_others()
    source, mode = call.arg(0, "input"), call.given(3, "mode")
    made = interpolated(call, as_array(call, call.value(0, "input")))
    if source and mode and blends(mode.value) and not isinstance(made, Scores):
        spare = tuple(arg.site for arg in (call.arg(4, "align_corners"), call.arg(6, "antialias")) if arg)
        blended(call, call.site, source, made.trail, Setting("mode", mode, "'nearest'", spare))
    return made
