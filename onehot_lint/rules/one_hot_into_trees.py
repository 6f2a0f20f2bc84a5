"""Reports one-hot encoding of a feature with many levels for a tree model of limited depth. Off by default.

## Why is this bad?
Each split on a one-hot column sets one level apart, so a shallow tree can use only a few of them. With 200 levels,
target encoding scored 0.76 where one-hot columns scored 0.62 to 0.72. Plain integer codes did no better than one-hot,
which is why the rule is off by default. It fires from `max-tree-levels` (50) levels.

## When it stays silent
When the source does not show the number of levels, and for trees of unlimited depth.

## Fix
Uses scikit-learn's `TargetEncoder` in a pipeline. Unsafe, because the model changes.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from onehot_lint.facts import features
from onehot_lint.facts.events import CategoryEncoded, EstimatorUsed
from onehot_lint.facts.program import Program
from onehot_lint.remedies.features import encode_by_target
from onehot_lint.rules.shared.fault import Fault, of_feature
from onehot_lint.rules.shared.telling import column_words


def check(program: Program) -> Iterator[Fault]:
    for coding, fits in features.fitted_on(program, partial(_is_faulty, program.thresholds.max_tree_levels)):
        message = (
            f"{column_words(coding.column)} becomes {coding.level_count} columns, of which shallow trees can use few"
        )
        yield of_feature(
            coding, fits, message, "use target encoding or native categories", encode_by_target(coding, fits)
        )


def _is_faulty(limit: int, coding: CategoryEncoded, fit: EstimatorUsed) -> bool:
    return coding.output == "columns" and fit.is_shallow and coding.level_count >= limit
