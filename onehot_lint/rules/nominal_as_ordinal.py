"""Reports arbitrary integer codes of a feature given to a linear, SVM or neighbour model.

## Why is this bad?
These models read the codes as amounts: category 2 lies between 1 and 3, and is twice 1. With ten unordered levels,
logistic regression scored 0.65 on codes and 0.80 on one-hot columns.

It is a warning where the source or the table shows three levels or more, and a note where neither shows how many.

## When it stays silent
For trees, for the target, and for a column that is one-hot encoded later. For two levels, which a column of unseen
values is taken to have if it is named `sex`, `gender`, `is_...` or `has_...`. Also where the codes have an order:
`categories=`, `ordered=True`, `pd.cut`, or levels that are numbers, ranges, days, months, grades (S, M, L; A, B, C;
I, II, III; Ex, Gd, TA) or words of a scale. The words of a scale are:

none, no, never, rarely, sometimes, often, always, low, lower, mid, middle, med, medium, moderate, high, higher, upper,
tiny, small, big, large, huge, short, tall, long, light, heavy, weak, strong, slow, fast, poor, bad, fair, average,
good, great, excellent, mild, severe, minor, major, normal, critical, cold, cool, warm, hot, young, adult, old, child,
teen, senior, junior, first, second, third, primary, secondary, tertiary, bachelor, master, phd, graduate, beginner,
intermediate, advanced, expert, basic, standard, premium, economy, business, bronze, silver, gold, platinum, agree,
disagree, neutral, negative, positive, satisfied, dissatisfied, easy, hard, daily, weekly, monthly, yearly, morning,
afternoon, evening, night, xs, xl, xxl, down, flat, up, falling, stable, rising, decreasing, increasing.

## Fix
One-hot encodes the column: with `get_dummies`, by swapping the encoder, or in a pipeline in front of the model. Unsafe,
because the model and its number of features change.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from onehot_lint.facts import features
from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.events import CategoryEncoded, EstimatorUsed, IndexEncoded
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.inputs.scales import have_an_order
from onehot_lint.remedies.features import (
    Codes,
    dummies_at_selection,
    dummies_in_frame,
    dummies_in_stack,
    one_hot_encoder,
    one_hot_in_pipeline,
)
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import column_words, fit_notes
from onehot_lint.values.scalars import integer

_HARMED = ("linear", "svm", "neighbours")
_TWO_VALUED = re.compile(r"(?:sex|gender)$|(?:is|has)[_ ]", re.IGNORECASE)
_HELP = "one-hot encode the column"
_MAX_NAMED = 3
_SMALLEST_FIRST = (dummies_in_frame, dummies_in_stack, one_hot_encoder, dummies_at_selection, one_hot_in_pipeline)


class _Column(NamedTuple):
    name: Hashable
    levels: int
    """0 where the source does not show them."""


def check(program: Program) -> Iterator[Fault]:
    for coding, fits in features.fitted_on(program, partial(_is_faulty, program)):
        name, levels = max(_unordered(coding), key=lambda column: column.levels)
        subject = column_words(name)
        if levels:
            message = f"{subject} reaches {fits[0].name} as {levels} arbitrary codes, which it reads as amounts"
        else:
            message = (
                f"{subject} reaches {fits[0].name} as codes, which mislead it if there are 3 or more unordered levels"
            )
        faulty = {each for fit in fits for each in features.feature_codings(fit) if _is_faulty(program, each, fit)}
        message += _also(coding, faulty, name)
        changes = [encode(Codes(coding, fits, faulty)) for encode in _SMALLEST_FIRST]
        harm, site = Harm.MISLEADS if levels else Harm.FRAGILE, features.encoding_site(coding)
        yield Fault(harm, site, message, _HELP, changes, notes=fit_notes(fits), label="numbered here")


def _also(coding: CategoryEncoded, faulty: set[CategoryEncoded], named: Hashable) -> str:
    """The other columns that the same statement numbers."""
    twins = [each for each in faulty if features.encoding_site(each).place == features.encoding_site(coding).place]
    others = sorted(
        {column.name for each in twins for column in _unordered(each) if isinstance(column.name, str)} - {named}
    )
    if not others:
        return ""
    listed = ", ".join(map(repr, others[:_MAX_NAMED]))
    more = f" and {len(others) - _MAX_NAMED} more" if len(others) > _MAX_NAMED else ""
    return f" (also {listed}{more})"


def _is_faulty(program: Program, coding: CategoryEncoded, fit: EstimatorUsed) -> bool:
    return fit.family in _HARMED and bool(_unordered(coding)) and not _is_spread(program, coding, fit)


def _is_spread(program: Program, coding: CategoryEncoded, fit: EstimatorUsed) -> bool:
    """The codes were one-hot encoded on their way to this fit."""
    spreads = [*program.all(IndexEncoded), *(each for each in features.feature_codings(fit) if each.output != "codes")]
    return any(coding in each.given.codings and program.comes_from(fit.given, each) for each in spreads)


def _unordered(coding: CategoryEncoded) -> list[_Column]:
    if coding.output != "codes" or coding.ordered:
        return []
    if coding.encoder == "map":
        columns = [_judged(coding.column, coding.levels or frozenset())]
    else:
        columns = [
            _judged_values(name, held) for name, held in (coding.inputs or {coding.column: coding.given}).items()
        ]
    return [column for column in columns if column]


def _judged_values(name: Hashable, values: Array) -> _Column | None:
    declared = getattr(values, "found_in", True) is None
    if declared or values.dtype not in (None, "str") or values.codings:
        return None
    if levels := getattr(values, "levels", None):
        return _judged(name, levels)
    if isinstance(values, Labels) and values.wording and (count := integer(values.classes)):
        is_nominal = count > 2 and values.wording == "names" and not values.may_have_lost_a_class()
        return _Column(name, count) if is_nominal else None
    return None if _TWO_VALUED.match(str(name)) else _Column(name, 0)


def _judged(name: Hashable, levels: frozenset[Hashable]) -> _Column | None:
    return _Column(name, len(levels)) if len(levels) > 2 and not have_an_order(levels) else None
