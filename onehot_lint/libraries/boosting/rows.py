"""The boosters' objectives, and what their classifiers make of their targets."""

from __future__ import annotations

from onehot_lint.facts.measures import Clash, Harm, Row, Target

RAISES, FAILS = Harm.RAISES, Harm.FAILS
_CODES = {
    **dict.fromkeys((Clash.MORE_THAN_TWO, Clash.NO_COUNT, Clash.SPARE_COUNT, Clash.TWO_WITHOUT_COUNT), "OH212"),
    Clash.ROWS_FOR_IDS: "OH202",
}

_METRICS = {
    "xgboost": "logloss/mlogloss error/merror auc aucpr",
    "lightgbm": "binary_logloss/multi_logloss binary_error/multi_error binary/multiclass auc/auc_mu None custom",
    "catboost": "Logloss/MultiClass F1/TotalF1 TotalF1 AUC Accuracy MCC Kappa",
}
"""Each for two classes, and then for more if that differs."""
_METRICS |= {"XGBClassifier": _METRICS["xgboost"], "LGBMClassifier": _METRICS["lightgbm"]}


def _objectives(family: str, target: Target, names: str, harm: dict[Clash, Harm]) -> list[Row]:
    """`names` are such as `multiclass/softmax`, with the aliases last. A fix chooses the first that fits."""
    option, count = ("loss_function", "classes_count") if family == "catboost" else ("objective", "num_class")
    pairs = [each.split("/") for each in _METRICS[family].split()]
    metric_names = {name: pair[-1 if target == "index" else 0] for pair in pairs for name in pair}
    return [
        Row(
            name,
            target=target,
            harm=harm,
            family=family,
            aliases=tuple(aliases),
            sets={option: name},
            portable=frozenset({count}),
            metric_names=metric_names,
            count_option=count if Clash.NO_COUNT in harm else None,
            codes=_CODES,
            width_option=count,
        )
        for name, *aliases in (each.split("/") for each in names.split())
    ]


def _all(harm: Harm, *clashes: Clash) -> dict[Clash, Harm]:
    return dict.fromkeys(clashes, harm)


_OUT_OF_RANGE = (Clash.INDEX_TOO_LARGE, Clash.ONE_BASED, Clash.NEGATIVE)
_NOT_FLAGS = (Clash.MORE_THAN_TWO, Clash.ONE_BASED, Clash.NEGATIVE, Clash.OTHER_PAIR)
_OF_CLASSES = _all(RAISES, Clash.NO_COUNT, Clash.WORDS, Clash.ROWS_FOR_IDS)
_OF_TWO = _all(RAISES, Clash.SPARE_COUNT, Clash.WORDS)
# These take every label above 0 for the positive class.
_BY_SIGN = _OF_TWO | _all(FAILS, Clash.MORE_THAN_TWO, Clash.ONE_BASED)
_NUMBERED = _all(RAISES, Clash.MORE_THAN_TWO, Clash.SPARE_COUNT)

XGBOOST = (
    *_objectives("xgboost", "binary", "binary:logistic binary:logitraw", _OF_TWO | _all(RAISES, *_NOT_FLAGS)),
    *_objectives("xgboost", "binary", "binary:hinge", _BY_SIGN),
    *_objectives("xgboost", "index", "multi:softprob multi:softmax", _OF_CLASSES | _all(RAISES, *_OUT_OF_RANGE)),
)
LIGHTGBM = (
    *_objectives("lightgbm", "binary", "binary", _BY_SIGN),
    *_objectives("lightgbm", "binary", "cross_entropy/xentropy", _OF_TWO | _all(RAISES, *_NOT_FLAGS)),
    *_objectives("lightgbm", "index", "multiclass/softmax", _OF_CLASSES | _all(RAISES, *_OUT_OF_RANGE)),
    *_objectives(
        "lightgbm",
        "index",
        "multiclassova/multiclass_ova/ova/ovr",
        _OF_CLASSES | _all(FAILS, Clash.INDEX_TOO_LARGE, Clash.ONE_BASED),
    ),
    *_objectives("lightgbm", "any", "regression", {Clash.SPARE_COUNT: RAISES}),
)
CATBOOST = (
    *_objectives("catboost", "binary", "Logloss", {Clash.MORE_THAN_TWO: RAISES}),
    *_objectives("catboost", "binary", "CrossEntropy", _all(RAISES, Clash.WORDS, *_NOT_FLAGS)),
    *_objectives(
        "catboost",
        "index",
        "MultiClass MultiClassOneVsAll",
        _all(RAISES, Clash.ROWS_FOR_IDS, Clash.INDEX_TOO_LARGE, Clash.ONE_BASED),
    ),
)
# The classifiers count the classes themselves. XGBoost's also replaces a binary objective where there are more.
XGBOOST_CLASSIFIER = (
    *_objectives("XGBClassifier", "binary", "binary:logistic", {}),
    *_objectives("XGBClassifier", "index", "multi:softprob multi:softmax", {Clash.TWO_WITHOUT_COUNT: RAISES}),
)
LIGHTGBM_CLASSIFIER = (
    *_objectives("LGBMClassifier", "binary", "binary cross_entropy/xentropy", _NUMBERED),
    *_objectives(
        "LGBMClassifier", "index", "multiclass/softmax multiclassova/ova/ovr", {Clash.TWO_WITHOUT_COUNT: RAISES}
    ),
)

_XGBOOST = {Clash.FITTED_ON_ROWS: Harm.MISLEADS, **_all(RAISES, Clash.FITTED_FROM_ONE, Clash.FITTED_ON_OTHER_CODES)}

ESTIMATORS = (
    Row("XGBClassifier", harm=_XGBOOST),
    Row("XGBRFClassifier", harm=_XGBOOST),
    Row("LGBMClassifier", harm={Clash.FITTED_ON_ROWS: RAISES}),
)
