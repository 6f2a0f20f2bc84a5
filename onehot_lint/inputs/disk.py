"""Look at the disk. Each function gives the answer to a question, as a string that the cache may keep."""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress
from itertools import islice, takewhile

from onehot_lint.config import roots
from onehot_lint.source.document import UnreadableError, read_bytes

FILE, FOLDER = "file", "folder"
MISSING = "it is not there"
OUTSIDE = "it is outside the project"
MAX_ENTRIES = 25_000
_MOST_SCRIPTS, _LARGEST_SCRIPT = 40, 1 << 20
_NPY_MAGIC = b"\x93NUMPY"
_LONGEST_NPY_HEADER = 246
"""That of an array of plain numbers is shorter."""


def extent(entry: str, repository: str) -> str:
    """The folder outside which nothing is read for an entry."""
    folder = os.path.dirname(entry)
    return next((each for each in (repository, roots.package_root(folder)) if not roots.is_too_wide(each)), folder)


def found(entry: str, top: str, relative: str, is_anchored: bool) -> str:
    """`FILE` or `FOLDER`, the size and the path. Otherwise only the reason why there is none.

    A notebook runs in its own folder. A script may be started there or in any folder above it.
    """
    home = os.path.dirname(entry)
    starts = [home] if is_anchored or entry.lower().endswith(".ipynb") else roots.upwards(home)
    inside = takewhile(lambda each: len(each) >= len(top), starts) if roots.is_within(home, top) else ()
    paths = (os.path.normpath(os.path.join(each, relative)) for each in inside)
    there = {os.path.realpath(path): path for path in paths if os.path.exists(path) and roots.is_within(path, top)}
    if len(there) != 1:
        return "which one it is depends on the working folder" if there else MISSING
    real, path = there.popitem()
    if not roots.is_within(real, os.path.realpath(top)):
        return OUTSIDE
    try:
        status = os.stat(path)
    except OSError:
        return MISSING
    if stat.S_ISDIR(status.st_mode):
        return f"{FOLDER}\0{0}\0{path}"
    return f"{FILE}\0{status.st_size}\0{path}" if stat.S_ISREG(status.st_mode) else "it is not a regular file"


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """None of a folder that cannot be listed, or is past the limit."""
    try:
        with os.scandir(folder) as listing:
            entries = list(islice(listing, MAX_ENTRIES + 1))
    except OSError:
        return []
    return entries if len(entries) <= MAX_ENTRIES else []


def counts(folder: str) -> str:
    """How many folders it holds, how many of them are hidden, and how many other things."""
    entries = _entries(folder)
    folders = [entry.name for entry in entries if os.path.isdir(entry)]
    return f"{len(folders)} {sum(name.startswith('.') for name in folders)} {len(entries) - len(folders)}"


def names(folder: str, suffixes: str) -> str:
    """Those of its entries that end in one of some suffixes."""
    wanted = tuple(suffixes.split())
    return "\0".join(sorted(entry.name for entry in _entries(folder) if entry.name.endswith(wanted)))


def saver(entry: str, name: str) -> str:
    """The one file of code beside an entry in which a line saves an array under a name."""
    saving = re.compile(
        rb"(?:np|numpy)\.save\w*\([^\n]{0,100}?(?<![\w-])%s(?:\.np[yz])?\\?['\"]" % re.escape(name.encode())
    )
    others = [
        each
        for each in _entries(os.path.dirname(entry))
        if each.name.endswith((".py", ".ipynb")) and each.path != entry
    ]
    savers = []
    for other in others if len(others) <= _MOST_SCRIPTS else ():
        with suppress(OSError, UnreadableError):
            if (
                other.is_file(follow_symlinks=False)
                and other.stat().st_size <= _LARGEST_SCRIPT
                and saving.search(read_bytes(other.path))
            ):
                savers.append(other.path)
    return savers[0] if len(savers) == 1 else ""


def npy_header(path: str) -> str:
    """The line that describes the array of a `.npy` file, or nothing for any other file."""
    try:
        with open(path, "rb") as file:
            start, header = file.read(len(_NPY_MAGIC) + 4), file.read(_LONGEST_NPY_HEADER)
    except OSError:
        return ""
    length = int.from_bytes(start[-2:], "little")
    is_plain = start.startswith(_NPY_MAGIC + b"\x01") and length <= len(header) and b"[" not in header[:length]
    return header[:length].decode("latin-1") if is_plain else ""
