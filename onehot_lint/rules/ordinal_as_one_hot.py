"""Reports one-hot encoding of a feature column that is declared as ordered. Off by default.

## Why is this bad?
One-hot columns throw the order away, so the model must learn each level by itself. With 50 ordered levels and 200 rows,
codes scored 0.03 to 0.12 higher. With more data the difference vanished, which is why the rule is off by default.

## When it stays silent
On columns without `ordered=True`.

## Fix
Uses the column's ordered codes. Unsafe, because the model and its number of features change.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import features
from onehot_lint.facts.program import Program
from onehot_lint.remedies.features import use_ordered_codes
from onehot_lint.rules.shared.fault import Fault, of_feature
from onehot_lint.rules.shared.telling import column_words


def check(program: Program) -> Iterator[Fault]:
    for coding, fits in features.fitted_on(program, lambda coding, _: coding.output == "columns" and coding.ordered):
        message = f"{column_words(coding.column)} is ordered, and one-hot encoding it throws the order away"
        yield of_feature(coding, fits, message, "use its ordered codes", use_ordered_codes(coding))
