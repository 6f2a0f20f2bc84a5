"""A loss or a metric as a call makes it, with the options that its row lists."""

from __future__ import annotations

from typing import TypeVar

from onehot_lint.facts.arrays import Array, Backend
from onehot_lint.facts.losses import Measure
from onehot_lint.facts.measures import Row
from onehot_lint.facts.modules import LossComputed
from onehot_lint.flow.library import Call
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg
from onehot_lint.values.scalars import integer

M = TypeVar("M", bound=Measure)


def options_of(call: Call, row: Row, start: int, most_by_position: int | None = None) -> dict[str, Arg]:
    """The options from position `start` on. Any that the row does not list stays unread, so the call is unknown."""
    call.parameters(" ".join(row.positional[:most_by_position]), start)
    call.allow_hidden()
    if call.has("axis") and integer(call.keywords["axis"].value) == row.axis:
        call.ignore("axis")
    options = {name: arg for name in sorted({*row.options, *row.sets}) if (arg := call.arg(None, name))}
    call.ignore(*options.keys() - {row.logits_option, row.ignore_option, *row.sets})
    return options


def as_called(kind: type[M], call: Call, row: Row, start: int, options: dict[str, Arg], path: str = "") -> M:
    """`path` names its class where the call does not, as in a subclass."""
    written = Arg(library.external(path or call.path), call.site)
    return kind(row, "call", written, options, len(call.args[start:]), call.step(""), not call.partial)


def loss_value(call: Call, backend: Backend) -> Array:
    result = Array(call.step("the value of a loss"), backend=backend)
    call.emit(LossComputed(call.site, result))
    return result
