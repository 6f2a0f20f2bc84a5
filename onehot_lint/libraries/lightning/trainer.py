"""Lightning's trainer, which runs a module's hooks and steps on the batches of its loaders."""

from __future__ import annotations

from typing import NamedTuple

from onehot_lint.facts.modules import Backpropagated
from onehot_lint.flow import branching, escapes
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.launchers import may_mix_precision
from onehot_lint.libraries.arrays.modules import MODULE
from onehot_lint.libraries.arrays.objects import from_functions, overrides, set_option
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import OneOf, Unknown, Value, alternatives
from onehot_lint.values.containers import Dict, Items, Seq, unpacked
from onehot_lint.values.objects import Class, External, Instance
from onehot_lint.values.scalars import Const, present

TRAINER, TASK, DATA_MODULE = "lightning.trainer", "lightning.module", "lightning.data module"
PARAMETERS = {
    "fit": "model train_dataloaders val_dataloaders datamodule",
    "validate": "model dataloaders ckpt_path verbose datamodule",
    "test": "model dataloaders ckpt_path verbose datamodule",
    "predict": "model dataloaders datamodule",
}
_TRANSFERS = ("on_before_batch_transfer", "transfer_batch_to_device", "on_after_batch_transfer")
_CALLBACKS, _MODEL = "callbacks", "lightning_module"


class Phase(NamedTuple):
    name: str
    """As in `on_train_start`."""
    step: str
    loader: str
    arguments: tuple[str, ...]
    """Those that may hold its loader."""


_TRAINING = Phase("train", "training_step", "train_dataloader", ("train_dataloaders", "train_dataloader"))
_VALIDATION = Phase("validation", "validation_step", "val_dataloader", ("val_dataloaders", "dataloaders"))
PHASES = {
    "fit": (_TRAINING, _VALIDATION),
    "validate": (_VALIDATION,),
    "test": (Phase("test", "test_step", "test_dataloader", ("dataloaders", "test_dataloaders")),),
    "predict": (Phase("predict", "predict_step", "predict_dataloader", ("dataloaders",)),),
}

library.base_kinds |= {"lightning.LightningModule": (TASK, MODULE), "lightning.LightningDataModule": (DATA_MODULE,)}


@library.function("lightning.Trainer")
def trainer(call: Call) -> Value:
    call.ignore_others()
    if call.partial or call.has("precision", "plugins"):
        may_mix_precision(call)
    given = call.given(None, "callbacks")
    listed = Items() if given is None else given.value.items if isinstance(given.value, Seq) else Items([given.value])
    limits = {name: arg.value for name, arg in call.keywords.items() if name.startswith("limit_")}
    return Instance(call.site, (TRAINER,), {_CALLBACKS: Seq("list", call.site, listed), **limits})


library.function("lightning.callbacks.LambdaCallback")(from_functions)


# The options that bear on a run are read from its fields.
library.method(TRAINER, "__setattr__")(set_option)


@library.method(TRAINER, *PHASES)
def run(call: Call) -> Value | None:
    call.parameters(PARAMETERS[call.name], 1)
    call.ignore_others()
    given = call.given(None, "model")
    model = given.value if given else call.instance.fields.get(_MODEL) or call.unknown()

    def run_one(module: Value) -> Value:
        if isinstance(module, Instance) and module.cls:
            return Run(call, module).all_phases()
        return call.unknown()

    result = branching.split(call.flow, model, run_one) if isinstance(model, OneOf) else run_one(model)
    return result if call.name == "predict" else None


def _has_unseen_hooks(owner: Value) -> bool:
    if not isinstance(owner, Instance) or owner.cls is None:
        return True
    bases = (base for base in owner.cls.lineage if not isinstance(base, Class))
    return not all(isinstance(base, External) and base.name.partition(".")[0] in library.trusted for base in bases)


