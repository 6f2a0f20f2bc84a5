"""Pillow's pictures."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.values.base import Unknown, replace
from onehot_lint.values.trail import Step

PICTURE = "picture"


class Picture(Unknown):
    """Its mode is Pillow's: `L` for 8 bits of grey, `P` for a palette, and None for that of an unseen file."""

    kinds = (PICTURE, "unknown")  # type: ignore[assignment]

    def __init__(
        self, trail: Step, mode: str | None = None, pixels: Array | None = None, shape: Shape = UNKNOWN_SHAPE
    ) -> None:
        self.trail, self.mode, self.pixels, self.shape = trail, mode, pixels, shape

    @property
    def array(self) -> Array:
        """As NumPy sees it."""
        pixels = self.pixels or Array(dtype="uint8" if self.mode else None)
        return replace(pixels, trail=self.trail, shape=self.shape, backend=None, many=False)


def of_any_size(shape: Shape) -> Shape:
    """For height, width and perhaps channels."""
    return Shape((None, None, *shape.dims[2:])) if shape.rank in (2, 3) else UNKNOWN_SHAPE
