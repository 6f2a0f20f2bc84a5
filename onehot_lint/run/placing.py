"""Turn the faults of one entry into findings with places, suppressions and rendered fixes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from onehot_lint import codes
from onehot_lint.facts.program import Program
from onehot_lint.findings import Edit, Finding, Fix, Severity, Span
from onehot_lint.fixes.import_table import ImportTable
from onehot_lint.fixes.intents import NoFixError, need
from onehot_lint.fixes.render import render
from onehot_lint.remedies.judge import judged
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.run.files import digest
from onehot_lint.run.project import Project
from onehot_lint.run.related import related
from onehot_lint.run.results import Candidate, Proposal
from onehot_lint.run.spans import in_file, span_of
from onehot_lint.source import syntax
from onehot_lint.source.document import UnreadableError
from onehot_lint.source.suppression import Suppression, suppressions
from onehot_lint.source.wishes import Wishes
from onehot_lint.values.trail import NOWHERE, Site

_DECLARING = (
    "write `labels[1..5]`, `labels[0..20, ignore=255]`, `labels[one-hot 10]` or `labels[multi-hot 10]`;"
    " among several variables, name some, as in `labels[y, y_test: 1..5]`"
)


class Placer:
    def __init__(self, project: Project, program: Program) -> None:
        self._project, self._program = project, program
        self._comments: dict[str, list[Suppression]] = {}
        self._import_table = cache(lambda path: ImportTable(project.parsed[path]))
        self._wishes = cache(lambda path: Wishes(project.parsed[path].document))
        self._is_lossless = cache(lambda path: project.parsed[path].document.lossless)

    def candidate(self, code: str, fault: Fault, root: str) -> Candidate:
        site, span = in_file(fault.site), span_of(fault.site)
        notes = [(note, message) for note, message in fault.notes if note is not NOWHERE]
        statement = site.frame.parsed.positions.statement(site.node)
        words = [site.frame.function, *syntax.words(site.node if hasattr(statement, "body") else statement)]
        fingerprint = digest(ascii(words).encode())[:16]
        finding = Finding(code, codes.NAMES[code], fault.severity, fault.message, fault.help, span, fault.label)
        finding = finding._replace(related=related(fault, notes), fingerprint=fingerprint)
        hiding = [comment.span for comment in self._comments_on(site) if comment.hides(code)]
        if not hiding:
            return Candidate(finding, () if self._is_held_back(finding) else tuple(self._proposals(fault)), root)
        hiding += [
            comment.span for note, _ in notes for comment in self._comments_on(in_file(note)) if comment.hides(code)
        ]
        return Candidate(finding, (), root, tuple(dict.fromkeys(hiding)))

    def _is_held_back(self, finding: Finding) -> bool:
        """By a comment that was meant to hide the finding, and is misplaced or misspelt."""
        code, trail = finding.code, (each.span for each in finding.related)
        return self._wishes(finding.span.path).forbid_fix(finding.span, code) or any(
            self._wishes(span.path).forbid_fix_by_name(span, code) for span in trail
        )

    def unreadable(self) -> Iterator[Candidate]:
        problems: list[tuple[str, int | None, UnreadableError]] = [
            (path, None, each) for path, each in self._project.problems.items()
        ]
        for file in self._project.parsed.values():
            problems += [(file.path, parsed.cell.number, parsed.problem) for parsed in file.cells if parsed.problem]
        for path, cell, problem in problems:
            span = Span(path, cell, problem.row, problem.column, problem.row, problem.column + 1)
            message = f"cannot analyse this {'cell' if cell else 'file'}: {problem}"
            severity: Severity = "note" if problem.refused_by_python else "error"
            finding = Finding("OH001", codes.NAMES["OH001"], severity, message, "correct it, or exclude it", span)
            comments = [each for each in self._in(path) if each.whole_file or each.span[1:3] == span[1:3]]
            yield Candidate(finding, hidden_by=tuple(each.span for each in comments if each.hides("OH001")))

    def malformed(self) -> Iterator[Candidate]:
        for parsed in (parsed for file in self._project.parsed.values() for parsed in file.cells):
            for span, message in parsed.declared.problems if parsed.declared else ():
                finding = Finding(
                    "OH002", codes.NAMES["OH002"], "warning", message, _DECLARING, span, fingerprint=message
                )
                yield Candidate(finding)

    def _in(self, path: str) -> list[Suppression]:
        if path not in self._comments:
            file = self._project.parsed.get(path)
            self._comments[path] = [
                each for parsed in (file.cells if file else ()) for each in suppressions(parsed.cell)
            ]
        return self._comments[path]

    def _comments_on(self, site: Site) -> list[Suppression]:
        parsed = site.frame.parsed
        comments = self._in(parsed.cell.path)
        if not comments or site.node is parsed.tree:
            return []
        statement = parsed.cell.span(*parsed.positions.statement_range(site.node))
        return [each for each in comments if each.whole_file or _overlaps(each.span, statement)]

    def _proposals(self, fault: Fault) -> Iterator[Proposal]:
        explained = {*fault.subjects, *fault.consequences}
        for change in fault.changes:
            with suppress(NoFixError):
                remedy = judged(self._program, change, fault.harm, fault.runs, explained)
                sites = [intent.site for intent in remedy.intents]
                renderings = list(render(remedy.intents, self._import_tables(sites)))
                if all(comment.whole_file for site in sites for comment in self._comments_on(site)):
                    functions = tuple(dict.fromkeys(site.frame.key for site in sites))
                    for edits, orphans in renderings:
                        if self._can_write(edits):
                            yield Proposal(Fix(remedy.message, remedy.safe, edits), functions, orphans)

    def _import_tables(self, sites: list[Site]) -> Callable[[str], ImportTable]:
        """A module that a notebook writes has imports of its own, though it has the notebook's path."""
        written, *others = {site.frame.parsed.written_to for site in sites} or {None}
        need(not others)
        return self._import_table if written is None else lambda _: ImportTable(written)

    def _can_write(self, edits: tuple[Edit, ...]) -> bool:
        return all(self._is_lossless(path) for path in {edit.span.path for edit in edits})


def _overlaps(comment: Span, statement: Span) -> bool:
    return comment.cell == statement.cell and statement.row <= comment.row <= statement.end_row
