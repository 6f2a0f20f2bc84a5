"""Encode labels once, where they are made, for a program that takes them for one-hot rows throughout."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import counts, forms, predictions, uses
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
    reads, count = uses.missing_widths(first.truth), first.scores.width
    wanting = {*(use.truth.trail for use in losses), *(each.operands[0].value.trail for each in reads)}
    shared = (step for step in first.truth.trail.ancestry(passing_only=True) if wanting <= set(uses.passed_on(step)))
    source = need(next(filter(_is_assigned, shared), None))
    site = source.site
    need(not site.frame.function or (structure.is_call(site.node) and plan.accounts_for(site, [site])))
    need(all(_takes_whole_rows(step) for step in uses.passed_on(source)[1:]))
    need(all(forms.is_ids(use) and use.truth.rank == 1 and use.feed is None for use in losses))
    need(counts.covers(count, [use.truth for use in losses]))
    if count and not {each.site for each in reads}.isdisjoint(step.site for step in count.trail.ancestry()):
        plan.edit(Wrap(site, spelt(first.dialect, Op.ONE_HOT_UNCOUNTED)))
    else:
        plan.edit(Wrap(site, spelt(first.dialect, Op.ONE_HOT, count=written(plan, need(count), site))))
    for use in losses:
        plan.revise(use, labels=as_rows(use.truth, count))
    plan.follow([*reads, *predictions.taken_for_rows(plan.program, first.truth)])
    plan.disturbs(uses.readers(source), keeps={*LOOKS, Verb.SPLIT}, breaks=ANY_VERB - {Verb.PRINT})
    plan.last_steps[follow_metrics] = None
    if first.truth.low != 0:
        plan.assume("the labels are numbered from 0")
    plan.doubt()
    return "one-hot encode the labels where they are made"


@change
def leave_column_ranked(plan: Plan) -> str:
    """Once the loss runs, an argmax of the column scores the predictions against zeros, with no error."""
    plan.assume("the argmax of the label column is mended too")
    return ""


def _is_assigned(step: Step) -> bool:
    """Its site gives the labels themselves, and not a pair or a data set that holds them."""
    scope = step.site.frame.scope
    name = structure.assigned_name(step.site.node, step.site.frame.parsed.positions.parent)
    held = (scope.fields.get(name), *(before for _, before in scope.history.get(name, ())))
    return any(isinstance(value, Labels) and value.trail is step for value in held)


def _takes_whole_rows(step: Step) -> bool:
    return step.note == SUBSET or step.reorders or uses.verb_of(step) is Verb.SPLIT
