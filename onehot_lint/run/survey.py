"""What can be told of each file without a parser. Each part is worked out when first asked for, once for a content."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from onehot_lint.run.cache import Cache
from onehot_lint.run.files import Files, digest
from onehot_lint.run.topics import EVERYTHING, Vocabulary, matters
from onehot_lint.source import outline
from onehot_lint.source.document import Document, UnreadableError
from onehot_lint.source.outline import ALL, Imports
from onehot_lint.source.suppression import MARKER

_LOADERS = (
    *("import_module", "__import__", "spec_from_file", "load_source", "FileLoader", "runpy", "exec(", "%load "),
    *("ipynb.fs.", "lazy_loader"),
)
_OF_SELF = re.compile(r"self\.(\w+)")
_OF_SUPER = re.compile(r"super\([^()]*\)\.(\w+)")
T = TypeVar("T")


class Survey(NamedTuple):
    imports: Imports
    scripts: list[str]
    """What it gives to `%run`."""
    folders: list[tuple[str, bool, list[str]]]
    """What it adds to `sys.path`, whether at the front, and the modules that it has imported by then."""
    loads_code: bool
    """It may run a module that no import names. A file that cannot be read counts."""
    has_comments: bool


class Exports(NamedTuple):
    names: list[str]
    is_listed: bool
    """They are those of `__all__`. Otherwise the file's own star imports add to them."""
    decorates: bool
    """A decorator at its top level may enter something in a registry."""


class Definition(NamedTuple):
    """A top-level function, class or variable. Each list is a string of words."""

    kind: str
    """`def`, `class`, or empty for a variable and for other code."""
    topics: int
    references: str
    """The dotted names by which it refers to other definitions, apart from its header's. A call ends in `(`."""
    header: str = ""
    """Its decorators and bases."""
    offers: str = ""
    """The members of a class that have the words of a finding. The variables that top-level code binds or changes."""
    borrows: str = ""
    """The members that a class uses, and leaves to its bases to define."""
    fills: str = ""
    """The module's variables into which a decorator or a base class may put what it is given."""
    given_to: str = ""
    """Its own decorators and bases, without those of its methods."""

    @property
    def mentions(self) -> list[str]:
        return f"{self.references} {self.header}".replace("(", "").split()

    @property
    def is_unread(self) -> bool:
        return self.offers == ALL


Definitions = dict[str, Definition]


class Surveys:
    def __init__(self, files: Files, cache: Cache) -> None:
        self._files, self._cache = files, cache
        self.digests: dict[str, str] = {}
        self._surveys: dict[str, Survey] = {}
        self._definitions: dict[str, Definitions] = {}
        self._vocabularies: dict[str, Vocabulary] = {}
        """By digest."""
        self._last: tuple[str, bytes, str | None] = ("", b"", None)

    def forget(self, path: str) -> None:
        self.digests.pop(path, None)
        self._surveys.pop(path, None)
        self._definitions.pop(path, None)
        self._vocabularies.clear()
        self._last = ("", b"", None)

    def digest(self, path: str) -> str:
        """Empty for a file that cannot be read."""
        found = self.digests.get(path)
        if found is None:
            is_saved = path not in self._files.overlay
            found = self._cache.digest(path) if is_saved else None
            if found is None:
                data = self._data(path)
                found = "" if data is None else digest(data)
                if is_saved:
                    self._cache.keep_digest(path, found)
            self.digests[path] = found
        return found

    def of(self, path: str) -> Survey:
        if path not in self._surveys:
            self._surveys[path] = Survey._make(self._part(path, "survey", _survey, Survey({}, [], [], True, False)))
        return self._surveys[path]

    def topics(self, path: str) -> int:
        imports = self.of(path).imports
        return self._part(path, "topics", lambda code: self.vocabulary(code, imports).of_file, EVERYTHING)

    def vocabulary(self, code: str, imports: Imports) -> Vocabulary:
        key = digest(code.encode(errors="replace"))
        if key not in self._vocabularies:
            self._vocabularies[key] = Vocabulary(code, imports)
        return self._vocabularies[key]

    def exports(self, path: str) -> Exports:
        imports = self.of(path).imports
        unread = Exports([], False, True)
        return Exports._make(self._part(path, "exports", lambda code: _exports(code, imports), unread))

    def definitions(self, path: str) -> Definitions:
        if path not in self._definitions:
            survey, unread = self.of(path), {outline.TOP_LEVEL: Definition("", EVERYTHING, "", offers=ALL)}
            kept = self._part(
                path,
                "definitions",
                lambda code: _definitions(code, survey, self.vocabulary(code, survey.imports)),
                unread,
            )
            self._definitions[path] = {name: Definition(*fields) for name, fields in kept.items()}
        return self._definitions[path]

    def words(self, path: str) -> set[str]:
        """All those of its code, outside comments and imports. Of a file that cannot be read, all that it holds."""

        def in_code(code: str) -> str:
            return " ".join(set(re.findall(r"\w+", outline.bare(code))))

        if (words := self._part(path, "words", in_code, None)) is not None:
            return set(words.split())
        return set(re.findall(r"\w+", (self._data(path) or b"").decode("latin-1")))

    def spells(self, path: str, texts: Iterable[str]) -> bool:
        """Whether its code has one of them anywhere, even within a string."""
        return any(map((self._code(path) or "").__contains__, texts))

    def _part(self, path: str, name: str, make: Callable[[str], T], if_unreadable: T) -> T:
        known = self.digest(path)
        kept: dict[str, Any] = self._cache.facts(known + os.path.splitext(path)[1]) if known else {name: None}
        if name not in kept:
            code = self._code(path)
            made = None if code is None else make(code)
            if digest(self._last[1]) == known:
                self._cache.changed = True
            else:
                kept = {}
            kept[name] = made
        return if_unreadable if kept[name] is None else kept[name]

    def _data(self, path: str) -> bytes | None:
        if self._last[0] != path:
            try:
                self._last = path, self._files.read(path), None
            except UnreadableError:
                return None
        return self._last[1]

    def _code(self, path: str) -> str | None:
        data = self._data(path)
        if data is None:
            return None
        if self._last[2] is None:
            try:
                self._last = path, data, outline.plain(Document(path, data).code)
            except UnreadableError:
                return None
        return self._last[2]


