"""`save_hyperparameters`, and the `hparams` that it fills."""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.flow import escapes
from onehot_lint.flow.calls import AS_MAPPING
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.objects import read_entry, write_entry
from onehot_lint.libraries.lightning.trainer import DATA_MODULE, TASK
from onehot_lint.libraries.registry import library
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import OTHER_VALUES, Dict
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.trail import Frame

HPARAMS = "lightning.hparams"


@library.method(TASK, "save_hyperparameters")
@library.method(DATA_MODULE, "save_hyperparameters")
def save(call: Call) -> Value:
    call.ignore("logger", "ignore")
    held = call.instance.fields.get("hparams")
    hparams = held if isinstance(held, Instance) and HPARAMS in held.kinds else Instance(call.site, (HPARAMS,))
    call.write(call.instance, "hparams", hparams)
    chosen = [arg.value for arg in call.args[1:]]
    call.ignore(*range(1, len(call.args)))
    call.rest(1)
    if all(map(text, chosen)):
        # One that is left out is not there to be read, so it makes no difference.
        given = dict(pair for frame in _constructors(call) for pair in _arguments(frame))
        _store(call, hparams, {name: given[name] for name in map(text, chosen) if name in given} if chosen else given)
    else:
        _update(call, hparams, chosen[0])
    return Const(None)


def _constructors(call: Call) -> Iterator[Frame]:
    """From the innermost out: what a subclass was given replaces what it passed on under the same name."""
    frame: Frame | None = call.site.frame
    while frame and frame.function.endswith(".__init__"):
        if next(iter(frame.scope.fields.values()), None) is not call.instance:
            return
        yield frame
        frame = frame.caller and frame.caller.frame


def _arguments(frame: Frame) -> Iterator[tuple[str | None, Value]]:
    """Its parameters as they are now, with `**kwargs` spread."""
    for name in structure.parameter_names(frame.scope.node)[1:]:
        value = frame.scope.fields.get(name)
        if isinstance(value, Dict) and value.gathered:
            yield from ((str(key), arg.value) for key, arg in value.entries.items())
        elif value is not None:
            yield name, value


def _store(call: Call, hparams: Instance, settings: dict[str | None, Value]) -> None:
    for name, value in settings.items():
        call.write(hparams, str(name), value)


def _update(call: Call, hparams: Instance, source: Value) -> None:
    is_namespace = isinstance(source, Instance) and not source.kinds and source.cls is None
    if isinstance(source, Instance) and is_namespace:
        _store(call, hparams, {str(name): value for name, value in source.fields.items()})
        return
    if not isinstance(source, Dict) or not source.complete:
        _forget(call, hparams)
    if isinstance(source, Dict):
        _store(call, hparams, {str(name): arg.value for name, arg in source.entries.items()})


def _forget(call: Call, hparams: Instance) -> None:
    for name in list(hparams.fields):
        call.flow.heap.write(hparams, name, call.unknown("a hyperparameter that may have been replaced"))


@library.method(HPARAMS, "__getitem__", "get")
def get(call: Call) -> Value | None:
    call.ignore(2)
    return read_entry(call)


@library.method(HPARAMS, "__setitem__", "__setattr__")
def put(call: Call) -> Value:
    return write_entry(call, forget)


@library.method(HPARAMS, "update")
def update(call: Call) -> None:
    for arg in call.rest(1):
        _update(call, call.instance, arg.value)
    _store(call, call.instance, {name: arg.value for name, arg in call.named().items()})
    if call.partial:
        forget(call)


@library.method(HPARAMS, AS_MAPPING)
def as_dict(call: Call) -> Value:
    """It may hold more, from a checkpoint or from `**kwargs`."""
    made = Dict(call.site, {name: Arg(value) for name, value in call.instance.fields.items()})
    made.fields[OTHER_VALUES] = call.unknown()
    return made


@library.method(HPARAMS, "pop", "clear", "setdefault", "__delitem__", escapes.REWIRE)
def forget(call: Call) -> None:
    call.ignore_others()
    _forget(call, call.instance)
