"""Reports class scores that are normalised over the batch, or over another axis that is not the classes.

## Why is this bad?
`softmax(dim=0)` on scores of shape `(n, classes)` makes each class sum to 1 over the samples. The outputs are not class
probabilities, and each one depends on the other samples in its batch. The same goes for the steps of a sequence and
the pixels of an image. Without `dim`, PyTorch picks axis 0 for scores with three axes.

It is only a warning for a `log_softmax` before a loss that takes logits. That loss normalises over the classes itself,
so the model can still learn.

## When it stays silent
On a single sample, whose only axis is the class axis, on a softmax that does not reach a classification loss, and on a
square of similarities whose targets are its diagonal.

## Fix
Normalises over the class axis. Unsafe, because the outputs change.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import forms
from onehot_lint.facts.axes import normalises_a_spare_axis
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.activations import set_axis
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import activation_site, story
from onehot_lint.values.scalars import integer


def check(program: Program) -> Iterator[Fault]:
    faulty = [use for use in program.losses if _wrong_axis(use) is not None]
    for every in grouped(faulty, lambda use: activation_site(use.scores, use.site).place).values():
        scores, axis = every[0].scores, _wrong_axis(every[0])
        which = ", the batch," if axis == 0 else f" of shape {scores.shape}," if scores.rank else ""
        yield Fault(
            Harm.MISLEADS if all(map(_is_normalised_again, every)) else Harm.FAILS,
            scores.activator.site if scores.activator else every[0].site,
            f"{scores.activation} runs over axis {axis}{which} and not over the classes",
            "normalise over the class axis",
            [set_axis(every[0])],
            every,
            story(every, with_labels=False),
        )


def _is_normalised_again(use: LossApplied) -> bool:
    """A `log_softmax` only shifts the logits, so a loss that takes logits can still be brought down to 0."""
    return use.scores.activation == "log_softmax" and use.loss is not None and use.loss.takes == "logits"


def _wrong_axis(use: LossApplied) -> int | None:
    """The axis of the softmax, as written, if it is not the one that the loss takes for the classes."""
    scores, logits = use.scores, use.scores.before
    if normalises_a_spare_axis(scores) and scores.axis:
        return scores.axis
    if use.row.target == "any" or scores.activation not in ("softmax", "log_softmax"):
        return None
    if logits is None or scores.activator is None or integer(logits.width) == 1:
        return None
    if logits.class_axis is None:
        # With no last layer in view, only a batch of class indices shows that axis 0 is not the classes.
        # A contrastive loss reads the diagonal of a square of similarities, which may be normalised either way.
        on_a_batch = _reads_second_axis(use) and _has_many_labels(use) and not use.truth.counts_up
        return 0 if scores.axis == 0 and on_a_batch else None
    # A Dice ratio may flatten a map of scores, whose first axis was the batch all the same.
    if not _keeps_classes(use) and not (use.row.is_formula and (logits.rank or 0) > 3):
        return None
    implicit = 0 if logits.rank in use.dialect.first_axis_ranks else scores.axis
    axis = integer(scores.activator.axis.value) if scores.activator.axis else implicit
    if axis == 0 and logits.rank is None:
        return 0 if logits.many or len(logits.shape.dims) > 1 or _has_many_labels(use) else None
    is_other = logits.shape.from_end(axis) not in (None, logits.class_axis)
    return axis if is_other and (axis == 0 or _reads_second_axis(use)) else None


def _reads_second_axis(use: LossApplied) -> bool:
    return use.row.target == "index" and use.row.axis == 1


def _keeps_classes(use: LossApplied) -> bool:
    """Whether the loss takes the units of the last layer for the classes, as a pointer network does not."""
    scores = use.scores
    if scores.class_axis is None or not _reads_second_axis(use):
        return scores.class_axis is not None
    if len(scores.shape.dims) < 3:
        return scores.class_axis == -1
    return scores.class_axis == scores.shape.from_end(1) or forms.has_classes_last(use)


def _has_many_labels(use: LossApplied) -> bool:
    truth = use.truth
    is_one_a_row = truth.rank == 1 or (truth.rank == 2 and truth.shape.is_column)
    return truth.is_ids and is_one_a_row and truth.many and not truth.floating
