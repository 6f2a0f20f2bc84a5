"""Its networks that always give one tensor of logits."""

from __future__ import annotations

from onehot_lint.flow.escapes import FORGET, REWIRE
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.criteria import PixelHead
from onehot_lint.libraries.arrays.heads import changed_attributes, stock_head, through_head
from onehot_lint.libraries.arrays.modules import MODULE
from onehot_lint.libraries.arrays.parts import inner_part
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer

MODEL, _HEAD = "monai.network", "<head>"
NETWORKS = {
    **dict.fromkeys(("UNet", "BasicUNet", "AttentionUnet"), "spatial_dims in_channels out_channels"),
    "SegResNet": "spatial_dims init_filters in_channels out_channels",
    "VNet": "spatial_dims in_channels out_channels",
    "UNETR": "in_channels out_channels",
    # Its first parameter differs between releases.
    "SwinUNETR": "",
}
CLASSIFIERS = {
    **{f"DenseNet{depth}": "spatial_dims in_channels out_channels" for depth in ("", 121, 169, 201, 264)},
    "EfficientNetBN": "model_name pretrained progress spatial_dims in_channels num_classes",
}
IN_SPACE = ("SegResNet", "BasicUNet", "VNet", "UNETR", "SwinUNETR")
"""These have three axes unless they are told otherwise."""


@library.function(*NETWORKS, within=("monai.networks.nets",))
def network(call: Call) -> Value | None:
    call.parameters(NETWORKS[call.short_name])
    usual = 3 if call.short_name in IN_SPACE and len(call.args) <= len(NETWORKS[call.short_name].split()) else None
    axes, width = integer(call.option(None, "spatial_dims", usual, "dimensions")), call.given(None, "out_channels")
    if axes not in (1, 2, 3) or axes is None or width is None or call.partial or call.has("use_conv_final"):
        return None
    call.ignore_others()
    return Instance(call.site, (MODEL, MODULE), {_HEAD: PixelHead(call.site, width, axes)})


@library.function("UnetOutBlock", within=("monai.networks.blocks", "monai.networks.blocks.dynunet_block"))
def output_block(call: Call) -> Value | None:
    call.parameters("spatial_dims in_channels out_channels dropout")
    call.ignore("in_channels", "dropout")
    axes, width = integer(call.value(None, "spatial_dims")), call.given(None, "out_channels")
    return Instance(call.site, (MODEL, MODULE), {_HEAD: PixelHead(call.site, width, axes)}) if width and axes else None


@library.function(*CLASSIFIERS, within=("monai.networks.nets",))
def classifier(call: Call) -> Value | None:
    call.parameters(CLASSIFIERS[call.short_name])
    width = call.given(None, "out_channels", "num_classes")
    call.ignore_others()
    return width and Instance(call.site, (MODEL, MODULE), {_HEAD: stock_head(call, width)})


@library.method(MODEL, "forward")
def output(call: Call) -> Value | None:
    head = call.instance.fields[_HEAD]
    if changed_attributes(call.instance):
        return None
    if isinstance(head, Instance):
        return through_head(call, _HEAD, as_array(call, call.value(1, "x", "inputs")).many)
    return head.logits(call) if isinstance(head, PixelHead) else None


library.attribute(MODEL, ANY)(inner_part)


@library.method(MODEL, FORGET, REWIRE)
def forget_head(call: Call) -> None:
    call.write(call.instance, _HEAD, call.unknown("a head that may have been replaced"))
