"""One name for each thing that can be imported in several ways."""

from onehot_lint.libraries.registry import library

library.respell(
    "torchvision.", (r"^(torchvision\.(?:models|datasets))\.(?:resnet|vgg|densenet|mnist|cifar|folder)\.", r"\1.")
)
