"""Summarise the fields of a JSON Lines file."""

from __future__ import annotations

import io
import json
from collections.abc import Collection

from onehot_lint.inputs import UnreadError, columns
from onehot_lint.inputs.columns import Column
from onehot_lint.inputs.tables import MAX_COLUMNS, Summary

_PIECE = 1 << 17
_MOST_VALUES_HELD = 300_000


def summarise(data: bytes, encoding: str = "utf-8-sig") -> Summary:
    try:
        return _summary(io.TextIOWrapper(io.BytesIO(data), encoding))
    except (ValueError, LookupError, RecursionError):
        raise UnreadError("it does not hold one JSON object a line") from None


def _summary(stream: io.TextIOWrapper) -> Summary:
    distinct: dict[str, set[object] | None] = {}
    """None for a field that holds lists or objects, or too many values."""
    types: dict[str, set[type]] = {}
    is_first = True
    while lines := stream.readlines(_PIECE):
        records = json.loads(f"[{','.join(filter(str.strip, lines))}]")
        if set(map(type, records)) - {dict}:
            raise ValueError
        for name in (name for names in dict.fromkeys(map(tuple, records)) for name in names if name not in distinct):
            distinct[name], types[name] = set() if is_first else {None}, set()
        if len(distinct) > MAX_COLUMNS:
            raise UnreadError(f"it has more than {MAX_COLUMNS:,} fields")
        for name, seen in distinct.items():
            if seen is not None:
                values = [record.get(name) for record in records]
                types[name].update(map(type, values))
                is_flat = types[name].isdisjoint((list, dict))
                seen.update(values if is_flat else ())
                if not is_flat or len(seen) > min(columns.MAX_LEVELS, _MOST_VALUES_HELD // len(distinct)):
                    distinct[name] = None
        is_first = is_first and not records
    summaries = (Column() if seen is None else of_values(seen, types[name]) for name, seen in distinct.items())
    return Summary(tuple(distinct), tuple(summaries))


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
