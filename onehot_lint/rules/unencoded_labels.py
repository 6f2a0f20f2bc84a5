"""Reports text, negative or fractional labels where class indices are needed.

## Why is this bad?
Text crashes `to_categorical`, every Keras loss and `torch.tensor`.
Labels of -1 and 1 both become `[0, 1]` in `to_categorical`, and
give a binary loss a negative value, with no error. So do two other codes, such as 2 and 4. Fractions are cut down to
whole numbers. Since XGBoost 1.6, `XGBClassifier` raises on any classes but 0, 1, 2... Keras raises on the sparse matrix
that `OneHotEncoder` gives by default. `f1_score`, `roc_curve` and the like raise on text unless `pos_label` names the
positive class. Padding is OH109.

It is a note where -1 lands in a spare last column and no prediction is compared with the labels.

## When it stays silent
On numeric strings, which `to_categorical` converts. On the label that the loss ignores, on a negative label that the
program masks out itself, with hinge losses, with soft targets for a binary or categorical loss, and for scikit-learn's
encoders and `get_dummies`, which take any values.

## Fix
Maps the labels to 0, 1, 2... in the same way on every split, in the order of your own list of names if there is one.
Labels that are compared with its predictions are mapped too. Unsafe, because it chooses which output stands for which
class. A sparse matrix gets `.toarray()`, which is safe. There is no fix for a missing `pos_label`.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, forms, predictions
from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.clashes import clashes, clashing
from onehot_lint.facts.events import Decoded, IndexEncoded, MetricApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.class_codes import number_at_estimator
from onehot_lint.remedies.conversions import densify_targets
from onehot_lint.remedies.numbering import number_at_encoders, number_at_losses
from onehot_lint.rules.shared.fault import Fault, of_fit, of_labels
from onehot_lint.rules.shared.grouping import by_estimator
from onehot_lint.rules.shared.telling import called, label_note, loss_name, target_name, target_site
from onehot_lint.values.scalars import integer

_HELP = "map the labels to 0, 1, 2... with one encoder for all splits"


def check(program: Program) -> Iterator[Fault]:
    # Numbering the labels for a model mends the metrics too.
    yield from list(_in_training(program)) or _in_metrics(program)


def _in_training(program: Program) -> Iterator[Fault]:
    for splits in program.by_labels(program.all(IndexEncoded)):
        if first := next(filter(_is_wrong_for, splits), None):
            losses = program.fed_by(*splits)
            source = called(first.source, "its input")
            message = f"{first.encoder} takes class indices, but {source} holds {_holds(first.labels)}"
            changes, notes = [number_at_encoders(splits, losses)], [label_note(first.labels)]
            is_compared = any(any(predictions.comparisons(program, each)) for each in program.all(Decoded))
            harm = Harm.FRAGILE if _wraps_to_spare_columns(first) and not is_compared else Harm.FAILS
            yield Fault(harm, first.site, message, _HELP, changes, splits, notes, subjects=splits, consequences=losses)
    for found in clashing(program, Clash.OTHER_PAIR, Clash.FRACTIONS, Clash.TEXT, Clash.WORDS, Clash.NEGATIVE):
        use = found.first
        # Where another split was encoded, it is OH107.
        if not any(forms.category_encoder(each.labels) for each in program.splits(use)):
            takes = "0 and 1" if use.row.target == "binary" else "classes numbered from 0"
            message = (
                f"{loss_name(use)} takes {takes}, but {called(use.target, 'the target')} holds {_holds(use.truth)}"
            )
            advice = f"{_HELP}, or use a regression loss for amounts" if found.clash is Clash.FRACTIONS else _HELP
            advice = "turn each list into a row of 0s and 1s" if use.truth.form is Form.ID_LISTS else advice
            yield of_labels(found, target_site(use), message, advice, number_at_losses(use))._replace(consequences=())
    for found in clashing(program, Clash.SPARSE):
        message = f"{loss_name(found.first)} takes an array, but {target_name(found.first)} is a sparse matrix"
        yield of_labels(found, target_site(found.first), message, "call .toarray() on it", densify_targets(found.uses))
    for fit, every in by_estimator(program, Clash.FITTED_ON_OTHER_CODES):
        numbering = predictions.how_numbered(fit.labels)
        holds = "text" if numbering == "text" else f"classes {numbering}"
        message = f"{fit.name} takes classes numbered from 0, but {{}} holds {holds}"
        yield of_fit(fit, Clash.FITTED_ON_OTHER_CODES, message, _HELP, number_at_estimator(every, fit))


def _in_metrics(program: Program) -> Iterator[Fault]:
    unnamed = (each for each in program.all(MetricApplied) if Clash.NO_POSITIVE_NAME in clashes(program, each))
    for metrics in grouped(unnamed, lambda each: each.site.place).values():
        metric = metrics[0]
        yield Fault(
            Harm.RAISES,
            metric.site,
            f"{metric.name} takes 1 for the positive class, but {called(metric.truth, 'the truth')} holds text",
            "name the positive class with pos_label" + ", or pass an average" * bool(metric.measure),
            runs=metrics,
            notes=[label_note(metric.expected)],
        )


def _holds(labels: Labels) -> str:
    if forms.is_other_pair(labels):
        return f"{labels.low} and {labels.high}"
    return f"negative numbers, down to {labels.low}" if labels.form is Form.INDEX else describe.form(labels)


def _wraps_to_spare_columns(event: IndexEncoded) -> bool:
    """Where a negative index counts from the end, each class may still get a column of its own."""
    low, high, width = event.labels.low, event.labels.high, integer(event.result.shape.last)
    wraps = event.wraps_negatives and event.labels.form is Form.INDEX
    return wraps and low is not None and high is not None and high - low < (width or 0)


def _is_wrong_for(event: IndexEncoded) -> bool:
    labels = event.labels
    if event.traits.is_lookup:
        return False
    if labels.form is Form.TEXT:
        is_numeric = not labels.wording and all(str(level).strip().isdigit() for level in labels.levels or ())
        return not (is_numeric and event.traits.converts)
    # On tensors, -1 is the usual way to ask for a row of zeros.
    masks = (event.blanks_outliers and labels.levels != forms.SIGNS) or (
        event.traits.converts and forms.is_masked(labels)
    )
    return labels.form is Form.FRACTIONAL or (forms.is_negative(labels) and not masks)
