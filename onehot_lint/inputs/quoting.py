"""Rewrite delimited text so that every separator ends a cell and every line end a row."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from itertools import repeat

LEFT_OUT = "\x10"
"""Stands for what was between two quotes."""
_STAND_INS = "\x11\x12\x13\x14"
RESERVED = LEFT_OUT + _STAND_INS


def only(marks: str, text: str) -> bytes:
    """A text without its other characters."""
    return text.encode(errors="ignore").translate(None, _all_but(marks))


@cache
def _all_but(marks: str) -> bytes:
    return bytes(set(range(256)).difference(marks.encode()))


class Quoting:
    """The rewriting methods take whole lines. They give whole rows, and the start of one whose quote is still open."""

    def __init__(self, separators: str, quote: str, comment: str, trims: bool) -> None:
        """`quote` and `comment` may be empty."""
        self._quote, self._comment, self._spaces = quote, comment, " " * trims
        self._stand_ins = list(zip(f"\n{separators}{comment}", _STAND_INS, strict=False))
        self._marks = f"\n{separators}{quote}"
        q, ends, marks = (re.escape(each) for each in (quote, f"\n{separators}", f"\n{separators}{comment}"))
        # With the quote ahead of the look-behind, the search is for a literal, which is many times quicker.
        opening = f"(?<![^{ends}]) *{q}" if trims else f"{q}(?<![^{ends}]{q})"
        to_a_mark = f"[^{q}{marks}]*(?:{q}{q}[^{q}{marks}]*)*[{marks}]"
        quoted = [f"{opening}{to_a_mark}[^{q}]*(?:{q}{q}[^{q}]*)*{q}?"] if quote else []
        self._special = re.compile("|".join(quoted + [f"{re.escape(comment)}.*"] * bool(comment)))
        self._stray = re.compile(f"{LEFT_OUT}(?<=[^{ends}{LEFT_OUT}]{LEFT_OUT})")
        self._cell = re.compile(f"{q}([^{q}]*(?:{q}{q}[^{q}]*)*){q}") if quote else None
        self._has_hidden_marks = False

    def is_plain(self, text: str) -> bool:
        """Whether it needs no rewriting. Counting the quotes is quicker than a search, but only while it says yes."""
        if self._has_comment(text):
            return False
        if not self._quote or self._quote not in text:
            return True
        if not self._has_hidden_marks:
            marks, quote = only(self._marks, text), self._quote.encode()
            self._has_hidden_marks = marks.count(quote) != 2 * marks.count(2 * quote)
        return not self._has_hidden_marks or not self._special.search(text)

    def masked(self, text: str) -> tuple[str, str]:
        """Without comments, and with stand-ins for the marks within quotes."""
        rows, end, rest = self._special.sub(self._mask, text).rpartition("\n")
        return rows + end, rest

    def abridged(self, text: str, known: Mapping[str, str]) -> tuple[str, str] | None:
        """Quicker than `masked`. Each quoted text becomes the cell that is known for it, or is `LEFT_OUT`.

        None where that would be wrong: with a comment, or a quote in the middle of a cell.
        """
        if self._has_comment(text) or LEFT_OUT in text:
            return None
        parts = text.split(self._quote)
        outside = LEFT_OUT.join(parts[::2] + [""] * (len(parts) % 2 == 0))
        if self._stray.search(outside):
            return None
        end = outside.rfind("\n") + 1
        rest = outside[end:]
        if rest:
            first = len(parts) - len(parts) % 2 - 2 * rest.count(LEFT_OUT)
            start, mark, unfinished = parts[first].rpartition("\n")
            rest, parts[first:] = self._quote.join([unfinished, *parts[first + 1 :]]), [start + mark]
        if not known:
            return outside[:end], rest
        parts[1::2] = map(known.get, parts[1::2], repeat(LEFT_OUT))
        return "".join(parts), rest

    def by_text(self, cells: set[str]) -> dict[str, str]:
        """Those that are all in one pair of quotes, by what is between them."""
        quoted = (cell for cell in cells if cell[:1] == cell[-1:] == self._quote and cell.count(self._quote) == 2)
        return {self._unmasked(cell[1:-1]): cell for cell in quoted}

    def value(self, cell: str) -> str:
        cell = cell.lstrip(self._spaces)
        if self._cell and (found := self._cell.match(cell)):
            return self._unmasked(found[1].replace(2 * self._quote, self._quote) + cell[found.end() :])
        return cell

    def values(self, cells: set[str]) -> set[str]:
        is_bare = not self._spaces and not (self._quote and self._quote in "".join(cells))
        return cells if is_bare else set(map(self.value, cells))

    def _has_comment(self, text: str) -> bool:
        return bool(self._comment) and self._comment in text

    def _mask(self, found: re.Match[str]) -> str:
        text = found[0]
        for mark, stand_in in self._stand_ins:
            text = text.replace(mark, stand_in)
        return "" if found[0][0] == self._comment else text

    def _unmasked(self, text: str) -> str:
        for mark, stand_in in self._stand_ins:
            text = text.replace(stand_in, mark)
        return text
