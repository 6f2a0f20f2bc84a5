"""A text file that the program takes apart itself, line by line. Each step is done to all the lines at once."""

from __future__ import annotations

import io
from collections.abc import Callable, Hashable
from copy import copy
from typing import Any

from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import CONTENT, FILE, Content, OpenFile, encoding_in, file_in, unread
from onehot_lint.libraries.python.settings import loaded
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.containers import Items, Seq, Slice, stream_of
from onehot_lint.values.scalars import MAX_CHOICES, Const, Scalar, flag, integer, text
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis, Step

MAX_BYTES = 2 << 20
PIECES, ROWS = "pieces of a file", "rows of a file"
_TAKEN = "<taken>"
"""In the memory of an open file or a reader: how many lines or rows are gone."""
_MOST_FIELDS = 16
_MOST_FAILURES = 1
"""A header is the one line that a working loop may skip when it cannot take it apart."""


class Pieces(Unknown):
    """Any one of a file's lines, or the same part of any. No fact that leaves here holds their text."""

    kinds = (PIECES, "unknown")  # type: ignore[assignment]

    def __init__(self, call: Call, source: Value, values: list[Any]) -> None:
        super().__init__(call.site, "text from a file", (source.trail,))
        self.trail.basis = max(self.trail.basis, Basis.READ)
        self.values, self.is_all = values, getattr(source, "is_all", True)
        self.truth = _agreed(set(map(bool, values)))

    def contains(self, constant: Hashable) -> bool | None:
        are_text = isinstance(constant, str) and set(map(type, self.values)) == {str}
        return _agreed({constant in value for value in self.values}) if are_text else None

    @property
    def is_exact(self) -> bool:
        return bool(self.is_all)

    def selected(self) -> Value:
        some = copy(self)
        some.is_all = False
        return some


class _Rows(Unknown):
    """A reader of the `csv` module."""

    kinds = (ROWS, "unknown")  # type: ignore[assignment]

    def __init__(self, call: Call, source: Value, rows: list[Any]) -> None:
        super().__init__(call.site, "the rows of a file", (source.trail,))
        self.rows = rows


def _agreed(answers: set[bool]) -> bool | None:
    return answers.pop() if len(answers) == 1 else None


def _text(call: Call, file: OpenFile) -> str:
    data = call.flow.project.access.content(file_in(call, file), MAX_BYTES)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding_in(file.encoding)).read()
    except (UnicodeError, LookupError):
        raise UnreadError("it is not in the encoding that the call expects") from None


def _left(call: Call, source: Value) -> list[Any]:
    """The lines of an open file, or the rows of a reader, that have not been taken."""
    taken = integer(source.trail.remembered().fields.get(_TAKEN, Const(0)))
    if taken is None or not isinstance(source, OpenFile | _Rows):
        raise UnreadError("it is not known how much of it is left")
    return (source.rows if isinstance(source, _Rows) else list(io.StringIO(_text(call, source))))[taken:]


def _any_of(call: Call, source: Value, values: list[Any]) -> Value:
    """Rows with a few fields each can be unpacked, and whole numbers are known as such."""
    types = set(map(type, values))
    if types == {int}:
        distinct, trail = frozenset(values), Step(call.site, "read here", (source.trail,))
        choices, is_all = distinct if len(distinct) <= MAX_CHOICES else None, getattr(source, "is_all", True)
        return resting_on(Scalar(int, min(distinct), max(distinct), choices, is_all, None, trail), Basis.READ)
    if types == {list} and len(lengths := set(map(len, values))) == 1 and 0 < lengths.pop() <= _MOST_FIELDS:
        fields = [_any_of(call, source, list(field)) for field in zip(*values, strict=True)]
        return _Fields("list", call.site, Items(fields))
    return Pieces(call, source, values)


class _Fields(Seq):
    """Those of any one row."""

    @property
    def is_exact(self) -> bool:
        return any(field.is_exact for field in self.parts())

    def selected(self) -> Value:
        return _Fields("list", self.trail.site, Items([field.selected() for field in self.parts()]))


def _listed(call: Call, source: Value, get: Callable[[], list[Any]]) -> Value:
    try:
        values = get()
    except UnreadError as error:
        return stream_of(call.site, unread(call, error, "a line of a file"), "list")
    count = resting_on(Const(len(values), call.site), Basis.READ) if len(values) > 1 else None
    return stream_of(call.site, _any_of(call, source, values), "list", count)


@library.method(FILE, "__iter__", "readlines")
@library.method(ROWS, "__iter__")
def each_line(call: Call) -> Value:
    return _listed(call, call.first, lambda: _left(call, call.first))


@library.method(FILE, "readline", "__next__", "seek")
@library.method(ROWS, "__next__")
def take_one(call: Call) -> Value:
    memory = call.first.trail.remembered()
    taken = integer(memory.fields.get(_TAKEN, Const(0)))
    is_counted = taken is not None and len(call.args) == 1 and not call.flow.repeating
    call.flow.heap.write(memory, _TAKEN, Const(taken + 1) if taken is not None and is_counted else call.unknown())
    return call.unknown("a line of a file")


@library.method(CONTENT, "splitlines", "split")
def split_content(call: Call) -> Value | None:
    content, separator = call.first, call.option(1, "sep", None) if call.name == "split" else Const(None)
    if not isinstance(content, Content) or not isinstance(separator, Const) or text(separator) == "":
        return None

    def parts() -> list[str]:
        whole = _text(call, content.file).strip() if content.is_stripped else _text(call, content.file)
        return whole.split(text(separator)) if call.name == "split" else whole.splitlines()

    return _listed(call, content, parts)


def _each(call: Call, pieces: Pieces, step: Callable[[Any], Any]) -> Value | None:
    values, failures = [], 0
    for value in pieces.values:
        try:
            values.append(step(value))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
            failures += 1
            if failures > _MOST_FAILURES:
                return None
    return _any_of(call, pieces, values) if values else None


@library.method(PIECES, "strip", "rstrip", "lstrip", "split", "rsplit", "lower", "__getitem__", "get")
def apply_to_each(call: Call) -> Value | None:
    pieces, given = call.first, [arg.value for arg in call.rest(1)]
    operands = [each.known if isinstance(each, Slice) else getattr(each, "value", each) for each in given]
    is_known = all(isinstance(each, Const) or (isinstance(each, Slice) and each.known) for each in given)
    if not isinstance(pieces, Pieces) or not is_known:
        return None
    return _each(call, pieces, lambda value: getattr(value, call.name)(*operands))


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
