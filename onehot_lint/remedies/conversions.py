"""Turn the labels that meet a loss into one-hot rows, or back into class indices."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from onehot_lint.facts import counts, forms, formulas, uses
from onehot_lint.facts.arrays import Array, Form, Labels, source_of
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import CategoryEncoded, Event, IndexEncoded, LossApplied
from onehot_lint.facts.feeds import TF_DATASET, Loader
from onehot_lint.facts.measures import Clash, Target
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import Dim, difference
from onehot_lint.facts.sides import Crossing
from onehot_lint.facts.verbs import ANY_VERB, LOOKS, Verb
from onehot_lint.fixes.intents import Assign, Discard, Intent, Replace, SetArgument, Unwrap, Wrap, need
from onehot_lint.fixes.templates import SUBJECT, Code, Quoted, Text, chained, spell
from onehot_lint.remedies.losses import follow_metrics
from onehot_lint.remedies.operands import dialect_of_target, put_classes_second, rewrite_target, targets
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import argmax, dialect_at, literal_of, spelt, written
from onehot_lint.source import structure
from onehot_lint.values import naming
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Step

_NUMBERED_ALIKE = "the splits number their classes alike"


def _copies(program: Program, use: LossApplied) -> list[IndexEncoded]:
    """The encodings of these very labels that have the head's width."""
    same = (each for each in program.all(IndexEncoded) if each.source.value.trail is use.target.value.trail)
    return [each for each in same if use.target.written and not difference(each.result.shape.last, use.scores.width)]


def twin(program: Program, use: LossApplied) -> tuple[str, Value] | None:
    """A one-hot copy of the labels, and its name at the call."""
    copies = {each.result.trail for each in _copies(program, use)}
    return next((pair for pair in naming.paths(use.target.site) if pair[1].trail in copies), None) if copies else None


