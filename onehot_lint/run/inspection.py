"""What each name in a file holds, for an editor. It is an analysis of its own, so that no other run pays for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple, cast

import libcst as cst

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.program import Program
from onehot_lint.findings import Span
from onehot_lint.flow.interpreter import Interpreter
from onehot_lint.flow.names import peek
from onehot_lint.libraries.registry import library
from onehot_lint.run import host, notebooks
from onehot_lint.run.cells import CellInterpreter
from onehot_lint.run.project import Project, program_of
from onehot_lint.run.results import Job
from onehot_lint.run.review import Review
from onehot_lint.run.spans import span_of
from onehot_lint.run.stories import Story, Teller
from onehot_lint.run.trees import Trees
from onehot_lint.source import syntax
from onehot_lint.source.parsing import ParsedFile
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import present
from onehot_lint.values.trail import Site, unlink

MAX_IMPORTERS = 5
"""So many of the files that use this one are run too, for the arguments that they give it."""


class Sighting(NamedTuple):
    span: Span
    stories: tuple[Story, ...]
    """Several where the line runs with different values."""
    is_bound: bool
    """The name is given its value here."""


class _Seen(NamedTuple):
    site: Site
    value: Value
    is_bound: bool
    rank: tuple[bool, ...]
    """Of the values seen at one name, only those with the lowest are told."""


def sightings(review: Review, path: str) -> list[Sighting]:
    return host.sheltered(partial(_sightings, review, path)) if path in review.named else []


def _sightings(review: Review, path: str) -> list[Sighting]:
    importers = [entry for entry, result in sorted(review.results.items()) if entry != path and path in result.read]
    told: dict[Span, dict[tuple[bool, ...], dict[Story, None]]] = {}
    bound: set[Span] = set()
    trees = Trees()
    for entry in (path, *importers[:MAX_IMPORTERS]):
        job = review.job(entry)._replace(whole=True)
        project = Project(job, review.files, review.workspace.inputs, trees)
        if (file := project.parse(entry)) is None:
            continue
        seen, program = _watch(job, project, file)
        teller, stories = Teller(program), dict[Value, Story | None]()
        for site, value, is_bound, rank in (*seen, *_named_losses(program)):
            if site.frame.parsed.cell.path != path or site.frame.parsed.host:
                continue
            if value not in stories:
                stories[value] = teller.story(value)
            story = stories[value]
            if story is not None:
                span = span_of(site)
                told.setdefault(span, {}).setdefault(rank, {})[story] = None
                bound.update([span] * is_bound)
        unlink()
    return [Sighting(span, tuple(told[span][min(told[span])]), span in bound) for span in sorted(told)]


def _watch(job: Job, project: Project, file: ParsedFile) -> tuple[list[_Seen], Program]:
    if file.document.is_notebook:
        flow, program = notebooks.interpret(job, project, file, _CellWatcher)
        return cast("_Watcher", flow).seen, program
    watcher = _Watcher(library, project)
    watcher.run_entry(file)
    return watcher.seen, program_of(watcher, job)


def _named_losses(program: Program) -> Iterator[_Seen]:
    """A string or a function is a loss only once it has been given as one."""
    for use in program.losses:
        for site in (use.loss_arg.site, use.loss.written.site) if use.loss else ():
            node = site.node if isinstance(site.node, cst.SimpleString) else _word(site.node)
            if node is not None:
                yield _Seen(Site(node, site.frame), use.loss_arg.value, False, ())


def _word(node: cst.CSTNode) -> cst.Name | None:
    """The name to point at for an expression: the `c` of `a.b.c(d)`."""
    if isinstance(node, cst.Call):
        node = node.func
    if isinstance(node, cst.Attribute):
        node = node.attr
    return node if isinstance(node, cst.Name) else None


class _Watcher(Interpreter):
    @cached_property
    def seen(self) -> list[_Seen]:
        return []

    @cached_property
    def _latest(self) -> dict[cst.CSTNode, Value]:
        return {}

    def eval(self, node: cst.BaseExpression) -> Value:
        value = super().eval(node)
        self._note(node, value)
        return value

    def arg(self, node: cst.BaseExpression) -> Arg:
        found = super().arg(node)
        self._latest[node] = found.value
        self._note(node, found.value)
        return found

    def assign(self, target: cst.CSTNode, value: Arg) -> None:
        super().assign(target, value)
        self._note_target(target, value.value)

    def run(self, body: Sequence[cst.CSTNode]) -> bool:
        function = self.frame.scope.node
        if isinstance(function, cst.FunctionDef) and body and body[0] is function.body:
            for each in syntax.named_parameters(function):
                self._note(each.name, peek(self, each.name.value))
        for node in body:
            if not super().run((node,)):
                return False
            statement = syntax.only_statement(node) or node
            if isinstance(statement, cst.Assign):
                for target in statement.targets:
                    self._note_target(target.target, self._latest.get(statement.value))
            elif isinstance(statement, cst.AnnAssign | cst.AugAssign) and statement.value:
                self._note_target(statement.target, None)
        return True

    def _note_target(self, target: cst.CSTNode, value: Value | None) -> None:
        if isinstance(target, cst.Tuple | cst.List):
            for element in target.elements:
                self._note_target(element.value, None)
        else:
            self._note(target, peek(self, target.value) if isinstance(target, cst.Name) else value, is_bound=True)

    def _note(self, node: cst.CSTNode, value: Value | None, is_bound: bool = False) -> None:
        word = _word(node)
        if value is None or word is None or self.rehearsing:
            return
        if isinstance(value := present(value), Array | Loss | Instance | Unknown):
            is_uncalled = bool(self.root.rpartition("::")[2])
            rank = type(node) is cst.Call, self.aside, is_uncalled, is_uncalled and self.root == self.frame.key
            self.seen.append(_Seen(Site(word, self.frame), value, is_bound, rank))


class _CellWatcher(_Watcher, CellInterpreter):
    pass
