"""Record who reads a value, and forget what code out of view could change."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import names
from onehot_lint.flow.heap import Mark
from onehot_lint.flow.library import Call, lookup
from onehot_lint.values.base import Arg, OneOf, Unknown, Value, current
from onehot_lint.values.containers import ITEMS, OTHER_VALUES, Container, Dict, Items, Seq
from onehot_lint.values.objects import Class, Deferred, Function, Instance, Module, Partial
from onehot_lint.values.scalars import present
from onehot_lint.values.trail import NO_KEYWORDS, OUT_OF_VIEW, Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

FORGET = "<forget>"
"""The method through which a library forgets the state of one of its objects."""
REWIRE = "<rewire>"
"""The same for what only a call that is made for its effect is likely to change, such as an array's values."""
MEMBER_OF = "<member of>"
"""In the memory of an unknown value: the object that it is some attribute of."""
TRUTH = "truth test"
_PART_DEPTH = 3


def use(
    value: Value,
    site: Site,
    action: str,
    operands: Sequence[Arg] = (),
    keywords: Mapping[str, Arg] = NO_KEYWORDS,
    depth: int = _PART_DEPTH,
) -> None:
    value.trail.use(site, action, operands, keywords)
    if value.has_parts and depth and not value.trail.is_passed_on_at(site):
        for part in value.parts():
            use(current(part), site, action, operands, keywords, depth - 1)


def hand_out(flow: Interpreter, value: Value, with_methods: bool = False, depth: int = _PART_DEPTH) -> None:
    """Code out of view may call these functions, with any arguments."""
    if isinstance(value, Function):
        flow.handed_out.add(value.key)
        if isinstance(value.node, cst.Lambda):
            read_closure(flow, value)
    elif isinstance(value, Partial):
        hand_out(flow, value.function)
    elif isinstance(value, Class | Instance):
        cls = value if isinstance(value, Class) else value.cls
        for owner in cls.own_classes() if cls else ():
            for name, member in owner.scope.fields.items():
                if isinstance(member, Function) and (with_methods or name == "__call__"):
                    flow.handed_out.add(member.key)
    elif value.has_parts and depth:
        for part in value.parts():
            if part.may_hold_code:
                hand_out(flow, part, with_methods, depth - 1)


def call_unseen(flow: Interpreter, value: Value, site: Site, with_methods: bool = False) -> None:
    """Code out of view may call it now, so whatever it changes is no longer known."""
    if isinstance(value, Function | Partial):
        flow.rehearse(value, site, [], {}, partial=True)
    hand_out(flow, value, with_methods)


def read_closure(flow: Interpreter, function: Function) -> None:
    """A function that is not followed still reads the variables that it names."""
    site = Site(function.node, function.frame)
    for name in function.frame.parsed.summary(function.node.body).mentioned:
        if value := names.find(function.closure, name):
            use(value, site, OUT_OF_VIEW)
            if isinstance(value, Function):
                flow.handed_out.add(value.key)


def forget(flow: Interpreter, value: Value, site: Site, why: str) -> None:
    if isinstance(value, Seq):
        if value.kinds[0] in ("list", "set", "deque"):
            flow.heap.write(value, ITEMS, Items(rest=Unknown(site, why)))
    elif isinstance(value, Dict):
        for key in [*value.fields, OTHER_VALUES]:
            flow.heap.write(value, key, Unknown(site, why))
    elif isinstance(value, OneOf):
        for option in value.options:
            forget(flow, option, site, why)
    elif handler := lookup(flow.library.methods, value, FORGET):
        handler(Call(flow, site, why, [Arg(value)]))


def let_go(flow: Interpreter, value: Value, site: Site) -> None:
    """It is stored where code out of view can read it."""
    use(value, site, OUT_OF_VIEW)
    hand_out(flow, value)


def lose(flow: Interpreter, value: Value, site: Site, why: str) -> None:
    """A library's object was changed in a way that its model does not follow."""
    use(value, site, OUT_OF_VIEW)
    if handler := lookup(flow.library.methods, value, FORGET):
        handler(Call(flow, site, why, [Arg(value)]))
    elif isinstance(value, Instance) and not value.kinds:
        forget_settings(flow, value, site, why)
    elif not value.has_identity or (isinstance(value, Instance) and value.cls is None):
        flow.heap.revise(value, Unknown(site, why, (value.trail,)))


