"""Read delimited text a piece at a time, and keep only a summary of each column."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from onehot_lint.inputs import UnreadError, columns
from onehot_lint.inputs.columns import Column

MAX_BYTES = 32 << 20
MAX_COLUMNS = 1_024
WIDE, EDGE = 64, 8
"""Of a table with more columns than the first, so many at each edge are read. The others are pixels or the like."""
BLANKS = r"\s+"
"""As a separator: any run of spaces and tabs."""
GAPS = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>", "N/A", "NA"}
    | {"NULL", "NaN", "None", "n/a", "nan", "null"}
)
"""What pandas takes for a missing value."""
COMPRESSED = (".gz", ".bz2", ".zip", ".xz", ".zst", ".tar")
_PIECE = 1 << 15
_MOST_REMEMBERED = 32
_remembered: dict[Hashable, Summary | str] = {}
_ROWS_AT_ONCE = 256
_QUOTED_SEPARATOR, _QUOTED_END = "\x1f", "\x1e"


class Layout(NamedTuple):
    """How a file is to be read. The defaults are those of `pandas.read_csv`."""

    separator: str = ","
    header: int | None = 0
    """The row that names the columns, among those that are not skipped or blank."""
    width: int | None = None
    """The number of columns, where the caller has named them."""
    skipped: int = 0
    rows: int | None = None
    encoding: str = "utf-8"
    quote: str | None = '"'
    comment: str | None = None
    trims: bool = False
    """Spaces after a separator are dropped."""
    decimal: str = "."
    gaps: frozenset[str] = GAPS
    as_text: frozenset[Hashable] | bool = False
    """The columns, by name or position, in which digits stay text."""


class Summary(NamedTuple):
    names: tuple[Hashable, ...]
    columns: tuple[Column, ...]


def checked(layout: Layout) -> Layout:
    """Its fields come from a program's arguments, which may be anything."""
    counts = (layout.header, layout.width, layout.skipped, layout.rows)
    marks = ("," if layout.separator == BLANKS else layout.separator, layout.decimal, layout.quote, layout.comment)
    given = [mark for mark in marks if mark is not None]
    are_counts = all(each is None or (type(each) is int and 0 <= each < 1 << 31) for each in counts)
    are_marks = all(isinstance(mark, str) and len(mark) == 1 and mark not in "\r\n" for mark in (*marks[:2], *given))
    if not (are_counts and are_marks and layout.separator not in marks[2:] and isinstance(layout.encoding, str)):
        raise UnreadError("the call lays it out in a way that is not modelled")
    return layout


def remembered(read: Callable[[bytes, Any], Summary], data: bytes, how: Hashable) -> Summary:
    """Many scripts read one table, and each may be analysed more than once."""
    key = read, len(data), hash(data), how
    if key not in _remembered:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        try:
            _remembered[key] = read(data, how)
        except UnreadError as error:
            _remembered[key] = str(error)
    if isinstance(found := _remembered[key], str):
        raise UnreadError(found)
    return found


def summarise(data: bytes, layout: Layout) -> Summary:
    try:
        encoding = "utf-8-sig" if layout.encoding.lower().replace("_", "-") in ("utf-8", "utf8") else layout.encoding
        return _summary(io.TextIOWrapper(io.BytesIO(data), encoding), layout)
    except (UnicodeError, LookupError):
        raise UnreadError("it is not in the encoding that the call expects") from None
    except csv.Error:
        raise UnreadError("it is not a well-formed table") from None


