"""Lists, tuples, sets, iterators and dicts."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from typing import TypeVar

from onehot_lint.values.base import MAX_MEMBERS, Arg, Unknown, Value, current, join, join_all, joined_trail
from onehot_lint.values.scalars import Const, integer
from onehot_lint.values.softness import is_every_line
from onehot_lint.values.trail import NOWHERE, Mutable, Site, Step, now

ITEMS = "<items>"
OTHER_KEYS = ("<other keys>",)
OTHER_VALUES = ("<other values>",)
MAX_ITEMS = 300
MAX_JOIN_DEPTH = 4
MAX_SETTINGS = 100
Record = TypeVar("Record", bound=Mutable)


class OtherKey(Unknown):
    """A key that is none of those a dict is known to have, such as the name of one of a tokenizer's fields."""

    def merge(self, other: Value) -> Value | None:
        return self if isinstance(other, OtherKey) else None


class Items(Value):
    """The contents of a sequence: any number of values like `rest`, then exactly those of `tail`."""

    def __init__(self, tail: Sequence[Value] = (), rest: Value | None = None, length: Value | None = None) -> None:
        self.literal = False
        """Every value that `rest` stands for was written out and does occur, as in `[0] * 50 + [1] * 50`."""
        if len(tail) > MAX_ITEMS:
            self.literal = rest is None
            length = Const(len(tail)) if rest is None else None
            tail, rest = (), join_all([*tail, *([rest] if rest else [])])
        self.tail, self.rest, self.length = tuple(tail), rest, length

    @property
    def size(self) -> Value | None:
        return Const(len(self.tail)) if self.rest is None else self.length

    @property
    def are_each_wanted(self) -> bool:
        """Each matters by itself, though they may be many: settings that a loop copies to the options one by one."""
        parts = (part for item in self.tail[:1] for part in item.parts())
        return len(self.tail) <= MAX_SETTINGS and any(part.trail.site.frame.parsed.is_settings for part in parts)

    @property
    def rest_on_every_pass(self) -> bool:
        """What is known of them holds only for a loop that runs to its end."""
        return self.rest is not None and is_every_line(self.rest)

    def cut_short(self) -> Items:
        return Items(self.tail, self.rest and self.rest.selected())

    def element(self) -> Value | None:
        return join_all(map(current, self.parts()))

    def parts(self) -> Iterable[Value]:
        return self.tail if self.rest is None else (self.rest, *self.tail)

    def plus(self, other: Items) -> Items:
        if other.rest is None:
            both = Items(self.tail + other.tail, self.rest)
        else:
            both = Items(other.tail, join_all([*self.parts(), other.rest]))
        both.literal = all(each.literal or each.rest is None for each in (self, other))
        return both

    def merge(self, other: Value) -> Value | None:
        if not isinstance(other, Items):
            return None
        if len(self.tail) != len(other.tail):
            return Items(rest=join_all(dict.fromkeys([*self.parts(), *other.parts()])))
        rest = join_all(each for each in (self.rest, other.rest) if each is not None)
        tail = [join(*pair) for pair in zip(self.tail, other.tail, strict=True)]
        return Items(tail, rest, self.length if self.length is other.length else None)

    def signature(self) -> Hashable:
        return len(self.tail), self.rest is None, self.rest and self.rest.signature()

    def selected(self) -> Value:
        return Items([item.selected() for item in self.tail], self.rest and self.rest.selected())


class Container(Value, Mutable):
    read_at = 0
    _joins_under_way = 0

    def __init__(self, site: Site) -> None:
        Mutable.__init__(self)
        self.trail = Step(site)

    def merge(self, other: Value) -> Value | None:
        if other.kinds != self.kinds and not (isinstance(self, Seq) and isinstance(other, Seq)):
            return None
        if Container._joins_under_way >= MAX_JOIN_DEPTH:
            return None
        Container._joins_under_way += 1
        try:
            merged = self._merge(other)
        finally:
            Container._joins_under_way -= 1
        assert isinstance(other, Container)
        merged.trail = joined_trail(self, other)
        merged.stands_for = [*(self.stands_for or [self]), *(other.stands_for or [other])][-MAX_MEMBERS:]
        return merged

    def _merge(self, other: Value) -> Container:
        raise NotImplementedError


