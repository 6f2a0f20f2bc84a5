"""An optimiser that is given a closure runs the training step itself."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Function, Instance

OPTIMISER = "torch.optimiser"


@library.function("LBFGS", "SGD", "Adam", "AdamW", within=("torch.optim",))
def optimiser(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (OPTIMISER,))


@library.method(OPTIMISER, "step")
def step(call: Call) -> Value | None:
    closure = call.value(1, "closure")
    if not isinstance(closure, Function):
        return None
    with call.flow.repeatedly():
        return call.invoke(closure)


library.method(OPTIMISER, "__setattr__")(set_option)
