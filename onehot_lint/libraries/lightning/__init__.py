"""Lightning."""

from onehot_lint.libraries.folders import Folder

FOLDER = Folder(
    packages=("lightning", "pytorch_lightning"),
    host="torch",
    words={"command line": ("LightningCLI",)},
    signs=(("command line",),),
)
