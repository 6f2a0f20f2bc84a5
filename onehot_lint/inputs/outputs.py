"""What a notebook's saved outputs show. They are untrusted text: only sizes, types and summaries of values are kept."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onehot_lint.inputs import columns
from onehot_lint.inputs.columns import Column
from onehot_lint.source import printing
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.source.printing import Look, Piece

MAX_LENGTH = 20_000
"""Of what one cell printed, of its result, and of its error."""
_SIZES = r"\d{1,12}(?:, ?\d{1,12}){0,7},?"
_LIST = r"\[[^\[\]]*\]"
_ARRAY = rf"(?:array|tensor)\({_LIST}(?:,\s*dtype=[^)]*)?\)"
_SPELT = {
    "shape": rf"\({_SIZES}\)|(?:torch\.Size|TensorShape)\(\[{_SIZES}\]\)",
    "dtype": r"dtype\('[^']*'\)|[\w.<|]+",
    "values": rf"{_ARRAY}|<\w+Array>\n{_LIST}\nLength: .*|{_LIST}|\{{[^{{}}]*\}}",
    "values and counts": rf"\({_ARRAY},\s*{_ARRAY}\)",
    "counts": r"(?:.*\n){1,70}?(?:Name: .*, )?(?:Length: \d+, )?dtype: \w+",
    "counter": r"Counter\(\{[^{}]*\}\)",
    "bins": rf"{_ARRAY}|{_LIST}",
}
_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_ITEM = r"""'[^']*'|"[^"]*"|(?<![^\s,:])[^\s,:]+"""
_COUNTED = re.compile(r"(\S(?:.{0,200}\S)?) {2,}(\d[\d.e-]*)")
_GAPS = frozenset({"nan", "NaN", "None", "<NA>"})
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BLANKS = re.compile(r"\s*")


class Shown(NamedTuple):
    look: Look
    shape: tuple[int, ...] | None = None
    dtype: str | None = None
    column: Column | None = None
    name: str | None = None
    """Of the column that was counted, where the output gives it."""


def _joined(text: object) -> str:
    """Empty past the limit, since a part could mislead."""
    lines = [each for each in (text if isinstance(text, list) else [text]) if isinstance(each, str)]
    return "".join(lines).replace("\r\n", "\n") if sum(map(len, lines)) <= MAX_LENGTH else ""


def _of_type(outputs: Sequence[object], kind: str) -> list[dict[object, object]]:
    return [each for each in outputs if isinstance(each, dict) and each.get("output_type") == kind]


