"""Samplers, and whether they leave a class of their data set out."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_labels
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, alternatives, current
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, present

SAMPLER = "torch.sampler"
_DATA = ("torch.utils.data",)
_SOURCE, _POSITIONS = "<source>", "<positions>"


@library.function("RandomSampler", "SequentialSampler", "DistributedSampler", within=_DATA)
def over_all(call: Call) -> Value:
    source = call.value(0, "data_source", "dataset")
    call.ignore_others()
    return Instance(call.site, (SAMPLER,), {_SOURCE: source})


@library.function("SubsetRandomSampler", within=_DATA)
def over_some(call: Call) -> Value:
    call.ignore(1, "generator")
    return Instance(call.site, (SAMPLER,), {_POSITIONS: call.value(0, "indices")})


@library.method(SAMPLER, "set_epoch")
def set_epoch(call: Call) -> Value:
    call.ignore_others()
    return Const(None)


def reaches_every_class(call: Call, sampler: Value, dataset: Value) -> bool:
    def is_fair(each: Value) -> bool:
        if not isinstance(each, Instance) or SAMPLER not in each.kinds:
            return False
        if _POSITIONS in each.fields:
            return as_labels(call, each.fields[_POSITIONS]).are_shuffled_positions
        return current(each.fields.get(_SOURCE, each)) is current(dataset)

    return all(map(is_fair, alternatives(present(sampler))))
