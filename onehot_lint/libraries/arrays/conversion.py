"""Any value as an array, and an array in another type."""

from __future__ import annotations

import math

from onehot_lint.facts.arrays import Array, Form, Labels, Scores, Table, to_labels
from onehot_lint.facts.pictures import Picture
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.support import (
    dtype_of,
    settled,
)
from onehot_lint.values.base import Value, current, join_all, replace
from onehot_lint.values.containers import Seq
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import Const, Scalar, as_scalar, integer, present, text
from onehot_lint.values.trail import Step

MAX_NESTING = 5
_PYTHON_DTYPES = {int: "int64", float: "float64", bool: "bool", str: "str"}
_RANGES = {f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)} | {"int8": (-128, 127)}
_OBJECT_TYPES = ("builtins.object", "numpy.object", "numpy.object_", "object", "O")


def as_array(call: Call, value: Value, depth: int = 0) -> Array:
    """Any value as the array that a library would make of it. The trail is the value's own."""
    value = current(present(value))
    if isinstance(value, Table):
        return _of_table(value)
    if isinstance(value, Array):
        return value
    if isinstance(value, Seq) and depth < MAX_NESTING:
        return _of_sequence(call, value, depth)
    if scalar := as_scalar(value):
        return _of_scalar(scalar)
    return value.array if type(value) is Picture else Array(value.trail)


def as_labels(call: Call, value: Value) -> Labels:
    return to_labels(as_array(call, value))


def _of_scalar(scalar: Scalar) -> Labels:
    # A comparison of unknown values may be a whole array of truths.
    shape = UNKNOWN_SHAPE if scalar.type is bool and not scalar.choices else Shape()
    made = Labels(scalar.trail, shape, _PYTHON_DTYPES[scalar.type], "python", exact=scalar.exact)
    if scalar.type is str:
        count = Const(len(scalar.choices)) if scalar.choices else None
        return replace(made, form=Form.TEXT, levels=scalar.choices, classes=count)
    numbers = [each for each in scalar.choices or () if isinstance(each, int | float)]
    if scalar.type is float and not (numbers and all(math.isfinite(each) and each == int(each) for each in numbers)):
        return replace(made, form=Form.FRACTIONAL if numbers else Form.COLUMN, levels=scalar.choices)
    low, high = (None if end is None else int(end) for end in (scalar.low, scalar.high))
    contiguous = Const(high - low + 1) if low is not None and high is not None else None
    classes = scalar.below or (Const(len(numbers)) if numbers else contiguous)
    return settled(replace(made, form=Form.INDEX, low=low, high=high, classes=classes, levels=scalar.choices))


def _of_sequence(call: Call, sequence: Seq, depth: int) -> Array:
    items = sequence.items
    element = items.element()
    if element is None:
        return Array(sequence.trail, Shape((Const(0),)) if items.rest is None else UNKNOWN_SHAPE, backend="python")
    if items.rest is None and isinstance(element, Labels):
        element = hull(call, [as_array(call, item) for item in items.tail])
    inner = as_array(call, element, depth + 1)
    literal = items.rest is None or items.literal
    size = items.size
    made = replace(
        inner,
        trail=Step(sequence.trail.site, "", (sequence.trail, inner.trail), passes=True),
        shape=inner.shape.stacked(size),
        backend="python",
        many=integer(size) != 1 and items.rest is not None,
    )
    if not isinstance(made, Labels):
        return made
    made = replace(made, complete=made.exact and literal and (made.complete or inner.rank == 0))
    if made.form in (Form.INDEX, Form.COLUMN, Form.FLAGS) and inner.rank == 1:
        return _of_rows(made, sequence, inner)
    return made


def _of_rows(made: Labels, sequence: Seq, row: Array) -> Labels:
    """A list of lists of numbers: one-hot rows, multi-hot rows or several ids a sample."""
    length = row.shape.last
    rows = [each.exact if isinstance(each, Seq) else None for each in sequence.exact or ()]
    known_rows = [row for row in rows if row is not None] if None not in rows else []
    varies = isinstance(length, Scalar) and length.exact and length.low != length.high
    if made.form is Form.INDEX and (varies or len({len(each) for each in known_rows}) > 1):
        return replace(made, form=Form.ID_LISTS)
    if made.shape.is_column:
        return made
    if made.low is None or made.form is Form.COLUMN:
        return replace(made, form=None)
    # Written as the numbers 0 and 1, a row may be one-hot. Truths are each the answer to a test of their own.
    made = settled(replace(made, independent=made.independent or made.levels is None))
    if made.form is not Form.FLAGS or not known_rows:
        return made
    if not all(isinstance(each, Const) for row in known_rows for each in row):
        return made
    ones = {sum(getattr(each, "value", 0) == 1 for each in row) for row in known_rows}
    form = Form.ONE_HOT if ones == {1} else Form.MULTI_HOT if max(ones) > 1 else Form.FLAGS
    return replace(made, form=form, low=0, high=None, classes=made.width, levels=None)


