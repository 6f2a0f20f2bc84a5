"""Keras's losses and metrics."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from onehot_lint.facts.measures import Clash, Harm, Row, Target

RAISES, FAILS, BROADCASTS, MISLEADS = Harm.RAISES, Harm.FAILS, Harm.BROADCASTS, Harm.MISLEADS
_COMMON = ("reduction", "name", "dtype")

_ANY_CROSS_ENTROPY = {
    **dict.fromkeys((Clash.TEXT, Clash.SPARSE), RAISES),
    **dict.fromkeys((Clash.WEIGHTS_WITHOUT_KEYS, Clash.WEIGHT_KEYS_REFUSED), RAISES),
    **dict.fromkeys((Clash.WEIGHT_KEYS_SHIFTED, Clash.SWAPPED), MISLEADS),
    **dict.fromkeys((Clash.AXES_KEPT, Clash.STEPS_LOST, Clash.SWAPPED_LOGITS), FAILS),
    Clash.MULTI_LABEL: FAILS,
    Clash.NOT_PROBABILITIES: FAILS,
    Clash.RELU_OR_TANH_FOR_PROBABILITIES: MISLEADS,
    **dict.fromkeys((Clash.RELU_FOR_LOGITS, Clash.TANH_FOR_LOGITS, Clash.SOFTMAX_OF_PROBABILITIES), MISLEADS),
}
_EXCLUSIVE = {
    **_ANY_CROSS_ENTROPY,
    **dict.fromkeys((Clash.NORMALISED_TWICE, Clash.SIGMOIDS_FOR_ONE_CLASS), MISLEADS),
}
_HARMS: dict[Target, dict[Clash, Harm]] = {
    "one-hot": {
        **_EXCLUSIVE,
        **dict.fromkeys((Clash.IDS_FOR_ROWS, Clash.OTHER_COLUMNS, Clash.SPARE_AXIS), RAISES),
        **dict.fromkeys((Clash.IDS_FOR_ONE_UNIT, Clash.ONE_UNIT, Clash.NEGATIVE), FAILS),
    },
    "index": {
        **_EXCLUSIVE,
        **dict.fromkeys((Clash.ROWS_FOR_IDS, Clash.INDEX_TOO_LARGE, Clash.ONE_BASED, Clash.NEGATIVE), RAISES),
        **dict.fromkeys((Clash.ONE_UNIT, Clash.FRACTIONS), FAILS),
        **dict.fromkeys((Clash.SWAPPED, Clash.SCORES_FOR_IDS), RAISES),
    },
    "binary": {
        **_ANY_CROSS_ENTROPY,
        **dict.fromkeys((Clash.OTHER_COLUMNS, Clash.MANY_UNITS), RAISES),
        **dict.fromkeys((Clash.IDS_FOR_BINARY, Clash.ONE_BASED, Clash.NEGATIVE, Clash.OTHER_PAIR), FAILS),
        Clash.CLASSES_FOR_BINARY: MISLEADS,
        **dict.fromkeys((Clash.SIGMOID_TWICE, Clash.SOFTMAX_FOR_BINARY_LOGITS), MISLEADS),
    },
}
# Keras 2 broadcasts the labels into a loss that is no cross-entropy, and trains on.
_ON_NUMBERS = dict.fromkeys((Clash.IDS_FOR_ROWS, Clash.OTHER_COLUMNS), FAILS)
_ON_ROWS = {**_ON_NUMBERS, **dict.fromkeys((Clash.IDS_FOR_ONE_UNIT, Clash.NEGATIVE, Clash.TEXT), FAILS)}


def _camel(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def _cross_entropy(name: str, target: Target, *before_flag: str, aliases: tuple[str, ...] = ()) -> Row:
    is_sparse = target == "index"
    return Row(
        name,
        _camel(name),
        target,
        "probabilities",
        # The focal losses broadcast a column, and give an index past the head a row of zeros.
        {clash: FAILS if before_flag and harm is RAISES else harm for clash, harm in _HARMS[target].items()},
        family="" if before_flag else "cross-entropy",
        aliases=aliases,
        positional=(*before_flag, "from_logits", *(() if is_sparse else ("label_smoothing",))),
        keywords=(*_COMMON, *["ignore_class"] * is_sparse, *["label_smoothing"] * (is_sparse and not before_flag)),
        portable=frozenset({"from_logits", *_COMMON, *(() if is_sparse else ("label_smoothing",))}),
        logits_option="from_logits",
        ignore_option="ignore_class" if is_sparse else None,
    )


def _other(name: str, *positional: str, aliases: tuple[str, ...] = ()) -> Row:
    return Row(name, _camel(name), harm=_ON_NUMBERS, aliases=aliases, positional=positional, keywords=_COMMON)


LOSSES = (
    _cross_entropy("categorical_crossentropy", "one-hot"),
    _cross_entropy("sparse_categorical_crossentropy", "index"),
    _cross_entropy("binary_crossentropy", "binary", aliases=("bce",)),
    _cross_entropy("categorical_focal_crossentropy", "one-hot", "alpha", "gamma"),
    _cross_entropy("sparse_categorical_focal_crossentropy", "index", "alpha", "gamma"),
    _cross_entropy("binary_focal_crossentropy", "binary", "apply_class_balancing", "alpha", "gamma"),
    Row(
        "kl_divergence",
        "KLDivergence",
        "one-hot",
        None,
        _ON_ROWS,
        "",
        ("kld", "kullback_leibler_divergence"),
        keywords=_COMMON,
    ),
    Row("categorical_hinge", "CategoricalHinge", "one-hot", None, _ON_ROWS, keywords=_COMMON),
    _other("mean_squared_error", aliases=("mse",)),
    _other("mean_absolute_error", aliases=("mae",)),
    _other("mean_absolute_percentage_error", aliases=("mape",)),
    _other("mean_squared_logarithmic_error", aliases=("msle",)),
    _other("huber", "delta", aliases=("huber_loss",)),
    _other("tversky", "alpha", "beta"),
    *map(_other, ("hinge", "squared_hinge", "poisson", "log_cosh", "dice", "cosine_similarity")),
)

WITH_LOGITS = {
    "softmax_cross_entropy_with_logits": LOSSES[0],
    "softmax_cross_entropy_with_logits_v2": LOSSES[0],
    "sparse_softmax_cross_entropy_with_logits": LOSSES[1],
    "sigmoid_cross_entropy_with_logits": LOSSES[2],
}
"""TensorFlow's own functions, with the loss that each computes."""


