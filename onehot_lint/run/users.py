"""Which files use a module's definitions, directly or through others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from onehot_lint.run.index import Link
from onehot_lint.run.reach import Reach
from onehot_lint.source import modules
from onehot_lint.source.outline import ALL, AS_SCRIPT, TOP_LEVEL

_MOST_TO_CHOOSE_FROM = 50
"""From a package that gathers more modules than this, a file is taken to look up only the names that it spells."""


def users(reach: Reach, starts: Iterable[tuple[str, str]]) -> set[str]:
    """The files whose code can come to these names of these modules. `ALL` stands for every name.

    A file that only passes a name on, as a package's `__init__.py` does, is not among them.
    """
    search = _Search(reach)
    for module, name in starts:
        search.add(module, {name} if name == ALL else search.with_dependants(module, {name}))
    return search.run()


class _Search:
    def __init__(self, reach: Reach) -> None:
        self._index, self._reach = reach.index, reach
        self._offered: dict[str, set[str]] = defaultdict(set)
        """Each module's names that lead to a start. A submodule's is followed by a dot."""
        self._added: dict[str, set[str]] = defaultdict(set)
        self._pending: dict[str, None] = {}
        self._users: set[str] = set()

    def add(self, module: str, names: set[str]) -> None:
        """Some definitions lead to a start, and so does any registry that holds them."""
        fresh = names - self._added[module]
        self._added[module] |= fresh
        self.offer(module, fresh)
        for name in self._index.surveys.definitions(module) if ALL in fresh else fresh:
            for home, registry in self._reach.registries(module, name):
                self._users.add(home)
                self.add(home, self.with_dependants(home, {registry}))

    def offer(self, module: str, names: set[str]) -> None:
        if not names <= self._offered[module]:
            self._offered[module] |= names
            self._pending[module] = None

    def run(self) -> set[str]:
        while self._pending:
            modules_now, self._pending = self._pending, {}
            used: dict[str, set[str]] = defaultdict(set)
            for module in modules_now:
                for link in (*self._index.links_to(module), *self._index.guessed_links_to(module)):
                    used[link.importer].update(self._follow(link))
                self._offer_to_package(module)
            for importer, names in used.items():
                if names:
                    self._users.add(importer)
                    self.add(importer, self.with_dependants(importer, names))
        return self._users

    def _offer_to_package(self, module: str) -> None:
        folder, stem = modules.place(module)
        if stem and self._index.may_lead_into(folder):
            self.offer(self._index.resolver.finder.package(folder), {f"{stem}."})

    def _follow(self, link: Link) -> Iterator[str]:
        """Passes on what a link brings in, and gives the importer's definitions that mention it."""
        offered, surveys = self._offered[link.module], self._index.surveys
        if link.is_run:
            # Its code under `if __name__ == "__main__"` runs too, and leaves variables that no survey lists.
            yield ALL
            return
        if link.name == ALL:
            brought = self._starred(link, offered)
            # All its top level runs in the importer, and may leave files behind.
            if not modules.is_package(link.importer) and not offered.isdisjoint((ALL, TOP_LEVEL)):
                yield TOP_LEVEL
        else:
            brought = {link.alias} if not link.name or ALL in offered or link.name in offered else set()
        if not brought:
            return
        self.offer(link.importer, brought)
        for name, definition in surveys.definitions(link.importer).items():
            for reference in definition.mentions:
                head, _, rest = reference.partition(".")
                if head in brought and (link.name or self._may_read(link.importer, link.module, rest)):
                    yield name

    def _may_read(self, importer: str, module: str, members: str) -> bool:
        """Whether this use of a module can lead to what it offers. Without a member, any may be looked up by name."""
        offered, surveys = self._offered[module], self._index.surveys
        member, _, rest = members.partition(".")
        if ALL in offered or (member and member in offered):
            return True
        if member and member != "__dict__":
            submodule = f"{member}." in offered and self._index.resolver.finder.submodule(module, member)
            return bool(submodule and self._may_read(importer, submodule, rest))
        is_catalogue = module.endswith(".py") and len(surveys.of(module).imports) > _MOST_TO_CHOOSE_FROM
        return not is_catalogue or not offered.isdisjoint(surveys.words(importer))

    def _starred(self, link: Link, offered: set[str]) -> set[str]:
        if not link.module.endswith(modules.CODE_SUFFIXES):
            return set()
        if ALL in offered:
            return set(self._index.resolver.exported(link.module))
        exports = self._index.surveys.exports(link.module)
        names = {name for name in offered if name and not name.endswith(".")}
        return names.intersection(exports.names) if exports.is_listed else names

    def with_dependants(self, module: str, names: set[str]) -> set[str]:
        """Those, and the module's other definitions that mention them. Top-level code may have changed any variable."""
        definitions = self._index.surveys.definitions(module)
        dependants: dict[str, list[str]] = defaultdict(list)
        for name, definition in definitions.items():
            for reference in definition.mentions:
                dependants[reference.partition(".")[0]].append(name)
            if not definition.kind and not name.startswith("__"):
                dependants[TOP_LEVEL] += [name, *definition.offers.split()]
        found = list(names)
        for name in found:
            found += dependants.pop(name, ())
        return set(found) - {AS_SCRIPT}
