"""Findings as the editor shows them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lsprotocol import types

from onehot_lint import api
from onehot_lint.findings import Finding, Related
from onehot_lint.report import summary
from onehot_lint.server.places import Places
from onehot_lint.server.session import Session

SOURCE = "onehot-lint"
_SEVERITIES = {
    "note": types.DiagnosticSeverity.Information,
    "warning": types.DiagnosticSeverity.Warning,
    "error": types.DiagnosticSeverity.Error,
}


class Shown(NamedTuple):
    finding: Finding
    uri: str
    diagnostic: types.Diagnostic


def of_file(session: Session, places: Places, path: str, is_quick: bool = False) -> Iterator[Shown]:
    """A finding that lies in a file which is not open is shown where its trail passes through this one."""
    for finding in session.findings(session.review(path, is_quick)):
        span, trail = finding.span, finding.related
        if span.path != path:
            home = session.snapshot.buffers.get(span.path)
            if home and home.is_code:
                continue
            span = next((each.span for each in reversed(trail) if each.span.path == path), span)
            trail = (Related(finding.span, finding.label or "reported here"), *trail)
        if span.path == path and (location := places.location(span)):
            located = ((places.location(each.span), each.message) for each in trail)
            diagnostic = types.Diagnostic(
                location.range,
                f"{finding.message}\nhelp: {finding.help}" if finding.help else finding.message,
                _SEVERITIES[finding.severity],
                finding.code,
                types.CodeDescription(_page(finding.code)),
                SOURCE,
                related_information=[types.DiagnosticRelatedInformation(at, note) for at, note in located if at],
            )
            yield Shown(finding, location.uri, diagnostic)


@cache
def _page(code: str) -> str:
    """The pages are part of the package, and so are right for this version and need no network."""
    (rule,) = api.describe_rules(code)
    path = Path(_pages().name, f"{rule.code}-{rule.name}.md")
    path.parent.mkdir(exist_ok=True)
    path.write_text(summary.explanation([rule]), encoding="utf-8")
    return path.as_uri()


@cache
def _pages() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="onehot-lint-rules-")
