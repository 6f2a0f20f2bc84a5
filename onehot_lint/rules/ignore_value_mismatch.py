"""Reports a padding or void label (255, -1, -100) that reaches a loss, metric or encoder which does not ignore it.

## Why is this bad?
Masks mark pixels of no class with 255, and sequences are padded with -1 or -100. A loss skips only the one label that
it is told to, by default -100 in PyTorch and none in Keras, and an encoder skips none. Any other such label is out of
range, so the call raises. It is an error where the data is known to hold the label, and a warning where the program
writes it in places that the data chooses.

A Transformers model skips only the tokens that are labelled -100. Any other padding of its labels is an error.

## When it stays silent
On labels that are selected, clamped or overwritten first, on a head that really has 256 outputs, and on encoders that
give the label a row of zeros, as `tf.one_hot` does. A mask of only 0 and 255 has two classes: that is OH203.

## Fix
Passes the matching `ignore_index` or `ignore_class`. If the loss already ignores another label, pads with that one.
Unsafe, because the label may have been meant as a class. An encoder has no fix: its rows have to be masked afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from onehot_lint.facts import padding, readings, uses
from onehot_lint.facts.arrays import Labels
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.forms import VOID
from onehot_lint.facts.masks import Filler, filler_of
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.masks import fill_with_ignored, ignore_filler, pad_with_skipped
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import Note, called, label_note, loss_name, target_name, target_site
from onehot_lint.values.scalars import integer

_CASTS = ("astype", "array", "asarray", "uint8", "int8", "byte", "char", "type", "to")


def check(program: Program) -> Iterator[Fault]:
    encoded = (event for event in program.all(IndexEncoded) if _has_no_column(program, event))
    for events in grouped(encoded, lambda event: event.site.place).values():
        first = events[0]
        if filler := filler_of(program, first.labels):
            yield Fault(
                Harm.MISLEADS if filler.marked else Harm.RAISES,
                first.site,
                f"{called(first.source, 'the input')} {_holds(filler)}, which {first.encoder} has no column for",
                f"replace {filler.number} before encoding, and leave those places out of the loss",
                runs=events,
                notes=[_origin(filler, first.labels)],
                subjects=events,
            )
    padded = [use for use in program.losses if padding.unskipped(use)]
    yield from map(_of_padding, grouped(padded, lambda use: use.group).values())
    measured = (use for use in program.all(LossApplied) if use not in padded and _is_not_skipped(program, use))
    for every in grouped(measured, lambda use: use.measure and use.measure.written.site.place).values():
        use = every[0]
        if (filler := filler_of(program, use.truth)) and (measure := use.measure):
            option, ignored = measure.row.ignore_option, integer(measure.ignored)
            skips = "ignores no label" if ignored is None else f"ignores only {ignored}"
            yield Fault(
                Harm.MISLEADS if filler.marked else Harm.FAILS,
                target_site(use),
                f"{target_name(use)} {_holds(filler)}, but {measure.shown} {skips}",
                f"pass {option}={filler.number}" if option else "leave those places out first",
                [ignore_filler(every, filler), fill_with_ignored(every, filler)],
                every,
                [_origin(filler, use.truth), (measure.written.site, f"it {skips}")],
                subjects=every,
            )


def _of_padding(every: list[LossApplied]) -> Fault:
    use, found = every[0], padding.unskipped(every[0])
    assert found and use.loss
    skipped = integer(use.loss.ignored)
    message = f"the labels are padded with {found.value}, but {loss_name(use)} skips only {skipped}"
    changes, notes = [pad_with_skipped(every, found)], [(use.site, "they meet here")]
    return Fault(
        Harm.RAISES, found.origins[0].site, message, f"pad with {skipped}", changes, every, notes, subjects=every
    )


def _holds(filler: Filler) -> str:
    return f"{'is filled with' if filler.marked else 'holds'} {filler.number} where there is no class"


def _origin(filler: Filler, labels: Labels) -> Note:
    return (filler.marked.site, f"{filler.number} is written here") if filler.marked else label_note(labels)


def _is_out_of_range(filler: Filler, width: int | None) -> bool:
    return filler.number < 0 or (width is not None and width <= filler.number)


def _has_no_column(program: Program, event: IndexEncoded) -> bool:
    filler = filler_of(program, event.labels)
    if filler is None or event.blanks_outliers:
        return False
    # The program may mask those rows afterwards.
    wraps = filler.number < 0 and event.wraps_negatives
    return not wraps and _is_out_of_range(filler, None if event.inferred else integer(event.result.shape.last))


def _may_have_wrapped(labels: Labels, filler: Filler, ignored: int | None) -> bool:
    """In 8 bits, -1 and 255 are the same label."""
    steps = takewhile(lambda step: not filler.marked or step is not filler.marked.step, labels.trail.ancestry(True))
    return {filler.number, ignored} == {-1, VOID} and any(uses.name_of(step.site) in _CASTS for step in steps)


def _is_not_skipped(program: Program, use: LossApplied) -> bool:
    measure, filler = use.measure, filler_of(program, use.truth)
    if measure is None or filler is None or measure.row.target != "index" or use.role == "compile":
        return False
    if measure.ignored is not None and integer(measure.ignored) in (None, filler.number):
        return False
    if _may_have_wrapped(use.truth, filler, integer(measure.ignored)):
        return False
    if use.role == "metric":
        return bool(measure.row.ignore_option) and _is_out_of_range(filler, integer(measure.count))
    refuses = (Clash.NEGATIVE if filler.number < 0 else Clash.INDEX_TOO_LARGE) in measure.row.harm
    # Floating-point targets are rows of probabilities, or another rule's fault.
    is_rows = use.truth.form is None and use.truth.floating is True and measure.row.takes_soft_rows
    return refuses and not is_rows and _is_out_of_range(filler, use.units) and not readings.of_each_loss(program, use)
