"""Reports logits that go into a logarithm, a Dice or IoU ratio, `KLDivLoss` or a metric of probabilities.

## Why is this bad?
A logit can be negative, so a hand-written cross-entropy or focal loss that takes its logarithm is NaN from the first
step: an error. If the logits are clipped first, most of them get no gradient, and a Dice or IoU ratio of logits has no
bound: warnings. `KLDivLoss` takes log-probabilities and, as its target, probabilities. On anything else it is no
divergence, and goes negative or NaN with no error. Keras's `AUC` and cross-entropy metrics clip logits to 0..1, and its
`Precision` and `Recall` cut them at 0.5: warnings. scikit-learn's `log_loss` and `brier_score_loss` refuse them.

## When it stays silent
On a logarithm that meets no class labels and is no part of `log(1 - p)`, as in a Poisson or a log-scale regression.
On masked and weighted means, which divide by one sum only, and on a head that another loss trains to give
probabilities or amounts.

## Fix
Applies the missing sigmoid or softmax where the loss is called, so the model and the loss's other callers stay as they
are. A Keras model gets the activation on its last layer, and a Keras metric gets `from_logits=True` or
`thresholds=0`. Unsafe, because the results change.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import formulas
from onehot_lint.facts.clashes import clashes, clashing
from onehot_lint.facts.clashes.scales import logits_setting, metrics_on_logits
from onehot_lint.facts.events import MetricApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped, head_place
from onehot_lint.remedies.activations import apply_at_loss, undo_activation
from onehot_lint.remedies.formulas import (
    activate_argument,
    activate_for_metric,
    activate_head,
    activate_operand,
    normalise_targets,
    tell_of_logits,
)
from onehot_lint.rules.shared.fault import Fault, activations, of_scale
from onehot_lint.rules.shared.telling import head_note, loss_name, site_of, target_name, target_site

_NOT_LOGITS = "takes probabilities, but the model gives logits"


def check(program: Program) -> Iterator[Fault]:
    on_logits = clashing(program, Clash.LOGITS_IN_FORMULA, by=lambda use: head_place(use.scores))
    for runs in (found.uses for found in on_logits):
        first = next((run for run in runs if run.row is formulas.BINARY), runs[0])
        yield Fault(
            Harm.FAILS if any(map(formulas.is_nan, runs)) else Harm.MISLEADS,
            first.site,
            f"{first.row.name} takes probabilities, but `{first.output.site.quote}` holds logits",
            f"apply a {formulas.lacking(first) or 'sigmoid or a softmax'} first",
            [activate_argument(runs), activate_head(runs), activate_operand(runs)],
            runs,
            head_note(first.scores),
        )
    yield from _of_metrics(program)
    for found in clashing(program, Clash.NOT_LOGARITHMS, Clash.PROBABILITIES_FOR_LOGARITHMS, under="OH309"):
        use, given = found.first, found.first.scores.activation
        held = "logits" if given == "linear" else f"the output of a {given}"
        change = apply_at_loss(found.uses, "log_softmax") if given == "linear" else undo_activation(found.uses)
        message = f"{loss_name(use)} takes log-probabilities, but it is given {held}"
        yield of_scale(found, use.site, message, "pass the log_softmax of the logits", change)
    for found in clashing(program, Clash.LOGITS_FOR_TARGET):
        use = found.first
        message = f"{loss_name(use)} takes probabilities as its target, but {target_name(use)} is on a log scale"
        advice = "pass the softmax of the target's logits"
        yield Fault(found.harm, target_site(use), message, advice, [normalise_targets(found.uses)], found.uses)


def _of_metrics(program: Program) -> Iterator[Fault]:
    measured = (use for use in program.losses_and_metrics if use.metrics)
    for every in grouped(measured, lambda use: use.group).values():
        for metric in metrics_on_logits(program, use := every[0]):
            site, advice = site_of(metric.written, use.site), "pass {}={}".format(*logits_setting(metric.row))
            message, notes = f"the metric {metric.shown} {_NOT_LOGITS}", head_note(use.scores)
            yield Fault(
                Harm.MISLEADS, site, message, advice, [tell_of_logits(metric)], every, notes, "", activations(every)
            )
    for call in program.all(MetricApplied):
        if harm := clashes(program, call).get(Clash.LOGITS_FOR_METRIC):
            advice = "apply a softmax or a sigmoid first"
            yield Fault(harm, call.site, f"{call.name} {_NOT_LOGITS}", advice, [activate_for_metric(call)], [call])
