"""Estimators made of others: pipelines and searches."""

from __future__ import annotations

import re

from onehot_lint.flow import calls
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.estimators import ESTIMATOR, HIDDEN
from onehot_lint.libraries.arrays.parts import one_part, some_part
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.sklearn import scorers
from onehot_lint.libraries.sklearn.encoders import ENCODER
from onehot_lint.libraries.sklearn.features import IMPUTER, TRANSFORMER
from onehot_lint.values.base import Arg, Value, alternatives, current, join_all
from onehot_lint.values.containers import (
    OTHER_VALUES,
    Dict,
    Items,
    Seq,
    tuple_of,
    unpacked,
)
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, Scalar, text

PIPELINE, COLUMNS = "sklearn.pipeline", "sklearn.columns"
_LISTS = {PIPELINE: "steps", COLUMNS: "transformers"}
"""The attribute that holds the steps: the very list that was given, which the program may go on to change."""
_MEMBERS = "<members>"
"""The steps that it last ran. A fix may name the pipeline for an attribute of one of them."""
_GRID = "param_grid"
_RESAMPLES = "<takes samplers>"
_SELECTION = ("sklearn.model_selection",)
_OF_THE_WORK = ("memory", "verbose", "n_jobs", "sparse_threshold", "transformer_weights", "verbose_feature_names_out")
_SHAPING_OPTIONS = re.compile(
    r"steps|transformers|remainder|drop|categories|dtype|sparse(_output)?|m(in_frequency|ax_categories)"
    r"|objective|num_class|decision_function_shape"
)
"""The options of a step that bear on a fact."""


@library.function("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", within=_SELECTION)
def search(call: Call) -> Value:
    """It is a pipeline of one step, which `fit` makes."""
    call.ignore_others()
    scorers.report(call)
    estimator, grid = call.value(0, "estimator"), call.value(1, "param_grid", "param_distributions")
    call.ignore(1, "param_grid", "param_distributions")
    made = Instance(call.site, (PIPELINE,), {"estimator": estimator, _GRID: grid, "steps": call.unknown()})
    made.fields["scoring"] = call.value(None, "scoring")
    return made


def _choose_best(call: Call, search: Instance) -> None:
    options = alternatives(search.fields["estimator"])
    best = join_all(_varied(call, _cloned(call, each), search.fields[_GRID]) for each in options) or call.unknown()
    call.write(search, "best_estimator_", best)
    call.write(search, "steps", Seq("list", call.site, Items([tuple_of(call.site, Const("estimator"), best)])))


def _varied(call: Call, estimator: Value, grids: Value) -> Value:
    """What holds of an estimator for every candidate of a search."""
    is_pipeline = PIPELINE in estimator.kinds
    for grid in grids.parts() if isinstance(grids, Seq) else [grids]:
        tried = grid.entries if isinstance(grid, Dict) and OTHER_VALUES not in grid.fields else None
        if tried is None or any(
            _reshapes(str(name), *candidates.value.parts()) or (is_pipeline and "__" not in str(name))
            for name, candidates in tried.items()
        ):
            if not isinstance(estimator, Instance) or ESTIMATOR not in estimator.kinds:
                return call.unknown("an estimator whose steps a search replaces")
            estimator.fields[HIDDEN] = Const(True)
    return estimator


def _cloned(call: Call, estimator: Value) -> Value:
    """Findings point to where the original is made."""
    clone = call.invoke(library.external("copy.deepcopy"), estimator)
    if isinstance(clone, Instance):
        clone.trail.site = estimator.trail.site
    return clone


@library.function("sklearn.base.clone", "sklearn.clone")
def clone(call: Call) -> Value:
    call.ignore("safe")
    return call.invoke(library.external("copy.deepcopy"), call.first)


def _reshapes(option: str, *values: Value) -> bool:
    is_step = any(isinstance(value, Instance) or text(value) in ("passthrough", "drop") for value in values)
    return is_step or bool(_SHAPING_OPTIONS.fullmatch(option.rpartition("__")[2]))


@library.function("Pipeline", "make_pipeline", within=("sklearn.pipeline", "imblearn.pipeline"))
def pipeline(call: Call) -> Value:
    marks = {_RESAMPLES: Const(True)} if call.name.startswith("imblearn") else {}
    return Instance(call.site, (PIPELINE,), {"steps": listed_steps(call, "steps"), **marks})


def listed_steps(call: Call, keyword: str) -> Value:
    """The named steps, whether a class or its `make_` function was given them."""
    call.ignore(*_OF_THE_WORK)
    if not call.short_name.startswith("make_"):
        return call.value(0, keyword)
    steps = [[arg.value] if keyword == "steps" else unpacked(arg.value) or [] for arg in call.rest()]
    return Seq("list", call.site, Items([tuple_of(call.site, Scalar(str), *step) for step in steps]))


