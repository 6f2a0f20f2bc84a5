"""Reports predictions in the labels' place, and labels in the predictions', in a loss or a metric.

## Why is this bad?
Keras and scikit-learn take the labels first, and PyTorch and optax the scores. The wrong way round, an index loss
and a metric such as `roc_auc_score` raise, and a loss on logits has no minimum: errors. A loss on probabilities takes
the logarithm of the labels and is no cross-entropy any more, and `precision_score` shows the recall: warnings.

## When it stays silent
On symmetric measures, such as the squared error, the accuracy and the F1 score, and on a confusion matrix, which is
only transposed. Also where both sides come from models, as in distillation, and on a reverse cross-entropy that a
function adds to the usual one.

## Fix
Swaps the two arguments. Safe where the call raises.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.clashes.order import SWAPS
from onehot_lint.facts.events import LossApplied, MetricApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.order import swap_operands, swap_sides
from onehot_lint.remedies.plan import Change
from onehot_lint.rules.shared.fault import Fault, activations
from onehot_lint.rules.shared.telling import called, loss_name
from onehot_lint.values.base import Arg

_KINDS = (*SWAPS, Clash.SCORES_FOR_TRUTH, Clash.PREDICTIONS_FOR_TRUTH)


def check(program: Program) -> Iterator[Fault]:
    for uses in grouped(program.all(LossApplied), lambda use: use.site.place).values():
        if faulty := [use for use in uses if _harms(program, use)]:
            use = faulty[0]
            name = use.metrics[0].shown if use.role == "metric" else loss_name(use)
            fault = _fault(program, use, name, use.target, use.output, swap_operands(faulty))
            yield fault._replace(runs=faulty, subjects=faulty, consequences=activations(faulty))
    for metrics in grouped(program.all(MetricApplied), lambda use: use.site.place).values():
        if swapped := [use for use in metrics if _harms(program, use)]:
            first = swapped[0]
            fault = _fault(program, first, first.name, first.truth, first.prediction, swap_sides(swapped))
            yield fault._replace(runs=swapped, subjects=swapped)


def _harms(program: Program, use: LossApplied | MetricApplied) -> list[Harm]:
    rows = [each.row for each in use.metrics] if isinstance(use, LossApplied) and use.role == "metric" else [use.row]
    return [found[kind] for found in (clashes(program, use, row) for row in rows) for kind in _KINDS if kind in found]


def _fault(
    program: Program, use: LossApplied | MetricApplied, name: str, predictions: Arg, labels: Arg, change: Change
) -> Fault:
    return Fault(
        _harms(program, use)[0],
        use.site,
        f"{name} is given {called(predictions, 'the predictions')} as its labels, "
        f"and {called(labels, 'the labels')} as its predictions",
        "swap the two arguments",
        [change],
        notes=[
            (describe.made_at(predictions.value), "the predictions"),
            (describe.made_at(labels.value), "the labels"),
        ],
    )
