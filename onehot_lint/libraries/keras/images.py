"""TensorFlow's decoders and its resizing, as far as they bear on a mask."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.rescaling import Setting
from onehot_lint.facts.shapes import ONE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.creation import dtype_given
from onehot_lint.libraries.arrays.pictures import blended, blends
from onehot_lint.libraries.arrays.support import passed, plain
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import integer


@library.function("decode_png", "decode_bmp", within=("tensorflow.io", "tensorflow.image"))
def decoded(call: Call) -> Value | None:
    call.ignore(0, "contents")
    if integer(call.value(1, "channels")) != 1:
        return None
    trail, shape = call.step("a picture with one channel"), Shape((None, None, ONE))
    return Labels(trail, shape, dtype_given(call, 2, "uint8"), "tensorflow", form=Form.COLUMN)


@library.function("tensorflow.image.resize")
def resized(call: Call) -> Value | None:
    call.ignore(1, "size", "preserve_aspect_ratio", "antialias")
    source, method = call.given(0, "images"), call.given(2, "method")
    array, mixes = source and source.value, blends(method.value) if method else True
    if source is None or not isinstance(array, Array) or array.rank not in (3, 4) or mixes is None:
        return None
    shape = Shape((*array.shape.dims[:-3], None, None, array.shape.last))
    if not mixes:
        return passed(call, array, shape=shape, backend="tensorflow")
    made = plain(call, array, shape=shape, dtype="float32", backend="tensorflow")
    blended(call, call.site, source, made.trail, Setting("method", method, '"nearest"'))
    return made
