"""The classifiers of `torchvision.models`."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.heads import network_with_head, stock_head
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.scalars import Const, flag, integer, text

HEADS: dict[tuple[str, ...], tuple[str, int | None]] = {
    # architectures: the attribute that holds the head, and the position of its last layer if that is a Sequential
    ("resnet", "resnext", "wide_resnet", "regnet", "shufflenet"): ("fc", None),
    ("vgg", "alexnet"): ("classifier", 6),
    ("efficientnet", "mobilenet_v2", "mnasnet"): ("classifier", 1),
    ("densenet",): ("classifier", None),
    ("mobilenet_v3",): ("classifier", 3),
    ("convnext",): ("classifier", 2),
    ("vit_",): ("heads", 0),
    ("swin_",): ("head", None),
}
_IMAGENET_CLASSES = 1000
_OF_THE_BODY = (
    *("progress", "dropout", "norm_layer", "zero_init_residual", "replace_stride_with_dilation", "width_mult"),
    *("stochastic_depth_prob", "image_size", "init_weights", "drop_rate", "memory_efficient", "attention_dropout", 1),
)
_OF_THE_HUB = ("source", "trust_repo", "force_reload", "verbose", "skip_validation")


@library.family("torchvision.models")
def model(call: Call) -> Value | None:
    row = next((row for prefixes, row in HEADS.items() if call.short_name.startswith(prefixes)), None)
    if row is None:
        return None
    name, position = row
    call.ignore(*_OF_THE_BODY)
    head: Value = stock_head(call, _width(call))
    if position is not None:
        # `heads` names its one layer.
        layers = [Dict(call.site, {"head": Arg(head)})] if name == "heads" else [*[call.unknown()] * position, head]
        head = call.invoke(library.external("torch.nn.Sequential"), *layers)
    return network_with_head(call, name, head)


def _width(call: Call) -> Arg | None:
    """Pretrained weights fix the width, so then there is nothing that a fix could edit."""
    call.allow_hidden()
    call.ignore(0, "weights", "pretrained")
    is_trained, given = flag(call.option(0, "weights", None, "pretrained")), call.arg(None, "num_classes")
    if given is None:
        return None if call.partial else Arg(Const(_IMAGENET_CLASSES))
    if is_trained is False or integer(given.value) != _IMAGENET_CLASSES:
        return given
    return Arg(Const(_IMAGENET_CLASSES))


@library.function("torch.hub.load")
def from_hub(call: Call) -> Value | None:
    """The entry points of torchvision's own repository are its functions."""
    call.parameters("repo_or_dir model")
    call.ignore(*_OF_THE_HUB)
    repository, name = text(call.value(None, "repo_or_dir")) or "", text(call.value(None, "model"))
    if repository.partition(":")[0] != "pytorch/vision" or name is None:
        return None
    made = call.derived(call.args[2:])
    made.name = f"torchvision.models.{name}"
    return model(made)
