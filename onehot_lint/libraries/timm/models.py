"""`create_model`, and the head of what it makes."""

from __future__ import annotations

import re

from onehot_lint.facts.arrays import Scores
from onehot_lint.flow.escapes import FORGET, REWIRE
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.heads import changed_attributes, stock_head, through_head
from onehot_lint.libraries.arrays.modules import MODULE
from onehot_lint.libraries.arrays.parts import inner_part, some_part
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, is_none, text

MODEL = "timm.model"
HEAD_NAMES = {
    r"(se|wide_)?resne[xs]?t\d+(?!\d|ts|q|x\d|_clip|_mlp)": "fc",
    r"(tf_)?efficientnet|mobilenetv[23]|densenet": "classifier",
    r"(vit|deit|beit)_(?!.*distilled)": "head",
}
"""By architecture."""
_USUAL_HEADS = ("fc", "classifier", "head", "last_linear", "classif")
_STEMS = ("conv1", "bn1", "maxpool", "conv_stem", "stem", "patch_embed")
_HEAD, _HEAD_NAME = "<head>", "<head name>"
_OF_THE_BODY = (
    *("pretrained", "checkpoint_path", "cache_dir", "scriptable", "exportable", "in_chans", "img_size"),
    *("drop_rate", "drop_path_rate", "drop_block_rate", "drop_connect_rate", "attn_drop_rate", "init_values"),
    *("dynamic_img_size", "pretrained_cfg_overlay", "bn_momentum", "bn_eps", "output_stride", "head_init_scale"),
)


library.respell("timm.", (r"^timm\.models\.create_model$", "timm.create_model"))


@library.function("timm.create_model")
def create_model(call: Call) -> Value | None:
    call.parameters("model_name pretrained")
    call.ignore(*_OF_THE_BODY, "model_name")
    architecture, head = text(call.value(None, "model_name")) or "", _stock_head(call, None)
    name = next((name for pattern, name in HEAD_NAMES.items() if re.match(pattern, architecture)), None)
    if head and call.unread() and not call.has("global_pool"):
        # An option of the architecture's own may change the head, but not the one that `reset_classifier` puts there.
        call.ignore(*call.unread())
        return Instance(call.site, (MODEL, MODULE), {_HEAD: Const(None), _HEAD_NAME: Const("")})
    return head and Instance(call.site, (MODEL, MODULE), {_HEAD: head, _HEAD_NAME: Const(name)})


def _stock_head(call: Call, position: int | None) -> Instance | None:
    width, pooling = call.given(position, "num_classes"), call.given(position and position + 1, "global_pool")
    if (width and flag(width.value) is False) or (pooling and not text(pooling.value)):
        return None
    return stock_head(call, width)


@library.method(MODEL, "reset_classifier")
def reset_classifier(call: Call) -> None:
    is_stock = isinstance(call.instance.fields[_HEAD], Instance | Const) and not _replaced(call.instance)
    if head := is_stock and _stock_head(call, 1):
        call.write(call.instance, _HEAD, head)
    else:
        forget_head(call)


@library.attribute(MODEL, ANY)
def inner(call: Call) -> Value | None:
    """To read one of the usual names shows that this architecture has it."""
    if call.name in _USUAL_HEADS and is_none(call.instance.fields[_HEAD_NAME]):
        call.write(call.instance, _HEAD_NAME, Const(call.name))
    return None if call.name in _STEMS else inner_part(call)


@library.method(MODEL, "get_classifier")
def classifier(call: Call) -> Value:
    return some_part(call)


def _replaced(model: Instance) -> list[str]:
    return [name for name in changed_attributes(model) if name not in _STEMS]


@library.method(MODEL, "forward")
def output(call: Call) -> Value | None:
    model, many = call.instance, as_array(call, call.value(1, "x")).many
    replaced, name = _replaced(model), text(model.fields[_HEAD_NAME])
    if not replaced:
        return None if is_none(model.fields[_HEAD]) else through_head(call, _HEAD, many)
    made = through_head(call, name, many) if name and replaced == [name] else None
    # Some heads do the pooling too, so the features that they are given need not be a matrix.
    return made if isinstance(made, Scores) else None


@library.method(MODEL, FORGET, REWIRE)
def forget_head(call: Call) -> None:
    call.ignore_others()
    for name in (_HEAD, _HEAD_NAME):
        call.write(call.instance, name, call.unknown("a head that may have been replaced"))
