"""The modules and layers of the libraries on JAX. They are plain callables, with no hooks and no modes."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from onehot_lint.facts.arrays import Array, Head, Scores, is_logits
from onehot_lint.facts.modules import HeadApplied
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.support import passed, plain
from onehot_lint.libraries.arrays.trees import only_moves
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Items
from onehot_lint.values.objects import Instance
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Step

NETWORK = "jax.network"
"""The kind of the user's own modules."""
LAYER, CHAIN, _LINKS = "jax.layer", "jax.chain", "<links>"

Forward = Callable[[Call, Call, Array], Value]
"""From the call that runs a layer, the call that made it, and its input."""


class Layer(Instance):
    def __init__(self, made: Call, forward: Forward) -> None:
        super().__init__(made.site, (LAYER,))
        self.made, self.forward = made, forward

    def signature(self) -> Hashable:
        return self.made.site.place


def layers(module: str, *names: str) -> Callable[[Forward], Forward]:
    def register(forward: Forward) -> Forward:
        @library.function(*names, within=(module,))
        def make(call: Call) -> Value:
            # Its arguments are read when it runs.
            call.ignore_others()
            return Layer(call, forward)

        return forward

    return register


@library.method(LAYER, "__call__")
def run_layer(call: Call) -> Value | None:
    layer, given = call.first, call.arg(1, "inputs", "x")
    assert isinstance(layer, Layer)
    # Keys, masks and modes change no shape.
    call.ignore_others()
    if given is None:
        return None
    array = replace(as_array(call, given.value), backend="jax")
    return computed_from(layer.forward(call, layer.made, array), layer)


def head(call: Call, made: Call, array: Array, shape: Shape, width: Arg | None) -> Scores:
    """The output of a layer that has its units on the last axis."""
    fields = array.common(trail=Step(made.site, "", (array.trail,)), shape=shape, dtype="float", codings=frozenset())
    scores = Scores(**fields, activation="linear", class_axis=-1, head=width and Head(made.site, width))
    call.emit(HeadApplied(call.site, scores, listed=False))
    return scores


def unchanged(call: Call, _: Call, array: Array) -> Value:
    return passed(call, array)


def normalised(call: Call, _: Call, array: Array) -> Value:
    return replace(array, trail=call.step("", array)) if is_logits(array) else plain(call, array)


def chain(call: Call, links: Items) -> Instance:
    """Layers and functions that each take what the one before gives."""
    only_moves(call)
    return Instance(call.site, (CHAIN,), {_LINKS: links})


@library.method(CHAIN, "__call__")
def run_chain(call: Call) -> Value | None:
    links = call.instance.fields[_LINKS]
    call.ignore("key", "rngs")
    if not isinstance(links, Items) or len(call.args) != 2:
        return None
    given = call.value(1)
    value = given if links.rest is None else call.unknown("layers that are out of view")
    for link in links.tail:
        # A site for each link, since each reads what the one before it made.
        site = call.flow.site(call.site.node)
        value = call.flow.invoke(link, site, [Arg(value)], {})
    return value


@library.attribute(CHAIN, "layers")
def picked_apart(call: Call) -> None:
    """The list can be changed through this attribute."""
    call.write(call.instance, _LINKS, call.unknown("layers that may have been replaced"))


@library.method(NETWORK, "__init__", "train", "eval")
def keep_layers(call: Call) -> Value:
    only_moves(call)
    return call.unknown("nothing")
