"""Changes to the cells of a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import PRINTED, Array, Labels
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.notebooks import Overwrite
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Guard, Move, need
from onehot_lint.fixes.templates import Code, Text, spell
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.source.overwriting import rescalings
from onehot_lint.source.touching import touched_by
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Site

Feeding = Mapping[Overwrite, Sequence[LossApplied]]
"""Every overwrite of labels in a notebook, with the losses that its cell feeds."""


class _Test(NamedTuple):
    """Whether labels are yet to be encoded."""

    text: Text
    guess: str = ""


@change
def guard_against_rerun(plan: Plan, overwrites: Sequence[Overwrite], feeding: Feeding, has_run_twice: bool) -> str:
    for each in {each.statement.place: each for each in reversed(overwrites)}.values():
        if each.encoding:
            test, guess = _is_not_encoded(each, feeding)
            if guess:
                plan.assume(guess)
        else:
            test = _is_not_shifted(plan, each.repeats or each, Code(each.target))
        _need_same_on_each_run(each, overwrites)
        plan.edit(Guard(each.statement, test))
        plan.rests_on((each.repeats or each).before)
    guarded = {id(each.statement.node) for each in overwrites}
    if any(id(each) not in guarded for each in rescalings(overwrites[0].statement.frame.parsed)):
        # Today the labels make a second run fail, and so give those statements away.
        plan.assume("you guard the cell's other changes in place too")
    plan.keeps_results = True
    return "guard the statement against a second run" + ", and then run the cell that makes the labels" * has_run_twice


def _need_same_on_each_run(overwrite: Overwrite, overwrites: Sequence[Overwrite]) -> None:
    """After `y = encoder.fit_transform(y)` in the same cell, a test of `y` cannot tell a second run from the first."""
    first, guarded = overwrite.repeats or overwrite, {each.after.trail for each in overwrites}
    step = first.before.trail
    while step not in guarded and step.parents and step.site.outermost.frame is first.statement.frame:
        need(step.note == PRINTED or (step.passes and uses.verb_of(step) is not Verb.RESHAPE))
        step = step.parents[0]


def _is_not_encoded(overwrite: Overwrite, feeding: Feeding) -> _Test:
    """In the best style that suits all of the notebook's encodings, if there is one."""
    own = dict(_tests(overwrite, feeding[overwrite]))
    others = [dict(_tests(each, losses)) for each, losses in feeding.items() if each.encoding]
    shared = [style for style in own if all(style in tests for tests in others if tests)]
    return own[need(next(iter(shared or own), None))]


def _tests(overwrite: Overwrite, losses: Sequence[LossApplied]) -> Iterator[tuple[str, _Test]]:
    """Best first, each with its style."""
    first, labels = overwrite.repeats or overwrite, Code(overwrite.target)
    before, rows = first.before, first.after
    if not isinstance(rows, Labels):
        return
    if isinstance(before, Array) and before.backend in ("numpy", "pandas", "torch", "jax") and before.rank:
        if rows.rank == before.rank + 1:
            yield "known shape", _Test(spell("{y}.ndim == {rank}", y=labels, rank=before.rank))
        elif rows.rank == before.rank and integer(before.shape.last) == 1:
            yield "known shape", _Test(spell("{y}.shape[-1] == 1", y=labels))
    ranks = {each for each in (rows.rank, *(use.scores.rank for use in losses)) if each}
    if ranks == {2}:
        yield "rank", _Test(spell("$numpy.squeeze({y}).ndim == 1", y=labels), "each sample has one label")
    elif len(ranks) == 1 and (wanted := min(ranks)) > 2:
        text = spell("$numpy.squeeze({y}).ndim < {rank}", y=labels, rank=wanted)
        yield "rank", _Test(text, "no axis of the labels but the last has a length of 1")
    if not ranks and (width := integer(rows.width)) and not isinstance(before, Seq):
        text = spell("$numpy.ndim({y}) == 1 or $numpy.shape({y})[-1] != {width}", y=labels, width=width)
        yield "width", _Test(text, f"they are not sequences of {width} labels")
    if not ranks:
        text = spell("$numpy.squeeze({y}).ndim == 1 or $numpy.max({y}) > 1", y=labels)
        yield "rank", _Test(text, "they are no sequences or masks of two classes")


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
