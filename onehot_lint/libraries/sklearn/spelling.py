"""One name for each thing that can be imported in several ways."""

from __future__ import annotations

from onehot_lint.libraries.registry import library

_PRIVATE = r"^(sklearn\.\w+)\.(?:_\w+|samples_generator|label|data|classification)(?=\.)"
library.respell("sklearn.", (r"\.cross_validation\.", ".model_selection."), (_PRIVATE, r"\1"))
