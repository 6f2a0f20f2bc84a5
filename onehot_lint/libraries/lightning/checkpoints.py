"""Modules that are made from a checkpoint."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value

_MODULE_CLASS = "lightning.module class"
_OF_THE_FILE = ("checkpoint_path", "map_location", "hparams_file", "strict", "weights_only")

library.class_kinds["lightning.LightningModule"] = (_MODULE_CLASS,)


@library.method(_MODULE_CLASS, "load_from_checkpoint")
def load(call: Call) -> Value:
    """The checkpoint may hold any argument of the constructor that the call does not give."""
    call.ignore_others()
    given = {name: arg for name, arg in call.named().items() if name not in _OF_THE_FILE}
    module = call.flow.invoke(call.first, call.site, [], given, partial=True)
    module.trail.use(call.flow.site(call.site.node), "load_state_dict")
    call.passing(*(arg.value for arg in given.values()))
    return module
