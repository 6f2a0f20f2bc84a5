"""`pathlib`, and what gives its paths."""

from onehot_lint.libraries.folders import Folder

FOLDER = Folder(packages=("pathlib", "rootutils"))
