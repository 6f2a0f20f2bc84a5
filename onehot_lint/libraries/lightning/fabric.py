"""Fabric, whose wrapped models and loaders give what the originals do."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.launchers import backward, launcher, wrapped
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.lightning.trainer import TASK
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value

FABRIC = "lightning.fabric"


@library.function("lightning.Fabric")
def fabric(call: Call) -> Value:
    return launcher(call, FABRIC)


@library.method(FABRIC, "setup", "setup_module", "setup_optimizers", "setup_dataloaders", "to_device")
def set_up(call: Call) -> Value | None:
    call.ignore("move_to_device", "use_distributed_sampler", "_reapply_compile")
    return wrapped(call)


@library.method(FABRIC, "launch")
def launch(call: Call) -> Value | None:
    given = call.rest(1)
    if not given:
        return None
    call.allow_hidden()
    return call.flow.invoke(given[0].value, call.site, [call.args[0], *given[1:]], call.named(), call.partial)


library.method(FABRIC, "backward")(backward)
library.method(TASK, "manual_backward")(backward)


library.method(FABRIC, "__setattr__")(set_option)
