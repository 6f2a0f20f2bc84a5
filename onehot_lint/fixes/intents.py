"""The edits that a plan is made of. `render` works out the text."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

from onehot_lint.fixes.templates import Text
from onehot_lint.values.base import Arg
from onehot_lint.values.trail import Site

T = TypeVar("T")


class NoFixError(Exception):
    """The source does not hold what this fix needs."""


def need(value: T | None) -> T:
    """A fact without which a fix is not offered."""
    if value is None or value is False or value == "":
        raise NoFixError
    return value


def need_a(kind: type[T], value: object) -> T:
    if not isinstance(value, kind):
        raise NoFixError
    return value


class Replace(NamedTuple):
    site: Site
    text: Text


class Wrap(NamedTuple):
    """Make an expression the subject of a text, with the parentheses that both need."""

    site: Site
    text: Text


class Unwrap(NamedTuple):
    """Replace a call by one of its arguments. What that leaves without effect goes too."""

    site: Site
    kept: Site


class Exchange(NamedTuple):
    """Write two expressions each in the other's place."""

    site: Site
    other: Site


class Rename(NamedTuple):
    """Use another function, class or method of the same owner. The site is the name, or a call of it."""

    site: Site
    name: str


class SetArgument(NamedTuple):
    site: Site
    keyword: str
    text: Text


class Remove(NamedTuple):
    """Remove an argument or an item of a list."""

    site: Site


class ReplaceAssignment(NamedTuple):
    """Replace the whole assignment whose value this is. Empty text removes it."""

    site: Site
    text: Text


class Discard(NamedTuple):
    """Remove the assignment whose value this is, if the other edits take away the last mention of its target."""

    site: Site


class Assign(NamedTuple):
    """Give a target to an expression that stands as a statement."""

    site: Site
    target: Text


class InsertBefore(NamedTuple):
    """Add a statement before the one that holds the site."""

    site: Site
    text: Text


class Guard(NamedTuple):
    """Put a simple statement under an `if`."""

    site: Site
    test: Text


class Move(NamedTuple):
    """Take a cell's statement to the end of another cell, with all before it or else with all after it."""

    site: Site
    to: Site
    with_earlier: bool


def set_argument(call: Site, keyword: str, given: Arg | None, text: Text) -> Replace | SetArgument:
    """In the place of the one that is given, which may come by position."""
    return Replace(given.site, text) if given else SetArgument(call, keyword, text)


Intent = (
    Replace
    | Wrap
    | Unwrap
    | Exchange
    | Rename
    | SetArgument
    | Remove
    | ReplaceAssignment
    | Discard
    | Assign
    | InsertBefore
    | Guard
    | Move
)
