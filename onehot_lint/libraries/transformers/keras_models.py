"""The TensorFlow classifiers of Transformers 4, which are Keras 2 models."""

from __future__ import annotations

from onehot_lint.facts.shapes import of_rank
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays.heads import new_logits
from onehot_lint.libraries.arrays.parts import inner_part, rewire_owner, some_part
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.transformers.configs import WIDTH, pretrained_config, setting
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const

MODEL = "transformers.keras model"


@library.function("transformers.KerasClassifier.from_pretrained")
def model(call: Call) -> Value | None:
    if call.partial or call.has("trust_remote_code", "return_dict", "output_hidden_states", "output_attentions"):
        return None
    config = call.value(None, "config") if call.has("config") else pretrained_config(call)
    width = None if call.has("config") and call.has("num_labels", "id2label") else setting(config, WIDTH)
    call.ignore_others()
    shape, head = of_rank(2, width and width.given.value), width and width.head
    logits = new_logits(call, shape, None, "tensorflow", head)
    made = call.invoke(library.external("tf_keras.Model"), call.unknown(), Dict(call.site, {"logits": Arg(logits)}))
    if isinstance(made, Instance):
        made.kinds = (MODEL, *made.kinds)
    return made


library.attribute(MODEL, ANY)(inner_part)


@library.method(MODEL, "__call__")
def called(call: Call) -> None:
    """What it gives depends on whether it is given labels."""
    call.ignore_others()


@library.method(MODEL, "__setattr__")
def set_attribute(call: Call) -> Value:
    rewire_owner(call.derived([Arg(some_part(call))]))
    return Const(None)
