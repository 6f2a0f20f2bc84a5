"""Comments that say what some labels hold, such as `# onehot-lint: labels[1..5]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from onehot_lint.findings import Span
from onehot_lint.source import syntax
from onehot_lint.source.lexing import comments
from onehot_lint.source.suppression import DECLARATION

if TYPE_CHECKING:
    from onehot_lint.source.parsing import ParsedCell

_NUMBER = r"-?\d{1,9}"
_FORMS = re.compile(
    r"labels\s*\[\s*(?:(?P<names>[\w.]+(?:\s*,\s*[\w.]+)*)\s*:\s*)?"
    rf"(?:(?P<low>{_NUMBER})\s*\.\.\s*(?P<high>{_NUMBER})(?:\s*,\s*ignore\s*=\s*(?P<ignored>{_NUMBER}))?"
    r"|(?P<rows>one-hot|multi-hot)(?:\s+(?P<width>[1-9]\d{0,8}))?)\s*\]"
)


class Declaration(NamedTuple):
    span: Span
    rows: str | None
    """`one-hot` or `multi-hot`. None for class indices."""
    width: int | None
    low: int | None
    high: int | None
    ignored: int | None


class Declarations:
    def __init__(self, parsed: ParsedCell) -> None:
        self._parsed = parsed
        self.by_target: dict[int, Declaration] = {}
        self.problems: list[tuple[Span, str]] = []
        for comment in comments(parsed.cell.source):
            if start := DECLARATION.search(comment[0]):
                span = parsed.cell.span(comment.start() + start.start(), comment.end())
                if problem := self._add(_FORMS.match(comment[0], start.start("word")), span):
                    self.problems.append((span, problem))

    def _add(self, match: re.Match[str] | None, span: Span) -> str | None:
        if match is None:
            return "this declaration has none of the known forms"
        width, low, high, ignored = (
            int(match[part]) if match[part] else None for part in ("width", "low", "high", "ignored")
        )
        if low is not None and high is not None and low >= high:
            return "this declaration's range does not go upwards"
        targets, names = list(self._targets_on(span.row)), re.findall(r"[\w.]+", match["names"] or "")
        if not targets:
            return "this declaration is not on an assignment or a `for` line"
        if absent := [name for name in names if name not in map(syntax.dotted, targets)]:
            return f"this declaration names `{absent[0]}`, which its line does not assign"
        if not names and len(targets) > 2:
            return "this declaration does not say which of the line's variables it is for"
        for target in [each for each in targets if syntax.dotted(each) in names] or targets[-1:]:
            self.by_target[id(target)] = Declaration(span, match["rows"], width, low, high, ignored)
        return None

    def _targets_on(self, row: int) -> Iterator[cst.CSTNode]:
        parsed = self._parsed
        for node in syntax.walk(parsed.tree):
            if isinstance(node, cst.Assign | cst.For) or (isinstance(node, cst.AnnAssign) and node.value):
                span = parsed.cell.span(*parsed.positions.statement_range(node))
                if span.row <= row <= span.end_row:
                    yield from syntax.leaves(node.targets[-1].target if isinstance(node, cst.Assign) else node.target)
