"""Reports labels that start at 1 where classes are numbered from 0.

## Why is this bad?
Labels 1 to K do not fit K columns or K outputs. Keras, PyTorch and XGBoost raise on label K, and `tf.one_hot` silently
gives it a row of zeros. With an inferred width nothing fails, but the first column is always zero: that is a warning.

## When it stays silent
When you wrote a width of K + 1 yourself, or cut the empty column off.

## Fix
Subtracts 1 on every split, and adds it back wherever predictions are decoded. Safe where the program crashes today and
no `argmax` has to change. There is no fix with class weights or an ignored class, which would have to move too,
or where the trained weights are loaded into another network.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import counts, forms, uses
from onehot_lint.facts.arrays import Labels
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, made_by
from onehot_lint.facts.verbs import Verb
from onehot_lint.remedies.numbering import shift_at_encoders, shift_at_estimator, shift_at_losses
from onehot_lint.rules.shared.fault import Fault, of_fit, of_labels
from onehot_lint.rules.shared.grouping import by_estimator
from onehot_lint.rules.shared.telling import also_at, called, head_notes, label_note, target_site

_HELP = "subtract 1 from the labels, and add it back to decoded predictions"


def check(program: Program) -> Iterator[Fault]:
    for splits in program.by_labels(program.all(IndexEncoded)):
        if first := next((event for event in splits if forms.starts_at_one(event.labels)), None):
            yield from _at_encoders(program, first, splits)
    for found in clashing(program, Clash.ONE_BASED):
        use = found.first
        takes = "a binary loss takes 0 and 1" if use.row.target == "binary" else "the outputs are numbered from 0"
        message = f"{called(use.target, 'the target')} {_span(use.truth)}, but {takes}"
        yield of_labels(found, target_site(use), message, _HELP, shift_at_losses(use), label="starts at 1")
    for fit, every in by_estimator(program, Clash.FITTED_FROM_ONE):
        message = f"{{}} starts at 1, but {fit.name} takes classes numbered from 0"
        yield of_fit(fit, Clash.FITTED_FROM_ONE, message, _HELP, shift_at_estimator(every))


def _span(labels: Labels) -> str:
    return f"runs from 1 to {labels.high}" if labels.high else "starts at 1"


def _at_encoders(program: Program, first: IndexEncoded, splits: list[IndexEncoded]) -> Iterator[Fault]:
    losses = program.fed_directly(*splits)
    if verdict := _verdict(program, first, splits, losses):
        harm, outcome = verdict
        works = harm is Harm.MISLEADS
        yield Fault(
            harm,
            first.site,
            f"{called(first.source, 'the input')} {_span(first.labels)}, so {outcome}",
            _HELP,
            [shift_at_encoders(splits, losses, works)],
            losses if first.inferred and losses else splits,
            [label_note(first.labels), *also_at(splits), *head_notes(losses)],
            label="starts at 1",
            subjects=splits,
            consequences=[] if works else losses,
        )


def _is_shifted_beside(program: Program, event: IndexEncoded, other: IndexEncoded) -> bool:
    is_fed = other.inferred and bool(program.fed_directly(other))
    return is_fed and forms.is_left_unshifted(event.labels, other.labels)


def _verdict(
    program: Program, first: IndexEncoded, splits: list[IndexEncoded], losses: list[LossApplied]
) -> tuple[Harm, str] | None:
    if not first.inferred:
        harm = Harm.FAILS if first.blanks_outliers else Harm.RAISES
        overflows = counts.ends_at(first.labels, first.result.shape.last)
        # Beside a head that has room for the last label, it is the width that is wrong.
        overflows &= not any(counts.is_above(width, first.labels) for width in counts.head_widths(losses))
        return (harm, "as many columns as there are classes cannot hold the last") if overflows else None
    # `to_categorical(y)[:, 1:]` drops the empty column.
    if any(not made_by(use.labels, first) for use in program.fed_by(first)):
        return None
    if program.fed_directly(first) and any(_is_shifted_beside(program, first, other) for other in splits):
        return Harm.RAISES, "its encoding is one column wider than that of the split that was shifted"
    fixed = [width for width in counts.head_widths(losses) if not counts.is_read_from(width, splits)]
    if any(counts.ends_at(first.labels, width) for width in fixed):
        return Harm.RAISES, "its encoding is one column wider than the head"
    # With no loss in view, other code may cut the column off, or take the rows as a model's input.
    goes_elsewhere = not losses and any(each.verb is not Verb.PRINT for each in uses.other_readers(first.result))
    has_zero = any(event.labels.low == 0 for event in splits)
    return None if fixed or has_zero or goes_elsewhere else (Harm.MISLEADS, "the first column is always zero")
