"""Show users' text without letting it act on a terminal or a log."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from onehot_lint.findings import Finding, Sources, Span

MOST_NAMED = 5
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {
    "error": "1;31",
    "warning": "1;33",
    "note": "1;36",
    "frame": "1;34",
    "bold": "1",
    "added": "32",
    "removed": "31",
}


def inert(text: str) -> str:
    """Control characters as their escapes."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def width(text: str) -> int:
    """How many terminal cells a text takes."""
    return sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour else text


@cache
def _relative(path: str, start: str) -> str:
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return path


def relative(path: str, start: str | None = None) -> str:
    return _relative(path, start or os.getcwd())


def place(span: Span) -> str:
    cell = f"cell {span.cell}:" if span.cell else ""
    name = inert(relative(span.path))
    # GitHub's runner obeys any line of a log that starts with `::`.
    prefix = "./" if name.lstrip().startswith("::") else ""
    return f"{prefix}{name}:{cell}{span.row}:{span.column}"


def prompt(span: Span, sources: Sources) -> str:
    """To follow a place in a cell that has run: the number that its author sees beside it."""
    count = sources.execution_count(span)
    return f" (In[{count}])" if count else ""


def advice(finding: Finding) -> str:
    fix = finding.fix
    return finding.help if fix is None else f"{fix.message} ({'safe' if fix.safe else 'unsafe'} fix)"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str]) -> str:
    """The first few, and how many more there are."""
    more = len(names[MOST_NAMED:])
    return ", ".join(names[:MOST_NAMED]) + f" and {more:,} more" * bool(more)