def _survey(code: str) -> Survey:
    folders: list[tuple[str, bool, list[str]]] = []
    if any(word in code for word in ("sys.path", "addsitedir", "from sys import", "%cd")):
        from onehot_lint.source import search_path

        folders = search_path.additions(code)
    loads_code = any(word in code for word in _LOADERS)
    return Survey(outline.imports(code), outline.scripts_run(code), folders, loads_code, MARKER in code)


def _exports(code: str, imports: Imports) -> Exports:
    decorates = re.search(r"\n@(?!dataclass)", code) is not None
    if (listed := outline.listed_names(code)) is not None:
        return Exports(listed, True, decorates)
    aliases = [alias.partition(".")[0] for names in imports.values() for alias in names if alias != ALL]
    texts = outline.definitions(code)
    bound = {*texts, *outline.variables(texts[outline.TOP_LEVEL]), *aliases}
    return Exports(sorted(filter(None, bound)), False, decorates)


def _definitions(code: str, survey: Survey, vocabulary: Vocabulary) -> Definitions:
    texts = outline.definitions(code)
    visible = None if survey.scripts else outline.visible_names(texts, survey.imports)

    def references(text: str) -> str:
        return " ".join(outline.references(text, visible))

    def definition(name: str, text: str) -> Definition:
        kind, topics = outline.kind(text), vocabulary.topics_lent(text)
        if not kind:
            return Definition(kind, topics, references(text), offers=_listed(() if name else outline.variables(text)))
        header, body = outline.header_and_body(text)
        found = Definition(kind, topics, references(body))
        if header:
            found = found._replace(header=references(header), given_to=references(re.sub(r"\n[ \t].*", "", header)))
        if kind == "def" or "__init_subclass__" in body:
            filling = body if kind == "def" else dict(outline.members(body)).get("__init_subclass__", "")
            filled = (name if each in ("cls", name) else each for each in outline.filled(filling))
            own = (
                each for each in filled if (visible is None or each in visible) and (each != name or kind == "class")
            )
            found = found._replace(fills=_listed(own))
        if kind == "class":
            members = outline.members(body)
            could_offer = members if matters(vocabulary.topics(text)) else ()
            offers = (member for member, own in could_offer if matters(vocabulary.topics(own)))
            borrows = {*_OF_SELF.findall(body), "forward"}.difference(member for member, _ in members)
            borrows = borrows.union(_OF_SUPER.findall(body)) if found.header else set()
            found = found._replace(offers=_listed(offers), borrows=_listed(borrows))
        return found

    return {name: definition(name, text) for name, text in texts.items()}


def _listed(words: Iterable[str]) -> str:
    return " ".join(sorted(set(words)))
