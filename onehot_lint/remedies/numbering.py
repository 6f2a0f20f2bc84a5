"""Number the classes from 0, alike for every split, and keep what reads the predictions right."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from onehot_lint.facts import forms, predictions, readings, uses
from onehot_lint.facts.arrays import Form, Labels, source_of, split_of
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import CategoryEncoded, Decoded, EstimatorUsed, IndexEncoded, LossApplied
from onehot_lint.facts.feeds import TF_DATASET
from onehot_lint.facts.forms import SIGNS
from onehot_lint.facts.program import made_by
from onehot_lint.facts.shapes import Dim, difference
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import ANY_VERB, LOOKS, Verb
from onehot_lint.fixes.intents import Wrap, need
from onehot_lint.fixes.templates import Text, chained, literals, spell
from onehot_lint.remedies.class_codes import need_no_test_for_ids, translate
from onehot_lint.remedies.conversions import as_rows, map_targets
from onehot_lint.remedies.label_readers import shift_keys
from onehot_lint.remedies.operands import backend_of_target, rewrite_target, targets
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import dialect_at, operated, sorted_levels, spelt, written
from onehot_lint.values import naming
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Dict, unpacked
from onehot_lint.values.scalars import Const, integer, text
from onehot_lint.values.trail import Site

_SHIFTED = "subtract {} from the labels, and add it back to decoded predictions"


@change
def shift_at_encoders(plan: Plan, splits: Sequence[IndexEncoded], losses: Sequence[LossApplied], works: bool) -> str:
    """With `works`, the program runs today, and whatever it does with a decoded index counts from 1."""
    plan.only_runs(splits)
    need(all(event.labels.low in (1, None) for event in splits))
    need(
        all(any(made_by(each.labels, event) for event in splits) for use in losses for each in plan.program.splits(use))
    )
    for event in splits:
        plan.edit(Wrap(event.source.site, operated(event.given, "- 1")))
        plan.disturbs(uses.readers(event.result))
    if not losses:
        need(not _is_compared_as_it_is(plan, splits))
        plan.doubt()
    _decode_again(plan, losses, splits, works, 1)
    return _SHIFTED.format(1)


def _is_compared_as_it_is(plan: Plan, splits: Sequence[IndexEncoded]) -> bool:
    """With no loss in view, the predictions that the unshifted labels meet cannot be found and shifted back."""
    sources = {source_of(event.given) for event in splits}
    compared = (side.array for _, side in predictions.every_side(plan.program))
    return any(getattr(each, "low", None) == 1 and source_of(each) in sources for each in compared)


@change
def shift_at_losses(plan: Plan, first: LossApplied) -> str:
    program, start = plan.program, need(first.truth.low)
    # A helper may also build models of other widths, for other labels.
    alike = (use for use in program.sharing_head(first.scores) if not difference(use.scores.width, first.scores.width))
    every = [use for use in alike if use.role != "compile"] or program.splits(first)
    need(all(use.truth.low in (0, start) for use in every) and not program.measuring(first.scores))
    need(not any(each.truth.low == start for each in program.measuring_labels(every)))
    faulty = [use for use in every if use.truth.low == start]
    for use in faulty:
        lowered = replace(use.truth, low=0, high=use.truth.high and use.truth.high - start, levels=None)
        if use.feed and use.feed.kind == TF_DATASET:
            need(all(each in faulty for each in map_targets(plan, use, spell(f"{{}} - {start}"))))
            plan.revise(use, labels=lowered)
        else:
            need(all(each in faulty for each in targets(plan, [use])))
            rewrite_target(plan, use, operated(use.truth, f"- {start}", backend_of_target(use)), lowered)
    shift_keys(plan, first.truth, start)
    if faulty == every:
        _decode_again(plan, faulty, (), False, start)
    else:
        # Where another split was shifted by hand, so is the decoding.
        _need_no_numbered_options(faulty)
        need(not any(program.comes_from(use.labels, each) for use in every for each in program.decodings(first.scores)))
    return _SHIFTED.format(start)


def _need_no_numbered_options(losses: Sequence[LossApplied]) -> None:
    """Class weights, and a class that is skipped, would have to move too."""
    for use in losses:
        ignored = use.loss and use.loss.ignored
        need(not use.weighted and (ignored is None or (integer(ignored) or 0) < 0))


def _decode_again(
    plan: Plan, losses: Sequence[LossApplied], encodings: Sequence[IndexEncoded], works: bool, start: int
) -> None:
    program = plan.program
    _need_no_numbered_options(losses)
    decodings = [each for use in losses for each in program.decodings(use.scores)]
    decodings += [each for each in program.all(Decoded) if any(made_by(each.given, event) for event in encodings)]
    plan.follow([*decodings, *losses])
    highest = max(
        (each.high or 0 for each in (*(use.truth for use in losses), *(e.labels for e in encodings))), default=0
    )
    for use in losses:
        plan.disturbs(
            readings.of_head(program, use.scores),
            keeps={*LOOKS, Verb.SOFTMAX, Verb.EXP},
            breaks=ANY_VERB - {Verb.PRINT},
        )
        plan.alters(use.model)
        need(not readings.may_be_reloaded(program, use.scores))
    for decoding in decodings:
        _add_back(plan, decoding, decodings, highest, works, {use.target.site for use in losses}, start)


def _add_back(
    plan: Plan, decoding: Decoded, decodings: list[Decoded], highest: int, works: bool, shifted: set[Site], start: int
) -> None:
    """Add `start` to a decoded index, unless its readers count from 0, or get their labels through `shifted`."""
    compared = list(predictions.comparisons(plan.program, decoding))
    is_decoded = {each.result.trail for each in decodings}.intersection
    from_zero = {
        metric.site.place
        for metric, side in compared
        if (getattr(side.other, "low", None) == 0 and not is_decoded(side.other.trail.ancestry(passing_only=True)))
        or any(step.site in shifted for step in side.other.trail.ancestry(passing_only=True))
    }
    readers = uses.other_readers(decoding.result)
    is_content = {each.site.place in from_zero or _counts_from_zero(plan, each, highest, works) for each in readers}
    need(len(is_content) < 2)
    if True in is_content:
        return
    plan.doubt()
    added = spell(f"{{}} + {start}")
    if not decoding.paired:
        need(all(run in decodings for run in plan.every_run(decoding)))
        plan.edit(Wrap(decoding.site, added))
        return
    # The indices come in a pair with the maxima, so they can only be shifted where they are read.
    need({each.site.place for each in readers} <= {metric.site.place for metric, _ in compared})
    plan.edit(*(Wrap(side.arg.site, added) for _, side in compared))


def _counts_from_zero(plan: Plan, reader: Reader, highest: int, works: bool) -> bool:
    if reader.verb is Verb.ADD:
        return True
    if reader.verb is not Verb.LOOK_UP:
        return False
    table = reader.operands[0].value if reader.operands else None
    if isinstance(table, Dict) and table.complete:
        return 0 in table.entries and highest not in table.entries
    if (size := predictions.table_size(reader)) and highest:
        return size <= highest
    if not works:
        plan.assume("the list of names has no entry for a class 0")
    return not works


@change
def shift_at_estimator(plan: Plan, every: Sequence[EstimatorUsed]) -> str:
    for use in every:
        if use.target is not None:
            need(getattr(use.labels, "low", 1) in (1, None))
        elif use.method == "predict":
            lookups = (each for each in uses.readers(need(use.result)) if each.verb is Verb.LOOK_UP)
            need(not any(_counts_from_zero(plan, each, getattr(use.result, "high", 0) or 0, False) for each in lookups))
        else:
            plan.doubt()
    translate(plan, every, lambda use: operated(need(use.labels), "- 1"), lambda _: spell("{} + 1"))
    return _SHIFTED.format(1)


class _Numbering(NamedTuple):
    """How names, signs or fractions become class indices."""

    form: Form
    levels: frozenset[Hashable]
    """Empty where they are not known."""
    low: int = 0
    high: int | None = None
    names: str | None = None
    """The user's own list of the levels, or dict of their ids."""
    order: Sequence[str | None] = ()
    """The model's own names for its outputs, where there is no such list."""

    @classmethod
    def of(cls, plan: Plan, found: Sequence[tuple[Site, Labels]]) -> _Numbering:
        every = [labels for _, labels in found]
        form = need(every[0].form)
        need(all(labels.form is form for labels in every))
        for labels in every:
            need_no_test_for_ids(labels)
        known = all(labels.levels for labels in every)
        levels = frozenset(level for labels in every for level in labels.levels or () if known)
        if form is Form.INDEX and any((each.low or 0) < 0 for each in every):
            return cls(form, levels, min(need(each.low) for each in every), max(need(each.high) for each in every))
        # Names that the source does not show can be numbered only where all of them are in one array.
        need(known or (form is Form.TEXT and len(every) == 1 and not every[0].batch and every[0].rank == 1))
        names = {_own_list(site, levels) for site, _ in found}
        return cls(
            form, levels, names=names.pop() if len(names) == 1 and not _is_sorted_anywhere(plan, every[0]) else None
        )

    @property
    def message(self) -> str:
        if self.low < 0:
            return "number the classes from 0"
        return f"replace the labels by their positions in {self.names or list(self.order) or 'sorted order'}"

    def fits(self, width: Dim) -> bool:
        count = need(self.high) - self.low + 1 if self.low < 0 and self.levels != SIGNS else len(self.levels)
        return count <= (integer(width) or count)

    def changes(self, labels: Labels) -> bool:
        if labels.form is not Form.INDEX or self.form is not Form.INDEX:
            return labels.form is self.form
        return (labels.low or 0) < 0 if self.low < 0 else labels.levels == self.levels

    def text(self, plan: Plan, site: Site, labels: Labels) -> Text:
        if self.levels == SIGNS:
            return spelt(dialect_at(plan, labels.backend, site), Op.AT_LEAST_ZERO)
        if self.low < 0:
            return operated(labels, f"+ {-self.low}")
        need(labels.backend in ("numpy", "pandas", "python", None))
        if self.order:
            need(labels.rank in (0, 1))
            template = "[[{names}].index(label) for label in {}]" if labels.rank else "[{names}].index({})"
            return spell(template, names=literals(self.order))
        if not self.levels:
            return spell("$numpy.unique({}, return_inverse=True)[1]")
        if self.names is None:
            return spell("$numpy.searchsorted({levels}, {})", levels=need(sorted_levels(self.levels)))
        need(labels.rank in (0, 1) and _own_list(site, self.levels) == self.names)
        if isinstance(dict(naming.paths(site))[self.names], Dict):
            listed_ids = "[{names}[label] for label in {}]"
            in_kind = listed_ids if labels.backend == "python" else f"$numpy.array({listed_ids})"
            return spell(in_kind if labels.rank else "{names}[{}]", names=self.names)
        template = "$numpy.array([{names}.index(label) for label in {}])" if labels.rank else "{names}.index({})"
        return spell(template, names=self.names)


