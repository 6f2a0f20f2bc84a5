"""Metrics that compare decoded labels."""

from __future__ import annotations

from onehot_lint.facts.events import NO_ROW, MetricApplied
from onehot_lint.facts.losses import Metric
from onehot_lint.facts.measures import Row
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.sklearn.rows import METRICS
from onehot_lint.values.base import Arg
from onehot_lint.values.scalars import is_none, text

_ROWS = {f"sklearn.metrics.{word}": row for row in METRICS if not row.codes for word in (row.name, *row.aliases)}
_FOR_TWO_CLASSES = {row.name: row for row in METRICS if row.codes}


@library.function(*_ROWS, "tensorflow.math.confusion_matrix", "tensorflow.confusion_matrix", "pandas.crosstab")
def metric(call: Call) -> None:
    truth = call.given(0, "y_true", "y1", "labels" if call.name.startswith("tensorflow") else "index")
    prediction = call.given(1, "y_pred", "y_proba", "y_score", "y2", "predictions", "columns")
    # Each checks the forms of its two sides before it looks at any option.
    call.ignore_others()
    if truth and prediction:
        expected, predicted = as_array(call, truth.value), as_array(call, prediction.value)
        row = _ROWS.get(call.name, NO_ROW)
        binary = _as_binary(call, row)
        name, row = row.name or call.short_name, binary.row if binary else row
        event = MetricApplied(call.site, name, truth, prediction, expected, predicted, row, binary, "sklearn")
        if not call.partial and len(call.args) <= 2:
            event.options = {keyword: arg for keyword, arg in call.keywords.items() if not is_none(arg.value)}
            event.shows_options = True
        call.emit(event)


def _as_binary(call: Call, row: Row) -> Metric | None:
    """The metric, if it has `average="binary"`. Old releases took that option by position."""
    if (
        row.name not in _FOR_TWO_CLASSES
        or len(call.args) > 2
        or text(call.option(None, "average", "binary")) != "binary"
    ):
        return None
    options = {name: arg for name, arg in call.keywords.items() if name in ("average", "pos_label")}
    return Metric(_FOR_TWO_CLASSES[row.name], "call", Arg(library.external(call.path), call.site), options)
