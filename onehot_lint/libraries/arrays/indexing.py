"""Reading, writing and iterating over parts of an array."""

from __future__ import annotations

from onehot_lint.facts.arrays import FEW_ROWS, SPLIT_MASK, Array, Form, Labels, Scores
from onehot_lint.facts.shapes import MATRIX, ONE, UNKNOWN_SHAPE, VECTOR, Dim, Shape, difference
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import formulas
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.creation import Identity, TextFile
from onehot_lint.libraries.arrays.encoding import encode
from onehot_lint.libraries.arrays.memory import view_of
from onehot_lint.libraries.arrays.shaping import reshaped
from onehot_lint.libraries.arrays.stored import kept_columns
from onehot_lint.libraries.arrays.subscripts import is_ellipsis, is_new_axis, is_single, is_whole, parts_of, sliced
from onehot_lint.libraries.arrays.support import adopted, axis_of, passed, plain, settled, subset, without_classes
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, current, replace
from onehot_lint.values.containers import Seq, Slice, stream_of
from onehot_lint.values.scalars import Const, Scalar, integer
from onehot_lint.values.softness import is_read


@library.method("array", "__getitem__")
def get(call: Call) -> Value:
    array, parts = as_array(call, call.first), parts_of(call.value(1))
    if isinstance(array, Identity) and not isinstance(parts[0], Slice | Const) and all(map(is_whole, parts[1:])):
        if len(parts) == 1 and difference(*array.shape.dims) == 0:
            return encode(call, "np.eye", call.args[1], array.size, array.dtype, array.backend)
        return plain(call, array, shape=as_array(call, parts[0]).shape.appended(array.shape.last), dtype=array.dtype)
    for part in parts:
        part.trail.use(call.site, "index", call.args)
    _note_reading(call, array, parts)
    if len(parts) == 2 and (read := _column_of_file(call, array, *parts)):
        return read
    if isinstance(array, TextFile) and len(parts) == 2:
        array = Array(**array.common(shape=MATRIX))
    if any(map(is_ellipsis, parts)):
        at = next(position for position, part in enumerate(parts) if is_ellipsis(part))
        return _trailing(call, rows(call, array, parts[0]) if at == 1 else array, parts[at + 1 :], at > 1)
    if not isinstance(array, Labels) and array.rank in (2, None) and _picks_from_each_row(parts):
        written = index.args if isinstance(index := call.value(1), Seq) else None
        return formulas.picked(call, written[1] if written else Arg(parts[1]), _trailing(call, array, parts, True))
    if len(parts) == 1 and not is_new_axis(parts[0]):
        return rows(call, array, parts[0])
    if array.rank is None:
        return _trailing(call, array, [], True) if not _spares_classes(array, parts) else rows(call, array, parts[0])
    padding = [Slice()] * (array.rank - sum(not is_new_axis(part) for part in parts))
    if is_new_axis(parts[0]):
        return replace(_trailing(call, array, [*parts, *padding], False), many=False)
    return _trailing(call, rows(call, array, parts[0]), [*parts[1:], *padding], False)


def _note_reading(call: Call, array: Array, parts: list[Value]) -> None:
    """A subscript only passes values on, but some show what the program takes the array for."""
    if array.rank not in (0, 1):
        return
    if isinstance(array, Labels) and sum(not (is_new_axis(part) or is_ellipsis(part)) for part in parts) > array.rank:
        array.trail.use(call.site, "column by position", call.args)
    elif isinstance(array, Scores) and array.class_axis == -1 and (integer(parts[0]) or 0) > 0:
        array.trail.use(call.site, "later score", call.args)


def _picks_from_each_row(parts: list[Value]) -> bool:
    return len(parts) == 2 and all(map(_may_be_ids, parts))


def _column_of_file(call: Call, matrix: Array, some: Value, which: Value) -> Array | None:
    columns, at = kept_columns(matrix), which.known if isinstance(which, Slice) else integer(which)
    if not columns or at is None or is_new_axis(some) or is_ellipsis(some):
        return None
    picked = columns[at] if isinstance(at, slice) else columns[at : at + 1 or None]
    if len(picked) != 1 or not isinstance(column := current(picked[0]), Labels):
        return None
    shape = Shape((None, ONE)) if isinstance(at, slice) else column.shape
    made = replace(column, trail=call.passing(matrix, column), shape=shape, backend="numpy")
    return rows(call, view_of(matrix, made), some)


def _may_be_ids(part: Value) -> bool:
    return isinstance(part, Array | Seq) and getattr(part, "rank", None) != 0


