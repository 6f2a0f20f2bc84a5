"""What is known of a notebook beside its code: how its cells last ran, and which of them cannot run twice."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from onehot_lint.facts.events import Encoded
from onehot_lint.values.base import Value
from onehot_lint.values.trail import Site

if TYPE_CHECKING:
    from onehot_lint.facts.program import Program


class Overwrite(NamedTuple):
    """A statement at the top of a cell replaces a value of another cell by its encoding, or adds a number to it."""

    statement: Site
    target: Site
    before: Value
    after: Value
    encoding: Encoded | None
    shift: int
    made_at: Site
    """Where another cell made the value."""
    repeats: Overwrite | None
    """In a kernel: the earlier run of this statement, whose result it was given."""


class Sighting(NamedTuple):
    """What a saved output shows of a value, whatever the code says of it."""

    site: Site
    value: Value
    shape: tuple[int, ...] | None
    low: int | None


class LabelError(NamedTuple):
    """A saved error that is in the table of messages."""

    codes: tuple[str, ...]
    shape: tuple[int, ...]
    """The first that it mentions."""
    has_negative: bool
    """It is about a label of -1."""
    example: str
    """The table's wording of it, which holds nothing of the user's output."""


@dataclass
class Notebook:
    path: str
    counts: Mapping[int, int]
    """By the number of each cell that has run."""
    finished: frozenset[int]
    """The cells that have outputs, and no error among them."""
    errors: Mapping[int, LabelError]
    in_saved_order: Callable[[], Program | None] = lambda: None
    """None unless the counts give another order than the document's."""
    overwrites: list[Overwrite] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    ends: dict[int, Site] = field(default_factory=dict)
    """Of each cell."""

    def cell_of(self, site: Site) -> int:
        """The cell whose run led to a site. 0 for the top level of another file."""
        top = site.outermost.frame.parsed.cell
        return (top.number or 0) if top.path == self.path else 0

    def has_lost_run(self, after: int, before: int) -> bool:
        """Whether some run between two counts has left no cell: it was of one that ran again, or was deleted."""
        return len({count for count in self.counts.values() if after < count < before}) < before - after - 1
