"""Its metrics are given PyTorch's tensors."""

from __future__ import annotations

from onehot_lint.facts.dialects import Dialect, register
from onehot_lint.facts.verbs import Verb, meaning
from onehot_lint.libraries.torchmetrics.rows import METRICS

_VERBS = meaning(Verb.SCORE, "torchmetrics.")

register(Dialect("torchmetrics", metrics=METRICS, tensors="torch", axis_keyword="dim", verbs=_VERBS))
