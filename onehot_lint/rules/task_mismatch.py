"""Reports a `task`, `objective`, `problem_type` or `average` that does not fit the labels.

## Why is this bad?
These options say what the labels mean, and the library takes their word. TorchMetrics raises on a binary task with a
third class, and on a multiclass task with no count; given one score a sample, a multiclass metric shows a wrong number.
scikit-learn's `f1_score`, `precision_score` and `recall_score` raise on three classes unless `average` is set.

The boosters raise on a multiclass objective with no `num_class`, and on a binary one with it. On three classes most
binary objectives raise, and LightGBM's silently takes every class but 0 for the positive one.

Where the labels are out of view and only the model has three outputs or more, it is a warning.

## When it stays silent
On two classes, where a third value is ignored or masked out, and where the task is chosen at run time. `XGBClassifier`
replaces a binary objective itself.

## Fix
Sets the task that fits, with its count, and `average="macro"` in scikit-learn. Unsafe, because the numbers then mean
something else and their names may change. Adding or dropping a count is safe.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, tasks
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.clashes.tasks import Judged, count_of_labels, labels_of
from onehot_lint.facts.events import LossApplied, MetricApplied
from onehot_lint.facts.losses import Measure
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.tasks import set_task
from onehot_lint.rules.shared.fault import Fault, activations, losses_beside
from onehot_lint.rules.shared.telling import also_at, called, head_note, label_note
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Site

_MAX_SHOWN = 3
_OF_THE_HEAD = (Clash.ONE_SCORE_FOR_CLASSES, Clash.MANY_UNITS, Clash.PREDICTS_MORE_THAN_TWO)


def check(program: Program) -> Iterator[Fault]:
    every: list[Judged] = [*program.losses_and_metrics, *program.all(MetricApplied)]
    faulty = (use for use in every if tasks.task_clashes(program, use))
    for uses in grouped(faulty, lambda use: use.measure and use.measure.written.site.place).values():
        first = uses[0]
        if measure := first.measure:
            clash, labels = tasks.task_clashes(program, first)[0], labels_of(first)
            scores = tasks.scores_behind(program, first)
            notes = [*([label_note(labels)] if labels.form else []), *(head_note(scores) if scores else [])]
            yield Fault(
                clashes(program, first, measure.row)[clash],
                _site(first, measure, clash),
                _message(program, first, measure, clash),
                _advice(program, first, measure),
                [set_task(first)],
                uses,
                [*notes, *also_at(uses[:_MAX_SHOWN], "they meet here")],
                # A head that does not suit its own loss is the cause.
                subjects=[*uses, *(losses_beside(program, first) if clash in _OF_THE_HEAD else ())],
                consequences=activations(use for use in uses if isinstance(use, LossApplied)),
            )


def _site(use: Judged, measure: Measure, clash: Clash) -> Site:
    """The option that is wrong, or else the call or the dict that lacks it."""
    options = (measure.options.get(name) for name in measure.row.sets if clash is not Clash.NO_COUNT)
    return next((arg.site for arg in (*options, measure.written) if arg and arg.written), use.site)


def _message(program: Program, use: Judged, measure: Measure, clash: Clash) -> str:
    row = measure.row
    is_written = row.sets.keys() <= measure.options.keys()
    name = measure.shown if not row.sets else describe.options(row)
    name = name if is_written else f"{name}, which is taken when none is given,"
    if clash is Clash.NO_COUNT:
        return f"{name} needs {row.count_option}"
    if clash is Clash.TWO_WITHOUT_COUNT:
        return f"{name} needs {row.width_option} where there are only two classes"
    if clash is Clash.SPARE_COUNT:
        return f"{name} makes one output, but {row.width_option} is {integer(measure.options[row.width_option].value)}"
    if row.target == "binary":
        is_per_output = row.count_option or clash in (Clash.IDS_FOR_BINARY, Clash.MANY_UNITS)
        purpose = "a 0 or 1 for each output" if is_per_output else "two classes"
    else:
        purpose = {"any": "amounts", "one-hot": "one-hot rows"}.get(row.target, "one class out of several")
    return f"{name} is for {purpose}, but {_evidence(program, use, clash)}"


def _evidence(program: Program, use: Judged, clash: Clash) -> str:
    labels, scores = labels_of(use), tasks.scores_behind(program, use)
    target = called(use.target if isinstance(use, LossApplied) else use.truth, "the target")
    if clash in (Clash.ONE_SCORE_FOR_CLASSES, Clash.ONE_UNIT):
        return "the model gives one score for each sample"
    if clash in _OF_THE_HEAD:
        return f"the model has {integer(scores and scores.width) or 'several'} outputs for one label"
    if (count := count_of_labels(labels) or 0) > 2:
        return f"{target} has {count} classes"
    if clash is Clash.ROWS_FOR_IDS and labels.form is None:
        return f"{target} has a row for each sample"
    return f"{target} holds {describe.form(labels)}"


def _advice(program: Program, use: Judged, measure: Measure) -> str:
    row = tasks.fitting_row(program, use)
    if row is None:
        return "choose the task that fits the labels"
    if row is measure.row:
        return f"pass the number of classes as {row.count_option}" if row.count_option else f"drop {row.width_option}"
    name = describe.name_like(measure, row)
    return f"use {describe.options(row) or name}" + (f" with {row.count_option}" if row.count_option else "")
