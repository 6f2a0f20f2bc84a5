"""Workflow commands that GitHub shows as annotations, and a job summary."""

from __future__ import annotations

import os
import re

from onehot_lint.findings import Finding, Report, Sources, gravity
from onehot_lint.report.annotations import file_rows
from onehot_lint.report.text import advice, inert, place, prompt, relative

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_LONGEST_SUMMARY = 900_000
"""GitHub drops a step's summary above 1 MiB."""


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return inert(_escape(text)).replace(":", "%3A").replace(",", "%2C")


def _worst_first(report: Report) -> list[Finding]:
    """GitHub shows only ten annotations of each kind."""
    return sorted(report.findings, key=gravity, reverse=True)


def render(report: Report) -> str:
    return "".join(_annotation(finding, report.sources) for finding in _worst_first(report))


def _annotation(finding: Finding, sources: Sources) -> str:
    span = finding.span
    first, last = file_rows(span, sources)
    properties = {
        "title": f"onehot-lint {finding.code} ({finding.name})",
        "file": relative(span.path, os.environ.get("GITHUB_WORKSPACE")),
        "line": first,
        "endLine": last,
    }
    if first == last and span.cell is None:
        properties |= {"col": span.column, "endColumn": span.end_column}
    telling = (each for each in finding.related if not each.is_incidental)
    story = [
        f"{place(span)}{prompt(span, sources)}: {finding.code} {finding.message}",
        *(f"{place(each.span)}{prompt(each.span, sources)}: {each.message}" for each in telling),
        f"help: {advice(finding)}",
    ]
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    message = _escape("\n".join(map(inert, story)))
    return f"::{_COMMANDS[finding.severity]} {listed}::{message}\n"


def summary(report: Report, closing_line: str) -> str:
    """Markdown with every finding."""
    text = f"### onehot-lint\n\n{_literal(closing_line)}\n\n"
    if report.findings:
        text += "| Severity | Rule | Place | Message |\n|---|---|---|---|\n"
    for shown, finding in enumerate(_worst_first(report)):
        if len(text) > _LONGEST_SUMMARY:
            return f"{text}\nThe other {len(report.findings) - shown:,} are in the log.\n"
        cells = (
            finding.severity,
            f"{finding.code} {finding.name}",
            _literal(place(finding.span)),
            _literal(finding.message),
        )
        text += f"| {' | '.join(cells)} |\n"
    return text


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$@#!:]", lambda match: f"&#{ord(match[0])};", inert(text))
