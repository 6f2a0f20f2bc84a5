"""Swap a loss or a metric for another of its family."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from onehot_lint.facts import describe, forms, predictions, readings, uses
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.clashes.scoring import sides
from onehot_lint.facts.events import LossApplied, PrecisionMixed
from onehot_lint.facts.losses import Loss, Measure, Metric
from onehot_lint.facts.measures import Clash, Row, Scale, Target
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import ANY_VERB, LOOKS, Verb
from onehot_lint.fixes.intents import Remove, Rename, Replace, SetArgument, Wrap, need, set_argument
from onehot_lint.fixes.templates import Quoted, Symbol, literal, spell
from onehot_lint.remedies.label_readers import decode_for_readers, doubt_unknown_readers, stop_ranking_ids
from onehot_lint.remedies.operands import match_ranks
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import argmax, is_spelt_out, literal_of
from onehot_lint.remedies.tasks import decode_for_metric, set_task
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, replace
from onehot_lint.values.scalars import text
from onehot_lint.values.trail import Basis

_KEEP_THE_SHORTCUT = frozenset({"name", "reduction", "label_smoothing"})


@change
def swap_loss(
    plan: Plan, faulty: Sequence[LossApplied], target: Target | None = None, takes: Scale | None = None
) -> str:
    """For other labels, or for scores on another scale. The metrics follow."""
    words = ""
    for use in {need(each.loss).written.site.place: each for each in faulty}.values():
        loss = need(plan.state(use).loss)
        row = loss.row
        if target not in (None, row.target) or (takes not in (None, loss.takes) and not row.logits_option):
            row = need(use.dialect.sibling(row, target or row.target, takes or loss.takes))
            words = f"use {_rename(plan, loss, row)}"
        scale = takes or (loss.takes if row.logits_option else row.takes)
        if row.logits_option and scale != loss.takes:
            flag = _set_scale(plan, use, row, need(scale))
            words = f"{words} and {flag}" if words else flag
        if (row, scale) != (loss.row, loss.takes):
            _revise_sharers(plan, use, replace(loss, row=row, takes=scale))
    return words


@change
def take_logits(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """Where an option picks the loss, the others would go on taking probabilities, unless one has the flag already."""
    loss, option = need(faulty[0].loss), faulty[0].row.logits_option
    if option and loss.trail.basis is Basis.SOFT and not any(arg.value.soft for arg in loss.options.values()):
        calls = (runs[0].node for runs in plan.program.execution.evaluations.values())
        need(plan.program.execution.assumed or any(structure.passes_keyword(call, option) for call in calls))
    return plan.make(swap_loss(faulty, takes="logits"))


@change
def stop_taking_logits(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """Where an option picks among losses that all take logits, it is the activation that must go."""
    site = need(faulty[0].loss).written.site
    need(not structure.passes_true(structure.other_arm(site.node, site.frame.parsed.positions.parent)))
    plan.keeps_results = all(map(_finds_logits, plan.program.sharing_loss(faulty[0])))
    return plan.make(swap_loss(faulty, takes="probabilities"))


def _finds_logits(use: LossApplied) -> bool:
    """The loss gets at the logits behind its library's own activation, if nothing comes between the two."""
    activator, options = use.scores.activator, need(use.loss).options.keys() - {use.row.logits_option}
    if not use.dialect.finds_logits or use.scores.trail.passes or not use.row.family or options - _KEEP_THE_SHORTCUT:
        return False
    return activator is not None and (activator.style == "layer" or bool(activator.name and text(activator.name.value)))


