"""The data sets that come with Keras."""

from __future__ import annotations

from onehot_lint.facts.arrays import SUBSET, Array
from onehot_lint.facts.shapes import ONE, UNKNOWN_SHAPE, Shape, of_rank
from onehot_lint.facts.sides import RowsSplit
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import class_ids
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import tuple_of
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.trail import Step

_BUNDLED = {
    # name: classes, training rows, test rows, rank of the inputs, whether labels are a column
    "mnist": (10, 60_000, 10_000, 3, False),
    "fashion_mnist": (10, 60_000, 10_000, 3, False),
    "cifar10": (10, 50_000, 10_000, 4, True),
    "cifar100": (100, 50_000, 10_000, 4, True),
    "imdb": (2, 25_000, 25_000, None, False),
    "reuters": (46, 8_982, 2_246, None, False),
}


@library.function(*(f"keras.datasets.{name}.load_data" for name in _BUNDLED))
def bundled(call: Call) -> Value:
    call.ignore_others()
    name = call.name.split(".")[2]
    count, *sizes, rank, is_column = _BUNDLED[name]
    mode = text(call.option(0, "label_mode", "fine")) if name == "cifar100" else "fine"
    classes = (
        Const(count, call.site) if mode == "fine" else Const(20, call.site) if mode == "coarse" else call.unknown()
    )
    whole = call.step(f"the {name} data set")

    def split(rows: int) -> tuple[Array, Array]:
        side = Step(call.site, SUBSET, (whole,), passes=True)
        shape = Shape((Const(rows), ONE) if is_column else (Const(rows),))
        labels = class_ids(Step(call.site, "", (side,), True), classes, shape, dtype="uint8" if rank == 3 else None)
        inputs = Array(
            call.step(""), of_rank(rank).with_rows(Const(rows)) if rank else UNKNOWN_SHAPE, None, "numpy", True
        )
        return inputs, replace(labels, complete=name != "reuters" or not (call.keywords or call.args or call.partial))

    sides = [split(rows) for rows in sizes]
    call.emit(RowsSplit(call.site, [part for parts in zip(*sides, strict=True) for part in parts]))
    return tuple_of(call.site, *(tuple_of(call.site, *side) for side in sides))
