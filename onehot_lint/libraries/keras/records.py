"""The features of TFRecord files."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.creation import shape_of
from onehot_lint.libraries.arrays.support import dtype_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict
from onehot_lint.values.objects import Instance
from onehot_lint.values.trail import Step

FEATURE = "tf.feature"


@library.function("tensorflow.io.FixedLenFeature", "tensorflow.FixedLenFeature")
def feature(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (FEATURE,), {"shape": call.value(0, "shape"), "dtype": call.value(1, "dtype")})


@library.function("parse_single_example", "parse_example", within=("tensorflow", "tensorflow.io"))
def parse_example(call: Call) -> Value | None:
    call.ignore_others()
    features = call.value(1, "features")
    if not isinstance(features, Dict) or not features.complete:
        return None
    parsed = {key: _parsed(call, arg.value) for key, arg in features.entries.items()}
    if call.short_name == "parse_example":
        # It takes one record or a batch of them.
        parsed = {key: replace(array, shape=Shape(array.shape.dims, open=True)) for key, array in parsed.items()}
    return Dict(call.site, {key: Arg(array) for key, array in parsed.items()})


def _parsed(call: Call, spec: Value) -> Array:
    if not isinstance(spec, Instance) or spec.kinds != (FEATURE,):
        return Array(call.unknown("a feature whose shape is not fixed").trail)
    shape, dtype = shape_of(spec.fields["shape"]), dtype_of(spec.fields["dtype"])
    made = Array(Step(spec.trail.site, "a feature of each record"), shape, dtype, "tensorflow")
    if dtype is None:
        # A string feature may hold a whole serialised tensor.
        return replace(made, shape=UNKNOWN_SHAPE)
    form = (Form.COLUMN if made.floating else Form.INDEX) if shape.rank == 0 else None
    return Labels(**made.common(), form=form)
