"""Change a model's last layer: its width, and the loss that goes with it. The model then learns something else."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile

from onehot_lint.facts import counts, forms, readings, uses
from onehot_lint.facts.arrays import OWN_WIDTH, Array, Form, Labels, Scores
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.modules import HeadApplied
from onehot_lint.facts.program import head_place
from onehot_lint.facts.shapes import Shape, difference
from onehot_lint.facts.verbs import CUTS, Verb
from onehot_lint.fixes.intents import Intent, NoFixError, Replace, SetArgument, need
from onehot_lint.fixes.templates import Text
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import literal_of, written
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.naming import is_same
from onehot_lint.values.scalars import Const, integer, is_none
from onehot_lint.values.trail import Site, Step, Use

_SKIPPED = -100
"""The padding that PyTorch's losses pass over by default."""


def needed_width(splits: Sequence[LossApplied]) -> Value:
    """How many outputs the labels of all these splits need."""
    widths = [_width_for(use.truth) for use in splits if use.truth.form]
    need(bool(widths))
    return max(widths, key=lambda count: integer(count) or 0)


def _width_for(labels: Labels) -> Value:
    has_known_top = labels.form is Form.ONE_HOT and labels.exact and labels.high is not None
    if not labels.is_ids and (integer(labels.width) or not has_known_top):
        # Rows that cannot hold their own classes are too narrow themselves.
        need(labels.form is not Form.ONE_HOT or _highest_id(labels) < (integer(labels.width) or math.inf))
        return need(labels.width)
    need(labels.low in (0, None, _SKIPPED) and not forms.has_void(labels))
    return need(counts.needed_by(labels))


def _highest_id(rows: Labels) -> int:
    """Rows that were made by `==` have no bounds of their own."""
    makers = filter(None, map(uses.making, rows.trail.origins()))
    compared = (arg.value for each in uses.typed(makers) if each.verb is Verb.EQUALS for arg in each.operands)
    return max(getattr(each, "high", None) or 0 for each in (rows, *compared))


@change
def set_width(plan: Plan, use: LossApplied, units: int | None = None, per_label: bool = False) -> str:
    """To so many units, or to as many as the labels need. With `per_label`, each is read as its own yes or no."""
    scores, head = use.scores, need(use.scores.head)
    count = Const(units) if units else needed_width(plan.program.splits(use))
    # A reshape may repeat the head's width as a number of its own.
    need(is_same(head.width.value, need(scores.width)) and difference(count, scores.width) != 0)
    since_head = takewhile(lambda step: step.site is not head.site, scores.trail.ancestry())
    need(all(step.note != OWN_WIDTH for step in since_head))
    # After a relu, it is a hidden layer, and the last one is missing.
    need(scores.before is None or scores.before.activation != "relu")
    intent = set_setting(scores, head.site, head.width, lambda site: [written(plan, count, site)])
    if intent.site.node is head.width.site.node and not intent.site.is_literal:
        need_only_count(head.width.value.trail.origins()[0])
    if intent.site.frame.parsed.is_settings:
        # What that layer is fed need not grow with the setting.
        need(not uses.sizes_an_input(head.width.value.trail.origins()[0]))
    if units == 1:
        need(not readings.by_class(plan.program, scores))
    elif use.units == 1 and not per_label:
        plan.ruins(readings.of_head(plan.program, scores), CUTS)
        need(not readings.is_flattened(plan.program, scores))
    revise_scores(plan, use, [intent], lambda each: _resized(each, count))
    for each in plan.program.set_at(intent.site):
        _need_nothing_else_sized(plan.state(each), count)
    size = integer(count)
    return f"give the last layer {size} output{'s' * (size != 1)}" if size else "widen the last layer to the classes"


def _need_nothing_else_sized(use: LossApplied, count: Value) -> None:
    """Class weights, a metric's own count and weights that are loaded first would not fit the new head."""
    for measure in filter(None, (use.loss, *use.metrics)):
        for option in (arg.value for name, arg in measure.options.items() if name in measure.row.per_class):
            size = option.shape.last if isinstance(option, Array) else option
            need(is_none(option) or difference(size, count) == 0)
    model, head = use.model or use.scores.model, need(use.scores.head).site
    loads = [each.site.tick for each in uses.readers(model) if each.verb is Verb.LOAD] if model else []
    need(
        not any(head.tick < tick < use.site.tick for tick in loads) or use.role == "evaluation" or use.scores.evaluating
    )


