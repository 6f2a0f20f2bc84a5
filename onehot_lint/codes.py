"""The codes and names of the rules, and how a selector picks among them."""

from __future__ import annotations

from collections.abc import Iterable

NAMES = {
    "OH001": "unreadable-source",
    "OH002": "unused-suppression",
    "OH101": "missing-num-classes",
    "OH102": "double-encoding",
    "OH103": "multi-label-one-hot",
    "OH104": "num-classes-too-small",
    "OH105": "one-based-labels",
    "OH106": "unencoded-labels",
    "OH107": "inconsistent-splits",
    "OH108": "huge-one-hot",
    "OH109": "ignore-value-mismatch",
    "OH110": "rescaled-class-ids",
    "OH111": "rerun-unsafe-encoding",
    "OH112": "cells-out-of-order",
    "OH201": "categorical-loss-on-integers",
    "OH202": "sparse-loss-on-one-hot",
    "OH203": "output-width-mismatch",
    "OH204": "single-unit-softmax",
    "OH205": "binary-loss-on-multiclass",
    "OH206": "activation-loss-mismatch",
    "OH207": "from-logits-mismatch",
    "OH208": "metric-label-mismatch",
    "OH209": "one-hot-target-for-classifier",
    "OH210": "class-weight-mismatch",
    "OH211": "swapped-loss-arguments",
    "OH212": "task-mismatch",
    "OH213": "output-rank-mismatch",
    "OH214": "unknown-loss-name",
    "OH301": "softmax-before-cross-entropy",
    "OH302": "nll-without-log-softmax",
    "OH303": "sigmoid-loss-mismatch",
    "OH304": "one-hot-target-for-index-loss",
    "OH305": "class-axis-not-second",
    "OH306": "softmax-wrong-axis",
    "OH307": "target-dtype",
    "OH308": "target-shape",
    "OH309": "logits-as-probabilities",
    "OH401": "nominal-as-ordinal",
    "OH402": "dummies-per-split",
    "OH403": "ordinal-as-one-hot",
    "OH404": "one-hot-into-trees",
    "OH405": "dummy-trap",
    "OH501": "argmax-misuse",
    "OH502": "undecoded-metric-input",
    "OH503": "misaligned-generator-classes",
    "OH504": "threshold-on-logits",
    "OH505": "broadcast-comparison",
}
CODES = {name: code for code, name in NAMES.items()}
OPT_IN = frozenset({"OH403", "OH404", "OH405"})
OF_NOTEBOOKS = frozenset({"OH111", "OH112"})
DEFAULT = frozenset(NAMES) - OPT_IN


def matching(selector: str) -> frozenset[str]:
    """The codes that a code, a code prefix, a name or `ALL` stands for. Empty if it names no rule."""
    if selector.upper() == "ALL":
        return frozenset(NAMES)
    if selector in CODES:
        return frozenset({CODES[selector]})
    prefix = selector.upper()
    return frozenset(code for code in NAMES if prefix.startswith("OH") and code.startswith(prefix))


def choose(start: Iterable[str], select: Iterable[str], ignore: Iterable[str]) -> frozenset[str]:
    """As in ruff, the more specific selector wins, and `ignore` wins a tie."""
    chosen = set(start)
    steps = [(selector, False) for selector in select] + [(selector, True) for selector in ignore]
    for selector, ignored in sorted(steps, key=lambda step: (_specificity(step[0]), step[1])):
        chosen = chosen - matching(selector) if ignored else chosen | matching(selector)
    return frozenset(chosen)


def _specificity(selector: str) -> int:
    return 0 if selector.upper() == "ALL" else len(CODES.get(selector, selector))


def suggestion(word: str, spellings: Iterable[str] = (*NAMES, *CODES)) -> str:
    """The end of a message about a misspelt word."""
    from difflib import get_close_matches

    by_lower = {spelling.lower(): spelling for spelling in spellings}
    nearest = get_close_matches(word.lower(), by_lower, n=1, cutoff=0.4)
    return f"; did you mean `{by_lower[nearest[0]]}`?" if nearest else ""
