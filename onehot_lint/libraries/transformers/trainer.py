"""`Trainer`, which collates the data, runs the model on it, and hands the predictions to `compute_metrics`."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form
from onehot_lint.facts.modules import Backpropagated
from onehot_lint.flow import escapes
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import sample_at
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.launchers import may_mix_precision
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.transformers.collators import for_trainer
from onehot_lint.libraries.transformers.outputs import Output
from onehot_lint.values.base import Arg, Unknown, Value, alternatives, current, join_all
from onehot_lint.values.containers import Dict, Items, Seq, stream_of, tuple_of, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, is_none, present, text
from onehot_lint.values.trail import OUT_OF_VIEW

TRAINER, ARGUMENTS, PREDICTION = "transformers.trainer", "transformers.arguments", "transformers.prediction"
PARAMETERS = "model args data_collator train_dataset eval_dataset processing_class model_init"
_KEPT = (*PARAMETERS.split(), "compute_loss_func", "compute_metrics", "preprocess_logits_for_metrics")
_OF_PREDICTIONS = ("prediction_step", "evaluation_loop", "prediction_loop")
_OF_BATCHES = ("_prepare_inputs", "_prepare_input", "_get_collator_with_removed_columns", "get_batch_samples")
_OTHER_OUTPUTS = ("label_names", "include_for_metrics", "include_inputs_for_metrics", "batch_eval_metrics")

library.base_kinds["transformers.Trainer"] = (TRAINER,)


@library.function("transformers.TrainingArguments")
def arguments(call: Call) -> Value:
    call.ignore_others()
    if call.partial or call.has("fp16", "bf16"):
        may_mix_precision(call)
    return Instance(call.site, (ARGUMENTS,), {name: arg.value for name, arg in call.keywords.items()})


@library.function("transformers.Trainer")
def trainer(call: Call) -> Value:
    made = Instance(call.site, (TRAINER,))
    _keep(call, made, 0)
    return made


@library.method(TRAINER, "__init__")
def initialise(call: Call) -> None:
    _keep(call, call.instance, 1)


def _keep(call: Call, made: Instance, start: int) -> None:
    call.parameters(PARAMETERS, start)
    for name in _KEPT:
        value = call.option(None, name, None, *(["tokenizer"] if name == "processing_class" else []))
        call.write(made, name, value)
        call.passing(value)
    # A function that it holds is run by its methods, and callbacks only watch.
    call.ignore(*_KEPT, "tokenizer")
    call.ignore_others()


@library.method(TRAINER, "__setattr__")
@library.method(ARGUMENTS, "__setattr__")
def set_option(call: Call) -> Value | None:
    return Const(None) if text(call.value(1)) else None


def _held(call: Call, name: str) -> Value | None:
    value = call.read(call.instance, name) or call.unknown("a trainer that is not set up in view")
    return None if is_none(value) else current(present(value))


def _option(call: Call, *names: str) -> Value | None:
    """One of the training arguments, if it is seen to be given."""
    args = _held(call, "args")
    return next((args.fields[name] for name in names if isinstance(args, Instance) and name in args.fields), None)


def _model(call: Call) -> Value:
    if maker := _held(call, "model_init"):
        call.write(call.instance, "model", call.invoke(maker))
    return _held(call, "model") or call.unknown()


def _batch(call: Call, data: Value | None, loader: str) -> Value:
    owner = call.instance
    if any(map(owner.defines, _OF_BATCHES)):
        return call.unknown("a trainer that makes its batches in its own way")
    if owner.defines(loader):
        given = [] if loader == "get_train_dataloader" else [data or call.unknown()]
        return call.element(call.invoke(call.member(owner, loader), *given))
    sample = join_all(sample_at(call, each) for each in alternatives(data or call.unknown())) or call.unknown()
    collator = _held(call, "data_collator") or for_trainer(call, _held(call, "processing_class"))
    return call.invoke(collator, stream_of(call.site, sample, "list"))


@library.method(TRAINER, "train")
def train(call: Call) -> None:
    call.ignore_others()
    owner, model = call.instance, _model(call)
    with call.flow.repeatedly():
        batch = _batch(call, _held(call, "train_dataset"), "get_train_dataloader")
        step = "training_step" if owner.defines("training_step") else "compute_loss"
        call.emit(Backpropagated(call.site, call.invoke(call.member(owner, step), model, batch)))
    strategy, data = _option(call, "eval_strategy", "evaluation_strategy"), _held(call, "eval_dataset")
    args = _held(call, "args")
    # Whoever gives a trainer its own metrics, and arguments that are out of view, means them to be computed.
    is_meant = args is not None and ARGUMENTS not in args.kinds and _held(call, "compute_metrics") is not None
    if data and (is_meant or (strategy and text(strategy) != "no")):
        _evaluate(call, data, "get_eval_dataloader")


@library.method(TRAINER, "training_step")
def training_step(call: Call) -> Value:
    call.ignore_others()
    return call.invoke(call.member(call.instance, "compute_loss"), call.value(1, "model"), call.value(2, "inputs"))


@library.method(TRAINER, "compute_loss")
def compute_loss(call: Call) -> Value | None:
    call.parameters("model inputs return_outputs num_items_in_batch", 1)
    call.ignore_others()
    model, batch, own = call.value(None, "model"), call.value(None, "inputs"), _held(call, "compute_loss_func")
    inputs = {str(name): arg for name, arg in batch.entries.items()} if isinstance(batch, Dict) else {}
    smoothing = _option(call, "label_smoothing_factor")
    takes_over = own is not None or (smoothing is not None and flag(smoothing) is not False)
    labels = inputs.pop("labels", None) if takes_over else None
    is_hidden = not (isinstance(batch, Dict) and batch.complete)
    # A dict that is spread into a call is no reader of its values.
    call.passing(batch)
    outputs = call.flow.invoke(model, call.site, [], inputs, is_hidden)
    if own:
        loss = call.flow.invoke(own, call.site, [Arg(outputs), Arg((labels or Arg(call.unknown())).value)], {}, True)
    elif takes_over or not isinstance(outputs, Output):
        escapes.use(tuple_of(call.site, outputs, *([labels.value] if labels else [])), call.site, OUT_OF_VIEW)
        loss = call.unknown("a loss that is not followed")
    else:
        loss = outputs.fields["loss"]
    with_outputs = flag(call.option(None, "return_outputs", False))
    return None if with_outputs is None else tuple_of(call.site, loss, outputs) if with_outputs else loss


@library.method(TRAINER, "evaluate", "predict")
def evaluate(call: Call) -> Value | None:
    call.ignore_others()
    given = call.given(1, "eval_dataset", "test_dataset")
    data = given.value if given else _held(call, "eval_dataset")
    if call.name == "evaluate":
        _evaluate(call, data, "get_eval_dataloader")
        return None
    return _prediction(call, *_evaluate(call, data, "get_test_dataloader"), call.unknown("the metrics"))


def _evaluate(call: Call, data: Value | None, loader: str) -> tuple[Value, Value]:
    """The predictions and the labels of all the batches."""
    owner, model = call.instance, _held(call, "model") or call.unknown()
    predictions: Value
    labels: Value
    predictions = labels = unknown = call.unknown("predictions that are gathered in another way")
    if not any(map(owner.defines, _OF_PREDICTIONS)):
        data = join_all(map(current, data.parts())) if isinstance(data, Dict) else data
        with call.flow.repeatedly():
            logits, truth = _step(call, model, _batch(call, data, loader))
        if _option(call, *_OTHER_OUTPUTS) is None:
            predictions, labels = _gathered(call, logits) or unknown, _gathered(call, truth) or unknown
    if scorer := _held(call, "compute_metrics"):
        call.invoke(scorer, _prediction(call, predictions, labels))
    return predictions, labels


def _step(call: Call, model: Value, batch: Value) -> tuple[Value | None, Value | None]:
    given = batch.entries.get("labels") if isinstance(batch, Dict) else None
    labels, method = given and given.value, call.member(call.instance, "compute_loss")
    result = call.flow.invoke(method, call.site, [Arg(model), Arg(batch)], {"return_outputs": Arg(Const(True))})
    outputs = (unpacked(result) or [result])[-1]
    logits = outputs.fields["logits"] if isinstance(outputs, Output) and outputs.is_whole else None
    if logits is None:
        escapes.use(outputs, call.site, OUT_OF_VIEW)
    if prepare := _held(call, "preprocess_logits_for_metrics"):
        logits = call.invoke(prepare, logits or call.unknown(), labels or call.unknown())
    return logits, labels


def _gathered(call: Call, value: Value | None) -> Array | None:
    if value is None or getattr(value, "form", None) is Form.TEXT or not isinstance(value, Array | Unknown):
        return None
    return passed(call, as_array(call, value), backend="numpy", many=True, batch=False)


def _prediction(call: Call, *values: Value) -> Seq:
    made = Seq("tuple", call.site, Items(values))
    made.kinds = (PREDICTION, *made.kinds)
    return made


@library.attribute(PREDICTION, "predictions", "label_ids")
def part(call: Call) -> Value | None:
    parts = unpacked(call.first)
    return parts[call.name == "label_ids"] if parts else None
