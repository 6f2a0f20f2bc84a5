"""A text file that the program takes apart itself, line by line. Each step is done to all the lines at once."""

from __future__ import annotations

import io
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from operator import methodcaller
from typing import Any

from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import (
    CONTENT,
    FILE,
    TAKEN,
    Content,
    OpenFile,
    encoding_in,
    file_in,
    lose_place,
    unread,
)
from onehot_lint.libraries.python.settings import loaded
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.containers import Slice, stream_of
from onehot_lint.values.scalars import MAX_CHOICES, Const, Scalar, flag, integer, text
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis, Site, Step

MAX_BYTES = 4 << 20
PIECES, ROWS = "pieces of a file", "rows of a file"
_MOST_FIELDS = 16
_SAMPLE = 4
_MOST_FAILURES = 1
"""A header is the one line that a working loop may skip when it cannot take it apart."""

Values = Callable[[], Iterable[Any]]


class _UnfitError(Exception):
    """A step fails on the lines."""


class Pieces(Unknown):
    """Any one of a file's lines, or the same part of any. They are gone through only for a number or a test."""

    kinds = (PIECES, "unknown")  # type: ignore[assignment]

    def __init__(self, site: Site, source: Value, values: Values, is_all: bool) -> None:
        super().__init__(site, "text from a file", (source.trail,))
        self.trail.basis = max(self.trail.basis, Basis.READ)
        self.values, self.is_all = values, is_all

    @cached_property
    def truth(self) -> bool | None:  # type: ignore[override]
        return self._agreed(bool)

    def contains(self, constant: Hashable) -> bool | None:
        return self._agreed(lambda value: constant in value)

    def _agreed(self, test: Callable[[Any], bool]) -> bool | None:
        with suppress(_UnfitError, TypeError, StopIteration):
            answers = map(test, self.values())
            first = next(answers)
            return None if (not first) in answers else first
        return None

    @property
    def is_exact(self) -> bool:
        return self.is_all

    def runs_through_file(self) -> bool:
        return self.is_all

    def selected(self) -> Value:
        return _any_of(self.trail.site, self, self.values, is_all=False) if self.is_all else self


class _Rows(Unknown):
    """A reader of the `csv` module."""

    kinds = (ROWS, "unknown")  # type: ignore[assignment]

    def __init__(self, call: Call, source: Value, rows: list[Any]) -> None:
        super().__init__(call.site, "the rows of a file", (source.trail,))
        self.rows, self.file, self.place = rows, source, lose_place(call, source)

    @property
    def is_in_step(self) -> bool:
        """A reader takes its lines late, so it misses those that the program has taken from the file since."""
        return self.file.trail.remembered().fields.get(TAKEN) is self.place


def _text(call: Call, file: Value, encoding: Value) -> str:
    data = call.flow.project.access.content(file_in(call, file), MAX_BYTES)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding_in(encoding)).read()
    except (UnicodeError, LookupError):
        raise UnreadError("it is not in the encoding that the call expects") from None


def _left(call: Call, source: Value) -> list[Any]:
    """The lines of an open file, or the rows of a reader, that have not been taken."""
    taken = integer(source.trail.remembered().fields.get(TAKEN, Const(0)))
    if taken is None or not (source.is_in_step if isinstance(source, _Rows) else isinstance(source, OpenFile)):
        raise UnreadError("it is not known how much of it is left")
    assert isinstance(source, OpenFile | _Rows)
    return (source.rows if isinstance(source, _Rows) else list(io.StringIO(_text(call, source.path, source.encoding))))[
        taken:
    ]


def _any_of(site: Site, source: Value, values: Values, is_all: bool = True) -> Value:
    """Whole numbers are known as such, and rows with a few fields can be unpacked."""
    try:
        sample = list(islice(values(), _SAMPLE))
        if set(map(type, sample)) == {int}:
            return _numbers(site, source, list(values()), is_all)
    except _UnfitError:
        return Unknown(site, "text from a file", (source.trail,))
    made = Pieces(site, source, values, is_all)
    width = len(sample[-1]) if sample and type(sample[-1]) is list else 0
    for at in range(width if width <= _MOST_FIELDS else 0):
        field = partial(_stepped, values, partial(_field, at, width))
        made.trail.remembered().fields[f"{{}}[{at}]"] = Pieces(site, made, field, is_all)
    return made


def _field(at: int, width: int, row: list[Any]) -> Any:
    if len(row) != width:
        raise ValueError
    return row[at]


