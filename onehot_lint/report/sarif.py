"""SARIF 2.1.0, within the subset that GitHub's code scanning reads."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from onehot_lint.findings import Failure, Finding, Report, RuleDescription, Sources, Span
from onehot_lint.report.annotations import file_rows, fingerprinted, in_cell
from onehot_lint.report.text import advice, inert, relative

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LONGEST_DESCRIPTION = 1_024


def render(report: Report, rules: Sequence[RuleDescription], version: str) -> str:
    notifications = [_notification(failure) for failure in report.failures]
    run = {
        "tool": {"driver": {"name": "onehot-lint", "version": version, "rules": [_rule(rule) for rule in rules]}},
        "invocations": [{"executionSuccessful": not notifications, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(*each, report.sources) for each in fingerprinted(report.findings, _root())],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: RuleDescription) -> dict[str, Any]:
    why = rule.text.partition("## Why is this bad?")[2].strip().partition("\n\n")[0]
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": " ".join(f"{rule.summary} {why}".split())[:_LONGEST_DESCRIPTION]},
        "help": {"text": rule.text, "markdown": rule.text},
        "properties": {"precision": "high"},
    }


def _literal(text: str) -> str:
    """Braces would be placeholders, and brackets links."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", inert(text)).replace("{", "{{").replace("}", "}}")


def _root() -> str:
    return os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or os.getcwd())


def _artifact(path: str) -> dict[str, Any]:
    return {"artifactLocation": {"uri": quote(os.fsencode(relative(os.path.realpath(path), _root())))}}


def _location(span: Span, sources: Sources) -> dict[str, Any]:
    first, last = file_rows(span, sources)
    # GitHub requires columns, and those of a cell mean nothing in the notebook's JSON.
    start, end = (span.column, span.end_column) if span.cell is None else (1, 2)
    region = {"startLine": first, "startColumn": start, "endLine": last, "endColumn": end}
    return {"physicalLocation": _artifact(span.path) | {"region": region}}


def _notification(failure: Failure) -> dict[str, Any]:
    location = {"physicalLocation": _artifact(failure.path)}
    return {"level": "error", "message": {"text": _literal(failure.message)}, "locations": [location]}


def _result(finding: Finding, fingerprint: str, sources: Sources) -> dict[str, Any]:
    sentences = [_literal(in_cell(finding.span, sources) + finding.message), _literal(f"Help: {advice(finding)}")]
    related = []
    for number, each in enumerate(finding.related, 1):
        text = _literal(in_cell(each.span, sources) + each.message)
        related.append({"id": number, "message": {"text": text}, **_location(each.span, sources)})
        # GitHub shows a related location only where the message links to it.
        sentences.append(f"See [{text}]({number})")
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": " ".join(each if each.endswith("?") else f"{each}." for each in sentences)},
        "locations": [_location(finding.span, sources)],
        "relatedLocations": related,
        "partialFingerprints": {"onehotLint/v1": fingerprint},
    }
