"""The methods of a frame."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.events import Transformed
from onehot_lint.flow.escapes import FORGET
from onehot_lint.flow.library import ANY, Call
from onehot_lint.flow.operators import OPERATE
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.conversion import as_array, cast_to
from onehot_lint.libraries.arrays.memory import forget_taken, view_of
from onehot_lint.libraries.arrays.stored import keep_columns_of
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.arrays.tables import changed, column, finish, names_in, table_of
from onehot_lint.libraries.pandas import filters, series
from onehot_lint.libraries.pandas.names import sort_named
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Dict, tuple_of
from onehot_lint.values.objects import External, Function, Instance
from onehot_lint.values.scalars import Const, flag, integer


@library.method("table", "drop")
def drop(call: Call) -> Value:
    table, axis = table_of(call), call.option(2, "axis", 0)
    call.ignore("errors", "level")
    if not call.has("columns") and getattr(axis, "value", 1) not in (1, "columns"):
        call.ignore(1, "labels", "index")
        return finish(call, tables.some_rows(call, table))
    return tables.selection(call, finish(call, _without(call, table, call.value(1, "columns", "labels"))))


@library.method("table", "pop", "__delitem__")
def pop(call: Call) -> Value:
    table, name = table_of(call), call.value(1, "item")
    taken = column(call, table, name.value if isinstance(name, Const) else None)
    call.revise(table, _without(call, table, name))
    return taken


def _without(call: Call, table: Table, asked: Value) -> Table:
    names = names_in(asked)
    if names is None:
        return tables.some_columns(call, table)
    made = tables.without(call, table, names)
    prefixes = tuple(f"{name}_" for coding in table.loose for name in coding.inputs)
    return tables.aligned(made) if any(str(name).startswith(prefixes) for name in names) else made


@library.method("table", "copy", "infer_objects")
def same(call: Call) -> Value:
    call.ignore(1, "deep", "copy")
    return changed(call, table_of(call))


@library.method("table", "sort_values", "sort_index")
def sort(call: Call) -> Value:
    call.ignore_others()
    table = table_of(call)
    return finish(call, tables.reordered(call, table, False) if _is_by_rows(call) else tables.some_columns(call, table))


def _is_by_rows(call: Call) -> bool:
    axis = call.option(1 if call.name in ("dropna", "sort_index") else None, "axis", 0)
    return isinstance(axis, Const) and axis.value in (0, "index", "rows", None)


@library.method("table", "reset_index")
def reset_index(call: Call) -> Value:
    table, drops = table_of(call), flag(call.option(2, "drop", False))
    call.ignore(1, "level", "names")
    return finish(call, changed(call, table, closed=table.closed and bool(drops)))


@library.method("table", "set_index")
def set_index(call: Call) -> Value:
    table = replace(table_of(call), closed=False)
    call.ignore("drop", "append", "verify_integrity")
    return finish(call, tables.without(call, table, names_in(call.value(1, "keys")) or []))


@library.method("table", "dropna", "drop_duplicates", "sample", "head", "tail", "query", "take", "nlargest")
def fewer_rows(call: Call) -> Value:
    call.ignore_others()
    if not _is_by_rows(call):
        return finish(call, tables.some_columns(call, table_of(call)))
    if call.name == "query":
        filters.note_queried(call, table_of(call))
    by_value = call.has("weights") if call.name == "sample" else not _keeps_every_value(call)
    made = tables.some_rows(call, table_of(call), by_value, call.name.startswith("drop") or call.has("frac"))
    if call.name.startswith("drop"):
        made = replace(made, columns={**made.columns, **_spared(call, made)})
    for each in (made, *made.columns.values()) if call.name in ("sample", "take", "nlargest") else ():
        each.trail.reorders = True
    if call.name == "sample":
        made = replace(made, columns={name: _mixed(held) for name, held in made.columns.items()})
    return finish(call, made)


def _mixed(held: Value) -> Value:
    return replace(held, mixed=True) if isinstance(held, Labels) else held


def _keeps_every_value(call: Call) -> bool:
    """Of equal rows one stays, and a table that was read may be known to have no gaps."""
    if call.name == "drop_duplicates":
        return len(call.args) == 1 and not call.has("subset", "keep") and not call.partial
    return call.name == "dropna" and _with_gaps(call) == []


def _with_gaps(call: Call) -> list[Hashable] | None:
    """Those of the columns that `dropna` looks at which may have some."""
    table, subset = table_of(call), call.given(None, "subset")
    names = names_in(subset.value) if subset else list(table.columns) if table.closed else None
    if names is None or call.has("thresh") or call.partial or len(call.args) > 2:
        return None
    columns = tables.known_columns(call, table)
    return [name for name in names if not (getattr(columns.get(name), "complete", False) and columns[name].soft)]


def _spared(call: Call, made: Table) -> dict[Hashable, Value]:
    """The columns that keep each of their values. The only one with gaps loses nothing but them."""
    is_whole, gapped = _keeps_every_value(call), _with_gaps(call) if call.name == "dropna" else None
    return {
        name: replace(left, exact=before.exact, complete=before.complete)
        for name, before in tables.known_columns(call, table_of(call)).items()
        if isinstance(before, Labels) and isinstance(left := made.columns[name], Labels)
        if is_whole or (gapped == [name] and before.form is Form.INDEX and before.levels)
    }


@library.method("table", "assign")
def assign(call: Call) -> Value:
    table = table_of(call)
    call.allow_hidden()
    call.ignore(*call.keywords)
    for name, arg in call.named().items():
        value = call.invoke(arg.value, table) if isinstance(arg.value, Function) else arg.value
        table = tables.with_columns(call, table, {name: value})
    return tables.aligned(tables.with_unnamed(call, table, call.unknown())) if call.partial else changed(call, table)


@library.method("table", "pipe")
def pipe(call: Call) -> Value | None:
    if len(call.args) < 2:
        return None
    call.allow_hidden()
    return call.flow.invoke(call.value(1), call.site, [call.args[0], *call.rest(2)], call.named(), call.partial)


def _each_column(call: Call, table: Table, method: str, arguments: Dict) -> Table:
    """Call a method of each column that a dict names, with that column's entry."""
    new = {
        name: call.invoke(call.member(column(call, table, name), method), arg)
        for name, arg in arguments.entries.items()
    }
    return tables.with_columns(call, table, new)


