"""Where a project and its repository begin."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache, lru_cache

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
_REMEMBERED = 4096


@lru_cache(_REMEMBERED)
def upwards(folder: str) -> tuple[str, ...]:
    found = [folder]
    while folder != (folder := os.path.dirname(folder)):
        found.append(folder)
    return tuple(found)


def is_within(path: str, folder: str) -> bool:
    return _ended(path).startswith(_ended(folder))


@lru_cache(_REMEMBERED)
def _ended(path: str) -> str:
    return os.path.join(path, "")


def is_work_tree(folder: str) -> bool:
    return _holds(folder, ".git")


def work_tree(folder: str) -> str | None:
    """The top of the nearest git checkout."""
    return next(filter(is_work_tree, upwards(folder)), None)


def checkouts(folder: str) -> list[str]:
    """The tops of those that hold a folder, innermost first."""
    return list(filter(is_work_tree, _candidates(folder)))


def git_folder(top: str) -> str:
    """Where a checkout keeps its own state. For a submodule or a linked worktree, `.git` is a file that says where."""
    return _pointed_to(top, ".git") or os.path.join(top, ".git")


def shared_git_folder(top: str) -> str:
    """Where a checkout keeps what it shares with its linked worktrees."""
    own = git_folder(top)
    return _pointed_to(own, "commondir") or own


def is_too_wide(folder: str) -> bool:
    """Whether a folder holds much besides one project, and so is not to be searched whole."""
    return _is_too_wide(folder, *_homes_and_shared())


def _is_too_wide(folder: str, homes: tuple[str, str], shared: frozenset[str]) -> bool:
    if folder in homes:
        return not (is_work_tree(folder) and _holds(folder, *_PROJECT_FILES))
    return folder == os.path.dirname(folder) or (folder in shared and not _holds(folder, ".git", "pyproject.toml"))


def project_root(folder: str) -> str:
    """The nearest repository or project. Without one, the working folder if it holds this one."""
    marked = (each for each in _candidates(folder) if _holds(each, ".git", "pyproject.toml"))
    return next(marked, None) or _working_folder_above(folder) or package_root(folder)


def repository_root(folder: str) -> str:
    """The checkout, or its superproject. Without one, the widest of the projects above and the working folder."""
    candidates = _candidates(folder)
    if tops := list(filter(is_work_tree, candidates)):
        return next((top for top in tops if not _is_submodule(top)), tops[-1])
    projects = [each for each in candidates if _holds(each, "pyproject.toml")]
    return min([*projects, _working_folder_above(folder) or package_root(folder)], key=len)


def package_root(folder: str) -> str:
    return next((each for each in upwards(folder) if not _holds(each, "__init__.py")), folder)


def _candidates(folder: str) -> list[str]:
    """A checkout of dotfiles does not make a project of all that is in a home folder."""
    above = upwards(folder)
    homes, shared = _homes_and_shared()
    end = next((at + 1 for at, each in enumerate(above) if each in homes), None)
    return [
        each
        for each in above[:end]
        if not ((each in shared or each == above[-1]) and _is_too_wide(each, homes, shared))
    ]


def _homes_and_shared() -> tuple[tuple[str, str], frozenset[str]]:
    home = os.path.expanduser("~")
    return _spellings(home), _shared(home, os.environ.get("TMPDIR", "/tmp"))


@cache
def _shared(home: str, temporary: str) -> frozenset[str]:
    """A home folder, those above it, and the one for temporary files."""
    return frozenset([*_spellings(temporary), *(each for spelt in _spellings(home) for each in upwards(spelt))])


@cache
def _spellings(folder: str) -> tuple[str, str]:
    return os.path.abspath(folder), os.path.realpath(folder)


def _working_folder_above(folder: str) -> str | None:
    here = os.getcwd()
    return here if here != os.path.dirname(here) and is_within(folder, here) else None


def _is_submodule(top: str) -> bool:
    if os.path.isfile(os.path.join(top, ".git")):
        return shared_git_folder(top) == git_folder(top)
    # One that was a repository before it was added keeps its own `.git` folder.
    outer = work_tree(os.path.dirname(top))
    if outer is None or outer == top:
        return False
    path = re.escape(os.path.relpath(top, outer).replace(os.sep, "/"))
    with suppress(OSError), open(os.path.join(outer, ".gitmodules"), "rb") as file:
        return re.search(rf'(?m)^\s*path\s*=\s*"?{path}"?\s*$', os.fsdecode(file.read())) is not None
    return False


def _holds(folder: str, *names: str) -> bool:
    return any(os.access(_ended(folder) + name, os.F_OK) for name in names)


def _pointed_to(folder: str, name: str) -> str | None:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.path.join(folder, os.fsdecode(file.readline().removeprefix(b"gitdir: ").rstrip(b"\r\n")))
    except OSError:
        return None
