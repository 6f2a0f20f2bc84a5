"""`Accelerator`, which wraps models and loaders."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import each_array
from onehot_lint.libraries.arrays.launchers import backward, launcher, wrapped
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value

ACCELERATOR = "accelerate.accelerator"


@library.function("accelerate.Accelerator")
def accelerator(call: Call) -> Value:
    return launcher(call, ACCELERATOR)


@library.method(ACCELERATOR, "prepare", "unwrap_model")
def prepare(call: Call) -> Value | None:
    call.ignore("device_placement", "keep_fp32_wrapper")
    return wrapped(call)


library.method(ACCELERATOR, "backward")(backward)


library.method(ACCELERATOR, "__setattr__")(set_option)


@library.method(ACCELERATOR, "gather", "gather_for_metrics")
def gather(call: Call) -> Value | None:
    """The batches of all processes, one after the other. A single number may become a vector."""

    def joined(array: Array) -> Value:
        return passed(call, array, shape=array.shape.with_rows(None)) if array.rank else call.unknown()

    return each_array(call, call.value(1, "tensor", "input_data"), joined)
