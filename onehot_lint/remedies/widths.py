"""Give the encoders of all splits one width."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress

from onehot_lint.facts import counts, forms, predictions, uses
from onehot_lint.facts.arrays import Form, Scores
from onehot_lint.facts.counted import is_counted_in
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.facts.verbs import LOOKS, Verb
from onehot_lint.fixes.intents import InsertBefore, Intent, NoFixError, Replace, SetArgument, Wrap, need, set_argument
from onehot_lint.fixes.templates import Code, listed, spell
from onehot_lint.remedies.heads import need_only_count
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import class_axis, written
from onehot_lint.source import structure
from onehot_lint.values import naming
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.scalars import Const, integer
from onehot_lint.values.softness import computed_from, is_soft
from onehot_lint.values.trail import Site

_FOREIGN_HEAD_FACTOR = 5
"""A head that is wider than the classes by more than this was made for other data."""
_REFUSALS = (Harm.RAISES, Harm.BROADCASTS)
Splits = Sequence[IndexEncoded]


def row_losses(program: Program, splits: Splits) -> list[LossApplied]:
    """The losses that get these encodings as one-hot rows."""
    return [use for use in program.fed_directly(*splits) if use.truth.form is Form.ONE_HOT]


def heads_met(program: Program, splits: Splits) -> list[Value]:
    """The widths that the rows must have. A head of one unit, or for many times the classes, is a fault of its own."""
    known = [integer(event.labels.classes) if event.labels.low == 0 else None for event in splits]
    limit = math.inf if None in known else _FOREIGN_HEAD_FACTOR * max(filter(None, known), default=math.inf)
    widths = counts.head_widths(row_losses(program, splits))
    return [width for width in widths if integer(width) != 1 and (integer(width) or 0) <= limit]


def _need_heads_to_follow(program: Program, splits: Splits, count: Value | None = None) -> None:
    """A width that comes from the data is a guess, which a head that is fixed elsewhere need not share."""
    for use in row_losses(program, splits):
        width = use.scores.width
        need(width is not None and (counts.is_read_from(width, splits) or difference(width, count) == 0))


@change
def pass_count(plan: Plan, inferred: Splits, splits: Splits) -> str:
    """The head's width, another split's, or the data's own count: the first that can be written at every call."""
    program, every = plan.program, [event.labels for event in splits]
    _need_same_start(inferred)
    heads = [width for width in heads_met(program, splits) if not counts.is_read_from(width, inferred)]
    need(not any(difference(heads[0], other) for other in heads))
    # Rows that meet no loss need not follow a head whose width an option chooses.
    models = [event for event in splits if row_losses(program, [event]) or not any(map(is_soft, heads))]
    given = [event.width.value for event in models if event.width and not event.inferred]
    given = [width for width in given if not counts.is_read_from(width, inferred)]
    of_data = [labels.classes for labels in every if labels.classes and labels.low == 0 and not is_soft(labels)]
    of_data.sort(key=lambda count: -(integer(count) or 0))
    for count in (*heads, *given, *of_data):
        with suppress(NoFixError):
            need(counts.covers(count, every) and not any(difference(count, head) for head in heads))
            is_head = any(difference(count, head) == 0 for head in heads)
            is_same = [_has_width(event, count) or (is_head and _must_fit_a_head(program, event)) for event in inferred]
            if not (is_head or all(is_same) or any(count is each for each in given)):
                _need_heads_to_follow(program, splits, count)
            intents = [_passing(plan, event, count, inferred) for event in inferred]
            break
    else:
        raise NoFixError
    plan.edit(*intents)
    plan.keeps_results = all(is_same)
    encoders = [forms.category_encoder(event.labels) for event in splits]
    if len({each.fitted.site.calls for each in encoders if each and each.fitted}) > 1:
        # A split that lacks a class then has other codes, and its narrow rows are all that shows it.
        plan.assume("each fit of the encoder saw every class")
    elif not plan.keeps_results:
        plan.assume("there are that many classes")
    how = f"pass {inferred[0].traits.width_keyword}=" if inferred[0].source.written else "use a width of "
    return how + written(plan, count, intents[0].site)


def _need_same_start(splits: Splits) -> None:
    """One width would hide that a split was not shifted with the others."""
    need(not any(forms.is_left_unshifted(one.labels, other.labels) for one in splits for other in splits))


