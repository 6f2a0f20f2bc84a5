"""Built-ins that look at types, objects and the running program."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.feeds import Feed
from onehot_lint.flow import operators
from onehot_lint.flow.calls import NO_RETURN
from onehot_lint.flow.library import Call
from onehot_lint.libraries.python.builtins import BUILTINS
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, replace
from onehot_lint.values.containers import Dict, Seq
from onehot_lint.values.objects import Class, External, Instance, Super
from onehot_lint.values.scalars import Const, Scalar, as_scalar, flag
from onehot_lint.values.trail import Recipe

IS_INSTANCE = "<is instance>"
"""The method through which a library says whether its object is of some class."""
_TYPES = {"builtins.str": str, "builtins.int": int, "builtins.float": float, "builtins.bool": bool}
_CONTAINERS = {f"builtins.{kind}" for kind in ("list", "tuple", "dict", "set")}
_ARRAYS = ("numpy.ndarray", "torch.Tensor")


@library.function("int", "float", "str", "bool", within=BUILTINS)
def convert(call: Call) -> Value | None:
    kind, value = _TYPES[call.name], call.first
    if len(call.args) != 1:
        return None
    if isinstance(value, Const):
        if type(value.value) is kind:
            return value
        try:
            return Const(kind(value.value), call.site)
        except (TypeError, ValueError, OverflowError):
            return None
    if (
        kind is int
        and isinstance(value, Unknown)
        and (read := call.flow.special(value, "__int__", call.site, call.args))
    ):
        return read
    scalar = as_scalar(value)
    if kind is int and scalar and scalar.type in (int, bool):
        return replace(scalar, type=int, choices=None if scalar.type is bool else scalar.choices)
    if kind is int and isinstance(value, Labels) and value.is_ids:
        return Scalar(int, value.low, value.high, None, value.exact, value.classes, call.passing(value))
    result = Scalar(kind, trail=call.step("", value))
    result.trail.recipe = Recipe(f"{call.short_name}({{}})", value)
    return result


@library.function("isinstance", within=BUILTINS)
def is_instance(call: Call) -> Value:
    value, wanted = call.value(0), call.value(1)
    kinds = wanted.exact or [] if isinstance(wanted, Seq) else [wanted]
    answers = {_is_instance(call, call.args[0].value if call.args else value, kind) for kind in kinds}
    if True in answers or answers == {False}:
        return Const(True in answers, call.site)
    return operators.boolean(call.site)


def _is_instance(call: Call, value: Value, kind: Value) -> bool | None:
    answer = call.flow.special(value, IS_INSTANCE, call.site, [Arg(value), Arg(kind)])
    if answer is not None:
        return flag(answer)
    if isinstance(kind, Class):
        return kind in value.cls.lineage if isinstance(value, Instance) and value.cls else None
    if isinstance(kind, External) and kind.name in _ARRAYS:
        return False if isinstance(value, Dict | Const | Scalar) or value.kinds[:1] == ("tuple",) else None
    if isinstance(kind, External) and isinstance(value, Scalar) and kind.name in (*_CONTAINERS, "builtins.slice"):
        return False
    if not isinstance(kind, External) or kind.name not in (*_TYPES, *_CONTAINERS):
        return None
    if isinstance(value, Const):
        return kind.name in _TYPES and isinstance(value.value, _TYPES[kind.name])
    if isinstance(value, Seq | Dict):
        return kind.name == f"builtins.{value.kinds[0]}"
    is_array = isinstance(value, Array) and value.backend in ("numpy", "torch", "pandas")
    return False if is_array or isinstance(value, Feed) else None


@library.function("super", within=BUILTINS)
def super_(call: Call) -> Value | None:
    function, receiver = call.flow.activation.function, call.flow.activation.receiver
    call.ignore(1)
    after = call.first if call.args else function and function.owner
    return Super(receiver, after) if isinstance(receiver, Instance) and isinstance(after, Class) else None


@library.function("sys.exit", "builtins.exit", "builtins.quit", "os._exit")
def exit_(call: Call) -> Value:
    call.ignore_others()
    return call.unknown(NO_RETURN)


@library.function("type", within=BUILTINS)
def type_(call: Call) -> Value | None:
    value = call.rest()[0].value if len(call.args) == 1 else None
    if isinstance(value, Instance):
        return value.cls
    name = (
        type(value.value).__name__
        if isinstance(value, Const)
        else value.kinds[0]
        if isinstance(value, Seq | Dict)
        else ""
    )
    if value is None or f"builtins.{name}" not in (*_TYPES, *_CONTAINERS):
        return None
    return library.external(f"builtins.{name}")
