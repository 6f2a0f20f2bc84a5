"""Keras layers: what each does to the shape and the activation of its input."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable

from onehot_lint.facts.arrays import EVERY_STEP, Activator, Array, Head, Scores, is_logits
from onehot_lint.facts.shapes import MATRIX, UNKNOWN_SHAPE, Shape, of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import activations
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.creation import shape_of
from onehot_lint.libraries.arrays.encoding import encode
from onehot_lint.libraries.arrays.parts import is_setting
from onehot_lint.libraries.arrays.patterns import ByPattern
from onehot_lint.libraries.arrays.shaping import reshaped
from onehot_lint.libraries.arrays.support import passed, plain, word_of
from onehot_lint.libraries.keras import lookups
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Items, Seq
from onehot_lint.values.objects import Function, Instance, Partial
from onehot_lint.values.scalars import Const, flag, integer, is_none, text
from onehot_lint.values.softness import computed_from

LAYER = "keras.layer"
_CHANGED, _RESULTS = "<changed>", "<results>"
_DATA_FORMAT = "keras.image_data_format"
"""Kept with the files, as Keras itself keeps it in `keras.json`."""
_WAS_CHANGED = "a layer that was changed after it was made"
_MERGES = frozenset({"add", "average", "maximum", "multiply", "subtract", "concatenate"})
_RECURRENT = "LSTM|GRU|SimpleRNN|CuDNNLSTM|CuDNNGRU"
_CONVOLUTION_ARGUMENTS = 4
"""Up to this many positional arguments, none is a convolution's activation in any version."""

Effect = Callable[[Call, Call, Array], Value | None]
"""From the call that applies a layer, the call that made it and its input, to its output."""
EFFECTS = ByPattern[Effect]()


class Layer(Value):
    """A layer is the call that made it."""

    kinds = (LAYER,)
    has_identity = True

    def __init__(self, made: Call) -> None:
        self.made, self.name, self.trail = made, made.short_name, made.step("")
        self.state = Instance(made.site, ())
        """Says whether the program has changed it, and holds what it has given so far."""

    def signature(self) -> Hashable:
        return self.made.site.place


@library.family("keras.layers")
def layer(call: Call) -> Value | None:
    # Its arguments are read when it runs, by an effect that allows for hidden ones.
    call.ignore_others()
    if call.short_name in _MERGES:
        return _merged(call, call.first, call.short_name)
    return Layer(call) if call.short_name[0].isupper() else None


@library.function("keras.Input", "keras.layers.Input")
def input_(call: Call) -> Array:
    call.ignore_others()
    shape = call.given(0, "shape")
    return Array(call.step(""), shape_of(shape.value).stacked() if shape else UNKNOWN_SHAPE, backend="tensorflow")


@library.function("set_image_data_format", "set_image_dim_ordering", within=("keras", "keras.ops"))
def set_data_format(call: Call) -> None:
    call.flow.heap.write(call.flow.disk, _DATA_FORMAT, call.first)


@library.function("keras.activations.get")
def activation_by_name(call: Call) -> Value | None:
    name = activations.named(call.first)
    return library.external(f"keras.activations.{name}") if name and name != "linear" else None


@library.method(LAYER, "__call__")
def called(call: Call) -> Value:
    assert isinstance(call.first, Layer)
    call.ignore_others()
    return apply(call, call.first, call.value(1, "inputs"))


@library.method(LAYER, "__setattr__")
def set_attribute(call: Call) -> Value:
    if not is_setting(text(call.value(1)), call.value(2)):
        change(call)
    return Const(None)


@library.method(LAYER, "set_vocabulary")
def change(call: Call) -> None:
    """A functional model runs its layers anew, so what the layer gave while the model was built no longer holds."""
    call.ignore_others()
    assert isinstance(call.first, Layer)
    state = call.first.state
    call.write(state, _CHANGED, Const(True))
    for result in state.fields.get(_RESULTS, Items()).parts():
        call.revise(result, call.unknown(_WAS_CHANGED))


def apply(call: Call, layer: Layer, value: Value) -> Value:
    if _CHANGED in layer.state.fields:
        return layer.made.unknown(_WAS_CHANGED)
    result = computed_from(_output(call, layer, value), layer)
    if isinstance(result, Scores) and call.first is layer:
        layer.state.fields[_RESULTS] = Items([*layer.state.fields.get(_RESULTS, Items()).parts(), result])
    return result


def _output(call: Call, layer: Layer, value: Value) -> Value:
    made, name = layer.made, layer.name
    if name.lower() in _MERGES:
        return _merged(call, value, name.lower())
    array = Array(value.trail) if isinstance(value, Seq) else as_array(call, value)
    effect = EFFECTS.find(name)
    result = effect(call, made, array) if effect else None
    if isinstance(result, Scores):
        given = made.arg(None, "name")
        return replace(result, name=text(given.value) if given else None, backend="tensorflow")
    return result or made.unknown(f"the layer {name} is not modelled")


def as_declared(call: Call, first: Layer, value: Value) -> Value:
    """The input of a `Sequential`. Keras ignores the shape that any other layer declares."""
    declared = _declared_input(first.made)
    if not declared or declared.open or isinstance(value, Scores):
        return value
    return Array(call.passing(value if isinstance(value, Seq) else as_array(call, value)), declared)


def _declared_input(made: Call) -> Shape | None:
    if shape := made.given(0 if made.short_name == "InputLayer" else None, "input_shape", "shape"):
        return shape_of(shape.value).stacked()
    return MATRIX if "input_dim" in made.keywords and made.short_name == "Dense" else None


def _merged(call: Call, inputs: Value, how: str) -> Array:
    arrays = [as_array(call, part) for part in call.items(inputs).parts()]
    # All but a concatenation broadcast, so a part of unknown rank may have more axes than the others.
    ranks = {array.rank for array in arrays} - ({None} if how == "concatenate" else set())
    rank = ranks.pop() if len(ranks) == 1 else None
    return Array(call.step(f"{how} of several layers", *arrays), of_rank(rank) if rank else UNKNOWN_SHAPE)


def _spatial_rank(made: Call) -> int:
    """The rank of what a layer such as `Conv2D` gives: its axes, the batch and the channels."""
    return next(int(letter) for letter in made.short_name if letter.isdigit()) + 2


def _has_channels_last(made: Call, position: int) -> bool:
    order = made.option(position, "data_format", None, "dim_ordering")
    order = made.flow.disk.fields.get(_DATA_FORMAT, order) if is_none(order) else order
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
