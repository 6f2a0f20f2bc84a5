"""Sequential, functional, subclassed and loaded models."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.events import EstimatorUsed, ScoresMade
from onehot_lint.flow.escapes import FORGET, REWIRE
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.objects import overrides
from onehot_lint.libraries.arrays.parts import one_part, rewire, some_part
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.keras.layers import Layer, apply, as_declared
from onehot_lint.libraries.keras.spelling import api_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, replace
from onehot_lint.values.containers import Dict, Items, Seq
from onehot_lint.values.objects import External, Function, Instance
from onehot_lint.values.scalars import Const, integer, is_none, text

MODEL, SEQUENTIAL, CUSTOM_LAYER = "keras.model", "keras.sequential", "keras.custom layer"
LAYERS, OUTPUTS, COMPILED, BUILT = "<layers>", "<outputs>", "<compiled>", "<built>"
API, GUESSED = "<api>", "<guessed>"

library.base_kinds |= {
    "keras.Model": (MODEL,),
    "keras.Sequential": (SEQUENTIAL, MODEL),
    "keras.layers.Layer": (CUSTOM_LAYER,),
    "keras.Layer": (CUSTOM_LAYER,),
}


def new_model(call: Call, *kinds: str, **fields: Value) -> Instance:
    return Instance(call.site, (*kinds, MODEL), {API: Const(api_of(call.path)), **fields})


def api(model: Instance) -> str:
    bases = [base.path for base in model.cls.lineage if isinstance(base, External)] if model.cls else []
    return text(model.fields.get(API)) or api_of(bases[0] if bases else "")


@library.function("keras.Sequential")
def sequential(call: Call) -> Value:
    call.ignore(1, 2, "trainable")
    given = call.given(0, "layers")
    return new_model(call, SEQUENTIAL, **{LAYERS: call.items(given.value) if given else Items()})


@library.method(SEQUENTIAL, "__init__")
def initialise_sequential(call: Call) -> None:
    call.ignore(2, 3, "trainable")
    given = call.given(1, "layers")
    call.write(call.instance, LAYERS, call.items(given.value) if given else Items())


def _layers(call: Call, model: Instance) -> Items:
    layers = call.read(model, LAYERS)
    return layers if isinstance(layers, Items) else Items(rest=layers or call.unknown())


@library.method(MODEL, "add")
def add(call: Call) -> None:
    call.ignore(2, "rebuild")
    call.write(call.instance, LAYERS, _layers(call, call.instance).plus(Items([call.value(1, "layer")])))


@library.method(MODEL, "pop")
def pop(call: Call) -> None:
    call.ignore_others()
    layers = _layers(call, call.instance)
    call.write(call.instance, LAYERS, Items(layers.tail[:-1], layers.rest))


@library.function("keras.Model")
def functional(call: Call) -> Value:
    call.ignore_others()
    return new_model(call, **{OUTPUTS: call.value(1, "outputs", "output")})


@library.method(MODEL, "__init__")
def initialise(call: Call) -> None:
    call.ignore_others()
    if outputs := call.given(2, "outputs"):
        call.write(call.instance, OUTPUTS, outputs.value)


@library.function("keras.multi_gpu_model", "keras.clone_model")
def cloned(call: Call) -> Value:
    call.ignore_others()
    original = call.value(0, "model")
    is_alike = all(is_none(call.option(*each, None)) for each in ((2, "clone_function"), (3, "call_function")))
    known = isinstance(original, Instance) and (is_alike or call.short_name == "multi_gpu_model")
    return new_model(call, **{OUTPUTS: call.invoke(original, call.unknown()) if known else call.unknown()})


def _run_call(call: Call, model: Instance, args: list[Arg], keywords: dict[str, Arg]) -> Value:
    """Run the user's own `call`, and the first time its `build`."""
    if model.defines("build") and BUILT not in model.fields:
        call.write(model, BUILT, Const(True))
        call.invoke(call.member(model, "build"), call.unknown())
    method = model.cls and model.cls.find("call")
    if isinstance(method, Function) and "training" in method.defaults and len(args) == 1:
        # Keras fills this in, whatever its default is.
        mode = Const(False) if call.name.startswith("predict") else call.unknown("the training mode")
        keywords = {"training": Arg(mode)} | keywords
    has_more = call.name == "__call__" and call.partial
    return call.flow.invoke(call.member(model, "call"), call.site, args, keywords, has_more)


def outputs(call: Call, model: Instance, inputs: Value) -> Value:
    if model.defines("__call__") and call.name != "__call__":
        return call.invoke(model, inputs)
    if overrides(model, "call"):
        return _run_call(call, model, [Arg(inputs)], {})
    if LAYERS not in model.fields:
        return call.read(model, OUTPUTS) or call.unknown("a model whose layers are out of view")
    layers = _layers(call, model)
    value = inputs if layers.rest is None else Unknown(call.site, "layers that differ between branches or passes")
    if layers.rest is None and layers.tail and isinstance(layers.tail[0], Layer):
        value = as_declared(call, layers.tail[0], value)
    for layer in layers.tail:
        if isinstance(layer, Array):
            value = layer
        elif isinstance(layer, Layer):
            value = apply(call, layer, value)
        else:
            value = call.invoke(layer, value)
    return value


