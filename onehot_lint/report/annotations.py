"""What the formats share that a code host attaches to lines of a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from onehot_lint.findings import Finding, Sources, Span
from onehot_lint.report.text import prompt, relative


def file_rows(span: Span, sources: Sources) -> tuple[int, int]:
    """The first and last line in the file itself, which for a notebook is its JSON."""
    return sources.file_row(span, span.row), sources.file_row(span, span.end_row)


def in_cell(span: Span, sources: Sources) -> str:
    """Where a line of a notebook's JSON is for its author."""
    return f"cell {span.cell}, line {span.row}{prompt(span, sources)}: " if span.cell else ""


def fingerprinted(findings: Iterable[Finding], root: str | None) -> Iterator[tuple[Finding, str]]:
    """Each finding with a name that no other has, and that stays when its line moves."""
    occurrences: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        identity = relative(finding.span.path, root), finding.code, finding.fingerprint
        occurrences[identity] += 1
        yield finding, sha256(ascii((identity, occurrences[identity])).encode()).hexdigest()[:32]
