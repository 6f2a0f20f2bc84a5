"""Losses that a program writes out as arithmetic: their rows, and how far a value has come towards one."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Activation, Array, Form, Labels, Scores
from onehot_lint.facts.dialects import Dialect, register
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.measures import Clash, Harm, Row, Target
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import LOOKS, Verb
from onehot_lint.values.base import Arg
from onehot_lint.values.trail import Site


def _row(name: str, target: Target, *clashes: Clash, on_logits: Harm = Harm.FAILS, axis: int = -1) -> Row:
    """Arithmetic broadcasts where it can, so no clash is certain to raise."""
    harm = {**dict.fromkeys(clashes, Harm.FAILS), Clash.LOGITS_IN_FORMULA: on_logits}
    return Row(name, "", target, "probabilities", harm, axis=axis, unreduced=target == "index", is_formula=True)


_APART = frozenset({*LOOKS, Verb.PRINT, Verb.EQUALS, Verb.SCORE})
_ARITHMETIC = frozenset({Verb.ADD, Verb.SUBTRACT, Verb.MULTIPLY, Verb.NEGATE, Verb.TOTAL})
_OF_A_RATIO = ("sum", "reduce_sum", "pow", "square")
_ON_ROWS = (Clash.IDS_IN_FORMULA, Clash.OTHER_COLUMNS, Clash.SPARE_AXIS)
_ON_IDS = (Clash.ROWS_FOR_IDS, Clash.INDEX_TOO_LARGE, Clash.ONE_BASED)
_ON_FLAGS = (Clash.BROADCAST_IN_FORMULA, Clash.OTHER_COLUMNS)
_CODES_OF_FLAGS = (Clash.ONE_BASED, Clash.NEGATIVE, Clash.OTHER_PAIR, Clash.IDS_FOR_BINARY)

CROSS_ENTROPY = _row("this cross-entropy", "one-hot", *_ON_ROWS, Clash.MULTI_LABEL)
BINARY = _row("this binary cross-entropy", "binary", *_ON_FLAGS, *_CODES_OF_FLAGS, axis=1)
PICKED, PICKED_SECOND = (_row("this log-likelihood", "index", *_ON_IDS, axis=axis) for axis in (-1, 1))
OVERLAP = _row("this Dice or IoU ratio", "one-hot", *_ON_ROWS, on_logits=Harm.MISLEADS)
BINARY_OVERLAP = _row(OVERLAP.name, "binary", *_ON_FLAGS, on_logits=Harm.MISLEADS)
WITH_SOFTMAX = Row("the loss", "", "one-hot", "logits", {Clash.NORMALISED_TWICE: Harm.MISLEADS}, is_formula=True)
WITH_SIGMOID = Row("the loss", "", "binary", "logits", {Clash.SIGMOID_TWICE: Harm.MISLEADS}, is_formula=True)
"""Any of the others from its own activation on, where that is given probabilities."""


def dialect_for(backend: str | None) -> str:
    return f"{backend or 'hand-written'} formula"


for _backend in ("numpy", "torch", "tensorflow", "jax", None):
    register(
        Dialect(
            dialect_for(_backend),
            codes={
                Clash.ROWS_FOR_IDS: "OH304" if _backend == "torch" else "OH202",
                Clash.NORMALISED_TWICE: "OH301",
                Clash.SIGMOID_TWICE: "OH303",
            },
            tensors=_backend,
            axis_keyword="dim" if _backend == "torch" else "axis",
        )
    )


@dataclass(frozen=True, eq=False, repr=False)
class Formula(Loss):
    clipped: bool = False
    """The scores are kept above 0 first."""


class Stage(Enum):
    """How far a formula has come, for scores `s` and a target `t`."""

    SCORES = auto()
    """`s`, give or take a small number or a bound."""
    SQUARED = auto()
    OPPOSITE = auto()
    """`1 - s`."""
    PICKED = auto()
    """The score of each sample's own class."""
    LOGARITHM = auto()
    """`log(s)`, times any weights."""
    LOG_OF_OPPOSITE = auto()
    OVERLAP = auto()
    """`s * t`."""
    MASS = auto()
    """`s + t`."""


class Entry(NamedTuple):
    """Where scores go into arithmetic."""

    scores: Scores
    site: Site


@dataclass(frozen=True, eq=False, repr=False)
class Term(Array):
    stage: Stage | None = None
    entry: Entry | None = None
    partner: Arg | None = None
    """The target, once it is part of the term."""
    summed: bool = False
    clipped: bool = False
    computed_in: Shape = UNKNOWN_SHAPE
    """The shape that the last arithmetic gave it. In any other, the axes are no longer those of the scores."""


def is_raw(scores: Scores) -> bool:
    return scores.activation == "linear" and scores.head is not None


def is_zeros_and_ones(array: Array) -> bool:
    return isinstance(array, Labels) and (array.is_rows or (array.low, array.high) == (0, 1))


def lacking(use: LossApplied) -> Activation | None:
    """The activation that a formula on logits was written for, where it or its operands show which."""
    form = use.truth.form
    if use.row is BINARY or use.scores.head_units == 1:
        return "sigmoid"
    if use.row.target == "index" or form is Form.ONE_HOT:
        return "softmax"
    return "sigmoid" if form is Form.MULTI_HOT else None


def is_nan(use: LossApplied) -> bool:
    """For a formula on logits: whether it takes the logarithm of a negative number."""
    is_clipped = isinstance(use.loss, Formula) and use.loss.clipped
    return use.row.harm[Clash.LOGITS_IN_FORMULA] is Harm.FAILS and not is_clipped and isinstance(use.labels, Labels)


def fit_behind(use: LossApplied) -> LossApplied | None:
    """The call that hands its own labels to a formula, as they are."""
    outer = use.within
    if not use.row.is_formula or outer is None or outer.truth.shape != use.truth.shape:
        return None
    return outer if outer.truth.trail in use.truth.trail.ancestry(passing_only=True) else None


def mentions(use: LossApplied) -> list[Arg] | None:
    """Each place where the arithmetic around a formula reads its target. None if one of them is not understood."""
    found, origins, frame = {use.target.site.place: use.target}, set(use.truth.trail.origins()), use.site.frame
    since = 0 if frame.function else min(step.site.tick for step in use.scores.trail.origins())
    for reader in (each for origin in origins for each in uses.readers(origin)):
        if reader.site.frame is not frame or reader.site.tick < since or reader.verb in _APART:
            continue
        own = [arg for arg in reader.operands if not origins.isdisjoint(arg.value.trail.origins())]
        if reader.site is use.site or (own and all(arg.site.place in found for arg in own)):
            continue
        if not own or not _is_alike(use, reader, own):
            return None
        found |= {arg.site.place: arg for arg in own}
    return list(found.values())


def _is_alike(use: LossApplied, reader: Reader, own: list[Arg]) -> bool:
    """Arithmetic on the target as the formula has it, with numbers or with something shaped as the scores are."""
    is_arithmetic = reader.verb in _ARITHMETIC or uses.name_of(reader.site) in _OF_A_RATIO
    ranks = {arg.value.rank for arg in reader.operands if arg not in own and isinstance(arg.value, Array)}
    has_shape = all(getattr(arg.value, "shape", None) == use.truth.shape for arg in own)
    return is_arithmetic and has_shape and ranks <= {0, use.scores.rank}
