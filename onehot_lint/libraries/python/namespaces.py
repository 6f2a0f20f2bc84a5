"""Variables and attributes that are read and written by name."""

from __future__ import annotations

import re

from onehot_lint.flow import attributes, escapes, names, subscripts
from onehot_lint.flow.calls import AS_MAPPING
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import ANY, Call, lookup
from onehot_lint.libraries.python.builtins import BUILTINS
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import OTHER_VALUES, Dict
from onehot_lint.values.objects import Class, Instance, Module, Namespace
from onehot_lint.values.scalars import Const, text

NAMESPACE = Namespace.kinds[0]
_GETTER = "operator.getter"
_FROM_IMPORT = re.compile(r"from +[\w.]+ +import +([\w, ]+)")


@library.function("getattr", within=BUILTINS)
def get_attribute(call: Call) -> Value | None:
    return _get(call, call.first)


def _get(call: Call, owner: Value) -> Value | None:
    name = call.value(1)
    call.ignore(2)
    if (attribute := text(name)) is None:
        _let_all_go(call, owner)
        handler = lookup(library.attributes, owner, ANY)
        found = handler and handler(Call(call.flow, call.site, ANY, [Arg(owner)]))
        if found is None:
            found = call.unknown("an attribute whose name is not known")
            found.trail.remembered().fields[escapes.MEMBER_OF] = owner
        return found
    return call.flow.attribute(Arg(owner), attribute, call.site)


@library.function("operator.attrgetter")
def attribute_getter(call: Call) -> Value:
    return Instance(call.site, (_GETTER,), {"path": call.first})


@library.method(_GETTER, "__call__")
def get_along_path(call: Call) -> Value:
    path, found = call.instance.fields["path"], call.value(1)
    dotted = text(path)
    for name in [Const(part) for part in dotted.split(".")] if dotted else [path]:
        found = call.invoke(library.external("builtins.getattr"), found, name)
    return found


def _let_all_go(call: Call, owner: Value) -> None:
    """Any member may be the one that was asked for."""
    escapes.hand_out(call.flow, owner, with_methods=True)
    if isinstance(owner, Instance | Class | Module):
        escapes.let_go(call.flow, Namespace(owner, call.site), call.site)


@library.function("setattr", within=BUILTINS)
def set_attribute(call: Call) -> None:
    _set(call, call.first, call.value(1), call.arg(2) or Arg(call.unknown()))


def _set(call: Call, owner: Value, name: Value, value: Arg) -> None:
    if (attribute := text(name)) is not None:
        attributes.set_attribute(call.flow, owner, attribute, value, call.site)
    else:
        attributes.set_any_attribute(call.flow, owner, value, call.site)


def _forget(call: Call, owner: Value) -> None:
    attributes.set_any_attribute(call.flow, owner, Arg(call.unknown()), call.site)


@library.function("builtins.object.__setattr__")
def set_plainly(call: Call) -> None:
    owner, name = call.first, text(call.value(1))
    if isinstance(owner, Instance) and name:
        call.write(owner, name, call.value(2))
    else:
        set_attribute(call)


@library.function("delattr", within=BUILTINS)
def delete_attribute(call: Call) -> None:
    _set(call, call.first, call.value(1), Arg(call.unknown("a deleted attribute")))


@library.function("vars", "globals", "locals", within=BUILTINS)
def variables(call: Call) -> Value | None:
    scope = call.flow.frame.scope
    if call.args:
        return call.flow.attribute(Arg(call.first), "__dict__", call.site)
    if call.short_name == "globals" or scope is scope.module:
        return next(
            (Namespace(module, call.site) for module in call.flow.modules.values() if module.scope is scope.module),
            None,
        )
    for value in scope.fields.values():
        escapes.let_go(call.flow, value, call.site)
    return None


@library.function("sys.modules.__getitem__")
def loaded_module(call: Call) -> Value | None:
    name = text(call.first)
    return next(
        (each for each in call.flow.modules.values() if name and text(each.scope.fields.get("__name__")) == name), None
    )


def _namespace(call: Call) -> Namespace:
    assert isinstance(call.first, Namespace)
    return call.first


@library.method(NAMESPACE, "__getitem__", "get")
def get(call: Call) -> Value | None:
    return _get(call, _namespace(call).owner)


@library.method(NAMESPACE, "__setitem__")
def put(call: Call) -> Value:
    _set(call, _namespace(call).owner, call.value(1), call.arg(2) or Arg(call.unknown()))
    return call.first


@library.method(NAMESPACE, "update")
def update(call: Call) -> None:
    owner, new = _namespace(call).owner, Dict(call.site, dict(call.named().items()))
    for source in call.rest(1):
        subscripts.update(call.flow, new, source.value, call.site)
    call.allow_hidden()
    if call.partial or not new.complete:
        _forget(call, owner)
        return
    for name, arg in new.entries.items():
        attributes.set_attribute(call.flow, owner, str(name), arg, call.site)


@library.method(NAMESPACE, AS_MAPPING, "copy")
def as_dict(call: Call) -> Dict:
    namespace = _namespace(call)
    made = Dict(call.site, {key: Arg(value) for key, value in namespace.cells.fields.items()})
    if namespace.owner.kinds or not isinstance(namespace.owner, Instance):
        escapes.let_go(call.flow, namespace, call.site)
        made = Dict(call.site, {OTHER_VALUES: Arg(call.unknown())})
    return made


@library.method(NAMESPACE, "items", "keys", "values", "__iter__")
def view(call: Call) -> Value:
    return call.invoke(call.member(as_dict(call), "keys" if call.name == "__iter__" else call.name))


@library.method(NAMESPACE, ANY, REWIRE)
def forget(call: Call) -> None:
    _forget(call, _namespace(call).owner)


@library.function("exec", "execfile", within=BUILTINS)
def execute(call: Call) -> None:
    if imported := _imported_names(call):
        # In a function, the names go into a copy of its variables.
        for name in imported if call.flow.frame.scope.parent is None else ():
            names.bind(call.flow, name, call.unknown("a name that `exec` imports"))
        return
    names.forget_everything(call.flow, call.site)
    if (scope := call.flow.frame.scope) is not scope.module:
        names.forget_variables(call.flow, scope, call.site, "code run from elsewhere")


def _imported_names(call: Call) -> list[str]:
    """Those that the text binds, if it is one `from ... import` and runs in the caller's own variables."""
    is_plain = call.short_name == "exec" and len(call.args) == 1 and not (call.keywords or call.partial)
    found = _FROM_IMPORT.fullmatch(text(call.args[0].value) or "") if is_plain else None
    return [word for alias in found[1].split(",") for word in alias.split()[-1:]] if found else []


@library.function("eval", within=BUILTINS)
def evaluate(call: Call) -> Value | None:
    """The text may name anything, so all in reach is read out of view."""
    scope = call.flow.frame.scope
    for value in (*scope.fields.values(), *scope.module.fields.values()):
        escapes.let_go(call.flow, value, call.site)
    first, *members = (text(call.first) or "").split(".")
    home = names.home(scope, first)
    # It does not see the variables of an enclosing function.
    if home is None or home not in (scope, scope.module) or not all(map(str.isidentifier, members)):
        return None
    found = call.flow.resolve(home, first) if home.fields[first].is_deferred else home.fields[first]
    for name in members:
        found = call.flow.attribute(Arg(found), name, call.site)
    # Data stays unknown, since no fix can edit the text that names it.
    return found if names.is_definition(found) else None
