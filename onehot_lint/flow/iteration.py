"""What iterating over a value gives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onehot_lint.values.base import Arg, OneOf, Unknown, Value, join_all, part_of
from onehot_lint.values.containers import MAX_ITEMS, OTHER_KEYS, Dict, Items, Seq
from onehot_lint.values.objects import Class, Instance
from onehot_lint.values.scalars import Const, Scalar, present
from onehot_lint.values.softness import computed_from, is_read, resting_on
from onehot_lint.values.trail import Site, Step

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter


def iterate(flow: Interpreter, value: Value, site: Site) -> Items:
    value = present(value)
    if isinstance(value, Seq):
        return resting_on(value.items, value.trail.basis)
    if isinstance(value, Dict):
        keys = [computed_from(Const(key, site), value) for key in value.entries]
        if value.complete:
            return Items(keys)
        return Items(rest=join_all([*keys, value.fields.get(OTHER_KEYS) or Unknown(site)]), length=value.length)
    if isinstance(value, Const) and isinstance(value.value, str) and len(value.value) <= MAX_ITEMS:
        return Items([Const(character, site) for character in value.value])
    if isinstance(value, Class) and value.members is not None:
        return Items(value.members)
    if isinstance(value, OneOf):
        joined = join_all(iterate(flow, option, site) for option in value.options)
        assert isinstance(joined, Items)
        return joined
    if isinstance(value, Instance) and (own := _of_instance(flow, value, site)):
        return own
    produced = None if type(value) is Unknown else flow.special(value, "__iter__", site, [Arg(value)])
    if isinstance(produced, Seq):
        if not isinstance(value, Instance):
            value.trail.use(site, "__iter__", (Arg(value),))
        return produced.items
    value.trail.use(site, "__iter__", (Arg(value),))
    return Items(rest=part_of(value, "each item", site))


def _of_instance(flow: Interpreter, instance: Instance, site: Site) -> Items | None:
    if instance.cls and instance.cls.record_fields and not instance.defines("__iter__"):
        return Items([instance.get(name) or Unknown(site) for name in instance.cls.record_fields])
    with flow.repeatedly():
        if instance.defines("__next__"):
            return Items(rest=flow.special(instance, "__next__", site, [Arg(instance)]))
        if instance.defines("__getitem__") and not instance.defines("__iter__"):
            return Items(rest=flow.item(instance, Scalar(int, 0, trail=Step(site)), site))
    return None


def unpack(flow: Interpreter, value: Arg, count: int, star: int | None, site: Site) -> list[Arg]:
    """Spread a value over `count` targets, of which the one at `star` takes a list."""
    whole = present(value.value)
    if isinstance(whole, Unknown) and star is None:
        whole.trail.use(site, "__iter__", (value,))
        return [Arg(part_of(whole, f"{{}}[{position}]", site)) for position in range(count)]
    if isinstance(whole, Seq) and star is None and (args := whole.args) and len(args) == count:
        return args
    items = iterate(flow, whole, site)
    tail = items.tail
    if items.rest is None and star is None and len(tail) == count:
        return [Arg(each) for each in tail]
    if items.rest is None and star is not None and len(tail) >= count - 1:
        end = len(tail) - (count - star - 1)
        return [*map(Arg, tail[:star]), Arg(Seq("list", site, Items(tail[star:end]))), *map(Arg, tail[end:])]
    element = items.element() if items.rest is not None else None
    if element is None or isinstance(element, Unknown):
        for part in items.parts():
            part.trail.use(site, "__iter__", (value,))
        return [Arg(Unknown(site, "", (element.trail if element else whole.trail,))) for _ in range(count)]
    # The ends of a whole's range need not occur under each of the names.
    if count > 1 and (whole.is_exact or (star is not None and is_read(element))):
        element = element.selected()
    return [Arg(Seq("list", site, Items(rest=element)) if n == star else element) for n in range(count)]
