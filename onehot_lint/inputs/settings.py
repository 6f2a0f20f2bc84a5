"""YAML, JSON, TOML and INI as one kind of tree, in which each value knows its place in the text."""

from __future__ import annotations

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from onehot_lint.inputs import UnreadError

Format = Literal["YAML", "JSON", "TOML", "INI"]
MAX_BYTES = 256 << 10
MAX_VALUES = 50_000
MAX_DEPTH = 40
OPAQUE = object()
"""In place of a value that only running code could make, such as one with a tag."""
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s,:\[\]{}]+')
_TOML_ENTRY = re.compile(r"""#.*|(?<![\w-])(?P<key>[\w-]+)["']?[ \t]*=[ \t]*(?P<value>"[^"\n]*"|'[^'\n]*'|[\w.+-]*)""")
_INI_ENTRY = re.compile(r"^[ \t]*(?P<key>[^\s#;\[=:][^=:\r\n]*)[=:][^\S\r\n]*(?P<value>[^\r\n]*)", re.MULTILINE)


class Setting(NamedTuple):
    value: Any
    """A scalar, `OPAQUE`, a list of settings or a dict of them."""
    start: int = 0
    end: int = 0
    """The offsets of a scalar. They are equal where its place is not certain."""
    size: int = 1
    """How many values it holds, with each alias counted in full."""

    def get(self, key: Hashable) -> Setting:
        found = self.value.get(key) if isinstance(self.value, dict) else None
        return found or ABSENT


ABSENT = Setting(None)


def collection(parts: list[Setting] | dict[Hashable, Setting]) -> Setting:
    size = 1 + sum(part.size for part in (parts.values() if isinstance(parts, dict) else parts))
    check_size(size)
    return Setting(parts, size=size)


def check_size(size: int) -> None:
    if size > MAX_VALUES:
        raise UnreadError(f"it stands for more than {MAX_VALUES:,} values")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise UnreadError(f"it is nested more than {MAX_DEPTH} deep")


@lru_cache(maxsize=64)
def parse(text: str, kind: Format) -> Setting:
    try:
        return _PARSERS[kind](text)
    except (ValueError, RecursionError):
        raise UnreadError(f"it is not valid {kind}") from None


def _yaml(text: str) -> Setting:
    from onehot_lint.inputs import yaml_trees

    return yaml_trees.parse(text)


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with any repeated keys, so that its values keep in step with the text."""


def _json(text: str) -> Setting:
    tokens = _JSON_TOKEN.finditer(text)

    def tree(value: Any, depth: int) -> Setting:
        check_depth(depth)
        if isinstance(value, _Pairs):
            return collection({key: tree(held, depth + 1) for key, held in value if next(tokens)})
        if isinstance(value, list):
            return collection([tree(held, depth + 1) for held in value])
        return Setting(value, *next(tokens).span())

    return tree(json.loads(text, object_pairs_hook=_Pairs), 0)


def _toml(text: str) -> Setting:
    import tomli

    def reads_as(written: str, value: object) -> bool:
        try:
            return bool(tomli.loads(f"key = {written}")["key"] == value)
        except ValueError:
            return False

    return _placed(tomli.loads(text), _TOML_ENTRY.finditer(text), reads_as)


def _ini(text: str) -> Setting:
    """Each section with its own keys. `DEFAULT` is a section like the others."""
    import configparser

    parser = configparser.RawConfigParser(default_section="\0")
    try:
        parser.read_file(io.StringIO(text, newline=None))
    except configparser.Error:
        raise ValueError from None
    sections = {name: dict(parser.items(name)) for name in parser.sections()}
    return _placed(sections, _INI_ENTRY.finditer(text), lambda written, value: written == value)


def _placed(content: Any, entries: Iterator[re.Match[str]], reads_as: Callable[[str, object], bool]) -> Setting:
    """These parsers give no positions. A value has one if the text's entries of its name are in step with theirs."""
    written: dict[str, list[tuple[str, int]]] = {}
    for entry in entries:
        if entry["key"]:
            written.setdefault(entry["key"].strip().lower(), []).append((entry["value"].strip(), entry.start("value")))
    total, seen = Counter(_keys(content, 0)), Counter[str]()

    def tree(value: Any, key: str) -> Setting:
        places, index = written.get(key, []), seen[key]
        seen[key] += 1
        if isinstance(value, dict):
            return collection({name: tree(held, name.lower()) for name, held in value.items()})
        if isinstance(value, list):
            return collection([tree(held, "") for held in value])
        if not isinstance(value, str | int | float):
            return Setting(OPAQUE)
        if len(places) != total[key] or index >= len(places) or not reads_as(places[index][0], value):
            return Setting(value)
        return Setting(value, places[index][1], places[index][1] + len(places[index][0]))

    return tree(content, "")


def _keys(value: Any, depth: int) -> Iterator[str]:
    check_depth(depth)
    if isinstance(value, dict):
        yield from (name.lower() for name in value)
    for held in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _keys(held, depth + 1)


_PARSERS: dict[Format, Callable[[str], Setting]] = {"YAML": _yaml, "JSON": _json, "TOML": _toml, "INI": _ini}
