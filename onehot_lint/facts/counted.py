"""Widths that are counted in the very labels that they encode, as in `one_hot(y, y.max() + 1)`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onehot_lint.facts import counts, uses
from onehot_lint.facts.arrays import SUBSET, Array
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.modules import Traced
from onehot_lint.facts.shapes import DISTINCT, LARGEST
from onehot_lint.facts.verbs import Verb
from onehot_lint.source import structure
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Recipe, Step

if TYPE_CHECKING:
    from onehot_lint.facts.program import Program

_LONGEST_COUNT = 7
"""The steps of `int(y.long().max().item()) + 1`, and one to spare."""
_MOVES = ("tensor", "as_tensor", "LongTensor", "stack", "to", "cuda", "cast", "squeeze", "unsqueeze", "expand_dims")


def is_counted_in(count: Value, labels: Value) -> bool:
    """Whether a count is the largest of these very labels plus one, or how many of them are distinct."""
    step, offset, is_largest, is_distinct = count.trail, 0, False, False
    if not step.parents and not step.recipe:
        return False
    same = _same_samples(labels.trail)
    read_at = {use.site for each in same for use in each.uses} | {
        child.site for each in same for child in each.children
    }
    for _ in range(_LONGEST_COUNT):
        recipe, name = step.recipe or _as_sum(step), uses.name_of(step.site)
        is_reached = any(step is each or _is_same_selection(step, each) for each in same)
        if not is_reached:
            is_largest |= name in ("max", "amax", "reduce_max") or bool(recipe and recipe.template == LARGEST)
            is_distinct |= name in ("unique", "set") or bool(recipe and recipe.template == DISTINCT)
            offset += recipe.offset if recipe else 0
        if is_reached or (
            name in ("max", "set") and step.site in read_at and structure.has_one_argument(step.site.node)
        ):
            return (is_largest and offset == 1) or (is_distinct and offset == 0)
        if not recipe and len(step.parents) != 1:
            break
        step = recipe.operand.trail if recipe else step.parents[0]
    return False


def _as_sum(step: Step) -> Recipe | None:
    """A tensor of one number, plus one."""
    made = uses.making(step) if len(step.parents) == 2 else None
    is_next = made and made.action == "+" and integer(made.operands[1].value) == 1
    return Recipe("{} + 1", made.operands[0].value, 1) if made and is_next else None


def _same_samples(step: Step) -> list[Step]:
    """The step, and those of which it is only a cast or another shape."""
    found = [step]
    while step.passes and step.parents:
        site, parent = step.site, step.parents[0]
        is_move = uses.verb_at(site) in (Verb.CAST, Verb.RESHAPE) or uses.name_of(site) in _MOVES
        if not (is_move or parent.site is site or structure.adds_axis(site.node)) or step.note == SUBSET:
            break
        found.append(step := parent)
    return found


def _is_same_selection(one: Step, other: Step) -> bool:
    """`y[batch]`, written twice."""
    is_alike = one.note == other.note == SUBSET and one.parents == other.parents and one.site.frame is other.site.frame
    return is_alike and one.site.node.deep_equals(other.site.node)


def is_counted(event: IndexEncoded) -> bool:
    return event.width is not None and is_counted_in(event.width.value, event.source.value)


def tracing(program: Program, event: IndexEncoded) -> Traced | None:
    """The compiled call of which its labels are an argument, so that nothing can be counted in them."""
    around = (each for each in program.all(Traced) if each.site.place in event.site.calls)
    calls = {value.trail: each for each in around for value in each.arguments}
    steps = event.source.value.trail.ancestry(passing_only=True) if calls else ()
    return next((calls[step] for step in steps if step in calls), None)


def infers_its_width(program: Program, event: IndexEncoded) -> bool:
    """On one whole array that is just how programs count their classes, so it must run on several."""
    if event.inferred or event.width is None or not is_counted(event):
        return False
    count, labels = event.width.value, event.labels
    if count.trail.site.frame is event.site.frame and tracing(program, event):
        return True
    losses = [use for use in program.fed_by(event) if _gets_rows(use, event, count)]
    heads = counts.head_widths(losses)
    if any(count.trail in each.trail.ancestry() for each in (*heads, *(use.output.value for use in losses))):
        return False
    if not losses:
        is_drawn = labels.exact and not labels.complete and (labels.batch or (event.repeated and labels.independent))
        return is_drawn and any(_sizes_the_scores(use, event, count) for use in program.losses)
    if labels.batch or (
        not labels.form and any(use.site.frame is event.site.frame for use in losses) and event.site.frame.function
    ):
        return True
    if labels.complete or all(integer(head) is None for head in heads):
        return False
    beside = {use.truth.encoding for loss in losses for use in program.splits(loss)} - {None}
    runs = {run.source.value.trail for run in program.at_same_place(event)}
    return event.repeated or len(runs) > 1 or any(_counts_others(each, event) for each in beside)


def _gets_rows(use: LossApplied, event: IndexEncoded, count: Value) -> bool:
    """As they are, or after smoothing or mixing."""
    step = use.truth.trail
    while step is not event.result.trail and step.parents and (step.passes or _is_element_wise(step)):
        step = step.parents[0]
    is_blended = step is event.result.trail and use.truth.form is None
    return (
        (use.truth.encoding is not None and use.truth.encoding.site.calls == event.site.calls)
        or is_blended
        or _has_axis(use.truth, count)
    )


def _is_element_wise(step: Step) -> bool:
    made = uses.making(step)
    return made is not None and made.action in ("+", "-", "*", "/")


def _has_axis(array: Value, count: Value) -> bool:
    return isinstance(array, Array) and any(size is count for size in array.shape.dims)


def _sizes_the_scores(use: LossApplied, event: IndexEncoded, count: Value) -> bool:
    """The rows are votes for the classes of other samples."""
    has_other_labels = event.given.trail not in use.truth.trail.ancestry(passing_only=True)
    return use.row.target == "index" and _has_axis(use.output.value, count) and has_other_labels


def _counts_others(other: object, event: IndexEncoded) -> bool:
    if not isinstance(other, IndexEncoded) or other.source.value.trail is event.source.value.trail:
        return False
    return is_counted(other)
