"""Reports scores of shape `(n, t, classes)` given to a PyTorch index loss.

## Why is this bad?
`CrossEntropyLoss` and `NLLLoss` look for the classes on axis 1. With them last, the loss raises `Expected target size`;
if the sequence is as long as there are classes, or the targets are floating-point rows, it silently learns over the
wrong axis.

## When it stays silent
On scores that are flattened to `(n * t, classes)` or transposed. One label for each sequence is OH213.

## Fix
Moves the class axis with `transpose` or `movedim`, or flattens the scores if the target is flattened. Safe if the
target is known to hold an index for each step, so that the loss raises today.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.remedies.operands import flatten_outputs, put_classes_second
from onehot_lint.rules.shared.fault import Fault, of_labels
from onehot_lint.rules.shared.telling import called, loss_name, site_of


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.CLASSES_LAST):
        use, is_flat = found.first, found.first.truth.rank == 1
        yield of_labels(
            found._replace(harm=Harm.RAISES) if all(map(_cannot_run, found.uses)) else found,
            site_of(use.output, use.site),
            f"{loss_name(use)} looks for the classes on axis 1, but {called(use.output, 'the output')} has them last",
            "give the loss one row of scores for each target" if is_flat else "move the class axis to position 1",
            flatten_outputs(found.uses) if is_flat else put_classes_second(found.uses),
            label=f"shape {use.scores.shape}",
        )


def _cannot_run(use: LossApplied) -> bool:
    """It does run on rows, and on a sequence that is as long as there are classes."""
    scores, labels = use.scores, use.truth
    has_an_id_a_step = labels.rank == max(len(scores.shape.dims), 3) - 1
    lengths = (scores.shape.dim(1), labels.shape.last)
    return labels.rank == 1 or (has_an_id_a_step and all(difference(length, scores.width) != 0 for length in lengths))
