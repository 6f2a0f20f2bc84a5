"""Keras under every spelling, and the parts of TensorFlow that feed it."""

from onehot_lint.libraries.folders import Folder, imported

_IMPORTED = (imported("keras"), imported("tensorflow"))
_MODELS = (*_IMPORTED, "Sequential(", "Model(")

FOLDER = Folder(
    packages=("keras", "tensorflow"),
    methods=("compile", "fit", "evaluate", "_on_batch", "flow_from_", "experimental_distribute_dataset"),
    words={
        "one-hot encoder": ("CategoryEncoding",),
        "loss": ("rossentropy", "cross_entropy"),
        "compile": (".compile",),
        "compiled": ("loss=", "loss =", "ntropy", *_MODELS),
        "keras call": (
            ".fit",
            "_on_batch",
            ".evaluate",
            ".losses",
            "losses.",
            "keras.metrics",
            "tf.metrics",
            ".predict",
        ),
        "keras": (*_IMPORTED, "keras.losses", "tf.losses", "tf.metrics"),
        "decodable": _MODELS,
    },
    signs=(("loss",), ("compile", "compiled"), ("keras call", "keras")),
)
