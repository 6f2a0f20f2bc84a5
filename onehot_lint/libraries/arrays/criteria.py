"""The loss classes and the dense heads of the libraries that are built on PyTorch."""

from __future__ import annotations

from onehot_lint.facts.arrays import Head, Scores
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.measures import Row, Scale
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.measuring import as_called, options_of
from onehot_lint.libraries.arrays.modules import is_evaluating
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.trail import Site, Step


def criterion(call: Call, row: Row, takes: Scale | None, start: int = 0, path: str = "") -> Loss:
    """It is called, moved and fixed as PyTorch's own are."""
    made = as_called(Loss, call, row, start, options_of(call, row, start), path)
    return replace(made, takes=takes, library="torch")


class PixelHead(Value):
    """The last convolution of a ready-made network, which gives logits for each pixel or voxel."""

    def __init__(self, site: Site, width: Arg, axes: int) -> None:
        self.trail, self.width, self.axes = Step(site), width, axes

    def logits(self, call: Call) -> Scores:
        given, site, width = as_array(call, call.value(1, "x")), self.trail.site, self.width
        shape, step = Shape((None, width.value, *[None] * self.axes)), Step(site, "", (given.trail,))
        made = Scores(step, shape, None, "torch", given.many, given.batch, activation="linear")
        head = Head(site, width) if width.written else None
        return replace(made, class_axis=-self.axes - 1, head=head, evaluating=is_evaluating(call))
