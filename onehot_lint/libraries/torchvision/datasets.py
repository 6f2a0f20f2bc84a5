"""The data sets of torchvision."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.feeds import TORCH_DATASET
from onehot_lint.facts.shapes import VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import class_ids
from onehot_lint.libraries.arrays.views import view
from onehot_lint.libraries.python.paths import class_folders
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import stream_of, tuple_of
from onehot_lint.values.scalars import Const, Scalar, text

_RELABELLED = "a data set that is changed in place"
_CLASSES = {
    **dict.fromkeys(("MNIST", "FashionMNIST", "KMNIST", "QMNIST", "CIFAR10", "SVHN", "USPS"), 10),
    **{"CIFAR100": 100, "Flowers102": 102, "Food101": 101, "ImageNet": 1000, "GTSRB": 43, "EuroSAT": 10},
}
_EMNIST_CLASSES = {"letters": 26, "digits": 10, "mnist": 10, "balanced": 47, "bymerge": 47, "byclass": 62}
_WITH_SPLIT = "root split transform target_transform download"
PARAMETERS = {
    **dict.fromkeys(
        ("MNIST", "FashionMNIST", "KMNIST", "CIFAR10", "CIFAR100", "USPS"),
        "root train transform target_transform download",
    ),
    **dict.fromkeys(("SVHN", "Flowers102", "Food101", "GTSRB"), _WITH_SPLIT),
    **{"EMNIST": "root split", "ImageNet": "root split", "QMNIST": "root what"},
    "EuroSAT": "root transform target_transform download",
    "ImageFolder": "root transform target_transform loader is_valid_file",
    "DatasetFolder": "root loader extensions transform target_transform is_valid_file",
}
_OF_INPUTS = ("root", "train", "what", "transform", "download", "loader", "extensions", "is_valid_file", "allow_empty")


@library.function(*PARAMETERS, within=("torchvision.datasets",))
def vision(call: Call) -> Value:
    name = call.short_name
    call.parameters(PARAMETERS[name])
    call.ignore(*_OF_INPUTS, *["split"] * (name != "EMNIST"))
    split = text(call.value(None, "split"))
    count = _EMNIST_CLASSES.get(split or "") if name == "EMNIST" else _CLASSES.get(name)
    classes = (
        Const(count, call.site)
        if count
        else class_folders(call, call.value(None, "root"))
        if "Folder" in name
        else call.unknown()
    )
    first = int(name == "EMNIST" and split == "letters")
    stored = replace(class_ids(call.step(f"the {name} data set"), classes, Shape(), first), backend="python")
    label: Value = call.unknown("an EMNIST split that is not known") if name == "EMNIST" and split is None else stored
    lists = _lists(call, stored, classes) if label is stored else {}
    if transform := call.given(None, "target_transform"):
        with call.flow.repeatedly():
            label = call.invoke(transform.value, label)
    sample = tuple_of(call.site, Array(call.step("")), label)
    held = [lists[key] for key in ("targets", "samples") if key in lists]
    samples = iter([sample])
    # It is asked again only once the program has changed one of the lists.
    made = view(call, TORCH_DATASET, call.step(""), held, lambda call: next(samples, call.unknown(_RELABELLED)))
    made.trail.remembered().fields.update({f"{{}}.{key}": value for key, value in lists.items()})
    return made


def _lists(call: Call, label: Labels, classes: Value) -> dict[str, Value]:
    """The attributes that hold the labels as they are stored, before any `target_transform`."""
    targets = replace(label, trail=call.passing(label), shape=VECTOR, many=True, backend=None)
    samples = stream_of(call.site, call.unknown("a file and its label"), "list")
    names = {"classes": stream_of(call.site, Scalar(str), "list", classes)} if label.low == 0 else {}
    return {"targets": targets, "labels": targets, "samples": samples, "imgs": samples, **names}


@library.function("torchvision.transforms.Lambda")
def transform_lambda(call: Call) -> Value:
    return call.first
