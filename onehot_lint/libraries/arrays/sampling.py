"""Random arrays."""

from __future__ import annotations

from onehot_lint.facts.arrays import NOISE, SUBSET, Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call, H, Register
from onehot_lint.libraries.arrays.conversion import as_array, as_labels
from onehot_lint.libraries.arrays.creation import default_float, dtype_given, has_many, ids_between, is_count, shape_of
from onehot_lint.libraries.arrays.memory import change
from onehot_lint.libraries.arrays.stored import keep_columns, kept_columns
from onehot_lint.libraries.arrays.support import backend_of, in_new_order, passed, settled
from onehot_lint.libraries.python.containers import reorder
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import ITEMS, Items, Seq, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, Scalar, flag, integer

GENERATOR = "numpy.generator"


@library.function("default_rng", "RandomState", within=("numpy.random",))
def generator(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (GENERATOR,))


def sampler(*names: str) -> Register:
    """`np.random.f(...)`, and the same method of a generator."""

    def register(handler: H, /) -> H:
        def on_generator(call: Call) -> Value | None:
            return handler(call.derived(call.args[1:]))

        library.method(GENERATOR, *names)(on_generator)
        return library.function(*names, within=("numpy.random",))(handler)

    return register


@sampler("randint", "integers")
def random_integers(call: Call) -> Value:
    call.parameters("low high size dtype endpoint")
    low, high, size = call.given(0, "low"), call.given(1, "high"), call.given(2, "size")
    start, stop = (low.value if low else None, high.value) if high else (None, call.value(0, "low"))
    closed = flag(call.option(None, "endpoint", False))
    if closed is None:
        return call.unknown()
    made = replace(
        ids_between(call, start, stop, shape_of(size.value) if size else Shape(), closed), mixed=True, independent=True
    )
    if size is None:
        return Scalar(int, made.low, made.high, None, True, made.classes if made.low == 0 else None, made.trail)
    return _drawn(replace(made, many=integer(made.shape.rows) != 1))


def _drawn(labels: Labels) -> Labels:
    return replace(labels, several=labels.width) if labels.form is Form.FLAGS else labels


@library.function("torch.randint")
def torch_integers(call: Call) -> Value | None:
    size = call.arg(None, "size") or (call.args[-1] if call.args else None)
    listed = (*call.rest(), call.arg(None, "low"), call.arg(None, "high"))
    bounds = [arg.value for arg in listed if arg and arg is not size]
    if size is None or not bounds:
        return None
    made = ids_between(call, bounds[0] if len(bounds) > 1 else None, bounds[-1], shape_of(size.value))
    return _drawn(replace(made, mixed=True, independent=True, many=integer(made.shape.rows) != 1))


@library.function("tensorflow.random.uniform", "keras.randint")
def tensor_uniform(call: Call) -> Value:
    shape, low, high = shape_of(call.value(0, "shape")), call.given(1, "minval"), call.given(2, "maxval")
    dtype = dtype_given(call, 3, "int32" if call.short_name == "randint" else "float32")
    if high is None or not (dtype or "").startswith("int"):
        return _noise(call, shape) if dtype else Array(call.step(""), shape, backend="tensorflow")
    made = ids_between(call, low and low.value, high.value, shape)
    return replace(made, dtype=dtype, mixed=True, independent=True, many=bool(shape.dims) and integer(shape.rows) != 1)


@sampler("choice")
def choice(call: Call) -> Value:
    size, pool = call.given(1, "size"), call.value(0, "a")
    call.ignore(2, "replace", "shuffle")
    shape = shape_of(size.value) if size else Shape()
    if is_count(pool):
        made = ids_between(call, None, pool, shape)
    else:
        source = as_labels(call, pool)
        made = passed(call, source, shape=shape if source.rank == 1 else UNKNOWN_SHAPE, complete=False)
        made.trail.note, made.trail.reorders = SUBSET, True
    chances = unpacked(call.value(3, "p")) or ()
    leaves_some_out = any(isinstance(chance, Const) and not chance.value for chance in chances)
    made = replace(made, exact=made.exact and not leaves_some_out, mixed=True, independent=True)
    return settled(replace(made, backend="numpy", many=size is not None))


@sampler("shuffle")
@library.function("random.shuffle")
def shuffle(call: Call) -> None:
    if isinstance(array := call.first, Array):
        made = in_new_order(passed(call, array), mixed=True)
        columns = kept_columns(array) if call.name != "random.shuffle" else ()
        change(call, array, made)
        if columns:
            keep_columns(made, columns, array.dtype)
    elif isinstance(array, Seq):
        reorder(call, array)
        position = array.peek().rest
        if isinstance(position, Scalar) and position.below and position.high is None:
            drawn = replace(as_labels(call, position), mixed=True)
            call.flow.heap.write(array, ITEMS, Items(rest=drawn, length=array.peek().size))


@sampler("permutation")
@library.function("torch.randperm")
def permutation(call: Call) -> Value:
    if is_count(call.first) or call.short_name == "randperm":
        return replace(ids_between(call, None, call.first, Shape((call.first,))), complete=True, mixed=True, many=True)
    return in_new_order(passed(call, as_array(call, call.first), backend="numpy"), mixed=True)


@sampler("rand", "randn")
@library.function("torch.rand", "torch.randn")
def noise(call: Call) -> Value | None:
    sizes = [arg.value for arg in (*call.rest(), call.arg(None, "size")) if arg]
    call.allow_hidden()
    return _noise(call, UNKNOWN_SHAPE if call.partial else shape_of(*sizes)) if sizes else None


@sampler("random", "random_sample", "standard_normal", "uniform", "normal")
def sized_noise(call: Call) -> Value | None:
    is_scaled = call.short_name in ("uniform", "normal")
    size = call.given(2 if is_scaled else 0, "size")
    call.ignore("low", "high", "loc", "scale", *((0, 1) if is_scaled else ()))
    return size and _noise(call, shape_of(size.value))


@library.function("tensorflow.random.normal")
def tensor_noise(call: Call) -> Value:
    call.parameters("shape mean stddev dtype")
    call.ignore("mean", "stddev")
    return _noise(call, shape_of(call.value(0, "shape")))


def _noise(call: Call, shape: Shape) -> Array:
    made = Array(call.step(NOISE), shape, default_float(call), backend_of(call, "numpy"), has_many(shape))
    return Labels(**made.common(), form=Form.FRACTIONAL, exact=True) if shape.is_column else made


@sampler("binomial")
def binomial(call: Call) -> Value | None:
    size = call.given(2, "size")
    call.ignore(1, "p")
    return size and replace(
        ids_between(call, None, call.value(0, "n"), shape_of(size.value), closed=True), mixed=True, independent=True
    )