@change
def keep_encodings(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """Assign an encoding whose result was thrown away."""
    for use in faulty:
        dropped = need(next((each for each in _copies(plan.program, use) if each.site.tick < use.site.tick), None))
        need(dropped.source.site.is_name and dropped.site.frame.scope is use.target.site.frame.scope)
        need(dropped.source.site.node.deep_equals(use.target.site.node))
        plan.only_runs([dropped])
        plan.edit(Assign(dropped.site, [Code(dropped.source.site)]))
        plan.follow([dropped])
        plan.revise(use, labels=dropped.result)
        later = [each for each in uses.readers(dropped.source.value) if each.site.tick > dropped.site.tick]
        plan.disturbs(later, keeps={Verb.LOOK}, breaks=ANY_VERB - {Verb.PRINT, Verb.SHAPE})
    need(all(each in faulty for use in faulty for each in plan.program.losses if each.labels is use.labels))
    return "keep the result of the encoding"


@change
def pass_twins(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    name, rows = need(twin(plan.program, faulty[0]))
    plan.make(encode_targets(faulty, getattr(rows, "width", None)))
    return f"pass {name}"


@change
def encode_targets(plan: Plan, faulty: Sequence[LossApplied], width: Dim = None) -> str:
    """Each split by its twin, by its loader's mode, or where it is passed. By default the width is the head's."""
    plan.last_steps[follow_metrics] = None
    for first in (formulas.fit_behind(use) or use for use in faulty):
        feed, count = first.feed, width or plan.state(first).scores.width
        if any(_is_encoded_otherwise(other, first) for other in plan.program.sharing_loss(first)):
            plan.assume(_NUMBERED_ALIKE)
        if feed and feed.loader and not feed.mapped and not twin(plan.program, first):
            _set_mode(plan, first, "one-hot")
        elif feed and feed.kind == TF_DATASET:
            _encode_stream(plan, first, need(count))
        else:
            for use in targets(plan, [first]):
                need(forms.is_ids(use))
                if copy := twin(plan.program, use):
                    plan.edit(Replace(use.target.site, [copy[0]]))
                    plan.revise(use, labels=copy[1])
                else:
                    text = one_hot(plan, use, need(count))
                    rewrite_target(plan, use, text, as_rows(use.truth, need(count)))
    return "one-hot encode the labels"


def _is_encoded_otherwise(other: LossApplied, use: LossApplied) -> bool:
    """Another split of the same labels became rows in a way that does not show the order of their columns."""
    rows = other.truth
    return rows.rank == 2 and not (rows.is_ids or rows.encoding) and source_of(rows) is source_of(use.truth)


def as_rows(labels: Labels, count: Dim) -> Labels:
    shape = labels.shape.without(-1) if (labels.rank or 0) > 1 and integer(labels.width) == 1 else labels.shape
    return replace(labels, form=Form.ONE_HOT, shape=shape.appended(count), dtype="float32", encoding=None)


def one_hot(plan: Plan, use: LossApplied, count: Value, in_stream: bool = False) -> Text:
    labels, site = use.truth, need(use.data).site if in_stream else use.target.site
    need(counts.covers(count, [labels]) and (use.loss is None or use.loss.ignored is None))
    if labels.form is not Form.INDEX:
        plan.assume("the labels are numbered from 0")
    dialect = dialect_at(plan, use.dialect.tensors, site) if in_stream else dialect_of_target(plan, use)
    if Op.ONE_HOT not in dialect.spell:
        return spelt(use.dialect, Op.ONE_HOT, count=written(plan, count, site))
    # An encoder of tensors keeps a last axis of one.
    is_column = integer(labels.shape.last) == 1
    need(not is_column or labels.rank == 2)
    squeeze = [spelt(dialect, Op.DROP_AXIS, axis=-1)] if is_column else []
    cast = [spelt(dialect, Op.TO_INDEX)] if dialect.index_types and labels.dtype not in dialect.index_types else []
    return chained(*squeeze, *cast, spelt(dialect, Op.ONE_HOT, count=written(plan, count, site)))


def _encode_stream(plan: Plan, first: LossApplied, count: Value) -> None:
    need(written(plan, count, need(first.data).site).partition(".")[0] not in ("x", "y"))
    for use in map_targets(plan, first, one_hot(plan, first, count, in_stream=True)):
        need(forms.is_ids(use))
        plan.revise(use, labels=as_rows(use.truth, count))


def map_targets(plan: Plan, first: LossApplied, text: Text) -> list[LossApplied]:
    """Apply a text to the labels of a stream of pairs."""
    data = need(first.data)
    need(data.written and first.key is None and len(list(need(first.feed).element.parts())) == 2)
    new = ["y" if part is SUBJECT else part for part in text]
    plan.edit(Wrap(data.site, spelt(first.dialect, Op.MAP_TARGETS, new=new)))
    return [use for use in plan.every_run(first) if use.data and use.data.site.node is data.site.node]


def _set_mode(plan: Plan, first: LossApplied, target: Target) -> None:
    loader = need(need(first.feed).loader)
    mode = Quoted(need(first.dialect.loader_modes.get((loader.mode_keyword, target))))
    given = loader.mode_arg
    plan.edit(
        Replace(literal_of(given.value) or given.site, [mode])
        if given
        else SetArgument(loader.site, loader.mode_keyword, [mode])
    )
    loaders = []
    for use in plan.program.losses:
        if use.feed and use.feed.loader and _shares_mode(use.feed.loader, loader):
            need(use.group == first.group)
            loaders.append(use.feed.loader.site)
            plan.revise(use, labels=as_rows(use.truth, use.truth.classes) if target == "one-hot" else as_ids(use.truth))
            plan.disturbs(uses.readers(use.feed), keeps={*LOOKS, Verb.ATTRIBUTE, Verb.PREDICT})
    # Other loaders that take the same mode, and feed no loss.
    others = {each.site.place for each in uses.readers(given.value.trail.origins()[0])} if given else set()
    if others - {site.place for site in loaders} or not plan.accounts_for(loader.site, loaders):
        plan.doubt()


def _shares_mode(one: Loader, other: Loader) -> bool:
    first, second = (each.mode_arg and literal_of(each.mode_arg.value) for each in (one, other))
    return one.site.node is other.site.node or bool(first and second and first.node is second.node)


@change
def densify_targets(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    for use in targets(plan, faulty):
        need(use.truth.sparse)
        rewrite_target(plan, use, spell("{}.toarray()"), replace(use.truth, sparse=False, backend="numpy"))
    return "make the rows dense"


def as_ids(rows: Labels, axis: int = -1) -> Labels:
    return replace(rows, form=Form.INDEX, shape=rows.shape.without(axis), dtype="int64", encoding=None)


@change
def decode_targets(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """Each split by its loader's mode, by the name that its indices had, or by `argmax`."""
    plan.last_steps[follow_metrics] = None
    for first in faulty:
        feed = first.feed
        need(
            (difference(first.truth.width, first.scores.width) or 0) <= 0
            or first.units == 1
            or first.truth.form is None
        )
        if feed and feed.loader and not feed.mapped:
            _set_mode(plan, first, "index")
        elif first not in plan.after:
            need(not feed or feed.kind != TF_DATASET)
            for use in targets(plan, [first]):
                _decode(plan, use)
    if misplaced := [use for use in faulty if Clash.CLASSES_LAST in clashes(plan.program, plan.state(use))]:
        plan.make(put_classes_second(misplaced))
    return "pass the class indices"


def _decode(plan: Plan, use: LossApplied) -> None:
    rows, site, dialect = use.truth, use.target.site, dialect_of_target(plan, use)
    if forms.has_rows_second(use):
        rewrite_target(plan, use, spelt(dialect, Op.ARGMAX_SECOND), as_ids(rows, 1))
        return
    if rows.flat_of and isinstance(whole := rows.flat_of.value, Labels) and site.frame is rows.flat_of.site.frame:
        need(structure.is_operand_of(rows.flat_of.site.node, site.node))
        plan.edit(*(original(rows.flat_of, whole) or [Wrap(rows.flat_of.site, argmax(plan, whole, site))]))
        plan.revise(use, labels=replace(as_ids(whole), shape=rows.shape))
        return
    need(rows.form is Form.ONE_HOT)
    given = rows.encoding and rows.encoding.given
    is_usable = Clash.NOT_LONG not in use.row.harm or bool(
        given and given.dtype == "int64" and given.shape.rank == as_ids(rows).rank and integer(given.shape.last) != 1
    )
    if is_usable and (intents := original(Arg(rows, site), rows)):
        plan.edit(*intents)
        plan.revise(use, labels=as_ids(rows))
    else:
        cast = [spelt(dialect, Op.TO_INDEX)] if rows.dtype == "bool" and Clash.NOT_LONG in use.row.harm else []
        backend = use.dialect.tensors if use.role == "call" and rows.backend is None else None
        rewrite_target(plan, use, chained(*cast, argmax(plan, rows, site, backend)), as_ids(rows))


def original(arg: Arg, rows: Labels) -> list[Intent]:
    """Pass what was encoded, if these rows are the very result of its encoder."""
    encoding = rows.encoding
    if not isinstance(encoding, IndexEncoded) or rows.trail is not encoding.result.trail:
        return []
    if arg.site.node is encoding.site.node and encoding.source.written:
        return [Unwrap(arg.site, encoding.source.site)]
    name = naming.find(arg.site, lambda _, value: value.trail is encoding.source.value.trail)
    return (
        [Replace(arg.site, [name]), Discard(encoding.site)] if name and encoding.given.backend == rows.backend else []
    )


@change
def encode_alike(plan: Plan, odd: Sequence[LossApplied], right: LossApplied) -> str:
    """An encoder of categories has its own order of classes, so a split that it has not seen must go through it."""
    model, encoder = right.truth, forms.category_encoder(right.truth)
    if model.encoding is None and right.feed is None:
        plan.assume(_NUMBERED_ALIKE)
    for first in odd:
        is_coded = encoder is not None and encoder.output == "codes" and forms.category_encoder(first.truth) is not None
        if encoder is None or is_coded or _keeps_numbers(encoder):
            if not is_coded:
                _need_same_numbering(plan, model, first.truth)
            plan.make(encode_targets([first], model.width))
            continue
        need(encoder.encoder in ("LabelEncoder", "LabelBinarizer") and not first.feed)
        _need_same_numbering(plan, encoder.given, first.truth)
        need(all(fit is encoder.fitted for fit in plan.program.fits_of(encoder.instance)))
        for use in targets(plan, [first]):
            need(use.site.calls == first.site.calls)
            site = use.target.site
            texts = [spell("{name}.transform({})", name=need(naming.name_of(need(encoder.instance), site)))]
            if isinstance(model.encoding, IndexEncoded):
                texts.append(spelt(use.dialect, Op.ONE_HOT, count=written(plan, need(model.width), site)))
            rewrite_target(plan, use, chained(*texts), model)
    return "encode every split alike"


@change
def decode_alike(plan: Plan, odd: Sequence[LossApplied], right: LossApplied) -> str:
    for use in odd:
        _need_same_numbering(plan, right.truth, use.truth)
        encoder = forms.category_encoder(use.truth)
        if encoder and encoder.output != "codes" and not _keeps_numbers(encoder):
            plan.assume(_NUMBERED_ALIKE)
    return plan.make(decode_targets(odd))


def _need_same_numbering(plan: Plan, right: Array, odd: Array) -> None:
    """Labels that were shifted or looked up in a table no longer mean what the others do."""
    right, odd = forms.before_encoders(right), forms.before_encoders(odd)
    lookups = {each.site for each in uses.readers(source_of(odd)) if each.verb is Verb.LOOK_UP}
    is_looked_up = [not lookups.isdisjoint(step.site for step in each.trail.ancestry()) for each in (right, odd)]
    need(is_looked_up[0] == is_looked_up[1] and _computations(right) <= _computations(odd))
    if _computations(right) != _computations(odd) or _kind(source_of(right)) != _kind(source_of(odd)):
        plan.assume(_NUMBERED_ALIKE)


def _computations(labels: Array) -> set[Hashable]:
    return {_kind(step) for step in labels.trail.ancestry() if step.parents and not step.passes}


def _kind(step: Step) -> Hashable:
    node = step.site.node
    return type(node).__name__, type(getattr(node, "operator", None)).__name__, structure.last_name(node)


def _keeps_numbers(encoder: CategoryEncoded) -> bool:
    """It was given 0, 1, 2... and so left every class its number."""
    labels = encoder.labels
    is_from_zero = labels.form is Form.INDEX and labels.low == 0
    return is_from_zero and (labels.high is None or integer(labels.classes) == labels.high + 1)


@change
def pass_other_side(plan: Plan, crossing: Crossing) -> str:
    """Where the labels are passed, or where they are encoded for this call alone."""
    event: Event = crossing.event
    arg, wrong = crossing.target, crossing.split.parts[crossing.labels]
    if (
        isinstance(encoding := getattr(arg.value, "encoding", None), IndexEncoded)
        and arg.value.trail is not wrong.trail
    ):
        need(plan.program.fed_by(encoding) == [event])
        arg, event = encoding.source, encoding
    plan.only_runs([event])
    need(arg.written and arg.value.trail is wrong.trail)
    name = need(naming.name_of(need(crossing.fitting), arg.site))
    plan.edit(Replace(arg.site, [name]))
    return f"use {name}"
