"""Reports a last layer that keeps image or time axes, beside one label for each sample, or drops labelled steps.

## Why is this bad?
A dense layer works on the last axis alone. With no `Flatten` before it, or after `return_sequences=True`, it gives
scores for every pixel or step, such as `(n, 6, 6, 10)` for labels of `(n, 10)`. A cross-entropy raises on these, except
that Keras 2 broadcasts a column of 0s and 1s over the steps, and predicts for each. The other way round, a tagger whose
recurrent layer lacks `return_sequences=True` gives one row of scores for a whole sequence of labels.

## When it stays silent
On labels for each pixel or step, also if they were flattened, and when either rank is not known. On axes of size one
where the loss may take them, and so on a Keras model that ends in a convolution of unknown size under a sparse loss.

## Fix
In Keras, drops or adds `return_sequences=True` on the last recurrent layer, or adds a `Flatten` before the last layer.
In PyTorch, averages the last layer's scores over those axes. Unsafe, because it changes the model.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.clashes import clashes, clashing
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.ranks import flatten_before_head, keep_every_step, keep_last_step, pool_head
from onehot_lint.rules.shared.fault import Fault, of_labels
from onehot_lint.rules.shared.telling import called

_OF_THE_SAME_AXES = {Clash.CLASSES_LAST, Clash.UNIT_AXIS}


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.AXES_KEPT):
        use, scores = found.first, found.first.scores
        fault = of_labels(
            found,
            scores.head.site if scores.head else use.site,
            f"the model gives scores for each step or pixel, but {called(use.target, 'the target')} has one label "
            "for each sample",
            "flatten or pool before the last layer, or keep only the last step",
            keep_last_step(use),
            flatten_before_head(use),
            pool_head(use),
            label=f"gives shape {scores.shape}",
        )
        # Any other fault of the labels or of the head is one more, which must be mended too.
        misread = [each for each in found.uses if clashes(program, each).keys() & _OF_THE_SAME_AXES]
        yield fault._replace(subjects=(), consequences=misread)
    for found in clashing(program, Clash.STEPS_LOST):
        use, scores = found.first, found.first.scores
        yield of_labels(
            found,
            scores.head.site if scores.head else use.site,
            f"the model gives one row of scores for each sequence, but {called(use.target, 'the target')} has a label "
            "for each step",
            "pass return_sequences=True to the last recurrent layer",
            keep_every_step(use),
            label=f"gives shape {scores.shape}",
        )
