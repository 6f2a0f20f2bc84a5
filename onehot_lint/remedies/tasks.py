"""Set the task of a loss, a metric or an objective, and the count that goes with it."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import describe, readings, tasks, uses
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.clashes.tasks import Judged
from onehot_lint.facts.events import LossApplied, MetricApplied
from onehot_lint.facts.losses import Loss, Measure
from onehot_lint.facts.measures import Row
from onehot_lint.facts.shapes import ONE, difference
from onehot_lint.facts.verbs import BY_CLASS, CUTS
from onehot_lint.fixes.intents import Remove, Rename, Replace, Wrap, need, set_argument
from onehot_lint.fixes.templates import literal
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import argmax, is_spelt_out, literal_of, written
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import integer, text


@change
def set_task(plan: Plan, first: Judged) -> str:
    """For every call that the same loss or metric serves. Each of them must fit the new task."""
    state = _state(plan, first)
    measure, row = need(state.measure), need(tasks.fitting_row(plan.program, state))
    options, words = dict(measure.options), []
    if row is not measure.row:
        _switch(plan, measure, row, options)
        plan.doubt()
        is_renamed = row.name != measure.row.name
        words.append(f"use {describe.name_like(measure, row)}" if is_renamed else f"set {describe.options(row)}")
    if row.count_option:
        given = options.get(row.count_option)
        count = need(tasks.fitting_count(plan.program, state) or (given.value if given and row.width_option else None))
        if given is None or difference(given.value, count) != 0:
            words.append(_write_count(plan, measure, row, count, options))
    elif row is measure.row:
        _drop(plan, measure, options, row.width_option)
        words.append(f"drop {row.width_option}")
    new = replace(measure, row=row, options=options)
    for use in _revise(plan, first, replace(new, takes=row.takes) if isinstance(new, Loss) else new):
        need(not tasks.task_clashes(plan.program, use))
    return " and ".join(words)


@change
def set_count(plan: Plan, first: LossApplied) -> str:
    measure, count = need(first.measure), need(tasks.fitting_count(plan.program, first))
    options = dict(measure.options)
    need(measure.editable and difference(measure.count, count) != 0)
    # A number that is not the labels' own may be right, and the head's width wrong.
    if difference(first.truth.width if first.truth.is_rows else first.truth.classes, count) != 0:
        # The labels may need the larger count, and then the loss would go on failing.
        high, gap = first.truth.high, difference(measure.count, count)
        is_enough = high is not None and high < (integer(count) or 0)
        need(is_enough or first.truth.is_rows or measure.count is None or need(gap) < 0)
        # Rows of unknown width may side with the old count, and the loss takes only rows as wide as the head.
        for use in plan.program.sharing_head(first.scores):
            need(use.truth.is_ids or not uses.are_ranked(use.truth) or difference(use.truth.width, count) == 0)
        plan.doubt()
    words = _write_count(plan, measure, measure.row, count, options)
    _revise(plan, first, replace(measure, options=options))
    return words


@change
def decode_for_metric(plan: Plan, every: Sequence[LossApplied]) -> str:
    for use in every:
        need(use.target.written and all(run.truth.form is Form.ONE_HOT for run in plan.every_run(use)))
        plan.edit(Wrap(use.target.site, argmax(plan, use.truth, use.target.site, use.dialect.tensors)))
    return "pass the class indices"


def _state(plan: Plan, use: Judged) -> Judged:
    return plan.state(use) if isinstance(use, LossApplied) else use


def _switch(plan: Plan, measure: Measure, row: Row, options: dict[str, Arg]) -> None:
    old, site = measure.row, measure.written.site
    kept = options.keys() - {*row.sets, old.count_option}
    need((measure.editable or _is_one_word(measure, row)) and measure.complete and kept <= row.portable)
    if old.count_option and old.count_option != row.count_option and old.count_option in options:
        _drop(plan, measure, options, old.count_option)
    for value in (arg.value for arg in getattr(measure, "tied", ())):
        if (name := need(tasks.metric_name(row.metric_names, value))) != text(value):
            plan.edit(Replace(need(literal_of(value)), [literal(name)]))
    if not row.sets:
        need(is_spelt_out(measure) and not site.is_literal)
        plan.edit(Rename(site, describe.name_like(measure, row)))
    for option, setting in row.sets.items():
        if given := options.get(option):
            # A name that holds the task may serve other metrics, or be tested, so only a literal in place is edited.
            need(need(literal_of(given.value)).node is given.site.node)
        plan.edit(set_argument(site, option, given, [literal(setting)]))


def _is_one_word(measure: Measure, row: Row) -> bool:
    """An objective's name can be corrected wherever it is written."""
    return bool(row.width_option) and row.sets.keys() <= measure.options.keys()


def _drop(plan: Plan, measure: Measure, options: dict[str, Arg], option: str) -> None:
    site, given = measure.written.site, options.pop(option).site
    need(measure.editable and (not structure.is_call(site.node) or site.has_only_keywords_after(given)))
    plan.edit(Remove(given))


def _write_count(plan: Plan, measure: Measure, row: Row, count: Value, options: dict[str, Arg]) -> str:
    site, option = measure.written.site, need(row.count_option)
    given, code = options.get(option), written(plan, count, site)
    need(measure.editable and (given is None or (given.written and given.site.frame is site.frame)))
    plan.edit(set_argument(site, option, given, [code]))
    plan.rests_on(count, measure.count)
    options[option] = Arg(count)
    return f"pass {option}={integer(count) or code}"


def _revise(plan: Plan, first: Judged, new: Measure) -> Sequence[Judged]:
    program, site = plan.program, new.written.site
    if isinstance(first, MetricApplied):
        plan.every_run(first)
        return []
    every = [use for use in program.all(LossApplied) if use.measure and use.measure.written.site.node is site.node]
    if not plan.accounts_for(site, [need(use.measure).written.site for use in every]):
        plan.doubt()
    for use in every:
        # A helper may make the same metric for another task.
        need(need(use.measure).row is need(first.measure).row)
        if isinstance(new, Loss):
            plan.revise(use, loss_arg=Arg(new, use.loss_arg.site))
            if new.row.width_option:
                _reshape_output(plan, use, new)
        else:
            need(new.row.target != "index" or not tasks.gets_one_column(use))
            plan.revise(use, metrics=(new,))
    return [plan.state(use) for use in every]


def _reshape_output(plan: Plan, use: LossApplied, new: Loss) -> None:
    width = ONE if new.target == "binary" else new.count
    plan.revise(use, output=Arg(replace(use.scores, shape=use.scores.shape.with_last(width))))
    if new.target != use.row.target:
        ruined = BY_CLASS if new.target == "binary" else CUTS
        plan.ruins(readings.of_head(plan.program, use.scores), ruined)
