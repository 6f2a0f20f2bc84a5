"""scikit-learn's data sets."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.shapes import MATRIX, VECTOR, Shape
from onehot_lint.flow.escapes import FORGET
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import class_ids
from onehot_lint.libraries.arrays.objects import forget_fields, read_entry, write_entry
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Seq, stream_of, tuple_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, Scalar, flag, is_none

BUNCH = "sklearn.bunch"
_DATASETS = ("sklearn.datasets",)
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
    *("flip_y", "class_sep", "hypercube", "shift", "scale", "noise", "factor", "cluster_std", "center_box"),
    *("mean", "cov"),
)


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