def _spares_classes(array: Array, parts: list[Value]) -> bool:
    return not is_new_axis(parts[0]) and all(map(is_whole, parts[1:]))


def rows(call: Call, array: Array, index: Value) -> Array:
    """Index the first axis."""
    if is_whole(index):
        return view_of(array, passed(call, array))
    mixed = isinstance(array, Labels) and array.mixed
    if isinstance(index, Slice):
        size = sliced(array.shape.rows, index)
        many = array.many and (integer(size) or 0) > 1 if size else array.many and None in (index.lower, index.upper)
        may_lose_classes = not (mixed and is_long_run(index, size))
        made = view_of(array, subset(call, array, may_lose_classes, shape=array.shape.with_rows(size), many=many))
        made.trail.reorders = index.step is not None and (integer(index.step) or 0) <= 0
        return without_classes(made) if array.rank == 1 else made
    if is_single(index):
        return element(call, array, leaves_rows_out(array, index))
    picker = as_labels(call, index)
    if picker.dtype == "bool" or picker.rank is None or _may_mask_several_axes(array, picker):
        masked = picker.dtype == "bool" and picker.rank == 1
        # A mask that is out of view takes away as many axes as it has.
        shape = array.shape.with_rows(None) if masked else Shape(array.shape.dims[not array.shape.open :][-1:], True)
        if picker.dtype == "bool" and (picker.rank or 0) > 1:
            shape = Shape((None, *array.shape.dims[picker.rank :])) if array.rank else UNKNOWN_SHAPE
        is_split = masked and all(step.note == SPLIT_MASK for step in picker.trail.origins())
        made = subset(call, array, not is_split, shape=shape, many=array.many and masked)
        made.trail.reorders = picker.dtype != "bool"
        made = (
            replace(made, class_axis=None)
            if isinstance(made, Scores) and not masked and made.class_axis != -1
            else made
        )
        return without_classes(made) if array.rank == 1 or (picker.dtype == "bool" and not masked) else made
    shape = array.shape if array.shape.open else Shape((*picker.shape.dims, *array.shape.dims[1:]))
    spans = picker.exact and picker.low == 0 and difference(picker.classes, array.shape.rows) == 0
    # Random positions within a part of sorted labels may miss a class.
    is_fair = picker.mixed and picker.exact and (mixed or not difference(picker.classes, array.shape.rows))
    made = subset(call, array, not (spans or is_fair), shape=shape, many=picker.many, batch=picker.batch)
    made.trail.reorders = True
    if isinstance(made, Labels) and isinstance(array, Labels):
        complete = spans and picker.complete and array.complete
        made = replace(made, mixed=picker.mixed or (made.mixed and not spans), complete=complete)
    return without_classes(made) if array.rank == 1 else made


def is_long_run(part: Slice, size: Dim) -> bool:
    """Of rows in no order of class, it is as varied as the whole."""
    return (part.step is None or integer(part.step) in (1, -1)) and (integer(size) or FEW_ROWS) >= FEW_ROWS


def _may_mask_several_axes(array: Array, picker: Labels) -> bool:
    """PyTorch also takes bytes for a mask."""
    is_bytes = picker.dtype == "uint8" and array.backend == "torch"
    return (picker.rank or 0) > 1 and (is_bytes or (picker.dtype is None and (picker.high or 0) <= 1))


def leaves_rows_out(array: Array, index: Value) -> bool:
    """For the index of a single row."""
    return _is_chosen(index) or _skips_rows_of_file(array, index)


def _skips_rows_of_file(array: Array, index: Value) -> bool:
    """The first may be a header, and the last a total."""
    if not isinstance(index, Scalar) or not is_read(array):
        return False
    # A table's length is not kept, so only a count of the program's own shows that rows are left out.
    gap, recipe = difference(index.below, array.shape.rows), index.below and index.below.trail.recipe
    is_shortened = bool(gap) or bool(recipe and recipe.offset < 0)
    return (index.low or 0) > 0 or is_shortened or (index.high is not None and gap != 0)


def _is_chosen(index: Value) -> bool:
    """Whether it runs through only some of the rows. A data set's own index has no known end."""
    if isinstance(index, Scalar):
        return not index.exact and (index.high is not None or index.below is not None)
    return not index.is_exact


@library.function("numpy.take", "tensorflow.gather")
def take(call: Call) -> Value | None:
    array = adopted(call, as_array(call, call.first))
    if "batch_dims" in call.keywords:
        ids, is_by_row = call.given(1, "indices"), integer(call.value(None, "batch_dims")) == 1 and array.rank == 2
        return formulas.picked_along(call, ids, axis_of(call, None, 1)) if ids and is_by_row else None
    flattens = call.short_name == "take" and array.rank != 1
    call.ignore("validate_indices")
    return rows(call, array, call.value(1, "indices")) if axis_of(call, 2, None if flattens else 0) == 0 else None


