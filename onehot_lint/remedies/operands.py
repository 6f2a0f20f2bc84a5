"""Rewrite the labels or the scores where they meet a loss. That is the narrowest edit, and has no other reader."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from onehot_lint.facts import forms, formulas, readings, uses
from onehot_lint.facts.arrays import ONE_ROW, Array, Labels, Scores, source_of
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.dialects import Dialect, Op
from onehot_lint.facts.events import IndexEncoded, LossApplied, MetricApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.modules import PrecisionChanged
from onehot_lint.facts.program import head_place
from onehot_lint.facts.shapes import ONE, Shape, difference
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Rename, Wrap, need
from onehot_lint.fixes.templates import Text, chained
from onehot_lint.remedies.label_readers import cast_keys
from onehot_lint.remedies.plan import Plan, change, need_every_run
from onehot_lint.remedies.spelling import apply, dialect_at, for_loss, spelt
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import as_scalar, integer

_PAIRWISE = frozenset({Verb.SUBTRACT, Verb.ADD, Verb.MULTIPLY})


def sharing(plan: Plan, faulty: Sequence[LossApplied], operand: Callable[[LossApplied], Arg]) -> list[LossApplied]:
    """Every use that an edit of these targets or outputs alters."""
    need(all(operand(use).written for use in faulty))
    found = list(dict.fromkeys(each for use in faulty for each in plan.program.sharing_operand(operand(use).site)))
    for use in found:
        plan.every_run(use)
        site = operand(use).site
        if use.row.is_formula and site.place == use.target.site.place:
            need_every_run(plan, [each for each in found if each.site.place == use.site.place])
            need(len(need(formulas.mentions(use))) == 1)
        if site.frame is not use.site.frame or site.tick < use.site.tick:
            # It is part of a tuple or a batch, which other code may get too.
            plan.doubt()
    return found


def targets(plan: Plan, faulty: Sequence[LossApplied]) -> list[LossApplied]:
    return sharing(plan, faulty, lambda use: use.target)


def backend_of_target(use: LossApplied) -> str | None:
    """A loss in a loop takes its library's tensors."""
    return use.truth.backend or (use.dialect.tensors if use.role == "call" else None)


def dialect_of_target(plan: Plan, use: LossApplied) -> Dialect:
    if any(step.note == ONE_ROW and step.site is use.target.site for step in use.truth.trail.ancestry(True)):
        # A number would be stored in another shape once it is an array.
        return dialect_at(plan, "number" if need(use.truth.rank) == 1 else "python", use.target.site)
    return dialect_at(plan, backend_of_target(use), use.target.site)


def mend_axis(plan: Plan, use: LossApplied, axis: forms.UnitAxis) -> Text:
    return spelt(dialect_of_target(plan, use), axis.op, axis=axis.axis)


def rewrite_target(plan: Plan, use: LossApplied, text: Text, labels: Labels) -> None:
    """An axis of size one, and a type, that the loss would still refuse are mended in the same edit."""
    need(use.data is None or Verb.GIVE_LABELS not in uses.verbs(use.data.value))
    plan.revise(use, labels=labels)
    texts = [text]
    if Clash.UNIT_AXIS in clashes(plan.program, plan.state(use)):
        axis = need(forms.unit_axis(plan.state(use)))
        texts.append(mend_axis(plan, use, axis))
        plan.rests_on(use.scores)
        if axis.lacking and integer(use.scores.shape.dim(axis.axis)) is None and use.scores.rank == 2:
            plan.assume("the model has one output")
        plan.revise(use, labels=(labels := replace(labels, shape=axis.corrected(labels.shape))))
    if cast := _cast_for(plan, use):
        texts.append(spelt(dialect_of_target(plan, use), cast[0]))
        plan.revise(use, labels=replace(labels, dtype=cast[1]))
    plan.edit(Wrap(use.target.site, chained(*texts)))


