"""Make one list of findings from the views of all entries, and decide which fixes they all allow."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from itertools import pairwise

from onehot_lint.config import Configuration
from onehot_lint.findings import Finding, Fix, Span, gravity
from onehot_lint.run.callers import Callers
from onehot_lint.run.index import Index
from onehot_lint.run.results import Candidate, Proposal, Result, TrainingCall
from onehot_lint.source.modules import is_package


class Merger:
    def __init__(
        self,
        results: Mapping[str, Result],
        named: Collection[str],
        configuration: Configuration,
        may_edit: Callable[[str], bool],
        index: Index,
        callers: Callers,
        others: Mapping[str, Result],
    ) -> None:
        """`others` may hold more entries, which read none of the files that these read."""
        self._others = others
        self._results, self._named, self._configuration = results, named, configuration
        self._may_edit, self._index, self._callers = may_edit, index, callers
        self._reached = {key for result in results.values() for key in result.reached}
        self._users: dict[str, set[str]] = defaultdict(set)
        self._go_betweens: dict[str, set[str]] = defaultdict(set)
        """The entries that call each function only on behalf of others, which know the arguments."""
        for entry, result in results.items():
            for key in result.ran:
                self._users[key].add(entry)
            for key, root in result.tried:
                (self._go_betweens if root in self._reached else self._users)[key].add(entry)
        self._views: dict[tuple[str, Span], list[tuple[str, Candidate]]] = defaultdict(list)
        for entry, result in sorted(results.items()):
            for candidate in result.candidates:
                if candidate.root not in self._reached:
                    self._views[candidate.finding.code, candidate.finding.span].append((entry, candidate))

    @cached_property
    def unfinished(self) -> set[str]:
        """The files that were not analysed whole."""
        return {path for entry, result in self._results.items() for path in _unfinished(entry, result)}

    def used_comments(self) -> set[tuple[Span, str]]:
        return {
            (span, code) for (code, _), views in self._views.items() for _, view in views for span in view.hidden_by
        }

    def findings(self) -> list[Finding]:
        found = []
        for (code, span), views in self._views.items():
            shown = [view.finding for entry, view in views if not view.hidden_by and self._touches_named(entry, view)]
            settings = self._configuration.of(span.path)
            if (
                shown
                and code in settings.selected_for(span.path)
                and (span.path in self._named or not settings.excludes(span.path))
            ):
                worst = max(shown, key=gravity)
                found.append(worst._replace(fix=None if code in settings.unfixable else self._fix(code, views)))
        return found

    def _touches_named(self, entry: str, view: Candidate) -> bool:
        """A flag or a path is on no trail, so a module of constants stands for the scripts that read it."""
        if any(path in self._named for path in view.finding.paths):
            return True
        if view.root not in ("", f"{entry}::") or view.finding.code in ("OH001", "OH002"):
            return False
        imported = self._results[entry].read.keys() - {entry}
        return any(self._holds_only_settings(path) for path in imported if path in self._named)

    def _holds_only_settings(self, path: str) -> bool:
        return path.endswith(".py") and not is_package(path) and not self._index.surveys.spells(path, ["def "])

    def calls(self) -> list[list[TrainingCall]]:
        """Each training call that touches a named file, with every entry's view of it."""
        views: dict[str, list[TrainingCall]] = defaultdict(list)
        for _, result in sorted(self._results.items()):
            for call in result.calls:
                if call.root not in self._reached and any(path in self._named for path in call.paths):
                    views[call.key].append(call)
        return list(views.values())

    def _fix(self, code: str, views: list[tuple[str, Candidate]]) -> Fix | None:
        agreeing = {entry for entry, _ in views}
        choices = [
            [self._graded(each, agreeing) for each in view.proposals if self._allows(code, each, agreeing)]
            for _, view in views
        ]
        if not all(choices):
            return None
        for proposal in choices[0]:
            same = [next((each for each in choice if each.fix.edits == proposal.fix.edits), None) for choice in choices]
            if all(same):
                return proposal.fix._replace(safe=all(each and each.fix.safe for each in same))
        # No one edit suits them all, but each may have one of its own.
        own = [next((each for each in choice if self._is_private(each)), None) for choice in choices]
        return _combined([each.fix for each in own if each]) if all(own) else None

    def _allows(self, code: str, proposal: Proposal, agreeing: set[str]) -> bool:
        paths = {edit.span.path for edit in proposal.fix.edits}
        for path in paths:
            settings = self._configuration.of(path)
            if not self._may_edit(path) or code in settings.unfixable or code not in settings.selected_for(path):
                return False
        if any(self._index.taken(path) & {name, "*"} for path, name in proposal.orphans):
            return False
        return all(self._callers.are_few(key) and self._users.get(key, set()) <= agreeing for key in proposal.functions)

    def _graded(self, proposal: Proposal, agreeing: set[str]) -> Proposal:
        if not proposal.fix.safe or all(self._suits_every_caller(key, agreeing) for key in proposal.functions):
            return proposal
        return proposal._replace(fix=proposal.fix._replace(safe=False))

    def _suits_every_caller(self, key: str, agreeing: set[str]) -> bool:
        """Each file that names the function wants the edit, and each that leads to it was seen not to run it."""
        for path in self._callers.users(key) - agreeing:
            result = self._results.get(path) or self._others.get(path)
            if result is None or key in result.handed_out or _unfinished(path, result):
                return False
        return self._callers.mentioning(key) <= agreeing | self._go_betweens[key]

    def _is_private(self, proposal: Proposal) -> bool:
        return all(len(self._users.get(function, ())) <= 1 for function in proposal.functions)


def _unfinished(entry: str, result: Result) -> set[str]:
    unread = {each.finding.span.path for each in result.candidates if each.finding.code == "OH001"}
    return unread | {entry} if result.failure or result.left_out else unread


def _combined(fixes: Iterable[Fix]) -> Fix | None:
    listed = list(fixes)
    edits = sorted({edit for fix in listed for edit in fix.edits}, key=lambda edit: (edit.span.order, edit.content))
    for one, other in pairwise(edit.span for edit in edits):
        if one[:2] == other[:2] and (other.row, other.column) <= (one.end_row, one.end_column):
            return None
    return Fix(listed[0].message, all(fix.safe for fix in listed), tuple(edits))
