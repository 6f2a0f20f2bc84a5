"""Callbacks, and the hooks of a `Sequence`, which may change the model or the data while it is fitted."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.objects import from_functions, overrides
from onehot_lint.libraries.keras.saving import run_checkpoint
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, alternatives
from onehot_lint.values.containers import Seq
from onehot_lint.values.objects import Instance

_BEFORE = {"on_train_begin": 1, "on_epoch_begin": 2, "on_batch_begin": 2, "on_train_batch_begin": 2}
_AFTER = {"on_train_batch_end": 2, "on_batch_end": 2, "on_epoch_end": 2, "on_train_end": 1}
"""With the number of their arguments."""
_CALLBACK = "keras.callback"

library.base_kinds["keras.Callback"] = (_CALLBACK,)


@library.method(_CALLBACK, "set_model")
def set_model(call: Call) -> None:
    call.write(call.instance, "model", call.value(1, "model"))


library.function("keras.LambdaCallback")(from_functions)


def _callbacks(call: Call) -> list[Instance]:
    given = call.given(None, "callbacks")
    listed = [] if given is None else given.value.parts() if isinstance(given.value, Seq) else [given.value]
    return [option for each in listed for option in alternatives(each) if isinstance(option, Instance)]


def _run_hooks(call: Call, hooks: dict[str, int]) -> None:
    for hook, count in hooks.items():
        for callback in _callbacks(call):
            if overrides(callback, hook):
                call.invoke(call.member(callback, hook), *(call.unknown("what Keras logs") for _ in range(count)))


def before_fit(call: Call, data: Value) -> None:
    for callback in _callbacks(call):
        if callback.cls:
            call.write(callback, "model", call.instance)
        if callback.defines("set_model"):
            call.invoke(call.member(callback, "set_model"), call.instance)
    _run_hooks(call, _BEFORE)
    if isinstance(data, Instance) and data.defines("on_epoch_begin"):
        call.invoke(call.member(data, "on_epoch_begin"))


def after_fit(call: Call) -> None:
    """The user's own callbacks may evaluate the model, or read its predictions."""
    _run_hooks(call, _AFTER)
    for callback in _callbacks(call):
        run_checkpoint(call, callback, call.instance)
