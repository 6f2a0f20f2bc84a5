"""Reports probabilities or one-hot rows given to a scikit-learn metric that compares class labels.

## Why is this bad?
`accuracy_score`, `f1_score`, `classification_report` and the like raise "Classification metrics can't handle a mix of"
when one side holds scores, or when only one side is one-hot. `confusion_matrix` takes no one-hot rows at all. The
predictions of a linear regressor that was trained on class labels are such scores too.

## When it stays silent
For `roc_auc_score` and `log_loss`, which take scores, and for one-hot or multi-hot rows on both sides of any metric
but `confusion_matrix`.

## Fix
Decodes with `argmax`, or with a threshold for one unit and for multi-label outputs, in every metric that gets these
values. Where the classes are not 0, 1, 2..., it looks the column up in `classes_`. Safe where it is known which class
each column stands for.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from onehot_lint.facts import describe, forms, predictions
from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.clashes.scoring import Side, is_scores, sides
from onehot_lint.facts.events import MetricApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.decoding import decode_sides
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import called, head_note, label_note, site_of


def check(program: Program) -> Iterator[Fault]:
    undecoded = partial(_undecoded, program)
    faulty = filter(undecoded, program.all(MetricApplied))
    for every in grouped(faulty, lambda event: undecoded(event)[0].array.trail.origins()[0]).values():
        first, (arg, array, _) = every[0], undecoded(every[0])[0]
        holds, notes = "one-hot rows", [label_note(array)]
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
    if Clash.ROWS_FOR_CLASSES in found:
        rows += [side for side in sides(event) if forms.is_thresholded(side.array)]
    return [side for side in sides(event) if is_scores(side.array)] + rows