def _revise_sharers(plan: Plan, first: LossApplied, new: Loss) -> None:
    program, old = plan.program, need(first.loss)
    sharers, is_for_other_labels = program.sharing_loss(first), new.target != old.target
    need(not (new.row.needs_full_precision and program.all(PrecisionMixed)))
    if not plan.accounts_for(old.written.site, [need(use.loss).written.site for use in sharers]):
        plan.doubt()
    for use in sharers:
        # The same string may also name a metric, which would change with it.
        need(not any(metric.written.value is old.written.value for metric in use.metrics))
        if is_for_other_labels:
            need(use.group == first.group or use.truth.form is not None or forms.is_ids(use) or use.role == "call")
            _need_to_take(plan.state(use), new.row)
        else:
            need(use.group == first.group or use.scores.activation is not None)
            plan.rests_on(use.scores)
        if "binary" in (new.target, old.target) and is_for_other_labels:
            # One gives a value for each output, and the other for each sample.
            need(not readings.of_each_loss(program, use))
        plan.revise(use, loss_arg=Arg(new, use.loss_arg.site))
        plan.followed.update([use.compiled.place] if use.compiled else ())
        held = uses.readers(use.model) if use.model else ()
        plan.disturbs(held, keeps=ANY_VERB - {Verb.OUT_OF_VIEW, Verb.SAVE, Verb.READ_LOSS}, breaks={Verb.READ_LOSS})
        if is_for_other_labels and use.within:
            # The user's own loss was written for the other form throughout.
            inside = (each for each in uses.readers(use.truth) if each.site.frame is use.site.frame)
            need(all(each.site.place == use.site.place for each in inside))
            need(not any(step.site.frame is use.site.frame for step in uses.passed_on(use.truth.trail)[1:]))
    plan.disturbs(uses.readers(old.trail.origins()[0]), keeps={*LOOKS, Verb.PRINT, Verb.COMPILE}, breaks={Verb.EQUALS})
    if is_for_other_labels and first.model:
        _suit_loaded_models(plan, new)
    plan.last_steps[follow_metrics] = None


def _suit_loaded_models(plan: Plan, new: Loss) -> None:
    """A model whose `compile` is out of view may be a saved copy of this one."""
    for use in plan.program.losses:
        if use.role != "compile" and use.compiled is use.site:
            need(not clashes(plan.program, dataclasses.replace(use, loss_arg=Arg(new))))
            if use.truth.form is None:
                plan.doubt()


def _need_to_take(use: LossApplied, row: Row) -> None:
    labels = use.truth
    if row.harm.keys() & {Clash.NOT_LONG, Clash.NOT_FLOAT}:
        need(labels.dtype is not None and labels.rank is not None)
    # Class weights take labels of shape `(n, steps)` for one-hot rows.
    need(not (use.weighted and row.target == "index" and labels.rank and not labels.shape.is_column))


def _need_portable(measure: Measure, row: Row) -> None:
    old, count = measure.row, measure.by_position
    kept = row.options if row.target == old.target else old.portable & row.portable
    need(measure.editable and measure.complete and measure.options.keys() - row.sets.keys() <= kept)
    need(old.positional[:count] == row.positional[:count])


def _rename(plan: Plan, measure: Measure, row: Row) -> str:
    _need_portable(measure, row)
    site = measure.written.site
    name = describe.name_like(measure, row)
    if (row.name, row.class_name) != (measure.row.name, measure.row.class_name):
        need(is_spelt_out(measure))
        plan.edit(Replace(site, [Quoted(name)]) if measure.style == "string" else Rename(site, name))
    for option, setting in row.sets.items():
        given, text = measure.options.get(option), [literal(setting)]
        plan.edit(Replace(need(literal_of(given.value)), text) if given else SetArgument(site, option, text))
    return name + describe.settings(row)


def _set_scale(plan: Plan, use: LossApplied, row: Row, scale: Scale) -> str:
    loss, keyword = need(use.loss), need(row.logits_option)
    site, given = loss.written.site, loss.options.get(keyword)
    need(loss.editable and scale != "log-probabilities")
    if scale != "logits" and row.logits_by_default:
        plan.edit(set_argument(site, keyword, given, ["False"]))
        return f"pass {keyword}=False"
    if scale != "logits":
        option = need(given).site
        can_go = option.is_literal and option.frame is site.frame and site.has_only_keywords_after(option)
        plan.edit(Remove(option) if can_go else Replace(option, ["False"]))
        return f"drop {keyword}=True"
    if given or loss.style == "call":
        plan.edit(set_argument(site, keyword, given, ["True"]))
    else:
        # A string that is written elsewhere is a setting, which may be printed, saved or overridden.
        need(site.node is use.loss_arg.site.node and is_spelt_out(loss))
        plan.edit(Replace(site, [Symbol(f"{use.dialect.loss_module}.{row.class_name}"), f"({keyword}=True)"]))
    return f"pass {keyword}=True"


