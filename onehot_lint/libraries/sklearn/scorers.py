"""The strings that `scoring=` takes."""

from __future__ import annotations

from onehot_lint.facts.clashes.tasks import count_of_labels
from onehot_lint.facts.dialects import Vocabulary
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.words import MetricNamed, ScorerNamed, folded
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_labels
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict, Seq
from onehot_lint.values.scalars import text

_AVERAGED = [
    name + average
    for name in ("f1", "precision", "recall", "jaccard")
    for average in ("", "_macro", "_micro", "_weighted", "_samples")
]
_OFFERED = """
    accuracy balanced_accuracy top_k_accuracy average_precision matthews_corrcoef neg_log_loss neg_brier_score roc_auc
    roc_auc_ovr roc_auc_ovo roc_auc_ovr_weighted roc_auc_ovo_weighted r2 explained_variance neg_mean_squared_error
    neg_root_mean_squared_error neg_mean_absolute_error neg_median_absolute_error neg_mean_squared_log_error
    neg_mean_absolute_percentage_error
"""
_OTHERS = """
    positive_likelihood_ratio neg_negative_likelihood_ratio d2_absolute_error_score d2_brier_score d2_log_loss_score
    neg_max_error neg_root_mean_squared_log_error neg_mean_gamma_deviance neg_mean_poisson_deviance rand_score
    adjusted_rand_score mutual_info_score adjusted_mutual_info_score normalized_mutual_info_score completeness_score
    homogeneity_score v_measure_score fowlkes_mallows_score
"""
_RETIRED = "log_loss brier_score_loss max_error mean_squared_error mean_absolute_error median_absolute_error"
_NAMES = [*_OFFERED.split(), *_AVERAGED]
_SHORT = {
    **{"acc": "accuracy", "auc": "roc_auc", "auroc": "roc_auc", "mcc": "matthews_corrcoef", "logloss": "neg_log_loss"},
    **{"mse": "neg_mean_squared_error", "rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error"},
    **{folded(f"{name}_score"): name for name in _NAMES},
    **{folded("_".join(name.split("_")[::-1])): name for name in _AVERAGED},
}
_FOR_MORE_CLASSES = {name: f"{name}_macro" for name in _AVERAGED if "_" not in name} | {"roc_auc": "roc_auc_ovr"}
SCORERS = Vocabulary(
    _NAMES, f"{_OTHERS} {_RETIRED}".split(), {word: (name,) for word, name in _SHORT.items()}, library.trusted
)


def report(call: Call) -> None:
    """One name, a list of them, or a dict whose values they are."""
    given = call.keywords.get("scoring")
    if given is not None:
        value = given.value
        names = list(value.entries.values()) if isinstance(value, Dict) else [given]
        call.emit(ScorerNamed(call.site, (value.args or []) if isinstance(value, Seq) else names, SCORERS))
        if call.short_name.startswith("cross_val"):
            report_use(call, given, call.value(2, "y"))


def report_use(call: Call, scoring: Arg, target: Value) -> None:
    labels = as_labels(call, target)
    if labels.shape.is_column and (count_of_labels(labels) or 0) > 2:
        # Not every classifier has the probabilities that the area needs on more classes.
        is_replaceable = text(scoring.value) != "roc_auc"
        call.emit(MetricNamed(call.site, scoring, False, _FOR_MORE_CLASSES, Harm.FAILS, is_replaceable))
