"""The names and the types of a frame's columns, which loops and filters pick columns by."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from onehot_lint.facts.arrays import Array
from onehot_lint.flow.library import Call
from onehot_lint.flow.operators import OPERATE
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.subscripts import is_single
from onehot_lint.libraries.arrays.support import word_of
from onehot_lint.libraries.arrays.tables import Categorical, Names, names_in, table_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Items, Seq, Slice, unpacked
from onehot_lint.values.scalars import Const, Scalar, text

NAMES = Names.kinds[0]
_SORTS = {
    **dict.fromkeys(("object", "O", "object_", "str", "string"), "text"),
    **dict.fromkeys(("number", "int", "int64", "float", "float64"), "number"),
    **{"category": "category", "bool": "bool"},
}
_DEFAULT_NUMBERS = frozenset({"int64", "float64"})


class ColumnType(Value):
    """The `dtype` of a column that holds text or numbers."""

    kinds = ("column type",)

    def __init__(self, sort: str) -> None:
        self.sort = sort


def sort_of(column: Array) -> str | None:
    if isinstance(column, Categorical):
        return "category"
    return {None: None, "str": "text", "bool": "bool"}.get(column.dtype, "number")


def sort_named(value: Value) -> str | None:
    return _SORTS.get(word_of(value))


def _listed(call: Call, names: list[Hashable] | None) -> Names:
    if names is None:
        return Names(call.step(""), Items(rest=Scalar(str, trail=call.step(""))))
    return Names(call.step(""), Items([Const(name, call.site) for name in names]))


@library.attribute("table", "columns")
@library.method("table", "keys")
def column_names(call: Call) -> Names:
    table = table_of(call)
    return _listed(call, list(table.columns) if table.closed and table.columns else None)


@library.method("table", "__iter__")
@library.method(NAMES, "__iter__", "tolist", "to_list")
def each_name(call: Call) -> Value:
    return Seq("list", call.site, (call.first if isinstance(call.first, Names) else column_names(call)).items)


@library.method(NAMES, "strip", "lower", "upper", "replace")
def respelt_names(call: Call) -> Value:
    """Through `.str`. What `replace` looks for must not be a pattern."""
    names, words = names_in(call.first), [text(arg.value) for arg in call.rest(1)]
    is_plain = (
        len(words) == 2 and None not in words and words[0] in (" ", "-", "_") if call.name == "replace" else not words
    )
    if names is None or not is_plain or not all(isinstance(name, str) for name in names):
        return _listed(call, None)
    return _listed(call, [getattr(name, call.name)(*words) for name in names])


@library.attribute(NAMES, "values", "str")
@library.method(NAMES, "copy")
def same_names(call: Call) -> Value:
    return call.first


@library.method(NAMES, "drop", "difference", "intersection", "union")
def other_names(call: Call) -> Value:
    names, removed = names_in(call.first), names_in(call.value(1))
    if names is None or removed is None or call.name not in ("drop", "difference"):
        return _listed(call, None)
    kept = [name for name in names if name not in removed]
    return _listed(call, kept if call.name == "drop" else sorted(kept, key=str))


@library.method(NAMES, "__getitem__")
def some_names(call: Call) -> Value:
    names, index = names_in(call.first), call.value(1)
    if is_single(index):
        return call.flow.item(each_name(call), index, call.site)
    return _listed(call, names[index.known] if names and isinstance(index, Slice) and index.known else None)


@library.method("table", "select_dtypes")
def select_types(call: Call) -> Value:
    table, included, excluded = table_of(call), call.given(1, "include"), call.given(2, "exclude")
    asked = included or excluded
    listed = unpacked(asked.value) or [asked.value] if asked else []
    columns = tables.known_columns(call, table)
    fits = {name: _has_one_of_types(column, listed) for name, column in columns.items()}
    if not table.closed or not listed or (included and excluded) or None in fits.values():
        return tables.some_columns(call, table)
    return tables.picked(call, table, [name for name, fit in fits.items() if fit == bool(included)])


def _has_one_of_types(column: Array, types: Sequence[Value]) -> bool | None:
    sort, wanted = sort_of(column), set(map(sort_named, types))
    if sort is None or None in wanted:
        return None
    words = set(map(word_of, types))
    if sort != "number" or "number" in words or sort not in wanted:
        return sort in wanted
    # A gap turns whole numbers into floats, so only the two types together are sure to pick a column.
    return True if column.dtype in _DEFAULT_NUMBERS and words >= _DEFAULT_NUMBERS else None


@library.attribute("series", "dtype", "dtypes")
def column_type(call: Call) -> Value | None:
    sort = sort_of(as_array(call, call.first))
    return ColumnType(sort) if sort else None


@library.method("column type", OPERATE)
def compare_types(call: Call) -> Value | None:
    sorts = {arg.value.sort if isinstance(arg.value, ColumnType) else sort_named(arg.value) for arg in call.args}
    # Two types of number may or may not be the same one.
    if call.name not in ("==", "!=") or None in sorts or sorts == {"number"}:
        return None
    return Const((len(sorts) == 1) == (call.name == "=="), call.site)


@library.function("is_numeric_dtype", "is_object_dtype", "is_string_dtype", within=("pandas.api.types",))
def is_of_type(call: Call) -> Value | None:
    sort = call.first.sort if isinstance(call.first, ColumnType) else sort_of(as_array(call, call.first))
    if sort not in ("text", "number"):
        return None
    return Const((sort == "number") == (call.short_name == "is_numeric_dtype"), call.site)
