"""A script or a notebook as text, and the way back to bytes after an edit."""

from __future__ import annotations

import json
import os
import re
import stat
import tokenize
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from onehot_lint.findings import Edit, Span
from onehot_lint.source import cpython, exports, magics, notebook

LINE_END = re.compile(r"\r\n|\r|\n")
MAX_FILE_BYTES = 100 << 20
_START_BYTES = 1_000
SETTINGS_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg", ".conf", ".lock")
_NOTEBOOK_START = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets|paragraphs)"\s*:')
_MARKDOWN_CELL = re.compile(r"^(?:```|~~~)+ *\{?(?:i?python|code-cell)", re.MULTILINE | re.IGNORECASE)
_BYTE_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?")


class UnreadableError(Exception):
    """Source that cannot be analysed, with the cause in words for the user."""

    def __init__(self, cause: str, row: int = 1, column: int = 1, *, refused_by_python: bool = False) -> None:
        super().__init__(cause)
        self.row, self.column = row, column
        self.refused_by_python = refused_by_python
        """Python would not run it either, so no working code went unchecked."""


class Cell:
    """A code cell of a notebook, or the whole of a script."""

    def __init__(self, path: str, number: int | None, text: str) -> None:
        self.path, self.number, self.text = path, number, text

    @cached_property
    def source(self) -> str:
        """The text as a notebook would run it. Only an exported script's differs, and never in length."""
        return self.text if self.number else exports.uncommented(self.text)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        first = LINE_END.search(self.text)
        return first[0] if first else "\n"

    def line(self, row: int) -> str:
        return self.text[self.offset(row, 1) : self.offset(row + 1, 1)].rstrip("\r\n")

    def offset(self, row: int, column: int) -> int:
        return self.line_starts[row - 1] + column - 1 if row <= len(self.line_starts) else len(self.text)

    def position(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self.line_starts, offset)
        return row, offset - self.line_starts[row - 1] + 1

    def span(self, start: int, end: int) -> Span:
        return Span(self.path, self.number, *self.position(start), *self.position(end))

    def edited(self, edits: Iterable[Edit]) -> str:
        pieces, done = [], 0
        for span, content in sorted(edits, key=lambda edit: edit.span[2:]):
            pieces += [self.text[done : self.offset(span.row, span.column)], content]
            done = self.offset(span.end_row, span.end_column)
        return "".join([*pieces, self.text[done:]])


class Document:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self.is_notebook = _is_notebook(path, data)
        try:
            self.encoding = _encoding(path, data)
            self.text = data.decode(self.encoding)
        except UnicodeDecodeError as error:
            cause = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding}; save the file as UTF-8"
            row = error.object.count(b"\n", 0, error.start) + 1
            raise UnreadableError(cause, row, refused_by_python=self._is_refused()) from None
        except (SyntaxError, LookupError, UnicodeError) as error:
            raise UnreadableError(f"{error}; save the file as UTF-8", refused_by_python=self._is_refused()) from None
        if not (self.is_notebook or self._is_named_as_script or is_settings(path, data)):
            self._refuse_other_formats()
        content = _notebook_content(self.text) if self.is_notebook else notebook.Content({None: self.text})
        self.cells = {number: Cell(path, number, text) for number, text in content.sources.items()}
        self.saved, self.is_history = content.saved, content.is_history
        self.out_of_order = content.out_of_order
        """The execution counts of a notebook contradict the order of its cells."""

    @property
    def _is_named_as_script(self) -> bool:
        return os.path.splitext(self.path)[1].lower() in (".py", ".pyw", ".pyi")

    def _is_refused(self) -> bool:
        """Some versions of Python import a module whose stray bytes are all in comments."""
        is_script = self._is_named_as_script and not self.is_notebook
        return is_script and isinstance(cpython.objection(self.data), SyntaxError | ValueError)

    def _refuse_other_formats(self) -> None:
        """A notebook in Markdown or HTML is no script with a slip in it: its code may well run."""
        is_suspect = (
            os.path.splitext(self.path)[1] or _MARKDOWN_CELL.search(self.text) or self.text.lstrip()[:1] in "{<"
        )
        if is_suspect and cpython.objection(magics.mask(self.text[: cpython.MAX_LENGTH + 1])):
            raise UnreadableError("it is neither Python nor a Jupyter notebook; convert it to one of them")

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells.values())

    @property
    def lossless(self) -> bool:
        """Some legacy encodings have two codes for one character, so writing would change untouched bytes."""
        return self.text.encode(self.encoding) == self.data

    def edited(self, edits: Iterable[Edit]) -> bytes:
        if not self.is_notebook:
            return self.cells[None].edited(edits).encode(self.encoding)
        by_cell: dict[int, list[Edit]] = {}
        for edit in edits:
            by_cell.setdefault(edit.span.cell or 0, []).append(edit)
        sources = {number: self.cells[number].edited(own) for number, own in by_cell.items()}
        return self._layout.with_sources(sources).encode(self.encoding)

    def file_row(self, cell: int | None, row: int) -> int:
        """The line of the file itself that holds a row of a cell."""
        return row if cell is None else self._layout.file_row(cell, row)

    @cached_property
    def _layout(self) -> notebook.Layout:
        return notebook.Layout(self.text)


def is_settings(path: str, data: bytes) -> bool:
    """The start of the data is enough."""
    return path.lower().endswith(SETTINGS_SUFFIXES) and not _is_notebook(path, data)


def _is_notebook(path: str, data: bytes) -> bool:
    """By its name or by its start. Python would take a notebook's JSON for one harmless dictionary."""
    if path.lower().endswith(".ipynb"):
        return True
    start = data[:_START_BYTES].decode(json.detect_encoding(data), errors="ignore")
    return _NOTEBOOK_START.match(start) is not None


def _encoding(path: str, data: bytes) -> str:
    """The one that JSON's or Python's own rules give."""
    if _is_notebook(path, data):
        return json.detect_encoding(data)
    return tokenize.detect_encoding((line[0] for line in _BYTE_LINE.finditer(data)).__next__)[0]


def as_saved(path: str, text: str) -> bytes:
    """The bytes of a file with this text: UTF-8, unless it declares another encoding."""
    data = text.encode(errors="surrogatepass")
    # What cannot be saved as declared is reported when it is read.
    with suppress(SyntaxError, LookupError, UnicodeError):
        return text.encode(_encoding(path, data).removesuffix("-sig"))
    return data


def _notebook_content(text: str) -> notebook.Content:
    try:
        return notebook.read(text)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"not valid JSON: {error.msg}", error.lineno, error.colno) from None
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"not a usable notebook: {error}") from None


def read_bytes(path: str) -> bytes:
    try:
        status = os.stat(path)
        # A FIFO or a device could block. For a folder, `open` gives the reason.
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
            raise UnreadableError("not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise UnreadableError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from None
