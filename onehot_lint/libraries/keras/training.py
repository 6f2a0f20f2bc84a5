"""`compile`, and the calls that bring labels to a compiled loss."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.events import EstimatorUsed, LossApplied, Role
from onehot_lint.facts.feeds import is_stream
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.shapes import ONE, UNKNOWN_SHAPE
from onehot_lint.flow import calls
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import sample_at
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.objects import overrides
from onehot_lint.libraries.keras import callbacks
from onehot_lint.libraries.keras.losses import as_loss
from onehot_lint.libraries.keras.models import COMPILED, GUESSED, MODEL, OUTPUTS, api, outputs
from onehot_lint.libraries.keras.outputs import Output, labels_of, listed, metrics_of, share_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, alternatives, replace
from onehot_lint.values.containers import (
    OTHER_KEYS,
    OTHER_VALUES,
    Dict,
    Seq,
    tuple_of,
)
from onehot_lint.values.objects import External, Function, Instance, Partial
from onehot_lint.values.scalars import Const, integer, is_none, present, text
from onehot_lint.values.trail import Site

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("fit", "fit_generator", "train_on_batch"), "training"),
    **dict.fromkeys(("evaluate", "evaluate_generator", "test_on_batch"), "evaluation"),
}
PARAMETERS = {
    "fit": "x y batch_size epochs verbose callbacks validation_split validation_data shuffle class_weight",
    "fit_generator": "generator steps_per_epoch epochs verbose callbacks validation_data",
    "train_on_batch": "x y sample_weight class_weight",
    "evaluate": "x y batch_size verbose sample_weight steps callbacks",
    "evaluate_generator": "generator steps callbacks",
    "test_on_batch": "x y",
    "compile": "optimizer loss",
}
"""As far as Keras 2 and Keras 3 agree, and as far as the last that bears on labels."""
_STEPS: dict[Role, str] = {"training": "train_step", "validation": "test_step", "evaluation": "test_step"}


class Compilation(Value):
    has_identity = True

    def __init__(self, site: Site, loss: Arg, metrics: list[Arg]) -> None:
        self.site, self.loss, self.metrics = site, loss, metrics

    def merge(self, other: Value) -> Value | None:
        ours = as_loss(self.loss).signature()
        if all(
            isinstance(each, Compilation) and as_loss(each.loss).signature() == ours for each in alternatives(other)
        ):
            return None
        return Unknown(self.site, "branches that compile different losses")

    def signature(self) -> Hashable:
        return self.site.place


class _Batch(NamedTuple):
    inputs: Arg
    labels: Arg
    data: Arg | None = None
    """The argument that they came from."""
    beside: Arg | None = None
    """Labels that were passed beside a stream that has its own."""


@library.method(MODEL, "compile")
def compile_(call: Call) -> None:
    call.parameters(PARAMETERS["compile"], 1)
    call.ignore_others()
    loss = call.arg(None, "loss") or Arg(call.unknown("a compile() with no loss in view"))
    compilation = Compilation(call.site, loss, _metric_arguments(call))
    _withdraw(call, call.instance.fields.get(COMPILED))
    call.write(call.instance, COMPILED, compilation)
    nothing = Arg(call.unknown("no fit in view"))
    has_own_step = _has_own_step(call.instance, "training")
    produced = call.unknown("a model with its own training step") if has_own_step else _produced(call, nothing.value)
    _compute_loss(call, "compile", compilation, _Batch(nothing, nothing), produced)


def _withdraw(call: Call, replaced: Value | None) -> None:
    """A `compile` stands in for a fit out of view. Once another replaces it, there can be no such fit."""
    if isinstance(replaced, Compilation):
        call.flow.events[:] = [event for event in call.flow.events if not _stands_in(event, replaced)]


def _stands_in(event: object, compilation: Compilation) -> bool:
    outer = (event.within or event) if isinstance(event, LossApplied) else None
    return outer is not None and outer.role == "compile" and outer.compiled is compilation.site


def _metric_arguments(call: Call) -> list[Arg]:
    named = [arg for name in ("metrics", "weighted_metrics") if (arg := call.given(None, name))]
    if len(call.args) == 4 and not call.partial and _lists_names(call.args[3].value):
        # Keras 2 takes the metrics next after the loss. Keras 3 takes weights there, which are not strings.
        return [call.args[3], *named]
    has_unseen = call.partial or len(call.args) > 3
    return [*named, Arg(call.unknown())] if has_unseen else named


def _lists_names(value: Value) -> bool:
    return isinstance(value, Seq) and all(text(part) for part in value.parts())


@library.method("unknown", "compile")
def compile_unknown(call: Call) -> None:
    """Nothing else has a `compile` that takes a Keras loss."""
    loss = call.arg(2, "loss")
    parts = [*loss.value.parts(), loss.value] if loss else []
    if any(isinstance(as_loss(Arg(part)), Loss) for part in parts):
        model = Instance(call.first.trail.site, (MODEL,), {GUESSED: Const(True), OUTPUTS: Unknown(call.site)})
        model.fields[OUTPUTS].trail.parents = (call.first.trail,)
        call.revise(call.first, model)
        compile_(call.derived([Arg(model), *call.args[1:]]))


@library.method("unknown", *_ROLES)
def fit_unknown(call: Call) -> None:
    calls.opaque(call, "a call out of view")


@library.method(MODEL, *_ROLES)
def fit(call: Call) -> Value | None:
    call.parameters(PARAMETERS[call.name], 1)
    # The others say how long to train and how to weigh the samples.
    call.ignore_others()
    data = call.arg(None, "x", "generator") or Arg(call.unknown("arguments that are out of view"))
    labels = call.given(None, "y")
    if call.name.startswith("fit"):
        callbacks.before_fit(call, data.value)
    compiled = call.read(call.instance, COMPILED) or call.unknown("a model whose compile() is out of view")
    held_out = call.given(None, "validation_data")
    for compilation in alternatives(compiled):
        if not isinstance(compilation, Compilation):
            compilation = Compilation(call.site, Arg(compilation), [])
        _run(call, _ROLES[call.name], compilation, _batch(call, data, labels))
        if held_out is not None:
            _run(call, "validation", compilation, _batch(call, *_pair(held_out)))
    if not call.name.startswith("fit"):
        return None
    callbacks.after_fit(call)
    return _history(call)


def _history(call: Call) -> Instance:
    """As a dict, it shows which names of metrics the program looks up."""
    logs = Dict(call.site)
    logs.fields |= {OTHER_KEYS: call.unknown("a metric's name"), OTHER_VALUES: call.unknown("a metric's values")}
    return Instance(call.site, ("keras.history",), {"history": logs})


def _pair(held_out: Arg) -> tuple[Arg, Arg | None]:
    """`validation_data` as inputs and labels, or as a stream that holds both."""
    value = held_out.value
    parts = value.args if isinstance(value, Seq) and not is_stream(value) else None
    return (parts[0], parts[1]) if parts and len(parts) > 1 else (held_out, None)


def _batch(call: Call, data: Arg, labels: Arg | None) -> _Batch:
    source = present(data.value)
    if not all(map(is_stream, alternatives(source))):
        unseen = Unknown(data.site if data.written else call.site, "", (source.trail,))
        return _Batch(data, labels or Arg(unseen), data)
    element = sample_at(call, source) if _is_read_by_position(source) else call.element(source)
    parts = element.args if isinstance(element, Seq) else None
    if not parts or len(parts) < 2:
        parts = [Arg(Unknown(call.site, "", (element.trail,)))] * 2
    return _Batch(parts[0], parts[1], data, labels)


def _is_read_by_position(source: Value) -> bool:
    bases = source.cls.lineage if isinstance(source, Instance) and source.cls else ()
    return any(isinstance(base, External) and base.name in ("keras.Sequence", "keras.PyDataset") for base in bases)


def _has_own_step(model: Instance, role: Role) -> bool:
    step = _STEPS[role]
    return overrides(model, step) or overrides(model, f"make_{step.removesuffix('_step')}_function")


def _run(call: Call, role: Role, compilation: Compilation, batch: _Batch) -> None:
    model, inputs = call.instance, present(batch.inputs.value)
    features = None if isinstance(inputs, Seq) else as_array(call, inputs)
    method = "fit" if role == "training" else "score"
    call.emit(EstimatorUsed(call.site, method, "a Keras model", "other", model, batch.inputs, features))
    if not _has_own_step(model, role):
        _compute_loss(call, role, compilation, batch, _produced(call, inputs))
        return
    if overrides(model, _STEPS[role]):
        call.invoke(call.member(model, _STEPS[role]), tuple_of(call.site, inputs, _as_tensors(call, batch.labels)))


def _as_tensors(call: Call, labels: Arg) -> Value:
    value = present(labels.value)
    return value if isinstance(value, Seq | Dict) else _as_tensor(as_array(call, value))


def _produced(call: Call, inputs: Value) -> Value:
    return outputs(call, call.instance, inputs if isinstance(inputs, Seq | Dict) else as_array(call, inputs))


def _as_tensor(labels: Array) -> Array:
    """Keras casts the labels as it sees fit before the user's own code gets them."""
    return replace(labels, backend="tensorflow", dtype=None)


