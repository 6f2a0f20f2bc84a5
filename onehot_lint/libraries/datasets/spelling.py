"""One name for each thing that can be imported in several ways."""

from __future__ import annotations

from onehot_lint.libraries.registry import library

_INNER = r"^datasets\.(?:arrow_dataset|dataset_dict|load|combine|features(?:\.features)?)\."

library.respell("datasets.", (_INNER, "datasets."))
