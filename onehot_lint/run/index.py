"""The links between the repository's files: what each takes from others, and who takes from it."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from onehot_lint.config import roots
from onehot_lint.run.resolving import Resolver
from onehot_lint.source import modules
from onehot_lint.source.outline import ALL

_NEVER_GUESSED = sys.stdlib_module_names | modules.LIBRARIES
T = TypeVar("T")


class Link(NamedTuple):
    importer: str
    alias: str
    module: str
    name: str
    """Empty for the module itself. A star import and a `%run` have `ALL` as their alias and name."""
    is_run: bool = False


class Index:
    def __init__(self, paths: Iterable[str], resolver: Resolver) -> None:
        self.paths, self.resolver, self.surveys = dict.fromkeys(paths), resolver, resolver.surveys
        self._links: dict[str, list[Link]] = {}
        self._unresolved: dict[str, list[str]] = {}
        self.concluded: dict[str, Any] = {}

    def recall(self, key: str, conclude: Callable[[], T]) -> T:
        """For plain data that follows from the code and its layout alone, and so can outlast the run."""
        if key not in self.concluded:
            self.concluded[key] = conclude()
        return cast("T", self.concluded[key])

    def links_from(self, path: str) -> list[Link]:
        if path not in self._links:
            self._unresolved[path] = []
            self._links[path] = list(dict.fromkeys(self._resolve(path)))
        return self._links[path]

    @property
    def linked_count(self) -> int:
        """Of how many files the imports have been resolved."""
        return len(self._links)

    def unresolved(self, path: str) -> list[str]:
        self.links_from(path)
        return self._unresolved[path]

    def links_to(self, module: str) -> list[Link]:
        return self._reverse.get(module, [])

    def guessed_links_to(self, module: str) -> Iterator[Link]:
        """Imports that lead nowhere as far as we can see, and would lead here with another `sys.path`."""
        folder, stem = modules.place(module)
        package = ""
        for part in reversed(folder.split(os.sep)):
            dotted = f"{package}.{stem}".lstrip(".")
            for importer in self._importers_of_unresolved.get(dotted, ()):
                names = self.surveys.of(importer).imports.get(dotted, {})
                yield from (Link(importer, alias.partition(".")[0], module, name) for alias, name in names.items())
            package = f"{part}.{package}".rstrip(".")
            for importer in self._importers_of_unresolved.get(package, ()):
                names = self.surveys.of(importer).imports.get(package, {})
                yield from (Link(importer, alias, module, "") for alias, name in names.items() if name == stem)

    def may_lead_into(self, folder: str) -> bool:
        """Whether a link, found or guessed, may lead to this folder or to one above it.

        It lists no folder: conclusions that rested on the listing of a home folder would seldom outlast a run.
        """
        return any(
            each in self._reverse
            or os.path.join(each, modules.PACKAGE_FILE) in self._reverse
            or os.path.basename(each) in self._parts_of_unresolved
            for each in roots.upwards(folder)
        )

    def is_imported(self, path: str) -> bool:
        return path in self.recall("imported", lambda: dict.fromkeys(self._reverse, 0))

    def taken(self, module: str) -> set[str]:
        """The names that other files import from it. A script that it runs may read any of them."""
        return set(self.recall(f"taken {module}", lambda: self._find_taken(module)))

    def _find_taken(self, module: str) -> list[str]:
        runs = (link for link in self.links_from(module) if link.is_run)
        return [link.name for link in (*self.links_to(module), *self.guessed_links_to(module), *runs)]

    def content_if_alone(self, path: str) -> str | None:
        return None if self.is_imported(path) or self.links_from(path) else self.surveys.digest(path)

    def _resolve(self, path: str) -> Iterator[Link]:
        survey, finder = self.surveys.of(path), self.resolver.finder
        for dotted, chain in self.resolver.chains(path).items():
            names = survey.imports.get(dotted, {})
            if not chain:
                self._unresolved[path].append(dotted)
                continue
            module, is_package = chain[-1], modules.is_package(chain[-1])
            for alias, name in names.items():
                if "." in alias:
                    yield Link(path, alias.partition(".")[0], chain[0], "")
                yield Link(path, alias, module, name)
                if is_package and name and (submodule := finder.submodule(module, name)):
                    yield Link(path, alias, submodule, "")
        for target in survey.scripts:
            if script := self.resolver.script(path, target):
                yield Link(path, ALL, script, ALL, is_run=True)

    @cached_property
    def _reverse(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = defaultdict(list)
        # A module that git ignores, such as a generated one, may still lie between two files.
        listed, seen = list(self.paths), set(self.paths)
        for path in listed:
            for link in self.links_from(path):
                found[link.module].append(link)
                if link.module not in seen and link.module.endswith(".py"):
                    seen.add(link.module)
                    listed.append(link.module)
        return dict(found)

    @cached_property
    def _importers_of_unresolved(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            for dotted in self.unresolved(path):
                found[dotted].append(path)
        return {dotted: paths for dotted, paths in found.items() if dotted.partition(".")[0] not in _NEVER_GUESSED}

    @cached_property
    def _parts_of_unresolved(self) -> set[str]:
        return {part for dotted in self._importers_of_unresolved for part in dotted.split(".") if part}
