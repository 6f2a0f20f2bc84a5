"""Activations, for both frameworks."""

from __future__ import annotations

from onehot_lint.facts.arrays import Activation, Activator, Array, Scores
from onehot_lint.facts.events import ScoresMade
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.modules import is_evaluating, report_output, running_module
from onehot_lint.libraries.arrays.support import backend_of, passed, plain, word_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.scalars import flag, integer, is_none
from onehot_lint.values.softness import basis_of

KNOWN: dict[str, Activation] = {name: name for name in ("linear", "softmax", "log_softmax", "sigmoid", "relu", "tanh")}
_FUNCTIONS = tuple(name for name in KNOWN if name != "linear")
_OTHERS = ("leaky_relu", "elu", "gelu", "selu", "silu", "swish", "softplus", "relu6", "hardsigmoid", "hardtanh")
_ONLY_IN_PLACE_OPTION = ("relu", "relu6", "selu", "silu", "hardsigmoid")
_MODULES = ("torch", "torch.nn.functional", "tensorflow", "tensorflow.nn", "tensorflow.math", "keras.activations")


def named(value: Value) -> Activation | None:
    """The activation that an `activation=` argument stands for."""
    if is_none(value):
        return "linear"
    return KNOWN.get(word_of(value))


def implicit_axis(array: Array) -> int | None:
    """The axis that a PyTorch softmax picks when it is given no `dim`."""
    return None if array.rank is None else int(array.rank not in (0, 1, 3))


def activate(call: Call, value: Value, activation: Activation | None, activator: Activator, axis: int | None) -> Scores:
    array = as_array(call, value)
    before = array if isinstance(array, Scores) else Scores(**array.common())
    if activation == "linear":
        return before
    normalises = activation in ("softmax", "log_softmax")
    step = call.step(activation or "an activation that is not modelled", array)
    step.site, step.lost = activator.applied or activator.site, activation is None
    evaluating = before.evaluating or is_evaluating(call)
    step.basis = max([step.basis, *(basis_of(arg.value) for arg in (activator.name, activator.axis) if arg)])
    made = replace(
        before, trail=step, activation=activation, activator=activator, before=before, axis=None, evaluating=evaluating
    )
    if normalises:
        over = array.shape.from_end(axis)
        if over is None and axis == 1 and before.class_axis == -1:
            over = -1
        made = replace(made, axis=axis, normalised=array.shape.dim(over))
        made = replace(made, class_axis=over) if not isinstance(array, Scores) and axis != 0 else made
    elif not isinstance(array, Scores) and array.backend != "torch" and array.shape.dims:
        made = replace(made, class_axis=-1)
    if normalises or activation == "sigmoid" or (activation and made.backend == "torch" and made.head):
        call.emit(ScoresMade(step.site, made))
    if made.is_probabilities and (module := running_module(call)):
        report_output(call, module, made)
    return made


@library.function(*_FUNCTIONS, *_OTHERS, within=(*_MODULES, "keras.ops"))
@library.method("array", *_FUNCTIONS)
@library.method("unknown", "softmax", "log_softmax", "sigmoid")
@library.function("scipy.special.softmax")
def applied(call: Call) -> Value | None:
    operand = call.arg(0, "input", "x", "logits", "features")
    if operand is None:
        return None
    activation = KNOWN.get(call.short_name)
    torch = backend_of(call, "torch") == "torch" and not call.name.startswith("scipy")
    axis = call.given(1, "dim", "axis") if activation in ("softmax", "log_softmax") else None
    in_place = flag(call.option(1 if torch and call.short_name in _ONLY_IN_PLACE_OPTION else None, "inplace", False))
    if activation is None:
        call.ignore_others()
    array = as_array(call, operand.value)
    # SciPy normalises over the whole array.
    implicit = implicit_axis(array) if torch else None if call.name.startswith("scipy") and array.rank != 1 else -1
    array = replace(array, backend="torch") if torch and call.path else array
    activator = Activator(call.site, "function" if call.path else "method", None, axis, call.site, operand.site)
    made = activate(call, array, activation, activator, integer(axis.value) if axis else implicit)
    made = replace(made, backend="torch") if torch else made
    if in_place is not False and isinstance(operand.value, Scores):
        call.revise(operand.value, passed(call, made) if in_place else plain(call, made))
    return made
