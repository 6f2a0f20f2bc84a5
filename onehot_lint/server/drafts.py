"""The text that is analysed for what is being typed: while a part does not parse, its last text that did."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile
from operator import eq

from onehot_lint.run import host
from onehot_lint.server.buffers import Buffer, Part, lines_of
from onehot_lint.source import diagnosis, limits, magics
from onehot_lint.source.document import Cell, Document, UnreadableError, as_saved, read_bytes
from onehot_lint.source.notebook import Saved
from onehot_lint.source.parsing import ParsedCell

_KEPT_NOTEBOOKS = 16
_DECLARATION = re.compile(r"coding(?=[:=])")


class Draft:
    def __init__(self, part: Part, cell: Cell, is_behind: bool = False) -> None:
        self.part, self.cell = part, cell
        self.is_behind = is_behind
        """The cell holds an earlier text than the part."""

    @classmethod
    def of(cls, buffer: Buffer, number: int | None, earlier: Draft | None) -> Draft:
        part = buffer.parts[number]
        if earlier and earlier.part.text == part.text:
            return cls(part, Cell(buffer.path, number, earlier.cell.text), earlier.is_behind)
        cell = Cell(buffer.path, number, part.text.removeprefix("\ufeff"))
        if earlier and buffer.is_code and _is_half_typed(cell):
            return cls(part, Cell(buffer.path, number, earlier.cell.text), is_behind=True)
        return cls(part, cell)

    @cached_property
    def typed(self) -> Cell:
        return Cell(self.cell.path, self.cell.number, self.part.text)

    def moved(self, start: int, end: int) -> tuple[int, int] | None:
        """Where a stretch of the cell is in the typed text. None if it has been typed over."""
        shifts = (new - old for old, new, length in self._common if old <= start and end <= old + length)
        return next(((start + shift, end + shift) for shift in shifts), None)

    @cached_property
    def _common(self) -> list[tuple[int, int, int]]:
        """The offset in each text, and the length, of what both have."""
        old, new = self.cell.text, self.part.text
        if new.removeprefix("\ufeff") == old:
            return [(0, len(new) - len(old), len(old))]
        head = _shared_length(old, new)
        tail = _shared_length(old[head:][::-1], new[head:][::-1])
        before, after = lines_of(old), lines_of(new)
        in_old, in_new = (list(accumulate(map(len, lines), initial=0)) for lines in (before, after))
        blocks = SequenceMatcher(None, before, after).get_matching_blocks()
        whole_lines = [(in_old[a], in_new[b], in_old[a + size] - in_old[a]) for a, b, size in blocks]
        return [*whole_lines, (0, 0, head), (len(old) - tail, len(new) - tail, tail)]


def _shared_length(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _is_half_typed(cell: Cell) -> bool:
    try:
        limits.check(cell.source)
    except UnreadableError:
        return False
    if diagnosis.is_valid(cell.source) or diagnosis.is_valid(magics.mask(cell.source)):
        return False
    return host.sheltered(lambda: ParsedCell(cell).problem is not None)


def as_file(buffer: Buffer, drafts: Mapping[int | None, Draft]) -> bytes:
    """The protocol carries no outputs, so a cell that is as it was saved takes those from the disk."""
    if not buffer.is_notebook:
        return _encoded(buffer.path, drafts[None].cell.text)
    saved: dict[str, list[Saved]] = {}
    with suppress(OSError, UnreadableError):
        for text, each in _saved_cells(buffer.path, os.stat(buffer.path).st_mtime_ns):
            saved.setdefault(text, []).append(each)
    cells: list[object] = [{"cell_type": "raw"}] * max((number or 0 for number in drafts), default=0)
    for number, draft in drafts.items():
        count, outputs = (saved.get(draft.cell.text) or [Saved()]).pop(0)
        cells[(number or 0) - 1] = {
            "cell_type": "code",
            "source": draft.cell.text,
            "execution_count": draft.part.execution_count or count,
            "outputs": outputs if draft.part.execution_count in (None, count) else [],
        }
    return json.dumps({"cells": cells}).encode()


def _encoded(path: str, text: str) -> bytes:
    """Bytes that read as the editor's text. A declared encoding that cannot hold it is disabled, and nothing moves."""
    data = as_saved(path, text)
    with suppress(UnreadableError):
        if text.isascii() or Document(path, data).text == text:
            return data
    lines = lines_of(text)
    lines[:2] = (_DECLARATION.sub("CODING", each) if each.lstrip().startswith("#") else each for each in lines[:2])
    return as_saved(path, "".join(lines))


@lru_cache(_KEPT_NOTEBOOKS)
def _saved_cells(path: str, _modified: int) -> list[tuple[str, Saved]]:
    document = Document(path, read_bytes(path))
    return [
        (document.cells[number].text, each._replace(outputs=list(map(_without_pictures, each.outputs))))
        for number, each in document.saved.items()
    ]


def _without_pictures(output: object) -> object:
    if not isinstance(output, dict) or not isinstance(output.get("data"), dict):
        return output
    return output | {"data": {kind: data for kind, data in output["data"].items() if kind.startswith("text/")}}
