"""What the analysis knows of a training call, in words."""

from __future__ import annotations

from onehot_lint.facts import describe
from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.events import EstimatorUsed
from onehot_lint.findings import Stage, Trace
from onehot_lint.run.gaps import Training, is_regression, missing_facts, outermost
from onehot_lint.run.spans import span_of
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.trail import NOWHERE, Site, Step

_DECLARATION = "a comment such as `# onehot-lint: labels[0..9]` on the labels"


def why_lost(step: Step) -> str:
    return step.note if step.lost else "an array whose contents are not known"


def _stage(known: str | None, site: Site, value: Value) -> Stage:
    if known is None:
        step = describe.lost_at(value)
        site, reason = step.site, why_lost(step)
    return Stage(known is not None, known or reason, span_of(site) if site is not NOWHERE else None)


def _needs(missing: tuple[str, ...], labels: Value, *others: Value | None) -> Stage | None:
    lacks_labels = any(fact.startswith(("label", "class")) for fact in missing)
    unknown = [labels] * lacks_labels + [each for each in others if isinstance(each, Unknown) and missing]
    if step := next((step for value in unknown for step in value.trail.ancestry() if step.unread), None):
        instead = f", or {_DECLARATION}" * lacks_labels
        return Stage(False, f"what is opened here{instead}; it is not read, since {step.unread}", span_of(step.site))
    site = describe.lost_at(labels).site
    return Stage(False, _DECLARATION, span_of(site)) if lacks_labels and site is not NOWHERE else None


def _trace_of_fit(fit: EstimatorUsed) -> Trace:
    given, made = fit.labels or Array(), span_of(fit.estimator.trail.site)
    has_form = isinstance(given, Labels) and given.form is not None
    labels = _stage(describe.labels(given) if has_form else None, describe.made_at(given), given)
    head, loss = Stage(True, "one output for each class", made), Stage(True, f"that of {fit.name}", made)
    missing = missing_facts(fit)
    return Trace(
        span_of(fit.site), "sklearn", "training", None, True, labels, head, loss, (), missing, _needs(missing, given)
    )


def trace(event: Training) -> Trace:
    if isinstance(event, EstimatorUsed):
        return _trace_of_fit(event)
    labels, scores, loss = event.known_labels, event.scores, event.loss
    given: Value = event.labels if isinstance(event.labels, Array) else event.target.value
    head_site = scores.head.site if scores and scores.head else event.output.value.trail.site
    classifier = loss.target != "any" if loss else bool(scores and scores.activation in ("softmax", "sigmoid"))
    missing = () if is_regression(event) else missing_facts(event)
    custom = (
        Stage(False, "a custom loss", span_of(event.loss_arg.site))
        if event.loss_arg.value.has_identity and event.loss_arg.written
        else None
    )
    return Trace(
        span_of(outermost(event).site),
        event.framework,
        "validation" if outermost(event).role == "validation" else "training",
        None if event.key is None else str(event.key),
        classifier,
        _stage(labels and describe.labels(labels), describe.made_at(given), given),
        _stage(describe.scores(scores) if scores and scores.activation else None, head_site, event.output.value),
        custom or _stage(loss and describe.loss(loss), loss.written.site if loss else NOWHERE, event.loss_arg.value),
        tuple(metric.name for metric in event.metrics),
        missing,
        _needs(
            missing,
            given,
            getattr(given, "classes", None),
            event.output.value,
            scores and scores.width,
            event.loss_arg.value,
        ),
    )
