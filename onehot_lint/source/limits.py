"""Refuse source that would exhaust the parser's memory or stack, before the parser sees it."""

from __future__ import annotations

import re

from onehot_lint.source.document import UnreadableError
from onehot_lint.source.lexing import STRING_OR_COMMENT

MAX_CHARACTERS = 2_000_000
MAX_FILE_CHARACTERS = 10_000_000
MAX_MARKS = 150_000
"""Lines, brackets and operators in a whole file. Each costs about 2 KB by the end of an analysis."""
MAX_COMMAS = 200_000
MAX_DEPTH = 1_000

_OPERATORS = "-+*/%@&|^~<>."
_KEYWORDS = ("and", "or", "not", "if", "for", "lambda", "await", "yield")
_NESTING = f"{_OPERATORS}([{{'\"".encode()
_KEYWORD = re.compile(rf"\b(?:{'|'.join(_KEYWORDS)})\b")
_WORD_OPERATOR = re.compile(rf"\b(?:in|is|{'|'.join(_KEYWORDS)})\b")
_NUMBER = re.compile(r"-?\b\d+\.?\d*(?:[eE][-+]?\d+)?")
_INNERMOST = re.compile(r"\([^()]{0,40}\)")
_SHAPE = str.maketrans(
    dict.fromkeys(_OPERATORS, "+") | dict.fromkeys("[{", "(") | dict.fromkeys("]}", ")") | {"\r": "\n", ";": "\n"}
)
_TOKEN = re.compile(r"[+(),\n]")
_ELIF = re.compile(r"^([ \t]*)(el)?if\b", re.MULTILINE)


def marks(text: str) -> int:
    """A measure of the size of its tree, which takes about 300 bytes for each."""
    return _count(text, b"\n([{,.=:;+-*/%&|^<>@~")


def check_whole(code: str) -> None:
    """For all the code of a script or a notebook. Data in numbers and strings counts for little."""
    if len(code) <= MAX_MARKS:
        return
    if len(code) > MAX_FILE_CHARACTERS:
        raise UnreadableError(f"more code than the limit of {MAX_FILE_CHARACTERS:,} characters in one file")
    bare = _NUMBER.sub("", STRING_OR_COMMENT.sub(_as_one_mark, code))
    if marks(bare) - bare.count(",") // 2 + len(_WORD_OPERATOR.findall(bare)) > MAX_MARKS:
        raise UnreadableError(f"more code than the limit of {MAX_MARKS:,} lines, brackets and operators in one file")


def _as_one_mark(match: re.Match[str]) -> str:
    text, end = match[0], match.end()
    if text[0] == "#":
        return ""
    return text if "{" in text and _is_formatted(match) else "" if match.string[end : end + 1] == "," else "+"


def check(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(f"more code than the limit of {MAX_CHARACTERS:,} characters")
    if len(text) <= MAX_DEPTH or (_nesting_marks(text) <= MAX_DEPTH and text.count(",") <= MAX_COMMAS):
        return
    code = STRING_OR_COMMENT.sub(_without_text, text).replace("\\\r\n", " ").replace("\\\n", " ")
    if code.count(",") > MAX_COMMAS:
        raise UnreadableError(f"more literal data than the limit of {MAX_COMMAS:,} items")
    if _longest_elif_chain(code) > MAX_DEPTH or _nests_too_deeply(code):
        raise UnreadableError(f"nested more deeply than the limit of {MAX_DEPTH:,} levels")


def _nesting_marks(text: str) -> int:
    return _count(text, _NESTING) + sum(map(text.count, _KEYWORDS))


def _count(text: str, characters: bytes) -> int:
    data = text.encode(errors="replace")
    return len(data) - len(data.translate(None, characters))


def _without_text(match: re.Match[str]) -> str:
    text = match[0]
    if text[0] == "#":
        return ""
    # Adjacent strings nest like operators do, and a long f-string can hide any expression.
    return f"({text})" if len(text) > MAX_DEPTH and _is_formatted(match) else "+"


def _is_formatted(string: re.Match[str]) -> bool:
    return not set("fFtT").isdisjoint(string.string[max(string.start() - 2, 0) : string.start()])


def _longest_elif_chain(code: str) -> int:
    if code.count("elif") <= MAX_DEPTH:
        return 0
    chains: dict[str, int] = {}
    longest = 0
    for indent, continued in _ELIF.findall(code):
        chains[indent] = chains.get(indent, 0) + 1 if continued else 0
        longest = max(longest, chains[indent])
    return longest


def _nests_too_deeply(code: str) -> bool:
    """Estimates depth as the open brackets, plus the operators since the last comma at each level."""
    depth, outer = 0, [0]
    shape = _INNERMOST.sub("+", _KEYWORD.sub("+", code).translate(_SHAPE))
    for token in _TOKEN.findall(shape):
        if token == ")":
            depth = outer.pop() if len(outer) > 1 else 0
        elif token == "," or (token == "\n" and len(outer) == 1):
            depth = outer[-1]
        elif token != "\n":
            depth += 1
            if depth > MAX_DEPTH:
                return True
            if token == "(":
                outer.append(depth)
    return False
