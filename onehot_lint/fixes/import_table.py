"""The top-level imports of a file, and how often the rest of it mentions each name."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from onehot_lint.source.parsing import ParsedCell, ParsedFile
from onehot_lint.source.syntax import dotted
from onehot_lint.values.trail import Site

_FIRST_NAME = re.compile(r"(?<![\w.])\w+")


def mentions(text: str) -> Counter[str]:
    """By text, not by syntax, so that a name in a magic, a string or a comment keeps its import."""
    return Counter(_FIRST_NAME.findall(text))


def bound_by(alias: cst.ImportAlias) -> str:
    return dotted(alias.asname.name if alias.asname else alias.name).partition(".")[0]


class Statement(NamedTuple):
    parsed: ParsedCell
    node: cst.Import | cst.ImportFrom
    aliases: tuple[cst.ImportAlias, ...]
    """Empty for a star."""
    module: str

    def precedes(self, site: Site) -> bool:
        parsed = site.frame.parsed
        if self.parsed is not parsed:
            return (self.parsed.cell.number or 0) < (parsed.cell.number or 0)
        return parsed.positions.of(self.node) < parsed.positions.of(site.node)


class ImportTable:
    def __init__(self, file: ParsedFile) -> None:
        self.file = file
        self.statements = [
            _statement(parsed, small)
            for parsed in file.cells
            for line in parsed.tree.body
            if isinstance(line, cst.SimpleStatementLine)
            for small in line.body
            if isinstance(small, cst.Import | cst.ImportFrom)
        ]
        self.binding: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            for name in dict.fromkeys(map(bound_by, statement.aliases)):
                self.binding[name].append(statement)

    @cached_property
    def mentions_elsewhere(self) -> Counter[str]:
        counts = mentions(self.file.document.code)
        for parsed, node, _, _ in self.statements:
            counts.subtract(mentions(parsed.cell.text[slice(*parsed.positions.of(node))]))
        return counts

    def unparsed_alias(self, package: str, site: Site) -> str | None:
        """The name under which an earlier cell that does not parse imports a package, if other cells count on it."""
        number, pattern = site.frame.parsed.cell.number or 0, rf"^import +{package}(?: +as +(\w+)|(?![\w.]))"
        broken = (each.cell.text for each in self.file.cells if each.problem and (each.cell.number or 0) < number)
        names = (alias or package for text in broken for alias in re.findall(pattern, text, re.MULTILINE))
        return next((name for name in names if self._reads_anywhere(name) and not self.binds_anywhere(name)), None)

    def _reads_anywhere(self, name: str) -> bool:
        return any(name in parsed.summary(parsed.tree).mentioned for parsed in self.file.cells)

    def binds_anywhere(self, name: str) -> bool:
        return any(name in parsed.summary(parsed.tree).bound for parsed in self.file.cells)


def _statement(parsed: ParsedCell, node: cst.Import | cst.ImportFrom) -> Statement:
    aliases = () if isinstance(node.names, cst.ImportStar) else tuple(node.names)
    module = dotted(aliases[0].name) if isinstance(node, cst.Import) else "." * len(node.relative) + dotted(node.module)
    return Statement(parsed, node, aliases, module)
