"""Scores on another scale than a loss takes: logits, probabilities or their logarithms."""

from __future__ import annotations

from itertools import permutations
from typing import TypeGuard

from onehot_lint.facts import readings, uses
from onehot_lint.facts.arrays import SQUASHED, Array, Scores, is_logits
from onehot_lint.facts.clashes.registry import TESTS, test_of
from onehot_lint.facts.events import LossApplied, MetricApplied
from onehot_lint.facts.losses import Metric
from onehot_lint.facts.measures import Clash, Row, Scale
from onehot_lint.facts.modules import Backpropagated
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import LOOKS, Verb
from onehot_lint.values.scalars import Const, flag, integer


def _gets(use: LossApplied, takes: Scale, *given: str) -> bool:
    return use.loss is not None and use.loss.takes == takes and use.scores.activation in given


def _is(clash: Clash, takes: Scale, *given: str) -> None:
    TESTS[clash] = lambda _, use: _gets(use, takes, *given)


_is(Clash.NOT_PROBABILITIES, "probabilities", "linear", "log_softmax")
_is(Clash.RELU_OR_TANH_FOR_PROBABILITIES, "probabilities", "relu", "tanh")
_is(Clash.NORMALISED_TWICE, "logits", *SQUASHED)
_is(Clash.SIGMOID_TWICE, "logits", "sigmoid")
_is(Clash.SOFTMAX_FOR_BINARY_LOGITS, "logits", "softmax")
_is(Clash.TANH_FOR_LOGITS, "logits", "tanh")


@test_of(Clash.LOGITS_FOR_TARGET)
def _logits_for_target(_: Program, use: LossApplied) -> bool:
    teacher, loss = use.target.value, use.loss
    if loss is None or not loss.complete or not isinstance(teacher, Scores):
        return False
    in_log_space = loss.options.get("log_target")
    is_raw = teacher.activation == "log_softmax" or (teacher.activation == "linear" and teacher.head is not None)
    return is_raw and (in_log_space is None or flag(in_log_space.value) is False)


@test_of(Clash.RELU_FOR_LOGITS)
def _relu_for_logits(_: Program, use: LossApplied) -> bool:
    return _gets(use, "logits", "relu") and use.scores.head is not None


@test_of(Clash.SIGMOIDS_FOR_ONE_CLASS)
def _sigmoids_for_one_class(_: Program, use: LossApplied) -> bool:
    return use.scores.activation == "sigmoid" and use.units != 1


@test_of(Clash.SOFTMAX_OF_PROBABILITIES)
def _softmax_of_probabilities(_: Program, use: LossApplied) -> bool:
    before = use.scores.before
    return use.scores.activation == "softmax" and before is not None and before.activation in SQUASHED


@test_of(Clash.LOG_SOFTMAX_OF_PROBABILITIES)
def _log_softmax_of_probabilities(_: Program, use: LossApplied) -> bool:
    before = use.scores.before if use.scores.activation == "log_softmax" else None
    return before is not None and before.activation in SQUASHED and before.head is not None


@test_of(Clash.PROBABILITIES_FOR_LOGARITHMS)
def _probabilities_for_logarithms(program: Program, use: LossApplied) -> bool:
    return _gets(use, "log-probabilities", "softmax") and not use.is_per_sample and not _is_complemented(program, use)


def _is_complemented(program: Program, use: LossApplied) -> bool:
    """`1 + loss` is one minus the target's probability, and `2 + 2 * loss` is the mean absolute error."""
    steps = (step for each in program.all(Backpropagated) for step in each.loss.trail.ancestry())
    sums = (made for made in map(uses.making, steps) if made and made.action == "+")
    return use.row.target == "index" and any(
        isinstance(number.value, Const)
        and number.value.value in (1, 2)
        and any(step.site is use.site for step in term.value.trail.ancestry())
        for made in sums
        for number, term in permutations(made.operands, 2)
    )


@test_of(Clash.NOT_LOGARITHMS)
def _not_logarithms(program: Program, use: LossApplied) -> bool:
    if not _gets(use, "log-probabilities", "linear", "relu", "sigmoid"):
        return False
    beside = uses.verbs(use.scores)
    is_normalised_by_hand = Verb.LOG_SUM_EXP in beside or (
        Verb.EXP in beside and Verb.ADD in _verbs_of_result(program, use)
    )
    return not is_normalised_by_hand and not _picks_scores(program, use)


def _verbs_of_result(program: Program, use: LossApplied) -> set[Verb]:
    return {reader.verb for reader in readings.of_loss(program, use) if reader.verb not in LOOKS}


def _picks_scores(program: Program, use: LossApplied) -> bool:
    """The negated loss is the target's own score, which margin losses, attacks and saliency maps read."""
    verbs = _verbs_of_result(program, use)
    return bool(verbs & {Verb.NEGATE, Verb.SUBTRACT}) if use.is_per_sample else verbs == {Verb.NEGATE}


def _are_trained_as_logits(scores: Array, program: Program) -> TypeGuard[Scores]:
    if not is_logits(scores):
        return False
    losses = program.sharing_head(scores)
    return bool(losses) and all(_gets(use, "logits", "linear") for use in losses)


@test_of(Clash.LOGITS_FOR_METRIC)
def _logits_for_metric(program: Program, use: MetricApplied) -> bool:
    """A metric that only ranks two classes wants probabilities once it is told that there are more."""
    if use.row.keywords and not _is_told_of_many_classes(use):
        return False
    return _are_trained_as_logits(use.predicted, program)


def _is_told_of_many_classes(use: MetricApplied) -> bool:
    scores, truth = use.predicted, use.expected
    is_told = not use.options.keys().isdisjoint(use.row.keywords)
    return is_told and scores.rank == 2 and (integer(scores.shape.last) or 0) > 2 and truth.rank == 1


def logits_setting(row: Row) -> tuple[str, str]:
    """The option by which a metric is told that it gets logits."""
    return (row.logits_option, "True") if row.logits_option else (row.cut_option or "", "0")


def metrics_on_logits(program: Program, use: LossApplied) -> list[Metric]:
    """Those beside a loss on logits that take them for probabilities. Any of their own options may say otherwise."""
    if not (use.metrics and _are_trained_as_logits(use.scores, program)):
        return []
    is_binary = all(each.row.target == "binary" for each in program.sharing_head(use.scores))
    plain = (each for each in use.metrics if each.complete and not each.options.keys() & {"thresholds", "top_k"})
    unaware = (
        each
        for each in plain
        if (told := each.options.get(each.row.logits_option or "")) is None or flag(told.value) is False
    )
    return [each for each in unaware if each.row.logits_option or (each.row.cut_option and is_binary)]
