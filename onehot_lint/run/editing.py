"""Which files a fix may write to."""

from __future__ import annotations

import os
from collections.abc import Iterable

from onehot_lint.config import Configuration, roots
from onehot_lint.run.discovery import is_excluded


def may_edit(path: str, given: Iterable[str], configuration: Configuration) -> bool:
    """Not through a link that leads out of the project, nor in a repository within the one that was asked for."""
    asked = [each for each in map(os.path.abspath, given) if roots.is_within(path, each)]
    folder, real = os.path.dirname(path), os.path.realpath(path)
    top = configuration.repository_root(folder)
    top = roots.package_root(folder) if roots.is_too_wide(top) else top
    # A linked folder may be a repository itself, so those above it count too.
    if not all(roots.is_within(real, os.path.realpath(each)) for each in (top, *roots.checkouts(top))):
        return False
    target = os.path.join(top, os.path.relpath(real, os.path.realpath(top)))
    if target != path and (is_excluded(target, configuration) or _is_protected(target, path, configuration)):
        return False
    checkouts = roots.checkouts(os.path.dirname(target))
    return len(checkouts) < 2 or any(roots.is_within(each, checkouts[0]) for each in asked)


def _is_protected(target: str, link: str, configuration: Configuration) -> bool:
    return not configuration.of(target).unfixable <= configuration.of(link).unfixable
