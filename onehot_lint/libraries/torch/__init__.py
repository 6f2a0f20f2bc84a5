"""PyTorch."""

from onehot_lint.libraries.folders import Folder, Rows

FOLDER = Folder(
    packages=("torch",),
    methods=("backward", "chunk", "fill_", "masked_fill", "new_full", ".split(", ".t("),
    words={
        "loss": (Rows("LOSSES"),),
        "decodable": ("torch",),
        "scores": ("Linear(",),
    },
    signs=(("loss",),),
)
