"""Objects of a library that hold their entries by name, as attributes and as items alike."""

from __future__ import annotations

from onehot_lint.flow.library import ANY, Call, Handler
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import Const, text


def read_entry(call: Call) -> Value | None:
    return call.read(call.instance, text(call.value(1)) or ANY)


def write_entry(call: Call, forget: Handler) -> Value:
    """Under a name that is not known, any entry may have been replaced."""
    if name := text(call.value(1)):
        call.write(call.instance, name, call.value(2))
    else:
        forget(call)
    return Const(None)
