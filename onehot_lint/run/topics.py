"""The topics that a text has words of, as bits, and whether they could add up to a finding."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import or_

from onehot_lint.libraries import folders
from onehot_lint.source.outline import ALL, Imports, bare

EVERYTHING = -1
_ONLY_NAMES = bytes(byte if byte > 127 or re.match(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))
_COMPILES_NO_MODEL = re.compile(r"\.compile(?:(?<=\bre\.compile)|(?<=torch\.compile)|(?=\w))")


def matters(topics: int) -> bool:
    return topics == EVERYTHING or (topics != 0 and any(topics & sign == sign for sign in _signs()))


def mentions(code: str, *topics: str) -> bool:
    """Whether the code itself has a word of one of these topics, whatever its file imports."""
    return any(word in code for topic in topics for word in _words_of()[topic])


@cache
def _words_of() -> dict[str, set[str]]:
    return {topic: set(words) for topic, words in folders.topics().items()}


@cache
def _bits() -> dict[str, int]:
    named = (topic for folder in folders.folders().values() for sign in folder.signs for topic in sign)
    return {topic: 1 << bit for bit, topic in enumerate(dict.fromkeys(named))}


@cache
def _signs() -> list[int]:
    return [sum(map(_bits().__getitem__, sign)) for folder in folders.folders().values() for sign in folder.signs]


@cache
def _words() -> dict[str, int]:
    """Without a word that a shorter one of the same topics would find."""
    found: dict[str, int] = {}
    for topic, words in folders.topics().items():
        for word in words:
            found[word] = found.get(word, 0) | _bits()[topic]
    return {
        word: bits
        for word, bits in found.items()
        if not any(other != word and other in word and found[other] & bits == bits for other in found)
    }


@cache
def of_import(module: str) -> int:
    used = [folders.imported(package) for package in folders.packages() if package in module]
    return _found(" ".join([module, *used]), _words().items(), 0)


class Vocabulary:
    """Those of the registry's words that one file has, also under its own names for what it imports."""

    def __init__(self, code: str, imports: Imports) -> None:
        # A pasted fragment imports nothing, so there any mention of a package counts.
        modules, text = imports or [package for package in folders.packages() if package in code], bare(code)
        self._of_imports = reduce(or_, map(of_import, modules), 0)
        # Each name once is a sixth of the text, and rules out nearly every word.
        names = b" ".join(set(text.encode(errors="replace").translate(_ONLY_NAMES).split())).decode()
        words = _words() | dict(_respelt(imports))
        self._present = [(word, bits) for word, bits in words.items() if _stem(word) in names and word in text]
        self.of_file = self.topics(text)
        aliases = ((alias, bits) for module in imports if (bits := of_import(module)) for alias in imports[module])
        self._aliases = [("" if alias == ALL else alias.partition(".")[0], bits) for alias, bits in aliases]
        self._of_fragment = 0 if imports else self._of_imports

    def topics(self, part: str) -> int:
        return _found(part, self._present, self._of_imports)

    def topics_lent(self, part: str) -> int:
        """What it brings to a caller: of the file's imports, only those that it names."""
        return _found(part, (*self._present, *self._aliases), self._of_fragment)


@cache
def _stem(word: str) -> str:
    return max((match[0] for match in re.finditer(r"\w*", word)), key=len)


def _found(text: str, words: Iterable[tuple[str, int]], topics: int) -> int:
    if ".compile" in text:
        text = _COMPILES_NO_MODEL.sub("", text)
    for word, bits in words:
        if bits & ~topics and word in text:
            topics |= bits
            if matters(topics):
                return EVERYTHING
    return topics


def _respelt(imports: Imports) -> Iterator[tuple[str, int]]:
    for module, names in imports.items():
        for alias, name in names.items():
            for word, bits in _words_through(module, name, alias).items():
                yield word, bits | _words().get(word, 0)


@cache
def _words_through(module: str, name: str, alias: str) -> dict[str, int]:
    """`numpy.identity` is `xp.identity` after `import numpy as xp`, and `identity` after `from numpy import *`."""
    meaning, written = (f"{module}.", "") if name == ALL else (f"{module}.{name}".rstrip("."), alias)
    found = {written + word.removeprefix(meaning): bits for word, bits in _dotted() if word.startswith(meaning)}
    if name not in ("", alias) and (bits := _found(f".{name}(", _words().items(), 0)):
        found[alias] = bits
    return found


@cache
def _dotted() -> list[tuple[str, int]]:
    return [(word, bits) for word, bits in _words().items() if "." in word[1:-1]]
