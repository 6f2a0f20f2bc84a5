"""Reports a softmax over one unit as a model's output.

## Why is this bad?
Softmax makes its outputs sum to 1, so a single output is always 1 and every sample gets the same prediction. On
TensorFlow the binary loss still falls as it would with a sigmoid, which hides the fault.

## When it stays silent
On a softmax over another axis, as attention weights use, and on one that does not reach a loss.

## Fix
Uses a sigmoid, and a binary loss in place of a categorical one. Where the predictions go to `argmax`, or PyTorch's loss
takes class indices, uses two units instead. For fractional targets, drops the softmax. Unsafe, because the model then
learns and predicts something else.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import forms
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.axes import normalises_a_spare_axis
from onehot_lint.facts.clashes import is_idle
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.activations import set_activation
from onehot_lint.remedies.two_classes import one_sigmoid_unit, sigmoid_alone, two_units
from onehot_lint.rules.shared.fault import Fault, activations
from onehot_lint.rules.shared.telling import activation_site, story
from onehot_lint.values.scalars import integer


def check(program: Program) -> Iterator[Fault]:
    faulty = (use for use in program.losses if _is_faulty(use) and not is_idle(program, use))
    for every in grouped(faulty, lambda use: use.group).values():
        use = every[0]
        if forms.may_regress(use):
            advice = "to predict an amount, drop the softmax; for two classes, use a sigmoid and a binary loss"
            changes = [set_activation(use, "linear")] if use.truth.form is Form.FRACTIONAL else []
        else:
            advice = "use a sigmoid and a binary loss, or one unit for each class"
            changes = [one_sigmoid_unit(use), sigmoid_alone(use), two_units(use)]
        yield Fault(
            Harm.FAILS,
            activation_site(use.scores, use.site),
            "a softmax over one unit is always 1, so every sample gets the same prediction",
            advice,
            changes,
            every,
            story(every, with_labels=False),
            label="over one unit",
            subjects=every,
            consequences=activations(every),
        )


def _is_faulty(use: LossApplied) -> bool:
    labels, scores = use.truth, use.scores
    if scores.activation not in ("softmax", "log_softmax") or integer(scores.normalised) != 1:
        return False
    if normalises_a_spare_axis(scores):
        return False
    # With more classes, the width is what is wrong.
    return use.row.target == "any" or not (labels.is_rows or (labels.exact and (labels.high or 0) > 1))
