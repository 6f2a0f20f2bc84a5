"""The networks of `torchvision.models.segmentation`, which give their logits in a dict."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.escapes import FORGET, REWIRE
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.modules import MODULE
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import OTHER_VALUES, Dict
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag

MODEL, _HEAD = "torchvision.segmenter", "classifier"
NETWORKS = (
    "fcn_resnet50",
    "fcn_resnet101",
    "deeplabv3_resnet50",
    "deeplabv3_resnet101",
    "deeplabv3_mobilenet_v3_large",
)
_HOMES = tuple(f"torchvision.models.segmentation{module}" for module in ("", ".fcn", ".deeplabv3"))
_VOC_CLASSES, _LAYERS_BEFORE = 21, 4


def _head(call: Call, width: Arg) -> Value:
    last = call.invoke(library.external("torch.nn.Conv2d"), call.unknown(), width, Const(1))
    return call.invoke(library.external("torch.nn.Sequential"), *[call.unknown()] * _LAYERS_BEFORE, last)


@library.function("DeepLabHead", "FCNHead", within=_HOMES)
def head(call: Call) -> Value | None:
    call.ignore(0, 2, "in_channels", "atrous_rates")
    width = call.arg(1, "num_classes", "channels")
    return width and _head(call, width)


@library.function(*NETWORKS, within=_HOMES)
def network(call: Call) -> Value:
    """Pretrained weights fix the width."""
    call.ignore("progress", "aux_loss", "weights_backbone", "pretrained_backbone")
    is_new, given = flag(call.option(0, "weights", None, "pretrained")) is False, call.given(None, "num_classes")
    width = given if given and is_new else Arg(call.unknown() if given else Const(_VOC_CLASSES))
    return Instance(call.site, (MODEL, MODULE), {_HEAD: _head(call, width)})


@library.method(MODEL, "forward")
def output(call: Call) -> Value:
    given = as_array(call, call.value(1, "x"))
    features = Array(call.step("", given), Shape((None,) * 4), None, "torch", given.many, given.batch)
    outputs = Dict(call.site, {"out": Arg(call.invoke(call.read(call.instance, _HEAD) or call.unknown(), features))})
    outputs.fields[OTHER_VALUES] = call.unknown("an auxiliary output")
    return outputs


@library.method(MODEL, FORGET, REWIRE)
def forget_head(call: Call) -> None:
    call.write(call.instance, _HEAD, call.unknown("a head that may have been replaced"))
