"""The JSON of the command-line contract."""

from __future__ import annotations

import json
from typing import Any

from onehot_lint.findings import Finding, Report, Sources, Span
from onehot_lint.report.text import relative


def located(span: Span) -> dict[str, Any]:
    return {
        "filename": relative(span.path),
        "cell": span.cell,
        "location": {"row": span.row, "column": span.column},
        "end_location": {"row": span.end_row, "column": span.end_column},
    }


def _placed(span: Span, sources: Sources) -> dict[str, Any]:
    count = sources.execution_count(span)
    return located(span) | ({"execution_count": count} if count else {})


def render(report: Report) -> str:
    return json.dumps([_item(finding, report.sources) for finding in report.findings], indent=2) + "\n"


def _item(finding: Finding, sources: Sources) -> dict[str, Any]:
    fix = finding.fix and {
        "applicability": "safe" if finding.fix.safe else "unsafe",
        "message": finding.fix.message,
        "edits": [located(edit.span) | {"content": edit.content} for edit in finding.fix.edits],
    }
    texts = {key: getattr(finding, key) for key in ("code", "name", "severity", "message", "help")}
    related = [_placed(each.span, sources) | {"message": each.message} for each in finding.related]
    return texts | _placed(finding.span, sources) | {"related": related, "fix": fix}