@library.method("table", "astype")
def astype(call: Call) -> Value:
    table, wanted = table_of(call), call.value(1, "dtype")
    call.ignore("copy")
    if isinstance(wanted, Dict):
        return replace(_each_column(call, table, "astype", wanted), fixed=table.fixed or not wanted.complete)
    new = {name: call.invoke(call.member(held, "astype"), wanted) for name, held in table.columns.items()}
    declares = sort_named(wanted) == "category" or not isinstance(wanted, Const | External)
    return replace(tables.with_columns(call, table, new), fixed=table.fixed or (declares and not table.closed))


@library.method("table", "replace")
def replace_values(call: Call) -> Value:
    table, mapping = table_of(call), call.value(1, "to_replace")
    is_literal = not call.arg(2, "value") and not call.arg(None, "regex")
    entries = mapping.entries if isinstance(mapping, Dict) and mapping.complete and is_literal else {}
    if isinstance(mapping, Dict) and entries and all(isinstance(arg.value, Dict) for arg in entries.values()):
        return finish(call, _each_column(call, table, "replace", mapping))
    new: dict[object, Value] = {}
    sought = list(entries) or names_in(mapping)
    is_nested = any(isinstance(arg.value, Dict) for arg in entries.values())
    seeks_text = sought and not is_nested and all(isinstance(each, str) for each in sought)
    for name, held in tables.known_columns(call, table).items():
        levels = held.levels if isinstance(held, Labels) and held.form is Form.TEXT else None
        if seeks_text and series.holds_numbers(held):
            continue
        if levels and levels == entries.keys():
            new[name] = call.invoke(call.member(held, "replace"), mapping)
        elif not (levels and entries and levels.isdisjoint(entries)):
            new[name] = series.rewritten(call, held, held.codings)
    return finish(call, tables.with_columns(call, table, new))


