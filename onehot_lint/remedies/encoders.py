"""Drop or replace a call that encodes labels."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import counts, forms, uses
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import Encoded, IndexEncoded, LossApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import made_by
from onehot_lint.facts.shapes import difference
from onehot_lint.facts.verbs import ANY_VERB, Verb
from onehot_lint.fixes.intents import Remove, Replace, ReplaceAssignment, SetArgument, Unwrap, Wrap, need
from onehot_lint.fixes.templates import Code, spell
from onehot_lint.remedies.activations import fit_head
from onehot_lint.remedies.conversions import as_ids, original
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import apply, written
from onehot_lint.source import structure
from onehot_lint.values import naming
from onehot_lint.values.base import Arg, Value, current, replace
from onehot_lint.values.trail import Site

_WHOLE = frozenset({Verb.LOOK, Verb.HOLD})
"""What does not care for the shape of a sample."""


def _remove(plan: Plan, event: Encoded, splits: Sequence[Encoded]) -> None:
    """The encoder also made a copy of its input, and perhaps an array."""
    source = event.source.value
    is_read_later = any(
        each.site.tick > event.site.tick and each.site.place != event.site.place for each in uses.readers(source)
    )
    need(not _is_changed_later(source) and not (is_read_later and _is_changed_later(event.result)))
    # Only a tensor can be turned back into an array.
    is_turned_back = any(structure.last_name(each.site.node) == "numpy" for each in uses.passed_on(event.result.trail))
    need(event.given.backend == event.result.backend or not is_turned_back)
    converts = isinstance(event, IndexEncoded) and event.traits.converts
    needs_array = event.given.backend == "python" or (event.given.backend in (None, "pandas") and converts)
    call, given = _call_to_drop(plan, event, splits)
    plan.edit(Replace(call, spell("$numpy.asarray({y})", y=Code(given))) if needs_array else Unwrap(call, given))


def _is_changed_later(value: Value) -> bool:
    return current(value).trail is not value.trail and current(value).trail.site.tick > value.trail.site.tick


def _call_to_drop(plan: Plan, event: Encoded, splits: Sequence[Encoded]) -> tuple[Site, Site]:
    """A helper that does nothing but encode stays as it is, and the call of it goes."""
    frame = event.site.frame
    if structure.only_returned(frame.scope.node) is not event.site.node:
        need(all(run in splits for run in plan.every_run(event)))
        return event.site, event.source.site
    call = need(frame.caller)
    given = need(structure.argument_for(event.source.site.node, frame.scope.node, call.node))
    need(plan.accounts_for(call, [need(each.site.frame.caller) for each in splits if each.site.frame.caller]))
    return call, Site(given, call.frame)


@change
def drop_second_encoding(plan: Plan, splits: Sequence[Encoded], losses: Sequence[LossApplied]) -> str:
    plan.follow([*splits, *losses])
    for event in splits:
        _remove(plan, event, splits)
        # What follows an encoder may call the methods of its sparse matrix.
        need(all(uses.verb_of(step) is not Verb.DENSIFY for step in event.result.trail.children))
        plan.disturbs(uses.readers(event.result), keeps={*_WHOLE, Verb.RANK})
        # A cast to integers, which the encoder asked for, would round smoothed or mixed rows to 0.
        need(event.labels.form is not None or event.labels.floating is not False)
        if event.labels.form is Form.FLAGS:
            plan.assume("each row has a single 1")
        for use in plan.program.fed_directly(event):
            width = use.scores.width
            if width and not counts.is_read_from(width, splits):
                need(not difference(event.labels.width, width))
            plan.revise(
                use,
                labels=replace(event.labels, form=Form.ONE_HOT, shape=event.labels.shape.with_last(width), dtype=None),
            )
    if sparse := [use for use in losses if use.row.target == "index" and not use.row.takes_soft_rows]:
        plan.make(swap_loss(sparse, "one-hot"))
    need(not any(use.row.takes_soft_rows and not use.truth.floating for use in losses))
    return "drop the second encoding"


@change
def guard_encoding(plan: Plan, splits: Sequence[Encoded]) -> str:
    """A call that gets indices on some runs and rows on others must tell them apart."""
    for event in splits:
        runs = plan.every_run(event)
        need(isinstance(event, IndexEncoded) and event.traits.converts and event.source.site.is_name)
        need(
            {run.given.rank for run in runs} == {1, 2} and all((run in splits) == (run.given.rank == 2) for run in runs)
        )
        plan.edit(Wrap(event.site, spell("({} if $numpy.ndim({y}) == 1 else {y})", y=Code(event.source.site))))
    plan.doubt()
    return "encode only labels that are not rows yet"


@change
def pass_iterator_alone(plan: Plan, event: IndexEncoded, beside: Sequence[LossApplied]) -> str:
    for use in beside:
        labels = need(use.beside).site
        need(all(run.beside for run in plan.every_run(use) if run.role == use.role))
        if use.role == "validation":
            plan.edit(SetArgument(use.site, "validation_data", [Code(need(use.data).site)]))
        else:
            need(use.site.has_only_keywords_after(labels))
            plan.edit(Remove(labels))
    is_inline = any(need(use.beside).site.node is event.site.node for use in beside)
    if not is_inline and {each.site.place for each in uses.readers(event.result)} <= {use.site.place for use in beside}:
        plan.only_runs([event])
        plan.edit(ReplaceAssignment(event.site, []))
    return "pass the iterator alone"


@change
def keep_multi_hot(plan: Plan, splits: Sequence[IndexEncoded], losses: Sequence[LossApplied]) -> str:
    first = need(losses[0] if losses else None)
    head = need(first.scores.width)
    plan.only_runs(splits)
    for event in splits:
        labels, follows = event.labels, counts.is_read_from(head, [event])
        plan.disturbs(uses.readers(event.result), keeps=_WHOLE)
        if labels.form in (Form.INDEX, None) or forms.may_list_ids(event):
            count = (
                head
                if event.inferred and not follows
                else need(labels.classes if event.inferred else need(event.width).value)
            )
            need((follows or not difference(count, head)) and counts.covers(count, [labels]))
            _mark_ids(plan, event, written(plan, count, event.site))
        else:
            need(follows or not difference(labels.width, head))
            _remove(plan, event, splits)
        if labels.form is Form.COLUMNS:
            plan.assume("the columns hold 0s and 1s")
    for use in losses:
        is_cast_later = use.truth.floating and not any(event.result.floating for event in splits)
        need(use.compiled is not None or is_cast_later or not _minds_types(use))
        plan.revise(use, labels=replace(use.truth, form=Form.MULTI_HOT, shape=use.scores.shape, encoding=None))
    if first.row.target == "binary" and first.scores.activation in ("sigmoid", "linear"):
        return "train on a multi-hot matrix"
    return f"train on a multi-hot matrix, {plan.make(fit_head(first, 'multi-label'))}"


def _minds_types(use: LossApplied) -> bool:
    """Whether the binary loss that it has, or will have, takes only floating-point targets."""
    binary = use.dialect.sibling(use.row, "binary") or use.row
    return Clash.NOT_FLOAT in binary.harm


def _mark_ids(plan: Plan, event: IndexEncoded, width: str) -> None:
    if not forms.may_list_ids(event):
        plan.edit(*([SetArgument(event.site, event.traits.width_keyword, [width])] if event.inferred else []))
        apply(plan, event.site, event.result.backend, Op.ANY_OF_IDS)
        return
    need(event.traits.converts)
    need(width.partition(".")[0] != "row")
    rows = "$numpy.array([$numpy.isin(range({width}), list(row)) for row in {ids}], dtype='float32')"
    plan.edit(Replace(event.site, spell(rows, width=width, ids=Code(event.source.site))))


@change
def squeeze_before_encoding(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    encodings = [each for use in faulty if isinstance(each := use.truth.encoding, IndexEncoded)]
    plan.only_runs(encodings)
    for event in encodings:
        need(event.source.written)
        apply(
            plan, event.source.site, "numpy" if event.traits.is_lookup else event.result.backend, Op.DROP_AXIS, axis=-1
        )
        plan.disturbs(uses.readers(event.result), keeps=_WHOLE)
        for use in plan.program.fed_by(event):
            need(use.truth.rank == 3)
            plan.revise(use, labels=replace(use.truth, shape=use.truth.shape.without(1)))
    return "squeeze the column before it is encoded"


@change
def drop_unread_encoding(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """For an encoder of tensors that only these losses read, and straight from its call."""
    for use in faulty:
        encoding = use.truth.encoding
        need(isinstance(encoding, IndexEncoded) and encoding.result.backend == use.dialect.tensors)
        need(use.truth.form is Form.ONE_HOT and use.truth.rank in (2, None) and not (use.scores.rank or 0) > 2)
        # Where the indices still have a name, passing that leaves no second name for them.
        need(len(original(use.target, use.truth)) < 2)
        for run in plan.every_run(need(encoding)):
            need(bool(run.result.trail.uses) and not run.result.trail.children)
            plan.disturbs(uses.readers(run.result), keeps=(), breaks=ANY_VERB)
            plan.edit(Unwrap(run.site, run.source.site))
        need(all(each in faulty for each in plan.every_run(use)))
        plan.revise(use, labels=as_ids(use.truth))
    return "pass the class indices"


@change
def keep_indices(plan: Plan, splits: Sequence[IndexEncoded]) -> str:
    """The sparse loss has the same value as the dense one, on labels that have a column."""
    program = plan.program
    losses = program.fed_directly(*splits)
    first = need(losses[0] if losses else None)
    need(first.row.target == "one-hot" and all(use in losses for use in program.sharing_loss(first)))
    plan.only_runs(splits)
    heads = {use.scores.head.width.site.place: use.scores.head.width for use in losses if use.scores.head}
    sized = [head.site for head in heads.values() if any(_is_size_of(head, event) for event in splits)]
    need(all(structure.is_read_of_shape(site.node) for site in sized))
    readers = [each for event in splits for each in uses.readers(event.result)]
    need(len({each.site.place for each in readers if each.verb is Verb.SHAPE}) == len(sized))
    plan.disturbs(readers, keeps={Verb.LOOK, Verb.SHAPE, Verb.CAST}, breaks=ANY_VERB)
    for event in splits:
        _remove(plan, event, splits)
        if event.labels.low is None or event.labels.low < 0:
            plan.assume("no label is negative")
        for use in (each for each in losses if made_by(each.labels, event)):
            need(not (use.weighted and (use.truth.rank or 3) > 2))
            plan.revise(use, labels=as_ids(use.truth))
    for site in sized:
        if splits[0].inferred:
            name = naming.name_of(splits[0].source.value, site) or need(naming.name_of(splits[0].result, site))
            plan.edit(Replace(site, spell("int($numpy.max({name})) + 1", name=name)))
        else:
            plan.edit(Replace(site, [written(plan, need(splits[0].width).value, site)]))
    plan.keeps_results = True
    return f"keep the integers and {plan.make(swap_loss(losses, 'index'))}"


def _is_size_of(width: Arg, event: IndexEncoded) -> bool:
    """A head's width that is written as `y.shape[1]`, which integers do not have."""
    is_equal = difference(width.value, event.result.shape.last) == 0
    return counts.is_read_from(width.value, [event]) or (is_equal and structure.is_read_of_shape(width.site.node))
