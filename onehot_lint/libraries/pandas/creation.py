"""Read frames, build them from Python's values, and put them together."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import SUBSET, Array, Labels, Table
from onehot_lint.facts.events import CategoryEncoded
from onehot_lint.facts.shapes import MATRIX, VECTOR
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.conversion import as_array, hull
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.arrays.support import plain
from onehot_lint.libraries.arrays.tables import changed
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, current, replace
from onehot_lint.values.containers import Dict, Items, Seq
from onehot_lint.values.scalars import Const, flag


@library.function("pandas.DataFrame", "pandas.DataFrame.from_records")
def frame(call: Call) -> Value:
    made, data, copies = _frame(call), call.value(None, "data"), flag(call.option(None, "copy", None))
    # The arrays in a dict are copied unless `copy` says otherwise.
    shared = data.parts() if isinstance(data, Dict) and call.has("copy") else [data]
    for array in () if copies else map(current, shared):
        if isinstance(array, Array):
            view_of(array, made)
    return made


def _frame(call: Call) -> Array:
    call.parameters("data index columns dtype copy")
    call.ignore("index")
    data, asked = call.value(None, "data"), call.given(None, "columns")
    if isinstance(data, Table):
        return tables.some_columns(call, data) if asked else changed(call, data)
    parts = data.parts() if isinstance(data, Dict) else [data]
    empty = Table(call.step(SUBSET, data), MATRIX, None, "pandas", any(as_array(call, part).many for part in parts))
    record = data.items.element() if isinstance(data, Seq) else data
    if isinstance(record, Dict):
        made = tables.with_columns(call, empty, {name: arg.value for name, arg in record.entries.items()})
        return replace(made, closed=record.complete and not asked)
    array, names = as_array(call, data), asked and tables.names_in(asked.value)
    if isinstance(array, Labels) and array.is_rows:
        return replace(array, trail=call.passing(array), backend="pandas")
    if names and (cells := _cells(record, len(names))):
        return replace(tables.with_columns(call, empty, dict(zip(names, cells, strict=True))), closed=True)
    if array.shape.is_column and array.rank:
        name = names[0] if names else array.column or 0
        return replace(tables.with_columns(call, empty, {name: array}), closed=bool(names) or not asked)
    if names and array.floating and not array.codings:
        numbers = {name: plain(call, array, shape=VECTOR, dtype=array.dtype) for name in names}
        return replace(tables.with_columns(call, empty, numbers), closed=True)
    return changed(call, empty, loose=array.codings, closed=not call.args and not call.keywords)


def _cells(row: Value | None, count: int) -> list[Value] | None:
    cells = row.exact if isinstance(row, Seq) else None
    return cells if cells and len(cells) == count else None


@library.function("pandas.Series")
def series(call: Call) -> Value:
    call.ignore(1, 3, "index", "copy")
    data = call.value(0, "data")
    made = view_of(as_array(call, data), tables.as_column(call, data, None))
    types = call.given(2, "dtype")
    return call.invoke(call.member(made, "astype"), types) if types else made


@library.function("pandas.concat")
def concat(call: Call) -> Value | None:
    values = [current(part) for part in call.items(call.value(0, "objs")).parts()]
    axis = call.option(1, "axis", 0)
    call.ignore("ignore_index", "sort", "keys", "names", "copy", "join", "verify_integrity")
    if not values or not isinstance(axis, Const):
        return None
    return beside(call, values) if axis.value in (1, "columns") else _below(call, values)


@library.method("table", "join", "merge")
@library.function("pandas.merge")
def join(call: Call) -> Value:
    other = call.value(1, "other", "right")
    call.ignore_others()
    others = [current(each) for each in other.parts()] if isinstance(other, Seq) else [other]
    # Where both have a name, it is a key, or it is left to the first frame, or both get a suffix.
    made = beside(call, [call.first, *others])
    made = changed(call, made, columns={**made.columns, **getattr(call.first, "columns", {})})
    if call.has("lsuffix", "suffixes"):
        frames = [each for each in others if isinstance(each, Table) and each.closed]
        for name in getattr(call.first, "columns", ()):
            if len(frames) < len(others) or any(name in each.columns for each in frames):
                made = _perhaps_from_the_other(call, made, name)
    if call.name == "join" and not call.has("how"):
        return made
    # Rows without a match are dropped.
    made = replace(made, columns={name: current(held).selected() for name, held in made.columns.items()})
    return tables.reordered(call, made, mixed=False)


def _perhaps_from_the_other(call: Call, table: Table, name: Hashable) -> Table:
    """The first frame's column may have been given the suffix."""
    held = as_array(call, table.columns[name])
    return tables.with_columns(call, table, {name: plain(call, held)})


@library.method("table", "append")
def append(call: Call) -> Value | None:
    call.ignore("ignore_index", "sort", "verify_integrity")
    return _below(call, [call.first, call.value(1, "other")])


def beside(call: Call, values: list[Value]) -> Table:
    columns: dict[Hashable, Value] = {}
    loose: set[CategoryEncoded] = set()
    for value in values:
        if isinstance(value, Table):
            columns |= value.columns
            loose |= value.loose
        elif isinstance(value, Array) and value.rank != 2 and value.column is not None:
            columns[value.column] = value
        else:
            loose |= as_array(call, value).codings
    frames = [value for value in values if isinstance(value, Table)]
    many = any(each.many for each in frames)
    start = Table(values[0].trail, MATRIX, None, "pandas", many, flat=all(each.flat for each in frames))
    fixed = any(each.fixed for each in frames)
    return changed(call, start, *values[1:], columns=columns, loose=frozenset(loose), fixed=fixed)


def _below(call: Call, values: list[Value]) -> Value | None:
    frames = [value for value in values if isinstance(value, Table)]
    if not frames:
        joined = call.invoke(library.external("numpy.concatenate"), Seq("list", call.site, Items(values)))
        if not isinstance(joined, Array):
            return None
        joined.trail.note = SUBSET
        return replace(joined, backend="pandas")
    made = Table(
        call.step(SUBSET, *values), MATRIX, None, "pandas", True, fixed=any(map(tables.has_categories, frames))
    )
    if len(frames) < len(values):
        return made
    shared = [name for name in frames[0].columns if all(name in each.columns for each in frames)]
    columns = {name: _stacked(call, [as_array(call, each.columns[name]) for each in frames]) for name in shared}
    closed = all(each.closed and len(each.columns) == len(shared) for each in frames)
    loose = frozenset.intersection(*(each.loose for each in frames))
    made = changed(call, made, *frames, columns=columns, closed=closed, loose=loose)
    return replace(made, flat=all(each.flat for each in frames))


def _stacked(call: Call, parts: list[Array]) -> Array:
    trail = call.passing(*parts)
    trail.note = SUBSET
    codings = frozenset.intersection(*(part.codings for part in parts))
    made = replace(hull(call, parts), trail=trail, codings=codings)
    return replace(made, mixed=False) if isinstance(made, Labels) else made
