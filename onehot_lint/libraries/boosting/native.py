"""`train` and `cv`, and what the booster then predicts."""

from __future__ import annotations

from onehot_lint.facts.arrays import Activation, Array, Form, Labels, Scores
from onehot_lint.facts.clashes.tasks import count_of_labels
from onehot_lint.facts.events import Decoded, EstimatorUsed, ScoresMade
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.boosting import objectives, rows
from onehot_lint.libraries.boosting.data import Rows, features_of, labels_of
from onehot_lint.libraries.boosting.objectives import Settings
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict, Seq, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, integer, is_none

BOOSTER = "booster"
PARAMETERS = {
    "xgboost.train": "params dtrain num_boost_round evals obj",
    "xgboost.cv": "params dtrain num_boost_round nfold stratified folds metrics obj",
    "lightgbm.train": "params train_set num_boost_round valid_sets",
    "lightgbm.cv": "params train_set",
    "catboost.train": "pool params dtrain",
    "catboost.cv": "pool params dtrain",
}
_ROWS = {"xgboost": rows.XGBOOST, "lightgbm": rows.LIGHTGBM, "catboost": rows.CATBOOST}
_METRIC_KEY = {"xgboost": "eval_metric", "lightgbm": "metric"}
_OF_THE_ROUNDS = ("num_iteration", "start_iteration", "iteration_range", "ntree_limit", "validate_features")
_LOSS, _OUTPUT, _LABELS = "<objective>", "<output>", "<labels>"


@library.function(*PARAMETERS)
def train(call: Call) -> Value | None:
    call.parameters(PARAMETERS[call.name])
    call.ignore_others()
    package, data = call.name.partition(".")[0], call.given(None, "dtrain", "train_set", "pool")
    booster = Instance(call.site, (BOOSTER,))
    _report_features(call, "fit", booster, data)
    loss = _objective(call, package, data and data.value)
    if loss and data and (loss.target != "any" or loss.options.keys() - loss.row.sets.keys()):
        scores, target = objectives.output(call, loss, booster), labels_of(call, data.value)
        objectives.report(call, package, "training", loss, scores, data, target)
        for held_out in _held_out(call):
            if held_out is not data.value:
                objectives.report(call, package, "validation", loss, scores, Arg(held_out), labels_of(call, held_out))
        if loss.target != "any" and (metrics := _metrics(call, package)):
            objectives.report_metrics(call, loss.row, metrics)
        # CatBoost numbers the classes itself, and its booster predicts raw scores.
        if package != "catboost":
            booster.fields |= {_LOSS: loss, _OUTPUT: scores, _LABELS: as_labels(call, target.value)}
    return booster if call.short_name == "train" else None


def _objective(call: Call, package: str, data: Value | None) -> Loss | None:
    given = call.value(None, "params")
    if isinstance(given, Seq):
        given = call.invoke(library.external("builtins.dict"), given)
    if not isinstance(given, Dict) or call.partial or call.given(None, "obj", "fobj", "fpreproc"):
        return None
    # A model that it goes on training, or LightGBM's data, may hold the rest of the settings.
    has_more = call.given(None, "xgb_model", "init_model") or (isinstance(data, Rows) and data.has_settings)
    settings = Settings(given.entries, given.trail.site, given.complete and not has_more)
    return objectives.objective(call, settings, _ROWS[package], "regression")


def _metrics(call: Call, package: str) -> Value | None:
    """Each library ignores the other's key. XGBoost looks at its own only where it has something to score."""
    params = call.value(None, "params")
    is_scored = package == "lightgbm" or call.short_name == "cv" or _held_out(call)
    if not isinstance(params, Dict) or not is_scored or call.given(None, "metrics") or package not in _METRIC_KEY:
        return None
    given = params.entries.get(_METRIC_KEY[package])
    return given and given.value


def _held_out(call: Call) -> list[Rows]:
    given = call.value(None, "evals", "valid_sets", "eval_set")
    listed = [(unpacked(each) or [each])[0] for each in unpacked(given) or [given]]
    return [each for each in listed if isinstance(each, Rows)]


@library.method(BOOSTER, "predict", "inplace_predict")
def predict(call: Call) -> Value | None:
    given = _report_features(call, "predict", call.instance, call.arg(1, "data"))
    call.ignore(*_OF_THE_ROUNDS)
    is_raw = flag(call.option(None, "output_margin", False, "raw_score"))
    is_plain = not call.unread() and is_raw is not None
    call.ignore_others()
    loss, trained, labels = (call.instance.fields.get(key) for key in (_LOSS, _OUTPUT, _LABELS))
    if not (is_plain and isinstance(loss, Loss) and isinstance(trained, Scores) and isinstance(labels, Labels)):
        return None
    if loss.target != "index" and not _has_one_output(loss, labels):
        # It did not train as it was meant to. Its readers still bear on the fix.
        return Array(call.passing(trained), backend="numpy")
    activation: Activation = "linear" if is_raw or loss.name == "binary:logitraw" else "probability"
    scores = replace(trained, trail=call.step("predicted here"), dtype="float64", backend="numpy", many=given.many)
    scores = replace(scores, activation=activation, shape=Shape((None, trained.width or call.unknown())))
    if loss.target == "binary":
        # XGBoost fits one output for each column of labels.
        is_flat = loss.row.family != "xgboost" or labels.shape.is_column
        head = trained.head if is_flat else None
        scores = replace(scores, shape=VECTOR if is_flat else UNKNOWN_SHAPE, class_axis=None, head=head)
    if loss.name == "binary:hinge" and not is_raw:
        return None
    call.emit(ScoresMade(call.site, scores))
    return _decoded(call, scores) if loss.name == "multi:softmax" and not is_raw else scores


def _has_one_output(loss: Loss, labels: Labels) -> bool:
    count = loss.options.get(loss.row.width_option)
    is_one = count is None or is_none(count.value) or integer(count.value) in (0, 1)
    return is_one and (count_of_labels(labels) or 0) <= 2


def _decoded(call: Call, scores: Scores) -> Labels:
    size = integer(scores.width)
    made = Labels(call.step("predicted here", scores), VECTOR, "float32", "numpy", scores.many, form=Form.INDEX)
    made = replace(made, low=0, high=size and size - 1, classes=scores.width, predicted_by=scores.model)
    call.emit(Decoded(call.site, Arg(scores), scores, Arg(Const(1)), made))
    return made


@library.method(BOOSTER, "set_param", "reset_parameter", "load_model", "load_config")
def reconfigure(call: Call) -> None:
    call.ignore_others()
    call.write(call.instance, _LOSS, call.unknown())


def _report_features(call: Call, method: str, booster: Instance, data: Arg | None) -> Array:
    features = features_of(data)
    given = as_array(call, features.value if features else call.unknown())
    call.emit(EstimatorUsed(call.site, method, "a booster", "tree", booster, features, given))
    return given
