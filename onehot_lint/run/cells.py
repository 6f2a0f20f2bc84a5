"""Interpret a notebook: its cells, what their saved outputs show, and the modules that they write."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst

from onehot_lint.facts.arrays import PRINTED, Labels, Table
from onehot_lint.facts.events import Encoded, IndexEncoded
from onehot_lint.facts.notebooks import Notebook, Overwrite, Sighting
from onehot_lint.flow import imports, names, uncalled
from onehot_lint.flow.interpreter import Interpreter
from onehot_lint.flow.library import Call
from onehot_lint.inputs import outputs
from onehot_lint.inputs.outputs import Shown
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.registry import library
from onehot_lint.run import printed
from onehot_lint.run.project import Project
from onehot_lint.source import magics, overwriting, printing, syntax
from onehot_lint.source.overwriting import Overwriting
from onehot_lint.source.parsing import ParsedCell, ParsedFile
from onehot_lint.values.base import Unknown, Value, current
from onehot_lint.values.objects import Module
from onehot_lint.values.scalars import text
from onehot_lint.values.trail import Frame, Site


class CellInterpreter(Interpreter):
    """It watches each top-level statement of the notebook's own cells."""

    def __init__(self, project: Project, file: ParsedFile, notebook: Notebook) -> None:
        super().__init__(library, project)
        self._file, self._notebook, self._written = file, notebook, project.written
        self._own = {parsed: place for place, parsed in enumerate(file.cells)}
        self._lines: set[int] = set()
        self._shown: dict[int, list[Shown]] = {}

    def run_cell(self, parsed: ParsedCell, frame: Frame) -> None:
        if parsed not in self._own:
            return super().run_cell(parsed, frame)
        number, written = parsed.cell.number, self._written
        saved = self._file.document.saved[number].outputs
        self._lines = set(map(id, parsed.tree.body))
        self._shown = outputs.shown_by(parsed, saved) if saved and printing.MAY_LOOK.search(parsed.cell.text) else {}
        if magics.is_timed_apart(parsed.cell.text):
            self._run_apart(parsed, frame)
        else:
            super().run_cell(parsed, frame)
        self._notebook.ends[number or 0] = Site(parsed.tree, frame)
        if written:
            written.note_run(parsed.cell)
        if written and parsed is self._file.cells[-1]:
            self._run_written(list(dict.fromkeys(written.by_cell.values())))
        return None

    def _run_apart(self, parsed: ParsedCell, frame: Frame) -> None:
        """As the body of a function, whose variables end with it."""
        summary, self._lines = parsed.summary(parsed.tree), set()
        with self.entered(frame):
            before = {name: names.peek(self, name) for name in sorted(summary.bound - summary.declared_global)}
            super().run_cell(parsed, frame)
            for name, value in before.items():
                names.bind(self, name, value)

    def _run_written(self, files: list[ParsedFile]) -> None:
        """Each that nothing imports runs as a script. Last first, since a script is written after its helpers."""
        importing, ran = self.importing, []
        for file in reversed(files):
            module = self.modules.get(file.path)
            if module is None or not module.started or self.project.parse(file.path) is not file:
                module, self.importing = Module(file.path), 0
                imports.run_module(self, module, file, "__main__")
            ran.append((module, file))
        functions = self.functions
        for module, file in ran:
            self.functions = list(functions)
            uncalled.analyse(self, module, file)
        self.functions, self.importing = functions, importing

    def run(self, body: Sequence[cst.CSTNode]) -> bool:
        if len(body) != 1 or id(body[0]) not in self._lines:
            return super().run(body)
        found = [(each, self._root(each.target)) for each in overwriting.in_line(self.frame.parsed, body[0])]
        known = len(self.events)
        passes = super().run(body)
        for each, root in found:
            if (each.shift or len(self.events) > known) and (before := self._held(each.target, root)):
                self._note_overwrite(each, before, [e for e in self.events[known:] if isinstance(e, Encoded)])
        for shown in self._shown.get(id(body[0]), ()):
            self._note_output(shown)
        return passes

    def _held(self, variable: cst.BaseExpression, root: Value | None) -> Value | None:
        """`root` is what its first name stands for. It is not evaluated, since a fix would then see one more reader."""
        if isinstance(variable, cst.Name):
            return root
        if not isinstance(root, Table):
            return None
        key = syntax.dotted(variable).partition(".")[2]
        if isinstance(variable, cst.Subscript) and isinstance(index := variable.slice[0].slice, cst.Index):
            key = text(self.eval(index.value)) or ""
        return tables.taken(root, key)

    def _root(self, variable: cst.BaseExpression) -> Value | None:
        return names.peek(self, printing.root_name(variable))

    def _note_overwrite(self, found: Overwriting, before: Value, events: list[Encoded]) -> None:
        held, notebook = self._held(found.target, self._root(found.target)), self._notebook
        if held is None:
            return
        after = current(held)
        encoding = next((each for each in events if _encodes(each, before, after)), None)
        if not (encoding or found.shift) or overwriting.is_harmless(self.frame.parsed, found):
            return
        statement, here = self.site(found.statement), self.frame.parsed.cell.number
        made = (step.site for step in before.trail.ancestry() if step.note != PRINTED)
        made_at = next((site for site in made if notebook.cell_of(site) not in (0, here)), None)
        earlier = (each for each in notebook.overwrites if each.statement.node.deep_equals(found.statement))
        firsts = (each for each in earlier if each.after.trail in before.trail.ancestry())
        repeats = next(firsts, None) if self._file.document.is_history else None
        if made_at is not None:
            target = self.site(found.target)
            notebook.overwrites.append(
                Overwrite(statement, target, before, after, encoding, found.shift, made_at, repeats)
            )

    def _note_output(self, shown: Shown) -> None:
        access, subject = self.project.access, shown.look.subject
        root = self._root(subject)
        held = self.eval(subject) if type(root) is Unknown else self._held(subject, root)
        if access.is_blind or held is None:
            return
        site, value = self.site(subject), current(held)
        self._notebook.sightings.append(Sighting(site, value, shown.shape, shown.column and shown.column.low))
        # What a kernel saw is never older than the code.
        if not self._file.document.is_history:
            if not (printed.is_as_loaded(value) and self._ran_as_read(value)):
                return
            if shown.column and printed.may_have_lost_classes(value):
                if shown.column.kind != "words":
                    return
                shown = Shown(shown.look, dtype="object")
        access.has_seen |= printed.learn(Call(self, site, "print", []), value, shown)

    def _ran_as_read(self, value: Value) -> bool:
        """Whether the cells that made a value ran before this one did, and no later cell ran in between."""
        notebook, place = self._notebook, self._own[self.frame.parsed]
        now = notebook.counts.get(self.frame.parsed.cell.number or 0)
        if now is None:
            return not self._file.document.out_of_order
        makers = {notebook.cell_of(step.site) for step in value.trail.ancestry()} - {0}
        counts = [notebook.counts.get(number, now + 1) for number in makers] or [now]
        later = (notebook.counts.get(parsed.cell.number or 0, 0) for parsed in self._file.cells[place + 1 :])
        return max(counts) <= now and not any(min(counts) < count < now for count in later)


def _encodes(event: Encoded, before: Value, after: Value) -> bool:
    """The other encoders leave one-hot rows as they are."""
    if not isinstance(event, IndexEncoded) and event.encoder != "OneHotEncoder":
        return False
    site = event.site
    while site.frame.caller is not None:
        if site.frame.scope.node is None or overwriting.chooses(site.frame.scope.node):
            return False
        site = site.frame.caller
    is_kept = isinstance(after, Labels) and after.is_rows and event.result.trail in after.trail.ancestry()
    return is_kept and before.trail in event.given.trail.ancestry()
