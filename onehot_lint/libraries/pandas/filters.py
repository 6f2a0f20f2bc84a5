"""Which classes a filter on a column leaves. A test against numbers keeps every row of those that pass it."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Hashable

from onehot_lint.facts.arrays import QUERIED, Form, Labels, Table
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import tables
from onehot_lint.values.base import Value, current, replace
from onehot_lint.values.containers import unpacked
from onehot_lint.values.scalars import Const, integer, text
from onehot_lint.values.softness import basis_of, resting_on
from onehot_lint.values.trail import Site, Use

_TESTS: dict[str, Callable[[int, int], bool]] = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}


def narrowed(whole: Table, part: Table, mask: Value) -> dict[Hashable, Value]:
    """The column that a mask tested, as it is in the rows that the mask chose."""
    for name, held in whole.columns.items():
        column, left = current(held), part.columns[name]
        use = column.trail.last_use
        if use is None or use.site is not mask.trail.site or not isinstance(left, Labels):
            continue
        is_known = isinstance(column, Labels) and column.form is Form.INDEX and column.complete and column.levels
        if is_known and (ids := _passing(use, column, [each for each in left.levels or () if type(each) is int])):
            return {name: replace(holding(left, ids, column, mask), exact=True, complete=True)}
    return {}


def holding(labels: Labels, ids: frozenset[int], *grounds: Value) -> Labels:
    count = resting_on(Const(len(ids)), max(map(basis_of, grounds)))
    made = replace(labels, form=Form.INDEX, low=min(ids), high=max(ids), levels=ids, classes=count)
    return resting_on(made, count.trail.basis)


def note_queried(call: Call, table: Table) -> None:
    for name in dict.fromkeys(re.findall(r"\w+", text(call.value(1, "expr")) or "")):
        if name in table.columns or not table.closed:
            tables.column(call, table, name).trail.use(Site(call.site.node, call.site.frame), QUERIED)


def _passing(use: Use, column: Value, ids: list[int]) -> frozenset[int] | None:
    if len(use.operands) != 2 or use.operands[0].value is not column:
        return None
    other = use.operands[1].value
    if use.action in _TESTS and (number := integer(other)) is not None:
        return frozenset(each for each in ids if _TESTS[use.action](each, number))
    listed = [integer(each) for each in unpacked(other) or [other]]
    return frozenset(each for each in ids if each in listed) if use.action == "isin" and None not in listed else None
