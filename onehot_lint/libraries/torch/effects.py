"""What each layer of `torch.nn` does to the shape and the activation of its input."""

from __future__ import annotations

from onehot_lint.facts.arrays import OWN_WIDTH, SAMPLES_SECOND, Activation, Activator, Head, Scores
from onehot_lint.facts.modules import HeadApplied
from onehot_lint.facts.shapes import MATRIX, UNKNOWN_SHAPE, Shape, of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import activations
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.layers import normalised
from onehot_lint.libraries.arrays.modules import is_evaluating
from onehot_lint.libraries.arrays.shaping import reshaped
from onehot_lint.libraries.arrays.support import passed, plain
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.torch import spatial
from onehot_lint.libraries.torch.layers import EFFECTS, Run
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import tuple_of
from onehot_lint.values.scalars import flag, integer
from onehot_lint.values.trail import Step

_EMBEDDED = "embedded here"
_ACTIVATIONS: dict[str, Activation] = {
    "Softmax": "softmax",
    "Softmax2d": "softmax",
    "LogSoftmax": "log_softmax",
    "Sigmoid": "sigmoid",
    "ReLU": "relu",
    "Tanh": "tanh",
}


def _head(run: Run, shape: Shape, width: Arg | None, class_axis: int) -> Scores:
    call, array = run.call, run.array
    scores = Scores(
        Step(run.made.site, "", (array.trail,)),
        shape,
        "float32" if array.dtype != "float64" and not run.made.partial and not run.made.has("dtype") else None,
        "torch",
        array.many,
        array.batch,
        activation="linear",
        class_axis=class_axis,
        head=width and Head(run.made.site, width),
        evaluating=is_evaluating(call),
    )
    call.emit(HeadApplied(run.place, scores, listed=run.place is not call.site))
    return scores


@EFFECTS.of("(Lazy)?Linear|Bilinear")
def _linear(run: Run) -> Value:
    position = ("LazyLinear", "Linear", "Bilinear").index(run.made.short_name)
    run.made.parameters("out_features bias device dtype", position)
    width = None if run.resized else run.made.arg(None, "out_features")
    return _head(run, run.array.shape.with_last(width and width.value), width, -1)


@EFFECTS.of("(Lazy)?Conv(Transpose)?[123]d")
def _convolution(run: Run) -> Value:
    name = run.made.short_name
    width, axes = None if run.resized else run.made.arg(int(not name.startswith("Lazy")), "out_channels"), int(name[-2])
    sample = Shape((width and width.value, *[None] * axes))
    return _head(run, sample if run.array.rank == sample.rank else sample.stacked(), width, -axes - 1)


@EFFECTS.of("|".join(_ACTIVATIONS) + r"|LeakyReLU|[PR]ReLU|ReLU6|[CSG]?ELU|SiLU|Mish|Softplus|Hard\w+|LogSigmoid")
def _activation(run: Run) -> Value:
    name = run.made.short_name
    written = run.made.given(0, "dim") if name.endswith("Softmax") else None
    if written is None and run.made.partial and name.endswith("Softmax"):
        written = Arg(run.made.unknown("an axis that is out of view"))
    axis = integer(written.value) if written else -3 if name == "Softmax2d" else activations.implicit_axis(run.array)
    activator = Activator(run.made.site, "layer", None, written, run.place, run.operand)
    return activations.activate(run.call, run.array, _ACTIVATIONS.get(name), activator, axis)


@EFFECTS.of(r"(Alpha)?Dropout(\dd)?|Identity")
def _unchanged(run: Run) -> Value:
    return passed(run.call, run.array)


@EFFECTS.of(r"(Lazy|Sync)?(Batch|Instance|Layer|Group|RMS)Norm(\dd)?")
def _normalisation(run: Run) -> Value:
    made = normalised(run.call, run.made, run.array)
    if not run.made.short_name.startswith("Lazy"):
        made.trail.note = OWN_WIDTH
    return made


@EFFECTS.of("(Adaptive)?(Max|Avg)Pool[123]d")
def _pooling(run: Run) -> Value:
    name = run.made.short_name
    size = run.made.first if name.startswith("Adaptive") else None
    if "Max" in name and flag(run.made.option(1 if size else 4, "return_indices", False)) is not False:
        return run.call.unknown("pooling that returns its indices")
    return spatial.resampled(run.call, run.array, int(name[-2]), size, averages="Avg" in name)


@EFFECTS.of(r"Upsample|Upsampling\w+")
def _upsampling(run: Run) -> Value:
    return spatial.interpolated(run.call, run.array)


@EFFECTS.of("Flatten")
def _flatten(run: Run) -> Value:
    array, made = run.array, run.made
    if integer(made.option(0, "start_dim", 1)) != 1 or integer(made.option(1, "end_dim", -1)) != -1:
        return reshaped(run.call, array, UNKNOWN_SHAPE, None)
    if array.rank == 2:
        return passed(run.call, array)
    if array.rank and array.rank > 2 and all(integer(size) == 1 for size in array.shape.dims[2:]):
        over_channels = isinstance(array, Scores) and array.class_axis == 1 - array.rank
        return reshaped(run.call, array, Shape(array.shape.dims[:2]), -1 if over_channels else None)
    return reshaped(run.call, array, MATRIX, None)


@EFFECTS.of("Embedding")
def _embedding(run: Run) -> Value:
    shape = run.array.shape.appended(run.made.value(1, "embedding_dim"))
    return plain(run.call, run.array, shape=shape, trail=run.call.step(_EMBEDDED, run.array))


@EFFECTS.of("EmbeddingBag")
def _embedding_bag(run: Run) -> Value:
    return plain(run.call, run.array, shape=MATRIX)


@EFFECTS.of("LSTM|GRU|RNN")
def _recurrent(run: Run) -> Value:
    """A matrix is read as one sequence, so the output has the rank of the input: 2 or 3."""
    call, array = run.call, run.array
    tokens = array.rank is None and any(step.note == _EMBEDDED for step in array.trail.origins())
    batched = len(array.shape.dims) == 3 or (tokens and array.many and flag(run.made.value(4, "batch_first")))
    shape = of_rank(3) if batched else MATRIX if array.rank == 2 else Shape(MATRIX.dims, open=True)
    steps = plain(call, array, shape=array.shape.with_last(None) if array.rank == 3 else shape)
    state = plain(call, array, shape=shape, many=False, trail=call.step(SAMPLES_SECOND, array))
    if not array.many and flag(run.made.option(4, "batch_first", False)) is False:
        steps.trail.note = SAMPLES_SECOND
    return tuple_of(call.site, steps, tuple_of(call.site, state, state) if run.made.short_name == "LSTM" else state)


@EFFECTS.of("Transformer(En|De)coder(Layer)?")
def _transformer(run: Run) -> Value:
    return plain(run.call, run.array)


@EFFECTS.of("MultiheadAttention")
def _attention(run: Run) -> Value:
    return tuple_of(run.call.site, plain(run.call, run.array), run.call.unknown("attention weights"))


@library.function("dropout", "dropout1d", "dropout2d", "dropout3d", within=("torch.nn.functional",))
def dropout(call: Call) -> Value:
    call.ignore_others()
    return passed(call, as_array(call, call.value(0, "input")))