def _on_ids(harm: Harm) -> dict[Clash, Harm]:
    """Labels that are not a plain vector are broadcast against the scores."""
    return {Clash.ON_ID_VECTOR: harm, Clash.ON_OTHER_IDS: MISLEADS if harm is BROADCASTS else harm}


_SYMMETRIC = frozenset(
    {"accuracy", "Accuracy", "categorical_accuracy", "mean_squared_error", "mean_absolute_error"}
    | {"mean_io_u", "one_hot_mean_io_u"}
)


def _metric(name: str, target: Target, harm: Mapping[Clash, Harm], family: str = "", **fields: Any) -> Row:
    fields = {"class_name": _camel(name), "positional": ("name", "dtype"), "keywords": ("name", "dtype")} | fields
    portable = frozenset({"name", "dtype", "k", "num_classes", "from_logits"})
    if "from_logits" in fields["keywords"]:
        fields["logits_option"] = "from_logits"
    elif fields["positional"][0] == "thresholds":
        fields["cut_option"] = "thresholds"
    if name not in _SYMMETRIC:
        harm, fields["codes"] = {**harm, Clash.SWAPPED: MISLEADS}, {**fields.get("codes", {}), Clash.SWAPPED: "OH211"}
    return Row(name, target=target, harm=harm, family=family, portable=portable, **fields)


_NOT_SPARSE = {Clash.ON_ROWS: RAISES, Clash.ON_MULTI_LABEL: RAISES}
_WRONG_ON_ONE_UNIT = {Clash.ON_ONE_UNIT: MISLEADS}
_WRONG_ON_MULTI_LABEL = {Clash.ON_MULTI_LABEL: MISLEADS}
_ON_ANY_IDS = {Clash.ON_ID_VECTOR: RAISES, Clash.ON_OTHER_IDS: FAILS}
_F_SCORE = {**_ON_ANY_IDS, Clash.ON_ONE_UNIT_AND_VECTOR: RAISES}
_NOT_FOR_ONE_UNIT = {Clash.ON_ONE_UNIT_AND_VECTOR: BROADCASTS, **_WRONG_ON_ONE_UNIT}
_IOU = {"positional": ("num_classes", "name", "dtype"), "keywords": ("ignore_class",), "per_class": ("num_classes",)}
_OF_SCALE = ("from_logits", "label_smoothing")

