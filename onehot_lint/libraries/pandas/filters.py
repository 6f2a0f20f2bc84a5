"""A test of one column against numbers keeps every row of the classes that pass it, so those are still known."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable

from onehot_lint.facts.arrays import Form, Labels, Table
from onehot_lint.values.base import Value, current, replace
from onehot_lint.values.containers import unpacked
from onehot_lint.values.scalars import Const, integer
from onehot_lint.values.softness import basis_of, resting_on
from onehot_lint.values.trail import Use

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
            count = resting_on(Const(len(ids)), max(basis_of(column), basis_of(mask)))
            made = replace(left, low=min(ids), high=max(ids), levels=ids, classes=count, exact=True, complete=True)
            return {name: resting_on(made, count.trail.basis)}
    return {}


def _passing(use: Use, column: Value, ids: list[int]) -> frozenset[int] | None:
    if len(use.operands) != 2 or use.operands[0].value is not column:
        return None
    other = use.operands[1].value
    if use.action in _TESTS and (number := integer(other)) is not None:
        return frozenset(each for each in ids if _TESTS[use.action](each, number))
    listed = [integer(each) for each in unpacked(other) or [other]]
    return frozenset(each for each in ids if each in listed) if use.action == "isin" and None not in listed else None
