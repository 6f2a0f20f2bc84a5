"""The parsers of settings files, apart from `json`."""

from onehot_lint.libraries.folders import Folder

FOLDER = Folder(packages=("yaml", "toml", "configparser", "munch", "addict"))
