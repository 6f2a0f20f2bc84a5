"""Open files, and the way from a value that names a file to what it holds."""

from __future__ import annotations

import posixpath
from collections.abc import Hashable

from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.inputs.access import File
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.scalars import Const, is_none, text
from onehot_lint.values.trail import Step

FILE, CONTENT = "open file", "content of a file"
JOINED = "joined to "
"""How the recipe of a path within an unknown folder starts. The rest is the path."""
TAKEN = "<taken>"
"""In the memory of an open file or a reader: how many lines or rows are gone."""
_WRITTEN, _WORKING_FOLDER = "written", "<working folder>"


class OpenFile(Unknown):
    kinds = (FILE, "unknown")  # type: ignore[assignment]

    def __init__(self, call: Call, path: Value, encoding: Value) -> None:
        super().__init__(call.site, "an open file")
        self.path, self.encoding = path, encoding


class Content(Unknown):
    """All the text of a file. It is read once something is made of it."""

    kinds = (CONTENT, "unknown")  # type: ignore[assignment]

    def __init__(self, call: Call, file: OpenFile, is_stripped: bool = False) -> None:
        super().__init__(call.site, "the text of a file")
        self.file, self.is_stripped = file, is_stripped


@library.function("builtins.open", "io.open", "codecs.open")
def open_(call: Call) -> OpenFile:
    call.ignore_others()
    path, mode = call.value(0, "file", "filename"), text(call.option(1, "mode", "r"))
    if mode is None or mode.strip("rbtU"):
        note_written(call, path)
    return OpenFile(call, path, call.option(2 if call.name == "codecs.open" else 3, "encoding", None))


@library.method(FILE, "__enter__")
def enter(call: Call) -> Value:
    return call.first


@library.method(FILE, "read")
def read_all(call: Call) -> Value | None:
    if call.given(1, "size"):
        lose_place(call, call.first)
        return None
    return Content(call, call.first) if isinstance(call.first, OpenFile) else None


@library.method(CONTENT, "strip", "rstrip")
def strip(call: Call) -> Value | None:
    return Content(call, call.first.file, True) if isinstance(call.first, Content) else None


@library.function("os.chdir")
def change_folder(call: Call) -> None:
    call.ignore_others()
    call.flow.heap.write(call.flow.disk, _WORKING_FOLDER, call.value(0, "path"))


def lose_place(call: Call, source: Value) -> Value:
    """From now on, it is not known how much of a file or a reader is left."""
    place = call.unknown()
    call.flow.heap.write(source.trail.remembered(), TAKEN, place)
    return place


def key_of(file: Value) -> Hashable:
    """A path that is not a constant stands for itself. NumPy adds its suffixes where they are left out."""
    path = file.path if isinstance(file, OpenFile) else file
    name, recipe = text(path), path.trail.recipe
    if name is None and recipe and recipe.template.startswith(JOINED):
        return key_of(recipe.operand), key_of(Const(recipe.template))
    return path if name is None else posixpath.normpath(name).removesuffix(".npy").removesuffix(".npz")


def note_written(call: Call, file: Value) -> None:
    """What is on the disk now is from some earlier run."""
    if text(file) is not None:
        call.flow.heap.write(call.flow.disk, (key_of(file), _WRITTEN), file)


def path_in(call: Call, value: Value) -> str:
    """The path that a value gives or was opened by, from the folder in which the program started."""
    file = value.file if isinstance(value, Content) else value
    path, disk = text(file.path if isinstance(file, OpenFile) else file), call.flow.disk.fields
    if file.trail.memory and TAKEN in file.trail.memory.fields:
        raise UnreadError("the program has read a part of it")
    if path is None:
        raise UnreadError("its path is not known")
    if (key_of(file), _WRITTEN) in disk or (key_of(file), "") in disk:
        raise UnreadError("the program writes it")
    if _WORKING_FOLDER in disk and not path.startswith("/"):
        folder = text(disk[_WORKING_FOLDER])
        if folder is None or not folder.startswith("/"):
            raise UnreadError("the working folder changes")
        return f"{folder}/{path}"
    return path


def file_in(call: Call, value: Value) -> File:
    return call.flow.project.access.file(path_in(call, value))


def encoding_in(value: Value) -> str:
    encoding = "utf-8" if is_none(value) else text(value)
    if encoding is None:
        raise UnreadError("its encoding is not known")
    return "utf-8-sig" if encoding.lower().replace("_", "-") in ("utf-8", "utf8") else encoding


def unread(call: Call, error: UnreadError, what: str = "what a file holds") -> Unknown:
    made = call.unknown(what)
    note_unread(made.trail, error)
    return made


def note_unread(step: Step, error: UnreadError) -> None:
    step.unread, step.lost = str(error), True
