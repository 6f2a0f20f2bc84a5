"""The benchmark data sets, with the counts of classes that their documentation gives."""

from __future__ import annotations

from typing import Literal, NamedTuple

from onehot_lint.facts.arrays import SPLIT_MASK, Array, Form, Labels
from onehot_lint.facts.shapes import MATRIX, ONE, VECTOR, Shape
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import class_ids
from onehot_lint.libraries.arrays.subscripts import is_single
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.geometric.graphs import graph
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Slice, stream_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.softness import computed_from

DATASET, _TRANSFORM = "geometric.dataset", "geometric.transform"
_LABELS, _BENCHMARK, _SHUFFLED = "<labels>", "<benchmark>", "<shuffled>"
_SPLITS = ("train_mask", "val_mask", "test_mask")
_OF_THE_FILES = ("root", "force_reload", "use_node_attr", "use_edge_attr")
KEEPING_LABELS = (
    *("NormalizeFeatures", "ToSparseTensor", "ToUndirected", "AddSelfLoops", "ToDevice", "GCNNorm", "OneHotDegree"),
    *("Constant", "AddMetaPaths", "TargetIndegree", "LocalDegreeProfile"),
)


class Benchmark(NamedTuple):
    parameters: str
    classes: int | dict[str, int]
    """Or by its `name`, in lower case."""
    labelled: Literal["nodes", "graphs", "tags of nodes"] = "nodes"
    masks: tuple[str, ...] = ()
    node_type: str = ""
    """In a graph with several types of node: the one that has labels."""


BENCHMARKS = {
    "Planetoid": Benchmark("root name", {"cora": 7, "citeseer": 6, "pubmed": 3}, masks=_SPLITS),
    "Amazon": Benchmark("root name", {"computers": 10, "photo": 8}),
    "Coauthor": Benchmark("root name", {"cs": 15, "physics": 5}),
    "Twitch": Benchmark("root name", 2),
    "WebKB": Benchmark("root name", 5),
    "Actor": Benchmark("root", 5),
    "GitHub": Benchmark("root", 2),
    "Reddit": Benchmark("root", 41, masks=_SPLITS),
    "Flickr": Benchmark("root", 7, masks=_SPLITS),
    "KarateClub": Benchmark("transform", 4, masks=_SPLITS[:1]),
    "DBLP": Benchmark("root", 4, masks=_SPLITS, node_type="author"),
    "PPI": Benchmark("root split", 121, "tags of nodes"),
    "TUDataset": Benchmark(
        "root name",
        {"mutag": 2, "enzymes": 6, "proteins": 2, "collab": 3, "imdb-binary": 2, "reddit-binary": 2},
        "graphs",
    ),
}


@library.function(*KEEPING_LABELS, "Compose", within=("torch_geometric.transforms",))
def transform(call: Call) -> Value | None:
    steps = call.items(call.first).parts() if call.short_name == "Compose" else ()
    call.ignore_others()
    return Instance(call.site, (_TRANSFORM,)) if all(_TRANSFORM in step.kinds for step in steps) else None


@library.function(*BENCHMARKS, within=("torch_geometric.datasets",))
def benchmark(call: Call) -> Value | None:
    known = BENCHMARKS[call.short_name]
    call.parameters(known.parameters)
    call.ignore(*_OF_THE_FILES, "name", "split")
    transforms = filter(None, (call.given(None, name) for name in ("transform", "pre_transform")))
    count = _count(call, known)
    if count is None or not all(_TRANSFORM in each.value.kinds for each in transforms):
        return None
    step = call.step(f"the {call.short_name} data set")
    if known.labelled == "tags of nodes":
        labels = Labels(step, Shape((None, count)), "float32", many=True, form=Form.MULTI_HOT, low=0, high=1)
    elif known.labelled == "graphs":
        labels = replace(class_ids(step, count, Shape((ONE,))), many=False, complete=False, mixed=False)
    else:
        labels = class_ids(step, count, VECTOR)
    fields = {_LABELS: replace(labels, backend="torch"), _BENCHMARK: Const(call.short_name), "num_classes": count}
    return Instance(call.site, (DATASET,), fields)


def _count(call: Call, known: Benchmark) -> Value | None:
    if isinstance(known.classes, int):
        return Const(known.classes, call.site)
    name = call.value(None, "name")
    if count := known.classes.get((text(name) or "").lower()):
        return computed_from(Const(count, call.site), name)
    # Some other collections of graphs are for regression.
    return call.unknown("the classes of a data set whose name is not known") if known.labelled == "nodes" else None


def _one_graph(call: Call) -> Value:
    labels, known = call.read(call.instance, _LABELS), BENCHMARKS.get(text(call.instance.fields[_BENCHMARK]) or "")
    if labels is None or known is None:
        return call.unknown()
    masks = {name: Array(call.step(SPLIT_MASK), VECTOR, "bool", "torch", many=True) for name in known.masks}
    made = graph(call, {"x": Array(call.step(""), MATRIX, backend="torch", many=True), "y": labels, **masks})
    return graph(call, {known.node_type: made}) if known.node_type else made


@library.method(DATASET, "__iter__")
def iterate(call: Call) -> Value:
    made = _one_graph(call)
    if isinstance(made, Instance):
        made.is_batch = True
    return stream_of(call.site, made)


@library.method(DATASET, "__getitem__", "index_select")
def get(call: Call) -> Value:
    """The graphs of a collection may be sorted by class."""
    index, fields = call.value(1), {str(name): value for name, value in call.instance.fields.items()}
    if is_single(index):
        return _one_graph(call)
    labels = call.read(call.instance, _LABELS)
    if isinstance(labels, Labels) and not (isinstance(index, Slice) and _SHUFFLED in fields):
        fields[_LABELS] = passed(call, labels, exact=False)
    return Instance(call.site, (DATASET,), fields)


@library.method(DATASET, "shuffle")
def shuffled(call: Call) -> Value:
    fields = {str(name): value for name, value in call.instance.fields.items()}
    return Instance(call.site, (DATASET,), fields | {_SHUFFLED: Const(True)})


@library.attribute(DATASET, "data", "_data", "y")
@library.method(DATASET, REWIRE)
def forget(call: Call) -> None:
    """Whoever holds its own tensors may relabel them."""
    for name in (_BENCHMARK, "num_classes"):
        call.write(call.instance, name, call.unknown("a data set that may have been relabelled"))
