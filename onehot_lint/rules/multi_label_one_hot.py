"""Reports `to_categorical` on labels that hold several classes for each sample.

## Why is this bad?
`to_categorical` gives every number its own one-hot row. A multi-hot matrix, several ids a sample or several table
columns become a rank-3 array that no `(n, k)` output matches, and lists of different lengths crash the encoder itself.

## When it stays silent
On `(n, t)` tags and on masks with a head that predicts each step or pixel. When the result is reduced over the id axis,
or is a model's input.

## Fix
Keeps or builds the multi-hot matrix, with a sigmoid head and a binary loss. Safe where the head and the loss are
already those.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import describe, forms, uses
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.remedies.encoders import keep_multi_hot
from onehot_lint.rules.shared.fault import Fault, activations
from onehot_lint.rules.shared.telling import also_at, called, head_notes, label_note
from onehot_lint.values.scalars import integer


def check(program: Program) -> Iterator[Fault]:
    for splits in program.by_labels(event for event in program.all(IndexEncoded) if _is_faulty(program, event)):
        first, labels = splits[0], splits[0].labels
        losses = program.fed_directly(*splits)
        holds = "several ids for each sample" if labels.form in (Form.INDEX, None) else describe.form(labels)
        yield Fault(
            Harm.RAISES if losses or labels.form is Form.ID_LISTS else Harm.FAILS,
            first.site,
            f"{first.encoder} takes one class for each sample, but {called(first.source, 'its input')} holds {holds}",
            "use a multi-hot matrix, with a sigmoid head and a binary loss",
            [keep_multi_hot(splits, losses)],
            splits if labels.form is Form.ID_LISTS else losses or splits,
            [label_note(labels), *also_at(splits), *head_notes(losses)],
            label="gives each number a row of its own",
            subjects=splits,
            consequences=[*losses, *activations(losses)],
        )


def _is_faulty(program: Program, event: IndexEncoded) -> bool:
    labels, losses = event.labels, program.fed_directly(event)
    if event.traits.is_lookup:
        return False
    if labels.form is Form.MULTI_HOT and not losses:
        return not uses.readers(event.result)
    return labels.form is Form.ID_LISTS or any(_has_an_axis_too_many(event, use) for use in losses)


def _has_an_axis_too_many(event: IndexEncoded, use: LossApplied) -> bool:
    # A binary loss says that the head has no axis for steps, where its rank is not known.
    labels, is_flat = event.labels, use.scores.rank == 2 or (use.scores.rank is None and use.row.target == "binary")
    if use.truth.rank not in (3, None) or not use.truth.is_rows:
        return False
    if labels.form is Form.MULTI_HOT:
        return use.scores.rank in (2, None)
    if forms.may_list_ids(event):
        return is_flat
    if labels.form in (Form.INDEX, None) and use.row.target == "binary" and not event.traits.converts:
        return is_flat and labels.rank == 2 and not labels.shape.is_column
    if labels.form not in (Form.INDEX, Form.FLAGS, Form.COLUMNS) or labels.rank != 2 or labels.shape.is_column:
        return False
    # An unknown width could be one, which the encoder drops, unless the head is as wide.
    is_wide = integer(labels.width) is not None or difference(labels.width, use.scores.width) == 0
    return is_wide and is_flat
