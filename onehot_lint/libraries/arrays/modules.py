"""The network module that is running: what activations, layers and ready-made networks all ask."""

from __future__ import annotations

from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.modules import ModuleRan
from onehot_lint.flow.library import Call
from onehot_lint.values.objects import Function, Instance
from onehot_lint.values.scalars import flag

MODULE = "torch.module"


def running_module(call: Call) -> Instance | None:
    """The module that is called, or else the one whose method makes the call."""
    for module in (call.args[0].value if call.args else None, call.flow.activation.receiver):
        if isinstance(module, Instance) and MODULE in module.kinds:
            return module
    return None


def is_evaluating(call: Call) -> bool:
    module = running_module(call)
    mode = module and module.fields.get("training")
    return mode is not None and flag(mode) is False


def report_output(call: Call, module: Instance, scores: Scores) -> None:
    call.emit(ModuleRan(call.site, module, scores, scores.is_probabilities and _has_unseen_users(call, module)))


def _has_unseen_users(call: Call, module: Instance) -> bool:
    """Functions that nothing calls are analysed only in the entry file, so what these do with the output is unseen.

    A method that the module's own class overrides is none of them.
    """
    entry = next(iter(call.flow.modules))
    classes = [cls.scope for cls in module.cls.own_classes()] if module.cls else []
    scopes = [*classes, *(scope.module for scope in classes), module.trail.site.frame.scope.module]
    return any(
        isinstance(member, Function)
        and not str(name).startswith("_")
        and id(member.node) not in call.flow.called
        and not (scope in classes and module.cls and module.cls.find(str(name)) is not member)
        and member.frame.parsed.cell.path != entry
        and member.frame.scope.module is scope.module
        for scope in scopes
        for name, member in scope.fields.items()
    )
