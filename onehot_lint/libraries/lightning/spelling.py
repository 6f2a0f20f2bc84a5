"""One name for each class, from whichever package and module it is imported."""

from __future__ import annotations

from onehot_lint.libraries.registry import library

_CLASSES = (
    r"^(?:pytorch_)?lightning(?:_fabric)?\.(?:[a-z_]+\.)*(?=(?:Trainer|Lightning(?:Module|DataModule|CLI)|Fabric)\b)"
)

library.trusted |= {"pytorch_lightning", "lightning_utilities"}
library.respell(
    ("lightning", "pytorch_lightning"),
    (_CLASSES, "lightning."),
    (r"^(?:pytorch_lightning|lightning\.pytorch)\b", "lightning"),
)
