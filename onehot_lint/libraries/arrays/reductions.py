"""Reductions, and decoding with `argmax`."""

from __future__ import annotations

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import NOISE, Array, Form, Labels, Scores, source_of
from onehot_lint.facts.events import Decoded
from onehot_lint.facts.shapes import DISTINCT, LARGEST, ONE, UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import formulas, pairing
from onehot_lint.libraries.arrays.codings import codes_of
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.support import axis_of, backend_of, dtype_of, in_new_order, operation, passed, plain
from onehot_lint.libraries.python.builtins import counted
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, part_of, replace
from onehot_lint.values.containers import Seq, tuple_of, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, integer
from onehot_lint.values.trail import Basis, Recipe

PAIR = "values and indices"
_UNIQUE_EXTRAS = ("return_index", "return_inverse", "return_counts")


def _keeps_axes(call: Call, array: Array) -> bool | None:
    return flag(call.option(2 if array.backend == "torch" else None, "keepdim", False, "keepdims"))


def _reduced(call: Call, array: Array, default_axis: int | None = None) -> Shape:
    keeps = _keeps_axes(call, array)
    if call.given(1, "axis", "dim") is None and default_axis is None:
        return Shape() if keeps is False else UNKNOWN_SHAPE
    axis = axis_of(call, 1, default_axis)
    if keeps is False:
        return UNKNOWN_SHAPE if _may_be_matrix(array) else array.shape.without(axis)
    return array.shape.with_last(ONE) if keeps and array.shape.from_end(axis) == -1 else UNKNOWN_SHAPE


def _may_be_matrix(array: Array) -> bool:
    """A sparse matrix, and the `np.matrix` that `todense` gives, keep the axis that is reduced."""
    if not isinstance(array, Labels) or not array.is_rows or array.backend not in ("numpy", None):
        return False
    for step in array.trail.ancestry(passing_only=True):
        if (name := uses.name_of(step.site)) in ("todense", "toarray", "array", "asarray"):
            return name == "todense"
    return array.sparse


@operation("argmax", on_unknown=True)
def argmax(call: Call, paired: bool = False) -> Labels:
    array = as_array(call, call.first)
    backend = backend_of(call, array.backend)
    default = {"tensorflow.argmax": 0, "tensorflow.math.argmax": 0}.get(
        call.name, -1 if ".backend" in call.path else None
    )
    axis, given = axis_of(call, 1, default), call.given(1, "axis", "dim")
    over_last = array.shape.from_end(axis) == -1 or (axis == 1 and array.rank is None) or array.rank == 1
    hot = array if isinstance(array, Labels) and array.form is Form.ONE_HOT and over_last else None
    width = array.shape.last if over_last else array.shape.dim(axis)
    size = integer(width)
    result = Labels(
        call.step("decoded here", array),
        _reduced(call, array, default),
        dtype_of(call.option(2 if backend == "tensorflow" else None, "output_type", _index_type(call))),
        backend,
        array.many and axis not in (0, None),
        array.batch,
        order=array.order,
        form=Form.INDEX,
        low=0,
        high=size and size - 1,
        classes=width,
        # Predictions may leave a class out. The largest of random numbers is how made-up labels are drawn.
        exact=bool(size) and array.many and axis in (1, -1) and _is_made_of_noise(array),
        predicted_by=array.model if isinstance(array, Scores) else getattr(array, "predicted_by", None),
    )
    # An id that had no column of its own does not come back.
    if hot and hot.high is not None and (hot.low or 0) >= 0 and (size is None or hot.high < size):
        result = replace(
            result, low=hot.low, high=hot.high, exact=hot.exact, complete=hot.complete, classes=hot.classes
        )
    if default != -1 or given:
        keyword = "dim" if backend == "torch" else "axis"
        source = call.args[0] if call.args else next(iter(call.keywords.values()), None)
        if source and not call.partial:
            call.emit(Decoded(call.site, source, array, given, result, keyword, paired))
    return result


def _index_type(call: Call) -> str | None:
    """Keras leaves it to its backend."""
    return None if call.name.startswith("keras.") else "int64"


def _is_made_of_noise(array: Array) -> bool:
    return type(array) is Array and array.dtype == "float64" and source_of(array).note == NOISE


@operation("max", "amax", "reduce_max", "min")
def extreme(call: Call) -> Value | None:
    array, given = as_array(call, call.first), call.given(1, "axis", "dim")
    if given is None:
        return _overall(call, array)
    if backend_of(call, array.backend) == "torch" and call.short_name in ("max", "min"):
        if integer(given.value) is None:
            return None
        values = Array(**array.common(trail=call.passing(array), shape=_reduced(call, array)))
        indices = argmax(call, paired=True) if call.short_name == "max" else call.unknown()
        return Instance(call.site, (PAIR,), {"values": values, "indices": indices})
    return total(call)


def _overall(call: Call, array: Array) -> Value:
    smallest = call.short_name == "min"
    template = "int({}.min())" if smallest else LARGEST
    if isinstance(array, Labels) and array.form is Form.INDEX and array.complete:
        end = array.low if smallest else array.high
        if end is not None:
            known = Const(end, call.site)
            known.trail.recipe = Recipe(template, array)
            return known
    return part_of(array, template, call.site)


@operation("argmin")
def argmin(call: Call) -> Value:
    array, axis = as_array(call, call.first), axis_of(call, 1)
    width = array.shape.dim(axis)
    size, shape = integer(width), _reduced(call, array, 0 if call.name.startswith("tensorflow") else None)
    made = plain(call, array, shape=shape, dtype="int64", many=array.many and axis not in (0, None))
    return Labels(**made.common(codings=frozenset()), form=Form.INDEX, low=0, high=size and size - 1, classes=width)