class Run:
    """One call of `fit`, `validate`, `test` or `predict`."""

    def __init__(self, call: Call, model: Instance) -> None:
        self.call, self.model = call, model
        # A data module may also stand where the first loader does.
        first = call.given(None, *PHASES[call.name][0].arguments)
        is_data_module = first is not None and any(DATA_MODULE in each.kinds for each in alternatives(first.value))
        data = first if is_data_module else call.given(None, "datamodule")
        self.data = data and data.value
        self.callbacks = self._listed(call.instance.fields[_CALLBACKS])
        self.outputs: list[Value] = []

    def _listed(self, given: Value) -> list[Value]:
        listed = given.parts() if isinstance(given, Seq) else [present(given)]
        return [option for each in listed for option in alternatives(each)]

    def _hook(self, owner: Value | None, name: str, *args: Value) -> Value | None:
        return self.call.invoke(self.call.member(owner, name), *args) if owner and overrides(owner, name) else None

    def _announce(self, name: str, *args: Value) -> None:
        for callback in self.callbacks:
            self._hook(callback, name, self.call.instance, self.model, *args)
        self._hook(self.model, name, *args)

    def all_phases(self) -> Value:
        """Gives what the steps returned, as `predict` does for one loader."""
        call, model, stage = self.call, self.model, Const(self.call.name)
        call.write(call.instance, _MODEL, model)
        if self.data:
            call.write(call.instance, "datamodule", self.data)
        for owner in (self.data, model):
            if isinstance(owner, Instance):
                call.write(owner, "trainer", call.instance)
            self._hook(owner, "prepare_data")
        self.callbacks += self._listed(self._hook(model, "configure_callbacks") or Const(None))
        self._hook(self.data, "setup", stage)
        self._announce("setup", stage)
        self._hook(model, "configure_model")
        if call.name == "fit":
            self._hook(model, "configure_optimizers")
            self._announce("on_fit_start")
        for phase in PHASES[call.name]:
            limit = call.instance.fields.get(f"limit_{phase.loader.removesuffix('_dataloader')}_batches")
            if overrides(model, phase.step) and not (isinstance(limit, Const) and limit.value == 0):
                self._phase(phase)
        if call.name == "fit":
            self._announce("on_fit_end")
        self._hook(self.data, "teardown", stage)
        self._announce("teardown", stage)
        if call.name == "predict" and len(self.outputs) == 1 and not call.has("return_predictions"):
            return Seq("list", call.site, Items(rest=self.outputs[0]))
        for each in self.outputs if call.name == "predict" else ():
            escapes.let_go(call.flow, each, call.site)
        return call.unknown()

    def _phase(self, phase: Phase) -> None:
        call, loaders = self.call, self._loaders(phase)
        if not loaders:
            return
        if phase is not _TRAINING:
            call.invoke(call.member(self.model, "eval"))
        self._announce(f"on_{phase.name}_start")
        with call.flow.repeatedly():
            self._announce(f"on_{phase.name}_epoch_start")
            for position, loader in enumerate(loaders):
                self._step(phase, loader, *([Const(position)] * (len(loaders) > 1)))
            self._announce(f"on_{phase.name}_epoch_end")
        self._announce(f"on_{phase.name}_end")
        if phase is not _TRAINING:
            call.invoke(call.member(self.model, "train"))

    def _loaders(self, phase: Phase) -> list[Value]:
        given = self.call.given(None, *phase.arguments)
        if given and given.value is not self.data:
            loader: Value | None = given.value
        else:
            loader = self._hook(self.data or self.model, phase.loader)
        if loader is None:
            # `fit` skips a validation that has no data.
            is_absent = (
                phase is _VALIDATION and not self.call.partial and not _has_unseen_hooks(self.data or self.model)
            )
            is_absent &= not any(isinstance(arg.value, Unknown) for arg in self.call.named().values())
            return [] if is_absent else [self.call.unknown()]
        # Several loaders run one after the other, except in training, which takes a batch from each at once.
        return (phase is not _TRAINING and unpacked(loader)) or [loader]

    def _step(self, phase: Phase, loader: Value, *position: Value) -> None:
        """Only where there are several loaders are the hooks told which one it is."""
        call, number = self.call, self.call.unknown("the number of a batch")
        owners = [owner for owner in (self.data, self.model) if owner]
        is_known = "feed" in loader.kinds and not any(map(_has_unseen_hooks, owners))
        batch = call.element(loader) if is_known else call.unknown("batches that are out of view")
        for name in _TRANSFERS:
            owner = next((owner for owner in owners if overrides(owner, name)), None)
            batch = self._hook(owner, name, _as_list(call, batch), call.unknown(), call.unknown()) or batch
        batch = _as_list(call, batch)
        self._announce(f"on_{phase.name}_batch_start", batch, number, *position)
        outputs = self._hook(self.model, phase.step, batch, number, *position) or call.unknown()
        self.outputs.append(outputs)
        if phase is _TRAINING:
            self._backward(outputs)
        self._announce(f"on_{phase.name}_batch_end", outputs, batch, number, *position)

    def _backward(self, outputs: Value) -> None:
        entry = outputs.entries.get("loss") if isinstance(outputs, Dict) else None
        loss = entry.value if entry else outputs
        self._announce("on_before_backward", loss)
        self.call.emit(Backpropagated(self.call.site, loss))
        self._announce("on_after_backward")


def _as_list(call: Call, batch: Value) -> Value:
    """A hook may write to the batch, and the next batch is a new one."""
    return Seq("list", call.site, batch.items) if isinstance(batch, Seq) else batch
