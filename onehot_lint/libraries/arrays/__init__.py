"""Array operations, modelled once for NumPy, pandas, TensorFlow and PyTorch."""

from onehot_lint.libraries.folders import Folder

_LOGARITHMS = ("torch.log(", ".log()", "jnp.log(", "tf.math.log(", "K.log(", "ops.log(")
_HAND_MADE_ROWS = ("] = 1", "]=1", "]= 1", "] =1", "[1, 0", "[1,0", "[1., 0", "[1.0, 0")

FOLDER = Folder(
    words={
        "one-hot encoder": ("to_categorical", "one_hot", "eye(", "numpy.identity", "np.identity"),
        "decoder": ("argmax", "torch.max(", ".max(1", ".max(dim", ".max(-1"),
        "decodable": ("randint", "integers", *_HAND_MADE_ROWS),
        "encoded labels": _HAND_MADE_ROWS,
        "scores": ("oftmax", "igmoid"),
        "formula": (*_LOGARITHMS, "log_softmax", "LogSoftmax", "dice_", "Dice", "intersection"),
        "gradient": (".backward(", "jax.grad", "nnx.grad", "_and_grad", "filter_grad", "GradientTape", "training_step"),
        "binary formula": ("np.log(1 -", "np.log(1-"),
    },
    signs=(("one-hot encoder",), ("decoder", "decodable"), ("formula", "gradient"), ("binary formula",)),
)
