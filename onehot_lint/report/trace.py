"""What the analysis knows of each training call."""

from __future__ import annotations

import json
from typing import Any

from onehot_lint.findings import Report, Stage
from onehot_lint.report.json_array import located
from onehot_lint.report.text import inert, paint, place

_STAGES = ("labels", "head", "loss")


def render(report: Report, colour: bool = False) -> str:
    lines = []
    for trace in report.traces:
        output = f", output {inert(trace.output)}" if trace.output else ""
        lines.append(f"{paint(place(trace.span), 'bold', colour)}: {trace.framework} {trace.role}{output}")
        for name in _STAGES:
            lines.append(f"  {name:<8}{_words(getattr(trace, name), colour)}")
        lines += [f"  metrics {inert(', '.join(trace.metrics))}"] if trace.metrics else []
        lines += [f"  missing {', '.join(trace.missing)}"] if trace.missing else []
        if trace.needs and trace.needs.span:
            lines.append(f"  needs   {place(trace.needs.span)}: {trace.needs.description}")
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def _words(stage: Stage, colour: bool) -> str:
    where = f" ({'from' if stage.known else 'lost at'} {place(stage.span)})" if stage.span else ""
    return ("" if stage.known else paint("unknown: ", "warning", colour)) + inert(stage.description) + where


def render_json(report: Report) -> str:
    items = [
        located(trace.span)
        | {key: getattr(trace, key) for key in ("framework", "role", "output", "classifier", "metrics", "missing")}
        | {name: _stage(getattr(trace, name)) for name in _STAGES}
        | {"needs": trace.needs and _stage(trace.needs)}
        for trace in report.traces
    ]
    return json.dumps(items, indent=2) + "\n"


def _stage(stage: Stage) -> dict[str, Any]:
    return {"known": stage.known, "description": stage.description, "place": stage.span and located(stage.span)}
