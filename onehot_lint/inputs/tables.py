"""Read delimited text a piece at a time, and keep only a summary of each column."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple, TextIO

from onehot_lint.inputs import UnreadError, columns
from onehot_lint.inputs.columns import Column
from onehot_lint.inputs.quoting import LEFT_OUT, RESERVED, Quoting, only

MAX_BYTES = 128 << 20
MAX_ROW = 1 << 20
"""In characters."""
MAX_COLUMNS = 1_024
BLANKS = r"\s+"
"""As a separator: any run of spaces and tabs."""
GAPS = frozenset(
    {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>", "N/A", "NA"}
    | {"NULL", "NaN", "None", "n/a", "nan", "null"}
)
"""What pandas takes for a missing value."""
COMPRESSED = (".gz", ".bz2", ".zip", ".xz", ".zst", ".tar")
_MALFORMED = "it is not a well-formed table"
_PIECE, _GLANCE, _SHORT_LINE = 1 << 16, 1 << 11, 16
_MOST_PADDING = 4 * _PIECE
"""In cells for one piece. Without it, the work on rows that are far too short would not be bounded by their size."""
_ROW_END = "\0"
_MARKS = frozenset(map(chr, range(128))).difference("\r\n", _ROW_END, RESERVED)


class Layout(NamedTuple):
    """How a file is to be read. The defaults are those of `pandas.read_csv`."""

    separator: str = ","
    header: int | None = 0
    """The row that names the columns, among those that are not skipped or blank."""
    width: int | None = None
    """The number of columns, where the caller has named them."""
    skipped: int = 0
    rows: int | None = None
    quote: str | None = '"'
    comment: str | None = None
    trims: bool = False
    """Spaces after a separator are dropped."""
    decimal: str = "."
    gaps: frozenset[str] = GAPS
    as_text: frozenset[Hashable] | bool = False
    """The columns, by name or position, in which digits stay text."""
    wanted: frozenset[int] | None = None
    """The positions of the columns to read, if not all."""


class Summary(NamedTuple):
    names: tuple[Hashable, ...]
    columns: tuple[Column, ...]


def checked(layout: Layout) -> Layout:
    """Its fields come from a program's arguments, which may be anything."""
    counts = (layout.header, layout.width, layout.skipped, layout.rows)
    marks = ("," if layout.separator == BLANKS else layout.separator, layout.decimal, layout.quote, layout.comment)
    given = [mark for mark in marks if mark is not None]
    are_counts = all(each is None or (type(each) is int and 0 <= each < 1 << 31) for each in counts)
    are_marks = all(isinstance(mark, str) and mark in _MARKS for mark in (*marks[:2], *given))
    spaces = " \t" if layout.separator == BLANKS else " " * layout.trims
    roles = [layout.separator, *spaces, *filter(None, marks[2:])]
    if not (are_counts and are_marks and len(set(roles)) == len(roles)):
        raise UnreadError("the call lays it out in a way that is not modelled")
    return layout


def summarise(stream: TextIO, layout: Layout) -> Summary:
    for _ in range(layout.skipped):
        if not (line := _line(stream)):
            break
        if layout.quote and line.count(layout.quote) % 2:
            raise UnreadError(_MALFORMED)
    separators, trims = (" \t", False) if layout.separator == BLANKS else (layout.separator, layout.trims)
    quoting = Quoting(separators, layout.quote or "", layout.comment or "", trims)
    tally, rest = _Tally(layout, quoting), ""
    for lines in pieces(stream):
        rest = tally.add(rest + lines)
        if tally.is_done or len(rest) > MAX_ROW:
            break
    if rest and not tally.is_done:
        raise UnreadError(_MALFORMED)
    return tally.summary()


def pieces(stream: TextIO) -> Iterator[str]:
    """Whole lines, each with its end."""
    while lines := stream.read(_PIECE) + _line(stream):
        yield lines if lines.endswith("\n") else lines + "\n"


def _line(stream: TextIO) -> str:
    if len(line := stream.readline(MAX_ROW + 1)) > MAX_ROW:
        raise UnreadError(f"some row is longer than {MAX_ROW:,} characters")
    return line


