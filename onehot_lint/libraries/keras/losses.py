"""Keras losses and metrics, written as strings, functions or objects."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Loss, Measure, Metric, Style
from onehot_lint.facts.measures import Row, Scale
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.measuring import as_called, options_of
from onehot_lint.libraries.keras.rows import LOSSES, METRICS, WITH_LOGITS
from onehot_lint.libraries.keras.spelling import api_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import flag, text

_FUNCTION = re.compile(r"keras\.(?:losses|metrics|ops)\.([a-z_0-9]+)")


def _key(word: str) -> str:
    return word.replace("_", "").lower()


def _by_word(rows: Iterable[Row]) -> dict[str, Row]:
    return {_key(word): row for row in reversed(list(rows)) for word in (row.name, *row.aliases)}


_LOSSES, _METRICS = _by_word(LOSSES), _by_word(METRICS)
_custom = cache(Row)


def _spelling(value: Value) -> tuple[str, Style] | None:
    """The name of a loss or a metric that is given as a string or as one of Keras's functions."""
    if (word := text(value)) is not None:
        return word, "string"
    if isinstance(value, External) and (match := _FUNCTION.fullmatch(value.name)):
        return match[1], "function"
    return None


def as_loss(arg: Arg) -> Value:
    word, style = _spelling(arg.value) or ("", "string")
    if (row := _LOSSES.get(_key(word))) is None:
        return arg.value
    origins = arg.value.trail.origins()
    is_literal = style == "string" and len(origins) == 1 and origins[0].site.is_literal
    written = Arg(arg.value, origins[0].site) if is_literal else arg
    return Loss(row, style, written, trail=arg.value.trail, editable=written.written, takes=row.takes, library="keras")


def as_metric(arg: Arg) -> Metric:
    if isinstance(arg.value, Metric):
        return arg.value
    word, style = _spelling(arg.value) or (getattr(arg.value, "name", "a custom metric"), None)
    row = _METRICS.get(_key(word)) if style else None
    return Metric(row or _custom(word), style or "function", arg, editable=arg.written)


@library.family("keras.losses", "keras.metrics")
@library.function(*(row.name for row in LOSSES if row.takes), within=("keras.ops",))
def made_or_called(call: Call) -> Value | None:
    if call.short_name[0].isupper():
        return _metric_of(call) if call.name.startswith("keras.metrics") else _loss_of(call, start=0)
    if loss := _loss_of(call, start=2):
        _report(call, loss, call.arg(0, "y_true", "target"), call.arg(1, "y_pred", "output"))
    return None


def _metric_of(call: Call) -> Metric:
    named = (row for row in METRICS if row.class_name == call.short_name)
    fitting = (row for row in named if all(flag(call.value(None, name)) is on for name, on in row.sets.items()))
    row = next(fitting, None) or _custom(call.short_name)
    return as_called(Metric, call, row, 0, options_of(call, row, 0))


def _loss_of(call: Call, start: int) -> Loss | None:
    if (row := _LOSSES.get(_key(call.short_name))) is None:
        return None
    # The backend's functions have no label smoothing, and take an axis in its place.
    options = options_of(call, row, start, 1 if call.name.startswith("keras.ops") else None)
    takes: Scale | None = None
    if row.logits_option and (logits := flag(call.option(None, row.logits_option, False))) is not None:
        takes = "logits" if logits else row.takes
    return replace(as_called(Loss, call, row, start, options), takes=takes, library="keras")


@library.function("keras.losses.get")
def by_name(call: Call) -> Value | None:
    loss = as_loss(given) if (given := call.arg(0, "identifier")) else None
    return loss if isinstance(loss, Loss) else None


@library.function(*WITH_LOGITS, within=("tensorflow.nn",))
def with_logits(call: Call) -> None:
    written = Arg(library.external(call.path), call.site)
    loss = Loss(WITH_LOGITS[call.short_name], "call", written, editable=False, takes="logits", library="keras")
    _report(call, loss, call.arg(0, "labels"), call.arg(1, "logits"))


@library.method("keras.loss", "__call__", "call")
def applied(call: Call) -> None:
    assert isinstance(call.first, Loss)
    call.ignore(3, "sample_weight")
    _report(call, call.first, call.arg(1, "y_true"), call.arg(2, "y_pred"))


@library.method("metric", "__call__", "update_state")
def measured(call: Call) -> None:
    metric, target, output = call.first, call.arg(1, "y_true"), call.arg(2, "y_pred")
    call.ignore(3, "sample_weight")
    if isinstance(metric, Metric) and target and output:
        no_loss, labels, api = Arg(call.unknown()), as_array(call, target.value), _api(metric)
        call.emit(LossApplied(call.site, "keras", "metric", no_loss, target, output, labels, (metric,), api=api))


def _report(call: Call, loss: Loss, target: Arg | None, output: Arg | None) -> None:
    if target and output:
        written, labels = Arg(loss, loss.written.site), as_array(call, target.value)
        call.emit(LossApplied(call.site, "keras", "call", written, target, output, labels, api=_api(loss)))


def _api(measure: Measure) -> str:
    return api_of(getattr(measure.written.value, "path", ""))
