"""The classifiers of KerasHub."""

from __future__ import annotations

from onehot_lint.facts.arrays import Activator, Head
from onehot_lint.facts.shapes import of_rank
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays import activations
from onehot_lint.libraries.arrays.heads import new_logits
from onehot_lint.libraries.keras.models import OUTPUTS, new_model
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value

CLASSIFIERS = (
    *(f"{name}TextClassifier" for name in ("", "Bert", "DistilBert", "Roberta", "DebertaV3", "XLMRoberta", "Albert")),
    *(f"{name}ImageClassifier" for name in ("", "ResNet", "ViT")),
)


@library.function(*(f"{name}.from_preset" for name in CLASSIFIERS), within=("keras_hub.models",))
def from_preset(call: Call) -> Value | None:
    """Given `num_classes`, it makes a new head, whatever head the preset was saved with."""
    call.ignore(0, "preset", "load_weights", "preprocessor", "dropout", "dtype")
    width, name = call.given(None, "num_classes"), call.arg(None, "activation")
    if width is None:
        return None
    logits = new_logits(call, of_rank(2, width.value), None, "tensorflow", Head(call.site, width))
    activator = Activator(call.site, "argument", name)
    kind = activations.named(name.value) if name else "linear"
    made = activations.activate(call, logits, kind, activator, -1)
    return new_model(call, **{OUTPUTS: made})
