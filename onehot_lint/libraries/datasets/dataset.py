"""A data set as its columns, and the rows, batches and columns that a program reads from it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, VECTOR
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.indexing import element
from onehot_lint.libraries.arrays.records import ROW, as_tensor, hides_no_labels, record
from onehot_lint.libraries.arrays.subscripts import is_whole
from onehot_lint.libraries.arrays.support import passed, python_type, subset
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, current, join, joined_trail, replace
from onehot_lint.values.containers import OTHER_VALUES, Dict, Items, Seq, Slice, stream_of
from onehot_lint.values.scalars import Const, Scalar, is_none, present, text
from onehot_lint.values.trail import NO_TRAIL, NOWHERE, Site, Step

DATASET, SPLITS = "datasets.dataset", "datasets.splits"
_FORMATS = {"torch": "torch", "pt": "torch", "pytorch": "torch", "numpy": "numpy", "np": "numpy", "python": "python"}


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Value):
    kinds = (DATASET,)
    trail: Step = NO_TRAIL
    columns: Mapping[Hashable, Array] = field(default_factory=dict)
    closed: bool = False
    """It has no other columns."""
    flat: bool = False
    """Each cell of its other columns holds one value."""
    features: Mapping[Hashable, Value] = field(default_factory=dict)
    """The declared types of some columns."""
    sites: Mapping[Hashable, Site] = field(default_factory=dict)
    """Where a fix can rewrite a column's values, and so its type."""
    format: str | None = "python"
    """None for one that is not followed, such as pandas."""
    transform: Value | None = None

    def parts(self) -> Iterable[Value]:
        return self.columns.values()

    def signature(self) -> Hashable:
        return Dataset, tuple(column.signature() for column in self.columns.values())

    def merge(self, other: Value) -> Value | None:
        if not isinstance(other, Dataset):
            return None
        trail = joined_trail(self, other)
        columns = {name: _either(trail, self, other, name) for name in {**self.columns, **other.columns}}
        return Dataset(
            trail,
            columns,
            self.closed and other.closed and self.columns.keys() == other.columns.keys(),
            self.flat and other.flat,
            {name: each for name, each in self.features.items() if other.features.get(name) is each},
            format=self.format if self.format == other.format and self.transform is other.transform else None,
            transform=self.transform,
        )


def _either(trail: Step, first: Dataset, second: Dataset, name: Hashable) -> Array:
    joined = join(first.columns.get(name, Array(trail)), second.columns.get(name, Array(trail)))
    return joined if isinstance(joined, Array) else Array(trail)


def splits_of(call: Call, named: Mapping[Hashable, Value], others: Value | None = None) -> Dict:
    made = Dict(call.site, {name: Arg(each) for name, each in named.items()})
    made.kinds = (SPLITS, "dict")  # type: ignore[assignment]
    if others:
        made.fields[OTHER_VALUES] = others
    return made


def on_each_split(*names: str) -> Callable[[Callable[[Call, Dataset], Value | None]], None]:
    """Model a method of a data set, and the one of a `DatasetDict` that applies it to every split."""

    def register(model: Callable[[Call, Dataset], Value | None]) -> None:
        def apply(call: Call, value: Value) -> Value:
            data = current(value)
            return (isinstance(data, Dataset) and model(call, data)) or call.unknown()

        @library.method(DATASET, *names)
        @library.method(SPLITS, *names)
        def handler(call: Call) -> Value:
            whole = call.first
            if not isinstance(whole, Dict):
                return apply(call, whole)
            others = whole.fields.get(OTHER_VALUES)
            named = {name: apply(call, arg.value) for name, arg in whole.entries.items()}
            return splits_of(call, named, others and apply(call, others))

    return register


def stored(call: Call, value: Value) -> Array:
    """Values for all rows, as they come back from Arrow: Python's own numbers and lists."""
    array = as_array(call, value)
    dtype = python_type(array)
    return passed(call, array, backend="python", dtype=dtype, many=True, batch=False, shape=array.shape.with_rows(None))


def as_written(given: Arg, values: Array) -> Array:
    """With a step at the place of the column, which tells a fix there whom else it reaches."""
    return replace(values, trail=Step(given.site, "", (values.trail,), passes=True)) if given.written else values


def changed(call: Call, data: Dataset, **changes: object) -> Dataset:
    """The columns get a step here, so that handing them on does not count as reading them."""
    made = replace(data, trail=call.passing(data), **changes)  # type: ignore[arg-type]
    call.passing(*data.columns.values())
    return made


def some_rows(call: Call, data: Dataset, by_value: Callable[[Hashable], bool] = lambda _: False) -> Dataset:
    columns = {name: subset(call, held, by_value(name)) for name, held in data.columns.items()}
    return changed(call, data, columns=columns)


