"""Functions that give one value for each value of an array."""

from __future__ import annotations

from onehot_lint.facts.arrays import Activation, Array, Form, Labels, Scores
from onehot_lint.facts.shapes import VECTOR, Shape, broadcast
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import fillers, formulas, id_arithmetic, pairing
from onehot_lint.libraries.arrays.conversion import as_array, as_labels, hull
from onehot_lint.libraries.arrays.support import MODULES, backend_of, native, operation, passed, plain, settled
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import tuple_of, unpacked
from onehot_lint.values.scalars import Const, Scalar, integer, is_catch_all

_CHOSEN = "chosen here"


@library.function("where", within=MODULES)
def where(call: Call) -> Value | None:
    if call.name == "numpy.where" and len(call.args) == 1:
        return nonzero(call)
    if len(call.args) != 3:
        return None
    test, first, second = (as_array(call, arg.value) for arg in call.rest())
    shape = broadcast(test.shape, broadcast(first.shape, second.shape))
    made = replace(hull(call, [first, second]), trail=call.step(_CHOSEN, test, first, second), shape=shape)
    made = replace(made, backend=backend_of(call), many=test.many, order=test.order)
    if first.backend == second.backend == "python":
        made = replace(made, dtype=native(made.dtype, made.backend))
    filler = call.args[1 if first.rank == 0 else 2] if (first.rank == 0) != (second.rank == 0) else None
    if not isinstance(made, Labels):
        return fillers.marked(call, made, filler)
    # A condition on the labels themselves may replace a whole class.
    literal = all(each.rank == 0 or each.trail.note == _CHOSEN for each in (first, second)) and made.exact
    made = settled(replace(made, exact=literal, complete=False, classes=made.classes if literal else None))
    return fillers.marked(call, made, filler)


@library.function("numpy.select")
def select(call: Call) -> Value | None:
    choices, default = unpacked(call.value(1, "choicelist")), call.given(2, "default")
    if not choices:
        return None
    test = as_array(call, call.element(call.first))
    arrays = [as_array(call, each) for each in (*choices, default.value if default else Const(0))]
    if any(each.rank != 0 for each in arrays):
        return None
    made = replace(
        hull(call, arrays), trail=call.step(_CHOSEN, test), shape=test.shape, backend="numpy", many=test.many
    )
    # The conditions may cover every case, so a default may never occur unless it is written as one more class.
    is_a_class = default is not None and not is_catch_all(default.value, choices)
    return settled(replace(made, exact=made.exact and is_a_class)) if isinstance(made, Labels) else made


@library.function("numpy.nonzero", "numpy.flatnonzero")
def nonzero(call: Call) -> Value | None:
    array = as_array(call, call.first)
    # Tests that are each decided on their own pass a different number of times from one row to the next.
    varies = isinstance(array, Labels) and array.independent and not array.many
    shape = Shape((Scalar(int, low=0, exact=True),)) if varies else VECTOR
    made = Labels(call.step("", array), shape, "int64", "numpy", True, form=Form.INDEX, low=0)
    if call.short_name == "flatnonzero":
        return made
    return tuple_of(call.site, *[made] * array.rank) if array.rank else None


@operation("round", "rint", "around", "floor", "ceil", "trunc")
def rounded(call: Call) -> Value:
    has_decimals = call.short_name in ("round", "around")
    call.parameters("decimals out" if has_decimals else "out", start=1)
    return _rounded(call, as_array(call, call.first))


def _rounded(call: Call, array: Array) -> Array:
    to_nearest = call.short_name in ("round", "rint", "around")
    to_nearest = integer(call.option(None, "decimals", 0)) == 0 and to_nearest
    if isinstance(array, Scores) and array.is_probabilities and to_nearest:
        fields = plain(call, array, dtype=array.dtype).common()
        return settled(Labels(**fields, form=Form.INDEX, low=0, high=1, predicted_by=array.model))
    if isinstance(array, Scores) and to_nearest:
        return pairing.rounded(call, array, plain(call, array, dtype=array.dtype))
    if isinstance(array, Labels) and array.form is Form.FRACTIONAL:
        return replace(as_labels(call, plain(call, array, dtype=array.dtype)), form=Form.COLUMN)
    return (
        passed(call, array, dtype=None if array.dtype == "bool" else array.dtype)
        if isinstance(array, Labels)
        else plain(call, array, dtype=array.dtype)
    )


