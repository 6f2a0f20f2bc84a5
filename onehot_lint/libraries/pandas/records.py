"""Single rows of a frame, and their cells."""

from __future__ import annotations

from collections.abc import Hashable
from copy import copy

from onehot_lint.facts.arrays import Labels, Table
from onehot_lint.flow import escapes
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays.indexing import element, leaves_rows_out
from onehot_lint.libraries.arrays.tables import column, note_read, table_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value, replace
from onehot_lint.values.containers import stream_of, tuple_of
from onehot_lint.values.scalars import Scalar, text

RECORD = "pandas.record"
_NOT_CELLS = frozenset({"name", "index", "Index", "values", "size", "shape", "dtype", "T", "loc", "iloc", "str", ANY})


class Record(Unknown):
    kinds = (RECORD, "unknown")  # type: ignore[assignment]

    def __init__(self, call: Call, table: Table, index: Value | None = None) -> None:
        super().__init__(call.site, "a row of a frame")
        self.table, self.index = table, index
        note_read(call, table, None)

    def selected(self) -> Value:
        chosen = copy(self)
        chosen.index = None
        return chosen


def cell(call: Call, table: Table, name: Hashable, index: Value | None) -> Labels | None:
    """A row holds all its cells in one type. A loop may test one cell to choose the rows, but a data set gives all."""
    held = column(call, table, name)
    if not isinstance(held, Labels) or held.form is None or held.dtype == "str":
        return None
    flow = call.flow
    is_guarded = flow.forks > flow.activation.forks or flow.activation.returned
    is_each = isinstance(index, Scalar) and index.below is None and not (is_guarded or leaves_rows_out(held, index))
    made = element(call, replace(held, backend="numpy", dtype=None), particular=not is_each)
    return made if isinstance(made, Labels) else None


@library.method("table", "iterrows", "itertuples")
def each_row(call: Call) -> Value:
    call.ignore("index", "name")
    record = Record(call, table_of(call))
    return stream_of(call.site, record if call.name == "itertuples" else tuple_of(call.site, call.unknown(), record))


@library.method(RECORD, "__getitem__")
@library.attribute(RECORD, ANY)
def named_cell(call: Call) -> Value | None:
    record, is_item = call.first, call.name == "__getitem__"
    assert isinstance(record, Record)
    name = text(call.value(1)) if is_item else None if call.name in _NOT_CELLS else call.name
    return cell(call, record.table, name, record.index) if name else None


@library.method(RECORD, "__setitem__", "__setattr__", escapes.REWIRE)
def change(call: Call) -> Value:
    call.ignore_others()
    call.revise(call.first, call.unknown("a row that was changed"))
    return call.unknown()


@library.method("table", "to_dict")
def as_dicts(call: Call) -> Value | None:
    is_by_row = text(call.value(1, "orient")) == "records"
    return stream_of(call.site, Record(call, table_of(call)), "list") if is_by_row else None
