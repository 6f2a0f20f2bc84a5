"""`nn.Sequential`, however it is built and changed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.modules import PICKED_APART
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import Call
from onehot_lint.flow.statements import IN_PLACE
from onehot_lint.libraries.arrays.modules import MODULE
from onehot_lint.libraries.arrays.parts import some_part
from onehot_lint.libraries.arrays.support import plain
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torch.layers import Layer, apply
from onehot_lint.values.base import Arg, OneOf, Unknown, Value, current
from onehot_lint.values.containers import Dict, Items, Seq, Slice
from onehot_lint.values.objects import Instance, Stateful
from onehot_lint.values.scalars import integer, text

SEQUENTIAL = "torch.sequential"
_LAYERS = "<layers>"

library.base_kinds["torch.nn.Sequential"] = (SEQUENTIAL, MODULE)


class Entry(Stateful):
    """A layer's place in a `Sequential`."""

    has_identity = True

    def __init__(self, layer: Arg, name: str | None = None) -> None:
        self.layer, self.name = layer, name

    def signature(self) -> Hashable:
        return self.layer.value.signature()

    def parts(self) -> Iterable[Value]:
        return (self.layer.value,)

    def deep_copy(self, copied: Callable[[Value], Value]) -> Value:
        return Entry(Arg(copied(self.layer.value), self.layer.site), self.name)


def sequential_of(call: Call, entries: Items) -> Instance:
    named = {each.name: each.layer.value for each in entries.tail if isinstance(each, Entry) and each.name}
    return Instance(call.site, (SEQUENTIAL, MODULE), {_LAYERS: entries, **named})


def _listed(call: Call, args: list[Arg]) -> Items:
    call.allow_hidden()
    mapping = args[0].value if len(args) == 1 else None
    if isinstance(mapping, Dict) and mapping.complete:
        return Items([Entry(Arg(arg.value), str(name)) for name, arg in mapping.entries.items()])
    if call.partial or isinstance(mapping, Dict):
        return Items(rest=call.unknown("layers that are out of view"))
    return Items([Entry(arg) for arg in args])


def _spread_entry(call: Call, layer: Value) -> Entry:
    """A fix cannot reach the layers that come from a list, but it can reach a last one written after the list."""
    is_written = isinstance(layer, Layer) and call.site.has_only_keywords_after(layer.trail.site)
    return Entry(Arg(layer, layer.trail.site) if is_written else Arg(layer))


@library.function("torch.nn.Sequential")
def sequential(call: Call) -> Value:
    return sequential_of(call, _listed(call, call.rest()))


@library.spreader("torch.nn.Sequential")
def sequential_spread(call: Call) -> Value:
    *before, starred = call.rest()
    leading, spread = Items([Entry(arg) for arg in before]), call.items(starred.value)
    trailing = Items([_spread_entry(call, layer) for layer in spread.tail], spread.rest)
    return sequential_of(call, leading.plus(trailing))


@library.method(SEQUENTIAL, "__init__")
def initialise(call: Call) -> None:
    for key, value in sequential_of(call, _listed(call, call.rest(1))).fields.items():
        call.write(call.instance, str(key), value)


def _stored(call: Call) -> Items:
    entries = call.read(call.instance, _LAYERS)
    return entries if isinstance(entries, Items) else Items(rest=entries or call.unknown())


def _entries(call: Call) -> Items:
    """The layers as they are now: assigning an attribute replaces the layer of that name, or appends one."""
    fields, stored = call.instance.fields, _stored(call)
    entries, names = [], set()
    numbered = {name for name in fields if str(name).isdecimal()}
    for position, entry in enumerate(stored.tail):
        if isinstance(entry, Entry) and entry.name is None and stored.rest is None and str(position) in numbered:
            entry = Entry(entry.layer, str(position))
        if not isinstance(entry, Entry):
            entries.append(Entry(Arg(call.unknown("layers that differ between branches"))))
            continue
        layer = current(fields.get(entry.name, entry.layer.value))
        entries.append(entry if layer is entry.layer.value else Entry(Arg(layer), entry.name))
        names.add(entry.name)
    if numbered - names and stored.rest is not None:
        return Items(rest=Unknown(call.site, "a layer that was replaced by its number"))
    for name, layer in fields.items():
        if not str(name).isidentifier() and name not in numbered:
            continue
        # A subclass keeps its settings in attributes too, but what is assigned to a plain Sequential is a layer.
        may_be_layer = call.instance.cls is None and isinstance(layer, Unknown | OneOf) and name != "training"
        if name not in names and (isinstance(layer, Layer) or MODULE in layer.kinds or may_be_layer):
            entries.append(Entry(Arg(layer), str(name)))
    return Items(entries, stored.rest)


