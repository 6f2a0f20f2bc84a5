"""Samplers, and whether they leave a class of their data set out."""

from __future__ import annotations

from onehot_lint.facts import uses
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_labels
from onehot_lint.libraries.registry import library
from onehot_lint.source import structure
from onehot_lint.values.base import Value, alternatives, current
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, as_scalar, present
from onehot_lint.values.trail import Step

SAMPLER = "torch.sampler"
_DATA = ("torch.utils.data",)
_SOURCE, _POSITIONS, _WEIGHTS = "<source>", "<positions>", "<weights>"


@library.function("RandomSampler", "SequentialSampler", "DistributedSampler", within=_DATA)
def over_all(call: Call) -> Value:
    source = call.value(0, "data_source", "dataset")
    call.ignore_others()
    return Instance(call.site, (SAMPLER,), {_SOURCE: source})


@library.function("SubsetRandomSampler", within=_DATA)
def over_some(call: Call) -> Value:
    call.ignore(1, "generator")
    return Instance(call.site, (SAMPLER,), {_POSITIONS: call.value(0, "indices")})


@library.function("WeightedRandomSampler", within=_DATA)
def by_weight(call: Call) -> Value:
    weights = call.value(0, "weights")
    call.ignore_others()
    return Instance(call.site, (SAMPLER,), {_WEIGHTS: weights})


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
        if _WEIGHTS in each.fields:
            return _are_quotients(each.fields[_WEIGHTS])
        return current(each.fields.get(_SOURCE, each)) is current(dataset)

    return all(map(is_fair, alternatives(present(sampler))))


def _are_quotients(weights: Value) -> bool:
    """As of `1 / counts`, which balances the classes. Other weights may be 0 for some."""
    steps = current(weights).trail.ancestry(passing_only=True)
    if any(step.is_written_to or (step.passes and len(step.parents) > 1) for step in steps):
        return False
    origins = weights.trail.origins()
    return all(structure.is_division(step.site.node) and _has_constant_numerator(step) for step in origins)


def _has_constant_numerator(step: Step) -> bool:
    division = uses.making(step)
    return division is not None and any(as_scalar(arg.value) for arg in division.operands[:1])
