"""`jit`, `grad`, `vmap` and the like: functions that take a function and give another."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from onehot_lint.facts.arrays import Array, Labels, Scores
from onehot_lint.facts.modules import Backpropagated, Traced
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.indexing import element
from onehot_lint.libraries.arrays.support import passed, settled
from onehot_lint.libraries.arrays.trees import each_array_in, each_leaf, hand_over, only_moves
from onehot_lint.libraries.jax.arrays import on_device
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, replace
from onehot_lint.values.containers import tuple_of, unpacked
from onehot_lint.values.objects import Partial
from onehot_lint.values.scalars import Const, flag, integer, is_none

_TRANSFORMED = "jax.transformed"
_UNMODELLED = ("jacfwd", "jacrev", "jacobian", "hessian", "shard_map", "vjp", "linearize")
_AXES = ("in_axes", "out_axes")
_MOVED_AXIS = "an array that is mapped over an axis other than its first"

Run = Callable[[Call, "Transformed"], Value]


class Transformed(Value):
    kinds = (_TRANSFORMED,)
    has_identity = True

    def __init__(self, function: Value, made: Call, run: Run) -> None:
        self.function, self.made, self.run, self.trail = function, made, run, made.step("")

    def parts(self) -> Iterable[Value]:
        return (self.function,)

    def signature(self) -> Hashable:
        return self.made.site.place, self.function.signature()


def _transform(*names: str) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        library.transforms.update(f"jax.{name}" for name in names)

        @library.function(*names, within=("jax",))
        def make(call: Call) -> Value:
            function = call.arg(0, "fun", "f")
            only_moves(call)
            if function is None:
                # As a decorator with options.
                return Partial(library.external(call.path), [], call.keywords)
            return Transformed(function.value, call, run)

        return run

    return register


@library.method(_TRANSFORMED, "__call__")
def called(call: Call) -> Value:
    transformed = call.first
    assert isinstance(transformed, Transformed)
    return transformed.run(call, transformed)


@library.function(*_UNMODELLED, within=("jax",))
def unmodelled(call: Call) -> None:
    """As a decorator, one of these must not pass for the function that it is given."""


library.transforms.update(f"jax.{name}" for name in _UNMODELLED)


def _traced(call: Call, tree: Value) -> Value:
    """NumPy's arrays become JAX's, which decides how a fix inside the function is spelt."""
    return each_array_in(
        call, tree, lambda array: on_device(passed(call, array)) if array.backend not in ("jax", "python") else array
    )


@_transform("jit", "checkpoint", "remat")
def _compiled(call: Call, jitted: Transformed) -> Value:
    made = jitted.made
    has_static = made.partial or "filter" in made.path or any(name.startswith("static") for name in made.keywords)

    def traced(arg: Arg) -> Arg:
        if integer(arg.value) is not None and not has_static:
            # A fix must not take its name for a width.
            return Arg(Unknown(call.site, "a number that is traced", (arg.value.trail,), passes=True), arg.site)
        return Arg(_traced(call, arg.value), arg.site)

    args, keywords = list(map(traced, call.rest(1))), {name: traced(arg) for name, arg in call.named().items()}
    arrays: list[Value] = [arg.value for arg in (*args, *keywords.values()) if isinstance(arg.value, Array)]
    call.emit(Traced(call.site, arrays, "jit"))
    return hand_over(call, jitted.function, args, keywords)


@_transform("grad", "value_and_grad")
def _differentiated(call: Call, derivative: Transformed) -> Value:
    made, gradients = derivative.made, call.unknown("gradients")
    result = hand_over(call, derivative.function, call.rest(1), call.named())
    has_aux, pair = flag(made.option(2, "has_aux", False)), unpacked(result) or ()
    call.emit(Backpropagated(call.site, pair[0] if pair else result))
    if made.short_name == "value_and_grad":
        return tuple_of(call.site, result, gradients)
    return tuple_of(call.site, gradients, pair[1]) if has_aux and len(pair) == 2 else gradients


class _Batch:
    """Takes the first axis off arguments, and puts it back on results."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._mapped: list[Array] = []

    def sample(self, tree: Value, axes: Value) -> Value:
        call, parts, each_axis = self._call, unpacked(tree), unpacked(axes)
        if is_none(axes):
            return _traced(call, tree)
        if parts and each_axis and len(parts) == len(each_axis):
            return tuple_of(call.site, *map(self.sample, parts, each_axis))
        return each_leaf(call, tree, self._first if integer(axes) == 0 else self._lost)

    def _first(self, leaf: Value) -> Value:
        if isinstance(leaf, Array):
            self._mapped.append(leaf)
            return on_device(element(self._call, leaf))
        # What is learnt of a sample from its use says nothing of the shape of the whole.
        return self._lost(leaf, "") if isinstance(leaf, Unknown) else leaf

    def _lost(self, leaf: Value, why: str = _MOVED_AXIS) -> Value:
        return Unknown(self._call.site, why, (leaf.trail,), passes=True) if isinstance(leaf, Array | Unknown) else leaf

    def stacked(self, tree: Value, axes: Value) -> Value:
        parts, each_axis = unpacked(tree), unpacked(axes)
        if parts and each_axis and len(parts) == len(each_axis):
            return tuple_of(self._call.site, *map(self.stacked, parts, each_axis))
        return each_leaf(self._call, tree, self._stacked if integer(axes) == 0 else self._lost)

    def _stacked(self, leaf: Value) -> Value:
        if not isinstance(leaf, Array):
            return leaf if leaf.has_identity else Unknown(self._call.site, "", (leaf.trail,), passes=True)
        like = next(iter(self._mapped), Array())
        shape = leaf.shape.stacked(like.shape.rows)
        made = passed(self._call, leaf, shape=shape, many=like.many, batch=like.batch, backend="jax")
        if isinstance(made, Scores) and made.axis is not None and made.axis >= 0:
            # The axis of its softmax was counted in one sample.
            return replace(made, axis=None, before=made.before if made.before and made.before.rank else None)
        return settled(made) if isinstance(made, Labels) and shape.rank else made


@_transform("vmap", "pmap")
def _mapped(call: Call, mapped: Transformed) -> Value:
    made, batch, args = mapped.made, _Batch(call), call.rest(1)
    by_position = made.short_name == "vmap"
    in_axes, out_axes = (made.option(at if by_position else None, name, 0) for at, name in enumerate(_AXES, 1))
    axes = unpacked(in_axes) or [in_axes] * len(args)
    if len(axes) != len(args):
        axes = [call.unknown()] * len(args)
    samples = [Arg(batch.sample(arg.value, axis)) for arg, axis in zip(args, axes, strict=True)]
    keywords = {name: Arg(batch.sample(arg.value, Const(0))) for name, arg in call.named().items()}
    return batch.stacked(hand_over(call, mapped.function, samples, keywords), out_axes)


@library.function("jax.lax.scan")
def scan(call: Call) -> Value:
    step, start, batch = call.value(0, "f"), call.value(1, "init"), _Batch(call)
    call.ignore(3, "length", "unroll", "reverse")
    carry = each_leaf(call, start, lambda leaf: leaf if leaf.has_identity else call.unknown("the state of a scan"))
    item = batch.sample(call.option(2, "xs", None), Const(0))
    with call.flow.repeatedly():
        pair = unpacked(call.invoke(step, carry, item)) or ()
    if len(pair) != 2:
        return call.unknown("the results of a scan")
    return tuple_of(call.site, pair[0], batch.stacked(pair[1], Const(0)))
