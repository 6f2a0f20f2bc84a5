"""Turn IPython's own syntax into Python of the same length, so that every offset stays true."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from onehot_lint.source import cpython
from onehot_lint.source.lexing import COMMENT, STRING

_MARKER = "\u01c3"
"""The name that stands in for a magic. It is a letter that looks like `!`, so no program binds it."""
RUN_MARKER = f"{_MARKER}run"
"""The name that stands in for a magic that may rebind anything, such as `%run`."""

CODE_MAGICS = frozenset({"time", "timeit", "capture", "prun", "pyspark"})
"""Magics whose body is Python."""

_REST = r"(?:[^\r\n\\]|\\\r\n|\\[\s\S]?)*"
_ARGUMENTS = rf"[ \t]+(?![-/]+=)[\w./~'\"$-]{_REST}"
_WITHOUT_PERCENT = "pip3?|conda|cd|ls|mkdir|rm|cp|mv|cat|pwd|env|matplotlib|load_ext|autoreload|tensorboard"
_TIME = r"%time[ \t]+(?:--no-raise-error[ \t]+)?(?=[^\s!%#])"
_TIMED = r"(?:%time[ \t]+)?"
_TARGET = r"[\w(](?:[\w.,() \t]|\[[^\]\r\n]*\])*=[ \t]*"
_HELP = r"[^\r\n#'\"?]*(?:[\w*]|\[-?\d+\])\?\??[ \t]*(?![^\r\n])"
"""IPython shows help on the name before a closing question mark, and runs nothing of that line."""
_FORMS = (
    rf"(?P<timed_statement>{_TIME})",
    rf"(?P<run>%run\s*[\r\n][ \t\f]*(?=\.{{0,2}}/){_REST}|{_TIMED}%(?:run|store[ \t]+-r)\b{_REST}|run{_ARGUMENTS})",
    rf"(?P<cell_header>%%{_REST})",
    r"(?P<language>%py(?:thon|spark)?(?![\w-])[ \t]*)",
    rf"(?P<line>[%!?]{_REST}|{_HELP}|(?:{_WITHOUT_PERCENT}){_ARGUMENTS})",
    rf"{_TARGET}(?:(?P<timed_value>{_TIME})|(?P<value>[%!]{_REST}))",
)
_TIMED_BLOCK = rf"(?P<timed_block>[ \t\f]*{_TIME})(?=(?:for|while|if|with)\b)"
_MAGIC = re.compile(rf"{_TIMED_BLOCK}|[ \t\f]*(?![ \t\f])(?:{'|'.join(_FORMS)})")
_NAMES = {"run": RUN_MARKER, "cell_header": "", "line": _MARKER, "value": _MARKER}
_TOKEN = re.compile(rf"{STRING}|{COMMENT}|\\\r\n|\\[\s\S]|\r\n|[()\[\]{{}}\r\n]")
_CELL_MAGIC = re.compile(r"(?:\s*#[^\r\n]*[\r\n])*\s*%%(\w+|!)[^\r\n]*")
_DATABRICKS_MAGIC = re.compile(
    r"(?:\s*#[^\r\n]*[\r\n])*\s*%(?:(md|md-sandbox|sh|fs|scala|r|skip)|sql)(?![\w-])([^\r\n]*)"
)
_RUN = (
    r"""\s*(?P<options>(?:-\w+\s+)*)(?P<target>"[^"\r\n]+"|'[^'\r\n]+'|(?:\\ |[^\s'"])+)"""
    r"(?P<arguments>[ \t]+[^\s#])?"
)
_RUN_HERE = re.compile(rf"{_TIMED}%?run\s{_RUN}")
_ANY_RUN = re.compile(rf"""(?:^[ \t\f]*{_TIMED}%?run\s|magic\(['"]%?run(?:['"], *['"]| )){_RUN}""", re.MULTILINE)


class Run(NamedTuple):
    """What `%run` is given."""

    target: str
    options: str
    has_arguments: bool


def run_at(text: str, offset: int) -> Run | None:
    match = _RUN_HERE.match(text, offset)
    return _run(match) if match else None


def runs(code: str) -> list[Run]:
    """All that the text shows, also in an exported script's calls to IPython."""
    may_run = "%run" in code or "\nrun " in code or "magic(" in code
    return list(map(_run, _ANY_RUN.finditer(code))) if may_run else []


def _run(match: re.Match[str]) -> Run:
    return Run(match["target"].strip("'\"").replace("\\ ", " "), match["options"], bool(match["arguments"]))


def is_foreign(text: str) -> bool:
    """Whether a cell's body is not run as Python, as under `%%bash`. Cell magics can be stacked."""
    header = _CELL_MAGIC.match(text)
    while header and header[1] in CODE_MAGICS:
        header = _CELL_MAGIC.match(text, header.end())
    if header is None and (header := _DATABRICKS_MAGIC.match(text)):
        # Elsewhere `%sql` takes one line, and Python may follow it.
        return bool(header[1]) or not header[2].strip() or cpython.objection(mask(text)) is not None
    return header is not None


def is_timed_apart(text: str) -> bool:
    """Whether a cell is under `%%timeit`, which runs it in a scope of its own."""
    header = _CELL_MAGIC.match(text)
    while header and header[1] != "timeit":
        header = _CELL_MAGIC.match(text, header.end())
    return header is not None


def mask(text: str) -> str:
    pieces, at = [], 0
    while at < len(text):
        if (magic := _MAGIC.match(text, at)) and (kind := magic.lastgroup):
            pieces += [text[at : magic.start(kind)], _stand_in(kind, magic[kind])]
            at = magic.end()
        end = _end_of_logical_line(text, at)
        pieces.append(text[at:end])
        at = end
    return "".join(pieces)


def _stand_in(kind: str, magic: str) -> str:
    if kind == "timed_statement":
        return "0;".ljust(len(magic))
    if kind == "language":
        return "\f".rjust(len(magic))
    if kind == "timed_value":
        return " " * len(magic)
    if kind == "timed_block":
        # No statement may precede a block on its line, but a form feed starts the indentation afresh.
        return ("\f" + magic.partition("%")[0].rpartition("\f")[2]).rjust(len(magic))
    name = _NAMES[kind]
    return name + re.sub(r"[^\r\n]", "#", magic[len(name) :])


def logical_lines(masked: str) -> Iterator[tuple[int, int]]:
    """The offsets of each, blank lines and comments included."""
    end = 0
    while (start := end) < len(masked):
        yield start, (end := _end_of_logical_line(masked, start))


def _end_of_logical_line(text: str, at: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, at):
        first = token[0][0]
        if first in "([{":
            depth += 1
        elif first in ")]}":
            depth -= 1
        elif first in "\r\n" and depth <= 0:
            return token.end()
    return len(text)


def written_file(text: str) -> tuple[str, bool]:
    """The file that a `%%writefile` cell writes, and whether it appends. The name is empty for any other cell."""
    header = _CELL_MAGIC.match(text)
    if header is None or header[1] not in ("writefile", "file"):
        return "", False
    words = text[header.end(1) : header.end()].split()
    name = " ".join(word for word in words if word not in ("-a", "--append"))
    return name.strip("'\"").replace("\\", "/"), "-a" in words or "--append" in words


def holds_python(text: str) -> bool:
    """Whether the notebook runs a cell's body, or writes it to a module."""
    return not is_foreign(text) or written_file(text)[0].endswith(".py")
