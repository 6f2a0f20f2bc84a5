"""optax's losses, and its label smoothing."""

from __future__ import annotations

from dataclasses import dataclass

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Loss
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.formulas import as_scores
from onehot_lint.libraries.arrays.measuring import as_called, loss_value, options_of
from onehot_lint.libraries.arrays.support import plain
from onehot_lint.libraries.optax.rows import LOSSES
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace

_MODULES = ("optax", "optax.losses")
_ROWS = {row.name: row for row in LOSSES}

library.trusted.add("optax")


@dataclass(frozen=True, eq=False, repr=False)
class _SmoothedIds(Array):
    """Class indices that were smoothed as if they were rows. They have to be encoded before that, or not at all."""

    ids: Arg | None = None


@library.function(*_ROWS, within=_MODULES)
def loss(call: Call) -> Value | None:
    row = _ROWS[call.short_name]
    output, target = call.given(0, "logits", "predictions"), call.given(1, "labels", "targets")
    if output is None or target is None:
        return None
    made = replace(as_called(Loss, call, row, 2, options_of(call, row, 2)), takes=row.takes)
    if isinstance(target.value, _SmoothedIds) and target.value.ids and not target.value.trail.passes:
        target, made = target.value.ids, replace(made, editable=False)
    labels = as_array(call, target.value)
    if labels.backend in ("numpy", "tensorflow") and labels.dtype != "str":
        labels = replace(labels, backend="jax")
    output = Arg(as_scores(output.value), output.site)
    call.emit(LossApplied(call.site, "optax", "call", Arg(made, call.site), target, output, labels))
    return loss_value(call, "jax")


@library.function("smooth_labels", within=_MODULES)
def smoothed(call: Call) -> Value | None:
    given = call.given(0, "labels")
    call.ignore(1, "alpha")
    if given is None:
        return None
    labels = as_array(call, given.value)
    if isinstance(labels, Labels) and labels.is_rows:
        return replace(labels, trail=call.step("smoothed here", labels), backend="jax")
    made = plain(call, labels, dtype="float", backend="jax")
    is_ids = isinstance(labels, Labels) and labels.form is Form.INDEX and labels.rank == 1 and labels.many
    return _SmoothedIds(**made.common(), ids=given) if is_ids else made
