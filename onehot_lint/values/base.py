"""The root of all values, the unknown one, and how two values join."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from onehot_lint.values.trail import NO_TRAIL, NOWHERE, Recipe, Site, Step, Truthy

REVISED = "<revised>"
MAX_ALTERNATIVES = 6
MAX_MEMBERS = 24
DISAGREEMENT = "branches that disagree"


class Value(Truthy):
    kinds: tuple[str, ...] = ()
    """The library tables that hold its methods, most specific first."""
    trail: Step = NO_TRAIL
    is_unique = False
    """A copy of it would be another thing."""
    has_identity = False
    """Two of them join as alternatives, not field by field."""
    is_deferred = False
    has_parts = False
    may_hold_code = False
    truth: bool | None = None
    """For a library's value: how it tests."""

    def __init_subclass__(cls) -> None:
        cls.has_parts = cls.parts is not Value.parts
        cls.may_hold_code = cls.has_parts or cls.has_identity

    @property
    def soft(self) -> bool:
        """It rests on a default of any kind, so a fix must not copy it. `softness.is_soft` tells the kinds apart."""
        return bool(self.trail.basis)

    def merge(self, other: Value) -> Value | None:
        """What both have in common, or None to leave that to `other` and then to `join`."""
        return None

    def signature(self) -> Hashable:
        """Equal for values that hold the same facts, whatever their trails."""
        return id(self)

    @property
    def is_passed_around(self) -> bool:
        """Code out of view is taken to change it only in a call that is made for its effect."""
        return False

    @property
    def is_exact(self) -> bool:
        """It has a range whose ends do occur."""
        return self.__dict__.get("exact") is True

    def contains(self, constant: Hashable) -> bool | None:
        return None

    def runs_through_file(self) -> bool:
        """Whether it stands for each line of a file, cell of a column or entry of a folder, in turn."""
        return False

    def may_have_lost_a_class(self) -> bool:
        """Whether it was tested before some rows were dropped, as in `df[df.kind != "other"]`."""
        return False

    def selected(self) -> Value:
        """What is left to know once a test on the data has kept only some of these values."""
        return self

    def sliced(self) -> Value:
        """What is left to know of a list's items in a slice of it."""
        return self.selected()

    def renewed(self) -> Value:
        """What the next pass of a loop gets, if this stands for each item."""
        return self

    def parts(self) -> Iterable[Value]:
        """The values that reading this one reads too."""
        return ()

    def grounds(self) -> Iterable[Value | None]:
        """The values that its facts are made of."""
        return self.parts()


class Unknown(Value):
    """Nothing but an identity. The note on its trail says why."""

    kinds = ("unknown",)

    def __init__(self, site: Site, why: str = "", parents: tuple[Step, ...] = (), passes: bool = False) -> None:
        self.trail = Step(site, why, parents, passes)
        if why:
            self.trail.lost = True

    def signature(self) -> Hashable:
        return None


class OneOf(Value):
    """One of a few objects or functions, as after `model = A() if flag else B()`."""

    has_identity = True

    def __init__(self, options: tuple[Value, ...]) -> None:
        self.options = options

    def signature(self) -> Hashable:
        return frozenset(option.signature() for option in self.options)

    def parts(self) -> Iterable[Value]:
        return self.options


class Arg(NamedTuple):
    """A value with the place where it was written, which is what a fix edits."""

    value: Value
    site: Site = NOWHERE

    @property
    def written(self) -> bool:
        return self.site is not NOWHERE


def current(value: Value) -> Value:
    """What a value has become through changes in place, such as `y -= 1`."""
    while (memory := value.trail.memory) is not None:
        latest = memory.fields.get(REVISED, value)
        if latest is value or latest.trail.memory is memory:
            return latest
        value = latest
    return value


def joined_trail(first: Value, second: Value, note: str = "") -> Step:
    if first.trail is second.trail and first.trail is not NO_TRAIL and not note:
        return first.trail
    site = second.trail.site if second.trail.site is not NOWHERE else first.trail.site
    step = Step(Site(site.node, site.frame) if site is not NOWHERE else site, note, (first.trail, second.trail), True)
    step.lost, step.either = note == DISAGREEMENT, (first, second)
    return step


def join(first: Value, second: Value) -> Value:
    if first is second:
        return first
    merged = first.merge(second) or second.merge(first)
    if merged is not None:
        if merged.trail.either and merged.trail.joined is None:
            merged.trail.stand_for(merged)
        return merged
    options = tuple(dict.fromkeys(each for value in (first, second) for each in alternatives(value)))
    if all(option.has_identity for option in options) and len(options) <= MAX_ALTERNATIVES:
        return OneOf(options)
    unknown = Unknown(NOWHERE)
    either_unknown = isinstance(first, Unknown) or isinstance(second, Unknown)
    unknown.trail = joined_trail(first, second, "" if either_unknown else DISAGREEMENT)
    return unknown


def join_all(values: Iterable[Value]) -> Value | None:
    joined = None
    for value in values:
        joined = value if joined is None else join(joined, value)
    return joined


def members(value: Value) -> list[Value]:
    """The values that a join stands for, at any depth."""
    found = list(value.trail.either)
    for each in found:
        if len(found) < MAX_MEMBERS:
            found += each.trail.either
    return found


def alternatives(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, OneOf) else (value,)


def part_of(whole: Value, template: str, site: Site, passes: bool = False) -> Value:
    """An unknown part of a value, such as `{}.size`: the same one each time it is asked for."""
    fields = whole.trail.remembered().fields
    part = fields.get(template)
    if part is None:
        part = fields[template] = Unknown(site, "", (whole.trail,), passes)
        part.trail.recipe = Recipe(template, whole)
    return current(part)


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(fact, /, **changes):
        """`dataclasses.replace` at a tenth of the cost, for facts whose fields need no checking."""
        changed = object.__new__(type(fact))
        changed.__dict__.update(fact.__dict__, **changes)
        return changed
