"""The facts about columns and arrays that were read from a file."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.shapes import VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import file_in
from onehot_lint.values.base import Value, current, replace
from onehot_lint.values.containers import Dict, Items, Seq
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import Const
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis, Step

if TYPE_CHECKING:
    from onehot_lint.inputs.columns import Column
    from onehot_lint.inputs.tables import Layout, Summary

UNKNOWN_OPTION = "an option of the call is not known, or is not modelled"
_COLUMNS = "<columns>"
_FORMS = {"whole": Form.INDEX, "fractional": Form.FRACTIONAL, "words": Form.TEXT, "unknown": Form.COLUMN}
_MOST_CLASSES_IN_ROWS = 2_000


def written_out(value: Value) -> Any:
    """An option as Python's own value. A type stands as its name."""
    value = current(value)
    if isinstance(value, Const):
        return value.value
    if isinstance(value, External) and value.name.startswith(("builtins.", "numpy.")):
        return value.name.partition(".")[2]
    if isinstance(value, Seq) and (members := value.exact) is not None and all(type(each) is Const for each in members):
        return [written_out(each) for each in members]
    if isinstance(value, Dict) and value.complete and not any(each.has_parts for each in value.parts()):
        return {key: written_out(arg.value) for key, arg in value.entries.items()}
    raise UnreadError(UNKNOWN_OPTION)


def summary_of(call: Call, file: Value, encoding: str, summarise: Callable[..., Summary], *how: Hashable) -> Summary:
    from onehot_lint.inputs import tables

    found = file_in(call, file)
    if found.path.lower().endswith(tables.COMPRESSED):
        raise UnreadError("it is compressed")
    return call.flow.project.access.summary(found, tables.MAX_BYTES, encoding, summarise, *how)


def table_in(
    call: Call, file: Value, encoding: str, layout: Layout, names: Sequence[Hashable] | None = None
) -> Summary:
    """`names` are those that the call gives its columns."""
    from onehot_lint.inputs import choosing, tables

    header = summary_of(call, file, encoding, tables.summarise, tables.checked(layout)._replace(rows=0))
    code = "\n".join(each.code or each.document.text for each in call.flow.project.parsed.values())
    wanted = choosing.wanted(names or header.names, file_in(call, file).size, code)
    return summary_of(call, file, encoding, tables.summarise, layout._replace(wanted=wanted))


def read_step(call: Call, note: str) -> Step:
    step = call.step(note)
    step.basis = Basis.READ
    return step


def count_of(call: Call, number: int) -> Const:
    return resting_on(Const(number, call.site), Basis.READ)


def labels_of(call: Call, column: Column, source: Step) -> Labels:
    """A gap is a class to some encoders and not to others, so the count of a column with gaps is not certain."""
    trail, is_whole = Step(call.site, "", (source,), passes=True), not column.has_gaps
    made = Labels(trail, VECTOR, column.dtype, "numpy", True, form=_FORMS[column.kind], complete=is_whole)
    count = count_of(call, column.levels) if column.levels else None
    if column.kind == "words":
        return replace(made, classes=count, exact=is_whole, wording="scale" if column.is_on_a_scale else "names")
    if column.kind == "whole":
        classes = count if is_whole else None
        return replace(made, low=column.low, high=column.high, levels=column.ids, classes=classes, exact=True)
    return made


def keep_columns(matrix: Array, columns: Sequence[Value], dtype: str | None) -> None:
    """They hold for this very array, and for none that is made of it or that it becomes."""
    typed = [
        replace(each, dtype=each.dtype if each.form is Form.TEXT else dtype) if isinstance(each, Labels) else each
        for each in columns
    ]
    kept = Items()
    kept.tail = tuple(typed)
    matrix.trail.remembered().fields[_COLUMNS, matrix.trail] = kept


def keep_columns_of(table: Table, matrix: Array) -> None:
    if table.closed and table.flat:
        columns = [current(each) for each in table.columns.values()]
        types = {getattr(each, "dtype", None) for each in columns}
        keep_columns(
            matrix, columns, "int64" if types == {"int64"} else "float64" if types <= {"int64", "float64"} else None
        )


def kept_columns(matrix: Array) -> Sequence[Value]:
    kept = matrix.trail.memory and matrix.trail.memory.fields.get((_COLUMNS, matrix.trail))
    return kept.tail if isinstance(kept, Items) else ()


def array_in(call: Call, path: Value) -> Array:
    """That of a `.npy` file."""
    from onehot_lint.inputs import npy

    access, file = call.flow.project.access, file_in(call, path)
    header, trail = npy.header(access.npy_header(file)), read_step(call, "read here")
    if not header.shape or 0 in header.shape:
        raise UnreadError("it holds no rows")
    shape = Shape((None, *(count_of(call, size) for size in header.shape[1:])))
    made = Array(trail, shape, header.dtype, "numpy", True)
    if not header.code or file.size > npy.MAX_BYTES or len(header.shape) > 3:
        return Labels(**made.common(), form=Form.COLUMN) if shape.is_column else made
    data = access.content(file, npy.MAX_BYTES)
    column = npy.summarise(data, header)
    labels = replace(labels_of(call, column, trail), shape=shape, dtype=header.dtype)
    if shape.is_column:
        return labels
    if (column.low, column.high) != (0, 1) or shape.rank != 2 or header.shape[1] > _MOST_CLASSES_IN_ROWS:
        return made
    form = {"one": Form.ONE_HOT, "several": Form.MULTI_HOT}.get(npy.rows_of_flags(data, header))
    return Labels(**made.common(), form=form, low=0, classes=shape.last) if form else made
