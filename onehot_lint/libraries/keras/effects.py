"""What each Keras layer does to the shape and the activation of its input."""

from __future__ import annotations

import re

from onehot_lint.facts.arrays import EVERY_STEP, Activator, Array, Head, Scores, is_logits
from onehot_lint.facts.modules import LAST_STEP
from onehot_lint.facts.shapes import MATRIX, UNKNOWN_SHAPE, Shape, of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import activations
from onehot_lint.libraries.arrays.creation import shape_of
from onehot_lint.libraries.arrays.encoding import encode
from onehot_lint.libraries.arrays.shaping import reshaped
from onehot_lint.libraries.arrays.support import passed, plain, word_of
from onehot_lint.libraries.keras import lookups
from onehot_lint.libraries.keras.layers import DATA_FORMAT, EFFECTS, Layer, apply
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.objects import Function, Partial
from onehot_lint.values.scalars import flag, integer, is_none, text

_RECURRENT = "LSTM|GRU|SimpleRNN|CuDNNLSTM|CuDNNGRU"
_CONVOLUTION_ARGUMENTS = 4
"""Up to this many positional arguments, none is a convolution's activation in any version."""


def _spatial_rank(made: Call) -> int:
    """The rank of what a layer such as `Conv2D` gives: its axes, the batch and the channels."""
    return next(int(letter) for letter in made.short_name if letter.isdigit()) + 2


def _has_channels_last(made: Call, position: int) -> bool:
    order = made.option(position, "data_format", None, "dim_ordering")
    order = made.flow.disk.fields.get(DATA_FORMAT, order) if is_none(order) else order
    return is_none(order) or text(order) in ("channels_last", "tf")


def _still_logits(call: Call, array: Array, shape: Shape) -> Array:
    """A step of its own, so that no fix puts the final activation on the layer before it."""
    return replace(array, trail=call.step("", array), shape=shape)


@EFFECTS.of("Dense")
def _dense(call: Call, made: Call, array: Array) -> Scores:
    linear = _head(call, made, array, array.shape, made.arg(0, "units", "output_dim"))
    return _with_own_activation(call, made, linear, made.arg(1, "activation"))


@EFFECTS.of(r"(?:Separable)?(?:Conv|Convolution|Deconvolution)[123]D(?:Transpose)?")
def _convolution(call: Call, made: Call, array: Array) -> Scores:
    width = made.arg(0, "filters", "nb_filter") if _has_channels_last(made, _CONVOLUTION_ARGUMENTS) else None
    linear = _head(call, made, array, of_rank(_spatial_rank(made)), width)
    argument = made.arg(None, "activation")
    if argument is None and len(made.args) > _CONVOLUTION_ARGUMENTS:
        return replace(linear, activation=None)
    return _with_own_activation(call, made, linear, argument)


def _head(call: Call, made: Call, array: Array, shape: Shape, width: Arg | None) -> Scores:
    step = call.step("", array)
    step.site = made.site
    return Scores(
        step,
        shape.with_last(width.value if width else None),
        "float32",
        "tensorflow",
        array.many,
        activation="linear",
        class_axis=-1,
        head=Head(made.site, width) if width else None,
    )


def _with_own_activation(call: Call, made: Call, linear: Scores, argument: Arg | None) -> Scores:
    if argument is None:
        return replace(linear, activation=None) if made.partial else linear
    if isinstance(argument.value, Layer):
        result = apply(call, argument.value, linear)
        return result if isinstance(result, Scores) else replace(linear, activation=None)
    return _by_argument(call, made, linear, argument)


def _by_argument(call: Call, made: Call, array: Array, argument: Arg | None) -> Scores:
    kind = activations.named(call.flow.observed(argument.value, made.site)) if argument else None
    activator = Activator(made.site, "argument", argument)
    if argument and _may_resize(argument.value):
        array = plain(call, array, shape=array.shape.with_last(None))
    result = activations.activate(call, array, kind, activator, -1)
    return replace(result, activator=activator) if kind == "linear" and is_logits(array) else result


def _may_resize(activation: Value) -> bool:
    return word_of(activation) in ("glu", "crelu") or isinstance(activation, Function | Partial)


@EFFECTS.of("Activation")
def _activation(call: Call, made: Call, array: Array) -> Scores:
    return _by_argument(call, made, array, made.arg(0, "activation"))


@EFFECTS.of("Softmax")
def _softmax(call: Call, made: Call, array: Array) -> Scores:
    axis = integer(made.option(0, "axis", -1))
    return activations.activate(call, array, "softmax", Activator(made.site, "layer"), axis)


@EFFECTS.of("ReLU")
def _relu(call: Call, made: Call, array: Array) -> Scores:
    is_plain = not made.args and not made.partial and not made.keywords.keys() - {"name"}
    return activations.activate(call, array, "relu" if is_plain else None, Activator(made.site, "layer"), None)


@EFFECTS.of("Identity|Masking|InputLayer|ActivityRegularization")
def _unchanged(call: Call, made: Call, array: Array) -> Array:
    return passed(call, array)


@EFFECTS.of(r"(?:Spatial|Gaussian|Alpha)?Dropout(?:\dD)?|GaussianNoise")
def _noise(call: Call, made: Call, array: Array) -> Array:
    return _still_logits(call, array, array.shape) if is_logits(array) else passed(call, array)


