"""The shape and type of a `.npy` file, and the values of a small one. An array of objects is never unpickled."""

from __future__ import annotations

import math
import re
import sys
from typing import Any, Literal, NamedTuple

from onehot_lint.inputs import UnreadError, columns
from onehot_lint.inputs.columns import Column

MAX_BYTES = 8 << 20
"""Of a larger file, only the header is read."""
_HEADER = re.compile(
    r"\{'descr': '(?P<order>[<>|])(?P<type>\w+)', 'fortran_order': (?P<by_column>True|False), "
    r"'shape': \((?P<shape>[0-9, ]*)\), \}\s*"
)
_TYPES = {
    **{"b1": ("bool", "?"), "f2": ("float16", ""), "f4": ("float32", "f"), "f8": ("float64", "d")},
    **{"i1": ("int8", "b"), "i2": ("int16", "h"), "i4": ("int32", "i"), "i8": ("int64", "q")},
    **{"u1": ("uint8", "B"), "u2": ("uint16", "H"), "u4": ("uint32", "I"), "u8": ("uint64", "Q")},
}
"""By NumPy's code: its name, and the code of `memoryview`."""
_PIECE = 1 << 14
_BEFORE_THE_HEADER = 10


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    code: str
    """Empty where the values cannot be read as they lie."""
    length: int


def header(line: str) -> Header:
    match = _HEADER.fullmatch(line)
    if match is None or match["type"] not in _TYPES:
        raise UnreadError("it is not a `.npy` file of numbers")
    dtype, code = _TYPES[match["type"]]
    is_native = match["order"] in ("|", "<" if sys.byteorder == "little" else ">") and match["by_column"] == "False"
    shape = tuple(map(int, re.findall(r"\d+", match["shape"])))
    return Header(shape, dtype, code * is_native, _BEFORE_THE_HEADER + len(line))


def _values(data: bytes, found: Header) -> Any:
    try:
        values = memoryview(data)[found.length :].cast(found.code)  # type: ignore[call-overload]
    except TypeError:
        values = ()
    if len(values) != math.prod(found.shape):
        raise UnreadError("it is cut short")
    return values


def summarise(data: bytes, found: Header) -> Column:
    """All its values, as one column."""
    values, distinct = _values(data, found), set()
    for start in range(0, len(values), _PIECE):
        distinct.update(values[start : start + _PIECE])
        if len(distinct) > columns.MAX_LEVELS:
            return Column()
    return columns.of_numbers(distinct, found.dtype)


def rows_of_flags(data: bytes, found: Header) -> Literal["one", "several", "at most one"]:
    """For a matrix of 0s and 1s: how many 1s its rows have."""
    values, width = _values(data, found), found.shape[-1]
    ones = {sum(values[start : start + width]) for start in range(0, len(values), width)}
    return "one" if ones == {1} else "several" if max(ones) > 1 else "at most one"
