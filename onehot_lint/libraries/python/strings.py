"""Methods of strings."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import (
    Items,
    Seq,
    stream_of,
)
from onehot_lint.values.scalars import Const, Scalar, text

_LONGEST_FORMATTED = 1_000


@library.method("str", "lower", "upper", "strip", "title")
def respell(call: Call) -> Value:
    string = text(call.first)
    if string is None or len(call.args) > 1:
        return any_text(call)
    return Const(getattr(string, call.name)(), call.site)


@library.method("str", "format")
def format_(call: Call) -> Value:
    """Only plain `{}` fields, as in the name of a file."""
    pieces, values = (text(call.first) or "{").split("{}"), [arg.value for arg in call.args[1:]]
    words = [str(each.value) for each in values if isinstance(each, Const)]
    if (
        call.keywords
        or call.partial
        or not len(pieces) - 1 == len(words) == len(values)
        or set("{}") & set("".join(pieces))
    ):
        return any_text(call)
    call.rest()
    made = "".join(piece + word for piece, word in zip(pieces, [*words, ""], strict=True))
    return Const(made, call.site) if len(made) <= _LONGEST_FORMATTED else any_text(call)


@library.method("str", "join", "replace", "lstrip", "rstrip", "__getitem__")
def any_text(call: Call) -> Value:
    call.ignore_others()
    return Scalar(str, trail=call.step(""))


@library.method("str", "startswith", "endswith")
def has_affix(call: Call) -> Value | None:
    string, affix = text(call.first), text(call.value(1))
    if string is None or affix is None:
        return None
    return Const(getattr(string, call.name)(affix), call.site)


@library.method("str", "split")
def split(call: Call) -> Value:
    string, separator = text(call.first), call.option(1, "sep", None)
    if string is not None and isinstance(separator, Const) and separator.value != "" and not call.arg(2, "maxsplit"):
        return Seq("list", call.site, Items([Const(word, call.site) for word in string.split(text(separator))]))
    return any_texts(call)


@library.function("glob.glob")
def any_texts(call: Call) -> Value:
    return stream_of(call.site, any_text(call), "list")
