"""What the analysis of one entry file is asked, and what it hands back. Plain data, for workers and the cache."""

from __future__ import annotations

from typing import Any, NamedTuple

from onehot_lint.config import Thresholds
from onehot_lint.findings import Edit, Finding, Fix, Related, Span, Stage, Trace

Input = tuple[str, ...]
"""A question that `Inputs` answers, and then its answer."""
DIGEST = "digest"
SAVED_ERROR = "saved:"
"""How the fingerprint of a note on a notebook's saved error starts."""


class Job(NamedTuple):
    path: str
    selected: tuple[str, ...]
    thresholds: Thresholds
    imported: bool
    """Other files import this one."""
    trace: bool
    whole: bool = False
    """Even definitions that can reach no loss, encoder or metric are analysed, since a fix may affect them."""


class Proposal(NamedTuple):
    fix: Fix
    functions: tuple[str, ...]
    """The keys of the functions that it edits."""
    orphans: tuple[tuple[str, str], ...]


class Candidate(NamedTuple):
    """A finding as one entry sees it."""

    finding: Finding
    proposals: tuple[Proposal, ...] = ()
    root: str = ""
    """It was seen with no caller of this function or module in view, and gives way to any entry that has one."""
    hidden_by: tuple[Span, ...] = ()


class TrainingCall(NamedTuple):
    key: str
    paths: tuple[str, ...]
    root: str
    checked: bool
    regression: bool
    traces: tuple[Trace, ...]


class Result(NamedTuple):
    candidates: tuple[Candidate, ...] = ()
    calls: tuple[TrainingCall, ...] = ()
    reached: tuple[str, ...] = ()
    ran: tuple[str, ...] = ()
    tried: tuple[tuple[str, str], ...] = ()
    """Each function that ran only under one which nothing here calls, with that one."""
    handed_out: tuple[str, ...] = ()
    """The functions that it gave to code out of view."""
    left_out: tuple[str, ...] = ()
    """The functions that could matter, and that a bound kept it from following."""
    passed_over: bool = False
    """It did not analyse some definitions that can reach no loss, encoder or metric."""
    failure: str = ""
    inputs: tuple[Input, ...] = ()

    @property
    def read(self) -> dict[str, str]:
        """Each file that was read, with its digest."""
        return {each[1]: each[2] for each in self.inputs if each[0] == DIGEST}


def result_from(data: list[Any]) -> Result:
    """The inverse of writing a result as JSON."""
    candidates, calls, reached, ran, tried, handed_out, left_out, passed_over, failure, inputs = data
    return Result(
        tuple(map(_candidate, candidates)),
        tuple(
            TrainingCall(key, tuple(paths), root, checked, regression, tuple(map(_trace, traces)))
            for key, paths, root, checked, regression, traces in calls
        ),
        tuple(reached),
        tuple(ran),
        tuple(map(tuple, tried)),
        tuple(handed_out),
        tuple(left_out),
        passed_over,
        failure,
        tuple(map(tuple, inputs)),
    )


def _candidate(data: list[Any]) -> Candidate:
    (*texts, span, label, related, _, fingerprint), proposals, root, hidden_by = data
    notes = tuple(Related(Span(*place), message) for place, message in related)
    finding = Finding._make([*texts, Span(*span), label, notes, None, fingerprint])
    return Candidate(finding, tuple(map(_proposal, proposals)), root, tuple(Span(*place) for place in hidden_by))


def _proposal(data: list[Any]) -> Proposal:
    (message, safe, edits), functions, orphans = data
    fix = Fix(message, safe, tuple(Edit(Span(*place), content) for place, content in edits))
    return Proposal(fix, tuple(functions), tuple((path, name) for path, name in orphans))


def _stage(known: bool, words: str, place: list[Any] | None) -> Stage:
    return Stage(known, words, Span(*place) if place else None)


def _trace(data: list[Any]) -> Trace:
    span, *details, labels, head, loss, metrics, missing, needs = data
    stages = [_stage(*each) for each in (labels, head, loss)]
    return Trace._make([Span(*span), *details, *stages, tuple(metrics), tuple(missing), needs and _stage(*needs)])
