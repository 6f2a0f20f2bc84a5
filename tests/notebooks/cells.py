"""Notebooks that have run."""

import json

from onehot_lint import Options, fix_source, lint_source

OPTIONS = Options(isolated=True, ignore=["OH101"])
IMPORTS = "import keras, numpy as np, pandas as pd\nfrom keras.utils import to_categorical\n"
IRIS = IMPORTS + "from sklearn.datasets import load_iris\nx, y = load_iris(return_X_y=True)"
TABLE = IMPORTS + 'd = pd.read_csv("absent.csv")\nx, y = d[["a"]].values, d["kind"].values'
ENCODE = "y = to_categorical(y, 3)"


def training(loss="sparse_categorical_crossentropy", labels="y"):
    model = 'model = keras.Sequential([keras.layers.Dense(3, activation="softmax")])\n'
    return model + f'model.compile("adam", loss="{loss}")\nmodel.fit(x, {labels})'


def stdout(text):
    return {"output_type": "stream", "name": "stdout", "text": text.splitlines(True)}


def result(text):
    return {"output_type": "execute_result", "data": {"text/plain": text}}


def error(message):
    return {"output_type": "error", "ename": "ValueError", "evalue": message, "traceback": []}


def saved(*cells, counts=None):
    """A cell is its source, or its source and its outputs. By default they ran once, in order."""
    cells = [(each,) if isinstance(each, str) else each for each in cells]
    listed = [
        {"cell_type": "code", "execution_count": count, "source": source, "outputs": outputs}
        for count, (source, *outputs) in zip(counts or range(1, len(cells) + 1), cells, strict=True)
    ]
    return json.dumps({"cells": listed, "nbformat": 4})


def report(text):
    found = lint_source(text, "a.ipynb", OPTIONS)
    assert not found.failures
    return found


def kinds(text):
    """Each finding as `cell severity code`."""
    return [f"{each.span.cell} {each.severity} {each.code}" for each in report(text).findings]


def after_fix(text, unsafe=True):
    changes = fix_source(text, "a.ipynb", OPTIONS, unsafe=unsafe).changes
    return changes[0].after.decode() if changes else text


def sources(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
