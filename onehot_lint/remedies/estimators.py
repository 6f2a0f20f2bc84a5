"""Give an estimator one class for each sample, and keep what reads its predictions right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from onehot_lint.facts import predictions, uses
from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.clashes.scoring import Side
from onehot_lint.facts.events import CategoryEncoded, Decoded, EstimatorUsed, MetricApplied
from onehot_lint.facts.forms import is_matrix_of_one_hot
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.verbs import ANY_VERB, LOOKS, Verb
from onehot_lint.fixes.intents import Intent, Replace, Unwrap, Wrap, need, need_a
from onehot_lint.fixes.templates import Code, spell
from onehot_lint.remedies.conversions import original
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import argmax
from onehot_lint.values import naming
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.trail import Step

_KEEP_THE_ORDER = (Verb.CAST, Verb.RESHAPE, Verb.DENSIFY)


def _every_use(plan: Plan, fit: EstimatorUsed) -> list[EstimatorUsed]:
    """Of the estimators that an edit of this call would change."""
    estimators = {each.estimator for each in plan.every_run(fit)}
    for estimator in estimators:
        plan.alters(estimator)
    return [use for use in plan.program.all(EstimatorUsed) if use.estimator in estimators]


def _raises(plan: Plan, use: EstimatorUsed) -> bool:
    return Harm.RAISES in clashes(plan.program, use).values()


def _truths(plan: Plan, use: EstimatorUsed) -> list[tuple[MetricApplied, Side]]:
    """Each metric that gets these predictions, with the side that it compares them with."""
    return [pair for pair in predictions.every_side(plan.program) if plan.program.comes_from(pair[1].other, use)]


def _decodings(plan: Plan, use: EstimatorUsed) -> list[Decoded]:
    return [each for each in plan.program.all(Decoded) if use.result and each.given.trail is use.result.trail]


def _same_rows(step: Step) -> Iterator[Step]:
    """This step, and those before it that have the same rows in the same order."""
    yield step
    if step.passes and len(step.parents) == 1 and uses.verb_of(step) in _KEEP_THE_ORDER:
        yield from _same_rows(step.parents[0])


@change
def pass_original_labels(plan: Plan, fit: EstimatorUsed) -> str:
    """Where only the training labels were encoded, predictions must be labels again and not positions."""
    for use in _every_use(plan, fit):
        if is_matrix_of_one_hot(use.labels):
            need(_raises(plan, use) and all(each.labels is use.labels for each in plan.every_run(use)))
            plan.edit(_before_encoding(use))
        elif use.result is not None:
            is_decoded = bool(_decodings(plan, use)) or any(
                is_matrix_of_one_hot(side.array) for _, side in _truths(plan, use)
            )
            need((use.method != "predict" or not is_decoded) and Verb.DECODE not in uses.verbs(use.result))
    return "pass the labels as they were before the encoding"


def _before_encoding(use: EstimatorUsed) -> Intent:
    target, encoding = need(use.target), need_a(CategoryEncoded, getattr(use.labels, "encoding", None))
    need(target.written and use.classes is None)
    need(encoding.result.trail in _same_rows(need(use.labels).trail))
    if target.site.node is encoding.site.node and encoding.given.rank == 1:
        return Unwrap(target.site, encoding.source.site)
    steps = {*_same_rows(encoding.given.trail), *_same_rows(encoding.source.value.trail)}

    def is_original(_: str, value: Value) -> bool:
        return isinstance(value, Array) and value.rank == 1 and value.trail in steps

    return Replace(target.site, [need(naming.find(target.site, is_original))])


@change
def pass_indices(plan: Plan, fit: EstimatorUsed) -> str:
    every = _every_use(plan, fit)
    fits = [use for use in every if is_matrix_of_one_hot(use.labels)]
    raises = all(_raises(plan, use) for use in fits if use.method in ("fit", "split"))
    truths: list[Array] = []
    for use in every:
        if use in fits:
            need(all(each in fits for each in plan.every_run(use)))
            plan.edit(*_indices(plan, need(use.target), use.labels), *_listed_classes(use))
        elif use.labels is not None:
            need(use.method != "fit")
            truths.append(use.labels)
        elif use.method == "predict":
            truths += _follow_prediction(plan, use, raises)
        else:
            # An estimator that took the rows gives a list of arrays as its probabilities.
            need(raises)
    coded = [each for use in fits if isinstance(each := getattr(use.labels, "encoding", None), CategoryEncoded)]
    if not all(predictions.are_positions(each.given) for each in coded):
        need(all(map(predictions.counts_from_zero, truths)))
        # With nothing in view to compare them with, it is a saved copy that will predict the new numbers.
        need(bool(truths) or not any(uses.verbs(use.estimator) & {Verb.SAVE, Verb.OUT_OF_VIEW} for use in fits))
        need(not any(isinstance(use.estimator.fields.get("class_weight"), Dict) for use in fits))
        if not all(truth.codings for truth in truths):
            plan.assume("the classes are numbered from 0 with no gap")
    if not raises:
        plan.doubt()
    return "pass the class indices"


def _indices(plan: Plan, arg: Arg, given: Array | None) -> list[Intent]:
    rows = need_a(Labels, given)
    need(arg.written)
    if rows.backend is None and isinstance(rows.encoding, CategoryEncoded):
        return [Wrap(arg.site, spell("{}.toarray().argmax(axis=1)"))]
    return original(arg, rows) or [Wrap(arg.site, argmax(plan, rows, arg.site))]


def _listed_classes(use: EstimatorUsed) -> Sequence[Intent]:
    """`np.unique` of one-hot rows gives 0 and 1, whatever the classes are."""
    if use.classes is None or not isinstance(use.classes.value, Unknown):
        return []
    need(use.classes.site.has_call and need(use.target).site.is_name)
    return [Replace(use.classes.site, spell("$numpy.arange({y}.shape[1])", y=Code(need(use.target).site)))]


def _follow_prediction(plan: Plan, use: EstimatorUsed, raises: bool) -> list[Array]:
    """Predictions become indices too. Gives the labels that they are compared with and that stay as they are."""
    decodings, kept = _decodings(plan, use), []
    plan.edit(*(Unwrap(each.site, each.source.site) for each in decodings))
    plan.follow(decodings)
    for metric, side in _truths(plan, use):
        is_direct = not any(plan.program.comes_from(side.other, each) for each in decodings)
        if is_direct:
            need(metric.row.compares_classes or metric.name == "==")
            plan.follow([metric])
        if not is_matrix_of_one_hot(side.array):
            need(not is_direct or raises or side.array.rank == 1)
            kept.append(side.array)
        elif is_direct:
            plan.edit(*_indices(plan, side.arg, side.array))
    plan.disturbs(uses.readers(need(use.result)), keeps=LOOKS, breaks=ANY_VERB - {Verb.PRINT})
    return kept
