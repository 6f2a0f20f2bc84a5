"""What the editor has open, as plain data that another thread can read."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument, Workspace

from onehot_lint.run.files import digest
from onehot_lint.source.document import SETTINGS_SUFFIXES

_AFTER_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")
_INSTALLED = frozenset({"site-packages", "dist-packages"})


class Part(NamedTuple):
    """One of the protocol's text documents: a whole file, or a cell."""

    uri: str
    version: int | None
    text: str
    execution_count: int | None = None


class Buffer(NamedTuple):
    path: str
    parts: Mapping[int | None, Part]
    """A notebook's Python cells by their numbers. Any other file is one part, under None."""
    other_cells: tuple[str, ...] = ()
    """An editor asks the first cell, of whatever kind, for the fixes to the whole notebook."""

    @property
    def is_notebook(self) -> bool:
        return None not in self.parts

    @property
    def is_code(self) -> bool:
        return not self.path.lower().endswith(SETTINGS_SUFFIXES)


class Snapshot(NamedTuple):
    buffers: Mapping[str, Buffer]
    disk: int
    """Goes up each time that files may have changed on disk."""

    def find(self, uri: str) -> tuple[Buffer, int | None] | None:
        """The file and the number of the cell, which is 0 for one that holds no Python."""
        for buffer in self.buffers.values():
            cells = {part.uri: cell for cell, part in buffer.parts.items()} | dict.fromkeys(buffer.other_cells, 0)
            for each, cell in cells.items():
                if unquote(each) == unquote(uri):
                    return buffer, cell
        return None


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, neither the protocol nor Python ends a line at a form feed or U+2028."""
    return _AFTER_LINE_END.split(text)


def path_of(uri: str, suffix: str = ".py") -> str:
    """A text that was never saved is taken to be in the working folder."""
    path = to_fs_path(uri)
    if path is None:
        return os.path.abspath(f"untitled-{digest(ascii(uri).encode())[:8]}{suffix}")
    return _followed(os.path.abspath(path))


def _followed(path: str) -> str:
    """The name that importers know: through each link within the project, but not one that leads to the project."""
    real = Path(os.path.realpath(path))
    if str(real) != path:
        with suppress(OSError, ValueError):
            inside = real.relative_to(root := os.getcwd())
            tops = (each for each in reversed(Path(path).parents) if os.path.realpath(each) == root)
            return str(next(tops, Path(root)) / inside)
    return str(real) if os.path.islink(path) else path


def open_buffers(workspace: Workspace) -> dict[str, Buffer]:
    every = (*_files(workspace), *(_notebook(each, workspace) for each in workspace.notebook_documents.values()))
    return {each.path: each for each in every if _INSTALLED.isdisjoint(each.path.split(os.sep))}


def _files(workspace: Workspace) -> Iterator[Buffer]:
    for document in workspace.text_documents.values():
        if workspace.get_notebook_document(cell_uri=document.uri) is not None:
            continue
        path, part = path_of(document.uri), Part(document.uri, document.version, document.source)
        if path.lower().endswith(".ipynb"):
            # Jupytext and JupyterLab give a notebook's code as one script, under the notebook's name.
            if not document.source.lstrip().startswith("{"):
                yield Buffer(f"{path}.py", {None: part})
        elif document.language_id == "python" or path.lower().endswith((".py", *SETTINGS_SUFFIXES)):
            yield Buffer(path, {None: part})


def _notebook(notebook: types.NotebookDocument, workspace: Workspace) -> Buffer:
    parts: dict[int | None, Part] = {}
    for number, cell in enumerate(notebook.cells, 1):
        document, summary = workspace.get_text_document(cell.document), cell.execution_summary
        if cell.kind == types.NotebookCellKind.Code and document.language_id == "python":
            count = summary.execution_order if summary else None
            parts[number] = Part(document.uri, document.version, document.source, count)
    others = tuple(cell.document for number, cell in enumerate(notebook.cells, 1) if number not in parts)
    return Buffer(path_of(notebook.uri, ".ipynb"), parts, others)


class _Document(TextDocument):
    @property
    def lines(self) -> Sequence[str]:
        return lines_of(self.source)


class _Documents(Workspace):
    def put_text_document(self, text_document: types.TextDocumentItem, notebook_uri: str | None = None) -> None:
        super().put_text_document(text_document, notebook_uri)
        item = text_document
        self.text_documents[unquote(item.uri)] = _Document(
            item.uri, item.text, item.version, item.language_id, position_codec=self.position_codec
        )


class Protocol(LanguageServerProtocol):
    """Applies each change to the line that the editor means."""

    @cached_property
    def workspace(self) -> Workspace:
        usual = super().workspace
        folders = list(usual.folders.values())
        return _Documents(usual.root_uri, workspace_folders=folders, position_encoding=usual.position_encoding)
