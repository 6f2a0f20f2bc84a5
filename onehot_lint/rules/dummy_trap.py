"""Reports every dummy column and an intercept given to a linear model with no penalty. Off by default.

## Why is this bad?
The dummy columns sum to the intercept's column, so the coefficients are not unique and cannot be interpreted.
Predictions do not change, which is why the rule is off by default.

## When it stays silent
For penalised models, with `fit_intercept=False`, and when one column is dropped.

## Fix
Drops the first column. Unsafe, because the coefficients change.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import features
from onehot_lint.facts.events import CategoryEncoded, EstimatorUsed
from onehot_lint.facts.program import Program
from onehot_lint.remedies.features import drop_first_column
from onehot_lint.rules.shared.fault import Fault, of_feature
from onehot_lint.rules.shared.telling import column_words


def check(program: Program) -> Iterator[Fault]:
    for coding, fits in features.fitted_on(program, _is_faulty):
        message = (
            f"the dummies of {column_words(coding.column)} sum to the intercept, so the coefficients are not unique"
        )
        yield of_feature(coding, fits, message, "drop one dummy column", drop_first_column(coding))


def _is_faulty(coding: CategoryEncoded, fit: EstimatorUsed) -> bool:
    every_column = coding.encoder in ("get_dummies", "OneHotEncoder") and coding.drops_first is None
    return fit.is_unpenalised_with_intercept and every_column
