"""All that an analysis can learn of the world. A result holds for as long as each thing it asked has the same answer.

To let the analysis depend on something new, add a method that gives a string, and ask it through `Project.ask`.
"""

from __future__ import annotations

import os
from collections.abc import Collection

from onehot_lint.inputs import disk
from onehot_lint.run.cache import settled_signature
from onehot_lint.run.files import streamed_digest
from onehot_lint.run.index import Index
from onehot_lint.run.reach import Reach
from onehot_lint.run.results import Input
from onehot_lint.source.outline import ALL

SEPARATOR = "\0"
"""Between the paths of an answer."""
_YES = "yes"
_ABOUT_CODE = frozenset({"module", "submodule", "linked", "reaching", "registered", "near", "offers"})


class Inputs:
    """The world at one moment. After a change to a file, there is another."""

    def __init__(self, index: Index) -> None:
        self._resolver, self._surveys = index.resolver, index.surveys
        self.index, self.reach = index, Reach(index)
        self._answered: dict[Input, Input] = {}
        self._holding: set[Input] = set()

    def answered(self, question: Input) -> Input:
        """A question is the name of a method, then its arguments. Results share the tuple that this gives."""
        found = self._answered.get(question)
        if found is None:
            found = self._answered[question] = (*question, getattr(self, f"_{question[0]}")(*question[1:]))
        return found

    def hold_on_disk(self, inputs: Collection[Input]) -> bool:
        """Without those that follow from the code and its layout alone."""
        return self.hold([each for each in inputs if each[0] not in _ABOUT_CODE])

    def hold(self, inputs: Collection[Input]) -> bool:
        if not self._holding.issuperset(inputs):
            for each in inputs:
                if each not in self._holding and self.answered(each[:-1]) != each:
                    return False
                self._holding.add(each)
        return True

    def _digest(self, path: str) -> str:
        return self._surveys.digest(path)

    def _signature(self, path: str) -> str:
        """In place of the digest of a large table, which may take as long as the reading."""
        return settled_signature(path) or streamed_digest(path)

    def _extent(self, entry: str) -> str:
        """The folder within which the files that an entry's program names are read. Empty if none are."""
        configuration = self._resolver.configuration
        is_on = configuration.of(entry).read_inputs
        return disk.extent(entry, configuration.repository_root(os.path.dirname(entry))) if is_on else ""

    def _found(self, entry: str, relative: str, anchored: str) -> str:
        return disk.found(entry, self.answered(("extent", entry))[-1], relative, bool(anchored))

    _counts, _names = staticmethod(disk.counts), staticmethod(disk.names)
    _saver, _npy_header = staticmethod(disk.saver), staticmethod(disk.npy_header)

    def _module(self, importer: str, dotted: str) -> str:
        return SEPARATOR.join(self._resolver.chain(importer, dotted))

    def _submodule(self, package: str, name: str) -> str:
        return self._resolver.finder.submodule(package, name) or ""

    def _script(self, runner: str, target: str) -> str:
        return self._resolver.script(runner, target) or ""

    def _star(self, module: str, name: str) -> str:
        """The last of a module's star imports that gives it this name."""
        return next(
            (star for star in reversed(self._resolver.stars(module)) if name in self._resolver.exported(star)), ""
        )

    def _binding(self, package: str, name: str) -> str:
        """Whether a package may give a submodule's name to something else, as `from .build import build` does."""
        if not package.endswith(".py"):
            return ""
        imports, submodule = self._surveys.of(package).imports, self._resolver.finder.submodule(package, name)
        is_imported = any(name in names and module != "." for module, names in imports.items())
        is_starred = ALL in imports.get(f".{name}", ()) and submodule and name in self._resolver.exported(submodule)
        return _YES * bool(is_imported or is_starred or name in self._surveys.definitions(package))

    def _passing_on(self, package: str, star: str) -> str:
        """Whether a package uses nothing that a star import brings, and no registry waits to be filled by it."""
        if any(self._surveys.exports(each).decorates for each in self._resolver.with_stars(star, ignore_lists=True)):
            return ""
        aliases = (alias for names in self._surveys.of(package).imports.values() for alias in names)
        is_used = not self._resolver.exported(star).isdisjoint([*self._surveys.words(package), *aliases])
        return _YES * (not is_used and not self._surveys.words(package) & {"globals", "locals", "vars", "dir"})

    def _linked(self, path: str) -> str:
        return _YES * bool(self.index.links_from(path))

    def _reaching(self, path: str, name: str, imported: str) -> str:
        return _YES * self.reach.from_definition(path, name, bool(imported))

    def _sprawling(self, path: str, name: str) -> str:
        return _YES * self.reach.is_sprawling(path, name)

    def _registered(self, path: str) -> str:
        given = (name for name, definition in self._surveys.definitions(path).items() if definition.given_to)
        return " ".join(name for name in given if self.reach.registries(path, name))

    def _near(self, path: str, reference: str) -> str:
        return str(self.reach.near(path, reference))

    def _offers(self, path: str, name: str) -> str:
        return " ".join(sorted(self.reach.offers(path, name)))
