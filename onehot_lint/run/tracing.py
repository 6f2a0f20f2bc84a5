"""What the analysis knows of each training call."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from onehot_lint.facts import describe
from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.events import EstimatorUsed, LossApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program, grouped
from onehot_lint.findings import Stage, Trace
from onehot_lint.run import topics
from onehot_lint.run.files import digest
from onehot_lint.run.placing import span_of
from onehot_lint.run.results import TrainingCall
from onehot_lint.source import syntax
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import NOWHERE, Site

Training = LossApplied | EstimatorUsed
_DECLARATION = "a comment such as `# onehot-lint: labels[0..9]` on the labels"
_FORMS_WITHOUT_RANGE = (Form.ONE_HOT, Form.MULTI_HOT, Form.FLAGS)
_OTHER_WAYS_TO_TRAIN = (".minimize(", "gradients(", "add_loss(", "compute_loss", "backward(", "grad(")


def training_calls(
    program: Program, root_at: Callable[[int], str], texts: Iterable[str], with_traces: bool
) -> Iterator[TrainingCall]:
    """`texts` are the code of the entry and of the modules that it ran."""
    judged = _judged(program)
    if any(map(_may_only_measure, judged)) and not any(map(_takes_gradients, texts)):
        judged = [event for event in judged if not _may_only_measure(event)]
    occurrences: Counter[str] = Counter()
    for events in grouped(judged, lambda event: _call_of(event).place).values():
        site = _call_of(events[0])
        # Positions cost too much to work out for every file, so the call's words identify it across entries.
        name = f"{site.frame.key}:{digest(ascii(list(syntax.words(site.node))).encode())[:8]}"
        occurrences[name] += 1
        for root, runs in grouped(events, lambda event: root_at(event.site.tick)).items():
            sites = [site, *(each for event in runs for each in _sites(event) if each is not NOWHERE)]
            paths = tuple(dict.fromkeys(each.frame.parsed.cell.path for each in sites))
            traces = tuple(dict.fromkeys(map(_trace, runs))) if with_traces else ()
            of_classes = [event for event in runs if not _is_regression(event)]
            checked = bool(of_classes) and not any(map(_missing, of_classes))
            yield TrainingCall(f"{name}:{occurrences[name]}", paths, str(root), checked, not of_classes, traces)


def _may_only_measure(event: Training) -> bool:
    """A direct call of a loss that serves as often to score a finished model, such as a mean squared error."""
    if isinstance(event, EstimatorUsed) or event.within or event.role != "call":
        return False
    return _is_regression(event) or ".metrics." in getattr(event.loss and event.loss.written.value, "path", "")


def _takes_gradients(code: str) -> bool:
    return topics.mentions(code, "gradient") or any(word in code for word in _OTHER_WAYS_TO_TRAIN)


def _outermost(event: LossApplied) -> LossApplied:
    return event.within or event


def _call_of(event: Training) -> Site:
    return _outermost(event).site if isinstance(event, LossApplied) else event.site


def _judged(program: Program) -> list[Training]:
    """A `fit` with the user's own loss is one training call, and is judged by the losses that it reaches."""
    # Arithmetic on unknown labels may as well be inference.
    losses = [event for event in program.losses if not event.row.is_formula or event.known_labels]
    delegating = {event.within for event in losses}
    counted = (event for event in losses if _outermost(event).role in ("training", "validation", "call"))
    fits = [event for event in program.all(EstimatorUsed) if event.method == "fit" and event.classifier]
    fitted = {event.estimator for event in fits}
    every: list[Training] = [event for event in counted if event not in delegating and event.model not in fitted]
    return sorted(every + fits, key=lambda event: _call_of(event).tick)


def _sites(event: Training) -> list[Site]:
    if isinstance(event, EstimatorUsed):
        return [event.estimator.trail.site, *([describe.made_at(event.labels)] if event.labels else [])]
    head = event.scores and event.scores.head
    return [event.loss_arg.site, describe.made_at(event.labels or event.target.value), *([head.site] if head else [])]


def _is_regression(event: Training) -> bool:
    """A loss on any numbers, with nothing to show that they stand for classes."""
    if isinstance(event, EstimatorUsed):
        return False
    labels, scores = event.known_labels, event.scores
    of_classes = (labels and labels.is_rows) or (scores and scores.activation in ("softmax", "log_softmax"))
    return bool(event.loss and event.loss.target == "any" and not (of_classes or event.loss.takes))


def _missing(event: Training) -> tuple[str, ...]:
    """The facts that the rules need of a classifier, and do not have."""
    if isinstance(event, EstimatorUsed):
        return _missing_of_fit(event)
    labels, scores = event.known_labels, event.scores
    has_range = labels is not None and (labels.form in _FORMS_WITHOUT_RANGE or _has_exact_range(labels))
    known = {
        "label form": labels and labels.form is not Form.COLUMN,
        "label range": has_range,
        "class count": labels and _has_class_count(labels),
        "head activation": scores and scores.activation,
        "head width": scores and _width(scores) is not None,
        "loss": event.loss,
    }
    return tuple(fact for fact, value in known.items() if not value)


def _missing_of_fit(fit: EstimatorUsed) -> tuple[str, ...]:
    """An estimator makes its own outputs, and most number the classes themselves."""
    labels = fit.labels if isinstance(fit.labels, Labels) else Labels()
    needs_range = Clash.FITTED_FROM_ONE in fit.row.harm and (labels.is_ids or labels.form is None)
    known = {
        "label form": labels.form not in (None, Form.COLUMNS) and not (needs_range and labels.form is Form.COLUMN),
        "label range": not needs_range or _has_exact_range(labels),
    }
    return tuple(fact for fact, value in known.items() if not value)


def _has_exact_range(labels: Labels) -> bool:
    return labels.exact and labels.low is not None and labels.high is not None


def _has_class_count(labels: Labels) -> bool:
    if labels.is_rows or labels.form is Form.FLAGS:
        return integer(labels.width) is not None
    return _has_exact_range(labels) or integer(labels.classes) is not None


def _width(scores: Scores) -> int | None:
    """A single unit may have been squeezed away since the head."""
    return integer(scores.width) or integer(scores.head and scores.head.width.value)


def _stage(known: str | None, site: Site, value: Value) -> Stage:
    if known is None:
        step = describe.lost_at(value)
        site, reason = step.site, step.note if step.lost else "an array whose contents are not known"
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
    missing = _missing(fit)
    return Trace(
        span_of(fit.site), "sklearn", "training", None, True, labels, head, loss, (), missing, _needs(missing, given)
    )


def _trace(event: Training) -> Trace:
    if isinstance(event, EstimatorUsed):
        return _trace_of_fit(event)
    labels, scores, loss = event.known_labels, event.scores, event.loss
    given: Value = event.labels if isinstance(event.labels, Array) else event.target.value
    head_site = scores.head.site if scores and scores.head else event.output.value.trail.site
    classifier = loss.target != "any" if loss else bool(scores and scores.activation in ("softmax", "sigmoid"))
    missing = () if _is_regression(event) else _missing(event)
    custom = (
        Stage(False, "a custom loss", span_of(event.loss_arg.site))
        if event.loss_arg.value.has_identity and event.loss_arg.written
        else None
    )
    return Trace(
        span_of(_outermost(event).site),
        event.framework,
        "validation" if _outermost(event).role == "validation" else "training",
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
