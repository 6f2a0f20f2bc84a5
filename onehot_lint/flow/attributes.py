"""Reading and writing attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onehot_lint.flow import branching, escapes, imports, names
from onehot_lint.flow.library import ANY, Call, lookup
from onehot_lint.values.base import Arg, OneOf, Unknown, Value, alternatives, current, part_of
from onehot_lint.values.objects import Class, External, Function, Instance, Method, Module, Namespace, Partial, Super
from onehot_lint.values.scalars import Const, Maybe, present
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

_INTERCEPTED = "an attribute that its class reads in its own way"


def attribute(flow: Interpreter, owner: Arg, name: str, site: Site, calling: bool = False) -> Value:
    found, basis = _attribute(flow, owner, name, site, calling), owner.value.trail.basis
    # A library's own method is as soft as its model finds the receiver to be.
    return resting_on(found, basis) if basis and type(found) is not Method else found


def _attribute(flow: Interpreter, owner: Arg, name: str, site: Site, calling: bool) -> Value:
    value = owner.value
    if type(value) is Maybe:
        value = value.value
    if name == "__dict__" and isinstance(value, Instance | Class | Module | External):
        return Namespace(value, site)
    if type(value) is External:
        member = flow.library.member(value, name)
        return flow.patched.fields.get(member.name, member)
    if type(value) is OneOf:
        if calling:
            return Method(Arg(value, owner.site), name)
        return branching.split(flow, value, lambda option: attribute(flow, Arg(option, owner.site), name, site))
    found = _own_attribute(flow, value, name, site)
    if found is not None:
        return flow.observed(current(found), site)
    if isinstance(value, Super):
        return Method(Arg(value.instance), name)
    if isinstance(value, Instance) and value.defines("__getattr__") and not value.kinds and not name.startswith("__"):
        return flow.special(value, "__getattr__", site, [owner, Arg(Const(name))]) or Unknown(site)
    if calling:
        return Method(Arg(value, owner.site), name)
    library = flow.library
    handler = lookup(library.attributes, value, name)
    if handler is None and lookup(library.methods, value, name) and not isinstance(value, Unknown):
        return Method(Arg(value, owner.site), name)
    handler = handler or lookup(library.attributes, value, ANY)
    found = handler and handler(Call(flow, site, name, [Arg(value, owner.site)]))
    value.trail.use(site, f".{name}", (owner,))
    return found or part_of(value, f"{{}}.{name}", site)


def _own_attribute(flow: Interpreter, value: Value, name: str, site: Site) -> Value | None:
    if name == "__dict__" and value.kinds and not isinstance(value, Unknown):
        escapes.lose(flow, value, site, "an object whose attributes may be set by name")
    if isinstance(value, Instance):
        if value.cls and value.cls.intercepts:
            escapes.escape(flow, value, site, _INTERCEPTED)
            return Unknown(site, _INTERCEPTED)
        return value.get(name) or (value.cls and _bound(flow, value.cls.find(name), value, value.cls, site))
    if isinstance(value, Module):
        return imports.member(flow, value, name, site)
    if isinstance(value, Class):
        return _bound(flow, value.find(name), None, value, site)
    if isinstance(value, Super) and value.instance.cls:
        return _bound(flow, value.instance.cls.find(name, value.after), value.instance, value.instance.cls, site)
    if isinstance(value, Unknown) and value.trail.memory:
        return value.trail.memory.fields.get(f"stored .{name}")
    return None


def _is_descriptor(member: Value | None) -> bool:
    return isinstance(member, Instance) and member.defines("__get__")


def _bound(flow: Interpreter, member: Value | None, instance: Instance | None, cls: Class, site: Site) -> Value | None:
    if member and _is_descriptor(member):
        return Unknown(site, _INTERCEPTED)
    if not isinstance(member, Function) or member.binding == "staticmethod":
        return member
    if member.binding == "classmethod":
        return Partial(member, [Arg(cls)])
    if instance is None:
        return member
    if member.binding == "property":
        return flow.invoke(member, site, [Arg(instance)], {})
    return Partial(member, [Arg(instance)])


def set_attribute(flow: Interpreter, owner: Value, name: str, value: Arg, site: Site) -> None:
    if name == "__dict__":
        set_any_attribute(flow, owner, value, site)
        return
    for option in alternatives(present(owner)):
        declared = option.cls.find(name) if isinstance(option, Instance) and option.cls else None
        if isinstance(declared, Function) and declared.setter:
            flow.invoke(declared.setter, site, [Arg(option), value], {})
        elif isinstance(option, Module | Class):
            if isinstance(option, Module):
                imports.start(flow, option)
            flow.heap.write(option.scope, name, value.value)
        elif isinstance(option, Instance) and name == "__class__":
            flow.heap.revise(option, Unknown(site, "an object whose class was changed", (option.trail,), passes=True))
        elif isinstance(option, Instance) and (option.defines("__setattr__") or _is_descriptor(declared)):
            escapes.let_go(flow, value.value, site)
            flow.heap.write(option, name, Unknown(site, "an attribute that its class sets in its own way"))
        elif isinstance(option, External):
            escapes.let_go(flow, value.value, site)
            flow.heap.write(flow.patched, flow.library.member(option, name).name, value.value)
        elif isinstance(option, Unknown):
            if not _is_modelled(flow, option, Const(name), value, site):
                escapes.let_go(flow, value.value, site)
            flow.heap.write(option.trail.remembered(), f"stored .{name}", value.value)
        else:
            _tell_library(flow, option, name, value, site)
            if isinstance(option, Instance):
                flow.heap.write(option, name, value.value)


def _tell_library(flow: Interpreter, owner: Value, name: str, value: Arg, site: Site) -> None:
    if _is_modelled(flow, owner, Const(name), value, site):
        return
    if isinstance(owner, Instance) and (owner.cls or not owner.kinds):
        return
    escapes.let_go(flow, value.value, site)
    if owner.kinds:
        escapes.lose(flow, owner, site, f"a write to `.{name}` is not modelled")


def set_any_attribute(flow: Interpreter, owner: Value, value: Arg, site: Site) -> None:
    """A write to an attribute whose name is not known."""
    why = "an attribute that may have been set by name"
    escapes.let_go(flow, value.value, site)
    for option in alternatives(present(owner)):
        if isinstance(option, Module):
            names.forget_variables(flow, option.scope, site, "a variable that may have been set by name")
        elif isinstance(option, Class) or (isinstance(option, Instance) and (option.cls or not option.kinds)):
            escapes.forget_settings(flow, option, site, why)
        if option.kinds and not _is_modelled(flow, option, Unknown(site, why), value, site):
            escapes.lose(flow, option, site, why)


def _is_modelled(flow: Interpreter, owner: Value, name: Value, value: Arg, site: Site) -> bool:
    """A library's model of `__setattr__` gives None for a write that it does not understand."""
    handler = lookup(flow.library.methods, owner, "__setattr__")
    return bool(handler and handler(Call(flow, site, "__setattr__", [Arg(owner), Arg(name), value])))