def _is_sorted_anywhere(plan: Plan, labels: Labels) -> bool:
    """Then that order, and not the order of a list, is the one by which predictions get their names."""
    source = source_of(labels)
    is_listed = Verb.UNIQUE in {*uses.verbs(source), *map(uses.verb_of, uses.passed_on(source))}
    return is_listed or any(source_of(each.given) is source for each in plan.program.all(CategoryEncoded))


def _own_list(site: Site, levels: frozenset[Hashable]) -> str | None:
    def lists_them(_: str, value: Value) -> bool:
        if isinstance(value, Dict) and value.complete:
            ids = {integer(arg.value) for arg in value.entries.values()}
            return bool(levels) and value.entries.keys() == levels and ids == set(range(len(levels)))
        names = unpacked(value) if value.kinds[:1] in (("list",), ("tuple",)) else None
        return bool(levels) and names is not None and len(names) == len(levels) and set(map(text, names)) == levels

    return naming.find(site, lists_them)


@change
def number_at_encoders(plan: Plan, splits: Sequence[IndexEncoded], losses: Sequence[LossApplied]) -> str:
    plan.only_runs(splits)
    numbering = _Numbering.of(plan, [(event.source.site, event.labels) for event in splits])
    for event in splits:
        need(event.inferred or numbering.fits(event.result.shape.last))
        plan.edit(Wrap(event.source.site, numbering.text(plan, event.source.site, event.labels)))
    return _with_truths(plan, numbering, losses)


