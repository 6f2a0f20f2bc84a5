"""MONAI."""

from onehot_lint.libraries.folders import Folder, Rows

FOLDER = Folder(
    packages=("monai",),
    host="torch",
    words={"loss": (Rows("LOSSES"),), "scores": ("monai",), "one-hot encoder": ("to_onehot",)},
)