@library.method(MODEL, "compute_loss", "compiled_loss")
def compiled_loss(call: Call) -> None:
    """The compiled loss, from a step that the user wrote."""
    call.ignore_others()
    first = 2 if call.name == "compute_loss" else 1
    labels, produced = call.given(first, "y", "y_true"), call.given(first + 1, "y_pred")
    compilation = call.read(call.instance, COMPILED)
    if labels and produced and isinstance(compilation, Compilation):
        # The step may update the metrics with anything.
        metrics = [Arg(call.unknown())] if compilation.metrics else []
        without_metrics = Compilation(compilation.site, compilation.loss, metrics)
        _report(call, "training", without_metrics, _Batch(Arg(call.unknown()), labels), produced.value)


def _compute_loss(call: Call, role: Role, compilation: Compilation, batch: _Batch, produced: Value) -> None:
    """What Keras's own steps do with the labels and the output."""
    model = call.instance
    if overrides(model, "compute_metrics") and compilation.metrics:
        compilation = Compilation(compilation.site, compilation.loss, [Arg(call.unknown())])
    if not overrides(model, "compute_loss"):
        _report(call, role, compilation, batch, produced)
    elif role != "compile":
        given = {"x": batch.inputs.value, "y": _as_tensors(call, batch.labels), "y_pred": produced}
        keywords = {name: Arg(value) for name, value in given.items()}
        call.flow.invoke(call.member(model, "compute_loss"), call.site, [], keywords, partial=True)


