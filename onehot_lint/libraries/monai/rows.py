"""Its overlap losses. Options say whether one encodes the labels, and which activation it applies."""

from __future__ import annotations

from onehot_lint.facts.measures import Clash, Harm, Row

POSITIONAL = ("include_background", "to_onehot_y", "sigmoid", "softmax")
_COMMON = "reduction smooth_nr smooth_dr batch"
_KEYWORDS = {
    "DiceLoss": f"{_COMMON} squared_pred jaccard weight soft_label ignore_index",
    "GeneralizedDiceLoss": f"{_COMMON} w_type soft_label",
    "TverskyLoss": f"{_COMMON} alpha beta soft_label ignore_index",
    "DiceCELoss": f"{_COMMON} squared_pred jaccard weight lambda_dice lambda_ce label_smoothing",
    "DiceFocalLoss": f"{_COMMON} squared_pred jaccard weight gamma lambda_dice lambda_focal alpha",
}
_OUT_OF_RANGE = dict.fromkeys((Clash.INDEX_TOO_LARGE, Clash.NEGATIVE), Harm.FAILS)
_TWICE = {"softmax": Clash.NORMALISED_TWICE, "sigmoid": Clash.SIGMOID_TWICE}


def _row(name: str, encodes: bool, activation: str) -> Row:
    # The second term of a compound loss always takes logits, so no option makes it suit probabilities.
    is_compound = name in ("DiceCELoss", "DiceFocalLoss")
    scales = (Clash.NOT_PROBABILITIES,) if is_compound else (Clash.NOT_PROBABILITIES, _TWICE[activation])
    channels = {Clash.ROWS_FOR_IDS if encodes else Clash.MANY_UNITS: Harm.RAISES}
    return Row(
        name,
        name,
        "index" if encodes else "one-hot" if activation == "softmax" else "binary",
        "probabilities",
        dict.fromkeys(scales, Harm.MISLEADS)
        | channels
        | {Clash.UNIT_AXIS: Harm.RAISES}
        | (_OUT_OF_RANGE if encodes and activation == "softmax" else {}),
        axis=1,
        keeps_channel=encodes,
        positional=POSITIONAL,
        keywords=tuple(_KEYWORDS[name].split()),
        sets={"to_onehot_y": encodes},
        codes=dict.fromkeys(scales, "OH207") | dict.fromkeys(channels, "OH212"),
        logits_option=activation,
        ignore_option="ignore_index" if "ignore_index" in _KEYWORDS[name] else None,
    )


LOSSES = tuple(_row(name, encodes, option) for name in _KEYWORDS for encodes in (False, True) for option in _TWICE)