@change
def number_at_losses(plan: Plan, first: LossApplied) -> str:
    every, width = targets(plan, plan.program.splits(first)), first.scores.width
    numbering = _Numbering.of(plan, [(use.target.site, use.truth) for use in every])
    if first.class_names and numbering.form is Form.TEXT and not numbering.names:
        numbering = numbering._replace(order=need(predictions.named_outputs(first)))
        need(numbering.levels <= set(numbering.order))
    is_binary = first.row.target == "binary"
    need(numbering.fits(Const(2) if is_binary else width) and (not is_binary or first.units in (1, None)))
    for use in every:
        site = use.target.site
        texts = [numbering.text(plan, site, use.truth)]
        dtype = use.truth.dtype if numbering.low < 0 else "int64"
        labels = replace(use.truth, form=Form.INDEX, low=0, high=None, levels=None, dtype=dtype)
        if first.row.target == "one-hot":
            need(labels.backend != use.dialect.tensors)
            texts.append(spelt(use.dialect, Op.ONE_HOT, count=written(plan, need(width), site)))
            labels = as_rows(labels, width)
        rewrite_target(plan, use, chained(*texts), labels)
    return _with_truths(plan, numbering, every)


def _as_trained(plan: Plan, numbering: _Numbering, losses: Sequence[LossApplied], site: Site, truth: Labels) -> Text:
    """Another split may lack a name, so where the names are not known, the training labels list them."""
    if numbering.levels or numbering.order or numbering.low < 0 or truth.complete:
        return numbering.text(plan, site, truth)
    trained = forms.before_encoders(need(next(iter(losses), None)).truth)
    if split_of(trained) is split_of(truth):
        return numbering.text(plan, site, truth)
    name = need(naming.find(site, lambda _, value: value.trail is trained.trail))
    return spell("$numpy.searchsorted($numpy.unique({name}), {})", name=name)


