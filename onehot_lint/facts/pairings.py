"""What array models report of predictions that a program scores by hand, and the questions that rules ask of it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from onehot_lint.facts import provenance, uses
from onehot_lint.facts.arrays import Array, Labels, Scores
from onehot_lint.facts.events import EstimatorUsed, Event, LossApplied
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.facts.verbs import Verb
from onehot_lint.source import structure
from onehot_lint.values.base import Arg
from onehot_lint.values.scalars import Const, integer
from onehot_lint.values.trail import NO_TRAIL, Site, Step

_ON_PAIRS = frozenset({Verb.LOOK_UP, Verb.BY_POSITION, Verb.RANK, Verb.CONTRACT})


@dataclass(eq=False, repr=False)
class Cut(Event):
    """Scores were compared with a threshold or, with none, rounded."""

    source: Arg
    scores: Scores
    threshold: Arg | None
    result: Array

    @property
    def level(self) -> object:
        """None if it is not known."""
        if self.threshold is None:
            return 0.5
        return self.threshold.value.value if isinstance(self.threshold.value, Const) else None


@dataclass(eq=False, repr=False)
class Crossed(Event):
    """A vector and a column were compared or subtracted, which pairs each value with every other."""

    vector_at: Site
    vector: Array
    column_at: Site
    column: Array
    result: Array


@dataclass(eq=False, repr=False)
class Totalled(Event):
    """A sum or a mean over a whole array."""

    given: Array


def are_crossed(vector: Array, column: Array) -> bool:
    return vector.rank == 1 and column.rank in (2, None) and integer(column.shape.last) == 1


def shown_as_logits_by(program: Program, scores: Scores) -> LossApplied | EstimatorUsed | None:
    """The training that puts the boundary between yes and no at a score of 0."""
    if scores.activation != "linear":
        return None
    if scores.trained_on is not None and scores.rank == 1:
        fits = (each for each in program.all(EstimatorUsed) if each.estimator is scores.model and each.method == "fit")
        return next((each for each in fits if each.family == "linear" and each.classifier), None)
    every = program.sharing_head(scores)
    return every[0] if every and all(map(_trains_logits, every)) else None


def _trains_logits(use: LossApplied) -> bool:
    if use.loss is None or use.row.target != "binary":
        return False
    if use.loss.takes == "logits":
        return use.scores.activation == "linear"
    before = use.scores.before
    return use.scores.activation == "sigmoid" and before is not None and before.activation == "linear"


def pairs_samples(program: Program, event: Crossed) -> bool:
    """One side predicts the other, sample by sample."""
    vector, column = event.vector, event.column
    rows = [integer(each.shape.rows) for each in (vector, column)]
    if 1 in rows or difference(vector.shape.rows, column.shape.rows):
        return False
    if structure.adds_axis(event.column_at.node) or (isinstance(vector, Labels) and vector.counts_up):
        return False
    given = [each for each in (vector, column) if not provenance.is_predicted(program, each)]
    if len(given) != 1 or (given[0].may_be_batch_of_one and rows == [None, None]):
        return False
    return given[0].many or given[0].batch or None not in rows or provenance.is_truth(program, given[0])


def totals(program: Program, event: Crossed) -> list[Site]:
    """Where all the pairs are summed or averaged. Nowhere, if the program also tells them apart."""
    readers = uses.readers(event.result)
    if any(each.verb in _ON_PAIRS for each in readers):
        return []
    whole = (each for each in program.all(Totalled) if len(each.given.shape.dims) == len(event.result.shape.dims))
    sites = [each.site for each in whole if event.result.trail in _element_wise_sources(each.given.trail)]
    return sites + [each.site for each in readers if each.verb is Verb.COUNT]


def _element_wise_sources(step: Step) -> Iterator[Step]:
    """The steps before this one, for as long as no other array is mixed in."""
    while True:
        yield step
        parents = {each for each in step.parents if each is not NO_TRAIL and not structure.is_constant(each.site.node)}
        if len(parents) != 1:
            return
        step = parents.pop()
