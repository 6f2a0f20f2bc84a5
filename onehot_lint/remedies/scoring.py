"""Mend the expressions by which a program scores its predictions by hand."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts.dialects import Op
from onehot_lint.facts.pairings import Crossed, Cut
from onehot_lint.fixes.intents import Replace, Wrap, need
from onehot_lint.fixes.templates import chained
from onehot_lint.remedies.plan import Plan, change, need_every_run
from onehot_lint.remedies.spelling import dialect_at, spelt
from onehot_lint.source import structure


@change
def sigmoid_first(plan: Plan, cuts: Sequence[Cut]) -> str:
    need_every_run(plan, cuts)
    for cut in cuts:
        site = cut.source.site
        dialect = dialect_at(plan, need(cut.scores.backend), site)
        # A minus sign before the scores must apply to all of them.
        need(not (structure.is_operation(site.node) and dialect.lacks_sigmoid))
        plan.edit(Wrap(site, spelt(dialect, Op.SIGMOID)))
    return "apply a sigmoid first"


@change
def cut_at_zero(plan: Plan, cuts: Sequence[Cut]) -> str:
    need_every_run(plan, cuts)
    for threshold in (need(cut.threshold).site for cut in cuts):
        need(threshold.is_literal)
        plan.edit(Replace(threshold, ["0"]))
    return "cut at 0"


@change
def flatten_column(plan: Plan, events: Sequence[Crossed]) -> str:
    site = events[0].column_at
    for event in events:
        need(event.column_at.node is site.node)
        dialect = dialect_at(plan, need(event.column.backend), site)
        as_array = spelt(dialect, Op.AS_ARRAY)
        plan.edit(Wrap(site, chained(as_array, spelt(dialect, Op.TO_VECTOR))))
    return "flatten the column"
