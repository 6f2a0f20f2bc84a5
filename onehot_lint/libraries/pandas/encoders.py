"""The codes and dummies that pandas makes."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array, Form, Labels, Table, split_of
from onehot_lint.facts.events import CategoryEncoded
from onehot_lint.facts.shapes import MATRIX, VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.codings import begin, codes_of, columns_of, describe_levels, record
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.reductions import class_count
from onehot_lint.libraries.arrays.support import dtype_of, passed
from onehot_lint.libraries.arrays.tables import Categorical
from onehot_lint.libraries.pandas.creation import beside
from onehot_lint.libraries.pandas.names import sort_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value, replace
from onehot_lint.values.containers import tuple_of
from onehot_lint.values.scalars import flag, integer

_INT8_LEVELS = 127


def _keeps_its_levels(column: Array) -> bool:
    """Its categories were settled before these rows were split off."""
    return isinstance(column, Categorical) and column.found_in is not split_of(column)


@library.attribute("series", "codes")
def codes(call: Call) -> Value:
    labels, event = as_labels(call, call.first), begin(call, "cat.codes", call.args[0], "codes")
    event.ordered = not isinstance(labels, Categorical) or labels.found_in is None
    event.fitted = None if _keeps_its_levels(labels) else event
    complete = isinstance(labels, Categorical) and event.fitted is not None
    count = class_count(call, labels)
    # pandas takes the narrowest type that holds the codes.
    dtype = "int8" if 0 < (integer(count) or 0) < _INT8_LEVELS else None
    return record(call, event, replace(codes_of(call, labels, count, complete), dtype=dtype))


@library.function("pandas.factorize")
@library.method("series", "factorize")
def factorize(call: Call) -> Value | None:
    if not call.args:
        return None
    labels = as_labels(call, call.first)
    call.ignore(1, "sort")
    made = replace(codes_of(call, labels, class_count(call, labels), True), shape=VECTOR, backend="numpy")
    return tuple_of(call.site, record(call, begin(call, "factorize", call.args[0], "codes"), made), call.unknown())


@library.function("pandas.get_dummies")
def get_dummies(call: Call) -> Value | None:
    source = call.arg(0, "data")
    if source is None:
        return None
    data, event = call.value(0, "data"), begin(call, "get_dummies", source, "columns")
    call.ignore(1, 2, 5, "prefix", "prefix_sep", "sparse")
    counts_gaps = flag(call.option(3, "dummy_na", False)) is not False
    drops, types = call.arg(6, "drop_first"), call.given(7, "dtype")
    event.drops_first = drops if drops and flag(drops.value) is not False else None
    dtype = dtype_of(types.value) if types else "bool"
    event.boolean = dtype == "bool"
    if isinstance(data, Table):
        return _dummy_frame(call, event, data)
    if call.given(4, "columns"):
        return _dummy_frame(call, event, beside(call, [data]))
    labels = as_labels(call, data)
    if labels.is_rows:
        return passed(call, labels)
    if labels.backend == "pandas" and labels.rank == 2 and not labels.shape.is_column:
        return None
    event.fitted = None if _keeps_its_levels(labels) else event
    made = replace(columns_of(call, labels, class_count(call, labels), dtype), backend="pandas")
    if event.drops_first or counts_gaps:
        made = Labels(**made.common(shape=MATRIX))
    return record(call, event, made)


def _dummy_frame(call: Call, event: CategoryEncoded, table: Table) -> Table:
    asked = call.given(4, "columns")
    names = tables.names_in(asked.value) if asked else _not_numbers(call, table)
    event.inputs = {name: as_array(call, tables.column(call, table, name)) for name in names or ()}
    all_known = names is not None and bool(asked or table.closed)
    if all_known and not names:
        return tables.changed(call, table)
    event.column = names[0] if names and all_known and len(names) == 1 else None
    describe_levels(event, list(event.inputs.values()))
    event.fitted = event if _depends_on_data(table, event, bool(asked)) else None

    rest = tables.some_columns(call, table) if names is None else tables.without(call, table, names)
    # Codes whose columns have no known names may be the very ones that are spread.
    loose = frozenset(each for each in rest.loose if not asked or each.output == "columns")
    made = tables.changed(call, rest, closed=False, loose=loose | {event}, fixed=False)
    event.result = made = replace(made, trail=call.step("given dummy columns here", table))
    call.emit(event)
    return made


def _not_numbers(call: Call, table: Table) -> list[Hashable]:
    known = tables.known_columns(call, table)
    return [name for name, held in known.items() if sort_of(held) not in ("number", "bool") and not held.codings]


def _depends_on_data(table: Table, event: CategoryEncoded, asked: bool) -> bool:
    free = [column for column in event.inputs.values() if not _keeps_its_levels(column)]
    if any(sort_of(column) == "text" for column in free):
        return True
    # Unless they were asked for, columns of unknown type may be numbers, which are left as they are.
    none_fixed = len(free) == len(event.inputs)
    return not table.fixed and (none_fixed or (asked and bool(free)))


@library.attribute("series", "str")
def texts(call: Call) -> Value:
    return _Texts(call)


class _Texts(Unknown):
    kinds = ("pandas.texts", "unknown")  # type: ignore[assignment]

    def __init__(self, call: Call) -> None:
        super().__init__(call.site, ".str is not modelled", (call.first.trail,))


@library.method("pandas.texts", "get_dummies")
def tags(call: Call) -> Value | None:
    """A separator is given because a cell lists several."""
    if call.given(1, "sep") is None:
        return None
    trail, shape = call.step("split into flags here", call.first), Shape((None, call.unknown("a count of the tags")))
    return Labels(trail, shape, "int64", "pandas", True, form=Form.MULTI_HOT, classes=shape.last)
