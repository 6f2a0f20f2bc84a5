"""A path that can be worked out is its text, with the methods of a path."""

from __future__ import annotations

import os
import posixpath

from onehot_lint.flow.library import Call
from onehot_lint.flow.operators import OPERATE
from onehot_lint.libraries.python import opening, paths
from onehot_lint.libraries.python.reflection import IS_INSTANCE
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Items, Seq
from onehot_lint.values.scalars import Const, text

PATH = "pathlib.path"
_MOST_PARENTS = 6


def _path(call: Call, written: str) -> Const:
    made = Const(written or ".", call.site)
    made.kinds = (PATH, "str")
    return made


@library.function("Path", "PurePath", "PosixPath", within=("pathlib",))
@library.method(PATH, "joinpath", OPERATE)
def joined(call: Call) -> Value | None:
    parts = [part for arg in call.rest() if (part := text(arg.value)) is not None]
    if len(parts) < len(call.args) or not (call.path or call.name in ("joinpath", "/")):
        return None
    written = posixpath.join("", *parts)
    return _path(call, written.rstrip("/") or written)


@library.function("pathlib.Path.cwd")
def working_folder(call: Call) -> Value:
    return paths.from_working_folder(_path(call, "."))


@library.method(PATH, "resolve", "absolute")
def resolved(call: Call) -> Value:
    made = _path(call, os.path.normpath(text(call.first) or ""))
    return made if os.path.isabs(str(made.value)) else paths.from_working_folder(made)


@library.attribute(PATH, "parent", "parents")
def parent(call: Call) -> Value:
    above = [_path(call, paths.parent_of(text(call.first) or ""))]
    while call.name == "parents" and len(above) < _MOST_PARENTS:
        above.append(_path(call, paths.parent_of(str(above[-1].value))))
    return above[0] if call.name == "parent" else Seq("tuple", call.site, Items(above))


@library.method(PATH, "with_name")
def beside(call: Call) -> Value | None:
    name = text(call.value(1, "name"))
    return _path(call, os.path.join(os.path.dirname(text(call.first) or ""), name)) if name else None


@library.method(PATH, "open")
def open_(call: Call) -> Value:
    return opening.open_(call)


@library.method(PATH, "read_text", "read_bytes")
def read_text(call: Call) -> Value:
    return opening.Content(call, opening.OpenFile(call, call.first, call.option(1, "encoding", None)))


@library.method(PATH, "write_text", "write_bytes")
def write_text(call: Call) -> None:
    opening.note_written(call, call.first)


@library.method(PATH, "mkdir", "rmdir", "rename")
def make_or_remove(call: Call) -> None:
    paths.note_changed_folder(call, call.first)


@library.method(PATH, "iterdir")
def listing(call: Call) -> Value:
    count = paths.class_folders(call, call.first, only_folders=True)
    entry = call.unknown("an entry of a folder")
    return Seq("iterator", call.site, Items(rest=entry, length=count if isinstance(count, Const) else None))


@library.method(PATH, IS_INSTANCE)
def is_instance(call: Call) -> Value:
    """`str(path)` gives the same value."""
    return call.unknown()
