"""A model that is saved and loaded again is the same model, with the loss that it was compiled with."""

from __future__ import annotations

from pathlib import PurePath

from onehot_lint.flow import escapes
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.arrays import files
from onehot_lint.libraries.keras.architectures import layers_in
from onehot_lint.libraries.keras.models import API, COMPILED, LAYERS, MODEL, OUTPUTS, new_model
from onehot_lint.libraries.python.opening import note_unread
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Dict, Items, tuple_of, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import flag, is_none, text
from onehot_lint.values.trail import OUT_OF_VIEW, Site

_SAVED = "keras.saved models"
_CHECKPOINT = "keras.checkpoint"
_FROM_FILE = "a model loaded from a file"


@library.method(MODEL, "save")
@library.function("keras.save_model")
def save(call: Call) -> None:
    call.ignore_others()
    model = call.value(0, "model")
    if isinstance(model, Instance) and MODEL in model.kinds:
        keeps_loss = flag(call.option(3, "include_optimizer", True)) is True
        _write(call, call.value(1, "filepath"), model, keeps_loss)


def _write(call: Call, path: Value, model: Instance, keeps_loss: bool = True) -> None:
    # A subclass is built again by code of its own, from whatever its `get_config` gave.
    kept = (API, *([] if model.cls else [LAYERS, OUTPUTS, *[COMPILED] * keeps_loss]))
    copy = Instance(call.site, model.kinds, {key: model.fields[key] for key in kept if key in model.fields})
    copy.trail = call.passing(model)
    earlier = _saves(call)
    for other, _ in earlier:
        if _may_be_same_file(other, path):
            files.write(call, other, call.unknown("a file that may have been replaced"))
    files.write(call, path, copy)
    saves = [tuple_of(call.site, *save) for save in (*earlier, [path, model])]
    call.flow.heap.write(call.flow.disk, _SAVED, Items(saves))


def _saves(call: Call) -> list[list[Value]]:
    """The path and the model of each save so far."""
    return [save for each in call.flow.disk.fields.get(_SAVED, Items()).parts() if (save := unpacked(each))]


def _may_be_same_file(one: Value, other: Value) -> bool:
    first, second = text(one), text(other)
    return first is None or second is None or PurePath(first).name == PurePath(second).name


@library.function("keras.ModelCheckpoint")
def checkpoint(call: Call) -> Value | None:
    call.ignore_others()
    is_whole = flag(call.option(4, "save_weights_only", False)) is False
    return Instance(call.site, (_CHECKPOINT,), {"filepath": call.value(0, "filepath")}) if is_whole else None


def run_checkpoint(call: Call, callback: Value, model: Instance) -> None:
    if isinstance(callback, Instance) and _CHECKPOINT in callback.kinds:
        _write(call, callback.fields["filepath"], model)


@library.function("keras.load_model")
def load(call: Call) -> Value:
    call.ignore_others()
    saved, compiles = files.read(call, call.value(0, "filepath")), flag(call.option(2, "compile", True))
    unseen = {OUTPUTS: call.unknown(_FROM_FILE), COMPILED: call.unknown(_FROM_FILE)}
    if not isinstance(saved, Instance) or not saved.fields.keys() & {LAYERS, OUTPUTS}:
        _note_unseen_reader(call, with_loss=compiles is not False)
        return new_model(call, **unseen)
    loaded = Instance(call.site, saved.kinds, unseen | {str(key): value for key, value in saved.fields.items()})
    loaded.trail = call.passing(saved)
    if not compiles or _may_rename_loss(call.option(1, "custom_objects", None)):
        _note_unseen_reader(call, with_loss=compiles is not False)
        loaded.fields[COMPILED] = unseen[COMPILED]
    return loaded


def _may_rename_loss(objects: Value) -> bool:
    """`custom_objects` is looked in first, even for the name of one of Keras's own losses."""
    if not isinstance(objects, Dict) or not objects.complete:
        return not is_none(objects)
    return any("entropy" in str(name).lower() for name in objects.entries)


def _note_unseen_reader(call: Call, with_loss: bool) -> None:
    """It may be any model that the program has saved, so a change of loss would reach code that is not followed."""
    for _, model in _saves(call) if with_loss else ():
        escapes.use(model, Site(call.site.node, call.site.frame), OUT_OF_VIEW)


@library.function("keras.model_from_json", "keras.model_from_yaml", "keras.from_config")
def rebuilt(call: Call) -> Value:
    call.ignore_others()
    outputs, compiled = call.unknown(_FROM_FILE), call.unknown(_FROM_FILE)
    try:
        if call.short_name == "model_from_json" and not call.given(1, "custom_objects"):
            return new_model(call, **{LAYERS: layers_in(call, call.first), COMPILED: compiled})
    except UnreadError as error:
        note_unread(outputs.trail, error)
    return new_model(call, **{OUTPUTS: outputs, COMPILED: compiled})
