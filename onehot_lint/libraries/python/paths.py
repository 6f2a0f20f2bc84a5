"""Paths that can be worked out, and what a listing of a folder of classes gives."""

from __future__ import annotations

import os
import posixpath

from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import JOINED, note_written, path_in, unread
from onehot_lint.libraries.python.strings import any_text, any_texts
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import stream_of
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis, Recipe

_WITHIN, _ANY_REMOVED = "some entry of", "<some folder was removed>"
_LISTED_NAME, _LISTED_PATH = "the name of a folder", "the path of a folder"
"""The notes of the steps that give these, for any one of a listing."""


@library.function("os.path.join")
def join(call: Call) -> Value:
    values = [arg.value for arg in call.rest()]
    known = [part for value in values if (part := text(value)) is not None]
    if known and len(known) == len(values) and not call.partial:
        return Const(posixpath.join(*known), call.site)
    made = any_text(call)
    if len(values) == 2 and text(values[0]) is not None:
        made.trail.recipe = Recipe(_WITHIN, values[0])
    if len(values) == 2 and values[1].trail.note == _LISTED_NAME:
        made.trail.note = _LISTED_PATH
    elif known and len(known) == len(values) - 1 and text(values[0]) is None and not call.partial:
        made.trail.recipe = Recipe(JOINED + posixpath.join(*known).replace("{}", ""), values[0])
    return made


def parent_of(path: str) -> str:
    """`.` stands for the working folder, whose own path is not known."""
    return f"{path}/.." if os.path.basename(path) in (".", "..") and path[0] == "." else os.path.dirname(path)


@library.function("dirname", "basename", "abspath", "realpath", "normpath", "expanduser", within=("os.path",))
def part_of_path(call: Call) -> Value:
    path, name = text(call.first), call.short_name
    if path is None or path.startswith("~") or (name == "basename" and os.path.basename(path) in (".", "..")):
        return any_text(call)
    if name in ("abspath", "realpath") and not os.path.isabs(path):
        return from_working_folder(Const(posixpath.normpath(path), call.site))
    if name == "dirname":
        return Const(parent_of(path), call.site)
    return Const(os.path.basename(path) if name == "basename" else os.path.normpath(path), call.site)


@library.function("os.getcwd")
def working_folder(call: Call) -> Value:
    return from_working_folder(Const(".", call.site))


def from_working_folder(path: Const) -> Const:
    """It leads to the right place, but its text is not what the program has."""
    path.value = path.value if str(path.value).partition("/")[0] in (".", "..") else f"./{path.value}"
    return resting_on(path, Basis.SOFT)


@library.function("os.makedirs", "os.mkdir", "os.rmdir", "os.removedirs", "shutil.rmtree", "shutil.copytree")
def make_or_remove(call: Call) -> None:
    call.ignore_others()
    note_changed_folder(call, call.value(1, "dst") if call.short_name == "copytree" else call.first)


def note_changed_folder(call: Call, path: Value) -> None:
    """The folder that holds it no longer has the entries that it has on the disk now."""
    known, recipe = text(path), path.trail.recipe
    if known is not None:
        note_written(call, path)
        note_written(call, Const(posixpath.dirname(posixpath.normpath(known))))
    elif recipe and recipe.template == _WITHIN:
        note_written(call, recipe.operand)
    elif not call.short_name.startswith(("mk", "make")):
        call.flow.heap.write(call.flow.disk, _ANY_REMOVED, path)


def class_folders(call: Call, folder: Value, only_folders: bool = False) -> Value:
    """How many folders a folder holds. With `only_folders`, any other entry makes the count unknown."""
    try:
        if _ANY_REMOVED in call.flow.disk.fields:
            raise UnreadError("the program removes or moves folders")
        listing = call.flow.project.access.listing(path_in(call, folder))
        if listing.hidden or (only_folders and listing.others):
            raise UnreadError("it holds more than folders of classes")
        if listing.folders < 2:
            raise UnreadError("it holds fewer than two folders")
    except UnreadError as error:
        return unread(call, error, "a count of folders")
    return resting_on(Const(listing.folders, call.site), max(Basis.READ, folder.trail.basis))


@library.function("os.listdir")
def listing(call: Call) -> Value:
    """The files of a data set may be a sample, so only folders are counted."""
    count = class_folders(call, call.option(0, "path", "."), only_folders=True)
    if not isinstance(count, Const):
        return any_texts(call)
    name = any_text(call)
    name.trail.note = _LISTED_NAME
    return stream_of(call.site, name, "list", count)


@library.function("os.path.isdir")
def is_folder(call: Call) -> Value | None:
    return resting_on(Const(True, call.site), Basis.READ) if call.first.trail.note == _LISTED_PATH else None
