"""Mend the code outside the loss that takes labels for what they are not, and that a repaired run would reach."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import forms, label_readings, predictions, uses
from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import Decoded, LossApplied
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Replace, Unwrap, Wrap, need
from onehot_lint.fixes.templates import Code, Text, spell
from onehot_lint.remedies.plan import Plan, need_every_frame
from onehot_lint.remedies.spelling import apply, argmax
from onehot_lint.source import structure
from onehot_lint.values.containers import Dict
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Site


def decode_for_readers(plan: Plan) -> None:
    """Code that looks a label up among the names of the classes, or compares it with one, cannot take a one-hot row."""
    for use, after in plan.after.items():
        if not _gives_rows_for_ids(use, after):
            continue
        found = [pair for pair in label_readings.taken_for_ids(use.truth) if pair[1].form is use.truth.form]
        for arg, labels in found:
            if labels.rank or not labels.is_rows:
                need(arg.written)
                _weigh_callers(plan, use, arg.site, [each.site for each, _ in found])
                plan.edit(Wrap(arg.site, argmax(plan, labels, arg.site)))


def _gives_rows_for_ids(use: LossApplied, after: LossApplied) -> bool:
    """Only a loader's mode changes what other readers get."""
    if use.feed and use.feed.loader and not use.feed.mapped:
        return after.truth.form is Form.ONE_HOT and (use.truth.is_ids or use.row.target == "index")
    return use.truth.form is Form.ONE_HOT and use.row.target == "index"


def _weigh_callers(plan: Plan, use: LossApplied, site: Site, runs: Sequence[Site]) -> None:
    """Other callers of a helper may give it what it was written for."""
    need_every_frame(plan, [each for each in runs if each.place == site.place])
    if site.frame.function and site.frame is not use.site.frame:
        plan.doubt()


def stop_ranking_ids(plan: Plan) -> None:
    """Once the loss runs, an `argmax` that was written for rows would score the predictions against zeros."""
    faulty = (use for use in plan.after if use.row.target == "one-hot" and forms.is_ids(use))
    every = [each for use in faulty for each in label_readings.ranked_in_vain(plan.program, use.truth)]
    for event in [each for each in every if each.site.place not in plan.followed]:
        need(all(run in every for run in plan.every_run(event)))
        pass_ids_on(plan, event)
        if event.given.rank != 0 or event.context.selective:
            plan.doubt()


def doubt_unknown_readers(plan: Plan) -> None:
    """The loss shows that the labels were taken for another form, and so may be by later code that has never run."""
    program, mended = plan.program, {intent.site.place for intent in plan.intents.values()}
    for use in plan.after:
        if (use.row.target == "one-hot" and forms.is_ids(use)) or (use.row.target == "index" and use.truth.is_rows):
            for reader in label_readings.unknown_since(program, use):
                if mended.isdisjoint(arg.site.place for arg in reader.operands):
                    plan.doubt()


def pass_ids_on(plan: Plan, event: Decoded) -> None:
    """Put the class indices in the place of their `argmax`."""
    given, source = event.given, event.source.site
    need(not event.paired)
    is_listed = structure.is_item_of_comprehension(event.site.node, event.site.frame.parsed.positions.parent)
    if given.rank == 0 and given.backend in ("numpy", "python", None) and (is_listed or given.floating is not False):
        plan.edit(Replace(event.site, spell("int({label})", label=Code(source))))
        return
    plan.edit(Unwrap(event.site, source))
    if given.rank not in (0, 1):
        need(given.backend != "pandas")
        apply(plan, source, given.backend, Op.TO_VECTOR)


def shift_keys(plan: Plan, labels: Labels, start: int) -> None:
    """A list of names, or a confusion matrix, with an entry for each class has none for the highest label."""
    for lookup, key, held in label_readings.keys(labels):
        if lookup.verb is Verb.LOOK_UP and not isinstance(lookup.operands[0].value, Dict):
            plan.doubt()
            if (size := predictions.table_size(lookup)) and size <= (labels.high or 0):
                need(key.written and held.low == start)
                plan.edit(Wrap(key.site, spell(f"{{}} - {start}")))


def cast_keys(plan: Plan, labels: Labels, text: Text) -> None:
    """Positions cannot be floats, nor can the `n * labels + predicted` of a confusion matrix."""
    found = list(label_readings.keys(labels))
    whole = {lookup.site for lookup, _, held in found if held.floating is False}
    readers = [*(lookup for lookup, _, _ in found), *filter(_may_need_integers, uses.of_all_splits(labels))]
    if any(each.site not in whole for each in readers):
        plan.doubt()
    for _, key, held in found:
        if key.written and held.floating and held.backend == "torch":
            plan.edit(Wrap(key.site, text))


def _may_need_integers(reader: uses.Reader) -> bool:
    is_scaled = reader.verb is Verb.MULTIPLY and any((integer(arg.value) or 0) > 1 for arg in reader.operands)
    return is_scaled or reader.verb is Verb.LOOK_UP or uses.name_of(reader.site) == "bincount"
