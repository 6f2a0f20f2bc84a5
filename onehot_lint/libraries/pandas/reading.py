"""Frames that are read from files. Of a CSV or JSON Lines file in the project, each column is known."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.shapes import MATRIX
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.arrays import stored
from onehot_lint.libraries.arrays.conversion import cast
from onehot_lint.libraries.arrays.support import dtype_named
from onehot_lint.libraries.python.opening import OpenFile, encoding_in, file_in, note_unread, note_written
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Dict
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import Const

if TYPE_CHECKING:
    from onehot_lint.inputs.columns import Column
    from onehot_lint.inputs.tables import Layout

_TEXT_READERS = ("read_csv", "read_table", "read_excel", "read_fwf", "read_sql", "read_sql_query")
_TYPED_READERS = ("read_parquet", "read_pickle", "read_feather", "read_hdf")
_CSV_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("sep", "delimiter", "names", "index_col", "usecols", "dtype", "skiprows", "nrows")),
    **dict.fromkeys(("na_values", "comment", "encoding", "parse_dates", "low_memory", "engine", "memory_map")),
    **{"header": "infer", "quotechar": '"', "quoting": 0, "decimal": ".", "on_bad_lines": "error"},
    **{"skipinitialspace": False, "delim_whitespace": False, "keep_default_na": True, "na_filter": True},
}
_TEXT_TYPES = ("str", "object", "string", "O", "str_", "object_")
_DATE = re.compile(r".*_(?:at|time)|timestamp.*|modified|date|datetime", re.IGNORECASE)
"""The fields that `read_json` tries to make dates of."""


@library.function(*_TEXT_READERS, *_TYPED_READERS, "read_json", within=("pandas",))
def read(call: Call) -> Value | None:
    if call.partial or call.has("chunksize", "iterator", "squeeze", "sheet_name", "typ"):
        return None
    call.ignore_others()
    flat = call.short_name in _TEXT_READERS and "converters" not in call.keywords
    fixed = call.short_name in _TYPED_READERS or _may_declare_categories(call.option(None, "dtype", None))
    table = Table(call.step("a table read from a file"), MATRIX, None, "pandas", True, flat=flat, fixed=fixed)
    try:
        found = _columns(call)
    except UnreadError as error:
        call.ignore(0, *call.keywords.keys() - {"dtype"})
        note_unread(table.trail, error)
        return table
    trail = stored.read_step(call, table.trail.note)
    columns = {
        name: replace(_typed(stored.labels_of(call, column, trail), dtype, flat), backend="pandas", column=name)
        for name, (column, dtype) in found.items()
    }
    return replace(table, trail=trail, columns=columns, closed=True)


def _may_declare_categories(types: Value) -> bool:
    """Anything but the plain name of a type. `"category"` has to count, since all later splits share its levels."""
    listed = types.parts() if isinstance(types, Dict) else [types]
    return not all(isinstance(each, External | Const) and getattr(each, "value", "") != "category" for each in listed)


def _typed(column: Labels, dtype: str | None, flat: bool) -> Array:
    if column.form is Form.COLUMN and not flat:
        return Array(**column.common())
    if dtype is None or dtype in _TEXT_TYPES:
        return column
    named = dtype_named(dtype)
    return cast(column, named) if named else Labels(**column.common(dtype=None), form=Form.COLUMN)


def _columns(call: Call) -> dict[Hashable, tuple[Column, str | None]]:
    """Each with the type that the call asks for."""
    if call.short_name not in ("read_csv", "read_table", "read_json"):
        raise UnreadError("its format is not one that is read")
    file = call.value(0, "filepath_or_buffer", "path_or_buf")
    file_in(call, file)
    if len(call.args) > 1 or (isinstance(file, OpenFile) and file.trail.uses):
        raise UnreadError(stored.UNKNOWN_OPTION)
    given = {name: arg.value for name, arg in call.named().items() if arg.value is not file}
    options = {name: stored.written_out(value) for name, value in given.items()}
    options["encoding"] = encoding_in(
        file.encoding if isinstance(file, OpenFile) else given.get("encoding", Const(None))
    )
    return _of_records(call, file, options) if call.short_name == "read_json" else _of_text(call, file, options)


def _of_records(call: Call, file: Value, options: dict[str, Any]) -> dict[Hashable, tuple[Column, str | None]]:
    from onehot_lint.inputs import columns, records

    if options | {"orient": "records"} != {"lines": True, "orient": "records", "encoding": options["encoding"]}:
        raise UnreadError(stored.UNKNOWN_OPTION)
    summary = stored.summary_of(call, file, options["encoding"], records.summarise)
    return {
        name: (
            columns.Column() if _DATE.fullmatch(str(name)) else column,
            "int64" if column.kind == "whole" and column.dtype == "float64" and not column.has_gaps else None,
        )
        for name, column in zip(*summary, strict=True)
    }


def _of_text(call: Call, file: Value, given: dict[str, Any]) -> dict[Hashable, tuple[Column, str | None]]:
    options: dict[str, Any] = _CSV_DEFAULTS | {"sep": "\t" if call.short_name == "read_table" else ","} | given
    dates, types = options["parse_dates"] or [], options["dtype"]
    if options.keys() - _CSV_DEFAULTS.keys() or not isinstance(dates, list) or isinstance(types, list):
        raise UnreadError(stored.UNKNOWN_OPTION)
    summary = stored.table_in(call, file, options["encoding"], _layout(options), options["names"])
    names: list[Hashable] = options["names"] or list(summary.names)
    used = names if options["usecols"] is None else sorted(_named(options["usecols"], names), key=names.index)
    index = [] if options["index_col"] is None or options["index_col"] is False else _named(options["index_col"], used)
    asked = dict(zip(_named(list(types), names, False), types.values(), strict=True)) if isinstance(types, dict) else {}
    asked |= dict.fromkeys(_named(dates, used), "a date")
    usual = None if isinstance(types, dict) else types
    kept = [(name, column) for name, column in zip(names, summary.columns, strict=True) if name in used]
    return {
        name: (column, asked.get(name, usual) and str(asked.get(name, usual)))
        for name, column in kept
        if name not in index
    }


def _named(wanted: Any, names: list[Hashable], must_exist: bool = True) -> list[Hashable]:
    """Columns that are given by name or by position."""
    listed = wanted if isinstance(wanted, list) else [wanted]
    found = [names[each] if type(each) is int and -len(names) <= each < len(names) else each for each in listed]
    if must_exist and not all(each in names for each in found):
        raise UnreadError("it lacks a column that the call names")
    return found


def _layout(options: dict[str, Any]) -> Layout:
    from onehot_lint.inputs import tables

    names, header, types, gaps = options["names"], options["header"], options["dtype"], options["na_values"]
    gaps = gaps if isinstance(gaps, list) else [] if gaps is None else [gaps]
    are_words = all(isinstance(each, str) and not re.search(r"\d", each) for each in gaps)
    are_names = names is None or (isinstance(names, list) and len(set(names)) == len(names) > 0)
    if not (are_words and are_names and options["quoting"] in (0, 1, 3)):
        raise UnreadError(stored.UNKNOWN_OPTION)
    as_text: frozenset[Hashable] | bool = types in _TEXT_TYPES
    if isinstance(types, dict):
        as_text = frozenset(
            names.index(key) if key in (names or ()) else key for key in types if types[key] in _TEXT_TYPES
        )
    return tables.Layout(
        separator=tables.BLANKS if options["delim_whitespace"] else options["delimiter"] or options["sep"],
        header=(None if names else 0) if header == "infer" else header,
        width=names and len(names),
        skipped=options["skiprows"] or 0,
        rows=options["nrows"],
        quote=None if options["quoting"] == 3 else options["quotechar"],
        comment=options["comment"],
        trims=bool(options["skipinitialspace"]),
        decimal=options["decimal"],
        gaps=frozenset([*(tables.GAPS if options["keep_default_na"] else ()), *gaps] if options["na_filter"] else ()),
        as_text=as_text,
    )


@library.method("table", "to_csv", "to_json")
@library.method("series", "to_csv", "to_json")
@library.method("unknown", "to_csv")
def write(call: Call) -> None:
    note_written(call, call.value(1, "path_or_buf"))