def column(call: Call, data: Dataset, name: str) -> Array:
    if name in data.columns:
        return data.columns[name]
    cells = data.trail.remembered().fields
    unseen = Array(call.step("", data), VECTOR if data.flat else UNKNOWN_SHAPE, None, "python", True, column=name)
    made = cells.setdefault(("column", name), Labels(**unseen.common(), form=Form.COLUMN) if data.flat else unseen)
    assert isinstance(made, Array)
    return made


def _formatted(call: Call, data: Dataset, array: Array) -> Value:
    if not isinstance(array, Labels) and array.rank is None and array.dtype is None:
        return Unknown(call.site, "", (array.trail,), passes=True)
    if data.format == "python" or array.dtype == "str":
        return passed(call, array)
    tensor = as_tensor(call, array)
    return tensor if data.format == "torch" else replace(tensor, backend="numpy")


def _of_batch(call: Call, array: Array) -> Array:
    return replace(subset(call, array), batch=True)


def rows(call: Call, data: Dataset, batched: bool) -> Value:
    """Some row, or some batch of rows: a new dict each time, which the program may write to."""
    if data.format is None:
        return Unknown(call.site, "a format that is not modelled", tuple(each.trail for each in data.parts()), True)
    if data.transform is not None:
        return _transformed(call, data, data.transform, batched)
    part = _of_batch if batched else element
    entries = {
        name: Arg(_formatted(call, data, part(call, held)), data.sites.get(name, NOWHERE))
        for name, held in data.columns.items()
    }
    return record(call, entries, data.closed, kind=ROW)


def _transformed(call: Call, data: Dataset, transform: Value, batched: bool) -> Value:
    """It always gets a batch, and what it gives is all that is left of the row."""
    with call.flow.repeatedly():
        batch = present(call.invoke(transform, rows(call, replace(data, transform=None), True)))
    if batched or not isinstance(batch, Dict) or not batch.certain or not hides_no_labels(batch):
        return batch if batched else call.unknown("what a transform gives")
    entries = {name: Arg(call.element(arg.value)) for name, arg in batch.entries.items()}
    return record(call, entries, batch.complete)


def _receiver(call: Call) -> Dataset:
    assert isinstance(call.first, Dataset)
    return call.first


@library.method(DATASET, "__iter__")
def iterate(call: Call) -> Value:
    return stream_of(call.site, rows(call, _receiver(call), batched=False))


@library.method(DATASET, "__getitem__")
def get(call: Call) -> Value | None:
    data, key = _receiver(call), call.value(1)
    call.passing(data)
    if name := text(key):
        is_plain = data.format is not None and data.transform is None
        return _formatted(call, data, column(call, data, name)) if is_plain else None
    if isinstance(key, Slice | Seq):
        return rows(call, some_rows(call, data, lambda _: not is_whole(key)), batched=True)
    if isinstance(key, Scalar) and key.type is int:
        return rows(call, data, batched=False)
    if isinstance(key, Const):
        return rows(call, some_rows(call, data, lambda _: True), batched=False)
    return None


@library.attribute(DATASET, "column_names")
def column_names(call: Call) -> Value:
    data = _receiver(call)
    made = call.invoke(
        library.external("builtins.list"), record(call, dict.fromkeys(data.columns, Arg(data)), data.closed)
    )
    made.trail.remembered().fields[DATASET] = data
    return made


def names_in(value: Value) -> set[Hashable] | None:
    """The known columns that an argument names."""
    value = present(value)
    if is_none(value):
        return set()
    source = value.trail.memory and value.trail.memory.fields.get(DATASET)
    if isinstance(source, Dataset) and isinstance(value, Seq) and not value.history:
        return set(source.columns)
    listed = value.items if isinstance(value, Seq) else Items([value])
    names: set[Hashable] = {text(current(each)) for each in listed.tail}
    return names if listed.rest is None and None not in names else None


def _formatting(call: Call, data: Dataset) -> Dataset:
    if call.name.endswith("_transform"):
        call.parameters("transform columns output_all_columns", 1)
        given = call.given(None, "transform")
        made = changed(call, data, transform=given and given.value, format="python")
    else:
        call.parameters("type columns output_all_columns", 1)
        call.ignore("device")
        given = call.given(None, "type")
        made = changed(call, data, transform=None, format=_FORMATS.get(text(given.value) or "") if given else "python")
    call.ignore("output_all_columns")
    # A column that is left out is hidden, or stays as Python's.
    shown = call.given(None, "columns")
    names = names_in(shown.value) if shown else None
    return replace(made, format=None) if shown and (names is None or _leaves_out_labels(data, names)) else made


def _leaves_out_labels(data: Dataset, names: set[Hashable]) -> bool:
    return not names.issuperset(data.columns.keys() & {"label", "labels"})


on_each_split("with_format", "with_transform")(_formatting)


@on_each_split("set_format", "set_transform", "reset_format")
def set_format(call: Call, data: Dataset) -> Value:
    call.revise(data, _formatting(call, data))
    return Const(None)
