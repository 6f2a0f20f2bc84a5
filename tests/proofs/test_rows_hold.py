"""Every row against every form of scores and labels, on the real library. A new row needs no new test."""

import inspect
import warnings
from importlib import import_module
from itertools import product

import pytest

from onehot_lint import Options, lint_source, rules
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import EstimatorUsed, LossApplied, MetricApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.libraries.boosting import rows as boosting
from onehot_lint.libraries.flax import rows as flax
from onehot_lint.libraries.keras import rows as keras
from onehot_lint.libraries.optax import rows as optax
from onehot_lint.libraries.sklearn import rows as sklearn
from onehot_lint.libraries.torch import rows as torch
from onehot_lint.libraries.torchmetrics import rows as torchmetrics

pytestmark = pytest.mark.proof

DATA = """\
import numpy as np
ids = np.array([0, 1, 2, 2, 1, 0, 1, 2])
flags = np.array([0, 1, 1, 0, 1, 0, 1, 1])
x = np.linspace(-9, 9, 32, dtype="float32").reshape(8, 4)
"""
LABELS = {
    "ids": "ids",
    "a column of ids": "ids.reshape(-1, 1)",
    "ids from 1": "ids + 1",
    "negative ids": "ids - 1",
    "flags": "flags",
    "a column of flags": "flags.reshape(-1, 1)",
    "one-hot": "np.eye(3)[ids]",
    "two one-hot columns": "np.eye(2)[flags]",
}
PROPER_LABELS = {"index": "ids", "one-hot": "one-hot", "binary": "a column of flags"}
PROPER_HEADS = {"logits": "linear", "log-probabilities": "log_softmax"}
HEADS = [
    (3, "linear"),
    (3, "softmax"),
    (3, "log_softmax"),
    (3, "sigmoid"),
    (2, "softmax"),
    (1, "linear"),
    (1, "sigmoid"),
]


def keras_loss(row, labels, units, activation):
    return f"""{DATA}import keras
logits = keras.layers.Dense({units})(x)
scores = {"logits" if activation == "linear" else f"keras.ops.{activation}(logits)"}
result = keras.losses.{row.class_name}()({LABELS[labels]}, scores)
"""


def torch_loss(row, labels, units, activation, dtype=None):
    dtype = dtype or ("long" if row.target == "index" else "float")
    axis = "" if activation == "sigmoid" else "1"
    return f"""{DATA}import torch
torch.manual_seed(0)
logits = torch.nn.Linear(4, {units})(torch.from_numpy(x))
scores = {"logits" if activation == "linear" else f"logits.{activation}({axis})"}
result = torch.nn.{row.class_name}()(scores, torch.from_numpy({LABELS[labels]}).{dtype}()).detach()
logits = logits.detach()
"""


def jax_scores(units, activation):
    return f"""{DATA}import jax, optax
from flax import nnx
logits = nnx.Linear(4, {units}, rngs=nnx.Rngs(0))(x)
scores = {"logits" if activation == "linear" else f"jax.nn.{activation}(logits)"}
"""


def optax_loss(row, labels, units, activation, dtype=None):
    given = LABELS[labels] if dtype is None else f"({LABELS[labels]}).astype('{dtype}')"
    return f"{jax_scores(units, activation)}result = optax.losses.{row.name}(scores, {given}).mean()\n"


LOSSES = [
    *((row, keras_loss) for row in keras.LOSSES),
    *((row, torch_loss) for row in torch.LOSSES),
    *((row, optax_loss) for row in optax.LOSSES),
]