METRICS = (
    _metric("accuracy", "any", _WRONG_ON_MULTI_LABEL, "accuracy", class_name="", aliases=("acc",)),
    _metric(
        "categorical_accuracy",
        "one-hot",
        _on_ids(MISLEADS) | _WRONG_ON_ONE_UNIT | _WRONG_ON_MULTI_LABEL,
        "accuracy",
        any_width=True,
    ),
    _metric("sparse_categorical_accuracy", "index", _NOT_SPARSE | _WRONG_ON_ONE_UNIT, "accuracy"),
    _metric(
        "binary_accuracy",
        "binary",
        _on_ids(BROADCASTS) | {Clash.ON_ROWS: MISLEADS},
        "accuracy",
        keywords=("threshold",),
    ),
    _metric(
        "Accuracy",
        "any",
        _ON_ANY_IDS | {Clash.ON_ROWS: MISLEADS} | _WRONG_ON_ONE_UNIT | _WRONG_ON_MULTI_LABEL,
        "accuracy",
    ),
    _metric(
        "top_k_categorical_accuracy",
        "one-hot",
        _on_ids(BROADCASTS) | _NOT_FOR_ONE_UNIT,
        "top k",
        positional=("k", "name", "dtype"),
        any_width=True,
    ),
    _metric(
        "sparse_top_k_categorical_accuracy",
        "index",
        _NOT_SPARSE | _WRONG_ON_ONE_UNIT,
        "top k",
        positional=("k", "name", "dtype"),
    ),
    _metric(
        "categorical_crossentropy", "one-hot", _on_ids(RAISES) | _NOT_FOR_ONE_UNIT, "cross-entropy", keywords=_OF_SCALE
    ),
    _metric(
        "sparse_categorical_crossentropy",
        "index",
        _NOT_SPARSE | {Clash.ON_ONE_UNIT: RAISES},
        "cross-entropy",
        keywords=("from_logits",),
    ),
    _metric("binary_crossentropy", "binary", _on_ids(RAISES), keywords=_OF_SCALE, aliases=("bce",)),
    _metric(
        "mean_io_u", "index", {Clash.ON_ROWS: RAISES} | _WRONG_ON_ONE_UNIT, "IoU", sets={"sparse_y_pred": False}, **_IOU
    ),
    _metric("mean_io_u", "index", _on_ids(RAISES) | {Clash.ON_ROWS: MISLEADS} | _WRONG_ON_ONE_UNIT, "IoU", **_IOU),
    _metric("one_hot_mean_io_u", "one-hot", _on_ids(MISLEADS) | _WRONG_ON_ONE_UNIT, "IoU", **_IOU),
    _metric("f1_score", "one-hot", _F_SCORE, positional=("average", "threshold")),
    _metric("f_beta_score", "one-hot", _F_SCORE, positional=("average", "beta", "threshold")),
    _metric("precision", "binary", _on_ids(RAISES), positional=("thresholds", "top_k", "class_id")),
    _metric("recall", "binary", _on_ids(RAISES), positional=("thresholds", "top_k", "class_id")),
    _metric(
        "auc",
        "binary",
        _on_ids(RAISES),
        class_name="AUC",
        positional=("num_thresholds", "curve", "summation_method", "name", "dtype", "thresholds"),
        keywords=("multi_label", "num_labels", "label_weights", "from_logits"),
    ),
    *(
        _metric(name, "binary", _on_ids(RAISES), positional=("thresholds",))
        for name in ("true_positives", "true_negatives", "false_positives", "false_negatives")
    ),
    _metric("mean_squared_error", "binary", _on_ids(BROADCASTS), aliases=("mse",)),
    _metric("mean_absolute_error", "binary", _on_ids(BROADCASTS), aliases=("mae",)),
)
