"""The protocol's messages: which of them start work, and what is sent back."""

from __future__ import annotations

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from onehot_lint import __version__
from onehot_lint.config import Options
from onehot_lint.findings import UsageError
from onehot_lint.server import actions, diagnostics, hover
from onehot_lint.server.buffers import Buffer, Protocol, Snapshot, open_buffers, path_of
from onehot_lint.server.places import Places
from onehot_lint.server.session import Session
from onehot_lint.server.worker import StaleError, Worker
from onehot_lint.source.document import SETTINGS_SUFFIXES
from onehot_lint.source.modules import CODE_SUFFIXES

_READ_SUFFIXES = (*CODE_SUFFIXES, *SETTINGS_SUFFIXES, ".csv", ".tsv", ".txt", ".npy", ".npz", ".gitignore")
_WATCHERS = [
    types.FileSystemWatcher(f"**/*.{{{','.join(each[1:] for each in _READ_SUFFIXES)}}}"),
    # A folder that comes or goes is announced without the files in it.
    types.FileSystemWatcher("**/*", types.WatchKind.Create | types.WatchKind.Delete),
]
_UNREAD_FOLDERS = frozenset({".git", "__pycache__", ".onehot_lint_cache", ".mypy_cache", ".ruff_cache"})
_PAUSE_SECONDS = 0.2
T = TypeVar("T")


def serve(options: Options) -> None:
    """Speak on standard input and output until the editor says to exit."""
    # It warns of each request that is cancelled just after its answer, which editors do all the time.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    config, baseline = (path and os.path.abspath(path) for path in (options.config, options.baseline))
    worker = Worker(options._replace(config=config, baseline=baseline, force_exclude=True, cache=False, jobs=1))
    try:
        Server(worker).connection.start_io()
    finally:
        worker.stop()


