"""Values that a program saves to a file and reads back."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.flow import escapes
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.inputs.disk import MISSING
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.savers import saved_elsewhere
from onehot_lint.libraries.arrays.stored import array_in
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.python.opening import key_of, note_written, unread
from onehot_lint.libraries.python.paths import note_changed_folder
from onehot_lint.libraries.python.settings import loaded
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, current, replace
from onehot_lint.values.containers import Dict, Items, Seq
from onehot_lint.values.scalars import text

_MAX_NESTING = 2


def write(call: Call, file: Value, value: Value, part: str = "") -> None:
    call.flow.heap.write(call.flow.disk, (key_of(file), part), value)


def read(call: Call, file: Value, part: str = "") -> Value | None:
    return call.flow.disk.fields.get((key_of(file), part))


def copied(call: Call, value: Value, depth: int = _MAX_NESTING) -> Value:
    """A value that no later change to the original reaches."""
    value = current(value)
    if isinstance(value, Array):
        return passed(call, value)
    if isinstance(value, Seq) and depth:
        items = value.items
        tail = [copied(call, item, depth - 1) for item in items.tail]
        return Seq(
            value.kinds[0], call.site, Items(tail, items.rest and copied(call, items.rest, depth - 1), items.length)
        )
    # JSON would turn other keys into text.
    if isinstance(value, Dict) and value.complete and depth and all(isinstance(key, str) for key in value.entries):
        return Dict(call.site, {key: Arg(copied(call, arg.value, depth - 1)) for key, arg in value.entries.items()})
    return value if value.kinds in ((), ("str",)) else call.unknown("an object read from a file")


def _save(call: Call, file: Value, value: Value) -> None:
    # Other programs may read the file, so no fix can take the value for unread.
    escapes.use(value, call.site, call.name)
    write(call, file, copied(call, value))


def as_saved(call: Call, value: Value) -> Value:
    escapes.use(value, call.site, call.name)
    return replace(as_array(call, value), backend="numpy")


@library.function("numpy.save")
def save(call: Call) -> None:
    _save(call, call.value(0, "file"), as_saved(call, call.value(1, "arr")))


@library.function("numpy.savez", "numpy.savez_compressed")
def save_named(call: Call) -> None:
    named = {f"arr_{position}": arg for position, arg in enumerate(call.rest(1))} | call.named()
    arrays = Dict(call.site, {name: Arg(as_saved(call, arg.value)) for name, arg in named.items()})
    _save(call, call.value(0, "file"), call.unknown() if call.partial else arrays)


@library.function("numpy.savetxt")
def save_text(call: Call) -> None:
    _save(call, call.value(0, "fname"), as_saved(call, call.value(1, "X")))


def labels_in_text(call: Call) -> Labels | None:
    """The labels that `loadtxt` reads back in the shape that they were saved in."""
    saved = read(call, call.first)
    if not isinstance(saved, Labels) or call.keywords.keys() - {"dtype", "delimiter"} or len(call.args) > 2:
        return None
    keeps_form = saved.is_rows or (saved.form is Form.INDEX and saved.rank == 1)
    return passed(call, saved) if keeps_form else None


@library.function("pickle.dump", "joblib.dump", "json.dump")
def dump(call: Call) -> None:
    file = call.value(1, "file", "filename", "fp")
    # Dumps into one open file follow each other, and which of them a load gives is not followed.
    is_later = any(use.action == call.name for use in file.trail.uses) and text(file) is None
    _save(call, file, call.unknown("one of several objects in a file") if is_later else call.value(0, "obj", "value"))


@library.function("numpy.load", "pickle.load", "joblib.load", "json.load")
def load(call: Call) -> Value | None:
    call.ignore(0, "allow_pickle", "encoding", "mmap_mode")
    saved = read(call, call.first)
    if saved or call.name not in ("numpy.load", "json.load"):
        return saved and copied(call, saved)
    if call.name == "json.load":
        return loaded(call, call.first, "JSON")
    try:
        return array_in(call, call.first)
    except UnreadError as error:
        saved = saved_elsewhere(call, call.first) if str(error) == MISSING else None
        return saved or unread(call, error, "an array from a file")


@library.function("shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.move", "os.replace", "os.rename")
def replace_file(call: Call) -> None:
    target, disk = key_of(call.value(1, "dst")), call.flow.disk
    note_written(call, call.value(1, "dst"))
    for path in (call.value(0, "src"), call.value(1, "dst")) if "copy" not in call.name else ():
        note_changed_folder(call, path)
    for key in list(disk.fields):
        if isinstance(key, tuple) and (key[0] == target or not isinstance(target, str)):
            call.flow.heap.write(disk, key, call.unknown("a file that may have been replaced"))