class _Tally:
    """The distinct cells of each column as they are written, until there are too many.

    No Python code runs for each cell: a piece of text is split as a whole, and a column is a slice of its cells.
    """

    def __init__(self, layout: Layout, quoting: Quoting) -> None:
        self._layout, self._quoting = layout, quoting
        self._separator = None if layout.separator == BLANKS else layout.separator
        self._rows_above, self._rows_left = layout.header or 0, layout.rows
        self._names: tuple[Hashable, ...] = ()
        self._cells: list[set[str]] = []
        self._room: dict[int, int] = {}
        """For each column that is still tallied, how many more characters it may hold."""
        self._known: dict[str, str] = {}
        """The quoted cells that were met, by their text."""

    @property
    def is_done(self) -> bool:
        return bool(self._names) and self._rows_left == 0

    def add(self, lines: str) -> str:
        """Gives the start of a row that goes on in the next lines."""
        if self._quoting.is_plain(lines):
            self._add_rows(lines)
            return ""
        quick = self._quoting.abridged(lines, self._known) if self._names else None
        if quick and self._add_rows(quick[0], is_abridged=True):
            return quick[1]
        rows, rest = self._quoting.masked(lines)
        self._add_rows(rows)
        return rest

    def _add_rows(self, text: str, is_abridged: bool = False) -> bool:
        """Adds nothing, and says so, if a column that is tallied has a cell that was left out."""
        cells, step = self._split(text) if self._names else self._start(text)
        sliced = ((at, cells[at::step], self._cells[at]) for at in self._room)
        found = {at: set(column) - seen for at, column, seen in sliced if not seen.issuperset(column)}
        if is_abridged and any(LEFT_OUT in cell for new in found.values() for cell in new):
            return False
        for at, new in found.items():
            self._cells[at] |= new
            self._room[at] -= sum(map(len, new))
            if self._room[at] < 0 or len(self._cells[at]) > columns.MAX_LEVELS:
                self._close(at)
            elif self._layout.quote and self._layout.quote in "".join(new):
                self._known |= self._quoting.by_text(new)
        if self._rows_left is not None:
            self._rows_left -= len(cells) // step
        return True

    def _close(self, at: int) -> None:
        del self._room[at]
        self._known = {text: cell for text, cell in self._known.items() if cell not in self._cells[at]}

    def _start(self, text: str) -> tuple[list[str], int]:
        """The cells below the header."""
        layout, rows = self._layout, self._rows(text)
        rows, self._rows_above = rows[self._rows_above :], max(self._rows_above - len(rows), 0)
        if not rows:
            return [], 1
        width = layout.width or len(rows[0])
        if width > MAX_COLUMNS:
            raise UnreadError(f"it has more than {MAX_COLUMNS:,} columns")
        is_numbered = layout.header is None or layout.width
        self._names = tuple(range(width)) if is_numbered else _names(list(map(self._quoting.value, rows[0])))
        self._cells = [set() for _ in range(width)]
        self._room = {at: columns.MAX_TEXT for at in range(width) if layout.wanted is None or at in layout.wanted}
        return self._padded(rows[layout.header is not None :])

    def _split(self, text: str) -> tuple[list[str], int]:
        """All the cells, and how many places each row takes among them."""
        # `csv.writer` leaves a blank line after each row on Windows.
        text = text.replace("\n\n", "\n").lstrip("\n") if "\n\n" in text[:_GLANCE] else text
        width = len(self._names)
        # In one column a blank line passes for a row, and must not be counted as one.
        is_counted = self._rows_left is not None and (width == 1 or text.count("\n") > self._rows_left)
        even = None if is_counted else _even_cells(text, self._separator, width)
        return even or self._padded(self._rows(text))

    def _rows(self, text: str) -> list[list[str]]:
        """Without the blank ones."""
        blanks = self._separator and " \t".replace(self._separator, "")
        return [line.split(self._separator) for line in text.split("\n") if line.strip(blanks)]

    def _padded(self, rows: list[list[str]]) -> tuple[list[str], int]:
        rows, width = rows[: self._rows_left], len(self._names)
        if max(map(len, rows), default=0) > width:
            raise UnreadError("some row has more cells than there are columns")
        if len(rows) * width > _MOST_PADDING + sum(map(len, rows)):
            raise UnreadError("its rows have far fewer cells than there are columns")
        cells, gaps = [], [""] * width
        for row in rows:
            cells += row if len(row) == width else row + gaps[len(row) :]
        return cells, width

    def summary(self) -> Summary:
        if not self._names:
            raise UnreadError("it has no rows")
        return Summary(self._names, tuple(self._column(at, name) for at, name in enumerate(self._names)))

    def _column(self, at: int, name: Hashable) -> Column:
        layout, written = self._layout, self._cells[at]
        if len(self._names) == 1:
            # Here a blank line has passed for a row.
            written = {cell for cell in written if cell.strip(" \t")}
        cells = self._quoting.values(written)
        present = cells - layout.gaps
        if layout.decimal != ".":
            present = {cell.translate(str.maketrans("." + layout.decimal, layout.decimal + ".")) for cell in present}
        as_text = layout.as_text if isinstance(layout.as_text, bool) else not layout.as_text.isdisjoint((name, at))
        return columns.of_cells(present, len(present) < len(cells), at in self._room, as_text)


def _even_cells(text: str, separator: str | None, width: int) -> tuple[list[str], int] | None:
    """None unless each line has one cell for each column. That is checked by the character or by the line."""
    if separator and text.find("\n") < _SHORT_LINE:
        marks, row = only(separator + "\n", text), (separator * (width - 1) + "\n").encode()
        is_even = bool(text) and marks == row * (len(marks) // width)
        return (text[:-1].replace("\n", separator).split(separator), width) if is_even else None
    around = separator or " "
    marked = text.replace("\n", around + _ROW_END + around)
    cells, count = marked.split(separator), (len(marked) - len(text)) // 2
    if separator:
        cells.pop()
    is_even = len(cells) == count * (width + 1) and cells[width :: width + 1].count(_ROW_END) == count
    return (cells, width + 1) if is_even else None


def _names(header: list[str]) -> tuple[Hashable, ...]:
    names = [name or f"Unnamed: {at}" for at, name in enumerate(header)]
    if len(set(names)) < len(names):
        raise UnreadError("two of its columns have the same name")
    return tuple(names)
