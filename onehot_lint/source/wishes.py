"""Comments that were meant to hide a finding. One that is misplaced or misspelt still stops the fix."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from onehot_lint import codes
from onehot_lint.findings import Span
from onehot_lint.source import magics
from onehot_lint.source.document import Cell, Document
from onehot_lint.source.lexing import STRING_OR_COMMENT, comments
from onehot_lint.source.suppression import DECLARATION

_RULE = "|".join([r"[O0]H-?\d+", *(name.replace("-", "[-_]") for name in codes.CODES)])
_FILLER = r"[^\w#]|file|line|next|[A-Z]\d+|(?<=\W)(?!file|line|next)[A-Z]+(?=[A-Z]\d)"
"""What may stand before our rule, such as another linter's codes. No text matches it in two ways."""
_ATTEMPT = re.compile(
    r"#[^\w#]*one.?hot.?lint(?:\s*[:=\[]|\W+(?:ig|dis|no-?qa|skip|suppress|off\b))"
    r"|#[^\w#]*onehot:\s*ignore\s*(?:\[|$)"
    rf"|(?:ignore|disable|noqa|skip|suppress)(?:{_FILLER}){{0,500}}(?:{_RULE})\b",
    re.IGNORECASE,
)
"""A comment that was meant for us, however it is spelt."""
_ANY_RULE = re.compile(_RULE, re.IGNORECASE)
_FOR_THE_FILE = re.compile(r"[-_ ]file\b|\bfile[-_ ]|\b(?:flake8|ruff):", re.IGNORECASE)


class _Line(NamedTuple):
    """A logical line that holds code."""

    cell: int
    row: int
    end_row: int
    indent: int
    opens_block: bool


class Wish(NamedTuple):
    """A comment that was meant to hide a finding, whether or not it is placed and spelt so that it does."""

    span: Span
    rules: frozenset[str]
    whole_file: bool


class Wishes:
    """What the comments of a file were meant to stop."""

    def __init__(self, document: Document) -> None:
        self._cells = [cell for cell in document.cells.values() if not cell.number or magics.holds_python(cell.text)]
        self.all = [wish for cell in self._cells for wish in _wishes(cell)]
        self._around = cache(self._lines_around)

    def forbid_fix(self, statement: Span, code: str) -> bool:
        """Whether a comment on or near a statement, or one for the whole file, asks to leave this rule's fix out."""
        return any(self.is_about(wish, statement, code) for wish in self.all)

    def forbid_fix_by_name(self, statement: Span, code: str) -> bool:
        """For a statement that is only on the trail, where a comment about another rule is beside the point."""
        return any(code in wish.rules and self.is_about(wish, statement, code) for wish in self.all)

    def is_about(self, wish: Wish, statement: Span, code: str) -> bool:
        """`statement` may be any part of one. A comment on it, or alone above it, counts whatever rule it names."""
        if wish.whole_file:
            return code in wish.rules
        first, last = self._around(statement.cell, statement.row)[0], self._around(statement.cell, statement.end_row)[0]
        above, below = self._around(wish.span.cell, wish.span.row)
        if first <= below <= last and (above == below or below == first):
            return True
        if code not in wish.rules:
            return False
        is_beside = first - 1 <= above <= last + (above == below)
        return is_beside or above < 0 or self._encloses(below, first)

    def _lines_around(self, cell: int | None, row: int) -> tuple[int, int]:
        """The logical lines before and after a row. If it is part of one, that one twice."""
        above = bisect_right(self._lines, (cell or 0, row), key=lambda line: (line.cell, line.row)) - 1
        return above, bisect_left(self._lines, (cell or 0, row), key=lambda line: (line.cell, line.end_row))

    def _encloses(self, header: int, inner: int) -> bool:
        lines = self._lines
        if header >= inner or not lines[header].opens_block:
            return False
        return all(lines[at].indent > lines[header].indent for at in range(header + 1, inner + 1))

    @cached_property
    def _lines(self) -> list[_Line]:
        return [line for cell in self._cells for line in _logical_lines(cell)]


def _wishes(cell: Cell) -> Iterator[Wish]:
    if "#" not in cell.text:
        return
    for comment in comments(cell.source):
        if _ATTEMPT.search(DECLARATION.sub("", comment[0])):
            listed = re.search(r"\[([^\[\]]*)\]", comment[0])
            names = [*_ANY_RULE.findall(comment[0]), *re.findall(r"[^,\s]+", listed[1] if listed else "")]
            named = [codes.matching(name) for name in names]
            # Any rule may be meant by a name that is none.
            rules = frozenset().union(*named) if named and all(named) else frozenset(codes.NAMES)
            head = comment[0][: listed.start()] if listed else comment[0]
            yield Wish(cell.span(*comment.span()), rules, bool(_FOR_THE_FILE.search(head)))


def _logical_lines(cell: Cell) -> Iterator[_Line]:
    text = magics.mask(cell.source)
    for at, end in magics.logical_lines(text):
        code = STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else "_", text[at:end]).rpartition("\f")[2]
        if code.strip():
            rows = cell.position(at)[0], cell.position(end - 1)[0]
            yield _Line(cell.number or 0, *rows, len(code) - len(code.lstrip()), code.rstrip().endswith(":"))
