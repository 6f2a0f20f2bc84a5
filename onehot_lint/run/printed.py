"""What a notebook's saved output says of an array whose data is elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from onehot_lint.facts.arrays import PRINTED, SUBSET, Array, Form, Labels, Table
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.inputs.columns import Column
from onehot_lint.inputs.outputs import Shown
from onehot_lint.libraries.arrays import stored
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.declarations import LABEL_NAME
from onehot_lint.libraries.arrays.support import dtype_named, settled
from onehot_lint.source import structure, syntax
from onehot_lint.values.base import Unknown, Value, current, replace
from onehot_lint.values.trail import NO_TRAIL, OUT_OF_VIEW, Basis, Step

_PLACES = (cst.Name, cst.Attribute, cst.Subscript, cst.Tuple, cst.List)
_MOVERS = frozenset(
    {
        *("array", "asarray", "to_numpy", "numpy", "tensor", "as_tensor", "from_numpy", "Series", "DataFrame"),
        *("astype", "long", "copy", "ravel", "flatten", "reshape", "pop", "drop", "rename", "reset_index", "set_index"),
        *("dropna", "drop_duplicates", "query", "sample", "shuffle", "sort_values", "train_test_split"),
        *("concat", "concatenate"),
    }
)
_KEEP_CLASSES = frozenset({"train_test_split", "sample", "shuffle", "concat", "concatenate"})
_MEMBER = re.compile(r"\{\}\[(?:\d+|'\w+')\]")
_LOADER = re.compile(r"(?:load|read|fetch)(?:_\w+|txt)?|genfromtxt|get_data\w*")


def is_as_loaded(value: Value) -> bool:
    """Only then can its output be believed: a cell may have gained a shift or a mapping since it ran."""
    steps = list(value.trail.ancestry())
    # What is not known to be an array is not forgotten when it may have been changed in place.
    is_handed_out = type(value) is Unknown and any(use.action == OUT_OF_VIEW for use in value.trail.uses)
    if is_handed_out or any(step.is_written_to for step in steps):
        return False
    return all(_moves(step) or _is_member(step) if step.parents else _loads(step) for step in steps)


def may_have_lost_classes(value: Value) -> bool:
    """A cell may have gained its row filter since it ran. That spares the shape and the type, but not the classes."""
    is_column = getattr(value, "column", None) is not None
    steps = value.trail.ancestry()
    parts = (step for step in steps if step.note == SUBSET or (not is_column and _may_be_mask(step.site.node)))
    return any(structure.last_name(step.site.node) not in _KEEP_CLASSES for step in parts)


def _may_be_mask(node: cst.CSTNode) -> bool:
    key = node.slice[0].slice if isinstance(node, cst.Subscript) else None
    return isinstance(key, cst.Index) and not isinstance(key.value, cst.SimpleString | cst.Integer)


def _is_member(step: Step) -> bool:
    """Of a tuple or an archive that a load gave."""
    return not step.parents[0].parents and bool(step.recipe and _MEMBER.fullmatch(step.recipe.template))


def _moves(step: Step) -> bool:
    """A frame stays the same frame through a mapping of its cells, so `passes` alone is not enough."""
    node = step.site.node
    is_plain = structure.last_name(node) in _MOVERS if isinstance(node, cst.Call) else isinstance(node, _PLACES)
    return step.passes and not step.lost and is_plain


def _loads(step: Step) -> bool:
    return bool(step.unread or _LOADER.fullmatch(structure.last_name(step.site.node)))


def learn(call: Call, value: Value, shown: Shown) -> bool:
    """Gives whether the output told anything new."""
    if type(value) not in (Unknown, Array, Labels) or value.trail is NO_TRAIL:
        return False
    array, subject = as_array(call, value), shown.look.subject
    if shown.column is None:
        made = _with_layout(call, array, shown) if _is_named_as_labels(subject) else None
    elif shown.name is None or array.column is None or shown.name == str(array.column):
        made = _with_values(call, array, shown.column)
    else:
        made = None
    if made is None:
        return False
    for other in list(_made_of(call, array)) if shown.column else ():
        if shown.column and (alike := _with_values(call, other, shown.column)):
            call.revise(other, alike)
    call.revise(value, made)
    # A frame forgets which columns were taken from it once it changes, but not those that it holds.
    owner = call.flow.eval(subject.value) if isinstance(subject, cst.Subscript | cst.Attribute) else None
    if isinstance(owner, Table) and made.column is not None:
        call.revise(owner, replace(owner, columns={**owner.columns, made.column: made}))
    return True


def _step(call: Call, array: Array) -> Step:
    step = Step(call.site, PRINTED, (array.trail,), passes=True)
    step.basis, step.sharing = max(step.basis, Basis.READ), array.trail.sharing
    return step


def _with_layout(call: Call, array: Array, shown: Shown) -> Array | None:
    if shown.dtype and array.dtype is None and (dtype := dtype_named(shown.dtype)):
        return replace(array, trail=_step(call, array), dtype=dtype)
    if shown.dtype and _is_text(array, shown.dtype):
        return Labels(**array.common(trail=_step(call, array), dtype="str"), form=Form.TEXT)
    if not shown.shape or not array.shape.open or 0 in shown.shape:
        return None
    shape = Shape((None, *(stored.count_of(call, size) for size in shown.shape[1:])))
    made = replace(array, trail=_step(call, array), shape=shape, many=True)
    form = getattr(made, "form", None)
    if form is Form.FLAGS and isinstance(made, Labels):
        return settled(made)
    return Labels(**made.common(), form=Form.COLUMN) if shape.is_column and form is None else made


def _is_text(array: Array, dtype: str) -> bool:
    """Objects may be numbers, except in one column of a text file."""
    is_unseen = array.dtype is None and getattr(array, "form", None) is Form.COLUMN and array.column is not None
    return is_unseen and dtype in ("object", "O", "str") and is_as_loaded(array)


def _with_values(call: Call, array: Array, column: Column) -> Labels | None:
    if isinstance(array, Labels) and (array.form not in (None, Form.COLUMN, Form.INDEX) or array.is_exact):
        return None
    if array.dtype is not None and (array.dtype == "str") != (column.kind == "words"):
        return None
    if column.kind != "whole" and (column.kind != "words" or not (array.shape.open or array.shape.is_column)):
        return None
    step = _step(call, array)
    dtype = "str" if column.kind == "words" else array.dtype
    made = replace(stored.labels_of(call, column, step), **array.common(trail=step, dtype=dtype, many=True))
    is_part = any(each.note == SUBSET for each in step.ancestry())
    return settled(replace(made, complete=made.complete and not is_part))


def _made_of(call: Call, array: Array) -> Iterator[Array]:
    """The variables that were given its values, or a random share of them, before it was printed."""
    for other in map(current, call.site.frame.scope.fields.values()):
        if type(other) in (Array, Labels) and isinstance(other, Array) and other.trail is not array.trail:
            step = other.trail
            while step is not array.trail and len(step.parents) == 1 and _keeps_classes(step):
                step = step.parents[0]
            if step is array.trail and array.shape.is_column and other.shape.is_column:
                yield other


def _keeps_classes(step: Step) -> bool:
    is_part = step.note == SUBSET or isinstance(step.site.node, cst.Subscript)
    return _moves(step) and (not is_part or structure.last_name(step.site.node) == "train_test_split")


def _is_named_as_labels(subject: cst.BaseExpression) -> bool:
    """A shape alone does not tell an array from a frame, so features are left as they are."""
    return any(map(LABEL_NAME.search, syntax.words(subject)))
