"""EfficientNet-PyTorch."""

from onehot_lint.libraries.folders import Folder

FOLDER = Folder(packages=("efficientnet_pytorch",), host="torch", words={"scores": ("efficientnet_pytorch",)})
