"""Read and change the columns of a frame: what every model of a pandas call is built from."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from onehot_lint.facts.arrays import SUBSET, Array, Form, Labels, Table
from onehot_lint.facts.events import CategoryEncoded, ColumnsPicked
from onehot_lint.facts.shapes import MATRIX, UNKNOWN_SHAPE, VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.memory import change, forget_taken
from onehot_lint.libraries.arrays.support import in_new_order, passed, subset
from onehot_lint.values.base import Unknown, Value, current, join, replace
from onehot_lint.values.containers import Items, Seq
from onehot_lint.values.scalars import Const, flag
from onehot_lint.values.trail import Site, Step

Codings = frozenset[CategoryEncoded]


@dataclass(frozen=True, eq=False, repr=False)
class Categorical(Labels):
    """A column of the `category` type."""

    ordered: bool = False
    found_in: Step | None = None
    """The rows that its categories were taken from. None where they were declared."""


class Names(Value):
    """The `columns` of a frame."""

    kinds = ("column names",)

    def __init__(self, trail: Step, items: Items) -> None:
        self.trail, self.items = trail, items


def table_of(call: Call) -> Table:
    assert isinstance(call.first, Table)
    return call.first


def finish(call: Call, made: Array) -> Value:
    """The result of a method that takes `inplace`."""
    in_place, receiver = flag(call.option(None, "inplace", False)), call.first
    if in_place is False:
        return made
    if isinstance(receiver, Array):
        change(call, receiver, made if in_place else join(receiver, made))
    return Const(None) if in_place else call.unknown()


def changed(call: Call, table: Table, *sources: Value, **changes: Any) -> Table:
    made = replace(table, trail=call.passing(table, *sources), **changes)
    held = [array.codings for value in made.columns.values() if isinstance(array := current(value), Array)]
    return replace(made, codings=made.loose.union(*held))


def known_columns(call: Call, table: Table) -> dict[Hashable, Array]:
    return {name: as_array(call, value) for name, value in table.columns.items()}


def has_categories(table: Table) -> bool:
    return table.fixed or any(isinstance(current(value), Categorical) for value in table.columns.values())


def doubted(codings: Iterable[CategoryEncoded]) -> Codings:
    """Codes may survive a selection of unknown columns. Dummies do too, but the selection may have aligned them."""
    return frozenset(coding.perhaps for coding in codings if coding.output == "codes")


def names_in(value: Value) -> list[Hashable] | None:
    """The column names that a name or a list of names stands for."""
    items = value.items if isinstance(value, Seq | Names) else Items([value])
    names = [each.value for item in items.tail if isinstance(each := current(item), Const)]
    return names if items.rest is None and len(names) == len(items.tail) else None


def note_read(call: Call, table: Table, name: Hashable) -> None:
    """Tell fixes that a column must keep its name, or all columns their places."""
    action = f"column {name}" if isinstance(name, str) else "column by position"
    table.trail.use(Site(call.site.node, call.site.frame), action)


def column(call: Call, table: Table, name: Hashable) -> Value:
    """The column of a name. None stands for a name that is not known."""
    note_read(call, table, name)
    if name in table.columns:
        return current(table.columns[name])
    if name is None:
        return _unseen_column(call, table, None)
    cells = table.trail.remembered().fields
    if ("column", name) not in cells:
        cells["column", name] = _unseen_column(call, table, name)
    return current(cells["column", name])


def taken(table: Table, name: Hashable) -> Value | None:
    """A column that is known or has been read, as it was then."""
    return table.columns.get(name) or table.trail.remembered().fields.get(("column", name))


def _unseen_column(call: Call, table: Table, name: Hashable) -> Array:
    shape = UNKNOWN_SHAPE if table.shape.open else VECTOR
    made = Array(call.passing(table), shape, None, "pandas", not shape.open, column=name)
    return Labels(**made.common(), form=Form.COLUMN) if table.flat else made


def as_column(call: Call, value: Value, name: Hashable) -> Array:
    array = as_array(call, value)
    if isinstance(array, Labels) and array.rank == 0:
        array = replace(array, shape=VECTOR, exact=False)
    if array.rank != 1 and not array.shape.is_column:
        # A column can hold whole rows, which only come apart again when it is stacked.
        return Array(call.step("", array), UNKNOWN_SHAPE, None, "pandas", True, codings=array.codings, column=name)
    return replace(array, trail=call.passing(array), shape=VECTOR, backend="pandas", many=True, column=name)


def with_columns(call: Call, table: Table, new: Mapping[Hashable, Value]) -> Table:
    columns = {name: as_column(call, value, name) for name, value in new.items()}
    return changed(call, table, columns={**table.columns, **columns})


def with_unnamed(call: Call, table: Table, value: Value) -> Table:
    """After a write to columns whose names are not known, any column may hold the new values."""
    forget_taken(call, table)
    array = as_array(call, value)
    columns = {
        name: Array(call.step("", old), VECTOR, None, "pandas", True, codings=old.codings, column=name)
        for name, old in known_columns(call, table).items()
    }
    flat = table.flat and (array.shape.is_column or bool(array.codings))
    categories = isinstance(value, Categorical | Unknown) or (isinstance(value, Table) and has_categories(value))
    fixed = categories or has_categories(table)
    loose = table.loose | array.codings
    return changed(call, table, array, columns=columns, closed=False, flat=flat, loose=loose, fixed=fixed)


def picked(call: Call, table: Table, names: list[Hashable]) -> Table:
    columns = {name: column(call, table, name) for name in names}
    flat = table.flat or all(isinstance(each, Labels) and each.form for each in columns.values())
    loose = frozenset() if all(name in table.columns for name in names) else doubted(table.loose)
    return changed(call, table, columns=columns, closed=True, flat=flat, loose=loose, shape=_any_width(table))


def selection(call: Call, result: Value) -> Value:
    """Report the frame that an expression gives, so that a fix can encode it there."""
    if isinstance(result, Table) and result.codings:
        call.emit(ColumnsPicked(call.site, result))
    return result


def some_columns(call: Call, table: Table) -> Table:
    note_read(call, table, None)
    fixed = has_categories(table)
    loose, shape = doubted(table.codings), _any_width(table)
    return changed(call, table, columns={}, closed=False, loose=loose, fixed=fixed, shape=shape)


def _any_width(table: Table) -> Shape:
    return table.shape.with_last(None) if table.shape.open else MATRIX


def renamed(call: Call, table: Table) -> Table:
    """The same columns, under names that are not known."""
    return changed(call, table, columns={}, closed=False, loose=table.codings, fixed=has_categories(table))


def without(call: Call, table: Table, names: list[Hashable]) -> Table:
    for name in names:
        note_read(call, table, name)
    columns = {name: value for name, value in table.columns.items() if name not in names}
    return changed(call, table, columns=columns, shape=_any_width(table))


def aligned(table: Table) -> Table:
    """The program has added or removed dummy columns itself, so they no longer depend on the data alone."""
    dummies = {coding for coding in table.loose if coding.output == "columns"}
    return replace(table, loose=table.loose - dummies, codings=table.codings - dummies)


def some_rows(call: Call, table: Table, by_value: bool = True, many: bool = True) -> Table:
    """Without `many`, it may be a single row."""
    columns = {name: subset(call, held, by_value) for name, held in known_columns(call, table).items()}
    made = changed(call, table, columns=columns, shape=Shape((None, table.shape.last)), many=table.many and many)
    made.trail.note = SUBSET
    return made


def is_shuffled(table: Table) -> bool:
    labels = [held for each in table.columns.values() if isinstance(held := current(each), Labels) and held.exact]
    return bool(labels) and all(each.mixed for each in labels)


def perhaps_one_row(table: Table) -> Table:
    """A key that is not known may pick one row, whose cells have no axis."""
    columns = {
        name: replace(held, shape=UNKNOWN_SHAPE, many=False) if isinstance(held, Array) else held
        for name, held in table.columns.items()
    }
    return replace(table, columns=columns, shape=Shape((table.shape.last,), open=True))


def reordered(call: Call, table: Table, mixed: bool) -> Table:
    columns = {name: in_new_order(passed(call, held), mixed) for name, held in known_columns(call, table).items()}
    return in_new_order(changed(call, table, columns=columns), mixed)
