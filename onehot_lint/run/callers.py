"""The files that could call a function, whether or not the analysis saw them do it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from onehot_lint.config import Configuration, Options
from onehot_lint.run import discovery
from onehot_lint.run.index import Index
from onehot_lint.run.reach import Reach
from onehot_lint.run.resolving import Resolver
from onehot_lint.run.users import users
from onehot_lint.source.outline import ALL

MAX_USERS = 100
"""A function that more files lead to is not edited. Each of them would have to be analysed in full."""
_CALLED_WITHOUT_NAME = ("__", "forward", "call")
_LOOKUPS = (".{}", '"{}"', "'{}'")


def start_of(key: str) -> tuple[str, str]:
    """The module and the top-level name through which other files get at a function, or at a module's top level."""
    module, _, name = key.rpartition("::")
    top = name.partition(".")[0]
    return module, top if top.isidentifier() else ALL


class Callers:
    def __init__(self, reach: Reach, configuration: Configuration, is_alone: bool) -> None:
        """`is_alone` is for a text that is in no file, and that nothing can import."""
        self._is_alone = is_alone
        self._reach, self._configuration = reach, configuration
        self._index, self._surveys = reach.index, reach.index.surveys
        self.users = cache(self._users)
        self.mentioning = cache(self._mentioning)

    def are_few(self, key: str) -> bool:
        return len(self._in_run(start_of(key))) <= MAX_USERS

    def to_analyse(self, keys: Iterable[str]) -> set[str]:
        """The files that must be seen whole before these functions are edited."""
        starts = {start_of(key) for key in keys if self.are_few(key)}
        found = {path for start in starts for path in self._in_run(start) if path in self._index.paths}
        return found | {module for module, _ in starts}

    def _in_run(self, start: tuple[str, str]) -> list[str]:
        return self._index.recall("users {}::{}".format(*start), lambda: sorted(users(self._reach, [start])))

    def _users(self, key: str) -> set[str]:
        """The other files whose code leads to it, with those that are excluded from the run or that git ignores."""
        found = set(self._in_run(start_of(key)))
        if self._with_excluded is not None:
            found |= {path for path in users(self._with_excluded, [start_of(key)]) if path not in self._index.paths}
        return found - {start_of(key)[0]}

    def _mentioning(self, key: str) -> set[str]:
        """The other files that have a function's name, unless there it can only mean something else."""
        module, top = start_of(key)
        if top == ALL:
            return set()
        if self._reach.registries(module, top):
            # Whoever reads the registry may call it by any name.
            return self.users(key)
        name = key.rpartition("::")[2].rpartition(".")[2]
        is_class = getattr(self._surveys.definitions(module).get(top), "kind", "") == "class"
        is_method = name != top and is_class and not name.startswith(_CALLED_WITHOUT_NAME)
        names = {name} if is_method else {top}
        found = {path for path in self.users(key) if self._has_any(path, names | self._aliases(path, names))}
        return found | set(self._through_loaders(top, names)) - {module}

    def _through_loaders(self, top: str, names: set[str]) -> Iterator[str]:
        """The files that may find one of the names in a module that they load, or that another file loads for them."""
        lookups = [form.format(name) for name in names for form in _LOOKUPS]
        for loader in self._loaders:
            taken = self._taken_from(loader)
            if top not in self._surveys.definitions(loader):
                yield from (importer for importer, name in taken if name == top)
                if self._has_any(loader, names):
                    yield loader
            for path in {loader, *(importer for importer, _ in taken)}:
                if self._has_any(path, names) and self._surveys.spells(path, lookups):
                    yield path

    def _taken_from(self, module: str) -> list[list[str]]:
        """Each importer, with the name that it takes."""
        index = (self._with_excluded or self._reach).index
        return index.recall(f"links {module}", lambda: [[each.importer, each.name] for each in index.links_to(module)])

    def _has_any(self, path: str, names: Iterable[str]) -> bool:
        return not self._surveys.words(path).isdisjoint(names)

    def _aliases(self, path: str, names: set[str]) -> set[str]:
        taken = self._surveys.of(path).imports.values()
        return {alias for aliases in taken for alias, name in aliases.items() if name in names}

    @cached_property
    def _loaders(self) -> list[str]:
        return [path for path in (self._with_excluded or self._reach).index.paths if self._surveys.of(path).loads_code]

    @cached_property
    def _with_excluded(self) -> Reach | None:
        paths = self._index.paths
        hidden = set(() if self._is_alone else discovery.unfiltered_files(paths, self._configuration)).difference(paths)
        if not hidden:
            return None
        # Settings within an excluded folder may be broken, and are not to stop the run.
        resolver = Resolver(self._surveys, self._index.resolver.finder, Configuration(Options(isolated=True)))
        return Reach(Index([*paths, *sorted(hidden)], resolver))
