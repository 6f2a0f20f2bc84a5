"""The one way from an analysis to the files and folders that its program names."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import BinaryIO, NamedTuple, TextIO, TypeVar, cast

from onehot_lint.config import roots
from onehot_lint.inputs import UnreadError, disk
from onehot_lint.source.document import UnreadableError

TURNED_OFF = "`read-inputs` is off"
_LFS_POINTER = b"version https://git-lfs"
_UNOPENED = "it cannot be opened"
_UNDECODED = "it is not in the encoding that the call expects"
_SMALL = 4 << 20
"""A file up to this size is known by its content, so a result that rests on it outlives a new checkout."""
T = TypeVar("T")
_NOT_A_PATH = re.compile(r"^\w\w+://|^~|^\w:[\\/]|[\0\n]|.{1000}")
_CHANGES_FOLDER = re.compile(r"^[ \t]*%?cd[ \t]+[^\s=]|_magic\(.cd\b", re.MULTILINE)


class Listing(NamedTuple):
    folders: int
    hidden: int
    """How many of the folders have a name that starts with a dot."""
    others: int


class File(NamedTuple):
    path: str
    size: int


class Access:
    """Everything that it learns goes through `ask`, so a result is renewed when any of it changes."""

    def __init__(self, entry: str, code: str, ask: Callable[..., str], read: Callable[[str], bytes]) -> None:
        self.entry, self._code, self._ask, self._read = entry, code, ask, read
        self.is_blind = False
        """It reads nothing, to show what holds without the inputs."""
        self.has_seen = False

    def file(self, written: str) -> File:
        kind, file = self._find(written)
        if kind != disk.FILE or file.path.lower().endswith((".py", ".ipynb")):
            raise UnreadError("it is a folder" if kind == disk.FOLDER else "it holds code")
        return file

    def has(self, written: str) -> bool:
        try:
            return bool(self._find(written))
        except UnreadError:
            return False

    def content(self, file: File, limit: int) -> bytes:
        _check_size(file, limit)
        try:
            data = self._read(file.path)
        except UnreadableError:
            raise UnreadError(_UNOPENED) from None
        _check_start(data)
        return data

    def summary(self, file: File, limit: int, encoding: str, summarise: Callable[..., T], *how: Hashable) -> T:
        """What a function makes of a stream of a file's text. That is kept, since many scripts read one table."""
        _check_size(file, limit)
        version = self._ask("digest", file.path) if file.size <= _SMALL else self._ask("signature", file.path)
        found = _summary(file.path, version, encoding, summarise, *how)
        if isinstance(found, str):
            raise UnreadError(found)
        return cast(T, found)

    def npy_header(self, file: File) -> str:
        return self._ask("npy_header", file.path)

    def folder(self, written: str) -> str:
        kind, found = self._find(written)
        if kind != disk.FOLDER:
            raise UnreadError("it is not a folder")
        return found.path

    def listing(self, written: str) -> Listing:
        return Listing._make(map(int, self._ask("counts", self.folder(written)).split()))

    def paths_in(self, written: str, *suffixes: str) -> list[str]:
        """Nothing for a folder that cannot be read."""
        try:
            folder = self.folder(written)
        except UnreadError:
            return []
        names = self._ask("names", folder, " ".join(suffixes))
        return [os.path.join(folder, name) for name in names.split("\0") if name]

    def saver_of(self, name: str) -> str | None:
        """The one other script or notebook in the entry's folder that seems to save an array under a name."""
        if self.is_blind or not re.fullmatch(r"[\w.-]+", name) or not self._ask("extent", self.entry):
            return None
        saver = self._ask("saver", self.entry, name)
        self.has_seen |= bool(saver)
        return saver or None

    def _find(self, written: str) -> tuple[str, File]:
        top, is_anchored = "" if self.is_blind else self._ask("extent", self.entry), os.path.isabs(written)
        if not top:
            raise UnreadError(TURNED_OFF)
        # What is refused here is never asked, so the cache holds no address or path from outside the project.
        if _NOT_A_PATH.search(written) or (is_anchored and not roots.is_within(os.path.normpath(written), top)):
            raise UnreadError(disk.OUTSIDE)
        if not is_anchored and "cd" in self._code and _CHANGES_FOLDER.search(self._code):
            raise UnreadError("the working folder changes")
        relative = os.path.relpath(written, os.path.dirname(self.entry)) if is_anchored else written.replace("\\", "/")
        kind, *details = self._ask("found", self.entry, relative, "anchored" * is_anchored).split("\0")
        if not details:
            raise UnreadError(kind)
        self.has_seen = True
        return kind, File(details[1], int(details[0]))


def _check_size(file: File, limit: int) -> None:
    if file.size > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise UnreadError(f"it is larger than the limit of {size}")


def _check_start(data: bytes) -> None:
    if data.startswith(_LFS_POINTER):
        raise UnreadError("it is a Git LFS pointer")


@lru_cache(maxsize=32)
def _summary(path: str, _version: str, encoding: str, summarise: Callable[..., object], *how: Hashable) -> object:
    """Or, as text, why there is none."""
    try:
        with open(path, "rb") as file, _as_text(file, encoding) as stream:
            _check_start(file.peek())
            return summarise(stream, *how)
    except UnreadError as error:
        return str(error)
    except OSError:
        return _UNOPENED
    except UnicodeError:
        return _UNDECODED


def _as_text(file: BinaryIO, encoding: str) -> TextIO:
    try:
        return io.TextIOWrapper(file, encoding)
    except (LookupError, ValueError):
        raise UnreadError(_UNDECODED) from None
