"""Writes to some places of an array, such as those that fill a buffer with labels."""

from __future__ import annotations

from onehot_lint.facts.arrays import FILLED, Array, Form, Labels, Scores
from onehot_lint.facts.masks import FILLERS
from onehot_lint.facts.uses import name_of
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import fillers
from onehot_lint.libraries.arrays.conversion import as_array, as_labels, hull
from onehot_lint.libraries.arrays.encoding import spread_by_hand
from onehot_lint.libraries.arrays.memory import change
from onehot_lint.libraries.arrays.subscripts import is_single, is_whole, parts_of
from onehot_lint.libraries.arrays.support import settled
from onehot_lint.libraries.registry import library
from onehot_lint.source import structure
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import Seq, Slice
from onehot_lint.values.scalars import integer

_MARKED = "set to 1 here"


@library.method("array", "__setitem__")
def put(call: Call) -> Value:
    array, parts, value = call.first, parts_of(call.value(1)), call.flow.kept(call.value(2))
    assert isinstance(array, Array)
    new = _after_write(call, array, parts, as_labels(call, value)) if isinstance(array, Labels) else None
    new = _gathered_scores(array, parts, value) or new or Array(**array.common())
    marked = isinstance(new, Labels) and new.form is not None and getattr(array, "form", None) is not new.form
    if isinstance(value, Scores):
        # Whoever reads the buffer reads these scores.
        marked = False
    trail = call.step(_MARKED if new is not array and integer(value) == 1 else FILLED, array, value)
    new = replace(new, trail=trail if marked else call.passing(array, value))
    if array.backend == "pandas" and array.rank == 2:
        # It may have gained a column.
        new = replace(new, shape=new.shape.with_last(None), dtype=None)
    if new.codings or as_array(call, value).codings:
        new = replace(new, codings=new.codings | as_array(call, value).codings)
    new = fillers.marked(call, new, call.args[2])
    if (
        marked
        and isinstance(new, Labels)
        and new.form is Form.ONE_HOT
        and [each.rank for each in parts if isinstance(each, Array)] == [1, 1]
    ):
        spread_by_hand(call, "this assignment", parts[1], new)
    change(call, array, new)
    return new


def _gathered_scores(array: Array, parts: list[Value], value: Value) -> Scores | None:
    """A buffer of floats that takes each fold's predictions holds such predictions."""
    if not isinstance(value, Scores) or len(parts) != 1:
        return None
    is_of_classes = value.activation == "softmax" or (value.activation == "sigmoid" and value.rank == 1)
    if value.activation != "probability" and not (is_of_classes and array.backend == "numpy"):
        return None
    is_buffer = isinstance(array, Labels) and array.blank is not None and array.high == 0
    is_gathering = isinstance(array, Scores) and array.activation == "probability"
    if not (is_buffer or is_gathering) or not array.floating or array.rank != value.rank:
        return None
    return Scores(**array.common(), activation="probability", class_axis=value.class_axis, trained_on=value.trained_on)


def _after_write(call: Call, array: Labels, parts: list[Value], value: Labels) -> Array | None:
    fresh = array.blank is not None and array.form in (None, Form.INDEX) and array.high in (0, None)
    if array.several and value.rank == 0 and value.low == value.high == 1:
        return array
    if value.rank == 0 and value.low == value.high == 1 and len(parts) == array.rank and _may_mark(array, parts):
        return _marked(call, array, parts, fresh)
    if integer(array.width) == 1 and len(parts) == array.rank == 2 and getattr(parts[1], "rank", None) == 1:
        # Each row picks its own column, though there is only one: these were meant to be rows, and are no ids.
        return None
    if value.is_rows and array.rank and len(parts) < array.rank + is_whole(parts[-1]) and (fresh or array.is_rows):
        return replace(value, **array.common(), complete=False, blank=array.blank)
    if not (array.shape.is_column or (value.form is Form.INDEX and (fresh or array.form is Form.INDEX))):
        return None
    if value.form is not Form.INDEX or not (
        array.form is Form.INDEX or (array.form is None and array.blank is not None)
    ):
        return Labels(**array.common(), form=Form.COLUMN if array.shape.is_column else None)
    if array.form is None and fresh and array.low is None:
        return settled(replace(value, **array.common(), complete=False, blank=array.blank))
    made = _with_ids(call, array, value, fresh, _is_chosen_by_value(array, parts))
    is_block = made.exact and isinstance(parts[0], Slice) and (made.low or 0) >= 0
    return replace(made, blank=array.blank) if is_block else made


def _is_chosen_by_value(array: Labels, parts: list[Value]) -> bool:
    """`y[y == 3] = 0` removes a class. So may any write to an array that is no longer being filled."""
    return (
        array.blank is None or all(map(is_whole, parts)) or any(array.trail in part.trail.ancestry() for part in parts)
    )