@library.method("table", "fillna", "ffill", "bfill")
def fill(call: Call) -> Value:
    table = table_of(call)
    call.ignore_others()
    new = {name: series.filled(call, held) for name, held in tables.known_columns(call, table).items()}
    return finish(call, tables.with_columns(call, table, new))


@library.method("table", "clip", "round", "where", "mask", "abs", "interpolate", "convert_dtypes")
def rewrite(call: Call) -> Value:
    table = table_of(call)
    call.ignore_others()
    new = {name: series.rewritten(call, held, held.codings) for name, held in tables.known_columns(call, table).items()}
    return finish(call, tables.with_columns(call, table, new))


@library.method("table", "rename", "add_prefix", "add_suffix")
def rename(call: Call) -> Value:
    table, mapping = table_of(call), call.value(None, "columns")
    call.ignore_others()
    if not isinstance(mapping, Dict) or not mapping.complete:
        return finish(call, tables.renamed(call, table))
    new = {name: arg.value.value for name, arg in mapping.entries.items() if isinstance(arg.value, Const)}
    if len(new) < len(mapping.entries):
        return finish(call, tables.renamed(call, table))
    for name in new:
        tables.note_read(call, table, name)
    return finish(call, changed(call, table, columns={new.get(n, n): value for n, value in table.columns.items()}))


@library.method("table", "reindex", "reindex_like", "filter")
def reindex(call: Call) -> Value:
    call.ignore_others()
    return tables.some_columns(call, table_of(call))


@library.method("table", "align")
def align(call: Call) -> Value:
    other = call.value(1, "other")
    second = tables.some_columns(call, other) if isinstance(other, Table) else call.unknown()
    return tuple_of(call.site, reindex(call), second)


@library.method("table", "apply")
def apply(call: Call) -> Value | None:
    """Only a function that gives each column codes is followed."""
    table, function = table_of(call), call.value(1, "func")
    if integer(call.option(2, "axis", 0)) != 0 or len(call.args) + len(call.keywords.keys() - {"axis"}) != 2:
        return None
    names = list(table.columns) if table.closed else [None]
    with call.flow.repeatedly():
        new = {name: as_array(call, call.invoke(function, column(call, table, name))) for name in names}
    if not any(array.codings and array.rank == 1 for array in new.values()):
        return None
    return tables.with_columns(call, table, new) if table.closed else tables.with_unnamed(call, table, new[None])


@library.method("table", "to_numpy", "as_matrix")
@library.attribute("table", "values")
def to_numpy(call: Call) -> Value:
    table = changed(call, table_of(call))
    made = passed(call, as_array(call, table), backend="numpy")
    call.ignore("copy", "na_value")
    if call.name == "to_numpy" and (wanted := call.given(1, "dtype")):
        made = cast_to(made, wanted.value)
    made = view_of(table_of(call), made)
    if not call.given(1, "dtype"):
        keep_columns_of(table, made)
    if table.codings:
        owner = Instance(call.site, ())
        call.emit(Transformed(call.site, "convert", "an array", "other", owner, call.args[0], table, result=made))
    return made


@library.method("table", "squeeze")
def squeeze(call: Call) -> Value | None:
    call.ignore(1, "axis")
    if integer(as_array(call, call.first).shape.last) != 1:
        return None
    squeezed = call.invoke(call.member(to_numpy(call), "squeeze"))
    return replace(squeezed, backend="pandas") if isinstance(squeezed, Array) else squeezed


@library.method("table", OPERATE)
def operate(call: Call) -> Value | None:
    if call.name not in ("+", "-", "*", "/"):
        return None
    table = next(arg.value for arg in call.args if isinstance(arg.value, Table))
    scaled = Table(call.step("", table), table.shape, None, "pandas", table.many, flat=table.flat)
    return changed(call, scaled, loose=table.codings)


@library.method("table", ANY)
def unmodelled(call: Call) -> None:
    call.ignore_others()
    if call.has("inplace") or call.name in ("update", "isetitem", "set_value"):
        forget(call)


@library.method("table", FORGET)
def forget(call: Call) -> None:
    table = table_of(call)
    forget_taken(call, table)
    call.revise(table, Table(call.step("", table), table.shape, None, "pandas", table.many, fixed=True))
