"""File patterns with the meaning that git gives them, for `.gitignore` and for settings and options."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from typing import NamedTuple

_MEMBER = r"\[:(?P<named>[^\]]*):\]|(?P<low>\\.|[^\\])(?:-(?P<high>\\.|[^\]\\]))?"
_TOKEN = re.compile(
    r"(?P<folders>(?<![^/])(?:\*{2,}/)+)|(?P<rest>(?<![^/])\*{2,}\Z)|(?P<name>\*+)|(?P<one>\?)"
    r"|\[(?P<opposite>[!^]|(?![!^]))(?P<members>(?:\]|(?!\]))(?:\[:[^\]]*:\]|\\.|\[(?!:[^\]]*:\])|[^\]\\\[])*)\]"
    r"|(?P<unfinished>\[|\\\Z)|\\?(?P<literal>.)",
    re.DOTALL,
)
_NOTHING = "(?!)"
_WILDCARDS = {"folders": "(?:.*/)?", "rest": ".*", "name": "[^/]*", "one": "[^/]"}
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_WITHOUT_TRAILING_SPACES = re.compile(r"(?: *(?:\\.?|[^ \\]))*", re.DOTALL)


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    negated: bool
    folders_only: bool
    anchored: bool


class Patterns:
    """The lines of one ignore file. They speak of a path itself: the folders above it are asked about first."""

    def __init__(self, lines: Iterable[str], ignore_case: bool = False) -> None:
        flags = re.DOTALL | re.ASCII | (re.IGNORECASE if ignore_case else 0)
        self._last_first = [_parsed(line, flags) for line in lines if line and not line.startswith("#")][::-1]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last line that matches excludes the path, which is relative and written with `/`."""
        name = path.rpartition("/")[2]
        for regex, negated, folders_only, anchored in self._last_first:
            if (is_folder or not folders_only) and regex.fullmatch(path if anchored else name):
                return not negated
        return None


def _parsed(line: str, flags: int) -> _Pattern:
    trimmed = next(_WITHOUT_TRAILING_SPACES.finditer(line))[0]
    glob = trimmed.removeprefix("!").removesuffix("/")
    regex = re.compile(_expression(glob.removeprefix("/")), flags)
    return _Pattern(regex, trimmed.startswith("!"), trimmed.endswith("/"), "/" in glob)


def _expression(glob: str) -> str:
    """A `*` before another takes the first place that fits. To try every place for each would take for ever."""
    pieces: list[str] = []
    star: int | None = None
    for token in _TOKEN.finditer(glob):
        if token["unfinished"]:
            return _NOTHING
        if token["name"] and star is not None:
            pieces[star:] = [f"(?=(?P<to{star}>[^/]*?{''.join(pieces[star + 1 :])}))(?P=to{star})"]
        star = len(pieces) if token["name"] else None if token["folders"] else star
        pieces.append(_translated(token))
    return "".join(pieces)


def _translated(token: re.Match[str]) -> str:
    if token["literal"]:
        return re.escape(token["literal"])
    if token["members"] is None:
        return _WILDCARDS[token.lastgroup or ""]
    members = []
    for named, low, high in re.findall(_MEMBER, token["members"], re.DOTALL):
        if not low and named not in _CLASSES:
            return _NOTHING
        ends = [low[-1], high[-1]] if high and high[-1] > low[-1] else [low[-1:]]
        members.append("-".join(map(re.escape, ends)) or _CLASSES[named])
    return f"(?!/)[{'^' * len(token['opposite'])}{''.join(members)}]"


def match(patterns: tuple[str, ...], root: str, path: str, is_folder: bool = False) -> bool:
    """Whether a path or a folder above it matches. Outside `root`, only a file's or folder's own name can."""
    inside = os.path.join(root, "")
    name = path.removeprefix(inside) if path.startswith(inside) else os.path.basename(path)
    *folders, whole = accumulate(portable(name).split(os.sep), "{}/{}".format)
    verdict = _of_settings(patterns, inside).verdict
    return path != root and (any(verdict(folder, True) for folder in folders) or bool(verdict(whole, is_folder)))


def portable(name: str) -> str:
    """A file name in one spelling, whichever system composed its accents and in whichever locale it was read."""
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="surrogateescape"))


def is_valid(pattern: str) -> bool:
    return pattern.strip() != "!" and not pattern.replace("\\\\", "").endswith("\\")


@cache
def _of_settings(patterns: tuple[str, ...], root: str) -> Patterns:
    return Patterns(portable(_anchored(pattern, root)) for pattern in patterns)


def _anchored(pattern: str, root: str) -> str:
    for prefix in ("./", root):
        if pattern.startswith(prefix):
            return "/" + pattern.removeprefix(prefix).replace(os.sep, "/")
    return pattern