def _cast_for(plan: Plan, use: LossApplied) -> tuple[Op, str] | None:
    """A type that is not known is cast too, as the edit must make the call run."""
    after = plan.state(use)
    harm = after.row.harm
    types = {after.truth.dtype}
    if after.truth.dtype == use.truth.dtype:
        types |= {each.truth.dtype for each in plan.program.sharing_operand(use.target.site)}
    if Clash.NOT_LONG in harm and not after.truth.is_rows and not forms.has_rows_second(after):
        is_fit = all("int" in (each or "") for each in types) if after.row.any_integers else types == {"int64"}
        return None if is_fit else (Op.TO_INDEX, "int64")
    if Clash.NOT_FLOAT not in harm or (types == {None} and plan.program.all(PrecisionChanged)):
        return None
    is_fit = all(each and each.startswith("float") for each in types)
    return None if is_fit and Clash.TOO_PRECISE not in clashes(plan.program, after) else (Op.TO_FLOAT, "float32")


@change
def cast_where_refused(plan: Plan, altered: Sequence[LossApplied]) -> str:
    """For targets whose type suited the loss that they had."""
    for use in altered:
        if Clash.NOT_FLOAT in clashes(plan.program, plan.state(use)):
            for each in targets(plan, [use]):
                plan.edit(Wrap(each.target.site, spelt(dialect_of_target(plan, each), Op.TO_FLOAT)))
                plan.revise(each, labels=replace(plan.state(each).truth, dtype="float32"))
    return ""


def _may_have_same_type(other: LossApplied, use: LossApplied) -> bool:
    """Another split of the same labels, whose type was lost on the way."""
    is_alike = other.row is use.row and other.truth.dtype is None and other.truth.rank == use.truth.rank
    return is_alike and source_of(other.truth) is source_of(use.truth)


