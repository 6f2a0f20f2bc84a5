"""`rootutils`, by which project templates find their own top folder."""

from __future__ import annotations

import os

from onehot_lint.config.roots import upwards
from onehot_lint.flow.library import Call
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import unpacked
from onehot_lint.values.scalars import Const, text

_USUAL_MARKS = (".project-root", "setup.cfg", "setup.py", ".git", "pyproject.toml")


@library.function("setup_root", "find_root", within=("rootutils", "pyrootutils"))
def root(call: Call) -> Value | None:
    call.ignore_others()
    start, given = text(call.value(0, "search_from")), call.given(1, "indicator")
    marks = [text(each) for each in unpacked(given.value) or [given.value]] if given else [*_USUAL_MARKS]
    if start is None or not os.path.isabs(start) or None in marks:
        return None
    for folder in upwards(start):
        if any(call.flow.project.access.has(os.path.join(folder, str(mark))) for mark in marks):
            return call.invoke(library.external("pathlib.Path"), Const(folder))
    return None
