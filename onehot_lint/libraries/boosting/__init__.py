"""XGBoost, LightGBM and CatBoost."""

from onehot_lint.libraries.folders import Folder

_PACKAGES = ("xgboost", "lightgbm", "catboost")
_OBJECTIVES = ("binary", "multi:", "multiclass", "softmax", "entropy", "num_class", "Logloss", "MultiClass", "Entropy")

FOLDER = Folder(
    packages=_PACKAGES,
    host="sklearn",
    words={
        "estimator": _PACKAGES,
        "decodable": _PACKAGES,
        "booster": _PACKAGES,
        "objective": _OBJECTIVES,
        "scores": (".train(",),
    },
    signs=(
        ("booster", "objective"),
        ("booster", "settings"),
    ),
)