def _with_ids(call: Call, array: Labels, value: Labels, fresh: bool, replaces: bool) -> Labels:
    both = hull(call, [replace(array, form=Form.INDEX, blank=None), value])
    assert isinstance(both, Labels)
    adds_a_block = both.exact and not replaces and (array.low or 0) >= 0
    keeps_range = both.exact and (array.low, array.high) == (value.low, value.high)
    exact = adds_a_block or keeps_range or (fresh and value.exact and value.low == 0)
    if not exact and not replaces and (top := _highest_written(array, value)):
        # Whether any of the zeros is left is not known.
        return Labels(**array.common(), form=Form.INDEX, high=top, exact=True, blank=array.blank)
    made = replace(both, **array.common(), exact=exact, complete=False, classes=both.classes if exact else None)
    return settled(replace(made, blank=array.blank if adds_a_block and array.low else None))


def _highest_written(buffer: Labels, value: Labels) -> int | None:
    """The largest class that a buffer of zeros has been given so far, if there are more than two."""
    if not value.exact or value.high is None or value.high in FILLERS or not (buffer.high in (0, 1) or buffer.exact):
        return None
    top = max(value.high, buffer.high or 0)
    return top if top > 1 else None


def _may_mark(array: Labels, parts: list[Value]) -> bool:
    zeros = array.blank is not None and (array.high == 0 or array.form in (Form.ONE_HOT, Form.FLAGS))
    if not zeros or integer(array.width) == 1 or any(isinstance(part, Slice) for part in parts):
        return False
    # In a vector, a mask or a run of positions sets binary labels. One position marks a class.
    return array.rank != 1 or (not isinstance(parts[0], Array) or parts[0].rank == 0)


def _marked(call: Call, array: Labels, parts: list[Value], fresh: bool) -> Labels:
    """`Y[i, k] = 1` makes one-hot rows only if each row gets one `k`."""
    flow, column = call.flow, parts[-1]
    assert array.blank is not None and array.rank is not None
    loops = flow.repeating - array.blank
    again = array.form is Form.ONE_HOT and any(step.site.node is call.site.node for step in array.trail.ancestry())
    once = (
        (fresh or (again and loops > 0)) and loops < array.rank and not (flow.loop and flow.loop.copies > 1 and loops)
    )
    paired = len(parts) == 2 and isinstance(parts[0], Array) and parts[0].rank == 1 and loops == 0
    if once and (is_single(column) or paired) and all(map(_numbers_rows, parts[:-1])):
        ids = as_labels(call, column)
        known = {"low": ids.low, "high": ids.high, "exact": ids.exact} if ids.form is Form.INDEX else {}
        return replace(Labels(**array.common(), form=Form.ONE_HOT, blank=array.blank), **known)  # type: ignore[arg-type]
    made = Labels(**array.common(), low=0, high=1, blank=array.blank)
    made = replace(made, several=array.width) if _marks_several(call, parts, loops) else made
    return made if array.rank == 1 else replace(made, form=Form.FLAGS, independent=loops >= array.rank)


def _numbers_rows(part: Value) -> bool:
    """Positions that come from data may name a row twice, or be the classes of a matrix with a column a sample."""
    if not isinstance(part, Array) or (isinstance(part, Labels) and part.counts_up):
        return True
    return all(name_of(step.site) in ("arange", "range") for step in part.trail.origins())


def _marks_several(call: Call, parts: list[Value], loops: int) -> bool:
    """One row gets a 1 for each of a list of ids, or on every pass of a loop of its own."""
    *row, column = parts
    if len(row) > 1 or not all(map(is_single, row)):
        return False
    if isinstance(column, Seq | Array) and not is_single(column):
        ids = as_array(call, column)
        return ids.rank in (1, None) and isinstance(column, Seq) and integer(ids.shape.last) != 1
    loop = call.flow.loop
    if loop is None or loops != len(parts) or call.flow.forks > loop.forks:
        return False
    scope = call.site.frame.scope
    older = [
        held
        for name, held in scope.fields.items()
        if name not in scope.history or scope.history[name][-1][0] < loop.began
    ]
    is_own_loop = all(each in older for each in row) and column not in older
    return is_own_loop and not structure.has_jump_around(call.site.node, scope.node or call.site.frame.parsed.tree)


@library.method("array", "scatter_", "scatter")
def scatter(call: Call) -> Value | None:
    array, ids = as_labels(call, call.first), as_labels(call, call.value(2, "index"))
    one = getattr(call.value(3, "value", "src"), "value", None) == 1
    axis = integer(call.value(1, "dim"))
    last = array.shape.from_end(axis) == -1
    is_marked, picks = one and last and array.blank is not None and array.high == 0, integer(ids.width)
    is_several = (picks or 0) > 1 and ids.form is Form.INDEX and ids.rank == 2
    form = Form.ONE_HOT if is_marked and picks == 1 else Form.MULTI_HOT if is_marked and is_several else None
    made = Labels(**array.common(trail=call.step(_MARKED, ids, array)), form=form)
    is_fresh = array.blank is not None or array.trail.note == FILLED
    if is_fresh and (last or array.rank is None) and (picks == 1 or ids.form is Form.ONE_HOT) and axis in (1, -1):
        spread_by_hand(call, call.name, ids.flat_of.value if ids.flat_of else call.value(2, "index"), made)
    if call.name == "scatter_":
        change(call, array, made)
    return made
