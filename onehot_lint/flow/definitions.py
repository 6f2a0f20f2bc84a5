"""`def`, `lambda` and `class`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import decorators, names, postponing
from onehot_lint.source.syntax import code, dotted, named_parameters, own_statements, without_call
from onehot_lint.values.objects import Class, External, Function, Instance
from onehot_lint.values.scalars import Const
from onehot_lint.values.trail import Frame, Mutable, Scope, Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

_BINDINGS = {name: name for name in ("staticmethod", "classmethod", "property")} | {"cached_property": "property"}
_RECORD_MAKERS = {
    *("dataclasses.dataclass", "typing.NamedTuple", "attr.s", "attr.define", "attrs.define", "attrs.frozen"),
    *("pydantic.BaseModel", "pydantic.dataclasses.dataclass"),
}


def function(flow: Interpreter, node: cst.FunctionDef | cst.Lambda) -> Function:
    frame = flow.frame
    name = node.name.value if isinstance(node, cst.FunctionDef) else "<lambda>"
    made = Function(node, frame, _closure(frame.scope), _qualified(frame, name))
    for parameter in named_parameters(node):
        if parameter.default is not None:
            made.defaults[parameter.name.value] = flow.arg(parameter.default)
    return made


def _closure(scope: Scope) -> Scope:
    """A class body's names are not visible from its methods."""
    while isinstance(scope.node, cst.ClassDef) and scope.parent:
        scope = scope.parent
    return scope


def _qualified(frame: Frame, name: str) -> str:
    return f"{frame.function}.{name}" if frame.function else name


def run_def(flow: Interpreter, node: cst.FunctionDef) -> None:
    made = function(flow, node)
    flow.functions.append(made)
    wrappers = []
    for decorator in reversed(node.decorators):
        expression = decorator.decorator
        if isinstance(expression, cst.Attribute) and expression.attr.value in ("setter", "deleter"):
            getter = flow.frame.scope.fields.get(node.name.value)
            if isinstance(getter, Function) and expression.attr.value == "setter":
                getter.setter = made
            return
        if binding := _BINDINGS.get(dotted(expression).rpartition(".")[2]):
            made.binding = binding
            made.memo = Mutable() if dotted(expression).endswith("cached_property") else None
        else:
            wrappers.append(expression)
    is_method = isinstance(flow.frame.scope.node, cst.ClassDef)
    value = decorators.deferred(made, wrappers) if is_method else decorators.applied(flow, wrappers, made)
    names.bind(flow, node.name.value, value)


def run_class(flow: Interpreter, node: cst.ClassDef) -> None:
    outer, site = flow.frame, flow.site(node)
    bases = [flow.eval(base.value) for base in node.bases]
    wrappers = [each.decorator for each in node.decorators]
    makers = [flow.eval(each) for each in map(without_call, wrappers) if not postponing.is_projects(flow, dotted(each))]
    scope, defined_before = Scope(outer.scope, node), len(flow.functions)
    with flow.entered(Frame(outer.parsed, scope, _qualified(outer, node.name.value), outer.caller)):
        flow.run((node.body,))
    made = Class(node.name.value, site, scope, bases)
    metaclasses = [
        flow.eval(each.value) for each in node.keywords if each.keyword and each.keyword.value == "metaclass"
    ]
    made.is_contrived |= any(isinstance(each, Class) and each.find("__call__") for each in metaclasses)
    for member in flow.functions[defined_before:]:
        if member.frame.scope is scope:
            member.owner = made
    externals = [base.name for base in made.lineage if isinstance(base, External)]
    made.instance_kinds = tuple(kind for name in externals for kind in flow.library.base_kinds.get(name, ()))
    made.kinds = tuple(kind for name in externals for kind in flow.library.class_kinds.get(name, ()))
    inherited = next((base.record_fields for base in made.own_classes() if base.record_fields), None)
    made.record_fields = inherited
    named = {*externals, *(maker.name for maker in makers if isinstance(maker, External))}
    if named & _RECORD_MAKERS or named & flow.library.record_makers:
        made.record_fields = list(dict.fromkeys([*(inherited or ()), *_annotated(node)]))
    if any(name.startswith("enum.") for name in externals):
        _make_members(made, site)
    names.bind(flow, node.name.value, decorators.applied(flow, wrappers[::-1], made))


def _make_members(cls: Class, site: Site) -> None:
    cls.members = []
    for name, value in cls.scope.fields.items():
        if not names.is_definition(value) and not str(name).startswith("_"):
            cls.scope.fields[name] = member = Instance(site, (), {"name": Const(name, site), "value": value})
            cls.members.append(member)


def _is_parameter(field: cst.AnnAssign) -> bool:
    options = field.value.args if isinstance(field.value, cst.Call) else ()
    is_left_out = any(dotted(each.keyword) == "init" and dotted(each.value) == "False" for each in options)
    return not is_left_out and "ClassVar" not in code(field.annotation.annotation)


def _annotated(node: cst.ClassDef) -> list[str]:
    statements = own_statements(node.body)
    targets = [each.target for each in statements if isinstance(each, cst.AnnAssign) and _is_parameter(each)]
    return [target.value for target in targets if isinstance(target, cst.Name)]