class Seq(Container):
    """A list, tuple, set or iterator. For a display, `sites` says where each item was written."""

    is_bucket = False
    """It stands for each of the lists that a computed key picks from, so each has only some of its items."""

    def __init__(self, kind: str, site: Site, items: Items, sites: Sequence[Site] = ()) -> None:
        super().__init__(site)
        self.kinds = (kind, "sequence")
        self.fields[ITEMS] = items
        self.sites = sites

    @property
    def items(self) -> Items:
        self.read_at = now()
        return self.peek()

    def peek(self) -> Items:
        """The items, for a change that does not depend on them."""
        items = self.fields[ITEMS]
        return items if isinstance(items, Items) else Items(rest=items)

    @property
    def exact(self) -> list[Value] | None:
        items = self.items
        return [current(item) for item in items.tail] if items.rest is None else None

    @property
    def args(self) -> list[Arg] | None:
        values = self.exact
        if values is None:
            return None
        sites = self.sites if len(self.sites) == len(values) and not self.history else [NOWHERE] * len(values)
        return [Arg(*pair) for pair in zip(values, sites, strict=True)]

    def element(self, site: Site) -> Value:
        return self.items.element() or Unknown(site, "an empty sequence")

    def _merge(self, other: Value) -> Container:
        assert isinstance(other, Seq)
        items = self.items.merge(other.items)
        assert isinstance(items, Items)
        same_display = [site.node for site in self.sites] == [site.node for site in other.sites]
        return Seq(self.kinds[0], self.trail.site, items, self.sites if same_display else ())

    def signature(self) -> Hashable:
        items = self.peek()
        return len(items.tail), items.rest is None

    def selected(self) -> Value:
        if self.kinds[0] != "tuple":
            return self
        items = self.peek().selected()
        assert isinstance(items, Items)
        return Seq("tuple", self.trail.site, items, self.sites)

    def renewed(self) -> Value:
        if type(self) is not Seq or self.kinds[0] != "tuple" or (parts := self.peek()).rest is not None:
            return self
        fresh = tuple(part.renewed() for part in parts.tail)
        return self if fresh == parts.tail else Seq("tuple", self.trail.site, Items(fresh), self.sites)

    def parts(self) -> Iterable[Value]:
        return self.peek().parts()


class Generator(Seq):
    """Its code is followed when it is made, but runs later, when the variables that it reads may hold other values."""

    def __init__(self, site: Site, items: Items, variables: Sequence[tuple[Mutable, str]]) -> None:
        super().__init__("iterator", site, items)
        self._seen = [(scope, name, scope.fields[name]) for scope, name in variables]

    def peek(self) -> Items:
        rebound = [held.trail for scope, name, then in self._seen if (held := scope.fields.get(name, then)) is not then]
        if not rebound:
            return super().peek()
        return Items(rest=Unknown(self.trail.site, "a generator whose variables have changed", tuple(rebound), True))


class Dict(Container):
    """Constant keys are cells. All other keys share the two cells `OTHER_KEYS` and `OTHER_VALUES`."""

    kinds = ("dict",)
    is_batch = False
    """It stands for each of the objects that a loader makes, so no pass of a loop finds what another stored."""

    def __init__(self, site: Site, entries: dict[Hashable, Arg] | None = None) -> None:
        super().__init__(site)
        self.sites = {key: arg.site for key, arg in (entries or {}).items()}
        self.fields.update({key: arg.value for key, arg in (entries or {}).items()})
        self.certain = True
        """False once a branch has added or removed a key."""
        self.gathered = False
        """It is the `**kwargs` of the call on its trail."""
        self.length: Value | None = None
        self.factory: Value | None = None
        """For a `defaultdict`."""

    @property
    def entries(self) -> dict[Hashable, Arg]:
        self.read_at = now()
        others = (OTHER_KEYS, OTHER_VALUES)
        cells = self.fields.items()
        return {key: Arg(current(value), self.sites.get(key, NOWHERE)) for key, value in cells if key not in others}

    @property
    def complete(self) -> bool:
        return self.certain and OTHER_VALUES not in self.fields

    @property
    def is_passed_around(self) -> bool:
        """Settings are handed to every logger and builder."""
        return self.trail.site.frame.parsed.is_settings

    def renewed(self) -> Value:
        return twin(self) if self.is_batch else self

    def _merge(self, other: Value) -> Container:
        assert isinstance(other, Dict)
        merged = Dict(self.trail.site)
        for key in {**self.fields, **other.fields}:
            values = [each.fields[key] for each in (self, other) if key in each.fields]
            merged.fields[key] = join(values[0], values[-1])
        merged.sites = {
            key: site for key, site in self.sites.items() if other.sites.get(key, NOWHERE).node is site.node
        }
        merged.certain = self.certain and other.certain and self.fields.keys() == other.fields.keys()
        return merged

    def signature(self) -> Hashable:
        return Dict

    def parts(self) -> Iterable[Value]:
        return self.fields.values()


def twin(record: Record) -> Record:
    """Another object with the same entries."""
    made = copy(record)
    Mutable.__init__(made)
    made.fields.update(record.fields)
    made.stands_for = ()
    return made


def tuple_of(site: Site, *values: Value) -> Seq:
    return Seq("tuple", site, Items(values))


def stream_of(site: Site, element: Value, kind: str = "iterator", length: Value | None = None) -> Seq:
    return Seq(kind, site, Items(rest=element, length=length))


def unpacked(value: Value | None) -> list[Value] | None:
    return value.exact if isinstance(value, Seq) else None


class Slice(Value):
    def __init__(self, lower: Value | None = None, upper: Value | None = None, step: Value | None = None) -> None:
        self.lower, self.upper, self.step = lower, upper, step

    def parts(self) -> Iterable[Value]:
        return filter(None, (self.lower, self.upper, self.step))

    @property
    def whole(self) -> bool:
        return self.lower is None and self.upper is None and self.step is None

    @property
    def known(self) -> slice | None:
        ends = [end and integer(end) for end in (self.lower, self.upper, self.step)]
        given = (self.lower, self.upper, self.step)
        if ends[2] == 0 or any(end is None and value is not None for end, value in zip(ends, given, strict=True)):
            return None
        return slice(*ends)
