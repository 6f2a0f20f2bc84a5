"""A loss whose scores come from whichever of several models a test chose. Each model is a real run."""

from __future__ import annotations

from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.events import LossApplied
from onehot_lint.values.base import Arg, Value, members, replace


def for_each_model(use: LossApplied) -> list[LossApplied]:
    """Only where they end in different activations, and no further test stands between them and the loss."""
    joined = use.scores
    if not joined.trail.either or joined.activation or use.context.guarded or use.role != "call":
        return [use]
    outputs = [each for each in members(joined) if not each.trail.either]
    models = {each.model for each in outputs if isinstance(each, Scores) and each.activation and each.head}
    if None in models or len(models) != len(outputs):
        return [use]
    return [replace(use, output=Arg(_with_shared_shape(each, joined), use.output.site)) for each in outputs]


def _with_shared_shape(output: Value, joined: Scores) -> Value:
    """The test may also have chosen the data, so widths count only where they agree."""
    assert isinstance(output, Scores)
    return replace(output, shape=joined.shape, class_axis=joined.class_axis)
