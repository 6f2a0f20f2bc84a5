"""Reports a loss whose `from_logits`, or a like option, does not match the model's output.

## Why is this bad?
Without `from_logits=True` Keras clips raw scores to between 0 and 1 as if they were probabilities, and the model
learns badly or not at all. That is an error, or a warning where no training uses this loss. With it, on a softmax or a
sigmoid, TensorFlow warns and recovers the logits, but other backends apply the activation twice. That is a warning.

The losses of segmentation-models-pytorch have the same flag, and MONAI's have `softmax` and `sigmoid`.

## When it stays silent
On `log_softmax` with `from_logits=True`, which is exact.

## Fix
Sets or drops the flag. Where predictions or metrics are read as probabilities, or an option picks the loss, adds the
activation instead, and where the loss has no flag to drop, drops the activation. Dropping the flag is safe under
`tensorflow.keras` and `tf_keras`, where it changes nothing; the rest is unsafe.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import readings
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Metric
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program
from onehot_lint.remedies.activations import fitting, keep_logits, set_activation
from onehot_lint.remedies.losses import stop_taking_logits, take_logits
from onehot_lint.rules.shared.fault import Fault, of_scale, unless_idle
from onehot_lint.rules.shared.telling import loss_name, loss_site

_TWICE = (Clash.NORMALISED_TWICE, Clash.SIGMOID_TWICE, Clash.SOFTMAX_FOR_BINARY_LOGITS)


def check(program: Program) -> Iterator[Fault]:
    for found in map(unless_idle, clashing(program, Clash.NOT_PROBABILITIES, under="OH207")):
        use, option = found.first, found.first.row.logits_option
        given = "log-probabilities" if use.scores.activation == "log_softmax" else "raw scores"
        changes = [take_logits(found.uses) & keep_logits(found.uses), set_activation(use, fitting(use))]
        yield of_scale(
            found._replace(harm=Harm.MISLEADS) if _is_only_evaluated(program, use) else found,
            loss_site(use),
            f"{loss_name(use)} takes probabilities, but the model gives {given}",
            f"pass {option}=True, or end the model in {fitting(use)}",
            *(reversed(changes) if _wants_probabilities(program, use) else changes),
            label=f"{option} is False",
        )
    for found in clashing(program, *_TWICE, under="OH207"):
        use, option = found.first, found.first.row.logits_option
        has_flag = use.loss is not None and option in use.loss.options
        other_way = f"pass {option}=False, or drop " if use.row.logits_by_default else f"drop {option}=True, or "
        yield of_scale(
            found,
            loss_site(use),
            f"{loss_name(use)} takes logits here, but the model ends in {use.scores.activation}",
            f"{other_way}the activation" if has_flag or use.row.logits_by_default else "drop the activation",
            stop_taking_logits(found.uses),
            set_activation(use, "linear"),
        )


def _is_only_evaluated(program: Program, use: LossApplied) -> bool:
    """It was trained under another loss, so this one only shows a wrong figure."""
    is_trained = any(each.role == "training" for each in program.sharing_head(use.scores))
    return is_trained and all(each.role == "evaluation" for each in program.splits(use))


def _wants_probabilities(program: Program, use: LossApplied) -> bool:
    if any(_takes_probabilities(metric, use) for metric in use.metrics) or readings.by_threshold(program, use.scores):
        return True
    return readings.by_value(program, use.scores)


def _takes_probabilities(metric: Metric, use: LossApplied) -> bool:
    if metric.options.keys() & {use.row.logits_option, "threshold", "thresholds"}:
        return False
    cuts_at_half = "binary" in (metric.target, metric.target == "any" and use.row.target)
    return cuts_at_half or metric.target is None or metric.row.family == "cross-entropy"
