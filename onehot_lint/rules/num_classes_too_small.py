"""Reports a one-hot width that is not above the largest label.

## Why is this bad?
On arrays, `to_categorical` and `F.one_hot` raise. On tensors, `to_categorical` and `tf.one_hot` give those samples a
row of zeros and say nothing, so the model never learns their classes. The usual causes are a stale constant, `y.max()`
or `len(tokenizer.word_index)` without `+ 1`, and a count of distinct labels that have gaps.

## When it stays silent
When the largest label is not known, as after a selection by value, and on 255 in a tensor of masks, which asks for a
row of zeros. Labels that start at 1 are OH105, and 255 for pixels of no class is OH109.

## Fix
Passes the right count, to the head too if it has the same wrong one. Safe where the call crashes today and the head is
already right. There is no fix where the head is out of view, or the largest label is a mask's 255.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import counts, forms
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.events import IndexEncoded
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.remedies.widths import add_one, widen
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import also_at, called, counted, label_note
from onehot_lint.values.scalars import integer


def check(program: Program) -> Iterator[Fault]:
    for splits in program.by_labels(program.all(IndexEncoded)):
        faulty = [event for event in splits if _is_too_small(event) or _is_the_largest_label(event)]
        if not faulty:
            continue
        first, source, high = faulty[0], called(faulty[0].source, "the input"), faulty[0].labels.high or 0
        message, advice = f"the width is the largest label of {source}, which has no column", "add 1 to the width"
        if _is_too_small(first):
            columns = counted(integer(first.result.shape.last) or 0, "column")
            message = f"{source} goes up to {high}, which {columns} cannot hold"
            is_void = forms.has_void(first.labels)
            advice = (
                f"if {high} marks pixels of no class, mask them out first" if is_void else f"use a width of {high + 1}"
            )
        by_hand = [event for event in faulty if not event.source.written]
        yield Fault(
            Harm.FAILS if any(event.blanks_outliers for event in faulty) else Harm.RAISES,
            first.site,
            message,
            advice,
            [add_one(splits, faulty), widen(splits, faulty)],
            faulty,
            [label_note(first.given), *also_at(faulty, "too narrow here too")],
            label="too narrow",
            subjects=faulty,
            consequences=[*program.fed_directly(*splits), *program.fed_by(*by_hand)],
        )


def _is_too_small(event: IndexEncoded) -> bool:
    labels, width = event.labels, integer(event.result.shape.last)
    if event.inferred or labels.form is not Form.INDEX or not labels.exact or width is None or labels.high is None:
        return False
    # On tensors, this is the usual way to ask for a row of zeros.
    is_ignored = event.blanks_outliers and labels.high == forms.VOID and bool(labels.levels)
    return labels.high >= width > 0 and not is_ignored


def _is_the_largest_label(event: IndexEncoded) -> bool:
    return event.width is not None and counts.is_largest_label(event.width.value, event.given)