def _of_table(table: Table) -> Array:
    width = Const(len(table.columns)) if table.closed else table.shape.last
    fields = table.common(shape=table.shape.with_last(width) if table.shape.open else Shape((table.shape.rows, width)))
    if integer(width) == 1 and isinstance(only := next(iter(table.columns.values()), None), Labels):
        return replace(only, shape=fields["shape"], trail=Step(table.trail.site, "", (only.trail, table.trail), True))
    if table.flat and (size := integer(width)) and not table.shape.open:
        return Labels(**fields, form=Form.COLUMN if size == 1 else Form.COLUMNS)
    return Array(**fields)


def hull(call: Call, arrays: list[Array]) -> Array:
    """The values of several arrays together. Unlike a join of branches, their ranges add up."""
    joined = join_all(replace(each, blank=None) if isinstance(each, Labels) else each for each in arrays)
    assert isinstance(joined, Array)
    joined = replace(joined, codings=frozenset().union(*(array.codings for array in arrays)))
    labels = [array for array in arrays if isinstance(array, Labels)]
    if not isinstance(joined, Labels) or joined.form is None:
        return joined
    lows, highs = ([end for each in labels if (end := getattr(each, name)) is not None] for name in ("low", "high"))
    low, high = (min(lows) if len(lows) == len(labels) else None), (max(highs) if len(highs) == len(labels) else None)
    widest = next((each for each in labels if (each.low, each.high) == (low, high) and high is not None), None)
    levels = frozenset().union(*(each.levels or () for each in labels)) if all(each.levels for each in labels) else None
    classes = widest.classes if widest else Const(len(levels)) if levels else None
    if levels and widest and widest.levels != levels:
        classes = Const(len(levels))
    # Two files with as many words each need not have the same ones.
    if classes is None and len({(each.low, each.high) for each in labels}) == 1 and not joined.wording:
        classes = joined.classes
    complete = widest.complete if widest else joined.complete
    # A block of zeros that is joined to others is a class, and no longer a buffer.
    exact = all(each.exact or (each.blank is not None and each.low == each.high) for each in labels)
    made = replace(joined, low=low, high=high, levels=levels, classes=classes)
    return replace(made, exact=exact, complete=complete, blank=None)


def cast(array: Array, dtype: str | None) -> Array:
    if isinstance(array, Scores) and dtype and not dtype.startswith("float"):
        return Array(**array.common(dtype=dtype))
    if not isinstance(array, Labels) or dtype is None or dtype == array.dtype:
        return replace(array, dtype=dtype)
    lost = replace(array, dtype=dtype, low=None, high=None, levels=None, classes=None)
    if dtype == "str":
        return replace(lost, form=Form.COLUMN if array.is_ids else None)
    if dtype == "bool" and not array.is_rows:
        has_both = array.exact and (array.form is Form.COLUMN or (array.low == 0 and array.high != 0))
        return settled(
            replace(lost, form=Form.INDEX, low=0, high=1, exact=has_both, complete=has_both and array.complete)
        )
    if array.form is Form.TEXT and (numbers := as_numbers(array)):
        return replace(numbers, dtype=dtype)
    to_numbers = array.form is Form.TEXT or (array.form is Form.FRACTIONAL and not dtype.startswith("float"))
    if to_numbers or wraps_round(array, dtype):
        return replace(lost, form=Form.COLUMN if array.shape.is_column else None)
    return replace(array, dtype=dtype)


def wraps_round(labels: Labels, dtype: str | None) -> bool:
    """Whether some id is beyond what the type can hold."""
    low, high = _RANGES.get(dtype or "", (-math.inf, math.inf))
    return labels.form is Form.INDEX and not all(low <= end <= high for end in (labels.low or 0, labels.high or 0))


def as_numbers(labels: Labels) -> Labels | None:
    """Text whose every level is a run of digits."""
    if not labels.levels or not all(isinstance(level, str) and level.isdecimal() for level in labels.levels):
        return None
    levels = frozenset(int(str(level)) for level in labels.levels)
    made = replace(labels, form=Form.INDEX, levels=levels, low=min(levels), high=max(levels))
    return settled(replace(made, classes=Const(len(levels))))


def cast_to(array: Array, written: Value) -> Array:
    """Text that is cast to a type which is not known may have become numbers."""
    dtype = dtype_of(written)
    is_object = (written.name if isinstance(written, External) else text(written)) in _OBJECT_TYPES
    if dtype is None and not is_object and isinstance(array, Labels) and array.form is Form.TEXT:
        return Labels(**array.common(dtype=None))
    return cast(array, dtype)
