"""The one table that every library model adds itself to."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pkgutil import walk_packages

from onehot_lint.flow.library import Library
from onehot_lint.libraries.folders import Folder, folders, packages
from onehot_lint.values.objects import External


class Registry(Library):
    """Imports a folder's models when the code under analysis first needs them."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting = dict(folders())

    def external(self, path: str) -> External:
        if self._waiting and path not in self._externals:
            package = path.partition(".")[0]
            self._load(lambda folder: any(name in package for name in folder.packages))
        return super().external(path)

    def is_modelled(self, package: str) -> bool:
        return package in packages()

    def prepare(self, code: str) -> None:
        """Before a file runs: load what it may need without naming a package."""
        self._load(lambda folder: not folder.packages or any(method in code for method in folder.methods))

    def load_all(self) -> None:
        self._load(lambda _: True)

    def _load(self, is_needed: Callable[[Folder], bool]) -> None:
        hosts = {folder.host or name for name, folder in self._waiting.items() if is_needed(folder)}
        needed = [name for name, folder in self._waiting.items() if (folder.host or name) in hosts]
        for name in needed:
            del self._waiting[name]
        for name in needed:
            package = import_module(f"{__package__}.{name}")
            for module in walk_packages(package.__path__, f"{package.__name__}."):
                import_module(module.name)


library = Registry()
library.trusted |= {
    *("keras", "tensorflow", "tensorflow_datasets", "torch", "torchvision", "timm", "transformers", "lightning"),
    *("numpy", "pandas", "scipy", "sklearn", "xgboost", "lightgbm", "catboost", "imblearn"),
    *("matplotlib", "pylab", "seaborn", "plotly", "missingno", "cv2", "PIL", "skimage", "h5py", "joblib", "yaml"),
    *("tqdm", "IPython", "torchsummary", "torchinfo", "visualkeras", "wandb", "nltk", "librosa"),
}
library.stack_blocks = (".__init__", ".forward")
library.conventional |= {
    **{"np": "numpy", "numpy": "numpy", "pd": "pandas", "tf": "tensorflow", "keras": "keras", "torch": "torch"},
    **{"nn": "torch.nn", "F": "torch.nn.functional", "np_utils": "keras.utils", "layers": "keras.layers"},
    **{name: f"keras.utils.{name}" for name in ("to_categorical", "image_dataset_from_directory")},
    **{name: f"keras.{name}" for name in ("Sequential", "Model", "Input")},
    **{name: f"keras.datasets.{name}" for name in ("mnist", "fashion_mnist", "cifar10", "cifar100")},
    **{
        name: f"keras.layers.{name}"
        for name in ("Dense", "Activation", "Dropout", "Flatten", "Conv1D", "Conv2D", "MaxPooling2D", "LSTM")
    },
    **{name: f"sklearn.preprocessing.{name}" for name in ("LabelEncoder", "LabelBinarizer", "OneHotEncoder")},
    "ImageDataGenerator": "keras.preprocessing.image.ImageDataGenerator",
    "train_test_split": "sklearn.model_selection.train_test_split",
}
