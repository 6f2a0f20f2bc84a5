"""A loss or a metric in a program: its row, its options, and how it was written."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

from onehot_lint.facts.measures import Clash, Harm, Row, Scale, Target
from onehot_lint.facts.shapes import difference
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import Const, is_none, text
from onehot_lint.values.trail import NO_TRAIL, Step

Style = Literal["string", "function", "call"]
"""A name in quotes, a function that is passed on, or a call of a class or of a function."""
_OF_SCORES = (Clash.NORMALISED_TWICE,)


@dataclass(frozen=True, eq=False, repr=False)
class Measure(Value):
    row: Row
    style: Style
    written: Arg
    """The string, the function or the call."""
    options: Mapping[str, Arg] = field(default_factory=dict)
    by_position: int = 0
    """How many of the options have no keyword."""
    trail: Step = NO_TRAIL
    complete: bool = True
    """False where it has options that are out of view."""
    editable: bool = True
    """False where it is not written in one place."""

    @property
    def name(self) -> str:
        return self.row.name

    @property
    def shown(self) -> str:
        """Its name as the user wrote it."""
        value = self.written.value
        return value.name.rpartition(".")[2] if isinstance(value, External) else text(value) or self.name

    @property
    def ignored(self) -> Value | None:
        """The label that it skips."""
        given = self.options.get(self.row.ignore_option or "")
        if given is not None:
            return None if is_none(given.value) else given.value
        if self.row.ignore_option and not self.complete:
            return Unknown(self.written.site)
        return None if self.row.ignores is None else Const(self.row.ignores)

    @property
    def count(self) -> Value | None:
        """How many classes or labels it was told that there are."""
        given = self.options.get(self.row.count_option or "")
        return None if given is None or is_none(given.value) else given.value

    def merge(self, other: Value) -> Value | None:
        if not isinstance(other, Measure) or self.signature() != other.signature():
            return None
        has_same_count = self.count is other.count or difference(self.count, other.count) == 0
        if self.written.site.node is other.written.site.node and has_same_count:
            return self
        options = dict(self.options)
        if not has_same_count:
            options[self.row.count_option or ""] = Arg(Unknown(self.written.site))
        is_complete = self.complete and self._settings == other._settings
        return replace(self, options=options, editable=False, complete=is_complete)

    @property
    def _settings(self) -> Hashable:
        return self.complete, frozenset((name, arg.value.signature()) for name, arg in self.options.items())

    def signature(self) -> Hashable:
        return self.row


@dataclass(frozen=True, eq=False, repr=False)
class Loss(Measure):
    takes: Scale | None = None
    """Known only for a cross-entropy."""
    library: str = ""
    tied: tuple[Arg, ...] = ()
    """For an objective: the metrics and other settings beside it that hold for only some tasks."""

    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return (f"{self.library}.loss",)

    @property
    def target(self) -> Target:
        return self.row.target

    def signature(self) -> Hashable:
        return self.row, self.takes

    def merge(self, other: Value) -> Value | None:
        if (
            not isinstance(other, Loss)
            or self.row is other.row
            or (self.library, self.takes) != (other.library, other.takes)
        ):
            return super().merge(other)
        harms = tuple(
            (each, self.row.harm[each]) for each in _OF_SCORES if each in self.row.harm.keys() & other.row.harm
        )
        if not harms or self.library != "torch" or self.row.logits_option or other.row.logits_option:
            return None
        written = Arg(Const("each loss that may be chosen"), self.written.site)
        return replace(
            self, row=_either(self.takes, harms), written=written, options={}, complete=False, editable=False
        )


@cache
def _either(takes: Scale | None, harms: tuple[tuple[Clash, Harm], ...]) -> Row:
    """What is left of two losses that a test chooses between: the scale of scores that both refuse."""
    return Row("one of several losses", takes=takes, harm=dict(harms), axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class Metric(Measure):
    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("metric",)

    @property
    def target(self) -> Target | None:
        """None for a metric that the analysis does not know."""
        return self.row.target if self.row.harm else None
