"""The layers of `torch.nn` as objects: how they are made, called and changed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Array, Scores
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.parts import is_setting
from onehot_lint.libraries.arrays.patterns import ByPattern
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torch.hooks import REGISTRATIONS, hooked, register_on
from onehot_lint.libraries.torch.state import LAYER
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.objects import Instance, Stateful
from onehot_lint.values.scalars import Const, flag, text
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Site

_CHANGED, _NEW_WEIGHT, _NEW_SIZE = "<changed>", "<new weight>", "<new size>"


class Layer(Stateful):
    """A layer is the call that made it."""

    kinds = (LAYER,)
    has_identity = True

    def __init__(self, made: Call) -> None:
        self.made, self.name, self.trail = made, made.short_name, made.step("")
        self.state = Instance(made.site, ())
        """Its hooks, and the attributes that the program has written."""

    def signature(self) -> Hashable:
        return self.made.site.place

    def deep_copy(self, copied: Callable[[Value], Value]) -> Value:
        return replace(self, state=copied(self.state))  # type: ignore[type-var]


class Run(NamedTuple):
    """One run of a layer."""

    call: Call
    made: Call
    array: Array
    place: Site
    """The call of the layer, or where a `Sequential` lists it."""
    operand: Site | None
    resized: bool
    """It was given another weight, which may have another shape."""


EFFECTS = ByPattern[Callable[[Run], Value]]()


@library.family("torch.nn")
def layer(call: Call) -> Value | None:
    # Its arguments are read when it runs, by an effect that allows for hidden ones.
    call.ignore_others()
    return Layer(call) if call.short_name[0].isupper() and "Parameter" not in call.short_name else None


@library.attribute(LAYER, "out_features", "in_features")
def features(call: Call) -> Value | None:
    assert isinstance(call.first, Layer)
    is_as_made = call.first.name == "Linear" and _NEW_SIZE not in call.first.state.fields
    return call.first.made.value(int(call.name == "out_features"), call.name) if is_as_made else None


@library.method(LAYER, "__setattr__")
def change(call: Call) -> Value:
    layer, name, value = call.first, text(call.value(1)), call.value(2)
    assert isinstance(layer, Layer)
    if not is_setting(name, value):
        call.write(layer.state, _NEW_WEIGHT if name == "weight" else _CHANGED, value)
    elif name in ("out_features", "out_channels"):
        call.write(layer.state, _NEW_SIZE, value)
    return Const(None)


@library.method(LAYER, "__init__")
def remake(call: Call) -> None:
    call.ignore_others()
    assert isinstance(call.first, Layer)
    call.write(call.first.state, _CHANGED, Const(True))


@library.method(LAYER, *REGISTRATIONS)
def register_hook(call: Call) -> Value:
    assert isinstance(call.first, Layer)
    return register_on(call, call.first.state)


@library.method(LAYER, "__call__", "forward")
def called(call: Call) -> Value:
    assert isinstance(call.first, Layer)
    given = call.arg(1, "input", "src", "query") or Arg(call.unknown())
    # Masks, states and the like change no shape.
    call.ignore_others()
    return (_forward if call.name == "forward" else apply)(call, call.first, given, call.site)


def apply(call: Call, layer: Layer, given: Arg, place: Site) -> Value:
    return hooked(call, layer.state, [given], lambda args: _forward(call, layer, args[0], place))


def _forward(call: Call, layer: Layer, given: Arg, place: Site) -> Value:
    effect = EFFECTS.find(layer.name)
    if effect is None:
        return layer.made.unknown(f"the layer {layer.name} is not modelled")
    if _CHANGED in layer.state.fields:
        return layer.made.unknown("a layer that was changed after it was made")
    array = replace(as_array(call, given.value), backend="torch")
    run = Run(call, layer.made, array, place, given.site if given.written else None, _is_resized(layer))
    made = computed_from(effect(run), layer)
    if isinstance(given.value, Scores) and isinstance(made, Scores) and _bounds_in_place(layer):
        call.revise(given.value, passed(call, made))
    return made


def _bounds_in_place(layer: Layer) -> bool:
    """These can turn the logits that they are given into probabilities."""
    position = {"Hardsigmoid": 0, "Hardtanh": 2}.get(layer.name)
    return position is not None and flag(layer.made.option(position, "inplace", False)) is not False


def _is_resized(layer: Layer) -> bool:
    """New data is taken to have the old shape, unless it was joined from parts or comes with a new size."""
    written = layer.state.fields
    weight = layer.trail.memory and layer.trail.memory.fields.get("{}.weight")
    data = weight.trail.memory.fields.get("stored .data") if weight and weight.trail.memory else None
    if data is None or _NEW_WEIGHT in written:
        return _NEW_WEIGHT in written
    steps = (data.trail, *data.trail.parents)
    return _NEW_SIZE in written or any(uses.name_of(step.site) in ("cat", "concat", "vstack") for step in steps)
