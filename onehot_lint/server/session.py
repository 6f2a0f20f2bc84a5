"""Keep a workspace in step with the editor. One thread uses it."""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, TypeVar, cast

from onehot_lint.config import Options
from onehot_lint.findings import Finding
from onehot_lint.run.files import digest
from onehot_lint.run.review import Review
from onehot_lint.run.workspace import Workspace
from onehot_lint.server.buffers import Snapshot
from onehot_lint.server.drafts import Draft, as_file
from onehot_lint.source.document import UnreadableError

_CHANGES_BETWEEN_COLLECTIONS = 50
T = TypeVar("T")


class Session:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.snapshot = Snapshot({}, 0)
        self.drafts: dict[str, dict[int | None, Draft]] = {}
        self._contents: dict[str, bytes] = {}
        self._recalled: dict[Hashable, Any] = {}
        self._readers: dict[str, list[str]] = {}
        self._disk, self._changes = 0, 0

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self._options)

    def follow(self, snapshot: Snapshot) -> None:
        if snapshot is not self.snapshot:
            self._redraft(snapshot)
        if snapshot.disk != self._disk:
            self.refresh()
            self._disk = snapshot.disk
        self._restore()
        if self._changes >= _CHANGES_BETWEEN_COLLECTIONS:
            # Each analysis moves all that exists to the collector's oldest generation, which it then seldom walks.
            self._changes = 0
            gc.collect()

    def _redraft(self, snapshot: Snapshot) -> None:
        earlier = {draft.part.uri: draft for drafts in self.drafts.values() for draft in drafts.values()}
        drafts, contents = {}, {}
        for path, buffer in snapshot.buffers.items():
            if buffer == self.snapshot.buffers.get(path) and snapshot.disk == self.snapshot.disk:
                drafts[path], contents[path] = self.drafts[path], self._contents[path]
            else:
                drafts[path] = {n: Draft.of(buffer, n, earlier.get(part.uri)) for n, part in buffer.parts.items()}
                contents[path] = as_file(buffer, drafts[path])
        self.snapshot, self.drafts, self._contents, self._recalled = snapshot, drafts, contents, {}
        self._readers = {path: entries for path, entries in self._readers.items() if path in drafts}
        self._changes += 1

    def refresh(self) -> None:
        self._recalled = {}
        self.workspace.refresh()

    def start_again(self) -> None:
        """After an internal error, nothing that was worked out is trusted."""
        self._recalled = {}
        vars(self).pop("workspace", None)

    def _restore(self) -> None:
        overlay = self.workspace.files.overlay
        for path in {*overlay, *self._contents}:
            if overlay.get(path) != self._contents.get(path):
                self.workspace.set_buffer(path, self._contents.get(path))

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Whatever is put in the workspace meanwhile is taken out again."""
        try:
            yield
        finally:
            self._restore()

    @contextmanager
    def as_typed(self) -> Iterator[None]:
        """A trial with no earlier text standing in. What is half typed may hold a new caller of a function."""
        with self.trial():
            for path in filter(self._is_behind, self.drafts):
                buffer = self.snapshot.buffers[path]
                typed = {number: Draft.of(buffer, number, None) for number in buffer.parts}
                self.workspace.set_buffer(path, as_file(buffer, typed))
            yield

    def recall(self, key: Hashable, work: Callable[[], T]) -> T:
        """Until anything changes."""
        if key not in self._recalled:
            found = work()
            self._recalled[key] = found
        return cast("T", self._recalled[key])

    def review(self, path: str, is_quick: bool = False) -> Review:
        """A quick one leaves out the scripts that build objects from settings, unless they read this file last time."""
        builders = self._readers.get(path) if is_quick else None
        key = "review", path, builders is None
        review = self.recall(key, lambda: Review.of_buffer(self.workspace, path, builders=builders))
        self._readers[path] = [entry for entry, result in review.results.items() if path in result.read]
        return review

    def findings(self, review: Review) -> list[Finding]:
        return self.recall(("findings", review), lambda: shown(review))

    def is_current(self, review: Review) -> bool:
        """Whether the texts that were analysed are those in the editor and on disk, whose changes are told late."""
        read = {each for result in review.results.values() for each in result.read.items()}
        try:
            return not any(
                self._is_behind(path) or (known and known != digest(review.files.read(path))) for path, known in read
            )
        except UnreadableError:
            return False

    def _is_behind(self, path: str) -> bool:
        return any(draft.is_behind for draft in self.drafts.get(path, {}).values())


def shown(review: Review) -> list[Finding]:
    """A syntax error is for the editor's own tools to report."""
    found = review.new_among(review.findings(review.results))
    return [each for each in found if (each.code, each.severity) != ("OH001", "note")]
