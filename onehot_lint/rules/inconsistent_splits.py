"""Reports splits of one data set that are not encoded alike.

## Why is this bad?
If the training labels are one-hot and the validation labels are not, the run fails at the end of its first epoch. If an
encoder is fitted again on the test data, it numbers the categories that it finds there: when one is missing, the same
code means something else in each split, with no error. That depends on the data, so it is a warning.

Features from one side of `train_test_split`, or of a Keras data set, with labels from the other are an error.

## When it stays silent
On one encoder reused for different columns, on fixed categories, on a single fit on whichever split, and on scalers and
imputers.

## Fix
Encodes the odd split like the others, which is safe. There is no fix if the others were renumbered on their way.
Replaces the second fit by `transform`, which is unsafe: it changes the codes, and it raises on a category that the
training data lacks. Passing the labels of the other side is unsafe too.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import forms
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.forms import is_ids
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.facts.refits import refits
from onehot_lint.facts.shapes import difference
from onehot_lint.facts.sides import crossings
from onehot_lint.remedies.categories import reuse_encoder
from onehot_lint.remedies.conversions import decode_alike, encode_alike, pass_other_side
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import (
    also_at,
    called,
    label_note,
    loss_name,
    site_of,
    story,
    target_name,
    target_site,
)


def check(program: Program) -> Iterator[Fault]:
    compiled = (use for use in program.losses if use.compiled and use.row.target != "any")
    for splits in grouped(compiled, lambda use: use.group).values():
        yield from _unlike_forms(program, splits)
    for crossing in crossings(program):
        event, target = crossing.event, crossing.target
        message = (
            f"{called(target, 'the target')} comes from the other side of the split than the features that it meets"
        )
        notes, changes = [(crossing.split.site, "split here")], [pass_other_side(crossing)]
        site, advice = site_of(target, event.site), "take both from the same side"
        yield Fault(Harm.FAILS, site, message, advice, changes, [event], notes, subjects=[event])
    for first, second, models in refits(program, lambda event: event.instance is not None):
        trained, fit = first.fitted or first, second.fitted or second
        how = "again" if fit.site.tick > trained.site.tick else "separately"
        data = called(fit.source, "held-out data")
        yield Fault(
            Harm.MISLEADS,
            fit.site,
            f"{second.encoder} is fitted {how} on {data}, so a category may get another code than in training",
            "fit the encoder once, and use transform for the other splits",
            [reuse_encoder(first, second)],
            [second],
            [(trained.site, "fitted on the training data here"), *also_at(models, "both reach this model")],
            label=f"fitted {how}",
            subjects=[second],
            consequences=models,
        )


def _unlike_forms(program: Program, splits: list[LossApplied]) -> Iterator[Fault]:
    target = splits[0].row.target
    rows, ids = [use for use in splits if use.truth.is_rows], list(filter(is_ids, splits))
    names = [use for use in splits if use.truth.form is Form.TEXT]
    coded = [use for use in splits if forms.category_encoder(use.labels)]
    if names and coded:
        odd, right, form = names, coded[0], "not encoded"
    elif rows and ids and target == "index":
        odd, right, form = rows, ids[0], "one-hot"
    elif rows and ids and (target == "one-hot" or difference(rows[0].truth.width, rows[0].scores.width) == 0):
        odd, right, form = ids, rows[0], "not one-hot"
    else:
        return
    name, other = target_name(odd[0]), target_name(right)
    if name == other:
        other = f"at the {right.role} call {'before' if right.site.tick < odd[0].site.tick else 'after'} this one"
    yield Fault(
        Harm.RAISES if Harm.RAISES in clashes(program, odd[0]).values() else Harm.FAILS,
        target_site(odd[0]),
        f"{name} is {form}, unlike {other}, and {loss_name(odd[0])} takes only one form",
        "encode every split alike",
        [decode_alike(odd, right) if odd is rows else encode_alike(odd, right)],
        odd,
        [label_note(right.truth), (target_site(right), "the other form is passed here"), *story(odd)],
        label=form,
        subjects=splits,
    )
