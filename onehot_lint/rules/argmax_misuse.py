"""Reports an `argmax` that cannot give each sample its class.

## Why is this bad?
- With no axis, on a batch, it gives one index into the flattened array.
- Over the samples or the steps, it gives a position for each class.
- Over a single sigmoid unit it is always 0.
- Over class indices it raises, or is always 0.
- A column of the predictions is a position in the sorted classes. Where they are not 0, 1, 2..., it is not the label.
- Before a loss, it leaves no scores to learn from, and no gradient.

## When it stays silent
On the scores of one sample, and when it is not known that there are several. Over another axis, where the result is
used as a position, or a loss picks along that axis.

## Fix
Adds or corrects the axis, thresholds the unit, drops the `argmax`, indexes the classes, or gives the loss the scores.
Safe where the `argmax` raises today, or the metrics that alone read it do. Otherwise unsafe: the results change.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from onehot_lint.facts import axes, predictions, uses
from onehot_lint.facts.arrays import Form, Labels, Scores
from onehot_lint.facts.events import Decoded, LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.modules import Backpropagated
from onehot_lint.facts.program import Program, grouped
from onehot_lint.facts.verbs import Verb
from onehot_lint.remedies.decoding import add_axis, cut_instead, drop_argmax, look_up, move_axis, pass_scores
from onehot_lint.remedies.plan import Change
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import called, head_note, label_note, loss_name, site_of
from onehot_lint.values.scalars import integer

_AS_ONE_NUMBER = frozenset({Verb.LOOK_UP, Verb.AS_NUMBER})
_CUT, _AXIS = "compare it with a threshold", "pass the class axis"


class _Verdict(NamedTuple):
    message: str
    """With `{}` for the name of the input."""
    help: str
    change: Change


def check(program: Program) -> Iterator[Fault]:
    yield from _before_losses(program)
    for event in program.all(Decoded):
        if verdict := _verdict(program, event):
            given, metrics = event.given, predictions.given_one_number(program, event)
            others = (_verdict(program, each) for each in program.at_same_place(event))
            is_agreed = all(other and other.message == verdict.message for other in others)
            refusals = [metric for metric in metrics if metric.row.compares_classes]
            yield Fault(
                Harm.RAISES if _raises(event) or refusals else Harm.FAILS,
                event.site,
                verdict.message.format(called(event.source, "its input")),
                verdict.help,
                [verdict.change] if is_agreed else [],
                [event, *refusals] if not refusals or _raises(event) else refusals,
                head_note(given) if isinstance(given, Scores) else [label_note(given)],
                subjects=[event],
            )


def _before_losses(program: Program) -> Iterator[Fault]:
    found = {use: each for use in program.losses if (each := _decoding_for(program, use))}
    for every in grouped(found, lambda use: use.site.place).values():
        first = every[0]
        yield Fault(
            Harm.FAILS,
            site_of(first.output, first.site),
            f"{loss_name(first)} takes scores, but {called(first.output, 'its input')} holds their argmax, "
            "which has no gradient",
            "give the loss the model's output, and decode it only for the metrics",
            [pass_scores(every, [found[use] for use in every])],
            every,
            [(found[first].site, "decoded here")],
            subjects=every,
        )


def _decoding_for(program: Program, use: LossApplied) -> Decoded | None:
    given = use.output.value
    if use.role != "call" or not use.row.takes or not isinstance(given, Labels) or given.form is not Form.INDEX:
        return None
    origins = given.trail.origins()
    made = (each for each in program.all(Decoded) if [each.result.trail] == origins and isinstance(each.given, Scores))
    decoding = next(made, None)
    # A loss of floats that is only shown may be meant to score the decisions.
    trained = (each.loss.trail.ancestry() for each in program.all(Backpropagated))
    is_fatal = given.floating is False or any(step.site is use.site for steps in trained for step in steps)
    return decoding if decoding and is_fatal else None


def _verdict(program: Program, event: Decoded) -> _Verdict | None:
    given = event.given
    if isinstance(given, Scores) and _has_one_unit(given):
        return _over_one_unit(program, event, given)
    if isinstance(given, Labels) and (given.form is Form.INDEX or (given.is_ids and given.predicted_by)):
        return _over_indices(program, event, given)
    if event.axis is None:
        return _without_axis(program, event)
    if isinstance(given, Scores) and axes.misses_the_classes(program, event, given):
        return _Verdict("this argmax does not run over the classes of {}", _AXIS, move_axis(event, given))
    return _as_label(program, event, given) if isinstance(given, Scores) and _is_over_last(event) else None


def _axis(event: Decoded) -> int | None:
    return integer(event.axis.value) if event.axis else None


def _is_over_last(event: Decoded) -> bool:
    return _axis(event) == -1 or (_axis(event) == 1 and event.given.rank in (2, None))


def _raises(event: Decoded) -> bool:
    return _axis(event) == 1 and event.given.rank == 1


def _has_one_unit(scores: Scores) -> bool:
    if scores.class_axis is None:
        return scores.rank == 1 and scores.activation in ("sigmoid", "probability")
    return scores.class_axis == -1 and integer(scores.shape.last) == 1


def _over_one_unit(program: Program, event: Decoded, given: Scores) -> _Verdict | None:
    # Under a loss that picks among classes, the single unit is the fault, and not the argmax.
    picks = any(use.row.target in ("index", "one-hot") for use in program.sharing_head(given))
    if picks or not predictions.is_binary_output(program, given):
        return None
    is_one_sample = event.axis is None and not given.many and integer(given.shape.rows) == 1
    if _raises(event):
        message = "{} holds one probability a sample, so it has no axis 1"
    elif given.class_axis == -1 and (_is_over_last(event) or is_one_sample):
        message = "{} has one unit, so its argmax is always 0"
    elif predictions.given_one_number(program, event):
        message = "{} has one unit, so its argmax is a sample and not a class"
    else:
        return None
    return _Verdict(message, _CUT, cut_instead(event, given))


def _over_indices(program: Program, event: Decoded, given: Labels) -> _Verdict | None:
    if given.rank == 0 and given.form is Form.INDEX and not event.context.selective:
        return _Verdict("{} is one class index, so its argmax is always 0", "use it as it is", drop_argmax(event))
    if not given.rank or not given.shape.is_column or given.dtype == "bool":
        return None
    if _raises(event) or (_is_over_last(event) and given.rank == 2) or predictions.given_one_number(program, event):
        message = "{} holds class indices already, so there is nothing to decode"
        return _Verdict(message, "use them as they are", drop_argmax(event))
    return None


def _without_axis(program: Program, event: Decoded) -> _Verdict | None:
    given = event.given
    has_classes = isinstance(given, Scores) or (isinstance(given, Labels) and given.is_rows)
    is_on_many = has_classes and (_is_on_a_batch(event) or predictions.given_one_number(program, event))
    if given.rank == 1 or not (is_on_many or axes.stands_for_a_batch(program, event)):
        return None
    if event.result.rank != 0:
        return _Verdict("this argmax runs over the samples of {} unless it is given an axis", _AXIS, add_axis(event))
    return _Verdict(
        "argmax with no axis gives one index for all of {}, not a class for each sample", _AXIS, add_axis(event)
    )


def _is_on_a_batch(event: Decoded) -> bool:
    verbs, rows = uses.verbs(event.result), integer(event.given.shape.rows)
    # Finding the most confident entry of a whole batch is legitimate, if rare.
    if getattr(event.given, "class_axis", -1) != -1 or not event.given.many or rows == 1 or Verb.UNRAVEL in verbs:
        return False
    # A stream may have batches of one, and code that reads a single number says that it has.
    return rows is not None or not verbs & _AS_ONE_NUMBER


def _as_label(program: Program, event: Decoded, given: Scores) -> _Verdict | None:
    classes = predictions.classes_of(program, given, event) if given.class_axis == -1 else None
    numbering = classes and predictions.how_numbered(classes.labels)
    compared = (predictions.how_compared(side.other) for _, side in predictions.comparisons(program, event))
    if classes and numbering and numbering in compared:
        message = f"argmax gives a column of {{}}, but the classes are {numbering}"
        return _Verdict(message, "look the column up in the list of classes", look_up(event, classes))
    return None
