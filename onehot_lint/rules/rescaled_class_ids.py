"""Reports a mask of class ids that is divided by 255, put through `ToTensor`, or resized by blending its pixels.

## Why is this bad?
A class id is a name, not a brightness. Divided by 255 and cast to an integer, every id becomes 0: the loss falls to
nothing, and the model answers "background" everywhere. `ToTensor` divides in the same way. Bilinear and bicubic
resizing invent classes along each border, such as 2 between 1 and 3. Neither raises. A division of known ids is an
error. Blending, and a division of a mask from a file for three or more classes, are warnings.

## When it stays silent
On masks of 0 and 255 that are scaled to 0 and 1, on masks that are multiplied or thresholded afterwards, on nearest
interpolation, and on blending two classes. Pillow resizes a palette image by the nearest pixel whatever it is told, so
a picture counts only when its mode is known.

## Fix
Drops the division, uses `PILToTensor`, or asks for the nearest pixel. Where a helper also divides the images,
multiplies the mask back at the call. Unsafe, because the model learns from other labels.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.rescaling import BRIGHTEST, Rescaled, rescaling_of
from onehot_lint.remedies.masks import keep_ids, restore_ids
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import label_note
from onehot_lint.values.scalars import integer


class _Reading(NamedTuple):
    """A call that takes its labels as class indices."""

    event: LossApplied | IndexEncoded
    labels: Labels
    classes: int | None


def check(program: Program) -> Iterator[Fault]:
    found: dict[int, tuple[Rescaled, Harm, list[_Reading]]] = {}
    for reading in _readings(program):
        rescaled = rescaling_of(program, reading.labels) if reading.labels.low is None else None
        if rescaled and (harm := _harm(rescaled, reading.classes)):
            found.setdefault(rescaled.site.place, (rescaled, harm, []))[2].append(reading)
    for rescaled, harm, readings in found.values():
        first, ids = readings[0], _known_ids(rescaled)
        message = f"class ids are divided by {BRIGHTEST} here, so as integers nearly all of them become 0"
        advice = "scale only the images" + f", and use {rescaled.plain_name} for the mask" * bool(rescaled.plain_name)
        if rescaled.way == "blended":
            message = "class ids are resized by blending here, which invents classes where two regions meet"
            advice = "resize the mask with nearest interpolation"
        yield Fault(
            harm,
            rescaled.site,
            message,
            advice,
            [keep_ids(rescaled), restore_ids(rescaled, first.labels)],
            [reading.event for reading in readings],
            [*([label_note(ids)] if ids else []), (first.event.site, "they are read as class indices here")],
        )


def _readings(program: Program) -> Iterator[_Reading]:
    for use in program.losses:
        # Beside such a loss, floats are a probability for each class.
        may_be_rows = use.row.takes_soft_rows and use.truth.floating is not False
        if use.row.target == "index" and not may_be_rows:
            yield _Reading(use, use.truth, use.units)
    for event in program.all(IndexEncoded):
        yield _Reading(event, event.labels, None if event.inferred else integer(event.result.shape.last))


def _known_ids(rescaled: Rescaled) -> Labels | None:
    pixels = rescaled.pixels
    is_known = isinstance(pixels, Labels) and pixels.form in (Form.INDEX, Form.FLAGS) and pixels.exact and pixels.high
    return pixels if is_known and isinstance(pixels, Labels) else None


def _harm(rescaled: Rescaled, classes: int | None) -> Harm | None:
    ids = _known_ids(rescaled)
    if ids is None:
        return Harm.MISLEADS if (classes or 0) > 2 else None
    count = len(ids.levels) if ids.levels else (ids.high or 0) + 1
    if rescaled.way == "blended":
        return Harm.MISLEADS if count > 2 else None
    is_brightness = (ids.high or 0) >= BRIGHTEST and (count <= 2 or count > BRIGHTEST or (classes or 0) <= 2)
    return None if is_brightness else Harm.FAILS
