"""scikit-learn's data sets, splits and folds."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.events import EstimatorUsed
from onehot_lint.facts.shapes import MATRIX, VECTOR, Shape
from onehot_lint.facts.sides import RowsSplit
from onehot_lint.flow.escapes import FORGET
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import tables
from onehot_lint.libraries.arrays.batches import class_ids
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.objects import forget_fields, read_entry, set_option, write_entry
from onehot_lint.libraries.arrays.support import passed, subset
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Items, Seq, stream_of, tuple_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, Scalar, flag, integer, is_none, text

BUNCH, FOLDS = "sklearn.bunch", "sklearn.folds"
_DATASETS, _SELECTION = ("sklearn.datasets",), ("sklearn.model_selection",)
_BUNDLED = {
    # name: classes, rows, whether the rows are in no order of class
    "load_iris": (3, 150, False),
    "load_wine": (3, 178, False),
    "load_digits": (10, 1797, True),
    "load_breast_cancer": (2, 569, True),
}
_FETCHED = {"fetch_20newsgroups_vectorized": (0, 20), "fetch_olivetti_faces": (0, 40), "fetch_covtype": (1, 7)}
"""The first label, and the number of classes."""
_GENERATED = {
    "make_classification": 2,
    "make_moons": 2,
    "make_circles": 2,
    "make_blobs": 3,
    "make_gaussian_quantiles": 3,
}
_OF_THE_FEATURES = (
    *("n_samples", "n_features", "n_informative", "n_redundant", "n_repeated", "n_clusters_per_class", "weights"),
    *(
        "flip_y",
        "class_sep",
        "hypercube",
        "shift",
        "scale",
        "noise",
        "factor",
        "cluster_std",
        "center_box",
        "mean",
        "cov",
    ),
)
_PRIVATE = r"^(sklearn\.\w+)\.(?:_\w+|samples_generator|label|data|classification)(?=\.)"

library.respell("sklearn.", (r"\.cross_validation\.", ".model_selection."), (_PRIVATE, r"\1"))


def _inputs(call: Call, shape: Shape = MATRIX) -> Array:
    return Array(call.step(""), shape, "float64", "numpy", True)


@library.function(*_BUNDLED, within=_DATASETS)
def bundled(call: Call) -> Value | None:
    count, rows, mixed = _BUNDLED[call.short_name]
    classes, pair = call.option(None, "n_class", count), flag(call.option(None, "return_X_y", False))
    if pair is None or call.args:
        return None
    trail = call.step(f"the {call.short_name.removeprefix('load_')} data set")
    labels = replace(class_ids(trail, classes, VECTOR if call.has("n_class") else Shape((Const(rows),))), mixed=mixed)
    inputs: Array = _inputs(call)
    if flag(call.option(None, "as_frame", False)) is not False:
        inputs, labels = Table(**inputs.common(backend="pandas"), flat=True), replace(labels, backend="pandas")
    if pair:
        return tuple_of(call.site, inputs, labels)
    names = stream_of(call.site, Scalar(str), "list", classes)
    images = _inputs(call, Shape((None, None, None)))
    return Instance(call.site, (BUNCH,), {"data": inputs, "target": labels, "images": images, "target_names": names})


@library.function(*_FETCHED, within=_DATASETS)
def fetched(call: Call) -> Value | None:
    call.ignore("subset", "remove", "data_home", "download_if_missing", "normalize", "shuffle")
    first, count = _FETCHED[call.short_name]
    labels = class_ids(call.step("a data set of scikit-learn's"), Const(count), VECTOR, first, dtype=None)
    inputs, labels = _inputs(call), replace(labels, mixed=False)
    pair = flag(call.option(None, "return_X_y", False))
    if pair is None:
        return None
    bunch = Instance(call.site, (BUNCH,), {"data": inputs, "target": labels})
    return tuple_of(call.site, inputs, labels) if pair else bunch


library.method(BUNCH, "__getitem__")(read_entry)


@library.method(BUNCH, "__setitem__", "__setattr__")
def set_field(call: Call) -> Value:
    return write_entry(call, forget)


@library.method(BUNCH, FORGET, "update", "pop", "clear")
def forget(call: Call) -> None:
    forget_fields(call, "a data set that may have been changed")


@library.function(*_GENERATED, within=_DATASETS)
def generated(call: Call) -> Value | None:
    name = call.short_name
    call.ignore(0, 1, *_OF_THE_FEATURES)
    classes = _centres(call) if name == "make_blobs" else call.option(None, "n_classes", _GENERATED[name])
    labels = class_ids(call.step("integers made here"), classes, VECTOR)
    return tuple_of(call.site, _inputs(call), replace(labels, mixed=flag(call.option(None, "shuffle", True)) is True))


def _centres(call: Call) -> Value:
    """Without `centers`, a list of sample counts makes one blob of each."""
    centres, samples = call.option(None, "centers", None), call.option(0, "n_samples", 100)
    if is_none(centres):
        centres = Const(_GENERATED["make_blobs"]) if isinstance(samples, Const | Scalar) else samples
    if isinstance(centres, Seq):
        return call.invoke(library.external("builtins.len"), centres)
    return centres if isinstance(centres, Const) else call.unknown("a number of blobs")


@library.function("make_hastie_10_2", within=_DATASETS)
def hastie(call: Call) -> Value:
    call.ignore_others()
    labels = class_ids(call.step("-1 and 1"), Const(2), VECTOR, dtype="float64")
    return tuple_of(call.site, _inputs(call), replace(labels, low=-1, high=1, levels=frozenset({-1, 1})))


@library.function("make_multilabel_classification", within=_DATASETS)
def multilabel(call: Call) -> Value | None:
    classes = call.option(None, "n_classes", 5)
    call.ignore(0, 1, *_OF_THE_FEATURES, "n_labels", "length", "allow_unlabeled", "sparse")
    rows = Labels(call.step("multi-hot rows"), Shape((None, classes)), "int64", "numpy", True)
    return tuple_of(call.site, _inputs(call), replace(rows, form=Form.MULTI_HOT, classes=classes))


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
            return tables.changed(call, value)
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

    def positions() -> Labels:
        return Labels(call.step(""), VECTOR, "int64", "numpy", True, form=Form.INDEX, mixed=True)

    return stream_of(call.site, tuple_of(call.site, positions(), positions()))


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