def _numbers(site: Site, source: Value, numbers: list[Any], is_all: bool) -> Value:
    if set(map(type, numbers)) != {int}:
        raise _UnfitError
    distinct, trail = frozenset(numbers), Step(site, "read here", (source.trail,))
    choices = distinct if len(distinct) <= MAX_CHOICES else None
    return resting_on(Scalar(int, min(distinct), max(distinct), choices, is_all, None, trail), Basis.READ)


def _stepped(values: Values, step: Callable[[Any], Any]) -> Iterator[Any]:
    failures = 0
    for value in values():
        try:
            yield step(value)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            failures += 1
            if failures > _MOST_FAILURES:
                raise _UnfitError from None


def _listed(call: Call, source: Value, get: Callable[[], list[Any]]) -> Value:
    try:
        values = get()
    except UnreadError as error:
        return stream_of(call.site, unread(call, error, "a line of a file"), "list")
    count = resting_on(Const(len(values), call.site), Basis.READ) if len(values) > 1 else None
    return stream_of(call.site, _any_of(call.site, source, lambda: values), "list", count)


@library.method(FILE, "__iter__", "readlines")
@library.method(ROWS, "__iter__")
def each_line(call: Call) -> Value:
    lines = _listed(call, call.first, lambda: _left(call, call.first))
    lose_place(call, call.first)
    return lines


@library.method(FILE, "readline", "__next__", "seek")
@library.method(ROWS, "__next__")
def take_one(call: Call) -> Value:
    memory = call.first.trail.remembered()
    taken = integer(memory.fields.get(TAKEN, Const(0)))
    is_counted = taken is not None and len(call.args) == 1 and not call.flow.repeating
    call.flow.heap.write(memory, TAKEN, Const(taken + 1) if taken is not None and is_counted else call.unknown())
    return call.unknown("a line of a file")


@library.method(CONTENT, "splitlines", "split")
def split_content(call: Call) -> Value | None:
    content, separator = call.first, call.option(1, "sep", None) if call.name == "split" else Const(None)
    if not isinstance(content, Content) or not isinstance(separator, Const) or text(separator) == "":
        return None

    def parts() -> list[str]:
        whole = _text(call, content, content.file.encoding)
        whole = whole.strip() if content.is_stripped else whole
        return whole.split(text(separator)) if call.name == "split" else whole.splitlines()

    return _listed(call, content, parts)


def _each(call: Call, pieces: Pieces, step: Callable[[Any], Any]) -> Value:
    return _any_of(call.site, pieces, partial(_stepped, pieces.values, step), pieces.is_all)


@library.method(PIECES, "strip", "rstrip", "lstrip", "split", "rsplit", "lower", "__getitem__", "get")
def apply_to_each(call: Call) -> Value | None:
    pieces, given = call.first, [arg.value for arg in call.rest(1)]
    operands = [each.known if isinstance(each, Slice) else getattr(each, "value", each) for each in given]
    is_known = all(isinstance(each, Const) or (isinstance(each, Slice) and each.known) for each in given)
    if not isinstance(pieces, Pieces) or not is_known:
        return None
    return _each(call, pieces, methodcaller(call.name, *operands))


@library.method(PIECES, "__int__")
def as_integer(call: Call) -> Value | None:
    return _each(call, call.first, int) if isinstance(call.first, Pieces) else None


@library.function("json.loads")
def parse_json(call: Call) -> Value | None:
    import json

    if isinstance(call.first, Pieces):
        return _each(call, call.first, json.loads)
    return loaded(call, call.first, "JSON") if isinstance(call.first, Content) else None


@library.function("csv.reader", "csv.DictReader")
def csv_rows(call: Call) -> Value | None:
    import csv

    file, separator = call.first, text(call.option(None, "delimiter", ","))
    quote, trims = text(call.option(None, "quotechar", '"')), flag(call.option(None, "skipinitialspace", False))
    if not isinstance(file, OpenFile) or len(separator or "") != 1 or len(quote or "") != 1 or trims is None:
        return None
    try:
        read: Callable[..., Any] = csv.reader if call.short_name == "reader" else csv.DictReader
        return _Rows(
            call, file, list(read(_left(call, file), delimiter=separator, quotechar=quote, skipinitialspace=trims))
        )
    except (csv.Error, ValueError):
        return unread(call, UnreadError("it is not a well-formed table"))
    except UnreadError as error:
        return unread(call, error)
