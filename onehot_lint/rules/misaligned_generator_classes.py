"""Reports an iterator's `.classes` compared with predictions that are in another order.

## Why is this bad?
`.classes` lists the labels in file order, but Keras iterators shuffle by default. The confusion matrix and the report
then show chance results for a model that `evaluate` says is good. The same happens when the predictions come from an
iterator over other files.

## When it stays silent
With `shuffle=False`.

## Fix
Passes `shuffle=False`, unless the iterator also feeds `fit`, whose batches would then be sorted by class. Or reads the
classes from the iterator that was predicted on. Unsafe, because the reported numbers change.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath

from onehot_lint.facts import forms
from onehot_lint.facts.arrays import SUBSET, Array, Labels, Table, source_of, split_of
from onehot_lint.facts.events import EstimatorUsed, Event, MetricApplied, ScoresMade
from onehot_lint.facts.feeds import Loader
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.remedies.loaders import keep_file_order, read_classes_from
from onehot_lint.remedies.plan import Change
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import Const


def check(program: Program) -> Iterator[Fault]:
    reported: set[tuple[Loader, Loader]] = set()
    for event in program.all(MetricApplied):
        for truth, prediction in ((event.expected, event.predicted), (event.predicted, event.expected)):
            listed = _listing(truth)
            order = listed and (prediction.order or _collected_from(program, prediction, listed))
            if listed and order and (listed, order) not in reported:
                other_files = listed is not order and _reads_other_files(listed, order)
                if other_files or order.shuffles:
                    reported.add((listed, order))
                    yield _fault(event, truth, listed, order, other_files)


def _fault(event: MetricApplied, truth: Array, listed: Loader, order: Loader, other_files: bool) -> Fault:
    cause = "an iterator over other files" if other_files else "an iterator that shuffles"
    wanted = read_classes_from(forms.before_encoders(truth), order) if other_files else Change(())
    return Fault(
        Harm.MISLEADS,
        event.site,
        f".classes is in file order, but it is compared with predictions from {cause}",
        "predict on the same iterator, made with shuffle=False",
        [wanted & keep_file_order(order) if order.shuffles else wanted],
        [event],
        [(order.site, "the predictions follow this iterator"), (listed.site, "the classes come from this one")],
    )


def _collected_from(program: Program, prediction: Array, listed: Loader) -> Loader | None:
    """The loader whose order survives in predictions that were gathered row by row, or batch by batch."""
    picks = [step.site.tick for step in prediction.trail.ancestry() if step.note == SUBSET]

    def is_whole_source(event: Event) -> bool:
        return program.comes_from(prediction, event) and all(tick < event.site.tick for tick in picks)

    for made in program.all(ScoresMade):
        if made.scores.order and is_whole_source(made):
            return made.scores.order
    for use in program.all(EstimatorUsed):
        if use.method == "predict" and use.given and source_of(use.given).site is listed.site and is_whole_source(use):
            return listed
    return None


def _listing(array: Array) -> Loader | None:
    labels = forms.before_encoders(array)
    whole = split_of(labels) is split_of(array)
    return labels.listing if isinstance(labels, Labels) and whole else None


def _reads_other_files(first: Loader, second: Loader) -> bool:
    return any(one and other and _differ(one, other) for one, other in zip(first.source, second.source, strict=True))


def _differ(one: Value, other: Value) -> bool:
    if isinstance(one, Const) and isinstance(other, Const):
        return PurePosixPath(str(one.value)) != PurePosixPath(str(other.value))
    if isinstance(one, Table) and isinstance(other, Table):
        return split_of(one) is not split_of(other)
    # Two variables are taken to name two folders, but an expression may be spelt twice.
    return not one.trail.site.node.deep_equals(other.trail.site.node)