def escape(
    flow: Interpreter,
    value: Value,
    site: Site,
    why: str,
    operands: Sequence[Arg] = (),
    keywords: Mapping[str, Arg] = NO_KEYWORDS,
) -> None:
    use(value, site, OUT_OF_VIEW, operands, keywords)
    if value.may_hold_code:
        call_unseen(flow, value, site, with_methods=True)
        for held in value.fields.values() if isinstance(value, Instance) and (value.cls or not value.kinds) else ():
            use(current(held), site, OUT_OF_VIEW, operands, keywords)
    if not value.is_passed_around:
        forget(flow, value, site, why)


def rewire(flow: Interpreter, value: Value, site: Site, why: str, depth: int = _PART_DEPTH) -> None:
    """A call out of view whose result is dropped may have worked in place."""
    value = current(present(value))
    if handler := lookup(flow.library.methods, value, REWIRE):
        handler(Call(flow, site, why, [Arg(value)]))
    elif isinstance(value, Instance) and not value.kinds:
        forget_settings(flow, value, site, why)
    elif isinstance(value, Container | OneOf) and depth:
        for part in list(value.parts()):
            rewire(flow, part, site, why, depth - 1)
    if value.is_passed_around:
        forget(flow, value, site, why)


def forget_settings(flow: Interpreter, owner: Instance | Class, site: Site, why: str) -> None:
    """Its data. The objects that it holds are seldom replaced by name."""
    cells = owner if isinstance(owner, Instance) else owner.scope
    cls = owner.cls if isinstance(owner, Instance) else owner
    inherited = {key: value for each in (cls.own_classes() if cls else ()) for key, value in each.scope.fields.items()}
    for key, value in (inherited | cells.fields).items():
        if not (value.has_identity or isinstance(value, Unknown | Deferred)) and str(key).isidentifier():
            flow.heap.write(cells, key, Unknown(site, why, (value.trail,), passes=True))


def forget_defaults(flow: Interpreter, instance: Instance, site: Site) -> None:
    for cls in instance.cls.own_classes() if instance.cls else ():
        for key, value in cls.scope.fields.items():
            if key not in instance.fields and not isinstance(value, Function):
                why = "a default that the constructor may have replaced"
                flow.heap.write(instance, key, Unknown(site, why, (value.trail,), passes=True))


def forget_stored(flow: Interpreter, instance: Instance, site: Site, why: str, makers: Collection[str]) -> None:
    """Any of its methods may have run, apart from those that make it."""
    for cls in instance.cls.own_classes() if instance.cls else ():
        for name, member in cls.scope.fields.items():
            if isinstance(member, Function) and name not in makers:
                for attribute in sorted(member.frame.parsed.summary(member.node.body).stored_attributes):
                    if before := instance.fields.get(attribute):
                        flow.heap.write(instance, attribute, Unknown(site, why, (before.trail,), passes=True))


def leave_behind(flow: Interpreter, mark: Mark, site: Site) -> None:
    """What a function with no caller in view has stored in older objects, code out of view may read."""
    for (owner, _), change in flow.heap.snapshot(mark.position).changes.items():
        if owner.born < mark.tick and change.after is not None and not isinstance(change.after, Unknown):
            use(change.after, site, OUT_OF_VIEW)


def test(value: Value, site: Site) -> None:
    value.trail.use(site, TRUTH, (Arg(value, site),))


def skip(flow: Interpreter, node: cst.CSTNode) -> None:
    """A branch that does not run today still reads what it names, once someone flips its condition."""
    flow.skips += 1
    site = flow.site(node)
    summary = flow.frame.parsed.summary(node)
    for name in summary.mentioned:
        value = names.peek(flow, name)
        if value is not None:
            use(value, site, OUT_OF_VIEW)
            hand_out(flow, value, with_methods=isinstance(value, Class))
            for attribute in summary.attributes if isinstance(value, Instance | Module) else ():
                if member := _member(value, attribute):
                    use(member, site, OUT_OF_VIEW)
                    hand_out(flow, member)


def _member(owner: Value, name: str) -> Value | None:
    if isinstance(owner, Module):
        return owner.scope.fields.get(name)
    assert isinstance(owner, Instance)
    return owner.fields.get(name) or (owner.cls and owner.cls.find(name))
