"""torchvision."""

from onehot_lint.libraries.folders import Folder

FOLDER = Folder(packages=("torchvision",), host="torch", words={"scores": ("torchvision", "hub.load")})
