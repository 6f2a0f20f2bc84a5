"""PyTorch's losses."""

from __future__ import annotations

from onehot_lint.facts.measures import Clash, Harm, Row, Scale

RAISES, FAILS, MISLEADS = Harm.RAISES, Harm.FAILS, Harm.MISLEADS
_REDUCTION = ("size_average", "reduce", "reduction")
_NOT_LOGARITHMS = (Clash.NOT_LOGARITHMS, Clash.PROBABILITIES_FOR_LOGARITHMS)

_ON_NUMBERS = dict.fromkeys((Clash.IDS_FOR_ROWS, Clash.OTHER_COLUMNS, Clash.UNIT_AXIS), FAILS)
_ON_INDICES = {
    **dict.fromkeys((Clash.ROWS_FOR_IDS, Clash.INDEX_TOO_LARGE, Clash.ONE_BASED, Clash.NEGATIVE), RAISES),
    **dict.fromkeys((Clash.NOT_LONG, Clash.UNIT_AXIS, Clash.TEXT), RAISES),
    **dict.fromkeys((Clash.AXES_KEPT, Clash.OTHER_WEIGHT_COUNT, Clash.SWAPPED_IDS), RAISES),
    Clash.SWAPPED: FAILS,
    **dict.fromkeys((Clash.ONE_UNIT, Clash.CLASSES_LAST, Clash.REGROUPED, Clash.MULTI_LABEL), FAILS),
    Clash.LOG_SOFTMAX_OF_PROBABILITIES: MISLEADS,
}
_ON_FLAGS = {
    **dict.fromkeys((Clash.OTHER_COLUMNS, Clash.MANY_UNITS, Clash.NOT_FLOAT, Clash.UNIT_AXIS), RAISES),
    **dict.fromkeys((Clash.ONE_BASED, Clash.NEGATIVE, Clash.OTHER_PAIR, Clash.IDS_FOR_BINARY), FAILS),
    **dict.fromkeys((Clash.AXES_KEPT, Clash.OTHER_WEIGHT_COUNT, Clash.TEXT), RAISES),
    **dict.fromkeys((Clash.SWAPPED_LOGITS, Clash.MULTI_LABEL), FAILS),
    Clash.SWAPPED: MISLEADS,
}


def _on_indices(name: str, class_name: str, takes: Scale, harm: dict[Clash, Harm], *more: str) -> Row:
    return Row(
        name,
        class_name,
        "index",
        takes,
        _ON_INDICES | harm,
        "cross-entropy",
        axis=1,
        takes_soft_rows=takes == "logits",
        positional=("weight", "size_average", "ignore_index", "reduce", "reduction", *more),
        portable=frozenset({"reduction"}),
        per_class=("weight",),
        ignore_option="ignore_index",
        ignores=-100,
    )


def _on_flags(name: str, class_name: str, takes: Scale, harm: dict[Clash, Harm], *more: str) -> Row:
    return Row(
        name,
        class_name,
        "binary",
        takes,
        _ON_FLAGS | harm,
        "cross-entropy",
        axis=1,
        positional=("weight", *_REDUCTION, *more),
        portable=frozenset({"reduction"}),
        per_class=("weight", *more),
        positive_option=next(iter(more), None),
        needs_full_precision=takes == "probabilities",
    )


def _on_numbers(name: str, class_name: str, *positional: str) -> Row:
    return Row(name, class_name, harm=_ON_NUMBERS, axis=1, positional=positional)


LOSSES = (
    _on_indices(
        "cross_entropy",
        "CrossEntropyLoss",
        "logits",
        {
            Clash.OTHER_COLUMNS: RAISES,
            Clash.NORMALISED_TWICE: MISLEADS,
            Clash.RELU_FOR_LOGITS: MISLEADS,
        },
        "label_smoothing",
    ),
    _on_indices(
        "nll_loss",
        "NLLLoss",
        "log-probabilities",
        {Clash.NOT_LOGARITHMS: FAILS, Clash.SCORES_FOR_IDS: RAISES, Clash.PROBABILITIES_FOR_LOGARITHMS: MISLEADS},
    ),
    _on_flags(
        "binary_cross_entropy", "BCELoss", "probabilities", {Clash.NOT_PROBABILITIES: RAISES, Clash.TOO_PRECISE: RAISES}
    ),
    _on_flags(
        "binary_cross_entropy_with_logits",
        "BCEWithLogitsLoss",
        "logits",
        {Clash.SIGMOID_TWICE: MISLEADS, Clash.RELU_FOR_LOGITS: MISLEADS},
        "pos_weight",
    ),
    Row(
        "multilabel_soft_margin_loss",
        "MultiLabelSoftMarginLoss",
        "binary",
        "logits",
        dict.fromkeys((Clash.MULTI_LABEL, Clash.OTHER_COLUMNS, Clash.MANY_UNITS), FAILS)
        | {Clash.SIGMOID_TWICE: MISLEADS},
        axis=1,
        positional=("weight", *_REDUCTION),
    ),
    Row(
        "kl_div",
        "KLDivLoss",
        takes="log-probabilities",
        harm={**_ON_NUMBERS, **dict.fromkeys(_NOT_LOGARITHMS, MISLEADS), Clash.LOGITS_FOR_TARGET: FAILS},
        axis=1,
        positional=(*_REDUCTION, "log_target"),
        codes=dict.fromkeys(_NOT_LOGARITHMS, "OH309"),
    ),
    _on_numbers("mse_loss", "MSELoss", *_REDUCTION),
    _on_numbers("l1_loss", "L1Loss", *_REDUCTION),
    _on_numbers("smooth_l1_loss", "SmoothL1Loss", *_REDUCTION, "beta"),
    _on_numbers("huber_loss", "HuberLoss", "reduction", "delta"),
)
