"""The methods of a column, among them the maps that give its values codes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, VECTOR
from onehot_lint.flow import subscripts
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import indexing, tables
from onehot_lint.libraries.arrays.codings import begin, record
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.subscripts import is_whole, parts_of
from onehot_lint.libraries.arrays.support import in_new_order, passed, plain, settled, subset
from onehot_lint.libraries.arrays.tables import Categorical, Codings, finish
from onehot_lint.libraries.pandas import filters
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict, Items, Seq, stream_of, tuple_of, unpacked
from onehot_lint.values.scalars import Const, as_scalar, flag, integer, text

_ROWS = "pandas.rows of an array"
_MOST_MAPPED = 32


def rewritten(call: Call, array: Array, codings: Codings = frozenset()) -> Array:
    """A column in which any value may have been changed."""
    if isinstance(array, Categorical):
        return passed(call, array)
    flat = isinstance(array, Labels) and array.form is not None and array.rank == 1
    return Labels(**plain(call, array, codings=codings).common(), form=Form.COLUMN if flat else None)


def filled(call: Call, array: Array) -> Array:
    """Values that are known have no gaps, unless a map left some."""
    if isinstance(array, Labels) and array.complete and array.soft:
        return passed(call, array)
    if isinstance(array, Labels) and array.form is Form.TEXT:
        return passed(call, array, complete=False)
    return replace(rewritten(call, array, array.codings), dtype=array.dtype)


@library.method("series", "__getitem__")
def get(call: Call) -> Value | None:
    """Dummies are a frame, so a name picks one of their columns and not a row."""
    array, key = as_array(call, call.first), call.value(1)
    if array.rank != 2 or (tables.names_in(key) is None and not isinstance(key, tables.Names)):
        return indexing.get(call)
    return plain(call, array, shape=VECTOR, codings=frozenset()) if text(key) else None


@library.attribute("series", "iloc", "loc", "at", "iat")
def locator(call: Call) -> Value:
    return _Rows(as_array(call, call.first))


class _Rows(Value):
    kinds = (_ROWS,)

    def __init__(self, array: Array) -> None:
        self.array = array

    def parts(self) -> Iterable[Value]:
        return (self.array,)


@library.method(_ROWS, "__getitem__", "__setitem__")
def locate(call: Call) -> Value:
    assert isinstance(call.first, _Rows)
    array = call.first.array
    if call.name == "__setitem__":
        return call.invoke(call.member(array, call.name), *call.args[1:])
    columns = parts_of(call.value(1))[1:]
    made = indexing.get(call.derived([Arg(array), *call.args[1:]]))
    picks_columns = columns and not is_whole(columns[0])
    return replace(made, codings=frozenset()) if picks_columns and isinstance(made, Array) else made


@library.method("series", "sort_index", "sort_values", "rename")
def same(call: Call) -> Value:
    call.ignore_others()
    made = passed(call, as_array(call, call.first))
    if call.name == "rename" and not isinstance(name := call.value(1, "index"), Dict):
        made = replace(made, column=text(name))
    return finish(call, in_new_order(made, mixed=False) if call.name.startswith("sort") else made)


@library.method("series", "reset_index")
def reset_index(call: Call) -> Value | None:
    """Without `drop`, the result is a frame."""
    return same(call) if flag(call.option(2, "drop", False)) else None


@library.method("series", "to_frame")
def to_frame(call: Call) -> Value:
    name, frame = call.given(1, "name"), library.external("pandas.DataFrame")
    columns = {"columns": Arg(Seq("list", call.site, Items([name.value])))} if name else {}
    return call.flow.invoke(frame, call.site, call.args[:1], columns)


@library.method("series", "dropna", "sample", "head", "tail", "drop_duplicates")
def shorter(call: Call) -> Value:
    if integer(call.option(None, "axis", 0)) != 0:
        return finish(call, Array(call.step("", call.first), backend="pandas"))
    call.ignore_others()
    made = subset(call, as_array(call, call.first), by_value=True)
    made.trail.reorders = call.name == "sample"
    return finish(call, made)


@library.method("series", "fillna", "ffill", "bfill")
def fill(call: Call) -> Value:
    call.ignore_others()
    return finish(call, filled(call, as_array(call, call.first)))


@library.function("pandas.to_numeric")
def to_numeric(call: Call) -> Value | None:
    array = as_array(call, call.first)
    call.ignore(1, "errors")
    return passed(call, array) if array.backend == "pandas" and holds_numbers(array) else None


def holds_numbers(array: Array) -> bool:
    return type(array) is Labels and array.form in (Form.INDEX, Form.FRACTIONAL) and array.dtype not in (None, "str")


@library.method("series", "clip", "where", "mask")
def rewrite(call: Call) -> Value:
    call.ignore_others()
    return finish(call, rewritten(call, as_array(call, call.first)))


@library.method("series", "isna", "isnull", "notna", "notnull", "isin", "between", "duplicated")
def test(call: Call) -> Value:
    call.ignore_others()
    made = plain(call, as_array(call, call.first), dtype="bool", codings=frozenset())
    return settled(Labels(**made.common(), form=Form.INDEX, low=0, high=1))


@library.method("series", "map", "replace", "apply")
def mapped(call: Call) -> Value:
    array, mapping = as_array(call, call.first), call.value(1, "arg", "func", "to_replace")
    pairs = _pairs(call, mapping)
    call.ignore("na_action")
    if _replaces_all_text(call, array, pairs):
        made = _looked_up(call, array, pairs)
    elif call.name == "replace":
        call.ignore_others()
        made = rewritten(call, array)
    elif not call.unread() and mapping.kinds != ("unknown",) and array.rank != 2:
        made = _computed(call, array, mapping)
    else:
        call.ignore_others()
        # A function of each row of dummies may give anything.
        made = plain(call, array, shape=UNKNOWN_SHAPE if array.rank == 2 else array.shape, codings=frozenset())
    if isinstance(array, Labels) and isinstance(made, Labels) and array.rank == 1 and not call.partial:
        made = _occurring(call, array, mapping, pairs, made)
    return finish(call, made) if call.name == "replace" else made


def _occurring(call: Call, given: Labels, mapping: Value, pairs: dict[Hashable, Value], made: Labels) -> Labels:
    """A map may provide for values that the column does not hold."""
    if made.exact and given.may_have_lost_a_class():
        made = replace(made, exact=False)
    if given.wording and (integer(given.classes) or _MOST_MAPPED) < len(made.levels or ()):
        return replace(made, exact=False)
    levels = [each for each in given.levels or () if type(each) is int]
    if given.form is not Form.INDEX or not 0 < len(levels) <= _MOST_MAPPED:
        return made
    if call.name == "replace":
        are_numbers = given.classes and given.dtype != "bool" and not isinstance(given, Categorical)
        is_plain = pairs and are_numbers and not call.has("regex", "method")
        results = [pairs.get(each, Const(each)) for each in levels if is_plain]
        made = replace(made, dtype=given.dtype) if results and None not in map(integer, results) else made
    elif isinstance(mapping, Dict):
        results = [pairs[each] for each in levels if each in pairs and not mapping.factory]
    else:
        results = _tried(call, mapping, sorted(levels)) if len(made.levels or ()) > 1 else []
    ids = frozenset(number for each in results if (number := integer(each)) is not None)
    if not ids or None in map(integer, results) or ids == made.levels:
        return made
    return replace(filters.holding(made, ids, given, *results), exact=made.exact or given.exact)


def _tried(call: Call, function: Value, numbers: list[int]) -> list[Value]:
    """What a function that chooses among constants gives for each number."""
    flow, mark = call.flow, call.flow.heap.mark()
    with flow.repeatedly():
        results = [call.invoke(function, Const(each)) for each in numbers]
    flow.heap.rollback(mark)
    return results


def _pairs(call: Call, mapping: Value) -> dict[Hashable, Value]:
    if isinstance(mapping, Dict) and mapping.complete:
        return {key: arg.value for key, arg in mapping.entries.items()}
    old, new = tables.names_in(mapping), unpacked(call.value(2, "value"))
    if old and all(type(each) is int for each in old) and integer(call.value(2, "value")) is not None:
        new = [call.value(2, "value")] * len(old)
    return dict(zip(old, new, strict=True)) if old and new and len(old) == len(new) else {}


def _replaces_all_text(call: Call, array: Array, pairs: dict[Hashable, Value]) -> bool:
    if (
        not pairs
        or array.rank == 2
        or not all(isinstance(key, str) and as_scalar(value) for key, value in pairs.items())
    ):
        return False
    if call.name != "replace":
        return True
    # `replace` keeps the values that it does not name.
    levels = getattr(array, "levels", None) or frozenset()
    may_be_text = array.dtype in (None, "str")
    return may_be_text and levels <= pairs.keys() and all(text(value) is None for value in pairs.values())


def _looked_up(call: Call, array: Array, pairs: dict[Hashable, Value]) -> Array:
    values = as_labels(call, tuple_of(call.site, *pairs.values()))
    fields = array.common(trail=call.step("mapped here", array), dtype=values.dtype, codings=frozenset())
    made = replace(values, **fields, complete=False)
    # Only 0, 1, 2... or 1, 2, 3... are codes. Other numbers, or shared ones, say something about the levels.
    numbers = {integer(value) for value in pairs.values()}
    if numbers not in (set(range(len(pairs))), set(range(1, len(pairs) + 1))):
        return made
    event = begin(call, "map", call.args[0], "codes")
    event.levels, event.fitted = frozenset(pairs), None
    return record(call, event, made)


def _computed(call: Call, array: Array, mapping: Value) -> Array:
    with call.flow.repeatedly():
        item = indexing.element(call, array)
        result = subscripts.entry(mapping, item) if isinstance(mapping, Dict) else call.invoke(mapping, item)
    if result is None:
        return plain(call, array, codings=frozenset())
    one = as_labels(call, result)
    fields = array.common(trail=call.step("mapped here", array, result), dtype=one.dtype, codings=frozenset())
    if one.rank != 0:
        # Each cell may hold a whole row, which comes apart again when the column is stacked.
        return replace(Array(**fields), dtype=None, shape=UNKNOWN_SHAPE)
    return settled(replace(one, **fields, complete=False))


@library.method("series", "__iter__")
def iterate(call: Call) -> Value | None:
    """Unlike an array, a series yields Python's own integers, and dummies the names of their columns."""
    array = as_array(call, call.first)
    if array.rank == 2:
        return None
    value = indexing.element(call, array)
    is_narrow = array.dtype in ("int8", "int16", "int32", "uint8")
    return stream_of(call.site, replace(value, dtype="int64") if is_narrow else value, length=array.shape.rows)
