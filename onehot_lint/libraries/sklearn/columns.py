"""`ColumnTransformer`, which gives each of its steps some columns."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Table
from onehot_lint.facts.shapes import MATRIX
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.sklearn.pipelines import COLUMNS, listed_steps, method_for_steps, out_of_view, steps_of
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import (
    Seq,
    Slice,
    tuple_of,
)
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import text


@library.function("sklearn.compose.ColumnTransformer", "sklearn.compose.make_column_transformer")
def column_transformer(call: Call) -> Value | None:
    rest = call.option(None if call.short_name.startswith("make_") else 1, "remainder", "drop")
    return Instance(call.site, (COLUMNS,), {"transformers": listed_steps(call, "transformers"), "remainder": rest})


@library.method(COLUMNS, "fit", "fit_transform", "transform")
def transform_columns(call: Call) -> Value:
    named = steps_of(call.instance)
    if named is None:
        return out_of_view(call)
    call.ignore_others()
    data, parts = call.value(1, "X"), []
    steps = [step[1:] for step in named]
    for transformer, columns in steps:
        part = _selected(call, data, columns)
        if text(transformer) is None:
            parts.append(call.invoke(call.member(transformer, method_for_steps(call)), part))
        elif text(transformer) == "passthrough":
            parts.append(part)
    codings = frozenset().union(*(as_array(call, part).codings for part in parts))
    if text(call.instance.fields["remainder"]) != "drop":
        codings |= _remaining(call, data, [columns for _, columns in steps])
    made = Array(call.step("", data), MATRIX, many=as_array(call, data).many, codings=codings)
    return call.first if call.name == "fit" else made


def _names(columns: Value) -> list[str] | None:
    names = tables.names_in(columns)
    return [str(name) for name in names] if names and all(isinstance(name, str) for name in names) else None


def _selected(call: Call, data: Value, columns: Value) -> Value:
    if isinstance(data, Table) and _names(columns):
        return call.flow.item(data, columns, call.site)
    if isinstance(data, Table) and isinstance(columns, Seq) and columns.exact:
        return call.flow.item(
            call.flow.attribute(Arg(data), "iloc", call.site), tuple_of(call.site, Slice(), columns), call.site
        )
    return Array(call.passing(data), MATRIX, many=as_array(call, data).many)


def _remaining(call: Call, data: Value, selections: list[Value]) -> tables.Codings:
    """The codings in the columns that no step takes."""
    named = [_names(columns) for columns in selections]
    if not isinstance(data, Table) or None in named:
        return tables.doubted(as_array(call, data).codings)
    rest = tables.without(call, data, [name for names in named for name in names or ()])
    return rest.codings - rest.loose | tables.doubted(rest.loose)
