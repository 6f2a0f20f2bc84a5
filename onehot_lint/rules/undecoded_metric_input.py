"""Reports probabilities or one-hot rows given to a scikit-learn metric that compares class labels.

## Why is this bad?
`accuracy_score`, `f1_score`, `classification_report` and the like raise "Classification metrics can't handle a mix of"
when one side holds scores, or when only one side is one-hot. `confusion_matrix` takes no one-hot rows at all. The
predictions of a linear regressor that was trained on class labels are such scores too. Nor can text on one side meet
class indices on the other.

`roc_curve`, `precision_recall_curve` and `roc_auc_score` raise on the whole of `predict_proba`: they take the column of
the positive class. With more than two classes, `roc_auc_score` takes all the columns, but needs `multi_class`.

## When it stays silent
For `log_loss`, which takes scores, and for one-hot or multi-hot rows on both sides of any metric but
`confusion_matrix`.

## Fix
Decodes with `argmax`, or with a threshold for one unit and for multi-label outputs, in every metric that gets these
values. Where the classes are not 0, 1, 2..., it looks the column up in `classes_`. Safe where it is known which class
each column stands for. For a curve or its area, takes `[:, 1]` of two probabilities, or passes `multi_class="ovr"`,
which is unsafe.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from onehot_lint.facts import describe, forms, predictions
from onehot_lint.facts.arrays import Form, Scores
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.clashes.scoring import Side, is_scores, sides
from onehot_lint.facts.events import Decoded, EstimatorUsed, MetricApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.decoding import decode_sides, pick_positive_column, score_against_rest
from onehot_lint.rules.shared.fault import Fault, losses_beside
from onehot_lint.rules.shared.telling import called, head_note, label_note, site_of
from onehot_lint.values.scalars import integer


def check(program: Program) -> Iterator[Fault]:
    yield from _beside_classes(program)
    for every in _by_call(program, Clash.COLUMNS_FOR_ONE_SCORE):
        yield _of_columns(program, every)
    for every in _by_call(program, Clash.TEXT_BESIDE_NUMBERS):
        yield _of_text(program, every)


def _by_call(program: Program, clash: Clash) -> Iterable[list[MetricApplied]]:
    faulty = (each for each in program.all(MetricApplied) if clash in clashes(program, each))
    return grouped(faulty, lambda event: event.site.place).values()


def _of_columns(program: Program, every: list[MetricApplied]) -> Fault:
    first = every[0]
    width, advice = integer(first.predicted.shape.last), "pass the column of the positive class, `[:, 1]`"
    if width != 2:
        of_many = 'pass multi_class="ovr"' if first.row.keywords else "score one class at a time"
        advice = of_many if width else f"{advice}; with more than two classes, {of_many}"
    return Fault(
        Harm.RAISES,
        site_of(first.prediction, first.site),
        f"{first.name} takes one score for each sample, but {called(first.prediction, 'it')} has one for each class",
        advice,
        [pick_positive_column(every), score_against_rest(every)],
        every,
        [(describe.made_at(first.predicted), "made here")],
        subjects=losses_beside(program, first),
    )


def _of_text(program: Program, every: list[MetricApplied]) -> Fault:
    first = every[0]
    text, numbers = sorted(sides(first), key=lambda side: getattr(side.array, "form", None) is not Form.TEXT)
    return Fault(
        first.row.harm[Clash.TEXT_BESIDE_NUMBERS],
        first.site,
        f"{first.name} compares {called(text.arg, 'one side')}, which holds text, "
        f"with {called(numbers.arg, 'the other')}, which holds numbers",
        "encode both sides alike, or turn the numbers back into names",
        runs=every,
        notes=[label_note(text.array)],
        # Text that a model is trained on, or an argmax that is taken for a name, is the cause.
        subjects=[
            *program.losses,
            *program.all(EstimatorUsed),
            *(each for each in program.all(Decoded) if program.comes_from(first.predicted, each)),
        ],
    )


def _beside_classes(program: Program) -> Iterator[Fault]:
    undecoded = partial(_undecoded, program)
    faulty = filter(undecoded, program.all(MetricApplied))
    for every in grouped(faulty, lambda event: undecoded(event)[0].array.trail.origins()[0]).values():
        first, (arg, array, _) = every[0], undecoded(every[0])[0]
        holds, notes = "rows of 0s and 1s" if forms.is_thresholded(array) else "one-hot rows", [label_note(array)]
        if isinstance(array, Scores):
            holds = "probabilities" if array.is_probabilities else "scores"
            notes = [(describe.made_at(array), "made here"), *head_note(array)]
        has_one_unit = isinstance(array, Scores) and predictions.has_one_unit(array)
        yield Fault(
            Harm.RAISES,
            site_of(arg, first.site),
            f"{first.name} raises a ValueError: it compares class labels, but {called(arg, 'one side')} holds {holds}",
            "compare it with a threshold"
            if has_one_unit
            else "decode it with argmax, or with a threshold if a sample can have several classes",
            [decode_sides(every, undecoded)],
            every,
            [*notes, *((each.site, f"{each.name} gets them too") for each in every[1:])],
        )


def _undecoded(program: Program, event: MetricApplied) -> list[Side]:
    found = clashes(program, event)
    if found.keys().isdisjoint({Clash.SCORES_FOR_CLASSES, Clash.ROWS_BESIDE_CLASSES, Clash.ROWS_FOR_CLASSES}):
        return []
    rows = [side for side in sides(event) if forms.is_matrix_of_one_hot(side.array)]
    if Clash.ROWS_FOR_CLASSES in found or (Clash.ROWS_BESIDE_CLASSES in found and not rows):
        rows += [side for side in sides(event) if forms.is_thresholded(side.array)]
    return [side for side in sides(event) if is_scores(side.array)] + rows
