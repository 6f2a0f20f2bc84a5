"""Which columns of a table to read. The time goes by the cell, and of a large table few columns can matter."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

MOST_COLUMNS, LARGE = 64, 16 << 20
_EDGE_OF_WIDE, _EDGE_OF_LARGE = 8, 2
_POSITION = re.compile(r"[\[,=][ \t]*(-?[0-9]{1,4})[ \t]*\]")
"""As in `rows[:, 5]` and `frame[5]`."""


def wanted(names: Sequence[Hashable], size: int, code: str) -> frozenset[int] | None:
    """The positions of those at the edges, and of those that the code mentions. None for all."""
    width = len(names)
    if width <= MOST_COLUMNS and size <= LARGE:
        return None
    edge = _EDGE_OF_LARGE if size > LARGE else _EDGE_OF_WIDE
    edges = {at for at in range(width) if not edge <= at < width - edge}
    indexed = {at % width for at in map(int, _POSITION.findall(code)) if -width <= at < width}
    named = {at for at, name in enumerate(names) if isinstance(name, str) and _is_mentioned(name, code)}
    return frozenset(next(each for each in (edges | indexed | named, edges) if len(each) <= MOST_COLUMNS))


def _is_mentioned(name: str, code: str) -> bool:
    return name in code and re.search(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)", code) is not None
