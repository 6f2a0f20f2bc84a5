"""From a library's error message to the rules that explain it. The table is `errors.md`, which the manual shows too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

MAX_LENGTH = 20_000
_ROW = re.compile(r"^\| (.*`.*) \| (.*\bOH\d{3}\b.*) \|$|^## (.*)", re.MULTILINE)
_QUOTED = re.compile(r"``(.+?)``|`([^`]+)`")
_PART = re.compile(r"(?<!\w)-?\d+(?!\w)|\.\.\.")
_TELLING = ("0", "1", "-1", "255")
"""Numbers that are part of what a message says. Any other stands for any size."""
_SIZE = r"(?:-?\d+|none|\?)"
_SHORTEST_FRAGMENT = 14
_NOT_ONLY_OF_LABELS = re.compile(
    r"invalid literal|could not convert|cast string|invalid dtype|object (is not|has no)|setting an array|indexerror"
    r"|size of tensor|broadcast|found dtype|out of bounds for dimension|data must be|index tensor|gather|tracer"
    r"|unable to create|too many dim|unicode-1|subdtype|indices and arr|features,but|feature names"
)


class Cause(NamedTuple):
    """One row of the table."""

    library: str
    message: str
    """The table's own example, and nothing of the text that was asked about."""
    cause: str
    codes: tuple[str, ...]
    """The likeliest first."""


def page() -> str:
    return files(__package__).joinpath("errors.md").read_text(encoding="utf-8")


def _plain(text: str) -> str:
    """Without what a shell, a paste or another version changes."""
    return re.sub(r" ?, ?", ",", " ".join(re.sub(r"[`'\"]", "", text).lower().split()))


def _pattern(message: str) -> str:
    pieces, done = [], 0
    for part in _PART.finditer(message):
        stands_for = ".{0,80}?" if part[0] == "..." else rf"{part[0]}(?!\d)" if part[0] in _TELLING else _SIZE
        pieces += [re.escape(message[done : part.start()]), stands_for]
        done = part.end()
    return "".join([*pieces, re.escape(message[done:])])


def _rows() -> Iterator[Cause]:
    library = ""
    for messages, cause, heading in _ROW.findall(page().partition("## No message")[0]):
        library = heading or library
        for message in ("".join(each).strip() for each in _QUOTED.findall(messages)):
            # The others name where it is raised.
            if " " in message:
                yield Cause(library, message, cause, tuple(dict.fromkeys(re.findall(r"OH\d{3}", cause))))


@cache
def _table() -> list[tuple[str, re.Pattern[str], Cause]]:
    return [(_plain(row.message), re.compile(_pattern(_plain(row.message))), row) for row in _rows()]


def _matching(text: str) -> list[Cause]:
    """What a message opens with says most. Of two rows for the same words, the more exact one counts."""
    found = [(match, row) for _, pattern, row in _table() if (match := pattern.search(text))]
    fewest: dict[tuple[int, int], int] = {}
    for match, _ in found:
        fewest[match.span()] = min(fewest.get(match.span(), MAX_LENGTH), match.re.pattern.count(_SIZE))
    found.sort(key=lambda each: (each[0].start(), -each[0].end()))
    return [row for match, row in found if match.re.pattern.count(_SIZE) == fewest[match.span()]]


def causes(error: str) -> list[Cause]:
    """Of a message, a whole traceback, or a few words of a message."""
    text = _plain(error[-MAX_LENGTH:])
    found = _matching(text) or [row for plain, _, row in _table() if len(text) >= _SHORTEST_FRAGMENT and text in plain]
    first: dict[tuple[str, str], Cause] = {}
    for row in found:
        first.setdefault((row.library, row.cause), row)
    return list(first.values())


def label_causes(error: str) -> list[Cause]:
    """Leaves out the messages that faults of other kinds give as often."""
    return [
        row for row in _matching(_plain(error[-MAX_LENGTH:])) if not _NOT_ONLY_OF_LABELS.search(_plain(row.message))
    ]
