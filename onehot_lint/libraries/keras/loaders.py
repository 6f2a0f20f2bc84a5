"""The loaders that make batches of arrays, folders and frames."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.feeds import TF_DATASET, Feed, Loader
from onehot_lint.facts.shapes import ONE, VECTOR, Shape, of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import batch_of_rows, class_ids
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.arrays.reductions import class_count
from onehot_lint.libraries.arrays.views import element_now, reachable, view
from onehot_lint.libraries.python.paths import class_folders
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict, Items, Seq, stream_of, tuple_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, Scalar, flag, integer, is_none, text
from onehot_lint.values.softness import basis_of, resting_on
from onehot_lint.values.trail import Recipe

AUGMENTER, ITERATOR = "keras.augmenter", "keras.iterator"

_LENT = "<lent>"


_FOLDERS = "directory labels label_mode class_names"
PARAMETERS = {
    "flow": "x y batch_size shuffle sample_weight",
    "flow_from_directory": "directory target_size color_mode classes class_mode batch_size shuffle",
    "flow_from_dataframe": (
        "dataframe directory x_col y_col weight_col target_size color_mode classes class_mode batch_size shuffle"
    ),
    "image_dataset_from_directory": f"{_FOLDERS} color_mode batch_size image_size shuffle seed validation_split subset",
    "text_dataset_from_directory": f"{_FOLDERS} batch_size max_length shuffle seed validation_split subset",
    "audio_dataset_from_directory": (
        f"{_FOLDERS} batch_size sampling_rate output_sequence_length ragged shuffle seed validation_split subset"
    ),
}
"""As far as the last that bears on labels. The others say how to read and alter the inputs."""

library.base_kinds["keras.ImageDataGenerator"] = (AUGMENTER,)


@library.function("keras.ImageDataGenerator")
def augmenter(call: Call) -> Value:
    call.ignore_others()

    return Instance(call.site, (AUGMENTER,))


library.method(AUGMENTER, "__setattr__")(set_option)


def _takes_many(call: Call) -> bool:
    return integer(call.value(None, "batch_size")) != 1


def _batch(call: Call, array: Array) -> Array:
    return batch_of_rows(call, array, _takes_many(call), backend="numpy")


@library.method(AUGMENTER, "flow")
def flow(call: Call) -> Value:
    _name_parameters(call)
    given, labels = call.value(None, "x"), call.given(None, "y")
    inputs = call.unknown("several inputs") if isinstance(given, Seq) else _batch(call, as_array(call, given))
    if labels is None:
        return Feed(ITERATOR, call.unknown() if call.partial else inputs, call.step(""))
    weights, sites, many = _weights(call, "sample_weight"), [call.site, labels.site, call.site], _takes_many(call)

    def batch(call: Call) -> Value:
        parts = [inputs, batch_of_rows(call, as_array(call, labels.value), many, backend="numpy"), *weights]
        return Seq("tuple", call.site, Items(parts), sites[: len(parts)])

    return view(call, ITERATOR, call.step(""), [labels.value], batch)


def _name_parameters(call: Call) -> None:
    call.parameters(PARAMETERS[call.short_name], 0 if call.path else 1)
    call.ignore("directory", "batch_size", "subset")
    call.ignore_others()


def _weights(call: Call, parameter: str) -> list[Value]:
    return [call.unknown("the weights of samples")] if call.given(None, parameter) else []


@library.function("keras.timeseries_dataset_from_array", "keras.TimeseriesGenerator")
def time_series(call: Call) -> Value | None:
    call.ignore_others()
    targets = call.given(1, "targets")
    if targets is None or is_none(call.value(5, "batch_size")):
        return None
    inputs, labels = _inputs(call), _batch(call, as_array(call, targets.value))
    batch = Seq("tuple", call.site, Items([inputs, labels]), [call.site, targets.site])
    return Feed(ITERATOR if call.short_name == "TimeseriesGenerator" else TF_DATASET, batch, call.step(""))


def _loader(call: Call, keyword: str, default: str, listed: str) -> Loader:
    _name_parameters(call)
    call.ignore("shuffle")
    mode, names = call.option(None, keyword, default), call.given(None, listed)
    count = call.invoke(library.external("builtins.len"), names.value) if names else _found_classes(call)
    files = (call.arg(None, "dataframe") or call.arg(None, "directory"), call.arg(None, "subset"))
    return Loader(
        call.site,
        "none" if is_none(mode) else text(mode),
        keyword,
        call.arg(None, keyword),
        flag(call.option(None, "shuffle", True)),
        call.arg(None, "shuffle"),
        count,
        tuple(arg and arg.value for arg in files),
    )


def _found_classes(call: Call) -> Value:
    if call.name == "flow_from_dataframe":
        column = call.flow.item(call.value(None, "dataframe"), call.option(None, "y_col", "class"), call.site)
        is_read = isinstance(column, Labels) and column.wording and column.exact and integer(column.classes)
        return class_count(call, as_labels(call, column)) if is_read else call.unknown("a count of classes")
    is_inferred = not call.path or text(call.option(None, "labels", "inferred")) == "inferred"
    return class_folders(call, call.value(None, "directory")) if is_inferred else call.unknown("a count of classes")


def _labels(call: Call, loader: Loader, backend: str) -> Value:
    """What one batch holds in each mode."""
    keyword, mode = loader.mode_keyword, loader.mode
    trail = call.step(f'{keyword}="{mode}"' + ("" if loader.mode_arg else ", the default"))
    ids = replace(class_ids(trail, loader.classes, VECTOR), complete=False, many=_takes_many(call), batch=True)
    ids = resting_on(ids, basis_of(loader.mode_arg and loader.mode_arg.value))
    ids = replace(ids, backend="tensorflow" if backend == "tensorflow" else "numpy", dtype="float32")
    if mode == "categorical":
        return replace(ids, form=Form.ONE_HOT, shape=Shape((None, loader.classes)))
    if mode in ("sparse", "int"):
        return replace(ids, dtype="int32" if mode == "int" else "float32")
    if mode == "binary":
        # Only `flow_from_directory` takes more than two classes in this mode.
        two = replace(ids, high=1, classes=Const(2), shape=Shape((None, ONE)) if backend == "tensorflow" else VECTOR)
        return ids if call.name == "flow_from_directory" else two
    return call.unknown(f"{keyword} is not one that the analysis knows")


def _inputs(call: Call) -> Array:
    return Array(call.step(""), many=_takes_many(call), batch=True)


def _images(call: Call) -> Array:
    return replace(_inputs(call), shape=of_rank(4))


@library.method(AUGMENTER, "flow_from_directory")
@library.method("unknown", "flow_from_directory")
def flow_from_directory(call: Call) -> Value:
    loader = _loader(call, "class_mode", "categorical", "classes")
    return _iterator(call, loader, _labels(call, loader, "numpy"))


@library.method(AUGMENTER, "flow_from_dataframe")
@library.method("unknown", "flow_from_dataframe")
def flow_from_dataframe(call: Call) -> Value:
    loader = _loader(call, "class_mode", "categorical", "classes")
    labels, frame = _labels(call, loader, "numpy"), call.value(None, "dataframe")
    column = call.flow.item(frame, call.option(None, "y_col", "class"), call.site)
    held = as_array(call, column)
    if loader.mode in ("raw", "other"):
        labels = _batch(call, held)
    elif (
        isinstance(labels, Labels) and labels.is_rows and not (isinstance(frame, Table) and getattr(held, "form", None))
    ):
        # A column of lists gives multi-hot rows.
        labels = replace(labels, form=Form.FLAGS, low=0, high=1)
    return _iterator(call, loader, labels)


def _iterator(call: Call, loader: Loader, labels: Value) -> Feed:
    batch = (
        _images(call)
        if loader.mode == "none"
        else tuple_of(call.site, _images(call), labels, *_weights(call, "weight_col"))
    )
    made = Feed(ITERATOR, batch, call.step(""), loader)
    if loader.classes.trail.recipe is None:
        loader.classes.trail.recipe = Recipe("len({}.class_indices)", made)
    return made


def _loader_of(call: Call) -> Loader | None:
    assert isinstance(call.first, Feed)
    return call.first.loader


@library.attribute(ITERATOR, "classes", "labels")
def classes(call: Call) -> Value | None:
    loader = _loader_of(call)
    if loader is None or loader.mode in ("raw", "other", "multi_output", None):
        return None
    batch_labels = call.element(call.first).parts()
    if any(isinstance(each, Labels) and each.form is Form.FLAGS for each in batch_labels):
        return Labels(call.step("in the order of the files", call.first), many=True, listing=loader)
    listed = class_ids(call.step("in the order of the files", call.first), loader.classes, VECTOR, dtype="int32")
    return _lent(call, replace(listed, listing=loader, mixed=False, complete=False))


@library.attribute(ITERATOR, "num_classes")
def num_classes(call: Call) -> Value | None:
    loader = _loader_of(call)
    return loader and loader.classes


@library.attribute(ITERATOR, "class_indices")
@library.attribute(TF_DATASET, "class_names")
def class_names(call: Call) -> Value | None:
    loader, name = _loader_of(call), Scalar(str, trail=call.step(""))
    if loader is None:
        return None
    if call.name == "class_names":
        return stream_of(call.site, name, "list", loader.classes)
    made = Dict(call.site)
    call.invoke(call.member(made, "update"), Arg(stream_of(call.site, tuple_of(call.site, name, call.unknown()))))
    made.length = loader.classes
    return _lent(call, made)


def _lent(call: Call, value: Value) -> Value:
    """An iterator reads its own `classes` and `class_indices` for each batch, so a change to them reaches it."""
    call.first.trail.remembered().fields[_LENT, call.site.place] = Items([value, *reachable([value])])
    return value


@library.method(ITERATOR, "__iter__")
def batches(call: Call) -> Value:
    for key, lent in call.first.trail.remembered().fields.items():
        if isinstance(key, tuple) and key[0] == _LENT:
            value, *state = lent.parts()
            if reachable([value]) != state:
                return stream_of(call.site, call.unknown("an iterator whose classes were changed"))
    return stream_of(call.site, element_now(call, call.first))


@library.method(ITERATOR, "__setattr__")
def set_iteration(call: Call) -> Value | None:
    feed, name = call.first, text(call.value(1))
    if isinstance(feed, Feed) and feed.loader and name == "shuffle":
        loader = replace(feed.loader, shuffles=flag(call.value(2)), shuffle_arg=call.args[2])
        call.revise(feed, replace(feed, loader=loader))
    return Const(None) if name in ("shuffle", "batch_size", "seed", "batch_index", "target_size") else None


@library.method(ITERATOR, "__getitem__", "next", "__next__")
def one_batch(call: Call) -> Value:
    call.ignore(1)
    return call.element(call.first)


@library.function(*(f"keras.{kind}_dataset_from_directory" for kind in ("image", "text", "audio")))
def dataset_from_directory(call: Call) -> Value:
    loader = _loader(call, "label_mode", "int", "class_names")
    inputs = _images(call) if call.short_name.startswith("image") else _inputs(call)
    labels = _labels(call, loader, "tensorflow")
    if text(call.option(None, "labels", "inferred")) != "inferred" and isinstance(labels, Labels):
        # The labels are the caller's own numbers.
        labels = replace(labels, exact=False, low=None, high=None)
    if is_none(call.value(None, "batch_size")) and isinstance(labels, Labels):
        inputs, labels = Array(inputs.trail), replace(labels, shape=Shape(labels.shape.dims[1:]), many=False)
    unlabelled = loader.mode == "none" or is_none(call.value(None, "labels"))
    made = Feed(TF_DATASET, inputs if unlabelled else tuple_of(call.site, inputs, labels), call.step(""), loader)
    return tuple_of(call.site, made, replace(made)) if text(call.value(None, "subset")) == "both" else made
