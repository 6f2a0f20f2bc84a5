"""PyTorch criteria and functional losses."""

from __future__ import annotations

from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.measures import Row
from onehot_lint.facts.modules import Backpropagated
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.criteria import criterion
from onehot_lint.libraries.arrays.formulas import as_scores
from onehot_lint.libraries.arrays.measuring import loss_value
from onehot_lint.libraries.arrays.modules import MODULE
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torch.rows import LOSSES
from onehot_lint.libraries.torch.state import LOSS
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import text

_BASE = "<base criterion>"
_CLASSES = {row.class_name: row for row in LOSSES}
_FUNCTIONS = {row.name: row for row in LOSSES}


@library.function(*_CLASSES, within=("torch.nn",))
def loss_object(call: Call) -> Value:
    row = _CLASSES[call.short_name]
    return criterion(call, row, row.takes)


@library.function(*_FUNCTIONS, within=("torch.nn.functional",))
def functional(call: Call) -> Value | None:
    row = _FUNCTIONS[call.short_name]
    return _report(call, criterion(call, row, row.takes, 2), 0)


@library.method(LOSS, "__call__", "forward")
def applied(call: Call) -> Value | None:
    assert isinstance(call.first, Loss)
    return _report(call, call.first, 1)


@library.method(LOSS, "__setattr__")
def set_option(call: Call) -> Value | None:
    loss, name, given = call.first, text(call.value(1)), call.arg(2)
    if not (isinstance(loss, Loss) and name in loss.row.options and name and given):
        return None
    changed = replace(loss, options={**loss.options, name: given}, trail=call.passing(loss), editable=False)
    call.revise(loss, changed)
    return changed


def _register_subclassing(row: Row) -> None:
    """A user's subclass of a criterion reaches it through `super().forward`, or by inheriting it."""
    kind = f"torch.nn.{row.class_name}"
    library.base_kinds[kind] = (kind, MODULE)

    @library.method(kind, "__init__")
    def initialise(call: Call) -> None:
        call.write(call.instance, _BASE, replace(criterion(call, row, row.takes, 1, kind), editable=False))

    @library.method(kind, "forward")
    def forward(call: Call) -> Value | None:
        loss = call.read(call.instance, _BASE)
        if not isinstance(loss, Loss):
            return None
        own = {name: Arg(value) for name in row.options if (value := call.read(call.instance, name))}
        return _report(call, replace(loss, options={**loss.options, **own}), 1)


for _row in LOSSES:
    _register_subclassing(_row)


def _report(call: Call, loss: Loss, start: int) -> Value | None:
    output, target = call.given(start, "input"), call.given(start + 1, "target")
    if output is None or target is None:
        return None
    written = Arg(loss, loss.written.site)
    output = Arg(as_scores(output.value), output.site) if loss.takes else output
    call.emit(LossApplied(call.site, "torch", "call", written, target, output, as_array(call, target.value)))
    return loss_value(call, "torch")


@library.method("array", "backward")
def backward(call: Call) -> None:
    call.ignore_others()
    call.emit(Backpropagated(call.site, call.first))
