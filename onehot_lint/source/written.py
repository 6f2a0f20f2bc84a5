"""The modules that a notebook writes with `%%writefile`."""

from __future__ import annotations

import copy
import os
import posixpath
import re
import sys
from collections.abc import Callable

from onehot_lint.source import magics
from onehot_lint.source.document import Cell
from onehot_lint.source.parsing import ParsedCell, ParsedFile

_SHELL_EDIT = re.compile(r"(?:\bsed +(?:-\w+ +)*(?:-\w*i|--in-place)|[!;&|] *patch\b).*|>+ *\S+")


class WrittenCell(ParsedCell):
    """The body of the cell as Python. The notebook itself does not run it."""

    def __init__(self, cell: Cell, file: ParsedFile) -> None:
        super().__init__(cell)
        self.written_to = file
        self._try_to_parse()


class Written:
    """Each module lies at a path below that of the notebook, which no real file can have."""

    def __init__(self, notebook: ParsedFile, on_disk: Callable[[str], str]) -> None:
        """`on_disk` gives what an import means without them, if it is of the project."""
        self._top, self._on_disk = notebook.path, on_disk
        self.by_cell: dict[int | None, ParsedFile] = {}
        """The module as it is once each such cell has run."""
        self.files: dict[str, ParsedFile] = {}
        """Those that have been written so far."""
        latest: dict[str, ParsedFile] = {}
        for cell in (parsed.cell for parsed in notebook.cells):
            name, appends = magics.written_file(cell.text)
            if name.endswith(".py"):
                path = self._path_of(name)
                if not (appends and path in latest):
                    latest[path] = copy.copy(notebook)
                    latest[path].path, latest[path].cells = path, []
                latest[path].cells.append(WrittenCell(cell, latest[path]))
                self.by_cell[cell.number] = latest[path]

    def _path_of(self, name: str) -> str:
        parts = [part for part in posixpath.normpath(name).split("/") if part not in ("", "..")]
        return os.path.join(self._top, *parts)

    def script(self, target: str) -> str | None:
        path = self._path_of(f"{target.removesuffix('.py')}.py")
        return path if path in self.files else None

    def note_run(self, cell: Cell) -> None:
        """A module that a shell line edits is no longer the one in view."""
        if file := self.by_cell.get(cell.number):
            self.files[file.path] = file
        elif self.files:
            edited = set(re.findall(r"[\w-]+\.py\b", " ".join(_SHELL_EDIT.findall(cell.text))))
            self.files = {path: each for path, each in self.files.items() if os.path.basename(path) not in edited}

    def holds(self, path: str) -> bool:
        return path.startswith(self._top + os.sep)

    def chain(self, dotted: str) -> list[str]:
        """The folder that a script runs in is not known, so a name that means nothing else may be the end of a path."""
        parts = dotted.lstrip(".").split(".")
        tail = os.path.join("", *parts)
        if (beside := os.path.join(self._top, f"{tail}.py")) in self.files:
            found = [beside]
        elif parts[0] in sys.stdlib_module_names or self._on_disk(dotted):
            found = []
        else:
            modules = [path for path in self.files if path.endswith(f"{os.sep}{tail}.py")]
            found = modules or list({folder for path in self.files if (folder := self._folder(path, tail))})
        if len(found) != 1:
            return []
        while len(found) < len(parts):
            found.insert(0, os.path.dirname(found[0]))
        return found

    def _folder(self, path: str, tail: str) -> str:
        before, found, _ = path.removeprefix(self._top).partition(f"{os.sep}{tail}{os.sep}")
        return f"{self._top}{before}{os.sep}{tail}" if found else ""

    def submodule(self, package: str, name: str) -> str | None:
        path = os.path.join(package, name)
        if f"{path}.py" in self.files:
            return f"{path}.py"
        return path if any(each.startswith(path + os.sep) for each in self.files) else None
