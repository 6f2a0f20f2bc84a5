"""Calls: gather the arguments, and hand them to the user's function or to a library model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import attributes, branching, decorators, escapes, functions, modelling, postponing
from onehot_lint.flow.library import ANY, Call, lookup
from onehot_lint.flow.literals import LITERALS
from onehot_lint.values.base import Arg, OneOf, Unknown, Value
from onehot_lint.values.containers import OTHER_VALUES, Container, Dict, Items, Seq
from onehot_lint.values.objects import Class, External, Function, Instance, Method, Partial, Wrapper
from onehot_lint.values.scalars import Const, Maybe, present
from onehot_lint.values.trail import OUT_OF_VIEW, Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

_OPERANDS = {"__getitem__": 2, "__delitem__": 2, "__setitem__": 3, "__setattr__": 3}
"""Models of operators count on their operands, which a call by name need not give."""
AS_MAPPING = "<as mapping>"
"""The method through which a value that is not a dict gives its entries as one."""
_READS = re.compile(
    r"assert|(fit|evaluate|update_state|log|info|debug|warning|print|plot|show|imshow|display|report"
    r"|save|write|dump|add|append|extend)(_|$)"
)
"""Calls that are made for an effect, by whatever library, which is never a change to what they are given."""
_LOGS = re.compile(r"info|debug|warning|log_(hyper)?param(eter)?s|log_metrics|log_dict|add_(hparams|scalars)")
"""Of these, the ones that do not keep it either, so that nothing can change it later."""
NO_RETURN = "a call that does not return"


def evaluate(flow: Interpreter, node: cst.Call) -> Value:
    site, target = Site(node, flow.frame), node.func
    if len(flow.modules) > 1 and postponing.asks_about_machine(flow, node):
        return Unknown(site, "a question about the machine")
    callee = _callee(flow, target, site)
    is_inert = type(callee) is External and flow.library.is_inert(callee)
    args: list[Arg] = []
    keywords: dict[str, Arg] = {}
    spilled: Items | None = None
    partial = False
    for argument in () if is_inert and _are_literals(node.args) else node.args:
        arg = flow.arg(argument.value)
        if argument.keyword is not None:
            keywords[argument.keyword.value] = arg
        elif argument.star == "**":
            partial |= not _spread_keywords(flow.mapping(arg.value, site), keywords, site)
        elif spilled is None and not argument.star:
            args.append(arg)
        elif spilled is None and isinstance(spread := present(arg.value), Seq) and (known := spread.args) is not None:
            args += known
        else:
            more = flow.iterate(arg.value, site) if argument.star else Items([arg.value])
            spilled = spilled.plus(more) if spilled else more
    if is_inert:
        assert isinstance(callee, External)
        return _inert(flow, site, callee.name, [*args, Arg(Seq("list", site, spilled))] if spilled else args, keywords)
    if not flow.replaying:
        flow.evaluations.setdefault(id(node), []).append(site)
    if spilled is None:
        return invoke(flow, callee, site, args, keywords, partial)
    rest = Seq("list", site, spilled)
    if isinstance(callee, External) and (spreader := flow.library.spreaders.get(callee.name)):
        return modelling.apply(
            spreader, Call(flow, site, callee.name, [*args, Arg(rest)], keywords, partial, callee.path)
        )
    escapes.use(rest, site, OUT_OF_VIEW)
    return invoke(flow, callee, site, args, keywords, partial=True)


def _are_literals(arguments: Sequence[cst.Arg]) -> bool:
    return LITERALS.keys() >= {type(argument.value) for argument in arguments}


def _spread_keywords(mapping: Value, keywords: dict[str, Arg], site: Site) -> bool:
    """Gives whether it can hold no others."""
    if not isinstance(mapping, Dict):
        escapes.use(mapping, site, OUT_OF_VIEW)
        return False
    keywords.update({str(key): value for key, value in mapping.entries.items()})
    if mapping.gathered:
        site.forwarded_from = mapping.trail.site
    return OTHER_VALUES not in mapping.fields


def _callee(flow: Interpreter, node: cst.BaseExpression, site: Site) -> Value:
    if type(node) is not cst.Attribute:
        return flow.eval(node)
    owner = node.value
    if type(owner) is cst.Name and type(module := flow.frame.scope.fields.get(owner.value)) is External:
        member = flow.library.member(module, node.attr.value)
        if not module.trail.basis and member.name not in flow.patched.fields:
            return member
    return attributes.attribute(flow, flow.arg(owner), node.attr.value, site, calling=True)


def _inert(flow: Interpreter, site: Site, name: str, args: list[Arg], keywords: dict[str, Arg]) -> Value:
    """A library call that only reads its arguments. Plotting and printing are a third of all calls."""
    for arg in (*args, *keywords.values()):
        if type(arg.site.node) is not cst.SimpleString:
            escapes.use(arg.value, site, name, args, keywords)
        if arg.value.may_hold_code:
            escapes.call_unseen(flow, arg.value, site)
    if name == "builtins.print":
        return Const(None)
    why = f"{name}() is not modelled"
    if keywords or name[-1] == "_":
        modelling.change_in_place(Call(flow, site, name, args, keywords), why)
    return Unknown(site, why)


def invoke(
    flow: Interpreter, callee: Value, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool = False
) -> Value:
    if not callee.trail.basis:
        return _dispatch(flow, callee, site, args, keywords, partial)
    return branching.decided_by(
        flow, callee.trail.basis, lambda: _dispatch(flow, callee, site, args, keywords, partial)
    )


def _dispatch(
    flow: Interpreter, callee: Value, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool
) -> Value:
    if type(callee) is External:
        return _external(Call(flow, site, callee.name, args, keywords, partial, callee.path))
    if type(callee) is Method:
        return _method(Call(flow, site, callee.name, [callee.receiver, *args], keywords, partial))
    if isinstance(callee, Function):
        run = functions.run if callee.memo is None else functions.run_memoised
        return run(flow, callee, site, args, keywords, partial)
    if isinstance(callee, Partial):
        return invoke(flow, callee.function, site, [*callee.args, *args], callee.keywords | keywords, partial)
    if isinstance(callee, Class) and callee.is_contrived:
        return opaque(
            Call(flow, site, callee.name, [Arg(callee), *args], keywords),
            "a class that makes its instances in its own way",
        )
    if isinstance(callee, Class):
        return functions.instantiate(flow, callee, site, args, keywords, partial)
    if isinstance(callee, Wrapper):
        flow.rehearse(callee.function, site, args, keywords, partial)
        return opaque(Call(flow, site, "__call__", args, keywords), decorators.UNSEEN)
    if isinstance(callee, Maybe):
        return invoke(flow, callee.value, site, args, keywords, partial)
    if isinstance(callee, OneOf):
        return branching.split(flow, callee, lambda option: invoke(flow, option, site, args, keywords, partial))
    if isinstance(callee, Instance) and callee.defines("__call__"):
        method = flow.attribute(Arg(callee), "__call__", site)
        return invoke(flow, method if isinstance(method, Partial) else Unknown(site), site, args, keywords, partial)
    return _method(Call(flow, site, "__call__", [Arg(callee), *args], keywords, partial))


def special(flow: Interpreter, receiver: Value, method: str, site: Site, args: list[Arg], name: str) -> Value | None:
    if isinstance(receiver, Instance) and receiver.defines(method):
        return invoke(flow, flow.attribute(Arg(receiver), method, site), site, args[1:], {})
    handler = lookup(flow.library.methods, receiver, method)
    return handler and modelling.operate(handler, Call(flow, site, name or method, args))


def _external(call: Call) -> Value:
    flow = call.flow
    handler = flow.library.handler(call.name)
    if handler is None and call.args and flow.library.is_method(call.name) and _is_object(call.args[0].value):
        # As in `nn.Module.__init__(self)`.
        return _method(Call(flow, call.site, call.short_name, call.args, call.keywords, call.partial))
    if handler is None and not flow.library.trusts(call.name):
        return opaque(call, f"{call.name}() is not modelled")
    return modelling.apply(handler, call)


def _is_object(value: Value) -> bool:
    return not isinstance(value, Container | Const | Unknown)


def _method(call: Call) -> Value:
    flow, receiver = call.flow, call.args[0]
    if isinstance(receiver.value, OneOf):

        def on(option: Value) -> Value:
            method = flow.attribute(Arg(option, receiver.site), call.name, call.site, calling=True)
            return invoke(flow, method, call.site, call.args[1:], call.keywords, call.partial)

        return branching.split(flow, receiver.value, on)
    if len(call.args) != _OPERANDS.get(call.name, len(call.args)):
        return opaque(call, f".{call.name}() with arguments that are out of view")
    methods = flow.library.methods
    handler = lookup(methods, receiver.value, call.name) or lookup(methods, receiver.value, ANY)
    if handler is not None:
        return modelling.apply(handler, call)
    if isinstance(receiver.value, Container):
        return opaque(call, f".{call.name}() is not modelled")
    if receiver.value.kinds and not isinstance(receiver.value, Unknown):
        return modelling.apply(None, call)
    return _unseen_method(call, receiver.value)


def _unseen_method(call: Call, receiver: Value) -> Value:
    receiver.trail.use(call.site, call.name, call.args, call.keywords)
    is_inherited = isinstance(receiver, Instance) and (
        not call.name.startswith("__") or _has_foreign_base(call, receiver)
    )
    if call.name == "__init__" and isinstance(receiver, Instance) and (call.args[1:] or call.keywords or call.partial):
        # A base class out of view may keep its arguments as attributes, in place of the defaults of the class.
        escapes.forget_defaults(call.flow, receiver, call.site)
    owner = receiver.trail.memory and receiver.trail.memory.fields.get(escapes.MEMBER_OF)
    if call.name == "__call__" and isinstance(owner, Instance):
        why = "an attribute that a method called by name may have set"
        escapes.forget_stored(call.flow, owner, call.site, why, ("__init__",))
    opaque(call, "a call out of view", start=int(not is_inherited))
    why = "" if isinstance(receiver, Unknown) else f".{call.name}() is not modelled"
    return Unknown(call.site, why, (receiver.trail,))


def _has_foreign_base(call: Call, instance: Instance) -> bool:
    bases = (base for base in (instance.cls.lineage if instance.cls else ()) if not isinstance(base, Class))
    return not all(isinstance(base, External) and call.flow.library.trusts(base.name) for base in bases)


def opaque(call: Call, why: str, start: int = 0) -> Value:
    """A call that the analysis cannot see into."""
    flow = call.flow
    is_dropped = call.site.node is flow.statement
    for_effect = is_dropped and not _READS.match(call.short_name)
    for arg in (*call.args[start:], *call.keywords.values()):
        if is_dropped and isinstance(arg.value, Container) and _LOGS.fullmatch(call.short_name):
            escapes.let_go(flow, arg.value, call.site)
            continue
        if for_effect:
            escapes.rewire(flow, arg.value, call.site, why)
        escapes.escape(flow, arg.value, call.site, why, call.args, call.keywords)
    modelling.change_in_place(call, why)
    return Unknown(call.site, why)