@operation("sign")
def sign(call: Call) -> Value:
    array = as_array(call, call.first)
    if isinstance(array, Labels) and (known := id_arithmetic.mapped(call, array, lambda each: (each > 0) - (each < 0))):
        return known
    made = Labels(**plain(call, array, dtype=array.dtype).common(), form=Form.INDEX, low=-1, high=1)
    # Of measurements, one asks for the sign because both occur. An exact zero does not.
    if array.floating and not (isinstance(array, Labels) and array.is_ids and array.dtype != "float64"):
        return replace(made, levels=frozenset({-1, 1}), classes=Const(2), exact=True, mixed=True)
    return made


@operation("clip", "clamp", "clamp_min", "clamp_max", "clip_by_value", "maximum", "minimum")
def clip(call: Call) -> Value:
    array = as_array(call, call.first)
    limits = _limits(call)
    call.parameters("out", start=2 if call.short_name.endswith("imum") else 3)
    floor, ceiling = (limit and id_arithmetic.whole_number(limit.value) for limit in limits)
    known = all((limit is None) == (end is None) for limit, end in zip(limits, (floor, ceiling), strict=True))
    if known and isinstance(array, Labels) and array.form is Form.MULTI_HOT and (floor or 0, ceiling) == (0, 1):
        made: Array = replace(array, trail=call.step("", array))
    elif known and isinstance(array, Labels) and array.form is Form.INDEX:
        made = id_arithmetic.clamped(call, array, floor, ceiling)
        made = replace(made, dtype=None) if array.dtype == "bool" else made
        if not array.floating and any(as_array(call, limit.value).floating for limit in limits if limit):
            made = replace(made, dtype="float")
    else:
        others = [as_array(call, limit.value) for limit in limits if limit]
        made = _with_others(call, array, others if call.short_name.endswith("imum") else _known(others))
    return formulas.clipped(call, limits[0], replace(made, backend=backend_of(call, array.backend)))


def _known(bounds: list[Array]) -> list[Array]:
    """A bound or an exponent of which nothing is known is a number."""
    return [each for each in bounds if each.backend is not None]


def _with_others(call: Call, array: Array, others: list[Array]) -> Array:
    shape, dtype = array.shape, array.dtype if array.floating else None
    for other in others:
        shape = broadcast(shape, other.shape)
        dtype = dtype if other.backend == "python" or other.dtype == dtype else dtype and "float"
    return plain(call, array, shape=shape, dtype=dtype)


def _limits(call: Call) -> tuple[Arg | None, Arg | None]:
    if call.short_name in ("minimum", "clamp_max"):
        return None, call.given(1, "max", "other")
    ceiling = None if call.short_name == "maximum" else call.given(2, "max", "a_max", "clip_value_max")
    return call.given(1, "min", "a_min", "clip_value_min", "other"), ceiling


@library.function("numpy.digitize", "torch.bucketize", "numpy.searchsorted")
def binned(call: Call) -> Value:
    """Values beyond the outer edges may or may not occur, so the range is only a bound."""
    call.ignore(2, "right", "side", "sorter")
    searches = call.short_name == "searchsorted"
    values = as_array(call, call.value(1, "v") if searches else call.first)
    edges = as_array(call, call.first if searches else call.value(1, "bins", "boundaries"))
    made = plain(call, values, dtype="int64", backend=backend_of(call), codings=frozenset())
    made.trail.note = "put into bins here"
    return Labels(**made.common(), form=Form.INDEX, low=0, high=integer(edges.shape.rows))


@operation("log", "exp")
def log_or_exp(call: Call) -> Value:
    array = as_array(call, call.first)
    after: Activation = "log_softmax" if call.short_name == "log" else "softmax"
    before = "softmax" if after == "log_softmax" else "log_softmax"
    if isinstance(array, Scores) and array.activation == before:
        return replace(array, trail=call.step(call.short_name, array), activation=after, activator=None, before=None)
    if call.short_name == "exp":
        return plain(call, array, dtype="float", trail=call.step(formulas.EXPONENTIAL, array))
    return formulas.logarithm(call, plain(call, array, dtype="float"))


@operation("abs", "sqrt", "square", "log1p", "nan_to_num", "pow", "sin", "cos")
def element_wise(call: Call) -> Value:
    array = as_array(call, call.first)
    call.ignore("nan", "posinf", "neginf")
    exponent = call.arg(1, "exponent", "y") if call.short_name == "pow" else None
    made = _with_others(call, array, _known([as_array(call, exponent.value)]) if exponent else [])
    is_square = call.short_name == "square" or (exponent is not None and integer(exponent.value) == 2)
    return formulas.squared(call, made) if is_square else made
