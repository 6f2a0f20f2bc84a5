"""Hugging Face Transformers."""

from onehot_lint.libraries.folders import Folder, imported

_HEADS = tuple(
    f"For{task}" for task in ("SequenceClass", "TokenClass", "ImageClass", "VideoClass", "MaskedLM", "CausalLM")
)

FOLDER = Folder(
    packages=("transformers",),
    host="torch",
    words={
        "scores": ("transformers",),
        "decodable": (imported("transformers"),),
        "pretrained head": (*_HEADS, "LMHeadModel"),
        "transformers": (imported("transformers"),),
        "given labels": ("label", "Trainer", "(**"),
    },
    signs=(("pretrained head", "transformers", "given labels"),),
)
