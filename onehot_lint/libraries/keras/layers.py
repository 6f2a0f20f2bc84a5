"""Keras layers as objects: how they are made, called and changed."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from onehot_lint.facts.arrays import Array, Scores
from onehot_lint.facts.shapes import MATRIX, UNKNOWN_SHAPE, Shape, of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import activations
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.creation import shape_of
from onehot_lint.libraries.arrays.parts import is_setting
from onehot_lint.libraries.arrays.patterns import ByPattern
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Items, Seq
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.softness import computed_from

LAYER = "keras.layer"
_CHANGED, _RESULTS = "<changed>", "<results>"
DATA_FORMAT = "keras.image_data_format"
"""Kept with the files, as Keras itself keeps it in `keras.json`."""
_WAS_CHANGED = "a layer that was changed after it was made"
_MERGES = frozenset({"add", "average", "maximum", "multiply", "subtract", "concatenate"})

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
    call.flow.heap.write(call.flow.disk, DATA_FORMAT, call.first)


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
