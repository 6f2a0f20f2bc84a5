"""Comments that hide findings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from onehot_lint import codes
from onehot_lint.findings import Span
from onehot_lint.source import magics
from onehot_lint.source.document import Cell
from onehot_lint.source.lexing import comments

MARKER = "onehot-lint:"

_OWN = re.compile(rf"#\s*{MARKER}\s*ignore(?P<file>-file)?(?![\w-])(?:\s*\[(?P<rules>[^\]#]*)\])?(?P<reason>[^#]*)")
DECLARATION = re.compile(rf"#\s*{MARKER}\s*(?P<word>(?i:labels?))\b")
_NOQA = re.compile(r"#\s*noqa\s*:\s*(?P<rules>[A-Z]+\d+(?:[,\s]+[A-Z]+\d+)*)", re.IGNORECASE)


class Suppression(NamedTuple):
    span: Span
    selectors: tuple[str, ...]
    whole_file: bool
    own: bool
    """Ours, not a `noqa` that other linters share."""
    reason: str = ""

    def hides(self, code: str) -> bool:
        return any(code in codes.matching(selector) for selector in self.selectors)


def suppressions(cell: Cell) -> Iterator[Suppression]:
    may_have_some = MARKER in cell.text or "noqa" in cell.text.lower()
    if not may_have_some or (cell.number and not magics.holds_python(cell.text)):
        return
    for comment in comments(cell.source):
        for pattern in (_OWN, _NOQA):
            for match in pattern.finditer(cell.source, *comment.span()):
                own = pattern is _OWN
                named = tuple(re.findall(r"[^,\s]+", match["rules"] or ""))
                if own or any(map(codes.matching, named)):
                    reason = match["reason"].strip().lstrip("-:;,\u2013\u2014 ") if own else ""
                    yield Suppression(cell.span(*match.span()), named, own and bool(match["file"]), own, reason)
