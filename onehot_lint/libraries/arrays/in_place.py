"""Operators, methods and functions that change a whole array in place."""

from __future__ import annotations

from onehot_lint.facts.arrays import IMMUTABLE, Array
from onehot_lint.flow import escapes
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import ANY, Call, lookup
from onehot_lint.flow.operators import METHOD_STEMS
from onehot_lint.flow.statements import IN_PLACE
from onehot_lint.libraries.arrays.memory import change, is_number, overwrite, reinterpret, view_of
from onehot_lint.libraries.arrays.support import in_new_order, passed
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.scalars import flag, text

_UNFOLLOWED = "a change in place that is not modelled"
_ASSIGNING = ("assign", "assign_add", "assign_sub")
_OVERWRITING = frozenset(
    {"fill", "put", "itemset", "partition", "setfield", "byteswap", "reverse", "update", *_ASSIGNING}
)
_AUGMENTING = frozenset(f"__i{stem}__" for stem in METHOD_STEMS.values())
_RESIZING = frozenset({"resize", "append", "extend", "insert", "remove", "pop", "clear", "__delitem__"})
_RESHAPING = frozenset({"squeeze", "unsqueeze", "transpose", "swapaxes", "t", "detach"})
_LABELS_AND_FLAGS = frozenset({"requires_grad", "grad", "stop_gradient", "name", "names", "index", "columns"})


@library.method("array", IN_PLACE)
@library.method("table", IN_PLACE)
def in_place(call: Call) -> Value | None:
    array, result = call.first, call.value(1)
    if not isinstance(array, Array) or array.backend in IMMUTABLE or is_number(array):
        return None
    if array.backend in ("python", None):
        _lose_all(call, array)
        return None
    if isinstance(result, Array) and array.backend != "pandas":
        result = replace(result, dtype=array.dtype)
    change(call, array, result)
    return result


@library.method("array", ANY, "__delitem__")
def unmodelled(call: Call) -> Value | None:
    array, name = call.first, call.name
    assert isinstance(array, Array)
    if name.endswith("_") and not name.startswith("_"):
        return _underscored(call, array)
    call.ignore_others()
    if name == "sort" and array.rank == 1 and array.backend in ("numpy", "python"):
        change(call, array, in_new_order(passed(call, array), mixed=False))
    elif name in _OVERWRITING or name in _AUGMENTING or (name == "sort" and array.backend != "torch"):
        overwrite(call, array, _UNFOLLOWED).trail.reorders = name in ("sort", "partition", "reverse")
    elif name in _RESIZING or (call.has("inplace") and flag(call.value(None, "inplace")) is not False):
        _lose_all(call, array)
    return None


def _underscored(call: Call, array: Array) -> Value:
    """PyTorch's `f_` does in place what `f` does."""
    call.ignore_others()
    name = call.name.removesuffix("_")
    if name == "copy" or (name not in _RESHAPING and not lookup(library.methods, array, name)):
        is_resized = name.startswith(("resize", "set", "as_strided"))
        return _lose_all(call, array) if is_resized else overwrite(call, array, _UNFOLLOWED)
    made = call.flow.invoke(call.member(array, name), call.site, call.rest(1), call.named(), call.partial)
    if not isinstance(made, Array) or made.trail is array.trail:
        return _lose_all(call, array)
    made = replace(made, dtype=array.dtype)
    (reinterpret if name in _RESHAPING else change)(call, array, made)
    return made


def _lose_all(call: Call, array: Array) -> Array:
    made = Array(call.passing(array), backend=array.backend)
    made.trail.note, made.trail.lost = _UNFOLLOWED, True
    reinterpret(call, array, made)
    change(call, made, made)
    return made


@library.function("putmask", "place", "copyto", "put", "put_along_axis", "fill_diagonal", within=("numpy",))
@library.function("add.at", "subtract.at", "multiply.at", "maximum.at", "minimum.at", within=("numpy",))
@library.function("fillPoly", "fillConvexPoly", "drawContours", "floodFill", "polylines", within=("cv2",))
@library.function("rectangle", "circle", "ellipse", "line", "putText", within=("cv2",))
@library.function("all_reduce", "broadcast", "reduce", "recv", "scatter", within=("torch.distributed",))
@library.function("iadd", "isub", "imul", "imod", "ifloordiv", "setitem", "delitem", within=("operator",))
@library.function("heapq.heappush", "heapq.heappop", "heapq.heapify", "bisect.insort")
def overwritten(call: Call) -> None:
    call.ignore_others()
    escapes.rewire(call.flow, call.first, call.site, _UNFOLLOWED)
    escapes.forget(call.flow, call.first, call.site, _UNFOLLOWED)


@library.method("array", REWIRE)
@library.method("table", REWIRE)
def rewired(call: Call) -> None:
    array = call.first
    if isinstance(array, Array) and not is_number(array) and array.backend not in IMMUTABLE:
        overwrite(call, array, call.name)


@library.method("array", "__setattr__")
def put_attribute(call: Call) -> Value | None:
    array, name, value = call.first, text(call.value(1)), call.value(2)
    assert isinstance(array, Array)
    if name == "shape" and isinstance(made := call.invoke(call.member(array, "reshape"), value), Array):
        reinterpret(call, array, made)
    elif name == "data" and array.backend == "torch" and isinstance(value, Array):
        made = passed(call, value)
        reinterpret(call, array, made)
        view_of(value, made)
    elif name not in _LABELS_AND_FLAGS:
        return None
    return array
