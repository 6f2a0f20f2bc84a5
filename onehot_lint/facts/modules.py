"""What the PyTorch models report beside the losses."""

from __future__ import annotations

from dataclasses import dataclass

from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.events import Event
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Instance

LAST_STEP = "an output for the last step"
PICKED_APART = "its layers are picked by position"
"""The action of a use of a `Sequential` that depends on how many layers it has."""


@dataclass(eq=False, repr=False)
class ModuleRan(Event):
    """A module made or returned the output of an activation."""

    module: Instance
    scores: Scores
    has_unseen_users: bool
    """It is defined or built in another file, beside public functions or methods that this program has not run."""


@dataclass(eq=False, repr=False)
class HeadApplied(Event):
    """A layer that sets the number of outputs ran. The site is its call, or its place in a `Sequential`."""

    scores: Scores
    listed: bool


@dataclass(eq=False, repr=False)
class LossComputed(Event):
    loss: Value


@dataclass(eq=False, repr=False)
class Backpropagated(Event):
    loss: Value


@dataclass(eq=False, repr=False)
class PrecisionChanged(Event):
    """Some weights may not be float32."""


@dataclass(eq=False, repr=False)
class Traced(Event):
    """A function was called for compiling, so it cannot read the values of these arguments."""

    arguments: list[Value]
    compiler: str
