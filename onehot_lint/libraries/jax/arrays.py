"""`jax.numpy`, which is NumPy on arrays that never change, and the moves between devices."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.arrays.trees import each_array_in, each_leaf, only_moves
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, replace
from onehot_lint.values.objects import Instance

_NARROWED: dict[str | None, str] = {"int64": "int32", "float64": "float32"}
_UNLIKE_NUMPY = frozenset({"put", "place", "put_along_axis", "fill_diagonal", "load"})
_SYNONYMS = {"dot": "matmul", "permute_dims": "transpose"}
_INDEXER, _INDEXED = "jax.indexer", "jax.indexed"

library.trusted.add("jax")
library.respell("jax.", (r"^jax\.numpy\.newaxis$", "numpy.newaxis"))


def on_device(array: Array) -> Array:
    return replace(array, backend="jax", dtype=_NARROWED.get(array.dtype, array.dtype))


def as_numpy_does(call: Call, name: str, args: list[Arg]) -> Value | None:
    model = library.functions.get(f"numpy.{name}")
    twin = call.derived(args)
    twin.name = f"numpy.{name}"
    made = model and model(twin)
    return made and each_array_in(call, made, on_device)


@library.family("jax.numpy")
def numpy_function(call: Call) -> Value | None:
    name = _SYNONYMS.get(call.short_name, call.short_name)
    return None if name in _UNLIKE_NUMPY else as_numpy_does(call, name, call.args)


@library.function("jax.device_put", "jax.lax.stop_gradient", "jax.lax.with_sharding_constraint")
def put(call: Call) -> Value:
    call.ignore_others()
    return each_array_in(call, call.first, lambda array: on_device(passed(call, array)))


@library.function("jax.device_get")
def get(call: Call) -> Value:
    return each_array_in(call, call.first, lambda array: passed(call, array, backend="numpy"))


@library.method("array", "block_until_ready")
def when_ready(call: Call) -> Value:
    return passed(call, as_array(call, call.first))


@library.function("jax.tree.map", "jax.tree_util.tree_map", "jax.tree_map")
def tree_map(call: Call) -> Value | None:
    function, tree = call.value(0, "f"), call.value(1, "tree")
    if isinstance(tree, Unknown):
        return None
    others = [call.unknown("a leaf of another tree") for _ in call.rest(2)]

    def mapped(leaf: Value) -> Value:
        if isinstance(leaf, Array):
            return call.invoke(function, leaf, *others)
        # The leaves of a layer are its weights, so it is still that layer.
        return leaf if leaf.has_identity else call.unknown("a leaf of a tree")

    return each_leaf(call, tree, mapped)


@library.attribute("array", "at")
def indexer(call: Call) -> Value | None:
    array = as_array(call, call.first)
    return Instance(call.site, (_INDEXER,), {"array": array}) if array.backend == "jax" else None


@library.method(_INDEXER, "__getitem__")
def indexed(call: Call) -> Value:
    index = call.value(1)
    for part in (index, *index.parts()):
        part.trail.use(call.site, "index", call.args)
    return Instance(call.site, (_INDEXED,), {"array": call.instance.fields["array"], "index": index})


@library.method(_INDEXED, "set")
def with_values(call: Call) -> Value | None:
    """A write to a copy."""
    fields, values = call.instance.fields, call.arg(1, "values")
    if values is None:
        return None
    copy = passed(call, as_array(call, fields["array"]))
    only_moves(call)
    return call.flow.special(copy, "__setitem__", call.site, [Arg(copy), Arg(fields["index"]), values])
