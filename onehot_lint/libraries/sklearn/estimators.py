"""Classifiers and regressors with scikit-learn's interface."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.events import EstimatorUsed, Family
from onehot_lint.facts.shapes import VECTOR
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.estimators import (
    ESTIMATOR,
    FIRST,
    HIDDEN,
    MODEL,
    Model,
    register_estimators,
    scores,
    set_options,
)
from onehot_lint.libraries.arrays.reductions import class_count
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Seq, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, integer, is_none, text

_FAMILIES: dict[str, Family] = {
    **{"linear_model": "linear", "svm": "svm", "neighbors": "neighbours", "tree": "tree", "ensemble": "tree"},
    **dict.fromkeys(("naive_bayes", "neural_network", "discriminant_analysis"), "other"),
    **dict.fromkeys(("multiclass", "multioutput", "calibration"), "other"),
}
_TRAINED = "<trained on>"


def _is_usual(estimator: Instance, method: str, classes: int | None) -> bool:
    """A tree that is grown in full, and a single neighbour, give probabilities of 0 and 1, which pass for labels."""
    options = estimator.fields
    name = getattr(options[MODEL], "name", "")
    if method != "predict_proba":
        return True
    if name in ("DecisionTreeClassifier", "ExtraTreeClassifier"):
        limits = (options.get(limit) for limit in ("max_depth", "max_leaf_nodes", "min_samples_leaf"))
        return any(limit and not is_none(limit) for limit in limits)
    neighbours = options.get("n_neighbors") or options.get(FIRST)
    return name != "KNeighborsClassifier" or neighbours is None or (integer(neighbours) or 0) > 1


for _module, _family in _FAMILIES.items():
    register_estimators(_family, f"sklearn.{_module}", is_usual=_is_usual, shallow=("GradientBoosting", "AdaBoost"))


@library.method(ESTIMATOR, "set_params")
def set_params(call: Call) -> Value:
    set_options(call, call.instance)
    return call.first


@library.method(ESTIMATOR, "__setattr__")
def set_attribute(call: Call) -> Value:
    name = text(call.value(1))
    if name is None:
        call.write(call.instance, HIDDEN, Const(True))
    if name is None or name.endswith("_"):
        forget_training(call)
    return Const(None)


@library.method(ESTIMATOR, "load_model")
def forget_training(call: Call) -> None:
    call.ignore_others()
    call.write(call.instance, _TRAINED, call.unknown("an estimator whose fitted state was replaced"))


def _model(call: Call) -> Model:
    model = call.instance.fields[MODEL]
    assert isinstance(model, Model)
    return model


def _is_shallow(model: Model, estimator: Instance) -> bool:
    depth = estimator.fields.get("max_depth")
    return model.family == "tree" and ((integer(depth) or 0) > 0 if depth else model.is_shallow_by_default)


def _is_unpenalised_with_intercept(model: Model, estimator: Instance) -> bool:
    penalty, intercept = estimator.fields.get("penalty"), estimator.fields.get("fit_intercept")
    is_free = model.name == "LinearRegression" or (isinstance(penalty, Const) and penalty.value in (None, "none"))
    return model.family == "linear" and is_free and (intercept is None or bool(flag(intercept)))


def _report(call: Call, result: Value | None = None) -> None:
    model = _model(call)
    features, target = call.arg(1, "X"), call.given(2, "y") if result is None else None
    event = EstimatorUsed(call.site, call.name, model.name, model.family, call.instance, features, None, target)
    event.given, event.labels = features and as_array(call, features.value), target and as_array(call, target.value)
    event.result, event.classifier = result, model.classifies
    event.is_shallow = _is_shallow(model, call.instance)
    event.is_unpenalised_with_intercept = _is_unpenalised_with_intercept(model, call.instance)
    call.emit(event)
    for pair in unpacked(call.value(None, "eval_set")) or ():
        if isinstance(pair, Seq) and (parts := pair.args) and len(parts) == 2:
            given, labels = (as_array(call, part.value) for part in parts)
            call.emit(replace(event, method="score", features=parts[0], given=given, target=parts[1], labels=labels))


@library.method(ESTIMATOR, "fit")
def fit(call: Call) -> Value:
    call.ignore_others()
    _report(call)
    call.write(call.instance, _TRAINED, as_array(call, call.value(2, "y")))
    return call.first


@library.method(ESTIMATOR, "score")
def score(call: Call) -> None:
    call.ignore_others()
    _report(call)


@library.method(ESTIMATOR, "predict", "predict_proba", "predict_log_proba", "decision_function")
def predict(call: Call) -> Value:
    trained = call.read(call.instance, _TRAINED)
    labels = trained if isinstance(trained, Labels) else Labels()
    result = Array(call.step("predicted here"), backend="numpy", many=as_array(call, call.value(1, "X")).many)
    # The boosters also take options such as `output_margin` and `pred_leaf`, which change what comes out.
    call.ignore("num_iteration", "iteration_range", "ntree_limit", "start_iteration", "validate_features")
    model, is_plain = _model(call), not call.unread() and not call.partial
    call.ignore_others()
    count = integer(labels.classes) if labels.exact else None
    if is_plain and model.classifies and model.is_usual(call.instance, call.name, count):
        result = _classes(call, result, labels) if call.name == "predict" else _scores(call, result, labels)
    elif model.regresses_linearly and labels.form is Form.INDEX and labels.rank == 1:
        result = _fitted_values(call, result, labels)
    _report(call, result)
    return result


def _fitted_values(call: Call, array: Array, labels: Labels) -> Scores:
    """A linear regressor that was trained on class indices predicts the numbers between them too."""
    return Scores(**array.common(shape=VECTOR, dtype="float64"), trained_on=labels)


def _classes(call: Call, array: Array, labels: Labels) -> Array:
    if labels.form is None:
        return array
    is_flat = labels.rank == 1 or not _model(call).name.startswith(("MultiOutput", "ClassifierChain"))
    shape = VECTOR if labels.shape.is_column and is_flat else labels.shape.with_rows(None)
    form = Form.FLAGS if labels.is_rows else labels.form
    made = replace(labels, **array.common(shape=shape), form=form, predicted_by=call.instance)
    return replace(made, exact=False, complete=False, encoding=None, listing=None)


def _scores(call: Call, array: Array, labels: Labels) -> Array:
    if labels.is_rows or labels.form in (Form.FLAGS, Form.COLUMNS) or _model(call).name.startswith("MultiOutput"):
        return array
    count = class_count(call, labels)
    if call.name != "decision_function":
        return scores(call, array, count, "probability" if call.name == "predict_proba" else "log_softmax", labels)
    # Two classes give one number a sample, and a support vector machine may give one for each pair of classes.
    if integer(count) == 2:
        return scores(call, array, None, "linear", labels)
    wide = (integer(count) or 0) > 2 and not call.instance.fields.keys() & {"decision_function_shape", HIDDEN}
    return scores(call, array, count, "linear", labels) if wide else array


@library.attribute(ESTIMATOR, "classes_")
def classes(call: Call) -> Value | None:
    trained = call.read(call.instance, _TRAINED)
    return trained and call.invoke(library.external("numpy.unique"), trained)
