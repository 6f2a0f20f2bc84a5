"""Reports a metric that crashes on the labels' form or count, or that shows a wrong number for it.

## Why is this bad?
In Keras, `Precision`, `Recall`, `AUC` and `F1Score` raise on class indices, and sparse metrics on one-hot rows: errors.
Others run and mislead, which is a warning. `CategoricalAccuracy` on indices shows about chance, `BinaryAccuracy` on
one-hot rows is inflated, the `Accuracy` class compares probabilities for equality and shows 0, and `"accuracy"` on
multi-label targets showed 0.63 for a model that was 0.96 right.

In TorchMetrics, `num_classes` or `num_labels` must be the width of the scores and hold every label, and a multiclass
metric takes class indices. A `task` that does not fit is OH212.

A booster raises on a metric for another number of classes, such as `"logloss"` on three. With `scoring="f1"` or
`"roc_auc"` on three, a search or a cross-validation scores NaN throughout.

## When it stays silent
On `"accuracy"` with single-label targets, which Keras resolves from the shapes, and on custom metrics.

## Fix
Uses the matching metric under the same name. Where there is none, encodes the labels and uses the categorical loss; for
a binary `F1Score`, makes the labels a column and sets a threshold. Safe where the metric crashes in every version
and the labels' form is known. In TorchMetrics, passes the right count or the class indices. A metric that would
crash on labels that are out of view has no fix, since it may be the loss that is wrong. The name of a booster's
metric, or of a scorer, becomes the one that fits, which is unsafe.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, readings, tasks
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.forms import Task
from onehot_lint.facts.losses import Metric
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program, grouped
from onehot_lint.facts.words import MetricNamed
from onehot_lint.remedies.conversions import encode_targets
from onehot_lint.remedies.losses import cut_metric_at_half, metric_for, name_metric, swap_loss, swap_metric
from onehot_lint.remedies.operands import targets_as_columns
from onehot_lint.remedies.plan import Change
from onehot_lint.remedies.tasks import decode_for_metric, set_count
from onehot_lint.remedies.words import name_for_task
from onehot_lint.rules.shared.fault import Fault, losses_beside
from onehot_lint.rules.shared.telling import called, head_note, loss_for, site_of, story
from onehot_lint.values.scalars import integer, text

_WORDS: dict[Task | None, str] = {
    "index": "class indices",
    "one-hot": "one-hot labels",
    "binary": "0/1 labels and one output",
    "multi-label": "multi-label targets",
}
_OF_THE_COUNT = (Clash.OTHER_COUNT, Clash.COUNT_BELOW_LABELS, Clash.COUNT_BELOW_PREDICTIONS)


def check(program: Program) -> Iterator[Fault]:
    yield from _by_name(program)
    for splits in grouped((use for use in program.losses_and_metrics if use.metrics), lambda use: use.group).values():
        use = splits[0]
        for metric in use.metrics:
            found = clashes(program, use, metric.row)
            for clash, harm in [each for each in found.items() if each[0] not in metric.row.codes][:1]:
                if clash in _OF_THE_COUNT:
                    yield _of_the_count(program, splits, metric, clash)
                    continue
                written, task = metric.written, readings.task(program, use)
                task = "one-hot" if clash is Clash.ROWS_FOR_ONE_CLASS else task
                verb = "fails on" if harm.severity == "error" else "shows a wrong number for"
                advice, changes = _remedies(program, splits, metric, clash)
                yield Fault(
                    harm,
                    site_of(written, use.site),
                    f"the metric {written.site.quote if written.written else metric.name} {verb} {_WORDS[task]}",
                    advice,
                    changes,
                    splits,
                    story(splits),
                    subjects=[*splits, *losses_beside(program, use)],
                )


def _by_name(program: Program) -> Iterator[Fault]:
    unfit = (each for each in program.all(MetricNamed) if each.wanted)
    for every in grouped(unfit, lambda each: describe.made_at(each.name.value).place).values():
        first = every[0]
        classes = "two classes" if first.has_two_classes else "more than two classes"
        yield Fault(
            first.harm,
            describe.made_at(first.name.value),
            f"the metric {text(first.name.value)!r} fails on {classes}",
            f"use {first.wanted!r}",
            [name_for_task(every)],
            every,
            [(first.site, "it is computed here")],
            # The fix of a wrong objective takes its metrics along.
            subjects=program.at_place(LossApplied, first.site),
        )


def _of_the_count(program: Program, splits: list[LossApplied], metric: Metric, clash: Clash) -> Fault:
    use, option = splits[0], metric.row.count_option or ""
    given, scores = metric.options[option], tasks.scores_behind(program, use)
    evidence = f"the model has {integer(scores and scores.width) or 'another number of'} outputs"
    if clash is Clash.COUNT_BELOW_LABELS:
        evidence = f"{called(use.target, 'the target')} goes up to {use.truth.high}"
    return Fault(
        metric.row.harm[clash],
        site_of(given, metric.written.site),
        f"{metric.shown} has {option}={integer(given.value) or given.site.quote}, but {evidence}",
        f"pass the number of outputs as {option}",
        [set_count(use)],
        splits,
        [*story(splits), *(head_note(scores) if scores else ())],
        subjects=[*splits, *losses_beside(program, use)],
    )


def _remedies(program: Program, splits: list[LossApplied], metric: Metric, clash: Clash) -> tuple[str, list[Change]]:
    use = splits[0]
    if clash is Clash.ROWS_FOR_ONE_CLASS:
        return "pass the class indices", [decode_for_metric(splits)]
    if clash is Clash.ON_ONE_UNIT_AND_VECTOR and "threshold" in metric.row.options:
        as_column = targets_as_columns(splits) & cut_metric_at_half(use, metric)
        return "pass the labels as a column, and give the metric threshold=0.5", [as_column]
    changes = [name_metric(use, metric), swap_metric(use, metric)]
    is_on_ids = clash in (Clash.ON_ID_VECTOR, Clash.ON_OTHER_IDS)
    if is_on_ids and use.role != "metric":
        changes.append(encode_targets(program.sharing_loss(use)) & swap_loss([use], "one-hot"))
    if row := metric_for(program, use, metric):
        return f"use {row.class_name}{describe.settings(row)}", changes
    if is_on_ids:
        with_loss = f" and use {loss_for(use, 'one-hot')}" if use.loss else ""
        return f"one-hot encode the labels{with_loss}, or drop the metric", changes
    return "drop the metric, or use a binary accuracy in its place", changes