def error(outputs: Sequence[object]) -> str:
    """Colab keeps the message only as the last part of the traceback."""
    for each in _of_type(outputs, "error"):
        trace = each.get("traceback")
        parts = [each.get("evalue"), *(trace[-1:] if isinstance(trace, list) else ())]
        return _COLOUR.sub("", "\n".join(str(part)[-MAX_LENGTH // 2 :] for part in parts if part)) or "an error"
    return ""


def first_shape(message: str) -> tuple[int, ...]:
    """With 0 for a size that is not known."""
    found = re.search(r"\((?:\d{1,12}|None)(?:, ?(?:\d{1,12}|None)){1,8}\)", message)
    return tuple(map(int, found[0][1:-1].replace("None", "0").split(","))) if found else ()


def shown_by(parsed: ParsedCell, outputs: Sequence[object]) -> dict[int, list[Shown]]:
    """By the identity of each top-level statement."""
    body = parsed.tree.body
    streams = [each.get("text") for each in _of_type(outputs, "stream") if each.get("name") == "stdout"]
    stdout = _joined([line for each in streams for line in (each if isinstance(each, list) else [each])])
    stdout = stdout.partition("CPU times: ")[0]
    prints = {id(line): pieces for line in body if stdout and (pieces := printing.printed(line))}
    found = _all_aligned(prints, stdout) or dict(_found_by_label(prints, stdout))
    for result in _of_type(outputs, "execute_result")[:1] if body else ():
        data = result.get("data")
        text = _joined(data.get("text/plain") if isinstance(data, dict) else None)
        found |= _all_aligned({id(body[-1]): printing.displayed(body[-1])}, text)
    return {key: shown for key, shown in found.items() if shown}


def _all_aligned(prints: dict[int, list[Piece]], text: str) -> dict[int, list[Shown]]:
    """Nothing unless they account for all of the text. Otherwise other code printed too, or the cell has changed."""
    found, at = {}, 0
    for key, pieces in prints.items():
        if (aligned := _aligned(pieces, text, at)) is None:
            return {}
        found[key], at = aligned
    return {} if text[at:].strip() else found


def _found_by_label(prints: dict[int, list[Piece]], text: str) -> Iterator[tuple[int, list[Shown]]]:
    labels = [pieces[0].strip() if isinstance(pieces[0], str) else "" for pieces in prints.values()]
    for label, (key, pieces) in zip(labels, prints.items(), strict=True):
        is_unique = label and labels.count(label) == 1 and f"\n{text}".count(f"\n{label}") == 1
        if is_unique and (aligned := _aligned(pieces, text, f"\n{text}".index(f"\n{label}"))):
            yield key, aligned[0]


def _past_blanks(text: str, at: int) -> int:
    blanks = _BLANKS.match(text, at)
    return blanks.end() if blanks else at


def _aligned(pieces: list[Piece], text: str, at: int) -> tuple[list[Shown], int] | None:
    shown: list[Shown] = []
    may_skip = False
    for piece in pieces:
        line_end = end if (end := text.find("\n", at)) >= 0 else len(text)
        if piece is None:
            may_skip = True
        elif isinstance(piece, Look):
            match = None if may_skip else re.compile(_SPELT[piece.aspect]).match(text, _past_blanks(text, at))
            shown += filter(None, [match and _read(piece, match[0])])
            at, may_skip = match.end() if match else at, match is None
        elif words := piece.strip():
            at = line_end + 1 if may_skip and piece.startswith("\n") else at
            start = (
                text.find(words, at, line_end + len(words)) if may_skip and at <= line_end else _past_blanks(text, at)
            )
            if start < 0 or not text.startswith(words, start):
                return None
            at, may_skip = start + len(words), False
        elif "\n" in piece:
            if not may_skip and text[at:line_end].strip():
                return None
            at, may_skip = min(line_end + 1, len(text)), False
    return shown, at


def _read(look: Look, text: str) -> Shown | None:
    if look.aspect == "shape":
        return Shown(look, shape=tuple(map(int, re.findall(r"\d+", text))))
    if look.aspect == "dtype":
        return Shown(look, dtype=text.removeprefix("dtype('").removesuffix("')").rpartition(".")[2])
    if "..." in text:
        return None
    if look.aspect == "counts":
        return _read_counts(look, text)
    inside = _SCALAR.sub(r"\1", re.split(r"[\[\]{}]", text)[1])
    items = re.findall(rf"({_ITEM})\s*:" if look.aspect == "counter" else _ITEM, inside)
    if look.aspect == "bins":
        items = [str(number) for number, count in enumerate(items) if count != "0"]
    words = [item[1:-1] for item in items if item[0] in "'\""]
    column = _column([item for item in items if item not in _GAPS and item[0] not in "'\""] + words, items)
    # Digits in quotes are text to some readers and numbers to others, and bare words are objects of any kind.
    return Shown(look, column=column) if (column.kind == "words") == bool(words) and column.levels else None


def _read_counts(look: Look, text: str) -> Shown | None:
    *lines, footer = text.split("\n")
    named = re.match(r"Name: (.*), dtype", footer)
    name = named[1] if named and named[1] not in ("count", "proportion") else None
    if not _COUNTED.fullmatch(lines[0]):
        name, *lines = lines
    # A category is listed even if it has no rows.
    keys = [counted[1] for line in lines if (counted := _COUNTED.fullmatch(line)) and counted[2].strip("0.")]
    is_whole = all(map(_COUNTED.fullmatch, lines)) and "Length:" not in footer
    column = _column([key for key in keys if key not in _GAPS], keys)
    return Shown(look, column=column, name=name and name.strip()) if is_whole and column.levels else None


def _column(cells: list[str], with_gaps: list[str]) -> Column:
    return columns.of_cells(set(cells), len(cells) < len(with_gaps), is_all=True)
