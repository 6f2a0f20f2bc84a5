"""From our spans to the editor's positions, in the text as it is now typed."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from onehot_lint.findings import Edit, Span
from onehot_lint.server.buffers import Part
from onehot_lint.server.drafts import Draft
from onehot_lint.server.session import Session
from onehot_lint.source.document import UnreadableError


class Places:
    def __init__(self, session: Session, codec: PositionCodec) -> None:
        self._session, self._codec, self._files = session, codec, session.workspace.files

    def location(self, span: Span) -> types.Location | None:
        """None for what has been typed over. In a notebook that is not open, the line of its JSON."""
        if draft := self._draft(span):
            found = self._range(draft, span)
            return types.Location(draft.part.uri, found) if found else None
        if drafts := self._session.drafts.get(span.path):
            return types.Location(next(iter(drafts.values())).part.uri, _start_of(0))
        return types.Location(Path(span.path).as_uri(), _start_of(self._files.file_row(span, span.row) - 1))

    def edit(self, edits: Iterable[Edit], with_versions: bool) -> types.WorkspaceEdit | None:
        """None unless every one of them can be made."""
        by_part: dict[Part, list[types.TextEdit]] = {}
        for span, content in sorted(edits, key=lambda edit: edit.span[2:]):
            draft = self._draft(span)
            if draft is None or draft.is_behind or (found := self._range(draft, span)) is None:
                return None
            by_part.setdefault(draft.part, []).append(types.TextEdit(found, content))
        if not with_versions:
            return types.WorkspaceEdit({part.uri: own for part, own in by_part.items()})
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(part.uri, part.version), own)
                for part, own in by_part.items()
            ]
        )

    def _draft(self, span: Span) -> Draft | None:
        if span.path in self._session.drafts:
            return self._session.drafts[span.path].get(span.cell)
        with suppress(UnreadableError):
            document = self._files.document(span.path)
            # An editor opens a file as UTF-8, whatever it declares, and would save what it misread.
            if (cell := document.cells.get(None)) and cell.text == document.data.decode("utf-8-sig", "replace"):
                return Draft(Part(Path(span.path).as_uri(), None, cell.text), cell)
        return None

    def _range(self, draft: Draft, span: Span) -> types.Range | None:
        offsets = (min(draft.cell.offset(*each), len(draft.cell.text)) for each in (span[2:4], span[4:]))
        moved = draft.moved(*offsets)
        return moved and types.Range(*(self._position(draft, offset) for offset in moved))

    def _position(self, draft: Draft, offset: int) -> types.Position:
        row, column = draft.typed.position(offset)
        return types.Position(row - 1, self._codec.client_num_units(draft.typed.line(row)[: column - 1]))


def overlap(one: types.Range, other: types.Range) -> bool:
    return one.start <= other.end and other.start <= one.end


def _start_of(line: int) -> types.Range:
    return types.Range(types.Position(line, 0), types.Position(line, 0))
