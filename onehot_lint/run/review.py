"""One look at some files of a workspace: choose the entries, get their results, and merge them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property

from onehot_lint.config import roots
from onehot_lint.findings import Failure, Finding, LeftOut, Report
from onehot_lint.run import discovery, editing, readers
from onehot_lint.run.baseline import Baselines
from onehot_lint.run.callers import Callers, start_of
from onehot_lint.run.coverage import is_fully_checked, unmodelled_libraries, worth_naming
from onehot_lint.run.merging import Merger
from onehot_lint.run.results import Job, Result
from onehot_lint.run.unused import judge_comments
from onehot_lint.run.users import users
from onehot_lint.run.workspace import Workspace
from onehot_lint.source import diagnosis, limits
from onehot_lint.source.document import UnreadableError
from onehot_lint.source.outline import ALL, AS_SCRIPT


class Review:
    """Its findings are those of a run over the whole repository that touch a named file."""

    def __init__(
        self,
        workspace: Workspace,
        named: dict[str, bool],
        walked: Collection[str] | None,
        given: Sequence[str] | None,
        builders: Collection[str] | None = None,
    ) -> None:
        """`given` are the paths as the caller gave them, or None if the caller holds the text and will write it.

        `builders` are those to try of the scripts that may reach any module through a settings file. None is all.
        """
        self.workspace, self.named, self._given = workspace, named, given
        self.configuration, self.files = workspace.configuration, workspace.files
        self.may_edit, self._may_fix = cache(self._may_edit), cache(self._may_fix_in)
        settings = {path for path, is_named in named.items() if is_named and self.files.is_settings(path)}
        self._editable, self._walked = named, walked or ()
        self._index = workspace.index(named, walked, without=settings)
        # Importers know a linked module by the name of what it leads to.
        targets = {path: self._index.resolver.finder.followed(path) for path in named}
        if linked := {path: real for path, real in targets.items() if real != path and self._index.is_imported(real)}:
            named = self.named = self._editable = {linked.get(path, path): is_named for path, is_named in named.items()}
        reach = self._reach = workspace.inputs.reach
        self._callers = Callers(reach, self.configuration, walked is None)
        self.results: dict[str, Result] = {}
        self._whole: set[str] = set()
        entries = [path for path in named if path not in settings and (reach.matters(path) or self._is_broken(path))]
        if not self._index.paths.keys() <= named.keys():
            others = users(reach, [(path, ALL) for path in named if path not in settings]).intersection(
                self._index.paths
            )
            builders = readers.builders(self._index) if builders is None else self._index.paths.keys() & builders
            others.update(readers.readers(reach) if settings else builders)
            entries += filter(reach.matters, others.difference(named))
        self._fill(entries)
        if settings:
            self.named = {path: False for path, each in self.results.items() if settings & each.read.keys()} | named
        # A script that only uses a model has no findings, but a fix to that model must know of it.
        near = self._callers.to_analyse(self._edited_functions())
        self._whole = {path for path in near if path not in self.results or self.results[path].passed_over}
        self._fill(self._whole)
        workspace.save()

    @classmethod
    def of_paths(cls, workspace: Workspace, given: Sequence[str]) -> Review:
        walked = [os.path.abspath(path) for path in given if os.path.isdir(path)]
        return cls(workspace, discovery.named_files(given, workspace.configuration), walked, given)

    @classmethod
    def of_buffer(
        cls, workspace: Workspace, path: str, has_importers: bool = True, builders: Collection[str] | None = None
    ) -> Review:
        is_skipped = workspace.options.force_exclude and discovery.is_excluded(path, workspace.configuration)
        return cls(workspace, {} if is_skipped else {path: True}, () if has_importers else None, None, builders)

    def _is_broken(self, path: str) -> bool:
        """Whoever names a file wants to hear that it does not parse, even if it has nothing to do with labels."""
        if not self.named[path]:
            return False
        try:
            document = self.files.document(path)
            cells = document.cells.values()
            limits.check_whole(document.code)
            for cell in cells:
                limits.check(cell.text)
        except UnreadableError:
            return True
        return not all(diagnosis.is_valid(cell.text) for cell in cells)

    def _edited_functions(self) -> set[str]:
        candidates = (each for result in self.results.values() for each in result.candidates)
        keys = {key for candidate in candidates for each in candidate.proposals for key in each.functions}
        return {key for key in keys if start_of(key)[0] in self.named and not self.files.is_settings(start_of(key)[0])}

    def job(self, path: str, also: Iterable[str] = ()) -> Job:
        settings = self.configuration.of(path)
        selected = tuple(sorted(settings.selected.union(also)))
        is_imported, trace = self._index.is_imported(path), self.workspace.options.trace
        return Job(path, selected, settings.thresholds, is_imported, trace, path in self._whole)

    def _fill(self, entries: Iterable[str]) -> None:
        jobs = [self.job(path) for path in sorted(entries)]
        done, tell = len(self.results), self.workspace.options.progress

        def progress(count: int) -> None:
            if tell:
                tell(done + count, done + len(jobs))

        self.results |= self.workspace.results(jobs, self._index, progress)

    def analyse(self, entries: Iterable[str], also: Iterable[str] = ()) -> dict[str, Result]:
        """Results for the files as they now are in the workspace."""
        return self.workspace.results([self.job(path, also) for path in entries])

    def _may_edit(self, path: str) -> bool:
        is_asked_for = path in self._editable or (
            any(roots.is_within(path, folder) for folder in self._walked)
            and self.files.is_settings(path)
            and not discovery.is_excluded(path, self.configuration)
        )
        return is_asked_for and (self._given is None or editing.may_edit(path, self._given, self.configuration))

    def _may_fix_in(self, path: str) -> bool:
        return self.may_edit(path) and not (self.files.is_settings(path) and self._has_other_readers(path))

    def _has_other_readers(self, settings: str) -> bool:
        """A script with no loss is no entry, and so has no say in the merging, but it may need a value as it is."""
        known = {path: result for path, result in self.results.items() if settings in result.read}
        in_view = {path for result in known.values() for path in result.read}
        settled = known.keys() | {path for path, result in self.results.items() if not result.passed_over}
        jobs = [
            self.job(path)._replace(whole=True)
            for path in readers.readers_of(self._reach, list(filter(self.files.is_settings, in_view)))
            # A module of those entries is a program of its own only if it has a main part.
            if path not in settled and (path not in in_view or AS_SCRIPT in self.workspace.surveys.definitions(path))
        ]
        return any(settings in result.read for result in self.workspace.results(jobs).values())

    def _merger(self, results: dict[str, Result]) -> Merger:
        return Merger(results, self.named, self.configuration, self._may_fix, self._index, self._callers, self.results)

    def findings(self, results: dict[str, Result], merger: Merger | None = None) -> list[Finding]:
        merger = merger or self._merger(results)
        found = merger.findings()
        commented = [path for path in results if path in self.named and self.workspace.surveys.of(path).has_comments]
        if commented:
            used, others, doubtful = merger.used_comments(), list(found), self._doubtful(merger.unfinished)
            for path in commented:
                if doubtful.isdisjoint(results[path].read) and path not in doubtful:
                    comments = judge_comments(self.files.document(path), self.configuration, used, others)
                    found += [each if self.may_edit(path) else each._replace(fix=None) for each in comments]
        return sorted(found, key=lambda finding: (finding.span.order, finding.code))

    def _doubtful(self, unfinished: set[str]) -> set[str]:
        """Files that were not analysed whole, and those that they import. Their comments may be needed after all."""
        found = list(unfinished)
        seen = set(found)
        for path in found:
            fresh = {link.module for link in self._index.links_from(path) if link.module.endswith(".py")} - seen
            seen |= fresh
            found += fresh
        return seen

    def _left_out(self) -> Iterator[LeftOut]:
        for path, result in sorted(self.results.items()):
            if path in self.named and (names := worth_naming(self.files, result.left_out)):
                yield LeftOut(path, tuple(sorted(names)))

    @cached_property
    def new_among(self) -> Callable[[list[Finding]], list[Finding]]:
        """Leaves out the findings that their files' baselines list."""
        return Baselines(self.configuration, self.named).new_among

    def report(self) -> Report:
        merger = self._merger(self.results)
        calls, findings = merger.calls(), tuple(self.findings(self.results, merger))
        traces = {trace: None for views in calls for call in views for trace in call.traces}
        failures = (Failure(path, result.failure) for path, result in sorted(self.results.items()) if result.failure)
        report = Report(
            findings,
            tuple(failures),
            len(self.named),
            len(calls),
            sum(map(is_fully_checked, calls)),
            self.files,
            traces=tuple(sorted(traces, key=lambda trace: trace.span.order)),
            regression_calls=sum(all(call.regression for call in views) for views in calls),
            unmodelled=unmodelled_libraries(self._index, self.named.keys() & self._index.paths.keys()),
            left_out=tuple(self._left_out()),
            fail_on_by_path={each.span.path: self.configuration.of(each.span.path).fail_on for each in findings},
        )
        self.workspace.save()
        return report
