"""The one way from an analysis to the files and folders that its program names."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from onehot_lint.config import roots
from onehot_lint.inputs import UnreadError, disk
from onehot_lint.source.document import UnreadableError

TURNED_OFF = "`read-inputs` is off"
_LFS_POINTER = b"version https://git-lfs"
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
        if file.size > limit:
            size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
            raise UnreadError(f"it is larger than the limit of {size}")
        try:
            data = self._read(file.path)
        except UnreadableError:
            raise UnreadError("it cannot be opened") from None
        if data.startswith(_LFS_POINTER):
            raise UnreadError("it is a Git LFS pointer")
        return data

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
