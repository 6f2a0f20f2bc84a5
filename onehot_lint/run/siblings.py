"""The projects of a monorepo, which import each other once they are installed with `pip install -e`."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from onehot_lint.config import roots
from onehot_lint.libraries.folders import packages

_DECLARING = ("pyproject.toml", "setup.cfg", "setup.py")
_NAME = re.compile(r"""\bname[ \t]*=[ \t]*["']?([\w.-]+)""")
_MOST_IN_A_FOLDER = 1_000
"""A folder with more entries holds data."""
_LONGEST_DECLARATION = 1 << 16


def projects(top: str) -> dict[str, str]:
    """The folder of each project at most two levels down, by its name. A name that two of them declare is left out."""
    near = [] if roots.is_too_wide(top) else _subfolders(top)
    found: dict[str, set[str]] = defaultdict(set)
    for folder in (*near, *(inner for outer in near for inner in _subfolders(outer))):
        for name in _declared_names(folder):
            found[_normalised(name)].add(folder)
    # The model of a library says more than a copy of its source.
    return {name: min(each) for name, each in sorted(found.items()) if len(each) == 1 and name not in packages()}


def homes(known: dict[str, str], dotted: str) -> tuple[str, ...]:
    """Where to look for a module. The project `acme-core` may hold `acme_core` or `acme.core`."""
    parts = dotted.split(".")
    folder = known.get(_normalised("_".join(parts[:2]))) or known.get(_normalised(parts[0]))
    return (os.path.join(folder, "src"), folder) if folder else ()


def _normalised(name: str) -> str:
    return name.lower().replace("-", "_").replace(".", "_")


def _subfolders(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as listing:
        entries = list(islice(listing, _MOST_IN_A_FOLDER + 1))
        if len(entries) <= _MOST_IN_A_FOLDER:
            return [each.path for each in entries if each.is_dir(follow_symlinks=False) and each.name[0] != "."]
    return []


def _declared_names(folder: str) -> Iterator[str]:
    for path in filter(os.path.isfile, (os.path.join(folder, name) for name in _DECLARING)):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            yield from _NAME.findall(file.read(_LONGEST_DECLARATION))
