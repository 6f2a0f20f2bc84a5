"""Run the user's functions and make instances of the user's classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import decorators, escapes, names
from onehot_lint.flow.state import Activation
from onehot_lint.values.base import Arg, Unknown, Value, current, join_all
from onehot_lint.values.containers import OTHER_VALUES, Container, Dict, Generator, Items, Seq
from onehot_lint.values.objects import Class, Function, Instance, Method
from onehot_lint.values.scalars import Const, is_catch_all
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis, Frame, Scope, Site, Step, now

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

MAX_CALL_DEPTH = 16
MAX_REENTRIES = 2
_MAX_PASSAGES = 8
UNCALLED = "a parameter of a function that nothing calls"


def run(
    flow: Interpreter, function: Function, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool
) -> Value:
    if function.wraps is not None:
        return flow.invoke(decorators.resolved(flow, function), site, args, keywords, partial)
    node = function.node
    flow.fuel = flow.fuel - 1 if now() < flow.last_tick else 0
    is_spent = flow.fuel <= 0 or (flow.thrift is not None and flow.thrift.refuses(flow, function, site))
    if is_spent or len(flow.stack) >= MAX_CALL_DEPTH or flow.stack.count(node) >= MAX_REENTRIES:
        for arg in (*args, *keywords.values()):
            if site.node is flow.statement:
                escapes.rewire(flow, arg.value, site, "calls nested too deeply to follow")
            escapes.escape(flow, arg.value, site, "calls nested too deeply to follow")
        escapes.hand_out(flow, function)
        escapes.read_closure(flow, function)
        if not flow.rehearsing and flow.stack.count(node) < MAX_REENTRIES:
            flow.left_out.add(function.key)
        return Unknown(site, "calls nested too deeply to follow")
    if not flow.rehearsing:
        _note_call(flow, function)
    parsed, scope = function.frame.parsed, Scope(function.closure, node)
    frame = Frame(parsed, scope, function.name, site)
    _bind_parameters(function, frame, site, args, dict(keywords), partial)
    activation = Activation(function, flow.heap.position, flow.forks, flow.loop)
    activation.repeating = flow.repeating
    activation.for_effect = site.node is flow.statement
    activation.receiver = args[0].value if args else None
    generator = parsed.has_generators and parsed.summary(node.body).yields
    outer = flow.frame, flow.activation, flow.conditions
    flow.frame, flow.activation = frame, activation
    flow.stack.append(node)
    flow.repeating += generator
    if isinstance(node, cst.Lambda):
        activation.returned.append(flow.eval(node.body))
    elif flow.run((node.body,)):
        leave(flow, Const(None))
    flow.repeating -= generator
    flow.stack.pop()
    flow.frame, flow.activation, flow.conditions = outer
    scope.closed = True
    for arm in activation.open_arms:
        arm.end = min(arm.end, now())
    if activation.exits:
        flow.heap.merge(activation.start, activation.exits)
    if generator:
        element = join_all(activation.yielded) or Unknown(site, "a generator that yields nothing")
        summary = parsed.summary(node.body)
        free = [name for name in summary.mentioned if name not in scope.fields]
        return Generator(site, Items(rest=element), names.arrays_among(function.closure, free))
    result = join_all(activation.returned) or Unknown(site, "a function that does not return")
    if len(activation.returned) > 2 and is_catch_all(activation.returned[-1], activation.returned[:-1]):
        result = result.selected()
    if parsed.cell.path != site.frame.parsed.cell.path:
        _note_passage(result, Site(node.body if isinstance(node, cst.Lambda) else node.name, frame))
    return resting_on(result, activation.basis)


def _note_call(flow: Interpreter, function: Function) -> None:
    flow.called.add(id(function.node))
    if (key := function.key) != flow.root:
        flow.reached.add(key)
        if flow.root.endswith("::") or not flow.root.startswith(f"{function.frame.parsed.cell.path}::"):
            flow.ran.add(key)


def run_memoised(
    flow: Interpreter, function: Function, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool
) -> Value:
    """A second call with the same arguments gives the first one's result, and does nothing."""
    assert function.memo is not None
    given = [*enumerate(args), *keywords.items()]
    key = tuple((name, arg.value.signature() if isinstance(arg.value, Const) else arg.value) for name, arg in given)
    result = function.memo.fields.get(key) or run(flow, function, site, args, keywords, partial)
    flow.heap.write(function.memo, key, result)
    return current(result)


def _note_passage(result: Value, function: Site) -> None:
    """A helper that hands a value back unchanged is on its trail all the same: it may once have encoded it."""
    for value in (result, *(result.parts() if isinstance(result, Seq) and result.kinds[0] == "tuple" else ())):
        value.trail.passed_through = (*value.trail.passed_through[-_MAX_PASSAGES:], function)


def leave(flow: Interpreter, value: Value) -> None:
    activation = flow.activation
    activation.returned.append(value)
    if activation.exits or flow.forks > activation.forks or flow.loop is not activation.loop:
        activation.exits.append(flow.heap.snapshot(activation.start))


def default(value: Value, site: Site, name: str) -> Value:
    """A default as one call receives it."""
    if not isinstance(value, Const):
        return value if value.has_identity or isinstance(value, Container) else resting_on(value, Basis.OMITTED)
    fresh = Const(value.value)
    fresh.trail = Step(value.trail.site, "", (value.trail,), passes=True)
    fresh.trail.omitted = site, name
    return resting_on(fresh, Basis.OMITTED)


def _bind_parameters(
    function: Function, frame: Frame, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool
) -> None:
    parameters, fields = function.node.params, frame.scope.fields
    positional = (*parameters.posonly_params, *parameters.params)
    for position, parameter in enumerate((*positional, *parameters.kwonly_params)):
        name = parameter.name.value
        given = args[position] if position < min(len(args), len(positional)) else keywords.pop(name, None)
        if given is not None:
            fields[name] = given.value
        elif name in function.defaults and not partial:
            fields[name] = default(function.defaults[name].value, site, name)
        else:
            fields[name] = Unknown(Site(parameter.name, frame), UNCALLED)
    if isinstance(parameters.star_arg, cst.Param):
        extra = args[len(positional) :]
        items = Items(rest=Unknown(site, UNCALLED)) if partial else Items([arg.value for arg in extra])
        fields[parameters.star_arg.name.value] = Seq("tuple", site, items, [arg.site for arg in extra])
    if parameters.star_kwarg is not None:
        gathered = fields[parameters.star_kwarg.name.value] = Dict(site, dict(keywords.items()))
        gathered.gathered = True
        if partial:
            gathered.fields[OTHER_VALUES] = Unknown(site, UNCALLED)


def instantiate(
    flow: Interpreter, cls: Class, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool
) -> Instance:
    instance = flow.instances[cls] = Instance(site, cls.instance_kinds, cls=cls)
    if cls.record_fields is None or instance.defines("__init__"):
        flow.invoke(flow.attribute(Arg(instance), "__init__", site, calling=True), site, args, keywords, partial)
        return instance
    given = dict(zip(cls.record_fields, args, strict=False)) | keywords
    for name in cls.record_fields:
        declared = None if partial else cls.find(name)
        if name in given:
            instance.fields[name] = given[name].value
        else:
            # A record's mutable default comes from a factory.
            declared = (
                flow.invoke(Method(Arg(declared), "copy"), site, [], {})
                if isinstance(declared, Container)
                else declared
            )
            instance.fields[name] = default(declared, site, name) if declared else Unknown(site, UNCALLED)
    flow.special(instance, "__post_init__", site, [Arg(instance)])
    return instance