def _report(call: Call, role: Role, compilation: Compilation, batch: _Batch, produced: Value) -> None:
    for output in listed(produced, compilation.loss.value):
        _report_output(call, role, compilation, batch, output)


def _report_output(call: Call, role: Role, compilation: Compilation, batch: _Batch, output: Output) -> None:
    model = call.instance
    loss = share_of(compilation.loss, output) or Arg(call.unknown("no loss for this output"))
    if is_none(loss.value):
        return
    target = labels_of(batch.labels, output) or Arg(call.unknown("labels that match no output"))
    labels = as_array(call, target.value)
    inner = _run_custom_loss(call, loss.value, labels, output.value)
    event = LossApplied(
        call.site,
        "keras",
        role,
        Arg(as_loss(loss), loss.site),
        target,
        Arg(output.value),
        labels=labels,
        metrics=tuple(metrics_of(compilation.metrics, output)),
        model=model,
        compiled=compilation.site,
        key=output.key if output.among > 1 else None,
        data=batch.data,
        beside=batch.beside,
        weighted=call.partial or call.given(None, "class_weight") is not None,
        weights=call.given(None, "class_weight") if role == "training" else None,
        guessed=GUESSED in model.fields,
        api=api(model),
    )
    for each in inner:
        each.within = event
    if event.loss is None or "axis" not in event.loss.options:
        call.emit(event)


def _run_custom_loss(call: Call, loss: Value, labels: Array, scores: Value) -> list[LossApplied]:
    """The user's own loss often calls built-in ones. Gives those calls."""
    if isinstance(loss, Instance) and loss.defines("call") and not loss.defines("__call__"):
        loss = call.member(loss, "call")
    if not isinstance(loss, Function | Partial) and not (isinstance(loss, Instance) and loss.defines("__call__")):
        return []
    if labels.rank == 1 and not (isinstance(scores, Array) and (integer(scores.shape.last) or 0) > 1):
        # Keras gives flat labels a last axis if the output has one unit.
        has_one_unit = isinstance(scores, Array) and scores.rank == 2 and integer(scores.shape.last) == 1
        labels = replace(labels, shape=labels.shape.appended(ONE) if has_one_unit else UNKNOWN_SHAPE)
    before = len(call.flow.events)
    call.invoke(loss, _as_tensor(labels), scores)
    return [event for event in call.flow.events[before:] if isinstance(event, LossApplied)]
