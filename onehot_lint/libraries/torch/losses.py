"""PyTorch criteria and functional losses."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.measures import Row
from onehot_lint.facts.modules import Backpropagated, LossComputed
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.formulas import as_scores
from onehot_lint.libraries.arrays.measuring import options_of
from onehot_lint.libraries.arrays.modules import MODULE
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torch.rows import LOSSES
from onehot_lint.libraries.torch.state import LOSS
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import text

_BASE = "<base criterion>"
_CLASSES = {row.class_name: row for row in LOSSES}
_FUNCTIONS = {row.name: row for row in LOSSES}


def _loss(call: Call, row: Row, start: int, path: str) -> Loss:
    written, options = Arg(library.external(path), call.site), options_of(call, row, start)
    made = Loss(row, "call", written, options, len(call.args[start:]), call.step(""), not call.partial)
    return replace(made, takes=row.takes, library="torch")


@library.function(*_CLASSES, within=("torch.nn",))
def criterion(call: Call) -> Value:
    return _loss(call, _CLASSES[call.short_name], 0, call.path)


@library.function(*_FUNCTIONS, within=("torch.nn.functional",))
def functional(call: Call) -> Value | None:
    return _report(call, _loss(call, _FUNCTIONS[call.short_name], 2, call.path), 0)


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
        call.write(call.instance, _BASE, replace(_loss(call, row, 1, kind), editable=False))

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
    result = Array(call.step("the value of a loss"), backend="torch")
    call.emit(LossComputed(call.site, result))
    return result


@library.method("array", "backward")
def backward(call: Call) -> None:
    call.ignore_others()
    call.emit(Backpropagated(call.site, call.first))
