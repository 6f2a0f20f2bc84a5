"""Mend the code outside the loss that takes labels for what they are not, and that a repaired run would reach."""

from __future__ import annotations

from onehot_lint.facts import forms, label_readings, predictions
from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import Decoded
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Replace, Unwrap, Wrap, need
from onehot_lint.fixes.templates import Code, Text, spell
from onehot_lint.remedies.plan import Plan
from onehot_lint.remedies.spelling import apply, argmax
from onehot_lint.source import structure
from onehot_lint.values.containers import Dict


def decode_keys(plan: Plan) -> None:
    """Code that looks a label up among the names of the classes cannot take a one-hot row."""
    for use, after in plan.after.items():
        is_set_at_loader = use.feed and use.feed.loader and not use.feed.mapped
        if after.truth.form is Form.ONE_HOT and (use.truth.is_rows or is_set_at_loader):
            for _, key, labels in label_readings.keys(use.truth):
                if labels.rank == int(use.truth.is_rows) and labels.form is use.truth.form and labels.dtype != "bool":
                    need(key.written)
                    plan.edit(Wrap(key.site, argmax(plan, labels, key.site)))


def stop_ranking_ids(plan: Plan) -> None:
    """Once the loss runs, an `argmax` that was written for rows would score the predictions against zeros."""
    faulty = (use for use in plan.after if use.row.target == "one-hot" and forms.is_ids(use))
    every = [each for use in faulty for each in label_readings.ranked_in_vain(plan.program, use.truth)]
    for event in [each for each in every if each.site.place not in plan.followed]:
        need(all(run in every for run in plan.every_run(event)))
        pass_ids_on(plan, event)
        if event.given.rank != 0 or event.context.selective:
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
    """Positions cannot be floats."""
    for _, key, held in label_readings.keys(labels):
        if held.floating is not False:
            plan.doubt()
        if key.written and held.floating and held.backend == "torch":
            plan.edit(Wrap(key.site, text))
