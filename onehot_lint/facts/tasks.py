"""Which task, and how many classes, the labels and the predictions call for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from onehot_lint.facts import counts, forms, readings
from onehot_lint.facts.arrays import Form, Scores
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.clashes.tasks import (
    Judged,
    count_of_labels,
    decoded_scores,
    given_count,
    has_one_score,
    labels_of,
)
from onehot_lint.facts.dialects import DIALECTS
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Clash, Row, Target
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import Dim
from onehot_lint.source import structure
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import integer, text


class Wanted(NamedTuple):
    target: Target
    is_counted: bool = True
    """There is a score for each class or label, and not one in all."""


_CLASSES, _TWO, _SEVERAL = Wanted("index"), Wanted("binary", False), Wanted("binary")
_WANTED = {
    **dict.fromkeys((Clash.MORE_THAN_TWO, Clash.PREDICTS_MORE_THAN_TWO, Clash.MANY_UNITS), _CLASSES),
    **dict.fromkeys((Clash.IDS_FOR_BINARY, Clash.IDS_FOR_ROWS, Clash.IDS_FOR_FLAGS), _CLASSES),
    **dict.fromkeys((Clash.SEVERAL_FOR_ONE_CLASS, Clash.MULTI_LABEL, Clash.ROWS_FOR_IDS), _SEVERAL),
    **dict.fromkeys((Clash.ONE_SCORE_FOR_CLASSES, Clash.ONE_UNIT, Clash.TWO_WITHOUT_COUNT), _TWO),
    **dict.fromkeys((Clash.ROWS_FOR_TWO_CLASSES, Clash.SPARE_COUNT), _CLASSES),
    Clash.FRACTIONS: Wanted("any", False),
}


def task_clashes(program: Program, use: Judged) -> list[Clash]:
    """Those that the row lays at the door of its task."""
    row = use.measure.row if use.measure else use.row
    return [clash for clash in clashes(program, use, row) if row.codes.get(clash) == "OH212"] if row.codes else []


def fitting_row(program: Program, use: Judged) -> Row | None:
    """The sibling for the task that the data shows. It is the row itself where only its count is amiss."""
    found, measure = task_clashes(program, use), use.measure
    if measure is None or found == [Clash.NO_COUNT]:
        return measure and measure.row
    if found == [Clash.SPARE_COUNT] and isinstance(use, LossApplied) and _has_two_classes(program, use):
        return measure.row
    wanted = next((_WANTED[clash] for clash in found if clash in _WANTED), None)
    if wanted is _CLASSES and isinstance(use, LossApplied) and forms.may_have_two_classes(use):
        wanted = _TWO if use.units == 1 or has_one_score(program, use) else wanted
    family = (row for row in DIALECTS[use.framework].family_of(measure.row) if row is not measure.row)
    rows = [row for row in family if wanted and row.target == wanted.target]
    if wanted and len({bool(row.count_option) for row in rows}) > 1:
        rows = [row for row in rows if bool(row.count_option) == wanted.is_counted]
    return next(iter(rows), None)


def _has_two_classes(program: Program, use: LossApplied) -> bool:
    """As far as shows, and its predictions are not read as columns."""
    is_two = (count_of_labels(use.truth) or integer(given_count(use))) == 2
    return is_two and use.row.target == "binary" and not readings.by_class(program, use.scores)


def scores_behind(program: Program, use: Judged) -> Scores | None:
    """The model's output, whether it is given as it is or decoded."""
    given = use.output.value if isinstance(use, LossApplied) else use.predicted
    return given if isinstance(given, Scores) else decoded_scores(program, use)


def fitting_count(program: Program, use: Judged) -> Dim:
    """The width of the model's output, or else as many classes as the labels need."""
    scores, labels = scores_behind(program, use), labels_of(use)
    if scores and scores.width and integer(scores.width) != 1:
        return scores.width if counts.covers(scores.width, [labels]) else None
    if labels.is_rows or labels.form is Form.FLAGS:
        return labels.width if labels.rank == 2 else None
    if labels.form is not Form.INDEX or labels.low != 0 or forms.has_void(labels):
        return None
    return counts.needed_by(labels) if labels.classes or (labels.exact and labels.high) else None


def metric_name(names: Mapping[str, str], metric: Value) -> str | None:
    """Its name under another objective. None if it has none, or if code may look its results up by the old one."""
    old = text(metric) or ""
    new, code = names.get(old), metric.trail.site.frame.parsed.cell.text
    return new if new in (old, None) or len(re.findall(rf"[\"'-]{old}[\"'-]", code)) == 1 else None


def gets_one_column(use: LossApplied) -> bool:
    """The predictions are the score of one class, or were cut from it."""
    given = use.output.value
    is_picked = any(structure.picks_later_column(step.site.node) for step in given.trail.ancestry())
    return is_picked or (use.scores.rank == 1 and use.scores.floating is not False)