def _summary(stream: io.TextIOWrapper, layout: Layout) -> Summary:
    for line in islice(stream, layout.skipped):
        if layout.quote and line.count(layout.quote) % 2:
            raise csv.Error
    rows = _rows(stream, layout)
    first = next(islice(rows, layout.header or 0, None), None)
    if first is None:
        raise UnreadError("it has no rows")
    width = layout.width or len(first)
    if width > MAX_COLUMNS:
        raise UnreadError(f"it has more than {MAX_COLUMNS:,} columns")
    tally = _Tally(width)
    if layout.header is None:
        rows = chain([first], rows)
    if layout.rows is None:
        tally.add_rows(list(islice(rows, 1)))
        rows = _rows(_after_plain_pieces(stream, layout, tally), layout)
    rows = islice(rows, layout.rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        tally.add_rows(some)
    names = tuple(range(width)) if layout.header is None or layout.width else _names(first)
    return Summary(names, tuple(_column(tally, at, name, layout) for at, name in enumerate(names)))


class _Tally:
    """The distinct cells of each column, until there are too many. Of a wide table, only those at its edges."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.cells: list[set[str]] = [set() for _ in range(width)]
        self.open = [at for at in range(width) if width <= WIDE or not EDGE <= at < width - EDGE]

    @property
    def edges(self) -> tuple[int, int]:
        """How many of the first and of the last columns hold all those that are still tallied."""
        left = max((at + 1 for at in self.open if 2 * at < self.width), default=0)
        return left, max((self.width - at for at in self.open if 2 * at >= self.width), default=0)

    def add(self, cells: list[str], width: int) -> None:
        """Rows of some width, one after the other. They may lack all but their `edges`."""
        for at in self.open:
            self.cells[at].update(cells[at if 2 * at < self.width else at - self.width + width :: width])
        self.open = [at for at in self.open if len(self.cells[at]) <= columns.MAX_LEVELS]

    def add_rows(self, rows: list[list[str]]) -> None:
        lengths = set(map(len, rows))
        if max(lengths, default=0) > self.width:
            raise UnreadError("some row has more cells than there are columns")
        if lengths != {self.width}:
            rows = [row + [""] * (self.width - len(row)) for row in rows]
        self.add(list(chain.from_iterable(rows)), self.width)


def _after_plain_pieces(stream: io.TextIOWrapper, layout: Layout, tally: _Tally) -> Iterable[str]:
    """Tally a piece at a time with a few operations on its whole text, which is several times quicker than by rows.

    Gives the lines from the first piece that this does not suit.
    """
    separator, quote = layout.separator, layout.quote
    while piece := stream.read(_PIECE) + stream.readline():
        text: str | None = piece
        if quote and quote in piece:
            piece += "".join(_to_closing_quote(stream, quote)) if piece.count(quote) % 2 else ""
            text = (
                None if layout.trims or separator == BLANKS or tally.width == 1 else _unquoted(piece, separator, quote)
            )
        if text is None or (layout.comment and layout.comment in text):
            return chain(io.StringIO(piece), stream)
        if separator == BLANKS or tally.width == 1 or not _add_even_rows(text, separator, tally):
            tally.add_rows(list(_rows(io.StringIO(text), layout._replace(quote=None))))
    return ()


def _to_closing_quote(stream: io.TextIOWrapper, quote: str) -> Iterator[str]:
    for line in islice(stream, _ROWS_AT_ONCE):
        yield line
        if line.count(quote) % 2:
            return


def _unquoted(text: str, separator: str, quote: str) -> str | None:
    """With stand-ins for the separators and line ends within quotes. None if some quote does not start a cell."""
    parts = text.split(quote)
    outside, inside = quote.join(parts[::2]), quote.join(parts[1::2])
    starts = outside.count(separator + quote) + outside.count("\n" + quote) + outside.startswith(quote)
    doubled = parts[2:-1:2].count("") if starts < len(parts) // 2 else 0
    if len(parts) % 2 == 0 or starts + doubled != len(parts) // 2:
        return None
    if doubled:
        parts[2:-1:2] = [part or quote for part in parts[2:-1:2]]
    if separator in inside or "\n" in inside:
        parts[1::2] = inside.replace(separator, _QUOTED_SEPARATOR).replace("\n", _QUOTED_END).split(quote)
    return "".join(parts)


def _add_even_rows(text: str, separator: str, tally: _Tally) -> bool:
    """Gives whether every line has one cell for each column."""
    left, right = tally.edges
    if 3 * (left + right) < tally.width:
        lines = text.removesuffix("\n").split("\n")
        if is_even := set(map(str.count, lines, repeat(separator))) == {tally.width - 1}:
            edges = [line.split(separator, left)[:left] + line.rsplit(separator, right)[1:] for line in lines]
            tally.add(list(chain.from_iterable(edges)), left + right)
        return is_even
    # Each line's end stays on its last cell, which shows that no line is longer than another.
    cells = text.replace("\n", "\n" + separator).split(separator)
    rest = cells.pop()
    ends = "".join(cells[tally.width - 1 :: tally.width]).count("\n")
    if is_even := not rest and len(cells) == ends * tally.width and ends == text.count("\n"):
        tally.add(cells, tally.width)
    return is_even


def _rows(lines: Iterable[str], layout: Layout) -> Iterator[list[str]]:
    """Without the blank ones."""
    if layout.comment:
        lines = (_uncommented(line, layout) for line in lines)
    separator, trims = layout.separator, layout.trims
    if separator == BLANKS and layout.quote is None:
        return filter(None, map(str.split, lines))
    if separator == BLANKS:
        separator, trims, lines = " ", True, (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    quoting = csv.QUOTE_MINIMAL if layout.quote else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=separator, quotechar=layout.quote, quoting=quoting, skipinitialspace=trims)  # type: ignore[arg-type]
    return (row for row in reader if len(row) > 1 or (row and row[0].strip(" \t")))


def _uncommented(line: str, layout: Layout) -> str:
    kept, mark, _ = line.partition(layout.comment or "")
    if mark and layout.quote and layout.quote in kept:
        raise csv.Error
    return kept


def _names(header: list[str]) -> tuple[Hashable, ...]:
    names = [name or f"Unnamed: {at}" for at, name in enumerate(header)]
    if len(set(names)) < len(names):
        raise UnreadError("two of its columns have the same name")
    return tuple(names)


def _column(tally: _Tally, at: int, name: Hashable, layout: Layout) -> Column:
    cells = {cell.removesuffix("\n").lstrip(" " * layout.trims) for cell in tally.cells[at]}
    cells = {cell.replace(_QUOTED_SEPARATOR, layout.separator).replace(_QUOTED_END, "\n") for cell in cells}
    present = cells - layout.gaps
    if layout.decimal != ".":
        present = {cell.translate(str.maketrans("." + layout.decimal, layout.decimal + ".")) for cell in present}
    as_text = layout.as_text if isinstance(layout.as_text, bool) else not layout.as_text.isdisjoint((name, at))
    return columns.of_cells(present, len(present) < len(cells), at in tally.open, as_text)
