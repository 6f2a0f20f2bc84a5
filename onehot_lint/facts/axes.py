"""An `argmax` of scores that runs over the samples or the steps, and whose result is taken for classes."""

from __future__ import annotations

from itertools import takewhile

from onehot_lint.facts import predictions, uses
from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.events import Decoded, LossApplied
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import Verb
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import integer

_PREDICTED = ("predictions", "preds", "y_pred")
"""The keywords under which metrics take predicted classes."""
_PICKS = ("index", "gather", "take_along_axis", "take_along_dim")


def axis_from_end(event: Decoded) -> int | None:
    return event.given.shape.from_end(integer(event.axis.value)) if event.axis else None


def misses_the_classes(program: Program, event: Decoded, scores: Scores) -> bool:
    """The best sample of each class is a fair thing to ask for, and so is the best step where a loss picks one."""
    axis, losses = axis_from_end(event), program.sharing_head(scores)
    if scores.rank is None or scores.class_axis is None or axis in (None, scores.class_axis):
        return False
    if scores.shape.from_end(scores.axis) == axis or not all(map(_picks_on_class_axis, losses)):
        return False
    if axis == -scores.rank:
        return _is_scored(program, event)
    is_only_reading = all(axis_from_end(each) == axis for each in program.decodings(scores))
    picks_classes = bool(losses) and all(use.row.target == "index" for use in losses)
    return picks_classes and (_is_scored(program, event) or (is_only_reading and not _selects(event, losses)))


def _picks_on_class_axis(use: LossApplied) -> bool:
    scores = use.scores
    return scores.class_axis == (use.row.axis if use.row.axis < 0 else use.row.axis - (scores.rank or 2))


def _is_scored(program: Program, event: Decoded) -> bool:
    trail = event.result.trail
    compared = (side.other for _, side in predictions.comparisons(program, event))
    named = (arg.value for use in trail.readers() for name, arg in use.keywords.items() if name in _PREDICTED)
    given = (*named, *(use.output.value for use in program.all(LossApplied) if use.role == "metric"))
    scored = (each.operands[0].value for each in uses.readers(trail) if each.verb is Verb.SCORE and each.operands)
    truths = (
        [use.truth.trail for use in program.sharing_head(event.given) if use.row.target == "index"]
        if isinstance(event.given, Scores)
        else []
    )
    return any(
        other.rank != 0 and (not getattr(other, "counts_up", False) or other.trail in truths) for other in compared
    ) or any(trail in each.trail.ancestry(passing_only=True) for each in (*given, *scored))


def _selects(event: Decoded, losses: list[LossApplied]) -> bool:
    """It is only shown, or is a position in something other than the table in which the labels find their names."""
    readers = event.result.trail.readers()
    of_labels = (each for use in losses if use.labels for each in use.labels.trail.readers())
    tables = {each.operands[0].value for each in of_labels if each.action == "index" and each.operands}
    picks = (each for each in readers if each.action.rpartition(".")[2] in _PICKS)
    is_shown = all(each.action == "builtins.print" for each in readers)
    return is_shown or any(not each.operands or each.operands[0].value not in tables for each in picks)


def stands_for_a_batch(program: Program, event: Decoded) -> bool:
    """One index into all that a loss takes for scores is compared with that loss's batch of labels."""
    sources = set(event.given.trail.ancestry(passing_only=True))
    losses = (use for use in program.losses if use.row.target == "index" and use.output.value.trail in sources)
    truths = {use.truth.trail for use in losses if use.truth.many and not _took_some(event.given, use.output.value)}
    tests = (each for each in uses.readers(event.result) if each.verb is Verb.EQUALS)
    return event.result.rank == 0 and any(arg.value.trail in truths for each in tests for arg in each.operands)


def _took_some(part: Value, whole: Value) -> bool:
    steps = takewhile(lambda step: step is not whole.trail, part.trail.ancestry(passing_only=True))
    return any(uses.name_of(step.site) not in ("detach", "cpu", "data", "numpy") for step in steps)


def normalises_a_spare_axis(scores: Scores) -> bool:
    """A softmax over an axis of size one, beside a last layer that has several units."""
    logits = scores.before
    return integer(scores.normalised) == 1 and logits is not None and (integer(logits.width) or 0) > 1
