"""The files of a run: from disk, or from memory for standard input and for fixes that are not written yet."""

from __future__ import annotations

import re
from contextlib import suppress
from hashlib import blake2b

from onehot_lint.findings import Span
from onehot_lint.source.document import Document, UnreadableError, is_settings, read_bytes

_KEY = re.compile(r"""["']?[\w.-]+["']?[ \t]*[:=][ \t]*$""")
_LONGEST_KEY = 80


def _only_setting(line: str, span: Span) -> str:
    """The marked value and its key. Whatever else is on the line may be a secret."""
    start = span.column - 1
    key = _KEY.search(line, max(start - _LONGEST_KEY, 0), start)
    shown = key.start() if key else start
    return " " * shown + line[shown : span.end_column - 1]


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


def streamed_digest(path: str) -> str:
    """For a file that is too large to hold. Empty if it cannot be read."""
    hashed = blake2b(digest_size=12)
    try:
        with open(path, "rb") as file:
            while piece := file.read(1 << 20):
                hashed.update(piece)
    except OSError:
        return ""
    return hashed.hexdigest()


class Files:
    def __init__(self, overlay: dict[str, bytes] | None = None) -> None:
        self.overlay = {} if overlay is None else overlay
        self._last: Document | None = None

    def forget(self) -> None:
        self._last = None

    def read(self, path: str) -> bytes:
        return self.overlay[path] if path in self.overlay else read_bytes(path)

    def is_settings(self, path: str) -> bool:
        with suppress(UnreadableError):
            return is_settings(path, b"") and (not path.lower().endswith(".json") or is_settings(path, self.read(path)))
        return False

    def document(self, path: str) -> Document:
        last = self._last
        if last is None or last.path != path or self.overlay.get(path, last.data) is not last.data:
            last = self._last = Document(path, self.read(path))
        return last

    def line(self, span: Span, row: int) -> str:
        try:
            document = self.document(span.path)
            line = document.cells[span.cell].line(row)
            return _only_setting(line, span) if is_settings(span.path, document.data) else line
        except (UnreadableError, KeyError):
            return ""

    def execution_count(self, span: Span) -> int | None:
        try:
            return self.document(span.path).saved[span.cell].execution_count if span.cell else None
        except (UnreadableError, KeyError):
            return None

    def file_row(self, span: Span, row: int) -> int:
        try:
            return self.document(span.path).file_row(span.cell, row)
        except (UnreadableError, LookupError):
            return row
