"""What the objects of many libraries do alike."""

from onehot_lint.flow.library import ANY, Call, Handler
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, text


def itself(call: Call) -> Value:
    """For a method that gives back its receiver, with all that is known of it."""
    call.ignore_others()
    return call.first


def set_option(call: Call) -> Value:
    """The `__setattr__` of an object on which a write spoils no fact."""
    return Const(None)


def forget_fields(call: Call, why: str) -> None:
    call.ignore_others()
    for name in list(call.instance.fields):
        call.write(call.instance, str(name), call.unknown(why))


def overrides(owner: Value, method: str) -> bool:
    """In its class, or by an assignment to the object."""
    return isinstance(owner, Instance) and (owner.defines(method) or method in owner.fields)


def from_functions(call: Call) -> Value:
    """A callback that is given its hooks as keywords."""
    return Instance(call.site, (), {name: arg.value for name, arg in call.named().items()})


def read_entry(call: Call) -> Value | None:
    """For an object that holds its entries by name, as attributes and as items alike."""
    return call.read(call.instance, text(call.value(1)) or ANY)


def write_entry(call: Call, forget: Handler) -> Value:
    """Under a name that is not known, any entry may have been replaced."""
    if name := text(call.value(1)):
        call.write(call.instance, name, call.value(2))
    else:
        forget(call)
    return Const(None)