def steps_of(owner: Instance) -> list[list[Value]] | None:
    """Each with its name first."""
    kind = owner.kinds[0]
    steps = [unpacked(step) or [] for step in unpacked(current(owner.fields[_LISTS[kind]])) or ()]
    return steps if steps and all(len(step) == (2 if kind == PIPELINE else 3) for step in steps) else None


@library.method(PIPELINE, "__setattr__")
@library.method(COLUMNS, "__setattr__")
def set_attribute(call: Call) -> Value | None:
    return Const(None) if text(call.value(1)) in (*_LISTS.values(), "remainder", *_OF_THE_WORK) else None


@library.method(PIPELINE, "set_params")
@library.method(COLUMNS, "set_params")
def set_params(call: Call) -> Value:
    call.allow_hidden()
    owner = call.instance
    is_followed = [_set_option(call, owner, name, arg) for name, arg in call.named().items()]
    if call.partial or not all(is_followed) or _GRID in owner.fields:
        forget_steps(call)
    return owner


@library.method(PIPELINE, REWIRE)
@library.method(COLUMNS, REWIRE)
def forget_steps(call: Call) -> None:
    for name in call.instance.fields.keys() & {*_LISTS.values(), "estimator", "scoring"}:
        call.write(call.instance, str(name), call.unknown("steps that may have been replaced"))


library.method(PIPELINE, "__getitem__")(one_part)
library.attribute(PIPELINE, "named_steps")(some_part)
library.attribute(COLUMNS, "named_transformers_", "transformers_")(some_part)


def _set_option(call: Call, owner: Instance, option: str, given: Arg) -> bool:
    """Gives whether the steps are still known."""
    name, _, inner = option.partition("__")
    steps = steps_of(owner) or []
    step = next((step for step in steps if text(step[0]) == name), None)
    if step is None:
        return option in _OF_THE_WORK or (bool(inner) and not _reshapes(option, given.value))
    if inner:
        call.flow.invoke(call.member(step[1], "set_params"), call.site, [], {inner: given})
        return True
    step[1] = given.value
    call.write(
        owner, _LISTS[owner.kinds[0]], Seq("list", call.site, Items([tuple_of(call.site, *each) for each in steps]))
    )
    return True


@library.method(PIPELINE, "set_output")
@library.method(COLUMNS, "set_output")
def set_output(call: Call) -> Value:
    for _, step, *_ in steps_of(call.instance) or ():
        if isinstance(step, Instance):
            call.flow.invoke(call.member(step, "set_output"), call.site, [], call.named())
    call.ignore_others()
    return call.first


@library.method(PIPELINE, "fit", "fit_transform", "transform", "score")
@library.method(PIPELINE, "predict", "predict_proba", "predict_log_proba", "decision_function")
def through_pipeline(call: Call) -> Value | None:
    if call.name.startswith("fit") and _GRID in call.instance.fields:
        _choose_best(call, call.instance)
        scorers.report_use(call, Arg(call.instance.fields["scoring"]), call.value(2, "y"))
    steps = steps_of(call.instance)
    if steps is None:
        return out_of_view(call)
    *transformers, last = (step for _, step in steps)
    call.instance.fields[_MEMBERS] = Items([*transformers, last])
    data, target = call.arg(1, "X") or Arg(call.unknown()), call.arg(2, "y")
    if call.name in ("fit", "fit_transform", "score"):
        call.ignore_others()
    for step in transformers:
        if target and call.name.startswith("fit") and _may_resample(call, step):
            target = _resampled(call, step, data, target)
        # An imputer leaves the levels that the encoder after it will find.
        if text(step) != "passthrough" and not (IMPUTER in step.kinds and ENCODER in last.kinds):
            data = Arg(call.invoke(call.member(step, method_for_steps(call)), data))
    result = call.invoke(call.member(last, call.name), data, *filter(None, [target]))
    return call.first if call.name == "fit" else result


def out_of_view(call: Call) -> Value:
    call.ignore_others()
    return calls.opaque(call, "steps that are out of view")


def _may_resample(call: Call, step: Value) -> bool:
    is_transformer = isinstance(step, Const) or bool({TRANSFORMER, ENCODER, COLUMNS, PIPELINE} & set(step.kinds))
    return _RESAMPLES in call.instance.fields and not is_transformer


def _resampled(call: Call, sampler: Value, data: Arg, target: Arg) -> Arg:
    """The target as it was written, unless the sampler may give it back in another form."""
    pair = unpacked(call.invoke(call.member(sampler, "fit_resample"), data, target))
    before, after = (as_array(call, each) for each in (target.value, pair[-1] if pair else call.unknown()))
    is_alike = before.signature() == after.signature()
    return target if is_alike else Arg(call.unknown("labels that a sampler may have reshaped"))


def method_for_steps(call: Call) -> str:
    return "fit_transform" if call.name.startswith("fit") else "transform"


@library.attribute(PIPELINE, "classes_")
def classes(call: Call) -> Value | None:
    steps = steps_of(call.instance)
    return call.flow.attribute(Arg(steps[-1][1]), call.name, call.site) if steps else None
