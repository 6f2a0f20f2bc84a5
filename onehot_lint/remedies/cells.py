"""Changes to the cells of a notebook."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.notebooks import Overwrite
from onehot_lint.fixes.intents import Guard, Move, need, need_a
from onehot_lint.fixes.templates import Code, Text, spell
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.source.touching import touched_by
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Site


@change
def guard_against_rerun(
    plan: Plan, overwrites: Sequence[Overwrite], losses: Sequence[LossApplied], has_run_twice: bool
) -> str:
    for each in {each.statement.place: each for each in reversed(overwrites)}.values():
        first, labels = each.repeats or each, Code(each.target)
        test = _is_not_encoded(plan, first, labels, losses) if each.encoding else _is_not_shifted(plan, first, labels)
        plan.edit(Guard(each.statement, test))
        plan.rests_on(first.before)
    plan.keeps_results = True
    return "guard the statement against a second run" + ", and then run the cell that makes the labels" * has_run_twice


def _is_not_encoded(plan: Plan, overwrite: Overwrite, labels: Code, losses: Sequence[LossApplied]) -> Text:
    before, rows = overwrite.before, need_a(Labels, overwrite.after)
    rank = before.rank if isinstance(before, Array) else None
    if isinstance(before, Array) and before.backend in ("numpy", "pandas", "torch", "jax") and rank and rows.rank:
        if rows.rank == rank + 1:
            return spell("{y}.ndim == {rank}", y=labels, rank=rank)
        if rows.rank == rank and integer(before.shape.last) == 1:
            return spell("{y}.shape[-1] == 1", y=labels)
    ranks = {each for each in (rows.rank, *(use.scores.rank for use in losses)) if each}
    if len(ranks) == 1 and (wanted := min(ranks)) > 2:
        plan.assume("no axis of the labels but the last has a length of 1")
        return spell("$numpy.squeeze({y}).ndim < {rank}", y=labels, rank=wanted)
    if not ranks and (width := integer(rows.width)) and not isinstance(before, Seq):
        plan.assume(f"they are not sequences of {width} labels")
        return spell("$numpy.ndim({y}) == 1 or $numpy.shape({y})[-1] != {width}", y=labels, width=width)
    need(ranks <= {2})
    plan.assume("each sample has one label")
    return spell("$numpy.squeeze({y}).ndim == 1", y=labels)


def _is_not_shifted(plan: Plan, overwrite: Overwrite, labels: Code) -> Text:
    before = overwrite.before
    need(not isinstance(before, Seq) and getattr(before, "backend", None) not in ("tensorflow", "python"))
    known = before.low if isinstance(before, Labels) and before.exact else None
    need(known is not None or overwrite.shift < 0)
    low = -overwrite.shift if known is None else known
    plan.assume(f"the lowest label is {low}")
    return spell("{y}.min() >= {low}" if overwrite.shift < 0 else "{y}.min() <= {low}", y=labels, low=low)


@change
def move_to_where_it_ran(plan: Plan, site: Site, meeting: int) -> str:
    """`meeting` is the cell in which the labels meet the loss."""
    notebook = need(plan.program.notebook)
    counts, number = notebook.counts, notebook.cell_of(site)
    is_below = number > meeting
    ran_before = [each for each, count in counts.items() if count < counts[number]]
    to = need(max((each for each in ran_before if each < meeting or not is_below), default=None))
    cells = [end.frame.parsed for end in notebook.ends.values()]
    moved = touched_by(site.frame.parsed, cells)
    for other in counts:
        # A cell that it passes must have run on that side of it, or have nothing to do with it.
        is_passed = to < other < number if is_below else number < other <= to
        if is_passed and (other in ran_before) == is_below:
            passed = touched_by(notebook.ends[other].frame.parsed, cells)
            need(passed.changed.isdisjoint(moved.read) and moved.changed.isdisjoint(passed.read))
    plan.edit(Move(site, notebook.ends[to], with_earlier=is_below))
    plan.doubt()
    return f"move it to the end of In[{counts[to]}]"
