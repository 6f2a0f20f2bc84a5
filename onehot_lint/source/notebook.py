"""The JSON of a notebook. Edits are spliced into the raw text, so that no other byte is respelt."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

_BETWEEN = re.compile(r"[\s,:]*")
_LINES = re.compile(r"[^\n]*\n|[^\n]+")
_ESCAPED_LINES = re.compile(r"(?:[^\\]|\\[^n])*\\n|.+")
_OTHER_KERNELS = re.compile(r"ir$|julia|swift$")
HISTORY = "onehot_lint_history"
"""The key in the metadata of a kernel's record."""
MAX_HISTORY = 1_000
"""The most cells that it has."""
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: object
    value: object
    start: int
    end: int


class Saved(NamedTuple):
    """What a cell keeps of its last run."""

    execution_count: int | None = None
    """The 3 of `In[3]`."""
    outputs: Sequence[object] = ()


class Content(NamedTuple):
    sources: dict[int | None, str]
    """The source of each Python cell, by its number among all cells. Empty for another language."""
    saved: Mapping[int | None, Saved] = MappingProxyType({})
    is_history: bool = False
    """A kernel's record, with one cell for each run of a cell."""

    @property
    def out_of_order(self) -> bool:
        ran = [each.execution_count for each in self.saved.values() if each.execution_count]
        return ran != sorted(ran)


def read(text: str) -> Content:
    content = json.loads(text)
    if not isinstance(_nested(content, "cells"), list):
        raise ValueError("it has no list of cells (only nbformat 4 is read)")
    if not _is_python(content.get("metadata")):
        return Content({})
    sources: dict[int | None, str] = {}
    saved: dict[int | None, Saved] = {}
    for number, cell in enumerate(content["cells"], 1):
        if _nested(cell, "cell_type") not in ("code", "markdown", "raw"):
            raise ValueError(f"the type of cell {number} is not code, markdown or raw")
        if cell["cell_type"] == "code" and _nested(cell, "metadata", "vscode", "languageId") in (None, "python"):
            source = cell.get("source") or ""
            if not isinstance(source, str | list) or not all(isinstance(line, str) for line in source):
                raise ValueError(f"the source of cell {number} is not text")
            sources[number] = "".join(source)
            saved[number] = _saved(cell)
    return Content(sources, saved, _nested(content, "metadata", HISTORY) is True)


def _saved(cell: object) -> Saved:
    count, outputs = _nested(cell, "execution_count"), _nested(cell, "outputs")
    # Colab saves 0 for a cell that has not run.
    return Saved(count if type(count) is int and count > 0 else None, outputs if isinstance(outputs, list) else ())


def _nested(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_python(metadata: object) -> bool:
    language = _nested(metadata, "kernelspec", "language") or _nested(metadata, "language_info", "name")
    if language:
        return any(name in str(language).lower() for name in ("python", "pyspark"))
    return not _OTHER_KERNELS.match(str(_nested(metadata, "kernelspec", "name")))


class Layout:
    """Where the source of each cell is in the text of a notebook that `read` accepts."""

    def __init__(self, text: str) -> None:
        self._text = text
        cells = self._members(self._fields(text.index("{"))["cells"].start)
        fields = {number: self._fields(cell.start) for number, cell in enumerate(cells, 1)}
        self._sources = {number: each["source"] for number, each in fields.items() if "source" in each}

    def with_sources(self, sources: Mapping[int, str]) -> str:
        text = self._text
        for number in sorted(sources, reverse=True):
            old = self._sources[number]
            spell = self._as_string if isinstance(old.value, str) else self._as_list
            text = text[: old.start] + spell(old, _LINES.findall(sources[number])) + text[old.end :]
        return text

    def file_row(self, number: int, row: int) -> int:
        source = self._sources[number]
        offset, rows = source.start, 1
        for item in self._members(source.start) if isinstance(source.value, list) else ():
            if rows <= row:
                offset = item.start
            rows += str(item.value).count("\n")
        return self._text.count("\n", 0, offset) + 1

    def _as_string(self, old: _Member, lines: list[str]) -> str:
        written = _ESCAPED_LINES.findall(self._text[old.start + 1 : old.end - 1])
        spellings = {json.loads(f'"{line}"'): line for line in written}
        return '"' + "".join(spellings.get(line) or self._quoted(line)[1:-1] for line in lines) + '"'

    def _as_list(self, old: _Member, lines: list[str]) -> str:
        if not lines:
            return "[]"
        text, items = self._text, list(self._members(old.start))
        spellings = {item.value: text[item.start : item.end] for item in items}
        opening, closing = text[old.start : items[0].start], text[items[-1].end : old.end]
        separator = text[items[0].end : items[1].start] if len(items) > 1 else "," + opening[1:]
        return opening + separator.join(spellings.get(line) or self._quoted(line) for line in lines) + closing

    def _quoted(self, line: str) -> str:
        return json.dumps(line, ensure_ascii=self._text.isascii())

    def _fields(self, start: int) -> dict[object, _Member]:
        return {member.key: member for member in self._members(start)}

    def _members(self, start: int) -> Iterator[_Member]:
        """The members of the array or object that opens at `start`."""
        text, at = self._text, self._skip(start + 1)
        while text[at] not in "]}":
            key = None
            if text[start] == "{":
                key, at = _decode(text, at)
                at = self._skip(at)
            value, end = _decode(text, at)
            yield _Member(key, value, at, end)
            at = self._skip(end)

    def _skip(self, at: int) -> int:
        match = _BETWEEN.match(self._text, at)
        return match.end() if match else at
