"""A graph, which is a record of tensors, and the loaders that join several or cut one up."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.feeds import Feed
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import batch_of_rows, batched, new_batches, sample_at
from onehot_lint.libraries.arrays.objects import forget_fields, itself, read_entry, write_entry
from onehot_lint.libraries.arrays.views import view
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, current
from onehot_lint.values.objects import Instance

GRAPH, LOADER = "geometric.graph", "geometric.loader"
_LOADERS = ("torch_geometric.loader", "torch_geometric.data")
_IN_BATCHES = ("x", "y", "train_mask", "val_mask", "test_mask")

library.trusted.add("torch_geometric")
library.method(LOADER, "__iter__")(new_batches)


def graph(call: Call, fields: dict[str, Value]) -> Instance:
    return Instance(call.site, (GRAPH,), fields)


@library.function("torch_geometric.data.Data")
def new_graph(call: Call) -> Value:
    call.parameters("x edge_index edge_attr y pos")
    return graph(call, {name: arg.value for name, arg in call.named().items()})


library.method(GRAPH, "to", "cuda", "cpu", "contiguous", "pin_memory")(itself)


library.method(GRAPH, "__getitem__")(read_entry)


@library.method(GRAPH, "__setattr__", "__setitem__")
def put(call: Call) -> Value:
    return write_entry(call, forget)


@library.method(GRAPH, "apply", "apply_", "update", "update_tensor", "pop", REWIRE)
def forget(call: Call) -> None:
    forget_fields(call, "a graph that may have been changed")


def _batch(call: Call, source: Value) -> Value:
    """The rows of many graphs are joined, and those of one are sampled. Either way they keep their other axes."""
    source = current(source)
    if not isinstance(source, Instance) or GRAPH not in source.kinds:
        return call.unknown("graphs that are out of view")
    held = {name: call.read(source, name) for name in _IN_BATCHES}
    tensors = {name: each for name, each in held.items() if isinstance(each, Array) and each.backend == "torch"}
    return graph(call, {name: _joined(call, each) for name, each in tensors.items() if each.rank is not None})


def _joined(call: Call, array: Array) -> Array:
    return batched(call, array) if array.rank == 0 else batch_of_rows(call, array)


@library.function("DataLoader", within=_LOADERS)
def loader(call: Call) -> Value:
    call.parameters("dataset batch_size shuffle")
    call.ignore("batch_size", "shuffle", "follow_batch", "num_workers", "pin_memory", "drop_last", "persistent_workers")
    dataset = call.value(None, "dataset")
    return view(call, LOADER, call.step(""), [dataset], lambda call: _batch(call, sample_at(call, dataset)))


@library.function("NeighborLoader", within=_LOADERS)
def neighbours(call: Call) -> Value:
    call.parameters("data num_neighbors input_nodes")
    call.ignore("num_neighbors", "input_nodes", "batch_size", "shuffle", "num_workers", "persistent_workers")
    return Feed(LOADER, _batch(call, call.value(None, "data")), call.step(""))


@library.function("torch_geometric.data.Batch.from_data_list")
def from_list(call: Call) -> Value:
    return _batch(call, call.element(call.value(0, "data_list")))
