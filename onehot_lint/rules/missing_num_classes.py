"""Reports `to_categorical` and `F.one_hot` calls that infer their width from the data, or count it in each batch.

## Why is this bad?
The inferred width is the largest label plus one. A batch or a split that lacks the highest class comes out too narrow,
and the loss then fails on its shape, often only at validation or many steps in.

It is an error where the widths provably differ or are counted under `jax.jit`. It is a warning where the labels may
well lack the highest class: a batch, one sample, fewer than 20 rows, or a cut through labels that may be sorted. For a
whole split it is a note, since the program works while each split holds that class.

A width such as `y.max() + 1` counts as inferred where it is taken anew from each batch or split that meets a loss.
That holds for rows that are made by hand too, with `scatter_` or `rows[arange(n), y] = 1`.

## When it stays silent
When this is the only encoding of the labels and the head reads its width from the result. When the rows
are only decoded again or contracted by `einsum` with a class axis of their own, when one row only lends its shape to
`zeros_like`, and when they are never read although another encoding is.

## Fix
Passes the head's width or the data set's, by the name that feeds it if there is one. That is safe, because a run that
works today has exactly that width, unless the splits were numbered by separate fits of an encoder. Otherwise it
computes one count over all splits, gives later splits the width of the first, or in a hand-written PyTorch loss reads
the width from the scores. Those are unsafe. A width is never guessed from the data for a head that is out of view.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from onehot_lint.facts import counts, uses
from onehot_lint.facts.arrays import FEW_ROWS, SUBSET, Form, Labels, split_of
from onehot_lint.facts.counted import is_counted, tracing
from onehot_lint.facts.events import Decoded, IndexEncoded, LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import Verb
from onehot_lint.remedies.widths import (
    count_all_splits,
    follow_first_split,
    follow_scores,
    heads_met,
    pass_count,
    row_losses,
)
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import also_at, called, head_notes
from onehot_lint.values.scalars import integer, text

_EINSUM_OPERANDS = re.compile(r"([\w., ]+)->")
_BLANKS = frozenset({"zeros_like", "ones_like", "empty_like"})


def check(program: Program) -> Iterator[Fault]:
    for splits in program.by_labels(program.all(IndexEncoded)):
        inferred = [event for event in splits if event.inferred and not _is_a_template(event)]
        if not inferred or _size_their_own_heads(program, inferred, splits) or _takes_any_width(program, splits):
            continue
        first, (harm, reason), losses = inferred[0], _verdict(program, inferred, splits), row_losses(program, splits)
        yield Fault(
            harm,
            first.site,
            f"{first.encoder} infers its width from {called(first.source, 'the labels')}{reason}",
            f"pass {first.traits.width_keyword if first.source.written else 'the number of classes'}"
            + ", from a parameter if the callers differ" * _is_shared(program, first),
            [
                pass_count(inferred, splits),
                count_all_splits(inferred),
                follow_first_split(inferred),
                follow_scores(inferred),
            ],
            losses if harm is Harm.FAILS else inferred,
            [*also_at(splits, "the same classes are encoded here too"), *head_notes(losses)],
            label="the width is the largest label plus one",
            subjects=inferred,
            consequences=losses if harm is Harm.FAILS else (),
        )


def _is_shared(program: Program, event: IndexEncoded) -> bool:
    return len({run.site.calls for run in program.at_same_place(event)}) > 1


def _takes_any_width(program: Program, splits: list[IndexEncoded]) -> bool:
    """Whether nothing that reads the rows depends on how many columns they have."""
    if program.fed_by(*splits):
        return False
    readers = [each for event in splits for each in uses.readers(event.result)]
    if not readers:
        # Where no encoding is read at all, the code is a fragment and its readers are out of view.
        return bool(program.fed_by(*program.all(IndexEncoded)))
    decodings = {event.site.place for event in program.all(Decoded) if event.axis}
    return all(each.site.place in decodings or _has_free_class_axes(each) for each in readers)


def _is_a_template(event: IndexEncoded) -> bool:
    """`zeros_like(one_hot(n - 1))` is a way to say the width."""
    names = {uses.name_of(each.site) for each in uses.readers(event.result)}
    return bool(names) and names <= _BLANKS and not (event.given.batch or event.given.many)


def _has_free_class_axes(reader: Reader) -> bool:
    """In `einsum("nc,nk->ck", a, b)`, neither last axis has to match another."""
    equation = text(reader.operands[0].value) if reader.verb is Verb.CONTRACT and reader.operands else None
    match = _EINSUM_OPERANDS.match(equation or "")
    return match is not None and all(match[1].count(axes.strip()[-1:]) == 1 for axes in match[1].split(","))


def _size_their_own_heads(program: Program, inferred: list[IndexEncoded], splits: list[IndexEncoded]) -> bool:
    """Every inferred width sizes the head that it meets, and every other split takes its width from one of them."""
    if not all(event.inferred or counts.is_read_from(event.width.value, inferred) for event in splits if event.width):
        return False
    return all(_sizes_a_head(program, runs) for runs in grouped(inferred, lambda event: event.site.calls).values())


def _sizes_a_head(program: Program, runs: list[IndexEncoded]) -> bool:
    if any(event.given.batch for event in runs):
        return False
    if met := heads_met(program, runs):
        return all(counts.is_read_from(width, runs) for width in met)
    return any(counts.is_read_from(width, runs) for width in counts.head_widths(program.losses))


def _verdict(program: Program, inferred: list[IndexEncoded], splits: list[IndexEncoded]) -> tuple[Harm, str]:
    heads = heads_met(program, splits)
    if traced := next(filter(None, (tracing(program, event) for event in inferred)), None):
        return Harm.RAISES, f", whose values are not known under {traced.compiler}"
    for event in inferred:
        labels, widest = event.labels, _widest_beside(program, event, splits)
        high = labels.high if labels.form is Form.INDEX and not labels.soft else None
        if high is not None and high + 1 < widest:
            return Harm.FAILS, f": at most {high + 1} columns, where {widest} are needed"
    if all(_cannot_go_wrong(program, event) for event in inferred):
        is_whole = all(event.labels.complete for event in inferred)
        condition = "the data holds the highest class" if is_whole else "nothing needs a fixed number of columns"
        return Harm.FRAGILE, f", which works only while {condition}"
    if any(_runs_on_batches(program, event) for event in inferred):
        return Harm.MISLEADS, " for each batch, so a batch without the highest class gets fewer columns"
    harm = Harm.MISLEADS if any(_may_lack_a_class(event.labels) for event in inferred) else Harm.FRAGILE
    if len({event.site.calls for event in splits}) > 1:
        return harm, " for each split, so a split without the highest class gets fewer columns"
    if units := next(filter(None, map(integer, heads)), None):
        return harm, f", so the rows fit the model's {units} outputs only if the largest label is {units - 1}"
    return harm, ", so the number of columns changes with the data"


def _runs_on_batches(program: Program, event: IndexEncoded) -> bool:
    given, is_in_function = event.given, bool(event.site.frame.function)
    is_batched_later = any(use.truth.batch for use in program.fed_by(event))
    if given.batch or (is_batched_later and not _runs_once(event)) or (event.repeated and is_counted(event)):
        return True
    # An encoder that takes only tensors is written where a batch is at hand.
    is_in_step = not event.traits.converts or any(uses.verb_at(use.site) is Verb.STEP for use in program.fed_by(event))
    if given.many:
        return event.repeated and is_in_step and split_of(given).note == SUBSET
    if is_in_step:
        is_weighed = bool(uses.verbs(event.result) & {Verb.MULTIPLY, Verb.CONTRACT}) and not _runs_once(event)
        return event.repeated or (is_in_function and (is_weighed or bool(program.fed_by(event))))
    is_item = given.trail.passes or given.rank == 0
    return event.repeated and (is_in_function or is_item or not program.fed_directly(event))


def _runs_once(event: IndexEncoded) -> bool:
    """No loop is on the way to it. The way to a function that nothing calls starts at its name, and may hide one."""
    return not event.repeated and event.site.outermost.has_call


def _may_lack_a_class(labels: Labels) -> bool:
    if labels.complete:
        return False
    part = split_of(labels)
    is_cut = part.note == SUBSET and not (part.reorders or labels.mixed or labels.exact or labels.high is None)
    is_drawn = labels.mixed or labels.drawn_from is not None or not labels.exact
    return is_cut or (is_drawn and (integer(labels.shape.rows) or FEW_ROWS) < FEW_ROWS)


def _widest_beside(program: Program, event: IndexEncoded, splits: list[IndexEncoded]) -> int:
    """Of the heads that these rows meet, and of the other rows that meet the same ones."""
    met = {use.group for use in row_losses(program, [event])}
    rows = [use.truth.width for use in row_losses(program, splits) if use.compiled and use.group in met]
    return max((integer(width) or 0 for width in (*heads_met(program, [event]), *rows)), default=0)


def _cannot_go_wrong(program: Program, event: IndexEncoded) -> bool:
    """The highest class is there, or the rows are only shown and ranked."""
    if event.labels.complete and not event.given.batch:
        return True
    ranking = [
        use for use in program.all(LossApplied) if use.role == "metric" and any(m.row.any_width for m in use.metrics)
    ]
    verbs = {each.verb for each in uses.other_readers(event.result, ranking)}
    return verbs <= {Verb.PRINT, Verb.RANK} and bool(uses.readers(event.result)) and not program.fed_by(event)