@library.method(MODEL, "__call__", "predict", "predict_generator", "predict_on_batch", "predict_proba")
@library.method(CUSTOM_LAYER, "__call__")
def predict(call: Call) -> Value:
    model, inputs = call.instance, call.value(1, "x", "inputs", "generator")
    call.ignore_others()
    if call.name == "__call__" and overrides(model, "call"):
        return _run_call(call, model, call.rest(1), call.named())
    is_feed = "feed" in inputs.kinds
    streamed = is_feed and not _takes_one_sample(call, inputs)
    batch = Array(inputs.trail, many=streamed) if is_feed else inputs
    if call.name != "__call__" and overrides(model, "predict_step"):
        call.invoke(call.member(model, "predict_step"), call.unknown("a batch in the form that Keras chooses"))
        return call.unknown("a model with its own predict_step")
    result = outputs(call, model, batch)
    return _predicted(call, result, inputs, streamed)


def _takes_one_sample(call: Call, feed: Value) -> bool:
    parts = (each for element in feed.parts() for each in (element, *element.parts()) if isinstance(each, Array))
    return integer(call.value(None, "steps")) == 1 and not any(each.many for each in parts)


def _predicted(call: Call, result: Value, inputs: Value, streamed: bool) -> Value:
    if isinstance(result, Seq) and (parts := result.exact):
        made = [_predicted(call, part, inputs, streamed) for part in parts]
        return made[0] if len(made) == 1 else Seq("list", call.site, Items(made))
    if isinstance(result, Dict):
        entries = {key: Arg(_predicted(call, arg.value, inputs, streamed)) for key, arg in result.entries.items()}
        return Dict(call.site, entries)
    if call.name == "__call__":
        return passed(call, result, many=getattr(inputs, "many", False)) if isinstance(result, Array) else result
    given = as_array(call, inputs) if not isinstance(inputs, Seq) else Array()
    order = getattr(inputs, "loader", None)
    if isinstance(result, Labels):
        # The model decodes its own scores.
        many = streamed or given.many
        return passed(call, result, backend="numpy", many=many, order=order, predicted_by=call.instance)
    scores = result if isinstance(result, Scores) else Scores(result.trail)
    made_scores = replace(
        scores,
        trail=call.step("predicted here", scores),
        dtype="float32",
        backend="numpy",
        many=streamed or given.many,
        order=order,
        model=call.instance,
    )
    call.emit(ScoresMade(call.site, made_scores))
    call.emit(EstimatorUsed(call.site, "predict", "a Keras model", "other", call.instance, call.arg(1, "x"), given))
    return made_scores


@library.method(MODEL, "predict_classes")
def predict_classes(call: Call) -> Value:
    call.ignore_others()
    given = as_array(call, call.value(1, "x"))
    step = call.step("decoded here")
    return Labels(step, backend="numpy", many=given.many, form=Form.INDEX, predicted_by=call.instance)


@library.attribute(MODEL, "output", "outputs")
def output(call: Call) -> Value:
    result = outputs(call, call.instance, call.unknown())
    return result if call.name == "output" or isinstance(result, Seq) else Seq("list", call.site, Items([result]))


@library.attribute(MODEL, "layers")
def layers_of(call: Call) -> Value | None:
    """A copy, as in Keras. Only its end is kept, because an `Input` at the start may or may not be listed."""
    last = _layers(call, call.instance).tail[-1:] if LAYERS in call.instance.fields else ()
    return Seq("list", call.site, Items(last, rest=some_part(call))) if last else some_part(call)


library.method(MODEL, "get_layer")(one_part)


@library.method(MODEL, "__setattr__")
@library.method(CUSTOM_LAYER, "__setattr__")
def set_attribute(call: Call) -> Value:
    """Methods that are assigned are found as fields. Older versions let a program rewire a model by assignment."""
    name, is_subclass = text(call.value(1)), call.instance.cls is not None
    if name in (None, "compiled_loss", "_compile_loss") or (name == "loss" and not is_subclass):
        call.write(call.instance, COMPILED, call.unknown("a loss that is assigned to the model"))
    if name is None or (name in ("outputs", "layers", "_layers") and not is_subclass):
        forget_layers(call)
    return Const(None)


@library.method(MODEL, REWIRE)
@library.method(CUSTOM_LAYER, REWIRE)
def forget_layers(call: Call) -> None:
    model = call.instance
    rewire(call, model)
    for key in model.fields.keys() & {LAYERS, OUTPUTS}:
        call.write(model, str(key), call.unknown("a layer that was changed after it was made"))


@library.method(MODEL, FORGET, "compile_from_config")
def forget(call: Call) -> None:
    call.ignore_others()
    model = call.instance
    call.write(model, COMPILED, call.unknown(call.name))
    if LAYERS in model.fields:
        call.write(model, LAYERS, Items(rest=call.unknown(call.name)))
