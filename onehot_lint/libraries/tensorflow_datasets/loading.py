"""TensorFlow Datasets."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.feeds import TF_DATASET, Feed
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import batched, class_ids, each_array
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.arrays.trees import each_array_in
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import OTHER_VALUES, Dict, Items, Seq, tuple_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, integer, is_none, text
from onehot_lint.values.softness import computed_from

_CLASSES = {
    **dict.fromkeys(("mnist", "fashion_mnist", "kmnist", "cifar10", "svhn_cropped", "eurosat", "imagenette"), 10),
    **dict.fromkeys(("cats_vs_dogs", "horses_or_humans", "imdb_reviews", "malaria", "yelp_polarity_reviews"), 2),
    **dict.fromkeys(("rock_paper_scissors", "beans", "iris"), 3),
    **{"cifar100": 100, "tf_flowers": 5, "oxford_flowers102": 102, "food101": 101, "stanford_dogs": 120},
    **{"imagenet2012": 1000, "ag_news_subset": 4, "colorectal_histology": 8, "cassava": 5, "plant_village": 38},
}
"""Data sets whose supervised target is a class label. Others pair their inputs with masks, text or numbers."""
_OTHER_FEATURES = {
    **dict.fromkeys(("mnist", "fashion_mnist", "kmnist", "svhn_cropped", "imagenette", "beans"), ("image",)),
    **{"cifar10": ("id", "image"), "cifar100": ("id", "image", "coarse_label"), "imagenet2012": ("image", "file_name")},
}
"""All that a record holds beside its label, where that is known."""
_BUILDER = "tfds.builder"


@library.function("tensorflow_datasets.load")
def load(call: Call) -> Value | None:
    call.ignore("data_dir", "download", "try_gcs", "download_and_prepare_kwargs")
    with_info = flag(call.option(None, "with_info", False))
    data = _splits(call, call.value(0, "name"), call.option(None, "split", None))
    if data is None or with_info is None:
        return None
    return tuple_of(call.site, data, _info(call, call.value(0, "name"))) if with_info else data


@library.function("tensorflow_datasets.builder")
def builder(call: Call) -> Value:
    call.ignore("data_dir", "try_gcs")
    named = call.value(0, "name")
    return Instance(call.site, (_BUILDER,), {"<name>": named, "info": _info(call, named)})


@library.method(_BUILDER, "as_dataset")
def as_dataset(call: Call) -> Value | None:
    return _splits(call, call.instance.fields["<name>"], call.option(1, "split", None))


def _name(named: Value) -> str:
    return (text(named) or "").partition(":")[0].partition("/")[0]


def _info(call: Call, named: Value) -> Value:
    if (count := _CLASSES.get(_name(named))) is None:
        return call.unknown("the description of a data set")
    classes = computed_from(Const(count, call.site), named)
    features = Dict(call.site, {"label": Arg(Instance(call.site, (), {"num_classes": classes}))})
    features.fields[OTHER_VALUES] = call.unknown("a feature of a data set")
    return Instance(call.site, (), {"features": features})


def _splits(call: Call, named: Value, split: Value) -> Value | None:
    call.ignore("shuffle_files", "read_config")
    supervised, size = flag(call.option(None, "as_supervised", False)), call.option(None, "batch_size", None)
    if supervised is None:
        return None
    item = _sample(call, _name(named), supervised)
    is_whole = integer(size) == -1
    if not is_none(size):
        item = each_array(call, item, lambda array: replace(batched(call, array), batch=not is_whole))
    one = item if is_whole else Feed(TF_DATASET, item, call.step(""))
    if is_none(split):
        splits = Dict(call.site)
        splits.fields[OTHER_VALUES] = one
        return splits
    if isinstance(split, Seq) and split.exact:
        return Seq("list", call.site, Items([one] * len(split.exact)))
    return one if split.kinds == ("str",) or getattr(split, "name", "").startswith("tensorflow_") else call.unknown()


def _sample(call: Call, name: str, supervised: bool) -> Value:
    if name not in _CLASSES:
        return call.unknown("a data set whose target is not known to be a class")
    label = replace(class_ids(call.step(f"the {name} data set"), Const(_CLASSES[name]), Shape()), backend="tensorflow")
    if supervised:
        return tuple_of(call.site, Array(call.step("")), label)
    others: dict[Hashable, Arg] = {feature: Arg(Array(call.step(""))) for feature in _OTHER_FEATURES.get(name, ())}
    record = Dict(call.site, {"label": Arg(label), **others})
    if not others:
        record.fields[OTHER_VALUES] = call.unknown()
    return record


@library.function("tensorflow_datasets.as_numpy")
def as_numpy(call: Call) -> Value:
    given = call.value(0, "dataset")
    return each_array_in(call, given, lambda array: passed(call, array, backend="numpy"))