@pytest.fixture
def disagreement(monkeypatch):
    """How the predicate and a real run of a program disagree, if they do."""
    programs, faults = [], rules.faults
    monkeypatch.setattr(rules, "faults", lambda program, *rest: programs.append(program) or faults(program, *rest))

    def check(source, row, kind=LossApplied):
        programs.clear()
        # The encoder keeps a file with nothing to report from being skipped.
        assert lint_source(f"{source}np.eye(1)\n", options=Options(isolated=True, cache=False)).failures == ()
        uses = [use for program in programs for use in program.all(kind)]
        assert any(row in (use.row, *(metric.row for metric in getattr(use, "metrics", ()))) for use in uses), source
        found = {clash: harm for use in uses for clash, harm in clashes(programs[0], use, row).items()}
        raised = run(source).get("error")
        if raised and not any(harm.severity == "error" for harm in found.values()):
            return f"raises {str(raised).strip()[:80]!r}, with {sorted(clash.name for clash in found)}"
        certain = [clash.name for clash, harm in found.items() if harm in (Harm.RAISES, Harm.BROADCASTS)]
        return f"runs, despite {certain}" if certain and not raised else None

    return check


def run(source):
    names = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            exec(source, names)
        except (ValueError, RuntimeError, IndexError, TypeError) as error:
            names["error"] = error
        except Exception as error:
            assert type(error).__module__.startswith(("tensorflow", "lightgbm", "_catboost")), source
            names["error"] = error
    return names


def name(case):
    return getattr(case, "class_name", None) or getattr(case, "name", None) or case.__name__


def assert_agreed(check, sources):
    lines = [f"{case}: {found}" for case, source in sources.items() if (found := check(source))]
    assert not lines, "\n".join(lines)


@pytest.mark.parametrize(("row", "program"), LOSSES, ids=name)
def test_a_loss_raises_where_its_row_says(row, program, disagreement):
    sources = {(labels, *head): program(row, labels, *head) for labels, head in product(LABELS, HEADS)}
    if row.takes is None or row.target == "any":
        # A loss on any numbers is reported only beside one-hot rows or a softmax.
        sources = {case: source for case, source in sources.items() if "one-hot" in case[0] or case[2] == "softmax"}
    assert_agreed(lambda source: disagreement(source, row), sources)


@pytest.mark.parametrize("row", [row for row in torch.LOSSES if row.target != "any"], ids=name)
def test_a_loss_takes_the_types_that_its_row_says(row, disagreement):
    head = (1 if row.target == "binary" else 3, PROPER_HEADS.get(row.takes, "sigmoid"))
    types = ("long", "int", "short", "byte", "bool", "float", "double")
    if row.target == "binary" and Clash.NOT_FLOAT not in row.harm:
        # It takes every kind of number. No clash stands for truths alone, so they go unreported.
        types = tuple(each for each in types if each != "bool")
    sources = {dtype: torch_loss(row, PROPER_LABELS[row.target], *head, dtype) for dtype in types}
    assert_agreed(lambda source: disagreement(source, row), sources)


@pytest.mark.parametrize("row", [row for row in optax.LOSSES if row.takes], ids=name)
def test_an_optax_loss_takes_the_types_that_its_row_says(row, disagreement):
    head = (1 if row.target == "binary" else 3, "linear")
    types = ("int64", "int32", "int8", "uint8", "bool", "float32", "float64")
    sources = {dtype: optax_loss(row, PROPER_LABELS[row.target], *head, dtype) for dtype in types}
    assert_agreed(lambda source: disagreement(source, row), sources)


@pytest.mark.parametrize("row", [row for row in optax.LOSSES if row.takes], ids=name)
def test_what_an_optax_loss_lets_through_is_wrong(row):
    """Where PyTorch would raise, optax gives NaN, nothing but zeros, or a value that the right call does not."""
    import numpy as np

    def value(labels, units):
        return run(optax_loss(row, labels, units, "linear", "int32" if row.target == "index" else "float32"))["result"]

    if row.target == "index":
        assert np.isnan(value("ids from 1", 3)) and np.isnan(value("ids", 2)) and np.isnan(value("flags", 1))
        assert value("negative ids", 3) != pytest.approx(value("ids", 3))
    elif row.target == "one-hot":
        assert value("a column of ids", 3) != pytest.approx(value("one-hot", 3))
        assert value("flags", 1) == value("one-hot", 1) == 0
    else:
        assert value("flags", 1) != pytest.approx(value("a column of flags", 1))


