"""Whether some code can reach a loss, an encoder or a metric, through the definitions that it names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from onehot_lint.run.index import Index
from onehot_lint.run.meanings import WHOLE_FILE, Meanings, Node
from onehot_lint.run.topics import matters
from onehot_lint.source.outline import AS_SCRIPT, TOP_LEVEL

NEAR = 2
"""How many definitions away a checked call may be from a method that nothing calls.

That call is also checked from where it stands. A caller adds only what it knows of the arguments, and a method that
runs on unknown data knows little at a distance.
"""
FAR = 3
"""The same for the other code of a module that is imported. A script is followed to any distance."""
_FEW_DEFINITIONS = 10


class Reach:
    def __init__(self, index: Index) -> None:
        self.index, self._surveys = index, index.surveys
        self._meanings = Meanings(index)
        self._expand = cache(self._expanded)
        self.near, self._within = cache(self._near), cache(self._topics_within)
        self.registries = cache(lambda path, name: tuple(self._find_registries(path, name)))
        self._settled: dict[Node, int] = {}
        """All the topics behind each of these nodes, or enough of them to matter."""

    def matters(self, path: str) -> bool:
        """Whether an analysis that starts from this file could find anything."""
        return self.index.recall(f"matters {path}", lambda: self._matters(path))

    def _matters(self, path: str) -> bool:
        own = self._surveys.topics(path)
        if matters(own) or self._surveys.of(path).has_comments:
            return True
        if not self.index.links_from(path):
            return False
        if self._lends_homes(path):
            return True
        if not self._from_name(path, WHOLE_FILE):
            return False
        for name, definition in self._surveys.definitions(path).items():
            if definition.kind != "class":
                if self.from_definition(path, name, self.index.is_imported(path), own):
                    return True
            elif any(matters(own | self.near(path, each)) for each in definition.references.split()) or (
                definition.borrows and not self.offers(path, name).isdisjoint(definition.borrows.split())
            ):
                return True
        return False

    def _lends_homes(self, path: str) -> bool:
        """Whether a module that it imports finds another only through this file's `sys.path`. No link shows that."""
        resolver, found = self.index.resolver, [path]
        seen = {path}
        for module in found if resolver.has_other_homes(path) else ():
            absolute = (dotted for dotted in self.index.unresolved(module) if not dotted.startswith("."))
            if module != path and any(resolver.chain(path, dotted) for dotted in absolute):
                return True
            fresh = {
                link.module for link in self.index.links_from(module) if self._meanings.is_file(link.module)
            } - seen
            seen |= fresh
            found += fresh
        return False

    def _find_registries(self, path: str, name: str) -> Iterator[Node]:
        """The variables that may come to hold a definition as it is made, or what top-level code hands on."""
        definition = self._meanings.definition(path, name)
        if definition is None:
            return
        called = [each for each in definition.references.split() if each.endswith("(")] if name == TOP_LEVEL else []
        for reference in (*definition.given_to.split(), *called):
            is_member = "." in reference and "regist" in reference.rpartition(".")[2].lower()
            for module, own_name, found in self._meanings.named(path, reference.rstrip("(")):
                if is_member or (name != TOP_LEVEL and not found.kind):
                    yield module, own_name
                yield from (each[:2] for filled in found.fills.split() for each in self._meanings.named(module, filled))
        for changed in definition.offers.split() if name == TOP_LEVEL else ():
            yield from (
                each[:2] for each in self._meanings.named(path, changed) if each[0] != path and not each[2].kind
            )

    def is_sprawling(self, path: str, name: str) -> bool:
        """Whether a function draws on so many of the project's definitions that it is costly to follow."""
        found = list(self._meanings.definitions_of(path, name))
        for module, definition in found:
            for reference in definition.references.split():
                found += [
                    each for each in self._meanings.definitions_of(module, reference.rstrip("(")) if each not in found
                ]
            if len(found) > _FEW_DEFINITIONS:
                return True
        return False

    def from_definition(self, path: str, name: str, is_imported: bool, besides: int = 0) -> bool:
        """Whether the topics of what it leads to could add up to a finding."""
        for each in self._meanings.passed_on(path).values():
            besides |= each.topics
        if is_imported and name != AS_SCRIPT:
            return matters(besides | self._within(path, name, FAR))
        return self._from_name(path, name, besides)

    def _topics_within(self, path: str, name: str, distance: int) -> int:
        topics = 0
        for module, definition in self._meanings.definitions_of(path, name):
            topics |= definition.topics
            for further in definition.mentions if distance else ():
                topics |= 0 if matters(topics) else self._within(module, further, distance - 1)
        return topics

    def _from_name(self, path: str, name: str, besides: int = 0) -> bool:
        start, settled = (path, name), self._settled
        found, sources = [start], defaultdict[Node, list[Node]](list)
        topics: dict[Node, int] = {}
        union = besides
        for node in found:
            topics[node], targets = (settled[node], ()) if node in settled else self._expand(node)
            union |= topics[node]
            if matters(union):
                self._settle_path(node, topics[node], sources)
                return True
            for target in targets:
                if target not in sources and target != start:
                    found.append(target)
                sources[target].append(node)
        for node in found:
            for source in sources.get(node, ()):
                if topics[node] & ~topics[source]:
                    topics[source] |= topics[node]
                    found.append(source)
        settled |= topics
        return False

    def _settle_path(self, node: Node, topics: int, sources: dict[Node, list[Node]]) -> None:
        """What leads to a node that matters by itself needs no second search."""
        passed = set()
        while matters(topics) and node not in passed:
            passed.add(node)
            self._settled[node] = topics
            node = sources[node][0] if node in sources else node

    def _near(self, path: str, reference: str, distance: int = NEAR) -> int:
        """The topics of a function or class that is called or a variable that is read, and of those close behind."""
        topics, name = 0, reference.rstrip("(")
        for module, definition in self._meanings.definitions_of(path, name):
            if definition.kind and name == reference:
                continue
            member = name.rpartition(".")[2]
            if (
                definition.kind == "class"
                and member.lstrip("_")[:1].islower()
                and "." in name
                and member not in definition.offers.split()
            ):
                continue
            topics |= definition.topics
            for further in definition.references.split() if distance > 1 else ():
                # What a table lists is called by whoever looks it up.
                topics |= self.near(module, further if definition.kind else f"{further.rstrip('(')}(", distance - 1)
        return topics

    def offers(self, path: str, name: str) -> set[str]:
        """The members of a class that have the words of a finding, with those from its bases."""
        found = list(self._meanings.definitions_of(path, name))
        for module, definition in found:
            for base in definition.header.replace("(", "").split():
                bases = self._meanings.definitions_of(module, base)
                found += [each for each in bases if each[1].kind == "class" and each not in found]
        return {member for _, each in found for member in each.offers.split()}

    def _expanded(self, node: Node) -> tuple[int, list[Node]]:
        module, reference = node
        if reference == WHOLE_FILE and self._meanings.is_file(module):
            return self._surveys.topics(module), [(link.module, WHOLE_FILE) for link in self.index.links_from(module)]
        definition = self._meanings.definition(module, reference)
        if definition is None:
            return 0, list(self._meanings.elsewhere(module, reference))
        return definition.topics, [*((module, name) for name in definition.mentions), *self._meanings.elsewhere(*node)]
