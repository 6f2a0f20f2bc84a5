"""The ready-made networks of `keras.applications`."""

from __future__ import annotations

from onehot_lint.facts.arrays import Activator, Array, Head, Scores
from onehot_lint.facts.shapes import MATRIX, of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import activations
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.heads import new_logits
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.keras.models import OUTPUTS, new_model
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import Const, flag, is_none, text

_IMAGENET_CLASSES = 1000


@library.family("keras.applications")
def application(call: Call) -> Value | None:
    call.ignore_others()
    if call.short_name == "preprocess_input":
        return passed(call, as_array(call, call.first))
    return new_model(call, **{OUTPUTS: _output(call)}) if call.short_name[0].isupper() else None


def _output(call: Call) -> Value:
    has_top = None if call.args else flag(call.option(None, "include_top", True))
    if has_top:
        return _top(call)
    pooling = call.option(None, "pooling", None)
    if has_top is None or not isinstance(pooling, Const):
        return call.unknown("a pretrained model whose top is not known")
    return Array(call.step(""), of_rank(4) if is_none(pooling) else MATRIX)


def _top(call: Call) -> Scores:
    width = _width(call)
    linear = new_logits(call, of_rank(2, width.value), "float32", "tensorflow", Head(call.site, width))
    kind = activations.named(call.option(None, "classifier_activation", "softmax"))
    activator = Activator(call.site, "argument", call.arg(None, "classifier_activation"))
    scores = activations.activate(call, linear, kind, activator, -1)
    return replace(scores, activator=activator)


def _width(call: Call) -> Arg:
    """Pretrained weights fix the width of the top, so then there is nothing that a fix could edit."""
    weights = call.option(None, "weights", "imagenet")
    if text(weights) == "imagenet":
        return Arg(Const(_IMAGENET_CLASSES))
    if given := call.arg(None, "classes"):
        return given
    if call.partial:
        return Arg(call.unknown())
    default = Const(_IMAGENET_CLASSES, call.site)
    default.trail.omitted = (call.site, "classes") if is_none(weights) else None
    return Arg(default)
