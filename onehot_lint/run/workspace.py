"""The files of a repository, saved or not, and the results for them. It redoes only what a change touches."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence, Set
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from onehot_lint.config import Configuration, Options
from onehot_lint.run import conclusions, discovery
from onehot_lint.run.cache import Cache, slot
from onehot_lint.run.copies import moved, originals_and_copies
from onehot_lint.run.files import Files
from onehot_lint.run.index import Index
from onehot_lint.run.inputs import Inputs
from onehot_lint.run.resolving import Resolver
from onehot_lint.run.results import Job, Result
from onehot_lint.run.survey import Survey, Surveys
from onehot_lint.source.modules import ModuleFinder

if TYPE_CHECKING:
    from onehot_lint.run.analysis import Analyser

_FILES_PER_WORKER = 8
"""Below this, starting a process costs more than it saves."""
_FEW_CONCLUSIONS = 100
"""These, with the files whose imports they took, are quicker to work out again than the cache is to write."""


class Workspace:
    """It sees each part of the disk as it was when first read, until `refresh`. One thread may use it at a time."""

    def __init__(self, options: Options) -> None:
        self.options, self.files = options, Files()
        self.configuration = Configuration(options)
        self._cache = Cache(self.configuration.repository_root(os.getcwd()) if options.cache else None)
        self._start_afresh()

    def refresh(self) -> None:
        """Look at the disk again. A file whose size and times are unchanged is not read."""
        self.configuration = Configuration(self.options)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.files.forget()
        self.surveys = Surveys(self.files, self._cache)
        self._extents: dict[frozenset[str], list[str]] = {}
        self._finder = ModuleFinder(self.configuration.repository_root, self.files.overlay)
        self._relink()

    def _relink(self) -> None:
        self._kept_conclusions = 0
        self.inputs = Inputs(Index((), Resolver(self.surveys, self._finder, self.configuration)))

    def set_buffer(self, path: str, data: bytes | None) -> None:
        """Let some bytes stand for a file, which need not exist. With None, the disk counts again."""
        links = _links(self.surveys.of(path)) if self._finder.has(path) else None
        if data is None:
            self.files.overlay.pop(path, None)
        else:
            self.files.overlay[path] = data
        self.files.forget()
        self.surveys.forget(path)
        if links is None or (data is None and not os.path.lexists(path)):
            self._finder = ModuleFinder(self.configuration.repository_root, self.files.overlay)
            self._relink()
        elif links != _links(self.surveys.of(path)):
            self._relink()
        else:
            self.inputs.index.resolver.forget_contents()
            self.inputs.index.concluded = {}
            self.inputs = Inputs(self.inputs.index)

    def distrust_cache(self, edited: Set[str]) -> bool:
        """Drop what was read from the cache's file and bears on edits to these files. Gives whether any was read."""
        was_inherited = self._cache.is_inherited
        if was_inherited:
            self._cache.clear_for_edits(edited)
            self._start_afresh()
        return was_inherited

    def save(self) -> None:
        index, cache = self.inputs.index, self._cache
        gained = len(index.concluded) - self._kept_conclusions
        if cache.is_stored and (cache.changed or (gained > 0 and gained + index.linked_count > _FEW_CONCLUSIONS)):
            cache.conclusions = [] if self.files.overlay else conclusions.packed(index)
            cache.changed, self._kept_conclusions = True, len(index.concluded)
        self._cache.save()

    def index(self, named: Collection[str], walked: Collection[str] | None, without: Collection[str] = ()) -> Index:
        """Of the repositories that hold these files. `walked` are folders whose files are all among them.

        With None, no other files are looked for. `without` are those of the named files that hold no code.
        """
        others = () if walked is None else self._extent(named, walked)
        unsaved = (path for path in self.files.overlay if not self.files.is_settings(path))
        paths = dict.fromkeys([*named, *others, *unsaved])
        for path in without:
            del paths[path]
        if self.inputs.index.paths != paths:
            index = Index(paths, self.inputs.index.resolver)
            index.concluded = conclusions.unpacked(index, self._cache.conclusions)
            self.inputs, self._kept_conclusions = Inputs(index), len(index.concluded)
        return self.inputs.index

    def _extent(self, named: Collection[str], walked: Collection[str]) -> list[str]:
        if walked:
            return discovery.repository_files(named, self.configuration, walked)
        key = frozenset(map(os.path.dirname, named))
        if key not in self._extents:
            self._extents[key] = discovery.repository_files(named, self.configuration)
        return self._extents[key]

    def results(
        self, jobs: Sequence[Job], index: Index | None = None, progress: Callable[[int], None] | None = None
    ) -> dict[str, Result]:
        """With an `index`, files that are copies of each other are analysed once."""
        results: dict[str, Result] = {}
        concluded = self.inputs.index.concluded
        for job in jobs:
            kept = self._cache.result(job)
            hold = self.inputs.hold_on_disk if f"holds {slot(job)}" in concluded else self.inputs.hold
            if kept is not None and hold(kept.inputs):
                results[job.path], concluded[f"holds {slot(job)}"] = kept, True
        pending = [job for job in jobs if job.path not in results]
        copies = originals_and_copies(pending, index.content_if_alone if index else lambda _: None)

        def on_done(job: Job, result: Result) -> None:
            results[job.path] = result
            self._cache.keep_result(job, result)
            self._cache.conclusions = []
            concluded.pop(f"holds {slot(job)}", None)
            for copy in copies.get(job, ()):
                # The files that a copy reads lie elsewhere.
                if self.inputs.hold((alike := moved(result, job.path, copy.path)).inputs):
                    on_done(copy, alike)
            if progress:
                progress(len(results))

        processes = min(self.options.jobs, len(copies) // _FILES_PER_WORKER)
        if processes > 1:
            from onehot_lint.run import workers

            with suppress(workers.CannotStartError):
                workers.run(list(copies), processes, self.options, self.files.overlay, on_done)
        for job in pending:
            if job.path not in results:
                on_done(job, self._analyser.run(job, self.inputs))
        return results

    @cached_property
    def _analyser(self) -> Analyser:
        from onehot_lint.run.analysis import Analyser

        return Analyser(self.files)


def _links(survey: Survey) -> object:
    return survey.imports, survey.scripts, [tuple(each) for each in survey.folders]
