"""The world as the interpreter sees it for one entry, with a record of all that it asked."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from onehot_lint.facts.events import Event
from onehot_lint.facts.program import Program
from onehot_lint.flow.interpreter import Interpreter
from onehot_lint.inputs.access import Access
from onehot_lint.libraries.registry import library
from onehot_lint.run.files import Files, digest
from onehot_lint.run.idle import Idle
from onehot_lint.run.inputs import SEPARATOR, Inputs
from onehot_lint.run.results import DIGEST, Input, Job
from onehot_lint.run.topics import matters
from onehot_lint.run.trees import Trees
from onehot_lint.source.document import Document, UnreadableError
from onehot_lint.source.modules import PACKAGE_FILE, ModuleFinder
from onehot_lint.source.parsing import ParsedFile

if TYPE_CHECKING:
    from onehot_lint.source.written import Written


class Project:
    written: Written | None = None
    """The modules that the entry, a notebook, writes from its cells."""

    def __init__(self, job: Job, files: Files, inputs: Inputs, trees: Trees) -> None:
        self._job, self._files, self._inputs, self._trees = job, files, inputs, trees
        self._asked: dict[Input, Input] = {}
        self.whole = job.whole
        """No definition is to be passed over."""
        self.passed_over, self.is_imported = False, job.imported
        self.parsed: dict[str, ParsedFile] = {}
        self.problems: dict[str, UnreadableError] = {}

    def close(self) -> None:
        """Its helpers refer back to it, and the collector that would free it with all its trees is kept away."""
        vars(self).clear()

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(self._asked.values())

    def is_idle(self, name: str) -> bool:
        found = not self.whole and name in self._idle
        self.passed_over |= found
        return found

    @cached_property
    def _idle(self) -> Idle:
        path = self._job.path
        # For a file that imports no other, the answers follow from its text, and need not be asked again.
        ask = self.ask if self.ask("linked", path) else lambda *question: self._inputs.answered(question)[-1]
        return Idle(self._job, self.parsed[path].code, self._inputs.index.surveys, ask)

    @cached_property
    def access(self) -> Access:
        return Access(self._job.path, self.parsed[self._job.path].code, self.ask, self._read)

    def _read(self, path: str) -> bytes:
        self.ask(DIGEST, path)
        return self._files.read(path)

    def ask(self, *question: str) -> str:
        answered = self._asked[question] = self._inputs.answered(question)
        return answered[-1]

    def chain(self, importer: str, dotted: str) -> list[str]:
        if ModuleFinder.is_never_local(dotted):
            return []
        if self.written and (own := self.written.chain(dotted)):
            return own
        found = self.ask("module", importer, dotted)
        if not dotted.startswith(".") and not (found and os.path.dirname(importer) == os.path.dirname(self._job.path)):
            # The whole process has the entry's `sys.path`. Where that gives another module, the order is not known.
            for_entry = self.ask("module", self._job.path, dotted)
            found = "" if found and for_entry and found != for_entry else found or for_entry
        return found.split(SEPARATOR) if found else []

    def submodule(self, module: str, name: str) -> str | None:
        if self.written and self.written.holds(module):
            return self.written.submodule(module, name)
        return self.ask("submodule", module, name) or None

    def script(self, runner: str, target: str) -> str | None:
        return (self.written.script(target) if self.written else None) or self.ask("script", runner, target) or None

    def could_matter(self, key: str) -> bool:
        module, _, name = key.rpartition("::")
        top, _, rest = name.partition(".")
        if rest.partition(".")[0] in self.ask("offers", module, top).split():
            return True
        return not rest and matters(int(self.ask("near", module, f"{top}(")))

    def is_sprawling(self, path: str, name: str) -> bool:
        return bool(self.ask("sprawling", path, name))

    def registered(self, path: str) -> frozenset[str]:
        return frozenset(self.ask("registered", path).split())

    def may_bind(self, package: str, name: str) -> bool:
        return bool(self.ask("binding", package, name))

    def star_with(self, module: str, name: str) -> str | None:
        return self.ask("star", module, name) or None

    def only_passes_on(self, module: str, star: str) -> bool:
        return module.endswith(PACKAGE_FILE) and star.endswith(".py") and bool(self.ask("passing_on", module, star))

    def parse(self, path: str) -> ParsedFile | None:
        if self.written and self.written.holds(path):
            return self.written.files.get(path)
        if path not in self.parsed and path not in self.problems:
            try:
                self.parsed[path] = self._trees.kept(path, self.ask(DIGEST, path)) or self._read_anew(path)
            except UnreadableError as problem:
                self.problems[path] = problem.with_traceback(None)
        return self.parsed.get(path)

    def _read_anew(self, path: str) -> ParsedFile:
        """The file may have changed since its digest was taken, and the result is to name what was really read."""
        self._asked[DIGEST, path] = DIGEST, path, ""
        data = self._files.read(path)
        read = self._asked[DIGEST, path] = DIGEST, path, digest(data)
        file = ParsedFile(Document(path, data))
        library.prepare(file.code)
        if self.is_imported or path != self._job.path:
            self._trees.keep(path, read[-1], file)
        return file


def program_of(flow: Interpreter, job: Job) -> Program:
    return Program([event for event in flow.events if isinstance(event, Event)], job.thresholds, flow)
