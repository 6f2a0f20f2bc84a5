"""What the closing line and the trace say was checked."""

import pytest

from onehot_lint import Options, lint_paths, lint_source
from onehot_lint.libraries.folders import packages
from onehot_lint.run.coverage import UNMODELLED
from tests.projects import lint, write

pytestmark = pytest.mark.usefixtures("project")

KERAS = """\
import keras, numpy as np, pandas as pd
ids = np.random.randint(0, 3, 9)
def fit(labels, loss, width=3, activation="softmax"):
    model = keras.Sequential([keras.layers.Dense(width, activation=activation)])
    model.compile("adam", loss)
    model.fit(np.ones((9, 2)), labels)
"""
SPARSE = "'sparse_categorical_crossentropy'"


def report(source):
    return lint_source(source, None, Options(isolated=True, trace=True))


@pytest.mark.parametrize(
    ("call", "missing"),
    [
        (f"fit(ids, {SPARSE})", ()),
        ("fit(np.eye(3)[ids], 'categorical_crossentropy')", ()),
        ("fit(np.eye(3)[ids], 'mse')", ()),
        (f"fit(ids, {SPARSE}, width=fetch())", ("head width",)),
        (f"fit(ids, {SPARSE}, activation=fetch())", ("head activation",)),
        ("fit(ids, fetch())", ("loss",)),
        (f"fit(ids[ids != fetch()], {SPARSE})", ("label range",)),
        (f"fit(pd.read_csv('a.csv')['kind'], {SPARSE})", ("label form", "label range", "class count")),
        ("fit(keras.utils.to_categorical(fetch()), 'categorical_crossentropy')", ("class count",)),
    ],
)
def test_fully_checked_needs_every_fact(call, missing):
    found = report(KERAS + call)
    assert [trace.missing for trace in found.traces] == [missing]
    assert (found.training_calls, found.checked_calls, found.regression_calls) == (1, int(not missing), 0)


def test_regression_is_counted_apart():
    write({"train.py": KERAS + "fit(fetch(), 'mse', 1, None)"})
    assert lint().stderr.endswith("1 training call seen: 1 for regression, with no classes to check.\n")
    write({"a.py": f"{KERAS}fit(ids, {SPARSE})", "b.py": f"{KERAS}fit(fetch(), {SPARSE})"})
    counts = "3 training calls seen: 1 for regression, with no classes to check; of the other 2, 1 fully checked ("
    assert counts in lint().stderr


@pytest.mark.parametrize(
    ("code", "calls"),
    [
        ("print(tf.keras.metrics.mean_squared_error(truth, guess))", 0),
        ("def score(a, b):\n    return tf.keras.losses.MeanAbsoluteError()(a, b).numpy()", 0),
        ("print(tf.keras.metrics.categorical_crossentropy(truth, guess))", 0),
        ("print(torch.nn.functional.mse_loss(guess, truth))", 0),
        ("with tf.GradientTape() as tape:\n    loss = tf.keras.metrics.mean_squared_error(truth, guess)", 1),
        ("model.add_loss(tf.keras.losses.mse(truth, guess))", 1),
        ("torch.nn.functional.mse_loss(guess, truth).backward()", 1),
        ("def loss(a, b):\n    return tf.keras.losses.categorical_crossentropy(a, b)", 1),
    ],
)
def test_a_loss_that_only_scores_is_no_training_call(code, calls):
    assert report(f"import tensorflow as tf, torch\ntruth, guess, model = fetch()\n{code}\n").training_calls == calls


def test_a_helper_that_also_fits_numbers_is_judged_by_its_classes():
    found = report(KERAS + f"fit(fetch(), 'mse', 1, None)\nfit(ids, {SPARSE})")
    assert (found.training_calls, found.checked_calls, found.regression_calls) == (1, 1, 0)


@pytest.mark.parametrize(
    ("body", "checked"),
    [("keras.losses.sparse_categorical_crossentropy(truth, guess) * 2", 1), ("fetch(truth, guess)", 0)],
)
@pytest.mark.parametrize(
    ("header", "loss"),
    [("def own(truth, guess):", "own"), ("class Own(keras.losses.Loss):\n  def call(self, truth, guess):", "Own()")],
)
def test_a_custom_keras_loss_is_one_call(header, loss, body, checked):
    found = report(f"{KERAS}{header}\n    return {body}\nfit(ids, {loss})")
    assert (found.training_calls, found.checked_calls) == (1, checked)
    assert [trace.span.row for trace in found.traces] == [6]


def test_a_training_library_with_no_model_is_named():
    write({"a.py": "import paddle.nn as nn\n", "b.py": "from mxnet import gluon\nimport paddle, requests\n"})
    assert lint().stderr.strip().endswith("0 fully checked. Training with mxnet or paddle is not checked.")


def test_the_projects_own_module_is_no_such_library():
    write({"train.py": "import paddle\n", "paddle.py": "SPEED = 3\n"})
    assert lint_paths(["."], Options(isolated=True)).unmodelled == ()


def test_no_library_with_a_model_is_called_unchecked():
    assert UNMODELLED.isdisjoint(packages())


FITS = """\
import numpy as np, pandas as pd, xgboost
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
x, ids = np.ones((9, 2)), np.random.randint(0, 3, 9)
"""


@pytest.mark.parametrize(
    ("call", "traces"),
    [
        ("LogisticRegression().fit(x, ids)", [("sklearn", ())]),
        ("cross_val_score(LogisticRegression(), x, ids)", [("sklearn", ())]),
        ("LogisticRegression().fit(x, fetch())", [("sklearn", ("label form",))]),
        ("LinearRegression().fit(x, ids)", []),
        ("xgboost.XGBClassifier(objective='multi:softmax').fit(x, ids)", [("sklearn", ())]),
        ("xgboost.XGBClassifier().fit(x, pd.read_csv('a.csv')['kind'])", [("sklearn", ("label form", "label range"))]),
        ("xgboost.train({'objective': 'multi:softmax', 'num_class': 3}, xgboost.DMatrix(x, ids))", [("xgboost", ())]),
    ],
)
def test_the_fit_of_a_classifier_is_one_training_call(call, traces):
    found = report(f"{FITS}{call}\n")
    assert [(trace.framework, trace.missing) for trace in found.traces] == traces
    assert (found.training_calls, found.checked_calls) == (len(traces), sum(not missing for _, missing in traces))
