"""Equinox's modules, and its filtered forms of JAX's transforms."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.layers import NETWORK
from onehot_lint.libraries.arrays.support import plain
from onehot_lint.libraries.arrays.trees import each_array_in, only_moves
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import tuple_of
from onehot_lint.values.objects import Instance

_HALF, _WHOLE = "equinox.half", "<whole>"

library.trusted.add("equinox")
library.respell("equinox.", (r"^equinox\.filter_(jit|checkpoint|grad|value_and_grad|vmap|pmap)$", r"jax.\1"))
library.transforms |= {f"equinox.filter_{name}" for name in ("jacfwd", "jacrev", "hessian")}
library.base_kinds["equinox.Module"] = (NETWORK,)
library.record_makers.add("equinox.Module")


@library.function("equinox.field")
def field(call: Call) -> Value | None:
    call.ignore("static")
    given = call.arg(None, "default")
    return given and given.value


@library.function("equinox.apply_updates", "equinox.nn.inference_mode", "equinox.tree_inference")
def same_layers(call: Call) -> Value:
    only_moves(call)
    return each_array_in(call, call.first, lambda array: plain(call, array, dtype=array.dtype))


@library.function("equinox.filter", "equinox.tree_serialise_leaves", "equinox.tree_pprint")
def weights(call: Call) -> Value:
    only_moves(call)
    return call.unknown("the weights of a module")


@library.function("equinox.partition")
def partition(call: Call) -> Value:
    only_moves(call)
    return tuple_of(call.site, *(Instance(call.site, (_HALF,), {_WHOLE: call.first}) for _ in range(2)))


@library.function("equinox.combine")
def combine(call: Call) -> Value | None:
    halves = [arg.value for arg in call.args if isinstance(arg.value, Instance) and _HALF in arg.value.kinds]
    if not halves:
        return None
    only_moves(call)
    return each_array_in(call, halves[-1].fields[_WHOLE], lambda array: plain(call, array, dtype=array.dtype))
