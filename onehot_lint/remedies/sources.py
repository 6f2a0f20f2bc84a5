"""Encode labels once, where they are made, for a program that takes them for one-hot rows throughout."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import counts, forms, label_readings, predictions, uses
from onehot_lint.facts.arrays import SUBSET, Labels
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.verbs import ANY_VERB, LOOKS, Verb
from onehot_lint.fixes.intents import Wrap, need
from onehot_lint.remedies.conversions import as_rows
from onehot_lint.remedies.losses import follow_metrics
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import spelt, written
from onehot_lint.source import structure
from onehot_lint.values.trail import Step


@change
def encode_at_source(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """At the last assignment that all the losses, and all the reads of the width, get their labels from."""
    first, losses = faulty[0], plan.program.sharing_loss(faulty[0])
    reads, count = label_readings.missing_widths(plan.program, first.truth), first.scores.width
    wanting = {*(use.truth.trail for use in losses), *map(label_readings.flat_operand, reads)}
    shared = (step for step in first.truth.trail.ancestry(passing_only=True) if wanting <= set(uses.passed_on(step)))
    source = need(next(filter(_is_assigned, shared), None))
    site = source.site
    need(not site.frame.function or (structure.is_call(site.node) and plan.accounts_for(site, [site])))
    sites, passed = {each.site for each in reads}, uses.passed_on(source)[1:]
    columns = [part for step in passed if step.site in sites for part in uses.passed_on(step)]
    need(all(step in columns or _takes_whole_rows(step) for step in passed))
    plan.follow(each for step in columns for each in uses.readers(step))
    need(all(forms.is_ids(use) and use.truth.rank == 1 and use.feed is None for use in losses))
    need(counts.covers(count, [use.truth for use in losses]))
    if count and not sites.isdisjoint(step.site for step in count.trail.ancestry()):
        plan.edit(Wrap(site, spelt(first.dialect, Op.ONE_HOT_UNCOUNTED)))
    else:
        plan.edit(Wrap(site, spelt(first.dialect, Op.ONE_HOT, count=written(plan, need(count), site))))
    for use in losses:
        plan.revise(use, labels=as_rows(use.truth, count))
    plan.follow([*reads, *predictions.taken_for_rows(plan.program, first.truth)])
    plan.follow(label_readings.ranked_in_vain(plan.program, first.truth))
    plan.disturbs(uses.readers(source), keeps={*LOOKS, Verb.SPLIT}, breaks=ANY_VERB - {Verb.PRINT})
    plan.last_steps[follow_metrics] = None
    if first.truth.low != 0:
        plan.assume("the labels are numbered from 0")
    plan.doubt()
    return "one-hot encode the labels where they are made"


def _is_assigned(step: Step) -> bool:
    """Its site gives the labels themselves, and not a pair or a data set that holds them."""
    scope = step.site.frame.scope
    name = structure.assigned_name(step.site.node, step.site.frame.parsed.positions.parent)
    held = (scope.fields.get(name), *(before for _, before in scope.history.get(name, ())))
    return any(isinstance(value, Labels) and value.trail is step for value in held)


def _takes_whole_rows(step: Step) -> bool:
    return step.note == SUBSET or step.reorders or uses.verb_of(step) is Verb.SPLIT
