"""Apply fixes in memory, keep those that the analysis confirms, and write the files."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from onehot_lint import codes
from onehot_lint.findings import Change, Edit, Failure, Finding, Fix, Span
from onehot_lint.fixes.writing import CHANGED, WriteError, write_all
from onehot_lint.run.diffing import unified
from onehot_lint.run.files import digest
from onehot_lint.run.independence import independent
from onehot_lint.run.results import SAVED_ERROR, Result
from onehot_lint.run.review import Review
from onehot_lint.run.unused import CODE as UNUSED
from onehot_lint.source.document import LINE_END, Document, UnreadableError, read_bytes

MAX_ROUNDS_PER_GROUP = 1_000
MAX_STARTS = 8
"""How often a run starts again because another program changed its files."""


@dataclass
class Outcome:
    fixed: int = 0
    changes: list[Change] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    refused: set[Fix] = field(default_factory=set)
    """Fixes that did not remove their finding, or that brought a new error."""
    overtaken: bool = False
    """Some file changed on disk after it was analysed."""


def repair(look: Callable[[], Review], unsafe: bool, write: bool) -> tuple[Review, Outcome]:
    """`look` reviews the files as they now are."""
    review = look()
    outcome = Outcome()
    if not (fixable := _fixable(review.new_among(review.findings(review.results)), unsafe)):
        return review, outcome
    if review.workspace.distrust_cache({edit.span.path for each in fixable for edit in _edits(each)}):
        review = look()
    for starts in range(1, MAX_STARTS + 1):
        for entries in _groups(review):
            _Group(review, entries, outcome).repair(unsafe, write)
        if not outcome.overtaken or starts == MAX_STARTS:
            break
        outcome = Outcome(outcome.fixed, outcome.changes)
        review.workspace.refresh()
        review = look()
    return review, outcome


def is_confirmed(review: Review, finding: Finding) -> bool:
    """Whether one fix would be kept. If so, it is left in the workspace's buffers."""
    try:
        return _Group(review, list(review.results), Outcome()).attempt([finding])
    except WriteError:
        return False


def _fixable(findings: list[Finding], unsafe: bool) -> list[Finding]:
    return [each for each in findings if each.fix and (unsafe or each.fix.safe)]


def _groups(review: Review) -> Iterator[list[str]]:
    """Entries that read a common file are fixed together, and apart from all others."""
    results = dict(review.results)
    readers: dict[str, list[str]] = {}
    for entry, result in results.items():
        for path in result.read:
            readers.setdefault(path, []).append(entry)
    seen: set[str] = set()
    for start in sorted(results):
        group = [] if start in seen else [start]
        seen.add(start)
        for entry in group:
            for path in results[entry].read:
                fresh = [other for other in readers.pop(path, ()) if other not in seen]
                seen.update(fresh)
                group += fresh
        if any(results[entry].candidates or review.workspace.surveys.of(entry).has_comments for entry in group):
            yield sorted(group)


class _Batch(NamedTuple):
    """Files that must be written together, because some fix spans them."""

    paths: set[str]
    fixes: int


