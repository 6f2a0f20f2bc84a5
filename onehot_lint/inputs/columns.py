"""What is kept of a column of a table: a type, a count, a range. Its text is not."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from onehot_lint.inputs.scales import have_an_order

MAX_LEVELS, MAX_TEXT = 5_000, 1 << 18
"""Past so many distinct values, or so many characters in them, a column's count and range are not known."""
_MOST_KEPT = 256
_LARGEST_ID = 1 << 53
_NUMBER = r"[ \t]*[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf(?:inity)?))[ \t]*"
_IS_NUMBER = re.compile(_NUMBER).fullmatch
_IS_INTEGER = re.compile(r"[ \t]*[+-]?[0-9]+[ \t]*").fullmatch
_TRUTHS = {"true": 1, "false": 0}


class Column(NamedTuple):
    kind: Literal["whole", "fractional", "words", "unknown"] = "unknown"
    dtype: str | None = None
    low: int | None = None
    high: int | None = None
    levels: int | None = None
    """How many distinct values it has, gaps apart."""
    ids: frozenset[int] | None = None
    """Its whole numbers, if they are few."""
    has_gaps: bool = True
    """Some value may be missing."""
    is_on_a_scale: bool = False
    """Its words have an order, as `low` and `high` do."""


def of_cells(cells: Collection[str], has_gaps: bool, is_all: bool, as_text: bool = False) -> Column:
    """From the distinct cells that are not gaps, typed as pandas types them. Without `is_all`, there are others."""
    if not cells:
        return Column()
    numbers = sum(map(bool, map(_IS_NUMBER, cells)))
    if numbers == len(cells):
        if as_text:
            return Column(dtype="str")
        if not is_all:
            # A later cell may be a word or a gap, but none could make classes of fractions.
            return Column("fractional") if any(float(cell) % 1 > 0 for cell in cells) else Column()
        is_integer = not has_gaps and all(map(_IS_INTEGER, cells))
        return of_numbers(set(map(float, cells)), "int64" if is_integer else "float64", has_gaps)
    if 2 * numbers >= len(cells):
        # Numbers with a stray word, such as a header or a `?`, which the program may well drop.
        return Column(dtype="str")
    if all(cell.lower() in _TRUTHS for cell in cells):
        is_plain = is_all and not has_gaps and not as_text
        return of_numbers({_TRUTHS[cell.lower()] for cell in cells}, "bool") if is_plain else Column()
    return of_words(cells, has_gaps) if is_all else Column("words", "str")


def of_words(words: Collection[str], has_gaps: bool = False) -> Column:
    is_on_a_scale = len(words) <= _MOST_KEPT and have_an_order(words)
    return Column("words", "str", levels=len(words), has_gaps=has_gaps, is_on_a_scale=is_on_a_scale)


def of_numbers(numbers: Collection[float], dtype: str, has_gaps: bool = False) -> Column:
    """From its distinct numbers."""
    if not numbers or not all(math.isfinite(each) and abs(each) < _LARGEST_ID for each in numbers):
        return Column()
    if any(each % 1 for each in numbers):
        return Column("fractional", dtype, has_gaps=has_gaps)
    ids = frozenset(map(int, numbers))
    return Column("whole", dtype, min(ids), max(ids), len(ids), ids if len(ids) <= _MOST_KEPT else None, has_gaps)