@library.function("tensorflow.boolean_mask")
def boolean_mask(call: Call) -> Value | None:
    array, mask = adopted(call, as_array(call, call.value(0, "tensor"))), as_array(call, call.value(1, "mask"))
    return rows(call, array, passed(call, mask, dtype="bool")) if axis_of(call, 2, 0) == 0 else None


@library.function("torch.masked_select")
@library.method("array", "masked_select")
def masked_select(call: Call) -> Value:
    call.value(1, "mask").trail.use(call.site, "index", call.args)
    made = subset(call, adopted(call, as_array(call, call.value(0, "input"))), by_value=True, shape=VECTOR, many=False)
    made.trail.reorders = True
    return without_classes(made)


@library.function("torch.index_select")
@library.method("array", "index_select")
def index_select(call: Call) -> Value | None:
    array, ids = adopted(call, as_array(call, call.value(0, "input"))), as_labels(call, call.value(2, "index"))
    ids = ids if ids.rank == 1 else Labels(call.passing(ids), VECTOR, "int64")
    return rows(call, array, ids) if axis_of(call, 1) == 0 else None


def element(call: Call, array: Array, particular: bool = False) -> Array:
    shape = array.shape if array.shape.open else Shape(array.shape.dims[1:])
    made = view_of(array, passed(call, array, shape=shape, many=False, order=None))
    if isinstance(made, Labels):
        made = replace(made, complete=False, exact=made.exact and not particular, listing=None, blank=None)
        made = replace(made, form=Form.INDEX) if made.form is Form.ID_LISTS else made
    if isinstance(made, Scores):
        made = replace(made, axis=None)
    return without_classes(made) if array.rank == 1 or (array.rank is None and not array.many) else made


def _trailing(call: Call, array: Array, parts: list[Value], unsure: bool) -> Array:
    """Index the last axes, one part each."""
    needed = sum(not is_new_axis(part) for part in parts)
    plain_parts = all(isinstance(part, Slice) or is_single(part) or is_new_axis(part) for part in parts)
    if unsure or not plain_parts or (array.rank is not None and needed > array.rank):
        made = reshaped(call, array, UNKNOWN_SHAPE, None)
        return replace(made, exact=False, complete=False) if isinstance(made, Labels) else made
    dims = [*[None] * (needed - len(array.shape.dims)), *array.shape.dims]
    kept, source = dims[: len(dims) - needed], iter(dims[len(dims) - needed :])
    for part in parts:
        size = ONE if is_new_axis(part) else next(source)
        if not is_single(part):
            kept.append(sliced(size, part) if isinstance(part, Slice) else size)
    shape = Shape(tuple(kept), array.shape.open)
    last_is_whole = not parts or is_whole(parts[-1])
    at = array.class_axis if isinstance(array, Scores) else -1
    made = reshaped(call, array, shape, -1 if last_is_whole and at == -1 else None)
    if last_is_whole or is_new_axis(parts[-1]):
        return made
    return _some_columns(call, array, made, parts[-1])


def _some_columns(call: Call, array: Array, made: Array, part: Value) -> Array:
    """What is left of an array's meaning once a part of its last axis is taken."""
    if isinstance(array, Labels) and array.form in (Form.ONE_HOT, Form.MULTI_HOT, Form.FLAGS):
        return settled(Labels(**made.common(), form=Form.FLAGS, low=0, high=1))
    if isinstance(made, Scores):
        fields = made.common()
        is_positive_class = is_single(part) and 1 in (integer(part), integer(array.shape.last))
        if made.is_probabilities and is_positive_class:
            return Scores(**fields, activation="probability", model=made.model, trained_on=made.trained_on)
        is_only_logit = is_single(part) and integer(array.shape.last) == 1 and made.activation == "linear"
        return made if is_only_logit else Array(**fields)
    # Which columns hold the coded categories is no longer known.
    made = replace(made, codings=frozenset())
    if made.shape.is_column and array.rank == 2 and not (isinstance(made, Labels) and made.form is Form.INDEX):
        return Labels(**made.common(), form=Form.COLUMN)
    return replace(made, exact=False, complete=False) if isinstance(made, Labels) else made


@library.method("array", "__iter__")
def iterate(call: Call) -> Value:
    array = as_array(call, call.first)
    return stream_of(call.site, element(call, array), length=array.shape.rows)