class _Group:
    def __init__(self, review: Review, entries: list[str], outcome: Outcome) -> None:
        self._review, self._workspace, self._outcome = review, review.workspace, outcome
        self._results = {entry: review.results[entry] for entry in entries}
        self._read = {entry: result.read for entry, result in self._results.items()}
        self._findings = review.findings(self._results)
        self._originals: dict[str, bytes] = {}
        self._buffers = dict(review.files.overlay)
        self._batches: list[_Batch] = []

    def repair(self, unsafe: bool, write: bool) -> None:
        at_most: int | None = None
        try:
            for _ in range(MAX_ROUNDS_PER_GROUP):
                if not (chosen := self._next(self._review.new_among(self._findings), unsafe)[:at_most]):
                    break
                if self.attempt(chosen):
                    at_most = at_most and at_most * 2
                elif len(chosen) > 1:
                    at_most = len(chosen) // 2
                else:
                    self._outcome.refused.update(each.fix for each in chosen if each.fix)
        except WriteError as error:
            self._fail(error)
        for batch in self._batches:
            self._finish(batch, write)
        self._review.results.update(self._results)

    def _next(self, findings: list[Finding], unsafe: bool) -> list[Finding]:
        untried = [each for each in _fixable(findings, unsafe) if each.fix not in self._outcome.refused]
        # A stale comment goes last: another fix may yet change what it hides.
        untried = [each for each in untried if each.code != UNUSED] or untried
        for path in sorted({edit.span.path for each in untried for edit in _edits(each)}):
            self._check_unchanged(path, self._review.files.read)
        return independent(untried, self._review.files)

    def _readers(self, paths: Collection[str]) -> dict[str, Result]:
        return {entry: each for entry, each in self._results.items() if not self._read[entry].keys().isdisjoint(paths)}

    def attempt(self, chosen: Sequence[Finding]) -> bool:
        """Keep some fixes if each removes its finding, and they neither bring an error nor hide one."""
        edits: dict[str, dict[Edit, None]] = defaultdict(dict)
        for edit in (edit for finding in chosen for edit in _edits(finding)):
            edits[edit.span.path][edit] = None
        old = {path: self._check_unchanged(path, self._review.files.read) for path in edits}
        try:
            new = {path: Document(path, data).edited(edits[path]) for path, data in old.items()}
        except UnicodeEncodeError:
            return False
        readers = self._readers(edits)
        errors, before = self._errors(readers), {path: self._review.files.overlay.get(path) for path in edits}
        self._set(new)
        fresh = self._review.analyse(readers)
        after = self._review.findings(self._results | fresh)
        are_gone = _are_gone(chosen, self._findings, after, edits)
        left = self._errors(fresh) if are_gone else errors
        # The fix of a note mends no error, so one that goes with it was only put out of view.
        hides_error = errors - left and all(each.severity == "note" for each in chosen)
        if not are_gone or any(result.failure for result in fresh.values()) or left - errors or hides_error:
            self._set(before)
            return False
        self._update(fresh)
        self._findings = after
        self._originals = old | self._originals
        for finding in chosen:
            self._add_to_batch({edit.span.path for edit in _edits(finding)})
        return True

    def _update(self, fresh: dict[str, Result]) -> None:
        self._results |= fresh
        self._read |= {entry: result.read for entry, result in fresh.items()}

    def _set(self, contents: Mapping[str, bytes | None]) -> None:
        for path, data in contents.items():
            self._workspace.set_buffer(path, data)

    def _check_unchanged(self, path: str, read: Callable[[str], bytes]) -> bytes:
        try:
            data = read(path)
        except UnreadableError as error:
            raise WriteError(path, str(error)) from None
        if {each[path] for each in self._read.values() if path in each} - {digest(data)}:
            raise WriteError(path, CHANGED)
        return data

    def _add_to_batch(self, paths: set[str]) -> None:
        joined, apart = _Batch(paths, 1), []
        for batch in self._batches:
            if batch.paths & paths:
                joined = _Batch(joined.paths | batch.paths, joined.fixes + batch.fixes)
            else:
                apart.append(batch)
        self._batches = [*apart, joined]

    def _errors(self, results: dict[str, Result]) -> Counter[tuple[str, str, str]]:
        """Under every default rule, whatever was selected or suppressed. Source that does not parse counts too."""
        narrowed = [entry for entry in results if not codes.DEFAULT.issubset(self._review.job(entry).selected)]
        results = results | (self._review.analyse(narrowed, codes.DEFAULT) if narrowed else {})
        found = {
            (entry, each.finding.code, each.finding.span)
            for entry, result in results.items()
            for each in result.candidates
            if each.finding.severity == "error" or each.finding.code == "OH001"
        }
        return Counter((entry, code, span.path) for entry, code, span in found)

    def _finish(self, batch: _Batch, write: bool) -> None:
        pairs = {path: (self._originals[path], self._review.files.overlay[path]) for path in sorted(batch.paths)}
        readers = self._readers(batch.paths)
        try:
            if write:
                # The fixes were confirmed against these files too.
                read = {path for entry in readers for path, known in self._read[entry].items() if known}
                for path in sorted(read - self._originals.keys() - self._buffers.keys()):
                    self._check_unchanged(path, read_bytes)
                write_all(pairs)
                self._set(dict.fromkeys(pairs))
        except WriteError as error:
            self._fail(error)
            self._set({path: self._buffers.get(path) for path in pairs})
            self._update(self._review.analyse(readers))
            return
        self._outcome.fixed += batch.fixes
        self._outcome.changes += [Change(path, old, new, unified(path, old, new)) for path, (old, new) in pairs.items()]

    def _fail(self, error: WriteError) -> None:
        self._outcome.overtaken |= str(error) == CHANGED
        self._outcome.failures.append(Failure(error.path, f"not fixed: {error}"))


def _edits(finding: Finding) -> tuple[Edit, ...]:
    return finding.fix.edits if finding.fix else ()


def _are_gone(
    chosen: Sequence[Finding], before: list[Finding], after: list[Finding], edits: Mapping[str, Collection[Edit]]
) -> bool:
    # A saved error outlives the fix of its cause.
    before, after = ([f for f in each if not f.fingerprint.startswith(SAVED_ERROR)] for each in (before, after))
    if _kinds(chosen) - (_kinds(before) - _kinds(after)):
        return False
    if len(chosen) == 1:
        return True
    # Among several, one that removed two findings must not cover for one that removed none.
    left = {(each.code, each.span[:3]) for each in after}
    return not any((each.code, _moved(each.span, edits.get(each.span.path, ()))) in left for each in chosen)


def _kinds(findings: Sequence[Finding]) -> Counter[tuple[str, str]]:
    return Counter((each.code, each.span.path) for each in findings)


def _moved(span: Span, edits: Collection[Edit]) -> tuple[str, int | None, int]:
    """The line on which a span starts after some edits."""
    earlier = (each for each in edits if each.span.cell == span.cell and each.span[4:] <= span[2:4])
    added = sum(len(LINE_END.findall(content)) - (place.end_row - place.row) for place, content in earlier)
    return span.path, span.cell, span.row + added
