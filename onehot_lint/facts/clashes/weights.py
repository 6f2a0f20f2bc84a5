"""Weights and names, one for each class, that do not fit the classes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from onehot_lint.facts.arrays import FEW_ROWS, Array, Form, Labels
from onehot_lint.facts.clashes.registry import test_of
from onehot_lint.facts.events import EstimatorUsed, Event, LossApplied, MetricApplied
from onehot_lint.facts.forms import has_classes_in_place
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import Dim, difference
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict, Seq
from onehot_lint.values.scalars import integer, text
from onehot_lint.values.trail import Mutable


def length(value: Value) -> Dim:
    """Of a vector, or of a list that nothing has changed."""
    if isinstance(value, Seq):
        return value.items.size if value.kinds[0] in ("list", "tuple") and not value.history else None
    return value.shape.last if isinstance(value, Array) and value.rank == 1 else None


def _as_at(owner: Mutable, use: Event) -> dict[Hashable, Value]:
    """What is made within the call's own expression is younger than its site."""
    return owner.fields if owner.born > use.site.tick else owner.at(use.site.tick)


def keys(value: Value | None, use: Event) -> list[Hashable]:
    """Those of a dict of weights that is all in view, and that has not changed since this use."""
    if not isinstance(value, Dict) or not value.complete or any(isinstance(each, Dict) for each in value.parts()):
        return []
    return list(value.entries) if _as_at(value, use).keys() == value.fields.keys() else []


def ill_sized(use: LossApplied) -> tuple[str, Arg] | None:
    """The option of a loss whose length is not that of the class axis."""
    options = use.loss.options if use.loss else {}
    given = ((name, options[name]) for name in use.row.per_class if name in options)
    return next((each for each in given if isinstance(each[1].value, Array) and _misfits(use, each[1].value)), None)


def _misfits(use: LossApplied, weights: Array) -> bool:
    scores, size = use.scores, length(weights)
    if use.row.target != "binary":
        return has_classes_in_place(use) and bool(difference(size, scores.width))
    # These are broadcast against the last axis, so they may also weigh the samples or the steps.
    if integer(size) in (None, 1):
        return False
    if scores.class_axis == -1:
        return bool(difference(size, scores.width))
    is_for_two_classes = integer(size) == 2 and not (weights.many or weights.batch)
    return scores.head_units == 1 and scores.rank == 1 and is_for_two_classes and integer(scores.shape.last) != 2


@test_of(Clash.OTHER_WEIGHT_COUNT)
def _other_weight_count(_: Program, use: LossApplied) -> bool:
    return ill_sized(use) is not None


def head_classes(use: LossApplied) -> Sequence[int]:
    return range(2 if use.units == 1 and use.row.target == "binary" else use.units or 0)


def _keys_of(use: LossApplied) -> list[Hashable]:
    return keys(use.weights.value, use) if use.weights and use.key is None and head_classes(use) else []


@test_of(Clash.WEIGHTS_WITHOUT_KEYS)
def _weights_without_keys(_: Program, use: LossApplied) -> bool:
    given = use.weights and use.weights.value
    if isinstance(given, Seq):
        # Keras 1 took a dict for each output.
        return bool(given.exact) and not any(isinstance(each, Dict) for each in given.parts()) and use.key is None
    return bool(text(given)) or (isinstance(given, Array) and given.rank == 1 and "series" not in given.kinds)


@test_of(Clash.WEIGHT_KEYS_REFUSED)
def _weight_keys_refused(_: Program, use: LossApplied) -> bool:
    given = _keys_of(use)
    if not given:
        return False
    if use.dialect.weighs_every_class:
        lacks_last = use.truth.exact and (use.truth.high or 0) >= len(given)
        return set(given) != set(range(len(given))) or lacks_last
    return any(isinstance(key, str) and not key.strip("-").isdigit() for key in given)


@test_of(Clash.WEIGHT_KEYS_SHIFTED)
def _weight_keys_shifted(_: Program, use: LossApplied) -> bool:
    given = {int(key) if isinstance(key, str) and key.isdigit() else key for key in _keys_of(use)}
    classes = set(head_classes(use))
    return bool(given - classes and classes - given) and all(isinstance(key, int | float) for key in given)


def estimator_weights(use: EstimatorUsed) -> Value | None:
    options = _as_at(use.estimator, use)
    return next((options[name] for name in use.row.per_class if name in options), None)


def label_values(labels: Array | None) -> Sequence[Hashable]:
    """The classes in order, where the first and the last are known to occur."""
    if not isinstance(labels, Labels) or not labels.exact or not labels.shape.is_column:
        return ()
    if labels.form is Form.TEXT:
        # Some releases match numerals with numbers.
        return () if any(str(each).isdigit() for each in labels.levels or ()) else sorted(labels.levels or (), key=str)
    if labels.form is not Form.INDEX or labels.low is None or labels.high is None:
        return ()
    span = range(labels.low, labels.high + 1)
    if integer(labels.classes) in (None, len(span)):
        return span
    return sorted(each for each in labels.levels or () if isinstance(each, int) and each in span)


@test_of(Clash.FITTED_WITH_OTHER_KEYS)
def _fitted_with_other_keys(_: Program, use: EstimatorUsed) -> bool:
    given = keys(estimator_weights(use), use) if use.method == "fit" else []
    classes = label_values(use.labels) if given else ()
    if not classes or all(key in classes for key in given):
        return False
    return any(each not in given for each in (classes[0], classes[-1]))


def class_names(use: MetricApplied) -> Arg | None:
    """The names, unless the call also says which classes it means."""
    if use.row.classes_option in use.options:
        return None
    return next((use.options[name] for name in use.row.per_class if name in use.options), None)


@test_of(Clash.OTHER_NAME_COUNT)
def _other_name_count(_: Program, use: MetricApplied) -> bool:
    names, truth, predicted = class_names(use), use.expected, use.predicted
    size = integer(length(names.value)) if names else None
    if size is None or not isinstance(truth, Labels):
        return False
    if truth.is_rows:
        return truth.rank == 2 and predicted.rank == 2 and (integer(truth.width) or 0) not in (0, 1, size)
    count = integer(truth.classes) if truth.exact and truth.form in (Form.INDEX, Form.TEXT) else None
    if count is None or size <= count:
        return count is not None and size < count and (integer(truth.shape.rows) or FEW_ROWS) >= FEW_ROWS
    # Predictions may bring classes of their own.
    return isinstance(predicted, Labels) and integer(predicted.classes) == count and predicted.low == truth.low
