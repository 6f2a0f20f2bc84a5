"""Constants, and numbers or strings of which only a range or a set of choices is known."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from onehot_lint.values.base import Unknown, Value, join, joined_trail, replace
from onehot_lint.values.trail import NO_TRAIL, NOWHERE, Basis, Site, Step

MAX_CHOICES = 256


class Const(Value):
    def __init__(self, value: Hashable, site: Site = NOWHERE) -> None:
        self.value = value
        if site is not NOWHERE:
            self.trail = Step(site)
        if type(value) is str:
            self.kinds = ("str",)

    def merge(self, other: Value) -> Value | None:
        if isinstance(other, Const) and self.signature() == other.signature():
            same = Const(self.value)
            same.trail = self.trail if _is_same_literal(self.trail, other.trail) else joined_trail(self, other)
            return same
        if self.value is None:
            return other if isinstance(other, Unknown | Maybe) else Maybe(other)
        own = as_scalar(self)
        return own and own.merge(other)

    def signature(self) -> Hashable:
        return type(self.value), self.value


def _is_same_literal(one: Step, other: Step) -> bool:
    return one.site.node is other.site.node and one.basis >= other.basis


class Maybe(Value):
    """None or a value. Code that goes on to use it has the value, or it would have crashed."""

    def __init__(self, value: Value) -> None:
        self.value = value

    def merge(self, other: Value) -> Value | None:
        if is_none(other):
            return self
        joined = join(self.value, other.value if isinstance(other, Maybe) else other)
        return joined if isinstance(joined, Unknown) else Maybe(joined)

    def signature(self) -> Hashable:
        return Maybe, self.value.signature()

    def parts(self) -> Iterable[Value]:
        return (self.value,)


@dataclass(frozen=True, eq=False, repr=False)
class Scalar(Value):
    type: type
    low: float | None = None
    high: float | None = None
    choices: frozenset[Hashable] | None = None
    exact: bool = False
    """The ends of the range and all the choices do occur. Otherwise they are only bounds."""
    below: Value | None = None
    """The `n` of the `range(n)` that it runs through."""
    trail: Step = NO_TRAIL

    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return (self.type.__name__,) if self.type in (str, bool) else ()

    def merge(self, other: Value) -> Value | None:
        that = as_scalar(other)
        if that is None or (self.type is str) != (that.type is str):
            return None
        choices = self.choices | that.choices if self.choices and that.choices else None
        return Scalar(
            self.type if self.type is that.type else float if float in (self.type, that.type) else int,
            None if self.low is None or that.low is None else min(self.low, that.low),
            None if self.high is None or that.high is None else max(self.high, that.high),
            choices if choices and len(choices) <= MAX_CHOICES else None,
            self.exact and that.exact,
            self.below if self.below is that.below else None,
            joined_trail(self, other),
        )

    def signature(self) -> Hashable:
        return self.type, self.low, self.high, self.choices

    def runs_through_file(self) -> bool:
        return self.exact and self.below is not None and self.below.trail.basis is Basis.READ

    def selected(self) -> Value:
        return replace(self, exact=False)


def as_scalar(value: Value) -> Scalar | None:
    if isinstance(value, Scalar):
        return value
    if not isinstance(value, Const) or not isinstance(value.value, str | int | float):
        return None
    end = None if isinstance(value.value, str) else value.value
    return Scalar(type(value.value), end, end, frozenset({value.value}), True, None, value.trail)


def is_catch_all(last: Value, others: Iterable[Value]) -> bool:
    """Whether the last of some choices stands apart, as -1 does after 0, 1 and 2, but not after 1 and 0."""
    number, ids = integer(last), [each for each in map(integer, others) if each is not None]
    if number is None or len(ids) < 2 or min(ids) != 0:
        return False
    return number > max(ids) + 1 or (number < 0 and number != -max(ids))


def present(value: Value) -> Value:
    return value.value if type(value) is Maybe else value


def is_none(value: Value) -> bool:
    return isinstance(value, Const) and value.value is None


def integer(value: Value | None) -> int | None:
    return value.value if isinstance(value, Const) and type(value.value) is int else None


def text(value: Value | None) -> str | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def flag(value: Value) -> bool | None:
    return bool(value.value) if isinstance(value, Const) else None
