"""OmegaConf and Hydra."""

from onehot_lint.libraries.folders import Folder, imported

FOLDER = Folder(
    packages=("hydra", "omegaconf"),
    words={"instantiation": ("instantiate", "utils.call("), "hydra": (imported("hydra"),)},
    signs=(("instantiation", "hydra"),),
)
