"""The circumstances in which something happens."""

from __future__ import annotations

from typing import NamedTuple


class Context(NamedTuple):
    caught: bool = False
    """If it raises, a handler here or in a caller may swallow the error."""
    expected: bool = False
    """It is caught, and the program evidently reckons with this very failure."""
    soft: bool = False
    """A soft fact decided that it runs, or the default run skips it. Its values have their own softness."""
    guarded: bool = False
    """A test that could not be decided may skip it."""
    aside: bool = False
    """The default run skips it."""
    selective: bool = False
    """An undecided guard chooses how its operand is consumed, and so may stand for the operand's form."""
    chosen_at: float = 0
    """If it is selective: when the last of its guards was tested."""


PLAINLY = Context()
