"""What the rules need to know of a training call, and what of that is missing."""

from __future__ import annotations

from onehot_lint.facts.arrays import Form, Labels, Scores
from onehot_lint.facts.events import EstimatorUsed, LossApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.values.scalars import integer

Training = LossApplied | EstimatorUsed
_FORMS_WITHOUT_RANGE = (Form.ONE_HOT, Form.MULTI_HOT, Form.FLAGS)


def outermost(event: LossApplied) -> LossApplied:
    return event.within or event


def is_regression(event: Training) -> bool:
    """A loss on any numbers, with nothing to show that they stand for classes."""
    if isinstance(event, EstimatorUsed):
        return False
    labels, scores = event.known_labels, event.scores
    of_classes = (labels and labels.is_rows) or (scores and scores.activation in ("softmax", "log_softmax"))
    return bool(event.loss and event.loss.target == "any" and not (of_classes or event.loss.takes))


def missing_facts(event: Training) -> tuple[str, ...]:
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
