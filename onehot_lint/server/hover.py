"""What is known of a name: in full on hover, and in brief as an inlay hint."""

from __future__ import annotations

import os
import re
from functools import partial

from lsprotocol import types

from onehot_lint.findings import Span
from onehot_lint.run.inspection import Sighting, sightings
from onehot_lint.run.stories import Fact, Story
from onehot_lint.server.buffers import Buffer
from onehot_lint.server.places import Places, overlap
from onehot_lint.server.session import Session

_MOST_STORIES = 4
_MARKUP = re.compile(r"[\\`*_\[\]<>&$~|]")


def hover(
    session: Session, places: Places, buffer: Buffer, cell: int | None, at: types.Position, as_markdown: bool
) -> types.Hover | None:
    for sighting in _in_cell(session, buffer, cell):
        location = places.location(sighting.span)
        if location and location.range.start <= at < location.range.end:
            writer = _Writer(places, sighting.span, as_markdown)
            texts = [writer.story(each) for each in sighting.stories[:_MOST_STORIES]]
            if len(sighting.stories) > 1:
                texts.insert(0, f"This line runs with {len(sighting.stories)} different values.")
            kind = types.MarkupKind.Markdown if as_markdown else types.MarkupKind.PlainText
            return types.Hover(types.MarkupContent(kind, "\n\n".join(texts)), location.range)
    return None


def hints(
    session: Session, places: Places, buffer: Buffer, cell: int | None, within: types.Range
) -> list[types.InlayHint]:
    found = []
    for span, stories, is_bound in _in_cell(session, buffer, cell):
        brief, *others = {each.brief for each in stories}
        if is_bound and brief and not others and (at := places.location(span)) and overlap(at.range, within):
            found.append(types.InlayHint(at.range.end, f": {brief}", types.InlayHintKind.Type))
    return found


def _in_cell(session: Session, buffer: Buffer, cell: int | None) -> list[Sighting]:
    every = session.recall(("sightings", buffer.path), partial(sightings, session.review(buffer.path), buffer.path))
    return [each for each in every if each.span.cell == cell]


class _Writer:
    def __init__(self, places: Places, here: Span, as_markdown: bool) -> None:
        self._places, self._here, self._as_markdown = places, here, as_markdown

    def story(self, story: Story) -> str:
        title = f"**{story.title}**\n" if self._as_markdown else story.title
        return "\n".join([title, *map(self._fact, story.facts)])

    def _fact(self, fact: Fact) -> str:
        return f"- {fact.name}: {self._text(fact.text)}{self._place(fact.span) if fact.span else ''}"

    def _place(self, span: Span) -> str:
        location = self._places.location(span)
        if location is None:
            return ""
        line = location.range.start.line + 1
        file = "" if span.path == self._here.path else f"{os.path.basename(span.path)}, "
        words = self._text(f"{file}cell {span.cell}, line {span.row}" if span.cell else f"{file}line {line}")
        is_linked = self._as_markdown and file and not span.cell
        return f" ([{words}](<{location.uri}#L{line}>))" if is_linked else f" ({words})"

    def _text(self, text: str) -> str:
        """It may quote the user's code, which is to stay text."""
        if not self._as_markdown:
            return text
        pieces = re.split(r"(`[^`]+`)", text)
        return "".join(each if at % 2 else _MARKUP.sub(r"\\\g<0>", each) for at, each in enumerate(pieces))
