"""Every objective of the boosters against every form of labels, and what the trained booster predicts."""

from itertools import product

import pytest

from onehot_lint import Options, lint_source, rules
from onehot_lint.facts.arrays import Scores
from onehot_lint.facts.events import EstimatorUsed, MetricApplied
from onehot_lint.libraries.boosting import rows
from onehot_lint.values.scalars import integer
from tests.proofs.test_rows_hold import assert_agreed, disagreement, run  # noqa: F401

pytestmark = pytest.mark.proof

START = """\
import numpy as np, catboost, lightgbm, xgboost
x, ids, flags = np.random.rand(8, 2), np.array([0, 1, 2, 2, 1, 0, 1, 2]), np.array([0, 1, 1, 0, 1, 0, 1, 1])
"""
LABELS = {
    "ids": "ids",
    "ids from 1": "ids + 1",
    "flags": "flags",
    "flags from 1": "flags + 1",
    "signs": "np.array([-1, 1, 1, -1, 1, -1, 1, 1])",
    "names": "np.array(['a', 'b', 'c', 'c', 'b', 'a', 'b', 'c'])",
}
QUIET = "'iterations': 1, 'logging_level': 'Silent', 'allow_writing_files': False, 'thread_count': 1"
TRAINING = {
    "xgboost": "xgboost.train({{{options}}}, xgboost.DMatrix(x, {y}), 1)",
    "lightgbm": "lightgbm.train({{{options}, 'verbose': -1}}, lightgbm.Dataset(x, {y}), 1)",
    "catboost": f"catboost.CatBoostClassifier(**{{{{{{options}}, {QUIET}}}}}).fit(x, {{y}})",
    "XGBClassifier": "xgboost.XGBClassifier(**{{{options}}}, n_estimators=1).fit(x, {y})",
    "LGBMClassifier": "lightgbm.LGBMClassifier(**{{{options}}}, n_estimators=1, verbose=-1).fit(x, {y})",
}
OBJECTIVES = [*rows.XGBOOST, *rows.LIGHTGBM, *rows.CATBOOST, *rows.XGBOOST_CLASSIFIER, *rows.LIGHTGBM_CLASSIFIER]


def training(row, labels, count, name=None):
    options = {**dict.fromkeys(row.sets, name or row.name), **({row.width_option: count} if count else {})}
    return f"{START}model = {TRAINING[row.family].format(options=str(options)[1:-1], y=labels)}\n"


def name(row):
    return f"{row.family} {row.name}"


@pytest.mark.parametrize("row", OBJECTIVES, ids=name)
def test_an_objective_raises_where_its_row_says(row, disagreement):  # noqa: F811
    labels, counts = list(LABELS.values()), [None, 3]
    if row.family == "XGBClassifier" or row.target == "any":
        # What the classifier makes of other labels is its own row's matter.
        labels, counts = ["ids", "flags"], counts if row.target != "binary" else [None]
    elif row.family == "catboost":
        counts = [None]
    cases = list(product(labels, counts))[row.target == "any" :: 1 + (row.target == "any")]
    if row.target == "index" and "Classifier" not in row.family:
        cases += [("ids", 2), ("ids + 1", 3), ("np.eye(3)[ids]", 3)]
    assert_agreed(lambda source: disagreement(source, row), {case: training(row, *case) for case in cases})


SCORING = {
    "xgboost": "d = xgboost.DMatrix(x, {y})\nxgboost.train({{{options}, 'eval_metric': {metric!r}}}, d, 1, [(d, 'a')])",
    "lightgbm": "lightgbm.train({{{options}, 'metric': {metric!r}, 'verbose': -1}}, lightgbm.Dataset(x, {y}), 1)",
    "XGBClassifier": "xgboost.XGBClassifier(n_estimators=1, eval_metric={metric!r}).fit(x, {y}, eval_set=[(x, {y})])",
}


@pytest.mark.parametrize("row", [row for row in OBJECTIVES if row.family in SCORING and row.target != "any"], ids=name)
def test_a_metric_for_another_number_of_classes_raises(row):
    labels, count = ("ids", {row.width_option: 3}) if row.target == "index" else ("flags", {})
    options = str({"objective": row.name, **count})[1:-1]
    for metric in row.metric_names:
        source = START + SCORING[row.family].format(options=options, metric=metric, y=labels)
        found = [each.code for each in lint_source(source, options=Options(isolated=True)).findings]
        assert found == (["OH208"] if "error" in run(source) else []), metric


@pytest.mark.parametrize("row", [row for row in OBJECTIVES if row.aliases], ids=name)
def test_an_alias_trains_the_same_model(row):
    labels, count = ("ids", 3) if row.target == "index" else ("flags", None)
    trained = [run(training(row, labels, count, word))["model"] for word in (row.name, *row.aliases)]
    assert len({getattr(each, "booster_", each).dump_model()["objective"] for each in trained}) == 1


@pytest.mark.parametrize(
    "row", [row for row in OBJECTIVES if row.target != "any" and "hinge" not in row.name], ids=name
)
def test_predictions_are_what_the_model_says(row, monkeypatch):
    labels, count = ("ids", 3) if row.target == "index" else ("flags", None)
    given = "xgboost.DMatrix(x)" if row.family == "xgboost" else "x"
    source = f"{training(row, labels, count if row.family != 'catboost' else None)}predicted = model.predict({given})\n"
    real = run(source)["predicted"]
    programs = []
    monkeypatch.setattr(rules, "faults", lambda program, _: programs.append(program) or ())
    scored = f"{source}from sklearn.metrics import log_loss\nlog_loss(ids, predicted)\n"
    lint_source(scored, options=Options(isolated=True, cache=False))
    known = programs[0].all(MetricApplied)[0].predicted
    assert (known.rank, *map(integer, known.shape.dims[1:])) == (real.ndim, *real.shape[1:])
    assert isinstance(known, Scores) or (real == real.round()).all()
    assert not getattr(known, "is_probabilities", False) or ((real >= 0) & (real <= 1)).all()


@pytest.mark.parametrize("row", rows.ESTIMATORS, ids=lambda row: row.name)
def test_a_classifier_takes_the_classes_that_its_row_says(row, disagreement):  # noqa: F811
    made = f"{'lightgbm' if row.name.startswith('L') else 'xgboost'}.{row.name}(n_estimators=1)"
    every = (*LABELS.values(), "ids + 3", "np.array([0, 1, 5, 5, 1, 0, 1, 5])")
    sources = {labels: f"{START}{made}.fit(x, {labels})\n" for labels in every}
    assert_agreed(lambda source: disagreement(source, row, EstimatorUsed), sources)