def _with_truths(plan: Plan, numbering: _Numbering, losses: Sequence[LossApplied]) -> str:
    """Labels that are compared with the model's class indices must be numbered too."""
    _need_no_numbered_options(losses)
    plan.doubt()
    models = {use.model or use.scores.model for use in losses} - {None}
    outputs = {scores.trail for use in losses for scores in plan.program.outputs(use.scores)}
    for _, (arg, truth, other) in predictions.every_side(plan.program):
        if not (isinstance(truth, Labels) and numbering.changes(truth)):
            continue
        low = other.low if isinstance(other, Labels) else None
        is_predicted = getattr(other, "predicted_by", None) in models or not outputs.isdisjoint(other.trail.ancestry())
        need(low is not None or numbering.form is Form.TEXT)
        if low == 0 and (is_predicted or numbering.form is Form.TEXT or numbering.low < 0):
            plan.edit(Wrap(arg.site, _as_trained(plan, numbering, losses, arg.site, truth)))
    for use in (each for each in plan.program.measuring_labels(losses) if numbering.changes(each.truth)):
        need(use.target.written and all(numbering.changes(run.truth) for run in plan.every_run(use)))
        plan.edit(Wrap(use.target.site, numbering.text(plan, use.target.site, use.truth)))
    return numbering.message