class Server:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        # Cells of every kind, so that they have the numbers that the command gives them.
        notebooks = types.NotebookDocumentSyncOptions([types.NotebookDocumentFilterWithNotebook("*")], save=True)
        self.connection = LanguageServer(
            diagnostics.SOURCE, __version__, notebook_document_sync=notebooks, protocol_cls=Protocol
        )
        self._is_watching = self._shows_hints = False
        self._checking: asyncio.Task[None] | None = None
        self._published: dict[str, types.PublishDiagnosticsParams] = {}
        self._complaints: dict[str, str] = {}
        self._on(self._initialize, types.INITIALIZE)
        self._on(self._watch, types.INITIALIZED)
        self._on(self._edited, types.TEXT_DOCUMENT_DID_CHANGE, types.NOTEBOOK_DOCUMENT_DID_CHANGE)
        self._on(self._edited, types.TEXT_DOCUMENT_DID_CLOSE, types.NOTEBOOK_DOCUMENT_DID_CLOSE)
        self._on(self._touched_disk, types.TEXT_DOCUMENT_DID_OPEN, types.NOTEBOOK_DOCUMENT_DID_OPEN)
        self._on(self._touched_disk, types.TEXT_DOCUMENT_DID_SAVE, types.NOTEBOOK_DOCUMENT_DID_SAVE)
        self._on(self._files_changed, types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
        self._on(self._actions, types.TEXT_DOCUMENT_CODE_ACTION, options=types.CodeActionOptions(actions.KINDS))
        self._on(self._hover, types.TEXT_DOCUMENT_HOVER)
        self._on(self._hints, types.TEXT_DOCUMENT_INLAY_HINT)

    def _on(self, handler: Callable[[Any], object], *methods: str, options: object = None) -> None:
        for method in methods:
            # pygls sets attributes on a handler, which a bound method does not take.
            self.connection.feature(method, options)(partial(handler))

    def _client_has(self, capability: str) -> Any:
        found: Any = self.connection.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def _initialize(self, _: types.InitializeParams) -> None:
        """The command is run from the project's folder, which bounds a project that is no repository."""
        workspace = self.connection.workspace
        if root := workspace.root_uri or next((each.uri for each in workspace.folders.values()), None):
            with suppress(OSError):
                os.chdir(path_of(root))

    async def _watch(self, _: types.InitializedParams) -> None:
        if self._client_has("workspace.did_change_watched_files.dynamic_registration"):
            options = types.DidChangeWatchedFilesRegistrationOptions(_WATCHERS)
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            await self.connection.client_register_capability_async(types.RegistrationParams([registration]))
            self._is_watching = True

    def _edited(self, _: object) -> None:
        self._renew(False)

    def _touched_disk(self, _: object) -> None:
        self._renew(not self._is_watching)

    def _files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        if any(map(self._matters, params.changes)):
            self._renew(True)

    def _matters(self, event: types.FileEvent) -> bool:
        path = path_of(event.uri)
        is_typed_here = path.endswith(".py") and path in self._worker.latest.buffers
        if is_typed_here and event.type == types.FileChangeType.Changed:
            return False
        # A training run may write a checkpoint or a picture every second.
        may_be_read = os.path.splitext(path)[1].lower() in ("", *_READ_SUFFIXES) or os.path.isdir(path)
        return may_be_read and _UNREAD_FOLDERS.isdisjoint(path.split(os.sep))

    def _renew(self, disk_changed: bool) -> None:
        before, buffers = self._worker.latest, open_buffers(self.connection.workspace)
        self._worker.latest = Snapshot(buffers, before.disk + disk_changed)
        edited = [path for path, buffer in buffers.items() if buffer != before.buffers.get(path)]
        still_open = {part.uri for buffer in buffers.values() for part in buffer.parts.values()}
        for uri in self._published.keys() - still_open:
            del self._published[uri]
            self.connection.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        if self._checking is not None:
            self._checking.cancel()
        self._checking = asyncio.create_task(self._check_all(self._worker.latest, edited))

    async def _check_all(self, snapshot: Snapshot, edited: list[str]) -> None:
        """What is being typed at once, and all that is open when the typing pauses."""
        with suppress(StaleError):
            for path in edited:
                await self._check(snapshot, path, is_quick=True)
            await asyncio.sleep(_PAUSE_SECONDS)
            for path in snapshot.buffers:
                await self._check(snapshot, path, is_quick=False)
            # The editor itself asks again only for the text that was edited.
            if self._shows_hints and self._client_has("workspace.inlay_hint.refresh_support"):
                self.connection.workspace_inlay_hint_refresh(None)

    async def _check(self, snapshot: Snapshot, path: str, is_quick: bool) -> None:
        def work(session: Session) -> tuple[list[diagnostics.Shown], list[str]]:
            results = session.review(path, is_quick).results
            failures = [f"{entry}: {result.failure}" for entry, result in results.items() if result.failure]
            return list(diagnostics.of_file(session, self._places(session), path, is_quick)), failures

        if snapshot.buffers[path].is_code:
            shown, failures = await self._attempt(snapshot, path, work) or ([], [])
            for failure in failures:
                self._log(failure)
            self._publish(snapshot.buffers[path], shown)

    def _publish(self, buffer: Buffer, shown: list[diagnostics.Shown]) -> None:
        for part in buffer.parts.values():
            own = [each.diagnostic for each in shown if each.uri == part.uri]
            params = types.PublishDiagnosticsParams(part.uri, own, part.version)
            if params != self._published.get(part.uri):
                self._published[part.uri] = params
                self.connection.text_document_publish_diagnostics(params)

    async def _attempt(self, snapshot: Snapshot, path: str, work: Callable[[Session], T]) -> T | None:
        """Trouble costs this one result."""
        try:
            result = await self._worker.run(snapshot, work)
        except StaleError:
            raise
        except UsageError as error:
            if str(error) not in self._complaints.values():
                message = types.ShowMessageParams(types.MessageType.Error, f"onehot-lint: {error}")
                self.connection.window_show_message(message)
            self._complaints[path] = str(error)
        except Exception as error:
            self._log(f"{path}: internal error: {type(error).__name__}: {error}")
        else:
            self._complaints.pop(path, None)
            return result
        if snapshot is not self._worker.latest:
            raise StaleError
        return None

    def _log(self, message: str) -> None:
        self.connection.window_log_message(types.LogMessageParams(types.MessageType.Error, message))

    def _places(self, session: Session) -> Places:
        return Places(session, self.connection.workspace.position_codec)

    async def _answer(self, uri: str, work: Callable[[Session, Places, Buffer, int | None], T]) -> T | None:
        """Nothing if the text that was asked about changes meanwhile."""
        asked = self._worker.latest.find(uri)
        while asked and asked[0].is_code and self._worker.latest.find(uri) == asked:
            with suppress(StaleError):
                return await self._attempt(
                    self._worker.latest, asked[0].path, lambda session: work(session, self._places(session), *asked)
                )
        return None

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction] | None:
        with_versions = bool(self._client_has("workspace.workspace_edit.document_changes"))
        if not self._is_watching and params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
            self._renew(True)

        def work(session: Session, places: Places, buffer: Buffer, cell: int | None) -> list[types.CodeAction]:
            return actions.Actions(session, places, buffer, with_versions).at(cell, params.range, params.context)

        return await self._answer(params.text_document.uri, work)

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        as_markdown = types.MarkupKind.Markdown in (self._client_has("text_document.hover.content_format") or ())
        work = partial(hover.hover, at=params.position, as_markdown=as_markdown)
        return await self._answer(params.text_document.uri, work)

    async def _hints(self, params: types.InlayHintParams) -> list[types.InlayHint] | None:
        self._shows_hints = True
        return await self._answer(params.text_document.uri, partial(hover.hints, within=params.range))
