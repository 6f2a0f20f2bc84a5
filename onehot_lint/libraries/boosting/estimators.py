"""The boosters that follow scikit-learn's interface."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from onehot_lint.facts.arrays import Labels
from onehot_lint.facts.clashes.tasks import count_of_labels
from onehot_lint.facts.measures import Row
from onehot_lint.facts.shapes import ONE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_labels
from onehot_lint.libraries.arrays.estimators import ESTIMATOR, HIDDEN, IsUsual, register_estimators
from onehot_lint.libraries.boosting import objectives, rows
from onehot_lint.libraries.boosting.data import Rows, features_of, labels_of
from onehot_lint.libraries.boosting.objectives import Settings
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, integer, is_none, text

CLASSIFIER = "booster classifier"
_CLASSIFIERS = {
    "xgboost": ("XGBClassifier", "XGBRFClassifier"),
    "lightgbm": ("LGBMClassifier",),
    "catboost": ("CatBoostClassifier",),
}
_MADE, _CLASSES = "<made>", "<classes>"
_USUAL_OBJECTIVES = (
    "binary:logistic",
    "binary",
    "multi:softprob",
    "multi:softmax",
    "multiclass",
    "softmax",
    "multiclassova",
)


def _xgboost_is_usual(estimator: Instance, method: str, classes: int | None) -> bool:
    """With more than two classes it chooses the objective itself. With two, `num_class` makes even `predict` wide."""
    options = estimator.fields
    if (classes or 0) > 2 and method == "predict":
        return True
    may_be_wide = (classes or 0) <= 2 and bool(options.keys() & {"num_class", HIDDEN})
    return not may_be_wide and _has_usual_objective(estimator, method, classes)


def _has_usual_objective(estimator: Instance, method: str, classes: int | None) -> bool:
    """With a function as the objective, `predict_proba` gives raw scores."""
    objective = estimator.fields.get("objective", Const(None))
    return is_none(objective) or text(objective) in _USUAL_OBJECTIVES or (method == "predict" and bool(text(objective)))


def _catboost_is_usual(estimator: Instance, method: str, classes: int | None) -> bool:
    """With a loss on several columns, or a count or names of its own, its classes are not those of the labels."""
    options = estimator.fields
    is_known = options.keys().isdisjoint({HIDDEN, "classes_count", *objectives.RELABELLING_KEYS})
    if method == "predict":
        return is_known and _predicts_a_column(estimator, classes) is not None
    return method == "predict_proba" and "classes_count" not in options


def _predicts_a_column(estimator: Instance, classes: int | None) -> bool | None:
    """CatBoost does under its multiclass losses, one of which it chooses for more than two classes."""
    chosen = estimator.fields.get("loss_function") or estimator.fields.get("objective") or Const(None)
    if is_none(chosen):
        return None if classes is None else classes > 2
    return next((row.target == "index" for row in rows.CATBOOST if row.name == text(chosen)), None)


class Made(Value):
    """Where a classifier's options are written."""

    def __init__(self, call: Call, objectives: Sequence[Row]) -> None:
        self.site, self.keywords, self.objectives = call.site, call.keywords, objectives
        self.package = call.name.partition(".")[0]


def _register(objectives: Sequence[Row], is_usual: IsUsual, *modules: str) -> None:
    register_estimators("tree", *modules, is_usual=is_usual, shallow=("XGB", "CatBoost"))
    construct = library.families[modules[0]]

    @library.function(*_CLASSIFIERS[modules[0]], within=modules)
    def classifier(call: Call) -> Value | None:
        made = construct(call)
        assert isinstance(made, Instance)
        made.kinds, made.fields[_MADE] = (CLASSIFIER, *made.kinds), Made(call, objectives)
        return made


_register(rows.XGBOOST_CLASSIFIER, _xgboost_is_usual, "xgboost", "xgboost.sklearn")
_register(rows.LIGHTGBM_CLASSIFIER, _has_usual_objective, "lightgbm", "lightgbm.sklearn")
_register(rows.CATBOOST, _catboost_is_usual, "catboost")


def _as_estimator(call: Call) -> Value | None:
    """CatBoost also takes a `Pool` in the place of the features and labels."""
    data = call.arg(1, "X", "data")
    if data and isinstance(data.value, Rows):
        unpooled = [features_of(data) or Arg(call.unknown()), *([data.value.labels(call)] * (call.name == "fit"))]
        call = call.derived([call.args[0], *unpooled])
        call.rest(1)
    return library.methods[ESTIMATOR, call.name](call)


library.method(CLASSIFIER, "predict_proba")(_as_estimator)


@library.method(CLASSIFIER, "fit")
def fit(call: Call) -> Value | None:
    classifier, result = call.instance, _as_estimator(call)
    made, data = classifier.fields.get(_MADE), call.arg(1, "X")
    target = call.given(2, "y") or labels_of(call, call.value(1, "X"))
    count = count_of_labels(as_labels(call, target.value))
    call.write(classifier, _CLASSES, Const(count) if count else call.unknown())
    if isinstance(made, Made) and HIDDEN not in classifier.fields:
        entries = {name: _as_written(made, name, value) for name, value in classifier.fields.items()}
        if loss := objectives.objective(call, Settings(entries, made.site, True), made.objectives):
            objectives.report(
                call, made.package, "training", loss, objectives.output(call, loss, classifier), data, target
            )
        if count and made.package == "xgboost" and unpacked(call.value(None, "eval_set")):
            _report_metrics(call, classifier, count)
    return result


def _report_metrics(call: Call, classifier: Instance, count: int) -> None:
    """With more than two classes, XGBoost's classifier chooses a multiclass objective itself."""
    options, target = classifier.fields, "index" if count > 2 else "binary"
    if "eval_metric" in options and (count > 2 or options.keys().isdisjoint({"objective", "num_class"})):
        row = next(row for row in rows.XGBOOST_CLASSIFIER if row.target == target)
        objectives.report_metrics(call, row, options["eval_metric"])


def _as_written(made: Made, name: Hashable, value: Value) -> Arg:
    written = made.keywords.get(str(name))
    return written if written and written.value is value else Arg(value)


@library.method(CLASSIFIER, "predict")
def predict(call: Call) -> Value | None:
    classifier, result = call.instance, _as_estimator(call)
    made, count = classifier.fields.get(_MADE), integer(classifier.fields.get(_CLASSES))
    is_catboost = isinstance(made, Made) and made.package == "catboost"
    if is_catboost and isinstance(result, Labels) and _predicts_a_column(classifier, count):
        return replace(result, shape=Shape((None, ONE)))
    return result
