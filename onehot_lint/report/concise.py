"""One line a finding."""

from __future__ import annotations

from onehot_lint.findings import Finding, Report, Sources
from onehot_lint.report.text import inert, paint, place, prompt


def render(report: Report, colour: bool = False) -> str:
    return "".join(line(finding, report.sources, colour) for finding in report.findings)


def line(finding: Finding, sources: Sources, colour: bool) -> str:
    kind = paint(f"{finding.severity}[{finding.code}]", finding.severity, colour)
    fixable = " [*]" if finding.fix and finding.fix.safe else ""
    message = inert(finding.message) + prompt(finding.span, sources)
    return f"{paint(place(finding.span), 'bold', colour)}: {kind}{fixable} {message}\n"