def _resized(scores: Scores, count: Value) -> Scores:
    dims = list(scores.shape.dims)
    if scores.class_axis:
        dims[scores.class_axis] = count
    return replace(scores, shape=Shape(tuple(dims), scores.shape.open), normalised=scores.normalised and count)


def revise_scores(plan: Plan, first: LossApplied, intents: Sequence[Intent], new: Callable[[Scores], Scores]) -> None:
    """Make the edits of a head. Any other model that they reach must be in view."""
    plan.edit(*intents)
    plan.doubt()
    reached = [use for intent in intents for use in plan.program.set_at(intent.site)]
    for use in dict.fromkeys([*plan.program.splits(first), *reached]):
        need(use.group == first.group or use.role in ("compile", "call") or use.truth.form is not None)
        plan.revise(use, output=Arg(new(plan.state(use).scores), use.output.site))


@change
def for_one_class_a_sample(plan: Plan, use: LossApplied) -> str:
    """Withdraws the changes beside it if each output is only ever read as its own yes or no."""
    verbs = {reader.verb for reader in readings.of_head(plan.program, use.scores)}
    need(readings.by_class(plan.program, use.scores) or not verbs & CUTS)
    return ""


@change
def for_exclusive_rows(plan: Plan, use: LossApplied) -> str:
    """Unseen rows may be multi-hot, and then it is the loss that is wrong. A caller who asks for sigmoids says so."""
    if use.row.target != "one-hot" or use.truth.form is Form.ONE_HOT:
        return ""
    activator = use.scores.activator
    if activator and activator.name and use.scores.activation == "sigmoid" and not activator.name.value.trail.omitted:
        chosen = literal_of(activator.name.value)
        need(chosen is not None and (chosen.frame is activator.site.frame or not activator.site.frame.function))
    plan.assume("each sample has one class")
    return plan.make(for_one_class_a_sample(use))


def set_setting(scores: Scores, layer: Site, given: Arg, text_at: Callable[[Site], Text]) -> Intent:
    """A setting that reaches the layer through a parameter or a name is corrected where it was chosen."""
    with suppress(NoFixError):
        return _set_at_origin(scores, layer, given, text_at)
    # An argument from `**options` or `partial` was written before the call, and may serve other layers.
    need(given.written and given.site.tick > layer.tick)
    need_alone(layer, scores)
    return Replace(given.site, text_at(given.site))


def head_runs(plan: Plan, scores: Scores) -> list[HeadApplied]:
    """Each run of the one call that applies this head."""
    runs = [each for each in plan.program.all(HeadApplied) if head_place(each.scores) == need(head_place(scores))]
    need(len({run.site.place for run in runs}) == 1)
    return runs


def need_only_count(origin: Step) -> None:
    """Other code that takes a number for the count of classes would be left with the wrong one."""
    need(uses.verbs(origin) <= {Verb.SIZE, Verb.PRINT, Verb.AS_NUMBER})


def need_alone(site: Site, scores: Scores) -> None:
    """A helper or a loop that also builds the hidden layers cannot be edited for the last one's sake."""
    need(
        len({step.site.tick for step in scores.trail.ancestry() if step.site.node is site.node and not step.passes})
        <= 1
    )


def _set_at_origin(scores: Scores, layer: Site, given: Arg, text_at: Callable[[Site], Text]) -> Intent:
    trail = given.value.trail
    if trail.omitted:
        call, keyword = trail.omitted
        _need_for_one_layer(scores, layer, call, trail.readers())
        return SetArgument(call, keyword, text_at(call))
    literal = need(literal_of(given.value))
    readers = trail.origins()[0].readers()
    # A setting is there to be changed for all that read it.
    need(literal.frame.parsed.is_settings or all(use.site.calls == layer.calls for use in readers))
    _need_for_one_layer(scores, layer, literal, readers)
    return Replace(literal, text_at(literal))


def _need_for_one_layer(scores: Scores, layer: Site, choice: Site, readers: Sequence[Use]) -> None:
    """No earlier layer takes this choice, nor one that the same code made on an earlier run."""
    earlier = {step.site for step in scores.trail.ancestry() if not step.passes} - {layer}
    need(earlier.isdisjoint(use.site for use in readers))
    route, site = [layer.place], layer
    while site.frame is not choice.frame and site.frame.caller:
        site = site.frame.caller
        route.append(site.place)
    need(not any(each.tick < choice.tick and list(each.calls[: len(route)]) == route for each in earlier))