@change
def cast_targets(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    op, dtype = need(_cast_for(plan, faulty[0]))
    text = spelt(dialect_of_target(plan, faulty[0]), op)
    alike = [each for each in plan.program.sharing_head(faulty[0].scores) if _may_have_same_type(each, faulty[0])]
    for use in targets(plan, [*faulty, *alike]):
        labels, site, found = use.truth, use.target.site, clashes(plan.program, use)
        need(use.row.target == faulty[0].row.target)
        # A helper may also be given soft targets, which whole numbers would round to 0.
        need(op is not Op.TO_INDEX or Clash.NOT_LONG in found or not labels.floating)
        if labels.dtype != dtype:
            plan.revise(use, labels=replace(labels, dtype=dtype))
        is_cast = labels.trail.site.node is site.node and uses.verb_of(labels.trail) is Verb.CAST
        if is_cast and structure.is_bare_method(site.node):
            plan.edit(Rename(site, str(text[-1]).strip(".()")))
        else:
            plan.edit(Wrap(site, text))
        if op is Op.TO_INDEX:
            _cast_at_encoders(plan, labels, text)
            _weigh_as_indices(plan, use)
    is_method = str(text[-1]).startswith(".")
    return f"convert the target with {text[-1]}" if is_method else f"convert the target to {dtype.rstrip('0123456789')}"


def _weigh_as_indices(plan: Plan, use: LossApplied) -> None:
    """A cast to integers does not mend rows, so the form or the rank must show that the target is not rows."""
    labels, scores = use.truth, use.scores
    # Otherwise it is their encoding that is missing or too narrow.
    need(not uses.are_ranked(labels))
    if labels.is_ids or labels.rank in (0, 1) or (labels.rank and scores.rank == labels.rank + 1):
        return
    need(labels.rank is None or labels.rank != scores.rank or labels.shape.is_column)
    plan.assume("the targets are class indices")


def _cast_at_encoders(plan: Plan, labels: Labels, text: Text) -> None:
    """PyTorch's encoders refuse other types as its losses do. So may a call that takes the labels as positions."""
    for event in plan.program.all(IndexEncoded):
        given = event.given
        if given.backend == "torch" and given.dtype != "int64" and source_of(given) is source_of(labels):
            if given.dtype is None:
                plan.assume("the labels have the right type where they are encoded")
                continue
            need(event.source.written and not forms.may_lie_between_ids(event.labels))
            plan.edit(Wrap(event.source.site, text))
    if labels.floating:
        cast_keys(plan, labels, text)


def match_ranks(plan: Plan, measured: Sequence[LossApplied]) -> None:
    """For a metric that compares each score with an integer of its own."""
    for use in measured:
        axis, labels, dialect = forms.unit_axis(use), use.truth, dialect_of_target(plan, use)
        is_squeezed = use.scores.class_axis is None and labels.rank == 1
        need(axis is not None or is_squeezed or need(labels.rank) == use.scores.rank)
        texts = [mend_axis(plan, use, axis)] if axis else []
        texts += [spelt(dialect, Op.TO_INDEX)] if labels.dtype not in ("int32", "int64") else []
        if texts:
            need(use.target.written and all(forms.unit_axis(run) == axis for run in plan.every_run(use)))
            plan.edit(Wrap(use.target.site, chained(*texts)))


@change
def align_targets(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """Add or drop an axis of size one: at the loss, and wherever else the two shapes would be broadcast."""
    axis, head = need(forms.unit_axis(faulty[0])), head_place(faulty[0].scores)
    for use in targets(plan, faulty):
        need(forms.unit_axis(use) == axis and (use.row.target != "index" or not uses.are_ranked(use.truth)))
        # The single column of an encoder is a class count that is too small, and no spare axis.
        need(axis.lacking or not plan.program.encoder_of_columns(use.truth))
        rewrite_target(plan, use, chained(), use.truth)
    for test in (each for each in plan.program.all(MetricApplied) if each.name == "=="):
        if _align(plan, head, Arg(test.expected, test.truth.site), Arg(test.predicted, test.prediction.site)):
            # A helper that other callers give matching shapes cannot be edited for this one.
            need(all(_broadcast(each.expected, each.predicted) for each in plan.program.at_same_place(test)))
    for use in faulty:
        _align_arithmetic(plan, use, axis)
        if _is_scored_by_class(use):
            plan.assume("the masks of single classes do not meet the predictions")
    _align_metrics(plan, faulty, axis)
    return f"give the target the shape {axis.corrected(faulty[0].truth.shape)}"


def _is_scored_by_class(use: LossApplied) -> bool:
    """In `(predicted == c) & (mask == c)` the two shapes would be broadcast, and the overlap would be wrong."""
    later = (each for each in uses.of_all_splits(use.truth) if each.site.tick > use.scores.trail.site.tick)
    tests = (each for each in later if each.verb is Verb.EQUALS)
    return any(as_scalar(arg.value) for test in tests for arg in test.operands)


def _align_metrics(plan: Plan, faulty: Sequence[LossApplied], axis: forms.UnitAxis) -> None:
    """A metric in the loop refuses the same shape, unless its predictions were given that of the labels."""

    def is_refused(use: LossApplied) -> bool:
        rank, given = faulty[0].truth.rank, getattr(use.output.value, "rank", None)
        are_class_scores = faulty[0].row.target == "index" and use.scores.class_axis is not None
        return use.truth.rank == rank and (are_class_scores or need(given) != rank)

    for use in filter(is_refused, plan.program.measuring_labels(faulty)):
        need(use.target.written and all(map(is_refused, plan.every_run(use))))
        plan.edit(Wrap(use.target.site, mend_axis(plan, use, axis)))


def _align_arithmetic(plan: Plan, use: LossApplied, axis: forms.UnitAxis) -> None:
    """Other terms are made of the same target and scores. Only a product or a difference of the two can be mended."""
    loss, head, origins = need(use.loss), head_place(use.scores), set(use.truth.trail.origins())
    need("weight" not in loss.options or use.row.target == "index")
    need(not use.is_per_sample or not any(each.verb in _PAIRWISE for each in readings.of_loss(plan.program, use)))
    since = (each for origin in origins for each in uses.readers(origin) if each.site.tick > use.scores.trail.site.tick)
    aligned, others = [], []
    for reader in (each for each in since if each.verb in _PAIRWISE and len(each.operands) == 2):
        own = [arg for arg in reader.operands if isinstance(arg.value, Array) and arg.value.rank == use.truth.rank]
        own = [arg for arg in own if not origins.isdisjoint(arg.value.trail.origins())]
        beside = [arg.value for arg in reader.operands if arg not in own and _is_from(arg.value, head)]
        if own and beside and getattr(beside[0], "rank", None) != use.truth.rank:
            aligned += own
        elif own:
            others += own
    need(not (aligned and others))
    for arg in aligned:
        need(getattr(arg.value, "backend", None) == use.truth.backend)
        plan.edit(Wrap(arg.site, mend_axis(plan, use, axis)))
    if aligned or others:
        plan.doubt()


def _is_from(value: Value, head: int | None) -> bool:
    return any(step.site.place == head for step in value.trail.ancestry())


def _align(plan: Plan, head: int | None, *sides: Arg) -> bool:
    """Give labels the shape of this head's predictions, where an operator would broadcast the two."""
    first, second = (side.value for side in sides)
    if not (isinstance(first, Array) and isinstance(second, Array) and _broadcast(first, second)):
        return False
    others = [side for side in sides if not _is_from(side.value, head)]
    if len(others) != 1:
        return False
    labels = first if others[0] is sides[0] else second
    need(others[0].written and labels.backend != "python")
    apply(plan, others[0].site, labels.backend or "numpy", Op.TO_COLUMN if labels.rank == 1 else Op.TO_VECTOR)
    return True


def _broadcast(first: Array, second: Array) -> bool:
    """Whether one is a vector and the other a column."""
    return any(
        vector.rank == 1 and column.rank in (2, None) and integer(column.shape.last) == 1
        for vector, column in ((first, second), (second, first))
    )


@change
def targets_as_columns(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    for use in targets(plan, faulty):
        labels, dialect = use.truth, dialect_of_target(plan, use)
        need(labels.rank == 1 and use.feed is None and use.compiled is not None)
        cast = [] if labels.floating else [spelt(dialect_at(plan, "numpy", use.site), Op.TO_FLOAT)]
        column = replace(labels, shape=labels.shape.appended(ONE))
        rewrite_target(plan, use, chained(spelt(dialect, Op.TO_COLUMN), *cast), column)
    return "pass the labels as a column"


def rewrite_outputs(
    plan: Plan, faulty: Sequence[LossApplied], text: Callable[[LossApplied], Text], new: Callable[[Scores], Scores]
) -> list[LossApplied]:
    sharers = sharing(plan, faulty, lambda use: use.output)
    for use in sharers:
        plan.rests_on(use.scores)
        plan.edit(Wrap(use.output.site, text(use)))
        plan.revise(use, output=Arg(new(use.scores), use.output.site))
    return sharers


def _second(shape: Shape) -> Shape:
    dims = shape.dims if shape.rank else (None, *shape.dims)
    return Shape((dims[0], dims[-1], *dims[1:-1]))


@change
def put_classes_second(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    def move(use: LossApplied) -> Text:
        return for_loss(plan, faulty[0], Op.SWAP_LAST_TWO if use.scores.rank == 3 else Op.CLASSES_SECOND)

    def moved(scores: Scores) -> Scores:
        shape = _second(scores.shape)
        return replace(scores, shape=shape, class_axis=1 - len(shape.dims))

    for use in rewrite_outputs(plan, faulty, move, moved):
        labels = plan.state(use).truth
        need(forms.has_classes_last(use) and labels.rank != 1)
        if labels.is_rows:
            rewrite_target(plan, use, move(use), replace(labels, shape=_second(labels.shape), form=None))
        elif labels is use.truth and Clash.NOT_LONG in clashes(plan.program, plan.state(use)):
            rewrite_target(plan, use, chained(), labels)
    return "move the class axis to position 1"


@change
def flatten_outputs(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """One row of scores for each target."""
    text = for_loss(plan, faulty[0], Op.TO_MATRIX)
    for use in rewrite_outputs(
        plan, faulty, lambda _: text, lambda each: replace(each, shape=Shape((None, each.width)))
    ):
        need(forms.has_classes_last(use))
        if any(difference(size, ONE) != 0 for size in use.scores.shape.dims[1:-1]):
            steps = use.truth.trail.ancestry(passing_only=True)
            need(any(step.site.frame is use.site.frame and uses.verb_of(step) is Verb.RESHAPE for step in steps))
            plan.assume("the target was flattened in the same order")
    return "flatten the scores to one row for each target"
