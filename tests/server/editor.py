"""An editor's side of the protocol, for the real server in a process of its own."""

import asyncio
import os
import re
import sys
from collections import defaultdict
from itertools import count
from pathlib import Path

from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from tests.projects import ROOT

COMMAND = [sys.executable, "-m", "onehot_lint", "--server"]
WHOLE = types.Range(types.Position(0, 0), types.Position(10_000, 0))
_PATIENCE = 120


class Editor:
    def __init__(self):
        self.client = LanguageClient(converter_factory=default_converter)
        self.texts, self.versions, self.registered = {}, {}, []
        self.published = defaultdict(list)
        self._numbers, self._news = count(1), asyncio.Event()

        def on_diagnostics(params):
            self.published[params.uri].append(params)
            self._news.set()

        own = {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: on_diagnostics,
            types.CLIENT_REGISTER_CAPABILITY: lambda params: self.registered.extend(params.registrations),
        }
        register_lsp_features(self.client, DEFAULT_CLIENT_FEATURES | own)

    @classmethod
    async def start(cls, root, capabilities=None, command=COMMAND):
        editor = cls()
        await ClientServerConfig(command, lambda: editor.client, os.environ | {"PYTHONPATH": str(ROOT)}).start()
        capabilities = capabilities or client_capabilities("visual-studio-code")
        params = types.InitializeParams(capabilities, root_uri=Path(root).as_uri())
        editor.offered = (await editor.client.initialize_session(params)).capabilities
        return editor

    async def stop(self):
        await asyncio.wait_for(self.client.shutdown_session(), _PATIENCE)
        await self.client.stop()

    def _item(self, uri, text, language="python"):
        self.texts[uri], self.versions[uri] = text, next(self._numbers)
        return types.TextDocumentItem(uri, language, self.versions[uri], text)

    def open(self, name, text=None, language="python"):
        uri = name if ":" in name else uri_of(name)
        item = self._item(uri, Path(name).read_bytes().decode() if text is None else text, language)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return uri

    def open_notebook(self, name, *sources):
        """A Markdown cell comes first. Gives the code cells."""
        uris = [f"cell:{uri_of(name)}#{next(self._numbers)}" for _ in range(len(sources) + 1)]
        items = [self._item(uris[0], "# Digits", "markdown"), *map(self._item, uris[1:], sources)]
        cells = [types.NotebookCell(types.NotebookCellKind.Code, uri) for uri in uris]
        cells[0].kind = types.NotebookCellKind.Markup
        notebook = types.NotebookDocument(uri_of(name), "jupyter-notebook", 1, cells)
        self.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
        return uris[1:]

    def splice_cells(self, name, start, removed=(), sources=()):
        items = [self._item(f"cell:{uri_of(name)}#{next(self._numbers)}", source) for source in sources]
        cells = [types.NotebookCell(types.NotebookCellKind.Code, item.uri) for item in items]
        array = types.NotebookCellArrayChange(start, len(removed), cells)
        closed = [types.TextDocumentIdentifier(uri) for uri in removed]
        self._change_cells(uri_of(name), structure=types.NotebookDocumentCellChangeStructure(array, items, closed))
        return [item.uri for item in items]

    def _change_cells(self, uri, **changes):
        notebook = types.VersionedNotebookDocumentIdentifier(next(self._numbers), uri)
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes))
        self.client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(notebook, event))

    def replace(self, uri, old, new):
        """As typing does, it sends only the change."""
        change = types.TextDocumentContentChangePartial(self.range_of(uri, old), new)
        self._item(uri, self.texts[uri].replace(old, new, 1))
        document = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        if uri.startswith("cell:"):
            changes = [types.NotebookDocumentCellContentChanges(document, [change])]
            self._change_cells(uri.removeprefix("cell:").partition("#")[0], text_content=changes)
        else:
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, uri):
        del self.texts[uri]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri)))

    def close_all(self):
        for notebook in {uri.removeprefix("cell:").partition("#")[0] for uri in self.texts if uri.startswith("cell:")}:
            cells = [types.TextDocumentIdentifier(uri) for uri in self.texts if uri.startswith(f"cell:{notebook}#")]
            params = types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(notebook), cells)
            self.client.notebook_document_did_close(params)
        for uri in [uri for uri in self.texts if not uri.startswith("cell:")]:
            self.close(uri)
        self.texts.clear()

    def announce(self, name):
        event = types.FileEvent(uri_of(name), types.FileChangeType.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def until(self, is_so):
        async def wait():
            while not is_so():
                self._news.clear()
                await self._news.wait()

        await asyncio.wait_for(wait(), _PATIENCE)

    async def diagnostics(self, uri):
        """Those for its present text."""
        await self.until(lambda: self.published[uri] and self.published[uri][-1].version == self.versions[uri])
        return list(self.published[uri][-1].diagnostics)

    async def codes(self, uri):
        return [each.code for each in await self.diagnostics(uri)]

    async def comes_to_show(self, uri, codes):
        await self.diagnostics(uri)
        await self.until(lambda: [each.code for each in self.published[uri][-1].diagnostics] == codes)

    async def actions(self, uri, only="quickfix", where=WHOLE):
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), where, types.CodeActionContext([], [only]))
        return list(await self.client.text_document_code_action_async(params))

    async def hover(self, uri, text):
        """At the first character of some text."""
        params = types.HoverParams(types.TextDocumentIdentifier(uri), self.range_of(uri, text).start)
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def hints(self, uri, where=WHOLE):
        params = types.InlayHintParams(types.TextDocumentIdentifier(uri), where)
        found = await self.client.text_document_inlay_hint_async(params)
        return [(each.position.line, each.position.character, each.label) for each in found]

    def _units(self, text):
        return len(text.encode()) if self.offered.position_encoding == "utf-8" else len(text.encode("utf-16-le")) // 2

    def range_of(self, uri, part):
        start = self.texts[uri].index(part)
        ends = (re.split(r"\r\n|\r|\n", self.texts[uri][:offset]) for offset in (start, start + len(part)))
        return types.Range(*(types.Position(len(lines) - 1, self._units(lines[-1])) for lines in ends))

    def _offset(self, text, position):
        start = [0, *(each.end() for each in re.finditer(r"\r\n|\r|\n", text)), len(text)][position.line]
        return next(at for at in range(start, len(text) + 1) if self._units(text[start:at]) == position.character)

    def result_of(self, action, closed=None):
        """The new text of each document that an action edits. `closed` has the texts of those that are not open."""
        changes = action.edit.changes or {each.text_document.uri: each.edits for each in action.edit.document_changes}
        texts = {uri: (self.texts | (closed or {}))[uri] for uri in changes}
        for uri, edits in changes.items():
            for edit in reversed(edits):
                start, end = (self._offset(texts[uri], each) for each in (edit.range.start, edit.range.end))
                texts[uri] = texts[uri][:start] + edit.new_text + texts[uri][end:]
        return texts


def uri_of(name):
    return Path(name).absolute().as_uri()
