"""Splits, folds and cross-validation, and the weights of classes."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.events import EstimatorUsed
from onehot_lint.facts.shapes import ONE, VECTOR, Shape
from onehot_lint.facts.sides import RowsSplit
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.arrays.support import passed, subset
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.sklearn import scorers
from onehot_lint.values.base import Arg, Value, alternatives, replace
from onehot_lint.values.containers import Items, Seq, stream_of, tuple_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, integer, text

FOLDS = "sklearn.folds"
_SELECTION = ("sklearn.model_selection",)


def _side(call: Call, value: Value) -> Array:
    if isinstance(value, Table):
        return tables.some_rows(call, value, by_value=flag(call.option(None, "shuffle", True)) is not True)
    array = as_array(call, value)
    if flag(call.option(None, "shuffle", True)) and isinstance(array, Labels):
        array = replace(array, mixed=True)
    return subset(call, array, isinstance(array, Labels) and not array.mixed, many=True)


@library.function("train_test_split", within=_SELECTION)
def train_test_split(call: Call) -> Value | None:
    call.ignore("test_size", "train_size", "stratify")
    sizes = [call.value(None, name) for name in ("train_size", "test_size")]
    sides = [_with_rows(_side(call, arg.value), size) for arg in call.rest() for size in sizes]
    call.emit(RowsSplit(call.site, sides))
    return Seq("list", call.site, Items(sides))


def _with_rows(side: Array, size: Value) -> Array:
    """A whole number is a count of rows, and any other is a share of them."""
    return replace(side, shape=side.shape.with_rows(size)) if integer(size) else side


@library.function("sklearn.utils.resample")
def drawn(call: Call) -> Value | None:
    call.ignore("replace", "n_samples", "stratify")
    return _side(call, call.first) if len(call.args) == 1 else None


@library.function("sklearn.utils.shuffle")
def shuffle(call: Call) -> Value | None:
    def shuffled(value: Value) -> Value:
        if isinstance(value, Table):
            return tables.reordered(call, value, mixed=True)
        array = passed(call, as_array(call, value), order=None)
        return replace(array, mixed=True, listing=None) if isinstance(array, Labels) else array

    results = [shuffled(arg.value) for arg in call.rest()]
    return None if not results else results[0] if len(results) == 1 else tuple_of(call.site, *results)


@library.function("KFold", "ShuffleSplit", "GroupKFold", "RepeatedKFold", "TimeSeriesSplit", within=_SELECTION)
@library.function("StratifiedKFold", "StratifiedShuffleSplit", "RepeatedStratifiedKFold", within=_SELECTION)
@library.function("StratifiedGroupKFold", "GroupShuffleSplit", "LeaveOneOut", "LeaveOneGroupOut", within=_SELECTION)
def folds(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (FOLDS,), {"<name>": Const(call.short_name)})


library.method(FOLDS, "__setattr__")(set_option)


@library.method(FOLDS, "split")
def split(call: Call) -> Value:
    call.ignore_others()
    name, target = text(call.instance.fields["<name>"]) or "", call.given(2, "y")
    if target and "Stratified" in name and name.endswith("KFold"):
        call.emit(_by_class(call, name, call.instance, target))
    rows = as_array(call, call.value(1, "X")).shape.rows

    def positions(many: bool) -> Labels:
        made = Labels(call.step(""), VECTOR if many else Shape((ONE,)), "int64", "numpy", many, form=Form.INDEX)
        # Over all the folds, every row is taken, but not every row of a longer array.
        return replace(made, mixed=True, exact=many and name.endswith("KFold"), classes=rows if integer(rows) else None)

    return stream_of(call.site, tuple_of(call.site, positions(True), positions(name != "LeaveOneOut")))


@library.function("sklearn.utils.class_weight.compute_class_weight", "sklearn.utils.compute_class_weight")
def class_weights(call: Call) -> Array:
    call.ignore_others()
    if target := call.given(2, "y"):
        event = _by_class(call, call.short_name, Instance(call.site, ()), target)
        event.classes = call.given(1, "classes")
        call.emit(event)
    return Array(call.step("a weight for each class"), VECTOR, "float64", "numpy")


def _by_class(call: Call, name: str, owner: Instance, target: Arg) -> EstimatorUsed:
    """A call that sorts the samples by their class, and so takes labels as a classifier does."""
    labels = as_array(call, target.value)
    return EstimatorUsed(call.site, "split", name, "other", owner, None, None, target, labels, classifier=True)


@library.function("cross_val_score", "cross_validate", "cross_val_predict", within=_SELECTION)
def cross_validate(call: Call) -> Value | None:
    call.ignore_others()
    scorers.report(call)
    estimator, features, target = call.value(0, "estimator"), call.arg(1, "X"), call.arg(2, "y")
    if not features or not target or not any(isinstance(each, Instance) for each in alternatives(estimator)):
        return None
    # It fits clones, so the estimator stays as it was.
    mark = call.flow.heap.mark()
    call.invoke(call.member(estimator, "fit"), features, target)
    method = text(call.option(None, "method", "predict")) if call.short_name == "cross_val_predict" else None
    result = call.invoke(call.member(estimator, method), features) if method else None
    call.flow.heap.rollback(mark)
    return result
