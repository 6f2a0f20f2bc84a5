"""The classifier of `efficientnet_pytorch`."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.heads import network_with_head, stock_head
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.scalars import Const

_IMAGENET_CLASSES = 1000
_OF_THE_BODY = (
    "model_name",
    "weights_path",
    "advprop",
    "in_channels",
    "image_size",
    "dropout_rate",
    "drop_connect_rate",
)

library.respell("efficientnet_pytorch.", (r"\.model\.", "."))


@library.function("from_name", "from_pretrained", within=("efficientnet_pytorch.EfficientNet",))
def model(call: Call) -> Value:
    is_pretrained = call.short_name == "from_pretrained"
    call.parameters("model_name weights_path advprop in_channels num_classes" if is_pretrained else "model_name")
    call.ignore(*_OF_THE_BODY)
    width = call.arg(None, "num_classes") or Arg(Const(_IMAGENET_CLASSES))
    return network_with_head(call, "_fc", stock_head(call, width))
