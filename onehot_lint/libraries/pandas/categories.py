"""The `category` type, and the casts of a column."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, split_of
from onehot_lint.facts.shapes import VECTOR
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import moves, tables
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.support import passed, plain
from onehot_lint.libraries.arrays.tables import Categorical
from onehot_lint.libraries.pandas.names import sort_named
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import unpacked
from onehot_lint.values.objects import External, Instance
from onehot_lint.values.scalars import Const, flag, integer

CATEGORY_TYPE = "pandas.category type"


@library.function("pandas.CategoricalDtype", "pandas.api.types.CategoricalDtype")
def category_type(call: Call) -> Value:
    fields = {"categories": call.value(0, "categories"), "ordered": call.value(1, "ordered")}
    return Instance(call.site, (CATEGORY_TYPE,), fields)


def _column_fields(call: Call, values: Value) -> Labels:
    return passed(call, as_labels(call, values), backend="pandas", shape=VECTOR, codings=frozenset())


def _declared(call: Call, values: Value, categories: Value, ordered: Value) -> Categorical:
    levels = frozenset(each.value for each in unpacked(categories) or () if isinstance(each, Const))
    count = call.invoke(library.external("builtins.len"), categories)
    made = Categorical(**_column_fields(call, values).common(), form=Form.COLUMN, levels=levels or None)
    return replace(made, classes=count, exact=True, ordered=bool(flag(ordered)))


def _inferred(call: Call, values: Value) -> Categorical:
    labels = _column_fields(call, values)
    if isinstance(labels, Categorical):
        return labels
    fields = {name: getattr(labels, name) for name in Labels.__dataclass_fields__}
    return Categorical(**fields, found_in=split_of(labels))


@library.function("pandas.Categorical")
def categorical(call: Call) -> Value:
    values = call.value(0, "values")
    if types := call.given(3, "dtype"):
        return _of_type(call, values, types.value)
    if call.given(1, "categories") or call.given(2, "ordered"):
        return _declared(call, values, call.value(1, "categories"), call.value(2, "ordered"))
    return _inferred(call, values)


def _of_type(call: Call, values: Value, wanted: Value) -> Categorical:
    if isinstance(wanted, Instance) and wanted.kinds == (CATEGORY_TYPE,):
        return _declared(call, values, wanted.fields["categories"], wanted.fields["ordered"])
    return _declared(call, values, call.unknown(), Const(False))


@library.function("pandas.cut", "pandas.qcut")
def cut(call: Call) -> Value | None:
    if "retbins" in call.keywords:
        return None
    call.ignore("right", "include_lowest", "precision", "ordered")
    values, names = plain(call, as_array(call, call.first)), call.value(None, "labels")
    count, duplicates = integer(call.value(1, "bins", "q")), call.arg(None, "duplicates")
    if count and isinstance(names, Const) and names.value is False and not duplicates:
        return _bin_numbers(call, values, count)
    return _declared(call, values, names, Const(False))


def _bin_numbers(call: Call, values: Array, count: int) -> Labels:
    """Given a number of bins, the smallest value falls in the first and the largest in the last."""
    fields = values.common(trail=call.step("binned here", values), shape=VECTOR, dtype=None, codings=frozenset())
    made = Labels(**fields, form=Form.INDEX, low=0, high=count - 1, classes=call.value(1, "bins", "q"), exact=True)
    return replace(made, complete=call.short_name == "qcut")


@library.method("series", "astype")
def astype(call: Call) -> Value:
    wanted, array = call.value(1, "dtype"), as_array(call, call.first)
    sort = sort_named(wanted)
    call.ignore("copy")
    if array.rank == 2:
        return moves.astype(call)
    if sort == "category":
        return _declared(call, array, call.unknown(), Const(False)) if call.named() else _inferred(call, array)
    if sort == "text":
        return _as_text(call, array)
    return moves.astype(call) if isinstance(wanted, Const | External) else _of_type(call, array, wanted)


def _as_text(call: Call, array: Array) -> Array:
    made = Labels(**plain(call, array, codings=frozenset()).common())
    if not isinstance(array, Labels) or array.form is None:
        return made
    if array.form is Form.TEXT:
        made = replace(made, wording=array.wording)
        return replace(made, form=Form.TEXT, dtype="str", levels=array.levels, classes=array.classes, exact=array.exact)
    return replace(made, form=Form.COLUMN)


@library.attribute("series", "cat")
def category_accessor(call: Call) -> Value:
    return call.first


@library.method("series", "set_categories", "reorder_categories", "add_categories", "as_ordered")
def set_categories(call: Call) -> Value:
    categories = call.unknown() if call.name == "add_categories" else call.value(1, "new_categories")
    call.ignore_others()
    ordered = call.option(2, "ordered", call.name == "as_ordered")
    return tables.finish(call, _declared(call, call.first, categories, ordered))
