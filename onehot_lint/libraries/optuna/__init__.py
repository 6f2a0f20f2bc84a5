"""Optuna."""

from onehot_lint.libraries.folders import Folder

FOLDER = Folder(packages=("optuna",))