@library.method("array", "topk")
@library.function("torch.topk")
def top(call: Call) -> Value:
    array = as_array(call, call.first)
    count, axis = call.value(1, "k"), axis_of(call, 2, -1)
    call.ignore_others()
    indices: Value = call.unknown()
    if isinstance(array, Scores) and array.rank == 2 and array.shape.from_end(axis) == array.class_axis == -1:
        shape, step = array.shape.with_last(count), call.step("the best classes", array)
        indices = Labels(step, shape, "int64", "torch", array.many, array.batch, predicted_by=array.model)
    return Instance(call.site, (PAIR,), {"values": Array(call.passing(array)), "indices": indices})


@library.method(PAIR, "__iter__", "__getitem__")
def pair(call: Call) -> Value:
    both = tuple_of(call.site, *call.instance.fields.values())
    return both if call.name == "__iter__" else call.flow.item(both, call.value(1), call.site)


@operation("sum", "reduce_sum", "any", "mean", "reduce_mean", "average")
def total(call: Call) -> Value:
    array, axis = as_array(call, call.first), axis_of(call, 1)
    call.ignore("weights", "skipna")
    pairing.totalled(call, array)
    shape, averages = _reduced(call, array), call.short_name in ("mean", "reduce_mean", "average")
    if isinstance(array, Scores) and averages and axis == 0 and isinstance(call.first, Seq):
        return passed(call, array, shape=array.shape if array.shape.open else shape, many=True)
    if isinstance(array, Scores) and averages and (pooled := _pooled(call, array, axis, shape)):
        return pooled
    if isinstance(array, Scores) and averages and (pooled := _pooled_over_several(call, array)):
        return pooled
    across_ids = array.shape.from_end(axis) == -2 or (axis == 1 and array.rank in (3, None))
    if (
        isinstance(array, Labels)
        and array.form is Form.ONE_HOT
        and across_ids
        and not averages
        and call.short_name != "min"
    ):
        shape = shape if shape.dims else Shape((array.width,), True)
        form = Form.MULTI_HOT if axis != 0 or (array.rank == 2 and not array.many) else None
        return Labels(**plain(call, array, shape=shape).common(), form=form, classes=array.width)
    made = plain(call, array, shape=shape, many=array.many and axis not in (0, None), codings=frozenset())
    return formulas.summed(call, made)


@operation("std", "var")
def spread(call: Call) -> Value:
    array = as_array(call, call.first)
    call.ignore("ddof", "unbiased", "correction")
    keeps_rows = array.many and axis_of(call, 1) not in (0, None)
    return plain(call, array, shape=_reduced(call, array), many=keeps_rows, codings=frozenset())


def _pooled(call: Call, scores: Scores, axis: int | None, shape: Shape) -> Scores | None:
    """An average over steps or pixels keeps the kind of the scores."""
    index, at = scores.shape.from_end(axis), scores.class_axis
    if index is None or at is None or index == at or axis == 0 or shape.rank != (scores.rank or 0) - 1:
        return None
    if scores.activation not in ("linear", "softmax", "sigmoid"):
        return None
    trail = call.step("averaged here", scores)
    return replace(scores, trail=trail, shape=shape, class_axis=at + (index > at), axis=None, before=None)


def _pooled_over_several(call: Call, scores: Scores) -> Scores | None:
    """As by `mean((2, 3))`."""
    listed = [scores.shape.from_end(integer(each)) for each in unpacked(call.value(1, "axis", "dim")) or ()]
    axes = sorted({axis for axis in listed if axis is not None and axis != -(scores.rank or 0)})
    if not axes or len(axes) != len(listed) or _keeps_axes(call, scores) is not False:
        return None
    pooled: Scores | None = scores
    for axis in axes:
        pooled = pooled and _pooled(call, pooled, axis, pooled.shape.without(axis))
    return pooled


@operation("unique")
def unique(call: Call) -> Value | None:
    labels = as_labels(call, call.first)
    flags = {name: flag(call.option(None, name, False)) for name in _UNIQUE_EXTRAS}
    asked = [name for name, is_asked in flags.items() if is_asked]
    if None in flags.values() or labels.is_rows or backend_of(call) == "tensorflow":
        return None
    count = class_count(call, labels)
    values = passed(call, labels, shape=Shape((count,)), many=False, complete=labels.exact)
    values = in_new_order(replace(values, backend=backend_of(call, labels.backend)), mixed=False)
    extras = [_codes(call, labels, count) if name == "return_inverse" else call.unknown() for name in asked]
    return tuple_of(call.site, values, *extras) if extras else values


def _codes(call: Call, labels: Labels, count: Value) -> Labels:
    return replace(codes_of(call, labels, count, labels.complete or integer(count) is None), backend=backend_of(call))


@library.method("series", "nunique")
def distinct(call: Call) -> Value | None:
    labels = as_labels(call, call.first)
    call.ignore("dropna")
    return None if labels.rank == 2 else class_count(call, labels)


def class_count(call: Call, labels: Labels) -> Value:
    if not (labels.exact and labels.classes):
        return part_of(labels, DISTINCT, call.site)
    # A fix writes a count that was read as the program would count it.
    is_read = labels.classes.trail.basis is Basis.READ and labels.classes.trail.recipe is None
    return counted(call, labels, labels.classes, DISTINCT) if is_read else labels.classes