@library.method(SEQUENTIAL, "forward")
def forward(call: Call) -> Value:
    entries = _entries(call)
    value = call.value(1, "input")
    if entries.rest is not None:
        value = _through_blocks(call, entries.rest, value) or call.unknown("layers that are out of view")
    for entry in entries.tail:
        assert isinstance(entry, Entry)
        given, layer = value, entry.layer.value
        if isinstance(layer, Layer):
            value = apply(call, layer, Arg(given), entry.layer.site)
            given.trail.use(call.site, layer.name)
        else:
            value = call.invoke(layer, given)
    return value


def _through_blocks(call: Call, block: Value, given: Value) -> Array | None:
    """A batch of sequences is still one after any number of blocks that each give one back."""
    if not isinstance(given, Array) or given.rank != 3 or not (isinstance(block, Layer) or MODULE in block.kinds):
        return None
    with call.flow.repeatedly():
        made = call.invoke(block, given)
    if not isinstance(made, Array) or made.rank != 3:
        return None
    return plain(call, made, shape=made.shape.merge(given.shape))


@library.method(SEQUENTIAL, "append", "add_module", "register_module")
def append(call: Call) -> Value:
    name = text(call.value(1, "name")) if call.name != "append" else None
    layer = call.value(1 if call.name == "append" else 2, "module")
    if name is None or (name not in call.instance.fields and not name.isdecimal()):
        call.write(call.instance, _LAYERS, _entries(call).plus(Items([Entry(Arg(layer), name)])))
    if name is not None:
        call.write(call.instance, name, layer)
    return call.first


@library.method(SEQUENTIAL, "extend")
def extend(call: Call) -> Value:
    layers = call.items(call.value(1, "sequential"))
    if layers.rest is not None:
        return rearrange(call)
    call.write(call.instance, _LAYERS, _entries(call).plus(Items([Entry(Arg(layer)) for layer in layers.tail])))
    return call.first


@library.method(SEQUENTIAL, "children", "__iter__")
def children(call: Call) -> Value:
    call.first.trail.use(call.site, PICKED_APART)
    entries = _entries(call)
    layers = [layer for entry in entries.tail for layer in entry.parts()]
    return Seq("list", call.site, Items(layers, entries.rest and some_part(call)))


@library.method(SEQUENTIAL, "__getitem__")
def get(call: Call) -> Value | None:
    index, entries = call.value(1), _entries(call)
    if isinstance(index, Slice) or (integer(index) or 0) < 0:
        call.first.trail.use(call.site, PICKED_APART)
    found = call.flow.item(Seq("list", call.site, entries), index, call.site)
    if isinstance(index, Slice) and isinstance(found, Seq):
        return sequential_of(call, found.items)
    return found.layer.value if isinstance(found, Entry) else some_part(call)


@library.method(SEQUENTIAL, "__setitem__")
def put(call: Call) -> Value:
    entries, position = _entries(call), integer(call.value(1))
    tail = list(entries.tail)
    if position is None or not -len(tail) <= position < (0 if entries.rest else len(tail)):
        return rearrange(call)
    old, layer = tail[position], call.value(2)
    assert isinstance(old, Entry)
    tail[position] = Entry(Arg(layer), old.name)
    call.first.trail.use(call.site, PICKED_APART)
    call.write(call.instance, _LAYERS, Items(tail, entries.rest))
    if old.name:
        call.write(call.instance, old.name, layer)
    return call.first


@library.method(SEQUENTIAL, "__delitem__", "__delattr__", "pop", "insert", IN_PLACE, REWIRE)
def rearrange(call: Call) -> Value:
    call.ignore_others()
    unknown = call.unknown("layers that were rearranged")
    for name, layer in list(call.instance.fields.items()):
        if isinstance(layer, Layer) or MODULE in layer.kinds:
            call.write(call.instance, str(name), unknown)
    call.write(call.instance, _LAYERS, Items(rest=unknown))
    return unknown
