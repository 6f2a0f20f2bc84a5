"""Index a frame, to read or to write."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array, Labels, Scores, Table
from onehot_lint.facts.shapes import VECTOR
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.indexing import is_long_run
from onehot_lint.libraries.arrays.memory import change, overwrite
from onehot_lint.libraries.arrays.subscripts import is_single, is_whole, parts_of, sliced
from onehot_lint.libraries.arrays.support import passed, plain
from onehot_lint.libraries.arrays.tables import Names, changed, column, names_in, table_of
from onehot_lint.libraries.pandas import filters
from onehot_lint.libraries.pandas.records import Record, cell
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Items, Seq, Slice
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, Scalar, as_scalar, integer, text
from onehot_lint.values.trail import Site

LOCATOR = "pandas.locator"
_NOT_COLUMNS = frozenset({"T", "dtypes", "index", "size", "plot", "style", "empty", "ndim", "axes", "attrs", "sparse"})


@library.method("table", "__getitem__")
def get(call: Call) -> Value | None:
    table, key = table_of(call), call.value(1)
    if isinstance(key, Const):
        return column(call, table, key.value)
    if isinstance(key, Slice) or _is_mask(key):
        return _rows(call, table, key)
    if isinstance(key, Scalar):
        return column(call, table, None)
    if (names := names_in(key)) is not None:
        return tables.selection(call, tables.picked(call, table, names))
    return tables.some_columns(call, table) if isinstance(key, Seq | Names) else None


def _rows(call: Call, table: Table, index: Value) -> Table:
    shuffled = isinstance(index, Labels) and index.mixed and not _is_mask(index)
    # Positions that a test chose stay chosen when they are shuffled. Those of a fold are made from nothing.
    is_drawn = shuffled and (index.is_exact or not index.trail.parents)
    is_fair = isinstance(index, Slice) and tables.is_shuffled(table) and is_long_run(index, sliced(None, index))
    made = tables.some_rows(call, table, by_value=not (is_drawn or is_fair), many=shuffled)
    if _is_mask(index) and (tested := filters.narrowed(table, made, index)):
        made = replace(made, columns={**made.columns, **tested})
    keeps_order = _is_mask(index) or (isinstance(index, Slice) and index.step is None)
    for each in () if keeps_order else (made, *made.columns.values()):
        each.trail.reorders = True
    return made


def _is_mask(key: Value) -> bool:
    return key.kinds == ("bool",) or (isinstance(key, Array) and key.dtype == "bool")


@library.attribute("table", ANY)
def named_column(call: Call) -> Value | None:
    return None if call.name in _NOT_COLUMNS or call.name == ANY else column(call, table_of(call), call.name)


@library.method("table", "__setitem__")
def put(call: Call) -> Value:
    return _store(call, table_of(call), call.value(1), call.arg(2) or Arg(call.unknown()))


@library.method("table", "insert")
def insert(call: Call) -> Value:
    table = replace(table_of(call), closed=False)
    call.ignore(1, "loc", "allow_duplicates")
    return _store(call, table, call.value(2, "column"), call.arg(3, "value") or Arg(call.unknown()))


@library.method("table", "__setattr__")
def put_attribute(call: Call) -> Value | None:
    table, name = table_of(call), text(call.value(1))
    if name is None:
        return None
    if name in ("index", "name", "attrs") or (name != "columns" and table.closed and name not in table.columns):
        return table
    if name != "columns":
        return put(call)
    names = names_in(call.value(2))
    if names and table.closed and len(names) == len(table.columns):
        made = changed(call, table, columns=dict(zip(names, table.columns.values(), strict=True)))
    else:
        made = tables.renamed(call, table)
    call.revise(table, made)
    return made


def _store(call: Call, table: Table, key: Value, given: Arg) -> Table:
    _note_stored(call, given.value)
    made = _with_values(call, table, key, given.value)
    if as_scalar(given.value) and getattr(given.value, "value", None) == 0:
        made = tables.aligned(made)
    for coding in as_array(call, given.value).codings:
        if coding.site.node is given.site.node and isinstance(key, Const):
            coding.stored, coding.stored_in, coding.stored_as = call.site, call.args[0].site, key.value
    made.trail.sharing = table.trail.sharing
    call.revise(table, made)
    return made


def _note_stored(call: Call, value: Value) -> None:
    """A frame depends on the width of what it is given, and may be saved with any scores that it holds."""
    if isinstance(value, Scores) or (isinstance(value, Array) and value.rank == 2):
        value.trail.use(Site(call.site.node, call.site.frame), "stored in a table")


def _with_values(call: Call, table: Table, key: Value, value: Value) -> Table:
    if isinstance(key, Scalar) and key.exact and key.choices:
        # A loop that is too long to unroll still visits each of its names.
        return tables.with_columns(call, table, dict.fromkeys(sorted(key.choices, key=str), value))
    names = names_in(key)
    if names is None:
        return tables.with_unnamed(call, table, value)
    if len(names) == 1:
        return tables.with_columns(call, table, {names[0]: value})
    if isinstance(value, Table) and value.closed and len(value.columns) == len(names):
        return tables.with_columns(call, table, dict(zip(names, value.columns.values(), strict=True)))
    array = as_array(call, value)
    made = tables.with_columns(call, table, {name: _part(call, table, array, name) for name in names})
    return replace(made, fixed=made.fixed or (isinstance(value, Table) and tables.has_categories(value)))


def _part(call: Call, table: Table, array: Array, name: Hashable) -> Value:
    """One of several columns that are written at once: it was just encoded, or it keeps its codes in another scale."""
    before = as_array(call, table.columns[name]).codings if name in table.columns else frozenset()
    own = frozenset(coding for coding in array.codings if name in coding.inputs or coding in before)
    return plain(call, array, shape=VECTOR, codings=own)


@library.attribute("table", "loc", "iloc", "ix", "at", "iat")
def locator(call: Call) -> Value:
    return Instance(call.site, (LOCATOR,), {"table": call.first, "by name": Const(call.name in ("loc", "at"))})


def _located(call: Call) -> tuple[Table, bool, Value, Value]:
    """The frame, whether it is indexed by name, the rows and the columns."""
    table, by_name = call.instance.fields["table"], call.instance.fields["by name"]
    assert isinstance(table, Table) and isinstance(by_name, Const)
    rows, columns, *_ = *parts_of(call.value(1)), Slice()
    return table, bool(by_name.value), rows, columns


@library.method(LOCATOR, "__getitem__")
def locate(call: Call) -> Value | None:
    table, by_name, rows, columns = _located(call)
    if is_single(rows):
        tables.note_read(call, table, getattr(columns, "value", None))
        if rows.kinds == ("str",):
            # A name may stand for many rows.
            return None
        if isinstance(columns, Const):
            names = [columns.value] if by_name else _names_at(table, columns) or [("position", integer(columns))]
            return cell(call, table, names[0], rows)
        return Record(call, table, rows) if is_whole(columns) else None
    if not is_whole(rows):
        table = _rows(call, table, rows)
        table = table if _picks_several(rows) else tables.perhaps_one_row(table)
    if is_whole(columns):
        return table
    if not by_name:
        return tables.selection(call, by_position(call, table, columns))
    if isinstance(columns, Slice) or _is_mask(columns):
        return tables.some_columns(call, table)
    return call.flow.item(table, columns, call.site)


def _picks_several(key: Value) -> bool:
    is_listed = isinstance(key, Array) and (key.many or bool(key.shape.dims))
    return is_listed or isinstance(key, Slice | Seq) or _is_mask(key)


def by_position(call: Call, table: Table, columns: Value) -> Value:
    tables.note_read(call, table, None)
    names = _names_at(table, columns)
    if is_single(columns):
        return column(call, table, names[0] if names else ("position", integer(columns)))
    if names:
        return tables.picked(call, table, names)
    made = tables.some_columns(call, table)
    known = columns.known if isinstance(columns, Slice) else None
    if known and (known.start, known.stop) in ((None, -1), (0, -1), (1, None)):
        # All but the first or last column is how features are told from the target.
        made = changed(call, made, loose=table.loose | tables.doubted(table.codings - table.loose))
    return replace(made, shape=made.shape.with_last(_width(columns)))


def _names_at(table: Table, columns: Value) -> list[Hashable] | None:
    names = list(table.columns)
    if not table.closed:
        return None
    if isinstance(columns, Slice):
        return names[columns.known] if columns.known else None
    positions = names_in(columns) or []
    found = [names[each] for each in positions if type(each) is int and -len(names) <= each < len(names)]
    return found if len(found) == len(positions) else None


def _width(columns: Value) -> Value | None:
    if isinstance(columns, Slice):
        return Const(1) if columns.known == slice(-1, None) else sliced(None, columns)
    members = columns.exact if isinstance(columns, Seq) else None
    return Const(len(members)) if members and None not in map(integer, members) else None


@library.method(LOCATOR, "__setitem__")
def put_located(call: Call) -> Value:
    table, by_name, rows, columns = _located(call)
    value = call.value(2)
    _note_stored(call, value)
    names = names_in(columns) if by_name else _names_at(table, columns)
    for name in table.columns if names is None else names:
        # Before pandas 3, a column that was taken earlier is a view.
        if isinstance(taken := column(call, table, name), Array) and not is_whole(rows):
            table = replace(table, columns={**table.columns, name: passed(call, taken)})
            overwrite(call, taken, "a column whose frame was written to")
    if names is None:
        made = tables.with_unnamed(call, table, value)
    elif names and is_whole(rows):
        made = _with_values(call, table, Seq("list", call.site, Items([Const(name) for name in names])), value)
    else:
        made = tables.with_columns(call, table, {name: _partly_written(call, table, name) for name in names})
    change(call, table, made)
    return made


def _partly_written(call: Call, table: Table, name: Hashable) -> Value:
    old = as_array(call, column(call, table, name))
    if isinstance(old, tables.Categorical):
        return old
    return column(call, replace(table, columns={}, trail=call.step("", old)), name)
