"""Methods of lists and dicts."""

from __future__ import annotations

from onehot_lint.facts.masks import FILLERS, Marked
from onehot_lint.flow import escapes, subscripts
from onehot_lint.flow.library import Call
from onehot_lint.flow.statements import extend
from onehot_lint.libraries.python.builtins import advanced, running, unmixed
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, join, join_all, part_of
from onehot_lint.values.containers import (
    ITEMS,
    OTHER_KEYS,
    OTHER_VALUES,
    Dict,
    Items,
    OtherKey,
    Seq,
    stream_of,
    tuple_of,
)
from onehot_lint.values.scalars import Const, Scalar, integer
from onehot_lint.values.softness import computed_from


def _sequence(call: Call) -> Seq:
    assert isinstance(call.first, Seq)
    return call.first


def _mapping(call: Call) -> Dict:
    assert isinstance(call.first, Dict)
    return call.first


@library.method("sequence", "append")
def append(call: Call) -> Value:
    item, loop = call.value(1), call.flow.loop
    if loop and call.flow.forks > loop.forks and integer(item) in FILLERS and call.args[1:]:
        call.emit(Marked(call.site, call.args[1], item.trail, is_appended=True))
    extend(call.flow, _sequence(call), Items([item]))
    return Const(None)


@library.method("sequence", "extend")
def extend_(call: Call) -> Value:
    extend(call.flow, _sequence(call), call.items(call.value(1)))
    return Const(None)


@library.method("sequence", "add", "insert", "update")
def add(call: Call) -> Value:
    sequence, new = _sequence(call), call.rest()[-1].value
    parts = call.items(new).parts() if call.name == "update" else [call.flow.kept(new)]
    call.flow.heap.write(sequence, ITEMS, Items(rest=join_all([*sequence.peek().parts(), *parts])))
    return Const(None)


@library.method("sequence", "sort", "reverse")
def sort(call: Call) -> None:
    escapes.use(call.first, call.site, call.name, call.args, call.keywords)
    reorder(call, _sequence(call))


def reorder(call: Call, sequence: Seq) -> None:
    if element := sequence.peek().element():
        sequence.trail.reorders = True
        element = unmixed(element) if call.name == "sort" else element
        call.flow.heap.write(sequence, ITEMS, Items(rest=element, length=sequence.peek().size))


@library.method("sequence", "pop", "remove", "__delitem__")
def pop(call: Call) -> Value:
    sequence = _sequence(call)
    items = sequence.items
    call.ignore_others()
    if call.name == "pop" and items.tail and integer(call.option(1, "index", -1)) == -1:
        call.flow.heap.write(sequence, ITEMS, Items(items.tail[:-1], items.rest))
        return items.tail[-1]
    element = sequence.element(call.site)
    call.flow.heap.write(sequence, ITEMS, Items(rest=element.selected()))
    return element


@library.method("sequence", "clear")
def clear(call: Call) -> None:
    call.flow.heap.write(_sequence(call), ITEMS, Items())


@library.method("sequence", "copy")
def copy_sequence(call: Call) -> Value:
    return Seq(call.first.kinds[0], call.site, _sequence(call).items)


@library.method("sequence", "count")
def count(call: Call) -> Value:
    call.ignore_others()
    escapes.use(call.first, call.site, call.name, call.args)
    return Scalar(int, 0, trail=call.step(""))


@library.method("sequence", "index")
def index(call: Call) -> Value:
    sequence, wanted = _sequence(call), call.value(1)
    for each in (sequence, wanted):
        escapes.use(each, call.site, call.name, call.args)
    members = sequence.exact or []
    if isinstance(wanted, Const) and all(isinstance(member, Const) for member in members):
        for position, member in enumerate(members):
            if member.signature() == wanted.signature():
                return computed_from(Const(position, call.site), sequence, wanted)
    found = running(call, 0, call.invoke(library.external("builtins.len"), sequence))
    return found.selected() if wanted.may_have_lost_a_class() else found


@library.method("iterator", "__next__", "next")
def advance(call: Call) -> Value:
    return advanced(call)


@library.method("dict", "keys")
def keys(call: Call) -> Value:
    return Seq("list", call.site, call.items(call.first))


@library.method("dict", "values", "items")
def values(call: Call) -> Value:
    mapping = _mapping(call)
    pairs: list[tuple[Value, Value]] = [(Const(key, call.site), arg.value) for key, arg in mapping.entries.items()]
    if OTHER_VALUES in mapping.fields:
        pairs.append((mapping.fields.get(OTHER_KEYS) or call.unknown(), mapping.fields[OTHER_VALUES]))
    listed = [tuple_of(call.site, *pair) if call.name == "items" else pair[1] for pair in pairs]
    # With one pair that stands for all the other keys, a copy that is made pair by pair keeps the known ones.
    is_copyable = call.name == "items" and mapping.certain and isinstance(mapping.fields.get(OTHER_KEYS), OtherKey)
    if mapping.complete or is_copyable:
        return Seq("list", call.site, Items(listed))
    return stream_of(call.site, join_all(listed) or call.unknown(), "list", mapping.length)


@library.method("dict", "get", "pop", "setdefault", "__delitem__")
def get(call: Call) -> Value | None:
    mapping, key = _mapping(call), call.value(1)
    found, fallback = subscripts.entry(mapping, key), call.option(2, "default", None)
    certain = isinstance(key, Const) and (mapping.complete or (mapping.certain and key.value in mapping.fields))
    result = found or fallback if certain or found is None else join(found, fallback)
    if not certain and len(call.args) > 2:
        result = result.selected()
    if call.name == "setdefault":
        subscripts.put(call.flow, mapping, key, Arg(result))
    elif call.name != "get" and isinstance(key, Const):
        mapping.certain &= not call.flow.forks
        call.flow.heap.write(mapping, key.value, None)
    elif call.name != "get":
        mapping.certain = False
    key.trail.use(call.site, "key of a dict", call.args)
    return call.flow.observed(computed_from(result, key, *(() if found else (mapping,))), call.site)


@library.method("dict", "update")
def update(call: Call) -> Value:
    call.allow_hidden()
    mapping = _mapping(call)
    if call.partial:
        escapes.forget(call.flow, mapping, call.site, "an update that is out of view")
    if len(call.args) > 1:
        subscripts.update(call.flow, mapping, call.value(1), call.site)
    for key, arg in call.named().items():
        subscripts.put(call.flow, mapping, Const(key), arg)
    return Const(None)


@library.method("dict", "copy")
def copy_mapping(call: Call) -> Value:
    made = Dict(call.site)
    subscripts.update(call.flow, made, call.first, call.site)
    return made


@library.method("unknown", "index")
def index_in_unknown(call: Call) -> Value | None:
    return running(call, 0, part_of(call.first, "len({})", call.site)) if len(call.rest()) == 2 else None


@library.function("collections.defaultdict")
def default_dict(call: Call) -> Value | None:
    if len(call.args) != 1 or call.keywords:
        return None
    made = Dict(call.site)
    made.factory = call.first
    return made
