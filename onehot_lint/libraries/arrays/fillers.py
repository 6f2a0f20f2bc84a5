"""Padding, and the marks of places that have no class."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Scores, to_labels
from onehot_lint.facts.masks import FILLERS, Marked
from onehot_lint.flow.library import Call
from onehot_lint.values.base import Arg, replace
from onehot_lint.values.scalars import integer


def marked(call: Call, made: Array, filler: Arg | None) -> Array:
    """`made` has just been given `filler` in some places. It is exact, with no range, until that may be gone again."""
    if filler is None or integer(filler.value) not in FILLERS or isinstance(made, Scores):
        return made
    if made.dtype == "uint8" and integer(filler.value) != max(FILLERS):
        return made
    labels = to_labels(made)
    if labels.exact or labels.blank is not None or labels.form not in (Form.INDEX, None):
        return made
    call.emit(Marked(call.site, filler, made.trail))
    return replace(labels, exact=True, mixed=False, low=None, high=None, levels=None, classes=None)
