"""Reports a dense one-hot encoding of a whole data set that is very large.

## Why is this bad?
`to_categorical` stores 8 bytes for each class of each label. A million targets over a vocabulary of 6,000 take 45 GiB,
where the integers take 8 MB and a sparse loss gives the same result.

It fires where the array is known to pass `max-one-hot-bytes` (1 GiB), at `max-one-hot-classes` (5,000) or more, and on
whole sets of masks with `max-mask-classes` (10) or more.

## When it stays silent
When the encoding is done for each batch or each sample, or is provably small.

## Fix
Keeps the integers and uses the sparse loss and metrics. Safe where only that loss reads the encoding, no label can be
negative and the model is not saved, since the loss then has the same value.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.feeds import is_stream
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import Shape
from onehot_lint.facts.verbs import Verb
from onehot_lint.remedies.encoders import keep_indices
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import also_at, called
from onehot_lint.values.scalars import Const, integer

_RANK_OF_MASKS = 4
"""Samples, height, width and classes."""


def check(program: Program) -> Iterator[Fault]:
    for splits in program.by_labels(program.all(IndexEncoded)):
        if first := next((event for event in splits if _is_huge(program, event)), None):
            size, width = _bytes(first, _kept_shape(program, first)), _width(first)
            cost = f"{size / (1 << 30):,.1f} GiB" if size else f"{first.cell_bytes * width:,} bytes for each label"
            message = f"one-hot encoding {called(first.source, 'the labels')} over {width:,} classes takes {cost}"
            advice = "keep the integers and use a sparse loss"
            yield Fault(
                Harm.MISLEADS,
                first.site,
                message,
                advice,
                [keep_indices(splits)],
                splits,
                also_at(splits),
                subjects=splits,
            )


def _width(event: IndexEncoded) -> int:
    """0 where it is not known."""
    labels = event.labels
    if event.inferred and labels.form is Form.INDEX and labels.exact and labels.high is not None:
        return labels.high + 1
    return integer(event.result.shape.last) or 0


def _bytes(event: IndexEncoded, shape: Shape | None) -> int | None:
    if shape is None or shape.open:
        return None
    sizes = [size for dim in shape.dims[:-1] if (size := integer(dim)) is not None]
    return math.prod(sizes) * _width(event) * event.cell_bytes if len(sizes) == len(shape.dims) - 1 else None


def _whole_fits(program: Program, event: IndexEncoded) -> list[LossApplied]:
    """The calls of `fit` that get these rows in one array, and not from a stream."""
    return [
        use
        for use in program.fed_directly(event)
        if use.role == "training" and use.data and not is_stream(use.data.value)
    ]


def _kept_shape(program: Program, event: IndexEncoded) -> Shape | None:
    """The shape of all that is in memory at once. None where that is one batch or one sample."""
    if event.given.batch or Verb.STEP in uses.verbs(event.result):
        return None
    if event.repeated or event.given.rank == 0:
        gathered = (use.truth for use in _whole_fits(program, event) if event.result.rank is not None)
        return next((each.shape for each in gathered if (each.rank or 0) > (event.result.rank or 0)), None)
    # In a function that nothing is seen to call, the argument may well be one batch.
    is_whole = (
        event.given.many or not event.site.frame.function or program.fed_by(event) or _bytes(event, event.result.shape)
    )
    return event.result.shape if is_whole else None


def _is_huge(program: Program, event: IndexEncoded) -> bool:
    limits, width = program.thresholds, _width(event)
    shape = _kept_shape(program, event) if width and event.source.written else None
    if shape is None:
        return False
    if (size := _bytes(event, shape)) is not None:
        return size > limits.max_one_hot_bytes
    whole = event.labels.drawn_from
    if whole and (bound := _bytes(event, shape.with_rows(Const(whole)))) and bound <= limits.max_one_hot_bytes:
        return False
    ranks = [shape.rank, *(use.scores.rank for use in _whole_fits(program, event))]
    are_masks = any((rank or 0) >= _RANK_OF_MASKS for rank in ranks)
    return width >= limits.max_one_hot_classes or (are_masks and width >= limits.max_mask_classes)
