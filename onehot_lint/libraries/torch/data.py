"""Data sets and `DataLoader`."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.feeds import TORCH_DATASET, Feed
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import batched, each_array, new_batches, sample_at
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.indexing import element
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.arrays.views import view
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torch.samplers import reaches_every_class
from onehot_lint.values.base import Value, current, join_all, replace
from onehot_lint.values.containers import Items, Seq, Slice, stream_of, tuple_of
from onehot_lint.values.objects import External, Instance
from onehot_lint.values.scalars import Const, integer, is_none, text

LOADER = "torch.loader"
LOADER_PARAMETERS = (
    "dataset batch_size shuffle sampler batch_sampler num_workers collate_fn pin_memory drop_last timeout"
    " worker_init_fn multiprocessing_context generator"
)
_SCHEDULING = (
    *("shuffle", "num_workers", "drop_last", "timeout", "worker_init_fn", "multiprocessing_context", "pin_memory"),
    *("prefetch_factor", "persistent_workers", "pin_memory_device", "in_order", "generator"),
)
_DATA = ("torch.utils.data",)
_DATASET, _BATCHING = "{}.dataset", "<batching>"
_INPUTS_ONLY = ("transform", "transforms", "data", "loader", "class_to_idx", "train", "root")


@library.function("TensorDataset", within=_DATA)
def tensors(call: Call) -> Value:
    held = [arg.value for arg in call.rest()]

    def row(call: Call) -> Value:
        return tuple_of(call.site, *(element(call, replace(as_array(call, each), many=True)) for each in held))

    made = view(call, TORCH_DATASET, call.step(""), held, row)
    made.trail.remembered().fields["{}.tensors"] = tuple_of(call.site, *held)
    return made


def _sample(call: Call, dataset: Value) -> Value:
    dataset = current(dataset)
    if not isinstance(dataset, Instance) or dataset.cls is None:
        return call.element(dataset)
    bases = [base.name for base in dataset.cls.lineage if isinstance(base, External)]
    if any("Iter" in base for base in bases):
        return call.element(dataset)
    if not dataset.defines("__getitems__"):
        return sample_at(call, dataset)
    return call.unknown("a data set that fetches whole batches")


def _some(call: Call, source: Value, by_value: bool) -> Feed:
    def sample(call: Call) -> Value:
        item = _sample(call, source)
        return item.selected() if by_value else item

    return _over(source, view(call, TORCH_DATASET, call.passing(source), [source], sample))


@library.function("Subset", within=_DATA)
def subset(call: Call) -> Value:
    is_drawn = as_labels(call, call.value(1, "indices")).are_shuffled_positions
    return _some(call, call.value(0, "dataset"), by_value=not is_drawn)


@library.function("random_split", within=_DATA)
def random_split(call: Call) -> Value:
    call.ignore_others()
    return stream_of(call.site, _some(call, call.value(0, "dataset"), by_value=False), "list")


@library.function("ConcatDataset", within=_DATA)
def concatenated(call: Call) -> Value:
    parts = list(call.items(call.first).parts())

    def sample(call: Call) -> Value:
        return join_all(_sample(call, part) for part in parts) or call.unknown()

    return view(call, TORCH_DATASET, call.step(""), parts, sample)


@library.method(TORCH_DATASET, "__getitem__")
def get(call: Call) -> Value | None:
    """A slice or a list of positions gives a `TensorDataset`'s rows as a batch."""
    index = call.value(1)
    is_several = isinstance(index, Slice | Seq) or (isinstance(index, Array) and index.rank != 0)
    return None if is_several else call.element(call.first)


@library.method(TORCH_DATASET, "__setattr__")
def relabel(call: Call) -> Value:
    """Assigning `targets`, `tensors` or `indices` may drop or renumber classes."""
    if text(call.value(1)) not in _INPUTS_ONLY:
        memory, why = call.first.trail.remembered(), "a data set that is changed in place"
        for attribute in [key for key in memory.fields if str(key).startswith("{}.")]:
            call.flow.heap.write(memory, attribute, call.unknown(why))
        call.revise(call.first, Feed(TORCH_DATASET, call.unknown(why), call.step("")))
    return Const(None)


class Batching(Value):
    """How a loader makes a batch of samples."""

    def __init__(self, call: Call) -> None:
        self.dataset, self.size = call.value(None, "dataset"), call.option(None, "batch_size", 1)
        sampler = call.given(None, "sampler")
        is_fair = sampler is None or reaches_every_class(call, sampler.value, self.dataset)
        self.is_sampled = not is_fair or call.has("batch_sampler")
        self.stacks = not is_none(self.size) or call.given(None, "batch_sampler") is not None
        self.many = integer(self.size) != 1 or call.given(None, "batch_sampler") is not None

    def batch(self, call: Call, collate: Value | None) -> Value:
        if self.is_sampled and not self.stacks:
            return call.unknown("a sampler that may give a list of positions at a time")
        item = _sample(call, self.dataset)
        item = item.selected() if self.is_sampled else item
        if collate is not None and getattr(collate, "name", None) != "torch.utils.data.default_collate":
            with call.flow.repeatedly():
                return call.invoke(collate, stream_of(call.site, item, "list") if self.stacks else item)
        if not self.stacks:
            return each_array(call, item, lambda array: _converted(call, array))
        return _stacked(call, item, self.many)

    def loader(self, call: Call, collate: Value | None) -> Feed:
        held = [self.dataset, *filter(None, [collate])]
        return view(call, LOADER, call.step(""), held, lambda call: self.batch(call, collate))


@library.function("DataLoader", within=_DATA)
def loader(call: Call) -> Value:
    call.parameters(LOADER_PARAMETERS)
    call.ignore(*_SCHEDULING, "batch_size", "sampler", "batch_sampler")
    batching, collate = Batching(call), call.given(None, "collate_fn")
    made = _over(batching.dataset, batching.loader(call, collate and collate.value))
    made.trail.remembered().fields[_BATCHING] = batching
    return made


library.method(LOADER, "__iter__")(new_batches)


@library.method(LOADER, "__setattr__")
def set_option(call: Call) -> Value | None:
    name, batching = text(call.value(1)), call.first.trail.remembered().fields.get(_BATCHING)
    if name == "collate_fn" and isinstance(batching, Batching):
        call.revise(call.first, batching.loader(call, call.value(2)))
        return Const(None)
    # PyTorch refuses a new data set, sampler or batch size, and reads no other public attribute for a batch.
    return None if name is None or name == "collate_fn" or name.startswith("_") else Const(None)


@library.function("default_collate", within=_DATA)
def default_collate(call: Call) -> Value:
    return _stacked(call, call.element(call.first), many=True)


def _over(dataset: Value, made: Feed) -> Feed:
    """A loader or a subset gives back what it was made from as `.dataset`."""
    made.trail.remembered().fields[_DATASET] = dataset
    return made


def _stacked(call: Call, item: Value, many: bool) -> Value:
    if isinstance(item, Seq) and item.exact is not None:
        item = Seq("tuple", call.site, Items(item.exact))
    return each_array(call, item, lambda array: _collated(call, array, many))


def _collated(call: Call, array: Array, many: bool) -> Array:
    if array.backend == "python" and array.rank != 0:
        # A list is collated item by item, into a list of tensors.
        return Array(call.step("", array))
    return replace(batched(call, array, many), backend="torch")


def _converted(call: Call, array: Array) -> Array:
    return passed(call, array, backend="torch") if array.backend == "numpy" else array
