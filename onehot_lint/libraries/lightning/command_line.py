"""`LightningCLI`, which makes the module, its data and a trainer from its settings files and its arguments."""

from __future__ import annotations

from functools import partial

from onehot_lint.flow import branching
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.lightning import settings
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.objects import Class, Instance
from onehot_lint.values.scalars import flag

CLI = "lightning.command line"

library.base_kinds["lightning.LightningCLI"] = (CLI,)


@library.function("lightning.LightningCLI")
def command_line(call: Call) -> Value:
    made = Instance(call.site, (CLI,))
    _start(call, made, 0)
    return made


@library.method(CLI, "__init__")
def initialise(call: Call) -> None:
    _start(call, call.instance, 1)


library.method(CLI, "__setattr__")(set_option)


def _start(call: Call, cli: Instance, first: int) -> None:
    call.parameters("model_class datamodule_class", first)
    call.ignore_others()
    if call.partial or call.has("trainer_class"):
        return
    classes = {"model": _class(call, "model"), "data": _class(call, "datamodule", "data")}
    runs = [partial(_run, call, cli, classes, each) for each in settings.runs(call, classes)]
    if len(runs) > 1:
        branching.fork(call.flow, runs, tests_data=False)
    elif runs:
        runs[0]()
    elif classes["model"]:
        _run(call, cli, classes, Dict(call.site))


def _class(call: Call, parameter: str, section: str = "model") -> Value | None:
    """None where the settings name it."""
    given = call.given(None, f"{parameter}_class")
    return given.value if given and flag(call.option(None, f"subclass_mode_{section}", False)) is False else None


def _run(call: Call, cli: Instance, classes: dict[str, Value | None], found: Dict) -> Value:
    trainer = call.flow.invoke(library.external("lightning.Trainer"), call.site, [], {}, partial=True)
    model, data = (
        settings.built(call, found, section, cls, has_more=cli.cls is not None) or _made(call, cls)
        for section, cls in classes.items()
    )
    for name, value in {"trainer": trainer, "model": model, "datamodule": data}.items():
        call.write(cli, name, value)
    if flag(call.option(None, "run", True)):
        has_data = call.given(None, "datamodule_class") or "data" in found.fields
        for command in ("fit", "test"):
            call.flow.invoke(
                call.member(trainer, command), call.site, [Arg(model)], {"datamodule": Arg(data)} if has_data else {}
            )
    return cli


def _made(call: Call, cls: Value | None) -> Value:
    return call.flow.invoke(cls, call.site, [], {}, partial=True) if isinstance(cls, Class) else call.unknown()
