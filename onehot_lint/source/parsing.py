"""Parse each cell of a document with libcst."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.source import diagnosis, limits, magics, notebook, syntax
from onehot_lint.source.document import Cell, Document, UnreadableError
from onehot_lint.source.lexing import STRING_OR_COMMENT, code_only, comments_blanked
from onehot_lint.source.positions import Positions
from onehot_lint.source.suppression import DECLARATION, MARKER

if TYPE_CHECKING:
    from onehot_lint.source.declarations import Declarations

_INDENTED = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?[\r\n])*[ \t]+[^\s#]")
_STRING_OR_INDENT = re.compile(rf"{STRING_OR_COMMENT.pattern}|^[ \t]+", re.MULTILINE)
_STRING_OR_REFUSED = re.compile(
    rf"{STRING_OR_COMMENT.pattern}|\b(?P<keyword>[a-z]{{2,6}})(?=\.\d)|\b(?P<t>(?i:tr?|rt))(?=['\"])"
)
_OPENER = "if 1:\n"
_REFUSALS = (cst.ParserSyntaxError, cst.CSTLogicError, SyntaxError, UnicodeError)


def _evenly_indented(text: str) -> str:
    """Python compares the widths of indents and libcst their text, so only Python takes a mix of spaces and tabs."""
    if ("\t " not in text and " \t" not in text) or not diagnosis.is_valid(text):
        return text
    return _STRING_OR_INDENT.sub(lambda match: match[0].expandtabs() if match[0].isspace() else match[0], text)


def _respelt(text: str) -> str:
    """Python takes `a if b else.5` and `t"a" t"b"`. libcst wants a blank in the one, and f-strings in the other."""

    def respelt(match: re.Match[str]) -> str:
        return f"{match[0]} " if match["keyword"] else match[0].lower().replace("t", "f") if match["t"] else match[0]

    return _STRING_OR_REFUSED.sub(respelt, text)


def _declarations(parsed: ParsedCell) -> Declarations | None:
    from onehot_lint.source.declarations import Declarations

    return Declarations(parsed) if DECLARATION.search(parsed.cell.text) else None


class ParsedCell:
    """A cell with its tree. A cell that does not parse has an empty tree and a `problem`."""

    is_settings = False
    written_to: ParsedFile | None = None
    """For the body of a `%%writefile` cell: the module that it is part of."""

    def __init__(self, cell: Cell, host: tuple[ParsedCell, cst.CSTNode] | None = None) -> None:
        self.cell = cell
        self.host = host
        """For code held in a string, such as the body of an exported cell magic: where that string is."""
        self.problem: UnreadableError | None = None
        self.tree = cst.Module(body=[])
        self._parsed_text, self._shift, self._has_comments = cell.source, 0, False
        self._summaries: dict[int, syntax.Summary] = {}
        if cell.text and not (cell.number and magics.is_foreign(cell.text)):
            self._try_to_parse()
        self.declared = _declarations(self) if MARKER in cell.text and self.tree.body else None

    def _try_to_parse(self) -> None:
        try:
            self._parse()
        except UnreadableError as problem:
            self.problem = problem.with_traceback(None)

    def _parse(self) -> None:
        limits.check(self.cell.source)
        try:
            self.tree = cst.parse_module(code_only(self.cell.source))
        except _REFUSALS:
            # Since Python 3.12, what looks like a comment may be within the nested quotes of an f-string.
            self._has_comments = True
            masked = magics.mask(self.cell.source)
            opener = _OPENER if self.cell.number and _INDENTED.match(masked) else ""
            self._parsed_text, self._shift = opener + masked, len(opener)
            try:
                self.tree = cst.parse_module(_respelt(_evenly_indented(self._parsed_text)))
            except _REFUSALS as error:
                raise diagnosis.explain(self._parsed_text, error, opener.count("\n")) from None

    @cached_property
    def positions(self) -> Positions:
        text = self._parsed_text if self._has_comments else comments_blanked(self._parsed_text)
        return Positions(self.tree, text, self._shift)

    @cached_property
    def has_generators(self) -> bool:
        return "yield" in self.cell.text

    def is_masked(self, start: int, end: int) -> bool:
        """Whether the tree holds a stand-in, not the user's text, between these offsets."""
        return self._parsed_text[start + self._shift : end + self._shift] != self.cell.text[start:end]

    def summary(self, node: cst.CSTNode) -> syntax.Summary:
        found = self._summaries.get(id(node))
        if found is None:
            found = self._summaries[id(node)] = syntax.Summary(node)
        return found


@lru_cache(notebook.MAX_HISTORY)
def _remembered(path: str, number: int | None, text: str) -> ParsedCell:
    """A kernel's record is checked again each time that it gains a cell."""
    return ParsedCell(Cell(path, number, text))


class ParsedFile:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.code = document.code
        self.marks = limits.marks(self.code)
        if not document.is_notebook and len(self.code) > limits.MAX_MARKS:
            # These limits say more exactly what is wrong.
            limits.check(self.code)
        limits.check_whole(self.code)
        self.cells = [
            _remembered(cell.path, cell.number, cell.text) if document.is_history else ParsedCell(cell)
            for cell in document.cells.values()
        ]
