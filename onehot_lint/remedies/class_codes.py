"""Number the classes from 0 for an estimator that will not, and turn its predictions back."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.events import EstimatorUsed
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import ANY_VERB, CUTS, Verb
from onehot_lint.fixes.intents import Wrap, need, need_a
from onehot_lint.fixes.templates import Code, Text, spell
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import operated, sorted_levels
from onehot_lint.values import naming
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.scalars import integer


def translate(
    plan: Plan,
    every: Sequence[EstimatorUsed],
    inward: Callable[[EstimatorUsed], Text],
    outward: Callable[[EstimatorUsed], Text],
) -> None:
    """Rewrite the labels that an estimator is given, and the classes that it predicts."""
    plan.only_runs(every)
    plan.follow(every)
    for use in every:
        plan.disturbs(uses.readers(use.estimator), keeps={Verb.INSPECT}, breaks=ANY_VERB)
        need(Verb.CROSS_VALIDATE not in uses.verbs(use.estimator))
        if use.target is not None:
            need(use.target.written)
            plan.edit(Wrap(use.target.site, inward(use)))
        elif use.method == "predict":
            plan.edit(Wrap(use.site, outward(use)))


def need_no_test_for_ids(labels: Labels) -> None:
    """Code that compares names with a number was written for ids, and goes wrong if they are numbered only later."""
    tests = (each for each in uses.of_all_splits(labels) if each.verb in (Verb.EQUALS, *CUTS))
    # A filter on another column of the frame is on their trail too.
    tests = (each for each in tests if not any(_is_other_column(arg.value, labels) for arg in each.operands))
    numbers = (arg for test in tests for arg in test.operands if integer(arg.value) is not None)
    need(labels.form is not Form.TEXT or next(numbers, None) is None)


def _is_other_column(value: Value, labels: Labels) -> bool:
    return isinstance(value, Labels) and labels.column is not None and value.column not in (None, labels.column)


@change
def number_at_estimator(plan: Plan, every: Sequence[EstimatorUsed], fit: EstimatorUsed) -> str:
    """In sorted order, so the columns of `predict_proba` are those of any other classifier."""
    labels = need_a(Labels, fit.labels)
    need_no_test_for_ids(labels)
    low = _offset(labels)

    def encoded(use: EstimatorUsed) -> Text:
        need(need_a(Labels, use.labels).form is labels.form)
        if low:
            return operated(need(use.labels), f"- {low}" if low > 0 else f"+ {-low}")
        return spell("$numpy.searchsorted({classes}, {})", classes=_classes(use, fit, labels))

    def decoded(use: EstimatorUsed) -> Text:
        need(all(_takes_classes(reader, labels) for reader in uses.readers(need(use.result))))
        if low:
            return spell(f"{{}} + {low}" if low > 0 else f"{{}} - {-low}")
        return spell("$numpy.take({classes}, {})", classes=_classes(use, fit, labels))

    translate(plan, every, encoded, decoded)
    plan.doubt()
    return "number the classes from 0, and turn the predictions back"


def _takes_classes(reader: Reader, labels: Labels) -> bool:
    """Code that decodes a prediction, or looks it up by position, was written for numbers from 0."""
    if reader.verb is not Verb.LOOK_UP:
        return reader.verb is not Verb.DECODE
    table = reader.operands[0].value if reader.operands else None
    return isinstance(table, Dict) and bool(labels.levels) and table.entries.keys() >= (labels.levels or set())


def _offset(labels: Labels) -> int | None:
    """The first of the classes, if they have no gap."""
    if labels.form is not Form.INDEX or labels.low is None or labels.high is None:
        return None
    return labels.low if integer(labels.classes) == labels.high - labels.low + 1 else None


def _classes(use: EstimatorUsed, fit: EstimatorUsed, labels: Labels) -> Text:
    """Written out where they are few and known, or else found in the training labels."""
    if levels := sorted_levels(labels.levels):
        return levels
    trained = need(fit.target).site
    need(trained.is_name and naming.means_the_same(trained, use.site))
    return spell("$numpy.unique({labels})", labels=Code(trained))
