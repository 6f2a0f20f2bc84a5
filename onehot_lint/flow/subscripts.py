"""Reading and writing the items of sequences and dicts."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from onehot_lint.flow import branching, escapes
from onehot_lint.flow.library import lookup
from onehot_lint.values.base import MAX_MEMBERS, Arg, OneOf, Unknown, Value, current, join, join_all, part_of
from onehot_lint.values.containers import ITEMS, OTHER_KEYS, OTHER_VALUES, Dict, Items, OtherKey, Seq, Slice
from onehot_lint.values.objects import External, Instance
from onehot_lint.values.scalars import Const, Scalar, integer, present
from onehot_lint.values.softness import is_read, resting_on
from onehot_lint.values.trail import Site, Step

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

_MAY_BE_WRITTEN = "a value that a write may have reached"


def item(flow: Interpreter, owner: Arg, index: Arg, site: Site) -> Value:
    value, key = present(owner.value), present(index.value)
    if isinstance(value, OneOf):
        return branching.split(flow, value, lambda option: item(flow, Arg(option, owner.site), index, site))
    if isinstance(value, Seq):
        escapes.use(key, site, "index into a sequence", (owner, index))
        found = _of_sequence(value, key, site)
    elif isinstance(value, Dict):
        key.trail.use(site, "key of a dict", (owner, index))
        found = entry(value, key)
        if found is None and value.factory is not None:
            found = flow.invoke(value.factory, site, [], {})
            put(flow, value, key, Arg(found))
        if isinstance(found, Seq) and not isinstance(key, Const):
            found.is_bucket = True
    elif isinstance(value, Instance) and value.cls and value.cls.record_fields and not value.defines("__getitem__"):
        found = _of_sequence(Seq("tuple", site, flow.iterate(value, site)), key, site)
    elif isinstance(value, External) and f"{value.name}.__getitem__" in flow.library.functions:
        found = flow.invoke(flow.library.external(f"{value.path}.__getitem__"), site, [index], {})
    elif (
        isinstance(value, Unknown) and isinstance(key, Const) and not lookup(flow.library.methods, value, "__getitem__")
    ):
        key.trail.use(site, "index", (owner, index))
        value.trail.use(site, "__getitem__", (owner, index))
        found = part_of(value, f"{{}}[{key.value!r}]", site)
    else:
        found = flow.special(value, "__getitem__", site, [Arg(value, owner.site), Arg(key, index.site)])
        if found is not None and not isinstance(value, Instance) and not value.trail.is_passed_on_at(site):
            value.trail.use(site, "__getitem__", (owner, index))
    if found is None:
        escapes.use(key, site, "index", (owner, index))
        value.trail.use(site, "__getitem__", (owner, index))
        return Unknown(site, "", (value.trail,), passes=isinstance(value, Unknown))
    found = current(found)
    if (key.trail.basis or value.trail.basis) and isinstance(value, Seq | Dict):
        found = resting_on(found, key.trail.basis)
        found = resting_on(found, value.trail.basis) if isinstance(value, Seq) else found
    return flow.observed(found, site)


def _of_sequence(sequence: Seq, key: Value, site: Site) -> Value | None:
    items = sequence.items
    if isinstance(key, Slice):
        known, element = key.known, items.element()
        part = Items(items.tail[known]) if known and items.rest is None else Items(rest=element and element.sliced())
        result = Seq(sequence.kinds[0], site, part)
        result.trail = Step(site, "", (sequence.trail,), passes=True)
        return result
    position = integer(key)
    if position is not None and (-len(items.tail) <= position < 0 or (not items.rest and position < len(items.tail))):
        return items.tail[position] if position >= -len(items.tail) else None
    element = items.element()
    return element.selected() if element and _leaves_some_out(key, items) and is_read(element) else element


def _leaves_some_out(index: Value, items: Items) -> bool:
    if not isinstance(index, Scalar):
        return isinstance(index, Const)
    size = integer(items.size)
    return index.low != 0 or (index.high is not None and index.high + 1 != size)


def entry(mapping: Dict, key: Value) -> Value | None:
    entries, other = mapping.entries, mapping.fields.get(OTHER_VALUES)
    if isinstance(key, Const):
        return entries[key.value].value if key.value in entries else other
    if isinstance(key, OtherKey):
        return other
    choices = key.choices if isinstance(key, Scalar) else None
    possible = [arg.value for name, arg in entries.items() if choices is None or name in choices]
    found = join_all([*possible, *([other] if other else [])])
    is_listed = bool(choices) or (isinstance(key, Scalar) and found is not None and is_read(found))
    is_partial = is_listed and not key.is_exact
    return found and found.selected() if is_partial or key.may_have_lost_a_class() else found


def put(flow: Interpreter, mapping: Dict, key: Value, value: Arg) -> None:
    if isinstance(key, Const):
        if key.value not in mapping.fields and (flow.forks or flow.repeating) and flow.heap.has_seen(mapping):
            mapping.certain = False
        mapping.sites[key.value] = value.site
        flow.heap.write(mapping, key.value, value.value)
        return
    for name in () if isinstance(key, OtherKey) else list(mapping.fields):
        if name not in (OTHER_KEYS, OTHER_VALUES):
            flow.heap.write(mapping, name, join(mapping.fields[name], value.value).selected())
    for cell, new in ((OTHER_KEYS, key), (OTHER_VALUES, flow.kept(value.value))):
        flow.heap.write(mapping, cell, join(mapping.fields.get(cell, new), new))


def update(flow: Interpreter, mapping: Dict, source: Value, site: Site) -> None:
    source = flow.mapping(source, site)
    if isinstance(source, Dict):
        for key, value in source.entries.items():
            put(flow, mapping, Const(key), value)
        mapping.certain &= source.certain
        if OTHER_VALUES in source.fields:
            put(flow, mapping, source.fields.get(OTHER_KEYS) or Unknown(site), Arg(source.fields[OTHER_VALUES]))
        return
    pairs = flow.iterate(source, site) if isinstance(source, Seq) else Items(rest=Unknown(site, "", (source.trail,)))
    for pair in pairs.parts():
        key, value_part = (flow.item(pair, Const(position), site) for position in (0, 1))
        put(flow, mapping, key, Arg(value_part))
    if pairs.rest is not None:
        mapping.certain, mapping.length = False, pairs.length


def set_item(flow: Interpreter, owner: Arg, index: Arg, value: Arg, site: Site) -> None:
    target, key = present(owner.value), index.value
    escapes.use(key, site, "key of a dict" if isinstance(target, Dict) else "index", (owner, index))
    if isinstance(target, OneOf):
        for option in target.options:
            set_item(flow, Arg(option, owner.site), index, value, site)
    elif isinstance(target, Dict):
        put(flow, target, key, value)
    elif isinstance(target, Seq):
        items, position = target.peek(), integer(key)
        if position is not None and items.rest is None and -len(items.tail) <= position < len(items.tail):
            tail = list(items.tail)
            tail[position] = value.value
            flow.heap.write(target, ITEMS, Items(tail))
        else:
            new = flow.iterate(value.value, site).parts() if isinstance(key, Slice) else [value.value]
            joined, length = join_all([*items.parts(), *new]), None if isinstance(key, Slice) else items.size
            flow.heap.write(target, ITEMS, Items(rest=joined and joined.selected(), length=length))
    elif flow.special(target, "__setitem__", site, [Arg(target, owner.site), index, value]) is not None:
        return
    elif isinstance(target, Unknown) and isinstance(key, Const):
        template = f"{{}}[{key.value!r}]"
        part_of(target, template, site)
        _forget_members(flow, target, site)
        escapes.let_go(flow, value.value, site)
        flow.heap.write(target.trail.remembered(), template, value.value)
    else:
        escapes.let_go(flow, value.value, site)
        if isinstance(target, Unknown):
            target.trail.is_written_to = True
            _forget_items(flow, target, site)
        else:
            escapes.lose(flow, target, site, "a write to an item is not modelled")


def _forget_items(flow: Interpreter, owner: Unknown, site: Site) -> None:
    """A write under a key that is not known may replace whatever was stored under a known one."""
    memory = owner.trail.memory
    _forget_members(flow, owner, site)
    for template, held in list(memory.fields.items()) if memory else ():
        if memory and str(template).startswith("{}[") and type(current(held)) is not Unknown:
            flow.heap.write(memory, template, Unknown(site, "an item that may have been replaced"))


def _forget_members(flow: Interpreter, owner: Unknown, site: Site) -> None:
    """It may be a known container or array, or a part of one, whose identity a join has lost."""
    for step in islice(owner.trail.ancestry(passing_only=True), MAX_MEMBERS):
        for member in step.either:
            if not member.has_identity:
                escapes.rewire(flow, member, site, _MAY_BE_WRITTEN, depth=0)
                escapes.forget(flow, current(member), site, _MAY_BE_WRITTEN)
