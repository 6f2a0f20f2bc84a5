"""Where a file's imports and `%run` lines lead, and what a star import brings."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache

from onehot_lint.config import Configuration, roots
from onehot_lint.run import siblings
from onehot_lint.run.survey import Surveys
from onehot_lint.source.modules import CODE_SUFFIXES, ModuleFinder
from onehot_lint.source.outline import ALL

_Addition = tuple[str, bool, list[str]]


class Resolver:
    def __init__(self, surveys: Surveys, finder: ModuleFinder, configuration: Configuration) -> None:
        self.surveys, self.finder, self.configuration = surveys, finder, configuration
        self.usual_homes: dict[str, tuple[str, ...]] = {}
        self._homes: dict[str, tuple[str, ...]] = {}
        self._chains: dict[str, dict[str, list[str]]] = {}
        self._exported: dict[str, frozenset[str]] = {}
        self._projects = cache(siblings.projects)

    def forget_contents(self) -> None:
        self._exported = {}

    def chain(self, importer: str, dotted: str) -> list[str]:
        """The modules that an import runs, outermost first. Empty if they are not the project's."""
        chains = self.chains(importer)
        if dotted not in chains:
            chains = self._with_siblings(importer, self.finder.chains(importer, [dotted], self._homes[importer]))
        return chains[dotted]

    def chains(self, path: str) -> dict[str, list[str]]:
        """The same for each import that its text shows. A module that it imports may add to `sys.path` for it."""
        chains = self._chains.get(path)
        if chains is None:
            homes = usual = self._usual_homes_of(os.path.dirname(path))
            imports = self.surveys.of(path).imports
            chains = self.finder.chains(path, imports, usual)
            added = list(self._added_by(path))
            for at, chain in enumerate(chains.values()):
                if chain and chain[-1].endswith(".py") and self.surveys.of(chain[-1]).folders:
                    added += [(folder, first, list(imports)[:at]) for folder, first, _ in self._added_by(chain[-1])]
            if added:
                homes = _with_added(usual, added, "")
                chains = {each: self.finder.chain(path, each, _with_added(usual, added, each)) for each in imports}
            chains = self._with_siblings(path, chains)
            self._homes[path], self._chains[path] = homes, chains
        return chains

    def _with_siblings(self, path: str, chains: dict[str, list[str]]) -> dict[str, list[str]]:
        """An import that finds no module nearby may mean another project of the repository."""
        if projects := self._projects_around(os.path.dirname(path)):
            for dotted, chain in chains.items():
                if not (chain and chain[-1].endswith(".py")) and (homes := siblings.homes(projects, dotted)):
                    chains[dotted] = self.finder.chain(path, dotted, homes) or chain
        return chains

    def _projects_around(self, folder: str) -> dict[str, str]:
        return self._projects(self.configuration.repository_root(folder))

    def script(self, runner: str, target: str) -> str | None:
        """The file that `%run target` runs."""
        paths = (path + suffix for path in self._places(runner, target) for suffix in ("", *CODE_SUFFIXES))
        found = next((path for path in paths if path.endswith(CODE_SUFFIXES) and self.finder.has(path)), None)
        return found and self.finder.followed(found)

    def stars(self, module: str) -> list[str]:
        imports = self.surveys.of(module).imports if module.endswith(CODE_SUFFIXES) else {}
        chains = (self.chain(module, dotted) for dotted, names in imports.items() if ALL in names)
        return [chain[-1] for chain in chains if chain and chain[-1].endswith(".py")]

    def exported(self, module: str) -> frozenset[str]:
        """The names that a star import of it binds, as far as its text shows."""
        if not module.endswith(CODE_SUFFIXES):
            return frozenset()
        if module not in self._exported:
            exports = map(self.surveys.exports, self.with_stars(module))
            names = (name for each in exports for name in each.names if each.is_listed or not name.startswith("_"))
            self._exported[module] = frozenset(names)
        return self._exported[module]

    def with_stars(self, module: str, ignore_lists: bool = False) -> list[str]:
        found = {module: None}
        pending = [module]
        while pending:
            path = pending.pop()
            if ignore_lists or not self.surveys.exports(path).is_listed:
                fresh = [star for star in self.stars(path) if star not in found]
                found |= dict.fromkeys(fresh)
                pending += fresh
        return list(found)

    def surroundings(self, folder: str) -> object:
        """All that the settings and the repository's layout contribute to the imports of a folder's files."""
        top, src = self.configuration.repository_root(folder), self.configuration.of_folder(folder).src
        return self._usual_homes_of(folder), top, src, self._projects(top)

    def _usual_homes_of(self, folder: str) -> tuple[str, ...]:
        """The folder, each one above it within its project, the `src` roots, and those of the repository's top."""
        if folder not in self.usual_homes:
            own = self.configuration.import_roots(folder)
            top = self.configuration.repository_root(folder)
            above = [each for each in roots.upwards(folder) if roots.is_within(each, own[0])]
            outer = () if roots.is_too_wide(top) else self.configuration.import_roots(top)
            self.usual_homes[folder] = tuple(dict.fromkeys([folder, *above, *own, *outer]))
        return self.usual_homes[folder]

    def _added_by(self, path: str) -> Iterator[_Addition]:
        for folder, is_first, earlier in self.surveys.of(path).folders:
            if found := next((each for each in self._places(path, folder) if self.finder.listing(each)), None):
                yield self.finder.followed(found), is_first, earlier

    def has_other_homes(self, path: str) -> bool:
        """Whether `sys.path` or `src` lets it import from folders that the modules which it imports know nothing of."""
        self.chains(path)
        folder = os.path.dirname(path)
        return self._homes[path] != self._usual_homes_of(folder) or bool(self.configuration.of_folder(folder).src)

    def _places(self, path: str, written: str) -> list[str]:
        """What a path in a file may mean within the repository: from the file's folder, or from its project's."""
        folder = os.path.dirname(path)
        top = self.configuration.repository_root(folder)
        starts = dict.fromkeys([folder, self.configuration.project_root(folder), top])
        places = (os.path.normpath(os.path.join(start, written.replace("\\", "/"))) for start in starts)
        return [each for each in places if roots.is_within(each, top)]


def _with_added(usual: tuple[str, ...], added: list[_Addition], dotted: str) -> tuple[str, ...]:
    """The homes as they are when a module is first imported."""
    by_then = [(folder, is_first) for folder, is_first, earlier in added if dotted not in earlier]
    front = [folder for folder, is_first in reversed(by_then) if is_first]
    return tuple(dict.fromkeys([*front, usual[0], *(folder for folder, _ in by_then), *usual]))
