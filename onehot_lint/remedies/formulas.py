"""Give a hand-written loss the probabilities that it is written for."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import forms, formulas, uses
from onehot_lint.facts.arrays import Activation, Scores
from onehot_lint.facts.clashes.scales import logits_setting, metrics_on_logits
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import LossApplied, MetricApplied
from onehot_lint.facts.formulas import Entry
from onehot_lint.facts.losses import Metric
from onehot_lint.facts.verbs import LOOKS, Verb
from onehot_lint.fixes.intents import SetArgument, Wrap, need, need_a
from onehot_lint.remedies.activations import set_activation
from onehot_lint.remedies.operands import dialect_of_target, mend_axis, targets
from onehot_lint.remedies.plan import Plan, change, need_every_run
from onehot_lint.remedies.spelling import apply, spelt
from onehot_lint.source import structure
from onehot_lint.values.base import replace
from onehot_lint.values.trail import Site

_NOT_RESCALED = frozenset({*LOOKS, Verb.RANK, Verb.SORT})
_NEEDS_LOGITS = frozenset({Verb.SIGMOID, Verb.SOFTMAX, Verb.LOG_SUM_EXP, Verb.CUT_AT_ZERO, Verb.OUT_OF_VIEW})


def _activation(runs: Sequence[LossApplied]) -> Activation:
    """The other half of a binary cross-entropy looks like a categorical one."""
    wanted = {formulas.lacking(run) for run in runs}
    return "sigmoid" if "sigmoid" in wanted else need("softmax" if "softmax" in wanted else None)


def _activate(plan: Plan, runs: Sequence[LossApplied], entry: Entry) -> str:
    wanted, scores = _activation(runs), entry.scores
    op = Op.SIGMOID if wanted == "sigmoid" else Op.SOFTMAX
    axis = -1 if op is Op.SIGMOID or need(scores.class_axis) == -1 else 1
    apply(plan, entry.site, scores.backend, op, axis=axis)
    plan.rests_on(scores)
    return f"apply a {wanted} first"


def _as_passed(entry: Entry) -> Entry:
    """The scores as the function that holds the formula was given them, and the argument that gave them."""
    frame = entry.site.frame
    steps = list(entry.scores.trail.ancestry(passing_only=True))
    began = min([entry.site.tick, *(step.site.tick for step in steps if step.site.frame is frame)])
    held = ((name, value) for name, value in frame.scope.at(began).items() if isinstance(value, Scores))
    name, scores = need(next((pair for pair in held if pair[1].trail in steps), None))
    call = need(frame.caller)
    return Entry(scores, Site(need(structure.passed_as(str(name), frame.scope.node, call.node)), call.frame))


@change
def activate_argument(plan: Plan, runs: Sequence[LossApplied]) -> str:
    """Where the formula's function is called, so that its other callers and the model stay as they are."""
    words, calls = "", [need(run.output.site.frame.caller) for run in runs]
    for run, call in zip(runs, calls, strict=True):
        need(plan.accounts_for(call, calls))
        passed = _as_passed(Entry(run.scores, run.output.site))
        inside = [each for each in uses.readers(passed.scores) if call.place in each.site.calls[1:]]
        losses = {use.site.place for use in plan.program.losses if not use.row.is_formula}
        need(not any(each.verb in _NEEDS_LOGITS or each.site.place in losses for each in inside))
        words = _activate(plan, runs, passed)
    return words


@change
def activate_head(plan: Plan, runs: Sequence[LossApplied]) -> str:
    """For a formula that a library calls with the model's output."""
    every = plan.program.sharing_head(runs[0].scores)
    need(bool(every) and all(use.loss is None for use in every))
    return plan.make(set_activation(every[0], _activation(runs)))


@change
def activate_operand(plan: Plan, runs: Sequence[LossApplied]) -> str:
    """In the formula itself, if it names the scores only once."""
    words = ""
    plan.only_runs(runs)
    for run in runs:
        beside = [each for each in uses.readers(run.scores) if each.site.frame is run.output.site.frame]
        need(len({each.site.place for each in beside if each.verb not in _NOT_RESCALED}) == 1)
        words = _activate(plan, runs, Entry(run.scores, run.output.site))
    return words


@change
def normalise_targets(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """Logits and log-probabilities have the same softmax."""
    for use in targets(plan, faulty):
        need(use in faulty)
        teacher = need_a(Scores, use.target.value)
        axis = -1 if need(teacher.class_axis) == -1 else 1
        plan.edit(Wrap(use.target.site, spelt(dialect_of_target(plan, use), Op.SOFTMAX, axis=axis)))
        plan.rests_on(teacher)
    return "apply a softmax to the target"


@change
def align_in_formula(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """Wherever the arithmetic reads the target."""
    axis = need(forms.unit_axis(faulty[0]))
    need_every_run(plan, faulty)
    for use in faulty:
        need(forms.unit_axis(use) == axis)
        text = mend_axis(plan, use, axis)
        need(use.target.written)
        plan.edit(*(Wrap(arg.site, text) for arg in need(formulas.mentions(use))))
        plan.revise(use, labels=replace(use.truth, shape=axis.corrected(use.truth.shape)))
    return f"give the target the shape {axis.corrected(faulty[0].truth.shape)}"


@change
def tell_of_logits(plan: Plan, metric: Metric) -> str:
    (option, setting), site = logits_setting(metric.row), metric.written.site
    need(metric.style == "call" and metric.editable and option not in metric.options)
    need(all(metrics_on_logits(plan.program, use) for use in plan.program.set_at(site)))
    plan.edit(SetArgument(site, option, [setting]))
    return f"pass {option}={setting}"


@change
def activate_for_metric(plan: Plan, use: MetricApplied) -> str:
    plan.only_runs([use])
    scores, site = need_a(Scores, use.predicted), use.prediction.site
    need(use.prediction.written and not structure.is_operation(site.node))
    is_binary = all(each.row.target == "binary" for each in plan.program.sharing_head(scores))
    need(is_binary or scores.class_axis == -1)
    apply(plan, site, need(scores.backend), Op.SIGMOID if is_binary else Op.SOFTMAX, axis=-1)
    return f"apply a {'sigmoid' if is_binary else 'softmax'} first"