@pytest.mark.parametrize("row", optax.LOSSES, ids=name)
def test_optax_has_the_options_that_the_row_says(row):
    first, second, *options = parameters("optax.losses", row.name)
    assert (first, second) in (("logits", "labels"), ("predictions", "targets"))
    assert row.options <= set(options)


@pytest.mark.parametrize("row", flax.METRICS[:2], ids=lambda row: row.target)
def test_an_nnx_metric_raises_where_its_row_says(row, disagreement):
    metric = f"nnx.metrics.Accuracy({', '.join(f'{key}={setting}' for key, setting in row.sets.items())})"
    tasks = {"ids": 3, "a column of flags": 1} | ({"one-hot": 3, "flags": 1} if row.target == "index" else {})
    sources = {
        labels: f"{jax_scores(units, 'linear')}{metric}.update(logits=scores, labels={LABELS[labels]})\n"
        for labels, units in tasks.items()
    }
    assert_agreed(lambda source: disagreement(source, row), sources)


@pytest.mark.parametrize(("row", "program"), [each for each in LOSSES if each[0].family], ids=name)
def test_siblings_compute_the_same_cross_entropy(row, program):
    import numpy as np

    is_binary = row.target == "binary"
    activation = PROPER_HEADS.get(row.takes, "sigmoid" if is_binary else "softmax")
    names = run(program(row, PROPER_LABELS[row.target], 1 if is_binary else 3, activation).replace("-9, 9", "-2, 2"))
    logits = np.asarray(names["logits"], dtype=float)
    logits = np.hstack([np.zeros_like(logits), logits]) if is_binary else logits
    chosen = logits[np.arange(8), names["flags" if is_binary else "ids"]]
    assert float(names["result"]) == pytest.approx((np.log(np.exp(logits).sum(1)) - chosen).mean(), rel=1e-4)


def parameters(module, name):
    return list(inspect.signature(getattr(import_module(module), name)).parameters)


