"""The data sets of torchvision whose targets are masks."""

from __future__ import annotations

from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.feeds import TORCH_DATASET
from onehot_lint.facts.forms import VOID
from onehot_lint.facts.pictures import Picture
from onehot_lint.facts.shapes import MATRIX
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.views import view
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import tuple_of

_VOC_LEVELS = frozenset({*range(21), VOID})


@library.function("torchvision.datasets.VOCSegmentation")
def pascal_voc(call: Call) -> Value | None:
    call.parameters("root year image_set download transform target_transform transforms")
    call.ignore("root", "year", "image_set", "download")
    if call.given(None, "transforms"):
        return None
    ids = Labels(call.step("the masks of Pascal VOC"), MATRIX, "uint8", form=Form.INDEX, levels=_VOC_LEVELS)
    mask = Picture(ids.trail, "P", replace(ids, low=0, high=VOID, exact=True), MATRIX)
    sample: list[Value] = [Picture(call.step(""), "RGB"), mask]
    for position, name in enumerate(("transform", "target_transform")):
        if transform := call.given(None, name):
            with call.flow.repeatedly():
                sample[position] = call.invoke(transform.value, transform._replace(value=sample[position]))
    return view(call, TORCH_DATASET, call.step(""), [], lambda call: tuple_of(call.site, *sample))