def follow_metrics(plan: Plan) -> None:
    """Each metric must fit the labels as they will be. One that has no such sibling rules the fix out."""
    program = plan.program
    for test in (each for use in plan.after for each in predictions.compared_with_rows(program, use)):
        for run in plan.every_run(test):
            side = need(next((each for each in sides(run) if forms.is_matrix_of_one_hot(each.array)), None))
            plan.edit(Wrap(side.arg.site, argmax(plan, side.array, side.arg.site)))
    decode_for_readers(plan)
    stop_ranking_ids(plan)
    doubt_unknown_readers(plan)
    altered = [use for use, after in plan.after.items() if _set_up(program, after) != _set_up(program, use)]
    loops = [each for use in altered if use.role == "call" for each in program.measuring(use.scores)]
    for use in (*altered, *loops):
        after = plan.state(use)
        for metric in after.metrics:
            if metric.target is None:
                need(after.row.target != "index")
                if after.truth.form is not use.truth.form:
                    plan.doubt()
            elif clashes(program, after, metric.row).keys() == {Clash.ROWS_FOR_ONE_CLASS}:
                plan.make(decode_for_metric([use]))
            elif clashes(program, after, metric.row) and metric in plan.state(use).metrics:
                plan.make(set_task(use) if metric.row.codes and use.role == "metric" else swap_metric(use, metric))


def _set_up(program: Program, use: LossApplied) -> tuple[Target, forms.Task | None]:
    return use.row.target, readings.task(program, use)


def metric_for(program: Program, use: LossApplied, metric: Metric) -> Row | None:
    task = readings.task(program, use)
    if task is None:
        return None
    target: Target = "binary" if task == "multi-label" else task
    scale: Scale = "probabilities" if use.scores.is_probabilities else "logits"
    sibling = use.dialect.sibling(metric.row, target, scale) or use.dialect.sibling(metric.row, target)
    return None if sibling is metric.row else sibling


@change
def swap_metric(plan: Plan, use: LossApplied, metric: Metric) -> str:
    """It keeps its name, which `monitor=` and `history` read."""
    row = need(metric_for(plan.program, plan.state(use), metric))
    site, value = metric.written.site, metric.written.value
    if use not in plan.after and use.loss and use.truth.form is None:
        # The metric and the loss disagree, and only the labels could say which is right.
        # A metric that merely misleads leaves a program that runs, which speaks for the loss.
        need(all(harm.severity != "error" for harm in clashes(plan.program, use, metric.row).values()))
        need(not (use.row.target == "one-hot" and use.truth.shape.is_column))
        plan.assume("the loss suits the labels")
    if metric.style != "call":
        need(metric.editable and (is_spelt_out(metric) or (site.is_name and not value.soft)))
        made = Symbol(f"{use.dialect.metric_module}.{row.class_name}")
        plan.edit(Replace(site, spell("{made}(name={name})", made=made, name=Quoted(text(value) or metric.name))))
        # Code that goes through a list of names, to plot or to log them, cannot take an object among them.
        plan.disturbs(uses.readers(value) if site.is_literal else (), keeps={Verb.COMPILE}, breaks=ANY_VERB)
    else:
        _rename(plan, metric, row)
        if "name" in row.options - metric.options.keys() and row.class_name != metric.row.class_name:
            plan.edit(SetArgument(site, "name", [Quoted(metric.name.lower())]))
    if row.needs_equal_ranks:
        match_ranks(plan, plan.program.set_at(site))
    _revise_metric(plan, metric, row)
    return f"use {row.class_name}{describe.settings(row)}"


@change
def name_metric(plan: Plan, use: LossApplied, metric: Metric) -> str:
    """Replace an object by the word that the library resolves from the labels."""
    row = need(use.dialect.sibling(metric.row, "any"))
    need(metric.target == "any" and not metric.options and use.compiled is not None)
    need(not clashes(plan.program, use, row))
    plan.disturbs(uses.readers(metric), keeps={Verb.COMPILE}, breaks=ANY_VERB)
    plan.edit(Replace(metric.written.site, [Quoted(row.name)]))
    _revise_metric(plan, metric, row)
    return f'use "{row.name}"'


@change
def cut_metric_at_half(plan: Plan, use: LossApplied, metric: Metric) -> str:
    """Without a threshold, an F-score takes the largest of the outputs, which for one unit is always that one."""
    need(use.scores.activation == "sigmoid" and metric.style == "call" and "threshold" in metric.row.options)
    if "threshold" not in metric.options:
        plan.edit(SetArgument(metric.written.site, "threshold", ["0.5"]))
    plan.doubt()
    return "cut the output at a threshold"


def _revise_metric(plan: Plan, metric: Metric, row: Row) -> None:
    node = metric.written.site.node
    for use in plan.program.set_at(metric.written.site):
        metrics = plan.state(use).metrics
        plan.revise(
            use, metrics=tuple(replace(each, row=row) if each.written.site.node is node else each for each in metrics)
        )