@pytest.mark.parametrize(
    ("row", "classes", "functions"),
    [
        *((row, "keras.losses", "keras.losses") for row in keras.LOSSES),
        *((row, "keras.metrics", None) for row in keras.METRICS if row.class_name),
        *((row, "torch.nn", "torch.nn.functional") for row in torch.LOSSES),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_options_are_where_the_row_says(row, classes, functions):
    of_class, count = parameters(classes, row.class_name), len(row.positional)
    assert tuple(of_class[:count]) == row.positional
    assert {*row.keywords, *row.sets} <= set(of_class)
    if functions:
        assert tuple(parameters(functions, row.name)[2 : 2 + count]) == row.positional


TASKS = {
    "ids": (3, "softmax", "sparse_categorical_crossentropy"),
    "a column of ids": (3, "softmax", "sparse_categorical_crossentropy"),
    "one-hot": (3, "softmax", "categorical_crossentropy"),
    "flags": (1, "sigmoid", "binary_crossentropy"),
    "a column of flags": (1, "sigmoid", "binary_crossentropy"),
}


@pytest.mark.parametrize("row", keras.METRICS, ids=name)
def test_a_keras_metric_raises_where_its_row_says(row, disagreement):
    options = ["3"] * (row.positional[0] == "num_classes") + [f"{key}={on}" for key, on in row.sets.items()]
    metric = f"keras.metrics.{row.class_name}({', '.join(options)})" if row.class_name else repr(row.name)
    sources = {
        labels: f"""{DATA}import keras
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense({units}, activation="{activation}")])
model.compile("sgd", "{loss}", metrics=[{metric}], run_eagerly=True)
model.test_on_batch(x, {LABELS[labels]})
"""
        for labels, (units, activation, loss) in TASKS.items()
        # Whether a binary metric takes a vector differs between releases, and is not reported.
        if (row.target, labels) != ("binary", "flags")
    }
    assert_agreed(lambda source: disagreement(source, row), sources)


@pytest.mark.parametrize("row", [row for row in sklearn.METRICS if row.compares_classes], ids=name)
def test_a_scikit_learn_metric_raises_where_its_row_says(row, disagreement):
    takes = parameters("sklearn.metrics", row.name)
    average = row.sets.get("average", "macro")
    options = f", average={average!r}" * ("average" in takes) + ", beta=2" * (row.name == "fbeta_score")
    sides = ("ids", "np.eye(3)[ids]", "LogisticRegression().fit(x, ids).predict_proba(x)")
    start = f"{DATA}from sklearn.linear_model import LogisticRegression\nfrom sklearn.metrics import {row.name}\n"
    sources = {pair: f"{start}{row.name}({', '.join(pair)}{options})\n" for pair in product(sides[:2], sides)}
    assert_agreed(lambda source: disagreement(source, row, MetricApplied), sources)


def task_metric(row, count):
    options = {**row.sets, **({row.count_option: count} if row.count_option and count else {})}
    options |= {"beta": 2.0} if "fbeta" in row.name else {}
    return ", ".join(f"{key}={value!r}" for key, value in options.items())


@pytest.mark.parametrize("row", torchmetrics.METRICS, ids=lambda row: row.name + row.sets.get("task", ""))
def test_a_task_metric_raises_where_its_row_says(row, disagreement):
    start = f"{DATA}import torch\nfrom torchmetrics import classification\nx = torch.from_numpy(x)\n"
    wide, one = "torch.nn.Linear(4, 3)(x)", "torch.nn.Linear(4, 1)(x).squeeze(1)"
    cases = [(3, wide, "ids"), (3, wide, "one-hot"), (3, one, "flags")]
    if row.target == "index":
        cases += [(2, wide, "flags"), (4, wide, "ids")]
    else:
        cases += [(4, wide, "one-hot") if row.count_option else (3, one, "ids")]
    cases += [(None, wide, "one-hot")] * bool(row.sets)
    sources = {
        (count, scores, labels): f"{start}metric = classification.{row.class_name}({task_metric(row, count)})\n"
        f"metric({scores}, torch.from_numpy({LABELS[labels]}).long())\n"
        for count, scores, labels in cases
    }
    assert_agreed(lambda source: disagreement(source, row), sources)


def test_task_metrics_take_their_options_where_the_rows_say():
    from torchmetrics import classification

    for row in torchmetrics.METRICS:
        count, made = len(row.positional), getattr(classification, row.class_name)
        of_class = list(inspect.signature(made.__new__ if row.sets else made.__init__).parameters)
        assert tuple(of_class[1 : 1 + count]) == row.positional, row.class_name
        assert tuple(parameters("torchmetrics.functional.classification", row.name)[2 : 2 + count]) == row.positional


def fitting(row, labels):
    modules = "linear_model svm naive_bayes discriminant_analysis ensemble calibration multiclass neighbors tree"
    homes = [f"sklearn.{each}" for each in f"{modules} neural_network model_selection utils.class_weight".split()]
    home = next(each for each in (*homes, "xgboost", "lightgbm") if hasattr(import_module(each), row.name))
    takes = parameters(home, row.name)
    inner = "[('a', SVC())]" if "estimators" in takes else "SVC()" * (home == "sklearn.multiclass")
    call = f"{row.name}({inner}).fit(rows, y)"
    if "n_splits" in takes:
        call = f"list({row.name}(n_splits=2).split(rows, y, np.arange(40)))"
    elif "classes" in takes:
        call = f"{row.name}('balanced', classes=np.unique(y), y=y)"
    data = f"ids = np.arange(40) % 3\nrows, y = np.random.rand(40, 2), {LABELS[labels]}"
    return f"import numpy as np\nfrom sklearn.svm import SVC\nfrom {home} import {row.name}\n{data}\n{call}\n"


@pytest.mark.parametrize("row", [*sklearn.ESTIMATORS, *boosting.ESTIMATORS], ids=name)
def test_an_estimator_raises_where_its_row_says(row, disagreement):
    sources = {labels: fitting(row, labels) for labels in ("ids", "ids from 1", "one-hot")}
    assert_agreed(lambda source: disagreement(source, row, EstimatorUsed), sources)
