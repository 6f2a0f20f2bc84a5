"""Which definitions of the repository a name may stand for, as far as the surveys show."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from onehot_lint.run.index import Index, Link
from onehot_lint.run.survey import Definition
from onehot_lint.run.topics import of_import
from onehot_lint.source import modules
from onehot_lint.source.outline import ALL, TOP_LEVEL

Node = tuple[str, str]
"""A module, and a dotted name as it would be read there."""
WHOLE_FILE = "**"
"""In place of a name: the file with all that it imports. That is quicker to judge, and all that can be said of a
module which is handed on as a value."""
_MAX_PARTS = 8


class Meanings:
    def __init__(self, index: Index) -> None:
        self._index, self._surveys = index, index.surveys
        self._aliases: dict[str, dict[str, list[Link]]] = {}
        self.definitions_of, self.passed_on = cache(self._find_definitions), cache(self._find_passed_on)

    def named(self, path: str, reference: str) -> list[tuple[str, str, Definition]]:
        """The functions, classes and variables that a name may stand for, each with its module and its name there."""
        return [
            (module, name, definition)
            for module, definition in self.definitions_of(path, reference)
            for name, each in self._surveys.definitions(module).items()
            if name and each is definition
        ]

    def _find_definitions(self, path: str, reference: str) -> list[tuple[str, Definition]]:
        """Those that a name may stand for, through any imports."""
        nodes, found = [(path, reference)], []
        for module, name in nodes:
            if name != WHOLE_FILE:
                if definition := self.definition(module, name):
                    found.append((module, definition))
                nodes += [each for each in self.elsewhere(module, name) if each not in nodes]
        return found

    def elsewhere(self, module: str, reference: str) -> Iterator[Node]:
        """Where else a name is bound or changed."""
        aliases, resolver = self._aliases_of(module), self._index.resolver
        stars = [] if modules.is_package(module) else [link.module for link in aliases.get(ALL, ())]
        if reference == TOP_LEVEL:
            yield from ((star, WHOLE_FILE) for star in stars if self._surveys.of(module).scripts)
            return
        if reference.count(".") >= _MAX_PARTS:
            return
        head, _, rest = reference.partition(".")
        definition = self.definition(module, head)
        if definition and rest:
            yield module, head
        # A link to a submodule comes with one to its package, which knows whether the name means something else.
        links = [link for link in aliases.get(head, ()) if (link.module, link.name) != (module, head)]
        links = [link for link in links if link.name] or links
        sources = [(link.module, f"{link.name}.{rest}".strip(".") or WHOLE_FILE) for link in links]
        submodule = resolver.finder.submodule(module, head) if modules.is_package(module) else None
        if not (definition or sources):
            starred = (link.module for link in aliases.get(ALL, ()) if submodule in (None, link.module))
            sources = [(star, reference) for star in starred if head in resolver.exported(star)]
        if submodule and not (definition or sources):
            sources = [(submodule, rest or WHOLE_FILE)]
        yield from sources
        if not (definition and definition.kind):
            yield from ((path, TOP_LEVEL) for path in (module, *stars) if self._top_level_has(path, head))

    def _top_level_has(self, module: str, name: str) -> bool:
        top_level = self.definition(module, TOP_LEVEL)
        return top_level is not None and (top_level.is_unread or f" {name} " in f" {top_level.offers} ")

    def definition(self, module: str, name: str) -> Definition | None:
        if not self.is_file(module):
            return None
        return self._surveys.definitions(module).get(name) or self.passed_on(module).get(name)

    def _find_passed_on(self, module: str) -> dict[str, Definition]:
        """The names that a module takes from libraries, and that others may take from it."""
        imports, unresolved = self._surveys.of(module).imports, self._index.unresolved(module)
        known = ((dotted, topics) for dotted in unresolved if (topics := of_import(dotted)))
        return {alias: Definition("", topics, "") for dotted, topics in known for alias in imports.get(dotted, ())}

    def is_file(self, module: str) -> bool:
        return module.endswith(modules.CODE_SUFFIXES) or not self._index.resolver.finder.listing(module)

    def _aliases_of(self, path: str) -> dict[str, list[Link]]:
        if path not in self._aliases:
            found = self._aliases[path] = {}
            for link in self._index.links_from(path) if self.is_file(path) else ():
                found.setdefault(link.alias, []).append(link)
        return self._aliases[path]
