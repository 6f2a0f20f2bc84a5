"""`timm.loss`, and the rows that `Mixup` makes for it."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.criteria import criterion
from onehot_lint.libraries.arrays.encoding import spread_by_hand
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.timm.rows import LOSSES
from onehot_lint.values.base import Value
from onehot_lint.values.containers import tuple_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const

MIXUP, _COUNT = "timm.mixup", "num_classes"
_CLASSES = {row.class_name: row for row in LOSSES}
_OF_THE_MIXING = "mixup_alpha cutmix_alpha cutmix_minmax prob switch_prob mode correct_lam label_smoothing"


@library.function(*_CLASSES, within=("timm.loss", "timm.loss.cross_entropy"))
def loss(call: Call) -> Value:
    return criterion(call, _CLASSES[call.short_name], "logits")


@library.function("Mixup", within=("timm.data", "timm.data.mixup"))
def mixup(call: Call) -> Value:
    call.parameters(f"{_OF_THE_MIXING} {_COUNT}")
    call.ignore(*_OF_THE_MIXING.split())
    given = call.arg(None, _COUNT)
    return Instance(call.site, (MIXUP,), {_COUNT: given.value if given else Const(1000)})


@library.method(MIXUP, "__call__")
def mixed(call: Call) -> Value:
    """Each row is shared between two classes, so it has no form that a fix could decode."""
    images, ids = as_array(call, call.value(1, "x")), as_array(call, call.value(2, "target"))
    shape = Shape((None, call.read(call.instance, _COUNT)))
    rows = Labels(call.step("mixed into soft rows here", ids), shape, "float32", "torch", many=True, batch=ids.batch)
    spread_by_hand(call, "Mixup", ids, rows)
    return tuple_of(call.site, Array(**images.common(trail=call.step("", images))), rows)