@EFFECTS.of("(?:Batch|Layer|Group|Unit)Normalization")
def _normalisation(call: Call, made: Call, array: Array) -> Value | None:
    return _still_logits(call, array, array.shape) if is_logits(array) else _same_shape(call, made, array)


@EFFECTS.of(r"Normalization|Rescaling|LeakyReLU|PReLU|ELU|Random\w+")
def _same_shape(call: Call, made: Call, array: Array) -> Array:
    if not isinstance(array, Scores):
        return plain(call, array)
    return activations.activate(call, array, None, Activator(made.site, "layer"), None)


@EFFECTS.of(r"(?:(?:Max|Average|Avg)Pool(?:ing)?|UpSampling|ZeroPadding|Cropping)[123]D")
def _resampling(call: Call, made: Call, array: Array) -> Array:
    channels = array.shape.last if _has_channels_last(made, 3 if "Pool" in made.short_name else 1) else None
    return plain(call, array, shape=of_rank(_spatial_rank(made), channels))


@EFFECTS.of(r"Global\w+")
def _global_pooling(call: Call, made: Call, array: Array) -> Array | None:
    if flag(made.option(1, "keepdims", False)) is not False or not _has_channels_last(made, 0):
        return None
    shape = Shape((None, array.shape.last))
    return _still_logits(call, array, shape) if is_logits(array) else plain(call, array, shape=shape)


@EFFECTS.of("Flatten")
def _flatten(call: Call, made: Call, array: Array) -> Array:
    return passed(call, array) if array.rank == 2 else reshaped(call, array, MATRIX, None)


@EFFECTS.of("Reshape")
def _reshape(call: Call, made: Call, array: Array) -> Array:
    # A Keras loss reads the last axis as the classes, whatever it was before.
    return reshaped(
        call, array, shape_of(made.value(0, "target_shape")).stacked(), -1 if isinstance(array, Scores) else None
    )


@EFFECTS.of("Embedding")
def _embedding(call: Call, made: Call, array: Array) -> Array:
    return plain(call, array, shape=array.shape.appended(made.value(1, "output_dim")))


@EFFECTS.of("RepeatVector")
def _repeat(call: Call, made: Call, array: Array) -> Array:
    return plain(call, array, shape=of_rank(3, array.shape.last))


@EFFECTS.of(f"{_RECURRENT}|Bidirectional")
def _recurrent(call: Call, made: Call, array: Array) -> Array | None:
    cell = made.first.made if isinstance(made.first, Layer) else made
    if cell is not made and not text(made.option(1, "merge_mode", "concat")):
        return None
    every_step = flag(cell.option(None, "return_sequences", False))
    with_state = flag(cell.option(None, "return_state", False))
    if not re.fullmatch(_RECURRENT, cell.short_name) or every_step is None or with_state is not False:
        return None
    units = made.value(0, "units", "output_dim") if cell is made else None
    steps = array.shape.dim(1) if array.rank == 3 else None
    result = plain(call, array, shape=Shape((None, steps, units) if every_step else (None, units)))
    if every_step and (option := cell.arg(None, "return_sequences")) and option.written:
        result.trail.site, result.trail.note = option.site, EVERY_STEP
    elif not every_step and not cell.has("return_sequences"):
        result.trail.site, result.trail.note = cell.site, LAST_STEP
    return result


@EFFECTS.of("TimeDistributed")
def _time_distributed(call: Call, made: Call, array: Array) -> Value:
    shape = array.shape.without(1)
    if isinstance(array, Scores):
        step: Array = replace(array, shape=shape if array.rank else Shape(array.shape.dims[-1:], open=True))
    else:
        step = plain(call, array, shape=shape)
    result = call.invoke(made.value(0, "layer"), step)
    if not isinstance(result, Array):
        return result
    rank = result.rank and result.rank + 1
    shape = of_rank(rank, result.shape.last) if rank else Shape((None, None, result.shape.last), open=True)
    return passed(call, result, shape=shape)


@EFFECTS.of("Lambda")
def _lambda(call: Call, made: Call, array: Array) -> Value | None:
    return call.invoke(made.value(0, "function"), array) if is_none(made.option(3, "arguments", None)) else None


@EFFECTS.of("CategoryEncoding")
def _category_encoding(call: Call, made: Call, array: Array) -> Value | None:
    if text(made.value(1, "output_mode")) != "one_hot" or len(call.args) < 2:
        return None
    source = call.args[1]
    # A last axis of one is taken for the place of the classes.
    if array.rank != 0 and integer(array.shape.last) == 1:
        source = Arg(passed(call, array, shape=array.shape.without(-1)), source.site)
    elif (array.rank or 0) > 1 and array.shape.last is None:
        source = Arg(passed(call, array, shape=UNKNOWN_SHAPE), source.site)
    return encode(call, made.short_name, source, made.arg(0, "num_tokens"), "float32", "tensorflow")


@EFFECTS.of("StringLookup|IntegerLookup")
def _lookup(call: Call, made: Call, array: Array) -> Value | None:
    return lookups.looked_up(call, made, array)


@EFFECTS.of("TextVectorization")
def _text_vectorization(call: Call, made: Call, array: Array) -> Value | None:
    return lookups.token_ids(call, made, array)
