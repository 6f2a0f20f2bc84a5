"""`tf.data` pipelines."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.feeds import TF_DATASET, Feed
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import batched, each_array
from onehot_lint.libraries.arrays.indexing import element
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, join_all, replace
from onehot_lint.values.containers import Container, Dict, Items, Seq, tuple_of, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, integer, text

_KEEPS_ELEMENTS = "tf.transformation"
_MAKERS = ("tensorflow.data.Dataset",)

# As decorators, these change what a function takes and gives.
library.transforms |= {"tensorflow.numpy_function", "tensorflow.py_function"}


def _feed(call: Call) -> Feed:
    assert isinstance(call.first, Feed)
    return call.first


def _as_tensor(array: Array) -> Array:
    return replace(array, backend="tensorflow")


@library.function("from_tensor_slices", within=_MAKERS)
def from_slices(call: Call) -> Value:
    sliced = each_array(call, call.first, lambda array: _as_tensor(element(call, replace(array, many=True))))
    return Feed(TF_DATASET, sliced, call.step(""))


@library.function("from_tensors", within=_MAKERS)
def from_tensors(call: Call) -> Value:
    return Feed(TF_DATASET, each_array(call, call.first, _as_tensor), call.step(""))


@library.function("from_generator", within=_MAKERS)
def from_generator(call: Call) -> Value:
    call.parameters("generator output_types output_shapes args output_signature")
    call.ignore("output_types", "output_shapes", "output_signature")
    given = call.given(None, "args")
    stream = call.invoke(call.value(None, "generator"), *(call.items(given.value).tail if given else ()))
    # The declared types convert what it yields.
    item = each_array(call, call.element(stream), lambda array: replace(_as_tensor(array), dtype=None))
    return Feed(TF_DATASET, item, call.step(""))


@library.function("zip", within=_MAKERS)
def zipped(call: Call) -> Value | None:
    sources = unpacked(call.first) if len(call.args) < 2 else [arg.value for arg in call.rest()]
    if sources is None or any(isinstance(each, Container) for each in sources):
        return opaque(call)
    return Feed(TF_DATASET, Seq("tuple", call.site, Items([call.element(each) for each in sources])), call.step(""))


@library.function("list_files", "range", within=_MAKERS)
@library.function("TFRecordDataset", "TextLineDataset", "FixedLengthRecordDataset", within=("tensorflow.data",))
def opaque(call: Call) -> Value:
    call.ignore_others()
    return Feed(TF_DATASET, call.unknown("records read from files"), call.step(""))


@library.method(TF_DATASET, "cache", "prefetch", "repeat", "with_options")
@library.method(TF_DATASET, "as_numpy_iterator", "ignore_errors", "rebatch", "make_one_shot_iterator")
def unchanged(call: Call) -> Value:
    call.ignore_others()
    return replace(_feed(call), trail=call.passing(call.first))


@library.method(TF_DATASET, "shuffle", "take", "skip", "shard")
def reordered(call: Call) -> Value:
    """A stretch of rows that are sorted by class may lack some classes."""
    call.ignore_others()
    feed = _feed(call)

    def change(array: Array) -> Value:
        if not isinstance(array, Labels) or array.mixed:
            return array
        return replace(array, mixed=True) if call.name == "shuffle" else array.selected()

    is_sorted = any(isinstance(each, Labels) and each.exact and not each.mixed for each in feed.element.parts())
    item = each_array(call, feed.element, change) if is_sorted else feed.element
    return replace(feed, element=item, trail=call.passing(feed))


@library.method(TF_DATASET, "batch", "padded_batch", "unbatch", "filter")
def regrouped(call: Call) -> Value:
    call.ignore_others()
    feed = _feed(call)

    def change(array: Array) -> Value:
        if call.name == "filter":
            return array.selected()
        if call.name == "padded_batch" and array.rank != 0 and isinstance(array, Labels) and not array.is_rows:
            array = replace(array, low=None, high=None, exact=False, levels=None, classes=None)
        if call.name == "unbatch":
            return element(call, array)
        return batched(call, array, many=integer(call.value(1, "batch_size")) != 1)

    return replace(feed, element=each_array(call, feed.element, change), trail=call.passing(feed))


@library.method(TF_DATASET, "map", "flat_map", "interleave")
def mapped(call: Call) -> Value:
    call.ignore_others()
    feed, function = _feed(call), call.value(1, "map_func")
    item = feed.element
    parts = item.exact if isinstance(item, Seq) else None
    with call.flow.repeatedly():
        if parts is None and not isinstance(item, Array | Dict):
            # An element that is not known may be a tuple, which would fill several parameters.
            result = call.flow.invoke(function, call.site, [Arg(item)], {}, partial=True)
        else:
            result = call.invoke(function, *(parts or [item]))
    result = result if call.name == "map" else call.element(result)
    return replace(feed, element=result, trail=call.passing(feed), mapped=True)


@library.method(TF_DATASET, "concatenate")
@library.function("concatenate", within=_MAKERS)
def concatenate(call: Call) -> Value:
    return _mixture(call, [call.first, call.value(1, "dataset")])


@library.function("sample_from_datasets", "choose_from_datasets", within=(*_MAKERS, "tensorflow.data.experimental"))
def sampled(call: Call) -> Value:
    call.ignore_others()
    return _mixture(call, list(call.items(call.first).parts()))


def _mixture(call: Call, datasets: list[Value]) -> Feed:
    elements = join_all(call.element(each) for each in datasets)
    return Feed(TF_DATASET, elements or call.unknown(), call.passing(*datasets))


@library.function("keras.split_dataset")
def split_dataset(call: Call) -> Value | None:
    call.ignore_others()
    feed = call.value(0, "dataset")
    if not isinstance(feed, Feed):
        return None
    return tuple_of(call.site, *(replace(feed, trail=call.passing(feed)) for _ in range(2)))


@library.method(TF_DATASET, "enumerate")
def enumerated(call: Call) -> Value:
    call.ignore_others()
    return Feed(TF_DATASET, tuple_of(call.site, call.unknown(), _feed(call).element), call.passing(call.first))


@library.method(TF_DATASET, "get_next", "get_single_element", "next")
def one_element(call: Call) -> Value:
    return _feed(call).element


@library.method(TF_DATASET, "apply")
def apply(call: Call) -> Value:
    transformation = call.value(1, "transformation_func")
    return unchanged(call) if transformation.kinds == (_KEEPS_ELEMENTS,) else call.invoke(transformation, call.first)


@library.function(
    *("ignore_errors", "assert_cardinality", "prefetch_to_device", "shuffle_and_repeat"),
    within=("tensorflow.data.experimental",),
)
def keeping_transformation(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (_KEEPS_ELEMENTS,))


@library.method("unknown", "experimental_distribute_dataset")
def distributed(call: Call) -> Value:
    call.ignore(2, "options")
    return call.value(1, "dataset")


@library.method(TF_DATASET, "__setattr__")
def label_dataset(call: Call) -> Value | None:
    """A data set cannot be changed. Programs only hang `class_names` and the like on it."""
    return Const(None) if text(call.value(1)) != "class_names" or _feed(call).loader is None else None
