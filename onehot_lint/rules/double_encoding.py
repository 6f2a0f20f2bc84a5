"""Reports one-hot encoding of labels that are one-hot already.

## Why is this bad?
Encoding rows of shape `(n, k)` again gives `(n, k, 2)` or `(n, k, k)`. The encoder says nothing, and `fit` fails later
with a shape error. The first encoding is easy to miss: `flow_from_directory` does it by default, and so does a notebook
cell that is run twice. Rows that were smoothed or mixed in between are still rows. Label smoothing by `scatter_`, and
timm's `Mixup`, encode too.

An iterator's `.classes` holds integers, so encoding it is valid. But passing the result to `fit` beside the iterator is
an error, and an encoding that nothing needs, or whose width is inferred, is a warning.

## When it stays silent
After a `LabelBinarizer` that has two classes, or an unknown number. When the second step is `get_dummies` or
`LabelBinarizer`, which leave one-hot rows alone. On `.classes` encoded at the iterator's own width, or at a given width
for a metric or for a fit on other inputs.

## Fix
Drops the second encoding: safe where only losses read its result. A call that gets indices on some runs and rows on
others is guarded by their rank, which is unsafe. For `.classes`, drops the argument and the unused encoding, or ties
the width to the iterator. There is no fix for `scatter_` or `Mixup`, which do more than encode.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.events import CategoryEncoded, Encoded, IndexEncoded, LossApplied
from onehot_lint.facts.feeds import Loader
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program, made_by
from onehot_lint.facts.shapes import difference
from onehot_lint.remedies.encoders import drop_second_encoding, guard_encoding, pass_iterator_alone
from onehot_lint.remedies.widths import take_width_from_iterator
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import also_at, called, label_note, target_site


def check(program: Program) -> Iterator[Fault]:
    groups: list[Sequence[Encoded]] = [
        *program.by_labels(each for each in program.all(IndexEncoded) if _is_second(program, each))
    ]
    groups += [
        [each] for each in program.all(CategoryEncoded) if each.encoder == "OneHotEncoder" and _is_second(program, each)
    ]
    for splits in groups:
        first, losses = splits[0], program.fed_by(*splits)
        notes = [*(label_note(event.given) for event in splits), *also_at(splits, "encoded again here too")]
        yield Fault(
            Harm.RAISES if any(use.row.takes and use.truth.is_rows for use in losses) else Harm.FAILS,
            first.site,
            f"{first.encoder} encodes {called(first.source, 'its input')}, which is one-hot already",
            "drop the second encoding",
            [drop_second_encoding(splits, losses), guard_encoding(splits)],
            losses or splits,
            [*notes, *((target_site(use), "it reaches the loss here") for use in losses[:1])],
            label="encoded a second time",
            subjects=splits,
            consequences=losses,
        )
    for event in program.all(IndexEncoded):
        if event.labels.listing and event.labels.listing.mode == "categorical":
            yield from _of_listing(program, event, event.labels.listing)


def _is_second(program: Program, event: Encoded) -> bool:
    labels, losses = event.labels, program.fed_directly(event)
    if labels.form is not Form.ONE_HOT and not (_are_meant_as_one_hot(labels, losses) or program.blends_rows(event)):
        return False
    if not event.source.written:
        return True
    reshaped = (use for use in program.fed_by(event) if use.truth.rank and event.result.rank)
    if any((use.truth.rank or 0) < (event.result.rank or 0) for use in reshaped):
        return False
    # A head with one more axis gives each column a pair of outputs, on purpose.
    return not any(use.scores.rank == (event.result.rank or 0) > 2 for use in losses)


def _are_meant_as_one_hot(flags: Labels, losses: list[LossApplied]) -> bool:
    """Where the source does not show how many 1s a row has, a softmax over the rows says that it is one."""
    fits = any(
        use.row.target == "one-hot" and use.scores.rank == 2 and use.scores.activation != "sigmoid" for use in losses
    )
    return fits and flags.form is Form.FLAGS and flags.rank == 2 and not flags.independent


def _of_listing(program: Program, event: IndexEncoded, loader: Loader) -> Iterator[Fault]:
    beside = [use for use in program.losses if use.beside and made_by(use.beside.value, event)]
    notes = [(loader.site, "this iterator yields one-hot labels itself")]
    source = called(event.source, "the iterator's classes")
    if beside:
        message = f"{source} is encoded and passed beside an iterator that yields its own one-hot labels"
        notes += [(use.beside.site, "labels beside an iterator are refused") for use in beside if use.beside]
        changes = [pass_iterator_alone(event, beside)]
        yield Fault(
            Harm.RAISES, event.site, message, "pass the iterator alone", changes, beside, notes, subjects=[event]
        )
    elif difference(event.result.shape.last, loader.classes) != 0 and (
        event.inferred or not uses.other_readers(event.result)
    ):
        message = f"{source} is encoded again, at a width that may disagree with the iterator's own one-hot labels"
        advice, changes = "take the width from the iterator", [take_width_from_iterator(event)]
        yield Fault(Harm.MISLEADS, event.site, message, advice, changes, [event], notes, subjects=[event])