def _must_fit_a_head(program: Program, event: IndexEncoded) -> bool:
    """A run that works today has exactly the head's width, or does not read the rows."""
    # A loss that only fails on another width may broadcast a single column.
    refusing = (use for use in program.fed_directly(event) if use.row.harm.get(Clash.OTHER_COLUMNS) in _REFUSALS)
    losses = [use for use in refusing if not use.context.caught]
    is_certain = any(not use.context.guarded or event.context.guarded for use in losses)
    readers = (each for each in uses.readers(event.result) if all(each.site.place != use.site.place for use in losses))
    return is_certain or (bool(losses) and all(each.verb in (Verb.LOOK, Verb.HOLD) for each in readers))


def _has_width(event: IndexEncoded, count: Value) -> bool:
    encoder = forms.category_encoder(event.labels)
    # An encoder counts the categories that occur, which may be fewer than the source lists.
    if encoder and integer(count) is not None and not encoder.labels.complete:
        return False
    return event.labels.complete and difference(event.result.shape.last, count) == 0


def _passing(plan: Plan, event: IndexEncoded, count: Value, inferred: Splits) -> Intent:
    if omitted := event.width and event.width.value.trail.omitted:
        omissions = (each.width and each.width.value.trail.omitted for each in inferred)
        need(plan.accounts_for(omitted[0], [call for call, _ in filter(None, omissions)]))
        need(all(each.verb in (Verb.SIZE, Verb.PRINT) for each in uses.readers(need(event.width).value)))
        return SetArgument(omitted[0], omitted[1], [written(plan, count, omitted[0])])
    runs = plan.every_run(event)
    need(all(run in inferred for run in runs) and len({written(plan, count, run.site) for run in runs}) == 1)
    return _with_width(event, written(plan, count, event.site))


def _with_width(event: IndexEncoded, text: str) -> Intent:
    if event.width is None:
        return SetArgument(event.site, event.traits.width_keyword, [text])
    is_counted = event.width.written and is_counted_in(event.width.value, event.source.value)
    need(is_counted or structure.is_constant(event.width.site.node))
    return Replace(event.width.site, [text])


def _need_plain_splits(plan: Plan, inferred: Splits) -> None:
    need(len(inferred) > 1 and all(len(plan.every_run(event)) == 1 for event in inferred))
    need(all(event.traits.converts and not event.given.batch for event in inferred))
    _need_heads_to_follow(plan.program, inferred)
    _need_same_start(inferred)


@change
def count_all_splits(plan: Plan, inferred: Splits) -> str:
    _need_plain_splits(plan, inferred)
    first, scope = inferred[0].site, inferred[0].site.frame.scope
    need(all(event.site.frame.scope is scope for event in inferred))
    taken = {*scope.fields, *naming.visible(first)}
    name = need(next((name for name in ("num_classes", "n_classes", "class_count") if name not in taken), None))
    sources = [
        Code(each.site) if naming.means_the_same(each.site, first) else need(naming.name_of(each.value, first))
        for each in (event.source for event in inferred)
    ]
    largest = listed([spell("$numpy.max({y})", y=source) for source in sources])
    plan.edit(InsertBefore(first, spell("{name} = int(max({largest})) + 1", name=name, largest=largest)))
    plan.edit(*(_with_width(event, name) for event in inferred))
    plan.assume("together they hold the highest")
    return "count the classes over all splits"


@change
def follow_first_split(plan: Plan, inferred: Splits) -> str:
    _need_plain_splits(plan, inferred)
    width = need(inferred[0].result.shape.last)
    need(any(counts.is_read_from(head, inferred[:1]) for head in heads_met(plan.program, inferred)))
    need(not isinstance(width, Const))
    plan.edit(*(_with_width(event, need(naming.name_of(width, event.site))) for event in inferred[1:]))
    plan.assume("it holds the highest class")
    return "give the later splits the width of the first"


@change
def follow_scores(plan: Plan, inferred: Splits) -> str:
    """A hand-written loss has the scores beside the labels."""
    plan.only_runs(inferred)
    for event in inferred:
        local, visible = event.site.frame.scope.fields, naming.visible(event.site).items()
        beside = ((name, each) for name, each in visible if name in local and isinstance(each, Scores))
        name, scores = need(next((pair for pair in beside if pair[1].class_axis), None))
        need(not event.traits.converts)
        plan.edit(_with_width(event, f"{name}.shape[{class_axis(scores)}]"))
    plan.assume("they have one column for each class")
    return "take the width from the scores"


@change
def take_width_from_iterator(plan: Plan, event: IndexEncoded) -> str:
    plan.only_runs([event])
    count = need(naming.name_of(need(event.labels.listing).classes, event.site))
    keyword = event.traits.width_keyword
    plan.edit(set_argument(event.site, keyword, event.width, [count]))
    return f"pass {keyword}={count}"


