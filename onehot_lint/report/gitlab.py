"""A GitLab Code Quality report."""

from __future__ import annotations

import json
import os

from onehot_lint.findings import Report
from onehot_lint.report.annotations import file_rows, fingerprinted, in_cell
from onehot_lint.report.text import inert, relative

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render(report: Report) -> str:
    items, root = [], os.environ.get("CI_PROJECT_DIR")
    for finding, fingerprint in fingerprinted(report.findings, root):
        span = finding.span
        first, last = file_rows(span, report.sources)
        items.append(
            {
                "description": f"{finding.code}: {in_cell(span, report.sources)}{inert(finding.message)}",
                "check_name": finding.name,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[finding.severity],
                "location": {"path": relative(span.path, root), "lines": {"begin": first, "end": last}},
            }
        )
    return json.dumps(items, indent=2) + "\n"
