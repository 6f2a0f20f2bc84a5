"""Summarise the fields of a JSON Lines file."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import TextIO

from onehot_lint.inputs import UnreadError, columns
from onehot_lint.inputs.columns import Column
from onehot_lint.inputs.tables import MAX_COLUMNS, Summary, pieces

_MOST_FULL_FIELDS = 60
"""More fields than these share the room that so many have."""


def summarise(stream: TextIO) -> Summary:
    try:
        return _summary(stream)
    except (ValueError, RecursionError):
        raise UnreadError("it does not hold one JSON object a line") from None


def _summary(stream: TextIO) -> Summary:
    distinct: dict[str, set[object] | None] = {}
    """None for a field that holds lists or objects, or too many values."""
    types: dict[str, set[type]] = {}
    text_held: Counter[str] = Counter()
    is_first = True
    for lines in pieces(stream):
        records = json.loads("[" + ",".join(filter(str.strip, lines.split("\n"))) + "]")
        if set(map(type, records)) - {dict}:
            raise ValueError
        fields = _by_field(records)
        for name in (name for name in fields if name not in distinct):
            distinct[name], types[name] = set() if is_first else {None}, set()
        if len(distinct) > MAX_COLUMNS:
            raise UnreadError(f"it has more than {MAX_COLUMNS:,} fields")
        for name, seen in distinct.items():
            if seen is not None:
                values = fields[name] + [None] * (len(fields[name]) < len(records))
                types[name].update(map(type, values))
                is_flat = types[name].isdisjoint((list, dict))
                new = set(values) - seen if is_flat else set()
                seen |= new
                text_held[name] += sum(map(len, map(str, new)))
                used = max(len(seen) / columns.MAX_LEVELS, text_held[name] / columns.MAX_TEXT)
                if not is_flat or used > min(1, _MOST_FULL_FIELDS / len(distinct)):
                    distinct[name] = None
        is_first = is_first and not records
    summaries = (Column() if seen is None else of_values(seen, types[name]) for name, seen in distinct.items())
    return Summary(tuple(distinct), tuple(summaries))


def _by_field(records: list[dict[str, object]]) -> defaultdict[str, list[object]]:
    """To ask each record for each field would take far longer where most are absent."""
    fields = defaultdict(list)
    for record in records:
        for name, value in record.items():
            fields[name].append(value)
    return fields


def of_values(distinct: Collection[object], types: set[type]) -> Column:
    has_gaps, types = None in distinct, types - {type(None)}
    if types == {str}:
        # Some readers make numbers of digits, and others do not.
        found = columns.of_cells([each for each in distinct if isinstance(each, str)], has_gaps, True)
        return found if found.kind == "words" and "" not in distinct else Column()
    if not types <= {int, float} and (types != {bool} or has_gaps):
        return Column()
    dtype = "bool" if types == {bool} else "int64" if types == {int} and not has_gaps else "float64"
    numbers = [each for each in distinct if isinstance(each, int | float)]
    return columns.of_numbers(numbers, dtype, has_gaps) if all(abs(each) < 1e300 for each in numbers) else Column()
