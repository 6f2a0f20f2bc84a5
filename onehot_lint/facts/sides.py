"""Features from one side of a split that meet the labels of the other."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from onehot_lint.facts import provenance
from onehot_lint.facts.arrays import Array, Table, source_of, split_of
from onehot_lint.facts.events import EstimatorUsed, Event, LossApplied, MetricApplied
from onehot_lint.facts.program import Program
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.trail import Step


@dataclass(eq=False, repr=False)
class RowsSplit(Event):
    parts: list[Array]
    """Of each array in turn, the rows to train on and then those that are held out."""


class Crossing(NamedTuple):
    event: LossApplied | EstimatorUsed | MetricApplied
    target: Arg
    split: RowsSplit
    features: int
    labels: int
    """Positions among the parts."""

    @property
    def fitting(self) -> Array | None:
        """The other side of the labels, where the call shows that the features are the ones that were meant."""
        role = getattr(self.event, "role", None) or getattr(self.event, "method", "metric")
        is_as_usual = role != "call" and self.features % 2 == (role not in ("training", "fit"))
        return self.split.parts[self.labels ^ 1] if is_as_usual and self.labels ^ 1 != self.features else None


def crossings(program: Program) -> Iterator[Crossing]:
    for split in program.all(RowsSplit):
        places = {step: at for at, part in enumerate(split.parts) for step in _steps(part)}
        for event, features, target, labels in _meetings(program):
            one, other = places.get(split_of(features)), places.get(split_of(labels))
            is_crossed = one is not None and other is not None and one % 2 != other % 2
            if is_crossed and _is_of_one_side(features, places) and _is_of_one_side(labels, places):
                yield Crossing(event, target, split, one or 0, other or 0)


def _steps(part: Array) -> list[Step]:
    return [split_of(each) for each in (part, *(part.columns.values() if isinstance(part, Table) else ()))]


def _is_of_one_side(value: Value, places: dict[Step, int]) -> bool:
    return len({places[step] % 2 for step in value.trail.ancestry() if step in places}) == 1


def _meetings(program: Program) -> Iterator[tuple[LossApplied | EstimatorUsed | MetricApplied, Value, Arg, Value]]:
    for use in program.losses:
        if use.labels and use.loss:
            yield use, (use.data or use.output).value, use.target, use.labels
    for fit in program.all(EstimatorUsed):
        if fit.given and fit.target and fit.labels:
            yield fit, fit.given, fit.target, fit.labels
    inputs = {use.result.trail: use.given for use in program.all(EstimatorUsed) if use.result}
    for metric in program.all(MetricApplied):
        if provenance.is_predicted(program, metric.predicted) and not provenance.is_predicted(program, metric.expected):
            yield metric, inputs.get(source_of(metric.predicted)) or metric.predicted, metric.truth, metric.expected
