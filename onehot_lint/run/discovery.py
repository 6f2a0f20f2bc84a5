"""Find the scripts and notebooks under a folder."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from onehot_lint.config import Configuration, roots
from onehot_lint.findings import UsageError
from onehot_lint.run.ignores import Checkout, Ignores
from onehot_lint.source.modules import CODE_SUFFIXES

_SKIPPED = frozenset(
    {
        *(".git", ".hg", ".svn", ".ipynb_checkpoints", ".onehot_lint_cache", ".mypy_cache", ".ruff_cache", ".eggs"),
        *(".venv", "venv", ".tox", ".nox", "site-packages", "__pypackages__", "__pycache__", "node_modules"),
    }
)
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
_MOST_FOLDERS, _MOST_IN_A_FOLDER = 5_000, 1_000
"""What git ignores is mostly data, so it is searched from the top, and only this far."""
_COMPANIONS = ("._", ".#")
"""How the names of macOS resource forks and Emacs locks start."""
_PYTHON_SHEBANG, _LONGEST_SHEBANG = re.compile(rb"#!.*\b(?:python|uv run)"), 256


def named_files(paths: Iterable[str], configuration: Configuration) -> dict[str, bool]:
    """Each file to report on, with whether it was named itself. A folder that cannot be listed is among them."""
    found: dict[str, bool] = {}
    for given in paths:
        if not os.path.lexists(given):
            raise UsageError(f"{given}: no such file or folder")
        path = os.path.abspath(given)
        is_folder = os.path.isdir(path)
        if configuration.options.force_exclude and is_excluded(path, configuration, is_folder):
            continue
        if is_folder:
            found = dict.fromkeys(walk(path, configuration), False) | found
        else:
            found[path] = True
    return _without_aliases(found)


def is_excluded(path: str, configuration: Configuration, is_folder: bool = False) -> bool:
    parts = path.removeprefix(configuration.repository_root(os.path.dirname(path))).split(os.sep)
    folders = parts if is_folder else parts[:-1]
    return configuration.of(path).excludes(path, is_folder) or not _SKIPPED.isdisjoint(folders)


def _without_aliases(found: dict[str, bool]) -> dict[str, bool]:
    """A file is checked once however many symbolic links lead to it, under its own name if that is among them."""
    links = set(filter(os.path.islink, found))
    kept = {path: named for path, named in found.items() if path not in links}
    targets = set(map(os.path.realpath, kept)) if links else set()
    for link in sorted(links):
        target = os.path.realpath(link)
        if target not in targets:
            targets.add(target)
            kept[link] = found[link]
    return dict(sorted(kept.items()))


def repository_files(named: Iterable[str], configuration: Configuration, walked: Collection[str] = ()) -> list[str]:
    """The files that could import the named ones. Those of a repository that is among `walked` are left out."""
    tops: set[str] = set()
    for folder in set(map(os.path.dirname, named)):
        top = configuration.repository_root(folder)
        tops |= {top, roots.package_root(folder)} if roots.is_too_wide(top) else {top}
    found = (
        _near(top, configuration) if roots.is_too_wide(top) else walk(top, configuration)
        for top in sorted(tops.difference(walked))
    )
    return list(dict.fromkeys(chain.from_iterable(found)))


def unfiltered_files(named: Iterable[str], configuration: Configuration) -> Iterator[str]:
    """With those that an `exclude`, git or their name hides. They are not reported on, but a fix could break them."""
    tops = {configuration.repository_root(folder) for folder in set(map(os.path.dirname, named))}
    pending = deque(top for top in sorted(tops) if not roots.is_too_wide(top))
    for _ in range(_MOST_FOLDERS):
        if not pending:
            return
        with suppress(OSError), os.scandir(pending.popleft()) as listing:
            entries = list(islice(listing, _MOST_IN_A_FOLDER))
            if _ENVIRONMENT_MARKS.isdisjoint(entry.name for entry in entries):
                for entry in (each for each in entries if _may_hold_source(each) or _is_command(each)):
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif not entry.is_symlink():
                        yield entry.path


def _near(top: str, configuration: Configuration) -> Iterator[str]:
    """In place of a whole home folder: the files that lie directly in it, and those that git tracks there."""
    tracked = Checkout(top).tracked if roots.is_work_tree(top) else set()
    return walk(top, configuration, tracked.__contains__)


def walk(top: str, configuration: Configuration, enters: Callable[[str], bool] = lambda _: True) -> Iterator[str]:
    pending = [(top, Ignores.inside(top))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            yield folder
            continue
        if folder != top and not _ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        if folder != top:
            ignores = ignores.entering(folder)
        settings = configuration.of_folder(folder)
        for entry in filter(_may_hold_source, entries.values()):
            is_folder = entry.is_dir(follow_symlinks=False)
            if ignores.hides(entry.path, is_folder) or settings.excludes(entry.path, is_folder):
                continue
            if not is_folder:
                yield entry.path
            elif enters(entry.path):
                pending.append((entry.path, ignores))


def _may_hold_source(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir(follow_symlinks=False):
        return entry.name not in _SKIPPED
    return entry.name.lower().endswith(CODE_SUFFIXES) and not entry.name.startswith(_COMPANIONS)


def _is_command(entry: os.DirEntry[str]) -> bool:
    """A script that is started by its name, such as `bin/train`."""
    if entry.name.endswith(".pyw"):
        return True
    if "." not in entry.name and entry.is_file() and os.access(entry.path, os.X_OK):
        with suppress(OSError), open(entry.path, "rb") as file:
            return _PYTHON_SHEBANG.match(file.readline(_LONGEST_SHEBANG)) is not None
    return False