def _widths(plan: Plan, splits: Splits) -> tuple[list[Arg], list[Arg]]:
    """The widths that the encoders are given, and those of the heads that are not read from the encodings."""
    plan.only_runs(splits)
    losses = plan.program.fed_directly(*splits)
    need(all(use.scores.head for use in losses))
    heads = [use.scores.head.width for use in losses if use.scores.head]
    given = [event.width for event in splits if event.width and not event.inferred]
    plan.rests_on(*(arg.value for arg in given))
    return given, [head for head in heads if not counts.is_read_from(head.value, splits)]


@change
def widen(plan: Plan, splits: Splits, faulty: Splits) -> str:
    """The head too, if it has the same wrong count."""
    (widths, heads), every = _widths(plan, splits), [event.labels for event in splits]
    widest = max((event.labels for event in faulty), key=lambda labels: labels.high or 0)
    need(not forms.has_void(widest) and all(integer(head.value) for head in heads))
    choices = [
        *(head.value for head in heads),
        counts.needed_by(widest),
        computed_from(Const(need(widest.high) + 1), widest),
    ]
    count = need(next((each for each in choices if integer(each) and counts.covers(each, every)), None))
    narrow_heads = [head for head in heads if difference(head.value, count)]
    wrong = [*(width for width in widths if difference(width.value, count)), *narrow_heads]
    plan.edit(*(_corrected(plan, arg, count, splits) for arg in wrong))
    plan.follow(plan.program.fed_directly(*splits))
    for event in splits:
        plan.disturbs(uses.readers(event.result), keeps={*LOOKS, Verb.RANK})
    if narrow_heads:
        plan.doubt()
    return f"use a width of {integer(count)}"


@change
def widen_to_head(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    count = need(faulty[0].scores.width)
    met = {use.truth.encoding for use in plan.program.splits(faulty[0])}
    groups = plan.program.by_labels(plan.program.all(IndexEncoded))
    splits = [each for group in groups if not met.isdisjoint(group) for each in group]
    widths, heads = _widths(plan, need(splits))
    need(not any(difference(head.value, count) for head in heads) and counts.covers(count, [e.labels for e in splits]))
    # A shorter list of names sides with the encoder, and has no name for the spare outputs.
    readers = (each for decoding in plan.program.decodings(faulty[0].scores) for each in uses.readers(decoding.result))
    sizes = (predictions.table_size(each) for each in readers if each.verb is Verb.LOOK_UP)
    need(all(size >= (integer(count) or 0) for size in sizes if size))
    plan.edit(*(_corrected(plan, width, count, splits) for width in widths if difference(width.value, count)))
    plan.doubt()
    return "give the encoder the head's width"


@change
def add_one(plan: Plan, splits: Splits, faulty: Splits) -> str:
    largest = need(faulty[0].width).value
    need(counts.is_largest_label(largest, faulty[0].given))
    every = [arg for args in _widths(plan, splits) for arg in args]
    alike = [arg for arg in every if naming.is_same(arg.value, largest)]
    need(all(arg in alike or difference(arg.value, largest) == 1 for arg in every))
    plan.edit(*(Wrap(_definition(arg) or _own_site(arg), spell("{} + 1")) for arg in alike))
    plan.doubt()
    return "add 1 to the width"


def _corrected(plan: Plan, width: Arg, count: Value, splits: Splits) -> Intent:
    if omitted := width.value.trail.omitted:
        return SetArgument(omitted[0], omitted[1], [written(plan, count, omitted[0])])
    site = _definition(width) or _own_site(width)
    if site.node is not width.site.node:
        plan.follow(splits)
        plan.disturbs(uses.readers(width.value.trail.origins()[0]), keeps={Verb.AS_NUMBER})
    with suppress(NoFixError):
        return Replace(site, [written(plan, count, site)])
    # A default that is itself the wrong count can only be replaced by the right number.
    need(width.value.soft and site.is_literal)
    return Replace(site, [str(integer(count))])


def _definition(width: Arg) -> Site | None:
    """Where a width is worked out."""
    origin, *others = width.value.trail.origins()
    if others or not (origin.site.is_literal or origin.site.has_call):
        return None
    need_only_count(origin)
    return origin.site


def _own_site(width: Arg) -> Site:
    """The argument itself, unless it is a helper's parameter, which is its callers' to choose."""
    need(width.written and (width.site.is_literal or not width.site.frame.function))
    return width.site
