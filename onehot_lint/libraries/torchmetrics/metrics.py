"""Metrics as classes, as functions and in collections."""

from __future__ import annotations

from collections import defaultdict

from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Metric
from onehot_lint.facts.measures import Row
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.measuring import as_called, options_of
from onehot_lint.libraries.arrays.objects import forget_fields, itself, read_entry
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torchmetrics.rows import METRICS
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict, Seq
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import text

METRIC, COLLECTION = "torchmetrics.metric", "torchmetrics.collection"
_SUBMODULES = r"^torchmetrics\.(?:functional\.)?(?:classification\.(?:\w+\.)?|collections\.)?(?=\w+$)"
_CLASSES: dict[str, list[Row]] = defaultdict(list)
_FUNCTIONS: dict[str, list[Row]] = defaultdict(list)
for _row in METRICS:
    _CLASSES[_row.class_name].append(_row)
    _FUNCTIONS[_row.name].append(_row)


library.respell("torchmetrics.", (_SUBMODULES, "torchmetrics."))
library.trusted.add("torchmetrics")


class TaskMetric(Metric):
    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return (METRIC,)


def _metric(call: Call, rows: list[Row], start: int) -> Metric | None:
    options = options_of(call, rows[0], start)
    task = text(options["task"].value) if "task" in options else None
    row = next((row for row in rows if row.sets.get("task") == task), None)
    return None if row is None else as_called(TaskMetric, call, row, start, options)


@library.function(*_CLASSES, within=("torchmetrics",))
def metric_object(call: Call) -> Value | None:
    return _metric(call, _CLASSES[call.short_name], 0)


@library.function(*_FUNCTIONS, within=("torchmetrics",))
def functional(call: Call) -> None:
    if metric := _metric(call, _FUNCTIONS[call.short_name], 2):
        _report(call, metric, 0)


@library.method(METRIC, "__call__", "forward", "update")
def measured(call: Call) -> None:
    _report(call, call.first, 1)


def _report(call: Call, metric: Value, start: int) -> None:
    output, target = call.given(start, "preds"), call.given(start + 1, "target")
    if isinstance(metric, Metric) and output and target:
        no_loss, labels = Arg(call.unknown()), as_array(call, target.value)
        call.emit(LossApplied(call.site, "torchmetrics", "metric", no_loss, target, output, labels, (metric,)))


library.method(METRIC, "to", "cuda", "cpu", "clone", "eval", "train")(itself)
library.method(COLLECTION, "to", "cuda", "cpu", "eval", "train")(itself)


@library.function("torchmetrics.ClasswiseWrapper", "torchmetrics.wrappers.ClasswiseWrapper")
def by_class(call: Call) -> Value:
    call.ignore(1, "labels", "prefix", "postfix")
    return call.value(0, "metric")


@library.function("torchmetrics.MetricCollection")
def collection(call: Call) -> Value:
    call.ignore("prefix", "postfix", "compute_groups")
    made = Instance(call.site, (COLLECTION,))
    made.fields.update(_members(call, 0))
    return made


def _members(call: Call, start: int) -> dict[str, Value]:
    """By their keys, which in a list are the names of their classes."""
    found: dict[str, Value] = {}
    for given in (arg.value for arg in call.rest(start) or filter(None, [call.given(None, "metrics")])):
        if isinstance(given, Dict):
            found |= {str(key): arg.value for key, arg in given.entries.items()}
        else:
            listed = given.parts() if isinstance(given, Seq) else [given]
            found |= {_class_name(each.row): each for each in listed if isinstance(each, Metric)}
    return found


def _class_name(row: Row) -> str:
    return str(row.sets.get("task", "")).title() + row.class_name


@library.method(COLLECTION, "add_metrics")
def add_metrics(call: Call) -> None:
    for key, member in _members(call, 1).items():
        call.write(call.instance, key, member)


@library.method(COLLECTION, "clone")
def clone(call: Call) -> Value:
    call.ignore_others()
    made = Instance(call.site, (COLLECTION,))
    made.fields.update(call.instance.fields)
    return made


library.method(COLLECTION, "__getitem__")(read_entry)


@library.method(COLLECTION, "__setitem__")
def set_member(call: Call) -> Value:
    name, given = text(call.value(1)), call.value(2)
    for key in [name] if name else list(map(str, call.instance.fields)):
        call.write(call.instance, key, given if name else call.unknown())
    return given


@library.method(COLLECTION, "pop", "clear", "__delitem__")
def drop_members(call: Call) -> None:
    forget_fields(call, "a collection that metrics were taken from")


@library.method(COLLECTION, "__call__", "forward", "update")
def all_measured(call: Call) -> None:
    for metric in list(call.instance.fields.values()):
        _report(call, metric, 1)
