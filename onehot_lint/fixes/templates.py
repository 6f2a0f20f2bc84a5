"""The little language in which a dialect spells an operation.

`{}` is the expression that is edited, `{name}` a hole that the fix fills, `$a.b.c` a library's name, and
`'text'` a string.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from onehot_lint.values.trail import Site

_PART = re.compile(r"\{(?P<hole>\w*)\}|\$(?P<symbol>\w+(?:\.\w+)*)|'(?P<quoted>[^']*)'|(?P<plain>[^{$']+)")


class Symbol(NamedTuple):
    """A library's name, written as the file's imports allow. It is imported if it has to be."""

    path: str


class Quoted(NamedTuple):
    """A string literal, in the file's own quotes."""

    text: str


class Code(NamedTuple):
    """An expression, as the user wrote it."""

    site: Site


class Subject(NamedTuple):
    """Stands where the edited expression goes."""


Part = str | Symbol | Quoted | Code | Subject
Text = list[Part]
SUBJECT = Subject()


def spell(template: str, **holes: Part | Text | int) -> Text:
    text: Text = []
    for match in _PART.finditer(template):
        if match["hole"] is not None:
            filling = holes[match["hole"]] if match["hole"] else SUBJECT
            text += filling if isinstance(filling, list) else [str(filling) if isinstance(filling, int) else filling]
        else:
            text.append(match["plain"] or (Symbol(match["symbol"]) if match["symbol"] else Quoted(match["quoted"])))
    return text


def listed(items: list[Text]) -> Text:
    return [part for item in items for part in (", ", *item)][1:]


def literal(value: object) -> Part:
    return Quoted(value) if isinstance(value, str) else str(value)


def literals(values: Iterable[object]) -> Text:
    return listed([[literal(value)] for value in values])


def chained(*texts: Text) -> Text:
    """Apply each text to the result of the one before it."""
    whole: Text = [SUBJECT]
    for text in texts:
        before, after = around_subject(text)
        needs_brackets = is_operation(whole) and bool(after) and not str(after[0]).startswith((",", ")", "]"))
        whole = [*before, *(["(", *whole, ")"] if needs_brackets else whole), *after]
    return whole


def around_subject(text: Text) -> tuple[Text, Text]:
    index = next(n for n, part in enumerate(text) if isinstance(part, Subject))
    return text[:index], text[index + 1 :]


def is_operation(text: Text) -> bool:
    """Whether it has an operator outside all brackets. Operators are written between spaces."""
    depth = 0
    for character in "".join(part for part in text if isinstance(part, str)):
        depth += (character in "([{") - (character in ")]}")
        if character == " " and not depth:
            return True
    return False
