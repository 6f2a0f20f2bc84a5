"""Whether a filter may have taken a whole class out of a column."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from onehot_lint.facts.arrays import SUBSET, Array
from onehot_lint.values.trail import Step, Use

QUERIED = "named in a query"
_TESTS = frozenset({"==", "!=", "<", "<=", ">", ">=", "isin", "between", "ne", QUERIED})


def may_have_lost_a_class(column: Array) -> bool:
    """Whether it was tested before some rows were dropped, as in `df[df.kind != "other"]`."""
    steps = [] if column.is_exact else list(column.trail.ancestry(passing_only=True))
    cuts = [step.site.tick for step in steps if step.note == SUBSET]
    return bool(cuts) and any(use.site.tick <= max(cuts) for step in steps for use in _tests_of(column.column, step))


def _tests_of(name: Hashable, step: Step) -> Iterator[Use]:
    """The step is the column's own, or that of a frame from which it was taken without being known."""
    taken = step.memory and step.memory.fields.get(("column", name))
    return (use for use in (*step.uses, *(taken.trail.uses if taken else ())) if use.action in _TESTS)
