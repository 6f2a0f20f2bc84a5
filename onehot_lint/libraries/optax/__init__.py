"""optax: its losses and optimisers."""

from onehot_lint.libraries.folders import Folder, Rows, imported

FOLDER = Folder(
    packages=("optax",),
    host="jax",
    words={"optax loss": (Rows("LOSSES"),), "optax": (imported("optax"),)},
    signs=(("optax loss", "optax"),),
)
