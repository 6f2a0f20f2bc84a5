"""A settings file in the guise of parsed source, so that a site can lie in it and a fix can edit one of its values."""

from __future__ import annotations

import math
import re

import libcst as cst

from onehot_lint.source.document import Cell, Document
from onehot_lint.source.parsing import ParsedCell, ParsedFile
from onehot_lint.source.positions import Positions

_DOTTED = re.compile(r"(?:[A-Za-z_]\w*\.)+[A-Za-z_]\w*", re.ASCII)


class _Places(Positions):
    """Each value stands alone, as if it were a statement."""

    def __init__(self, tree: cst.Module) -> None:
        self._tree = tree
        self.ranges = {id(tree): (0, 0)}

    def of(self, node: cst.CSTNode) -> tuple[int, int]:
        return self.ranges[id(node)]

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._tree


class SettingsCell(ParsedCell):
    is_settings = True

    def __init__(self, cell: Cell) -> None:
        super().__init__(Cell(cell.path, None, ""))
        self.cell, self._parsed_text = cell, cell.text
        self._places = self.positions = _Places(self.tree)
        self._nodes: dict[tuple[int, bool], cst.BaseExpression] = {}

    def literal(self, value: object, start: int, end: int) -> cst.CSTNode:
        """The tree itself stands for a value whose place is not known."""
        if start == end:
            return self.tree
        if (start, False) not in self._nodes:
            # INI has only text, in which a number is edited as a number.
            is_number = isinstance(value, str) and re.fullmatch("[1-9][0-9]{0,8}", self.cell.text[start:end])
            node = self._nodes[start, False] = _literal(int(str(value)) if is_number else value)
            self._places.ranges[id(node)] = start, end
        return self._nodes[start, False]

    def name(self, dotted: str, start: int, end: int) -> cst.CSTNode:
        """For text that names a class or a function. It is no literal, so only a full name's last part is edited."""
        if start == end:
            return self.tree
        if (start, True) not in self._nodes:
            last = dotted.rpartition(".")[2]
            node = self._nodes[start, True] = cst.parse_expression("_._" if _DOTTED.fullmatch(dotted) else "...")
            if isinstance(node, cst.Attribute):
                node = self._nodes[start, True] = node.with_changes(attr=cst.Name(last))
                at = self.cell.text.rindex(last, start, end)
                self._places.ranges[id(node.attr)] = at, at + len(last)
            self._places.ranges[id(node)] = start, end
        return self._nodes[start, True]


def _literal(value: object) -> cst.BaseExpression:
    if isinstance(value, str):
        return cst.SimpleString(repr(value))
    if value is None or isinstance(value, bool):
        return cst.Name(str(value))
    if not isinstance(value, int | float) or not 0 <= value < math.inf or str(value) == "-0.0":
        return cst.Ellipsis()
    return cst.Integer(str(value)) if isinstance(value, int) else cst.Float(repr(value))


class SettingsFile(ParsedFile):
    def __init__(self, document: Document) -> None:
        self.document, self.path, self.code, self.marks = document, document.path, "", 0
        self.cell = SettingsCell(document.cells[None])
        self.cells = [self.cell]
