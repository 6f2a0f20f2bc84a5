"""Code actions. None is offered until the analysis has confirmed it, as for `--fix`."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial

from lsprotocol import types

from onehot_lint.findings import Edit, Finding, Fix, Span
from onehot_lint.run import discovery, editing
from onehot_lint.run.repair import is_confirmed, repair
from onehot_lint.run.review import Review
from onehot_lint.server import diagnostics
from onehot_lint.server.buffers import Buffer, lines_of
from onehot_lint.server.places import Places, overlap
from onehot_lint.server.session import Session, shown
from onehot_lint.source import magics
from onehot_lint.source.document import Document
from onehot_lint.source.suppression import MARKER

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.onehot-lint"
FIX_NOTEBOOK = f"notebook.{FIX_ALL}"
"""An editor asks every cell for `source.fixAll`, and would make the notebook's edits once for each."""
KINDS = (QUICK_FIX, FIX_ALL, FIX_NOTEBOOK)


class Actions:
    def __init__(self, session: Session, places: Places, buffer: Buffer, with_versions: bool) -> None:
        self._session, self._places, self._buffer, self._path = session, places, buffer, buffer.path
        self._edit = partial(places.edit, with_versions=with_versions)

    def at(self, cell: int | None, where: types.Range, context: types.CodeActionContext) -> list[types.CodeAction]:
        def is_wanted(kind: str) -> bool:
            return not context.only or any(f"{kind}.".startswith(f"{each}.") for each in context.only)

        found: list[types.CodeAction] = []
        wants_fixes = cell in self._buffer.parts and is_wanted(QUICK_FIX)
        for each in diagnostics.of_file(self._session, self._places, self._path) if wants_fixes else ():
            if each.uri == self._buffer.parts[cell].uri and overlap(each.diagnostic.range, where):
                found += self._quick_fixes(each.finding, each.diagnostic)
        kind = FIX_NOTEBOOK if self._buffer.is_notebook else FIX_ALL
        is_asked_for = context.only or context.trigger_kind != types.CodeActionTriggerKind.Automatic
        if is_asked_for and is_wanted(kind):
            edits, basis = self._session.recall(("fix all", self._path), self._safe_fixes)
            if edits and self._session.is_current(basis) and (edit := self._edit(edits)):
                found.append(types.CodeAction("onehot-lint: apply all safe fixes", kind, edit=edit))
        return found

    def _quick_fixes(self, finding: Finding, diagnostic: types.Diagnostic) -> Iterator[types.CodeAction]:
        action = partial(types.CodeAction, kind=QUICK_FIX, diagnostics=[diagnostic])
        fix, basis = self._session.recall(("fix", self._path, finding), partial(self._fix, finding))
        if fix and self._session.is_current(basis) and (edit := self._edit(fix.edits)):
            title = f"{finding.code}{'' if fix.safe else ' (unsafe)'}: {fix.message}"
            yield action(title, edit=edit, is_preferred=fix.safe)
        comment = self._session.recall(("ignore", self._path, finding), partial(self._comment, finding))
        if comment and (edit := self._edit([comment])):
            yield action(f"{finding.code}: ignore here", edit=edit, is_preferred=False)

    def _fix(self, finding: Finding) -> tuple[Fix | None, Review]:
        """That of a run which also names the other files that it may edit, and that run."""
        review = self._session.review(self._path)
        if not self._session.is_current(review):
            return None, review
        named = {path: review.files.is_settings(path) for path in self._other_files(review, finding)}
        with self._session.as_typed():
            review = Review(review.workspace, named | {self._path: True}, (), None)
            same = next((f for f in shown(review) if (f.code, f.span) == (finding.code, finding.span)), None)
            return same.fix if same and same.fix and is_confirmed(review, same) else None, review

    def _other_files(self, review: Review, finding: Finding) -> list[str]:
        candidates = (each for result in review.results.values() for each in result.candidates)
        views = (each for each in candidates if (each.finding.code, each.finding.span) == (finding.code, finding.span))
        paths = {edit.span.path for view in views for each in view.proposals for edit in each.fix.edits}
        return [
            path
            for path in sorted(paths - {self._path})
            if editing.may_edit(path, [self._path], review.configuration)
            and not discovery.is_excluded(path, review.configuration)
        ]

    def _comment(self, finding: Finding) -> Edit | None:
        span, workspace = finding.span, self._session.workspace
        draft = self._session.drafts[self._path].get(span.cell)
        if span.path != self._path or draft is None or draft.is_behind:
            return None
        cell, start = draft.cell, draft.cell.offset(span.row, span.column)
        end = next((end for _, end in magics.logical_lines(magics.mask(cell.source)) if end > start), len(cell.text))
        at = len(cell.text[:end].rstrip())
        edit = Edit(cell.span(at, at), f"  # {MARKER} ignore[{finding.code}]")
        before = self._session.findings(self._session.review(self._path))
        with self._session.trial():
            workspace.set_buffer(self._path, workspace.files.document(self._path).edited([edit]))
            after = shown(Review.of_buffer(workspace, self._path))
        is_hidden = all((each.code, each.span[:4]) != (finding.code, span[:4]) for each in after)
        return edit if is_hidden and len(after) < len(before) else None

    def _safe_fixes(self) -> tuple[list[Edit], Review]:
        """What `--fix` does when it is given this one file, and the run from before its edits."""
        review = self._session.review(self._path)
        if not self._session.is_current(review):
            return [], review
        look = partial(Review.of_buffer, self._session.workspace, self._path)
        with self._session.as_typed():
            review = look()
            _, outcome = repair(look, False, write=False)
        documents = ([Document(each.path, data) for data in (each.before, each.after)] for each in outcome.changes)
        return [edit for before, after in documents for edit in _differences(before, after)], review


def _differences(before: Document, after: Document) -> Iterator[Edit]:
    """Only the changed lines are replaced, so that the cursor and any marks stay where they are."""
    for number, cell in before.cells.items():
        old, new = lines_of(cell.text), lines_of(after.cells[number].text)
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                yield Edit(Span(before.path, number, start + 1, 1, end + 1, 1), "".join(new[new_start:new_end]))
