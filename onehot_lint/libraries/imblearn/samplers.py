"""Over- and under-sampling."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Table
from onehot_lint.facts.shapes import ONE, UNKNOWN_SHAPE, VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.arrays.support import plain
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import tuple_of
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer

SAMPLER = "imblearn.sampler"


@library.family("imblearn.over_sampling", "imblearn.under_sampling", "imblearn.combine")
def sampler(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (SAMPLER,))


@library.method(SAMPLER, "fit_resample", "fit_sample")
def resample(call: Call) -> Value:
    features, target = (
        call.invoke(library.external("sklearn.utils.resample"), given)
        for given in (call.value(1, "X"), call.value(2, "y"))
    )
    return tuple_of(call.site, features, target if isinstance(target, Table) else _target(call, as_array(call, target)))


def _target(call: Call, target: Array) -> Array:
    """A sampler works on one label a sample, and spreads it out again as `label_binarize` does."""
    width = integer(target.shape.last)
    if target.rank == 1 or (target.rank == 2 and (width or 0) > 2):
        return target
    if target.rank == 2 and width == 1 and target.backend != "pandas":
        return replace(target, shape=VECTOR)
    if isinstance(target, Labels) and target.form is Form.ONE_HOT and width == 2:
        return replace(target, form=Form.INDEX, shape=Shape((None, ONE)), low=0, high=1, encoding=None, levels=None)
    return plain(call, target, shape=UNKNOWN_SHAPE)


library.method(SAMPLER, "__setattr__")(set_option)
