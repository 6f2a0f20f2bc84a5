"""Reports one-hot labels given to a scikit-learn classifier or to stratified folds.

## Why is this bad?
Linear models, SVMs, gradient boosting and `StratifiedKFold` raise: an error. Forests, neighbours, MLPs and XGBoost take
each column as a separate yes or no, and predict no class at all for 10% to 57% of the samples: a warning.

## When it stays silent
On multi-label targets, on `OneVsRestClassifier`, on a single decision tree, which loses nothing, and on estimators
whose behaviour has not been measured.

## Fix
Passes the indices, to the metrics that read its predictions too, or the original labels where the predictions are
compared with those. Safe where the call crashes today and nothing else reads the predictions.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import EstimatorUsed
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.estimators import pass_indices, pass_original_labels
from onehot_lint.rules.shared.fault import Fault, of_fit


def check(program: Program) -> Iterator[Fault]:
    faulty = (use for use in program.all(EstimatorUsed) if Clash.FITTED_ON_ROWS in clashes(program, use))
    firsts = (group[0] for group in grouped(faulty, lambda use: use.estimator).values())
    # A loop or a helper that fits several estimators on one target has one fault.
    for fits in grouped(firsts, lambda use: use.site.place).values():
        fit = min(fits, key=lambda use: use.row.harm[Clash.FITTED_ON_ROWS] is not Harm.RAISES)
        raises = fit.row.harm[Clash.FITTED_ON_ROWS] is Harm.RAISES
        does = "takes one class index for each sample" if raises else "learns each column as a separate yes or no"
        message, changes = f"{{}} is one-hot, but {fit.name} {does}", [pass_original_labels(fit), pass_indices(fit)]
        fault = of_fit(fit, Clash.FITTED_ON_ROWS, message, "pass the class indices", *changes)
        yield fault._replace(runs=fits, notes=[*fault.notes, (fit.estimator.trail.site, "the estimator")])
