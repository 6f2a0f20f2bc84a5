"""Findings as a kernel prints them under a cell, each with its fix as a diff."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from onehot_lint.findings import Edit, Finding, Sources, Span, gravity
from onehot_lint.report import full
from onehot_lint.report.text import advice, inert


def render(findings: Sequence[Finding], sources: Sources, where: Callable[[Span], str]) -> str:
    lines = []
    for finding in sorted(findings, key=gravity):
        if finding.severity == "note":
            lines += ["", f"note[{finding.code}]: {inert(finding.message)} ({where(finding.span)})"]
            lines.append(f"  = help: {inert(advice(finding))}")
        else:
            lines += ["", *full.lines(finding, sources, False, where)]
        edits = sorted(finding.fix.edits if finding.fix else (), key=lambda edit: edit.span.order)
        for _, own in groupby(edits, lambda edit: edit.span[:2]):
            lines += _diff(list(own), sources, where)
    return "".join(f"{line}\n" for line in lines)


def _diff(edits: list[Edit], sources: Sources, where: Callable[[Span], str]) -> Iterator[str]:
    first = edits[0].span
    old = [sources.line(first, row) for row in range(first.row, edits[-1].span.end_row + 1)]
    new = list(old)
    for span, content in reversed(edits):
        start, end = span.row - first.row, span.end_row - first.row
        new[start : end + 1] = [new[start][: span.column - 1] + content + new[end][span.end_column - 1 :]]
    yield f"@@ {where(first)} @@"
    for line in list(difflib.unified_diff(old, "\n".join(new).split("\n"), n=0, lineterm=""))[2:]:
        if not line.startswith("@@"):
            yield inert(line.rstrip("\r").expandtabs(4))
