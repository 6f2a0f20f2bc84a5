"""Its losses, with a row for each `mode`."""

from __future__ import annotations

from onehot_lint.facts.measures import Clash, Harm, Row

_OVERLAP = "mode classes log_loss from_logits smooth ignore_index eps"
_WITH_MODES = {
    # class: the options that every release takes by position, and the others
    "DiceLoss": (_OVERLAP, "class_weights"),
    "TverskyLoss": (f"{_OVERLAP} alpha beta gamma", "class_weights"),
    "JaccardLoss": ("mode classes log_loss from_logits smooth", "ignore_index eps class_weights"),
    "FocalLoss": ("mode alpha gamma ignore_index", "from_logits eps reduction normalized reduced_threshold"),
}
_OUT_OF_RANGE = dict.fromkeys((Clash.INDEX_TOO_LARGE, Clash.NEGATIVE, Clash.ONE_BASED), Harm.RAISES)


def _with_mode(name: str, mode: str) -> Row:
    positional, keywords = _WITH_MODES[name]
    is_index = mode == "multiclass"
    scales = (Clash.NORMALISED_TWICE if is_index else Clash.SIGMOID_TWICE, Clash.NOT_PROBABILITIES)
    # The focal loss compares the labels with each class in turn, so it refuses none.
    ranges = _OUT_OF_RANGE if is_index and name != "FocalLoss" else {}
    channels = {Clash.MANY_UNITS: Harm.RAISES} if not is_index else {Clash.ONE_UNIT: Harm.FAILS} if ranges else {}
    return Row(
        name,
        name,
        "index" if is_index else "binary",
        "logits",
        dict.fromkeys(scales, Harm.MISLEADS) | ranges | channels,
        axis=1,
        positional=tuple(positional.split()),
        keywords=tuple(keywords.split()),
        sets={"mode": mode},
        codes=dict.fromkeys(scales, "OH207") | dict.fromkeys(channels, "OH212"),
        logits_option="from_logits",
        logits_by_default=True,
        ignore_option="ignore_index",
    )


LOSSES = (
    *(_with_mode(name, mode) for name in _WITH_MODES for mode in ("binary", "multiclass", "multilabel")),
    Row(
        "SoftBCEWithLogitsLoss",
        "SoftBCEWithLogitsLoss",
        "binary",
        "logits",
        {Clash.SIGMOID_TWICE: Harm.MISLEADS},
        axis=1,
        positional=("weight", "ignore_index", "reduction", "smooth_factor", "pos_weight"),
    ),
    Row(
        "SoftCrossEntropyLoss",
        "SoftCrossEntropyLoss",
        "index",
        "logits",
        {Clash.NORMALISED_TWICE: Harm.MISLEADS} | _OUT_OF_RANGE,
        axis=1,
        positional=("reduction", "smooth_factor", "ignore_index"),
        ignore_option="ignore_index",
        ignores=-100,
    ),
)
