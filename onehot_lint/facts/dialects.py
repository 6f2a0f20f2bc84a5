"""How a library spells what a fix writes, and the few traits that hold for all of its rows and arrays."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from onehot_lint.facts.measures import Clash, Harm, Row, Scale, Target
from onehot_lint.facts.verbs import Verb


class Op(Enum):
    """Something that a fix does to an expression. `fixes/templates.py` describes the spellings."""

    AS_ARRAY = auto()
    TO_INDEX = auto()
    TO_FLOAT = auto()
    TO_COLUMN = auto()
    TO_VECTOR = auto()
    ADD_AXIS = auto()
    """With `{axis}`."""
    DROP_AXIS = auto()
    """With `{axis}`."""
    CLASSES_SECOND = auto()
    SWAP_LAST_TWO = auto()
    """For three axes."""
    TO_MATRIX = auto()
    """One row of scores for each step or pixel."""
    ARGMAX = auto()
    """With `{axis}`, which is the last one."""
    ARGMAX_SECOND = auto()
    ONE_HOT = auto()
    """With `{count}`."""
    ONE_HOT_UNCOUNTED = auto()
    """As wide as the largest label needs."""
    ANY_OF_IDS = auto()
    """From a one-hot row for each of a sample's ids to one multi-hot row."""
    AT_LEAST_ZERO = auto()
    ABOVE = auto()
    """With `{cut}`: 1 above it and 0 elsewhere."""
    WITH_OPPOSITE = auto()
    """With `{unit}`, and `{opposite}` to put before it: the two as columns."""
    SIGMOID = auto()
    SOFTMAX = auto()
    """With `{axis}`."""
    LOG_SOFTMAX = auto()
    """With `{axis}`."""
    LOG = auto()
    LOGIT = auto()
    MEAN = auto()
    """With `{axis}`, which may be several."""
    BALANCED = auto()
    """A weight for each of `{count}` classes, by how rare it is in `{labels}`, of the type and device of `{old}`."""
    MAP_TARGETS = auto()
    """On a stream of pairs, with `{new}`: an expression of `y`."""
    ACTIVATION_LAYER = auto()
    """With `{name}`: one layer class for all activations."""
    FLATTEN_LAYER = auto()
    SIGMOID_LAYER = auto()
    LOG_SOFTMAX_LAYER = auto()


class Encoder(NamedTuple):
    """A function that spreads class indices into one-hot rows."""

    width_keyword: str = "num_classes"
    converts: bool = False
    """It takes lists and numeric strings, and gives an array."""
    is_lookup: bool = False
    """It picks rows of an identity matrix, which a program may do for other ends."""
    single_precision_in: tuple[str, ...] = ()
    """Parts of the import paths under which it gives 4 bytes a cell, and not 8."""


class Vocabulary(NamedTuple):
    """The strings that a library resolves to a loss, or to a metric."""

    offered: Sequence[str]
    """Those that all its versions know, which a fix may write."""
    others: Collection[str]
    meant: Mapping[str, Sequence[str]]
    """For a word from elsewhere, in lower case and without punctuation: what it may stand for."""
    closed_packages: Collection[str]
    """Those that add no name when they are imported."""
    in_any_case: Collection[str] = ()

    def knows(self, word: str) -> bool:
        return word in self.offered or word in self.others or word.lower() in self.in_any_case

    def may_be_extended_by(self, path: str) -> bool:
        return path.partition(".")[0] not in self.closed_packages


@dataclass(frozen=True, eq=False)
class Dialect:
    name: str
    """As its events name it, or `of_arrays` for a backend."""
    losses: Sequence[Row] = ()
    metrics: Sequence[Row] = ()
    estimators: Sequence[Row] = ()
    codes: Mapping[Clash, str] = field(default_factory=dict)
    """The rule that reports a clash, for those that several rules describe."""
    spell: Mapping[Op, str] = field(default_factory=dict)
    """With no spelling there is no fix."""
    verbs: Mapping[str, Verb] = field(default_factory=dict)
    """What its calls do with their arguments, by name. One that ends in a dot stands for all that begin so."""
    encoders: Mapping[str, Encoder] = field(default_factory=dict)

    tensors: str | None = None
    """The backend of what its losses are given in a loop of the user's own."""
    axis_keyword: str = "axis"
    first_axis_ranks: tuple[int, ...] = ()
    """The ranks of scores whose softmax runs over axis 0 unless it is given an axis."""
    loss_module: str = ""
    metric_module: str = ""
    loss_names: Vocabulary | None = None
    metric_names: Vocabulary | None = None
    dense_layers: tuple[str, ...] = ()
    """The layers that work on the last axis, whatever the rank."""
    weighs_every_class: bool = False
    """It takes class weights only under the keys 0, 1, 2..., with none left out."""
    activation_keyword: str | None = None
    """The argument by which its layers take an activation."""
    activation_modules: tuple[str, ...] = ()
    """The last names of the modules that have every activation, with no need for an axis."""
    loader_modes: Mapping[tuple[str, Target], str] = field(default_factory=dict)
    """For a loader's option and a form of labels, the value that gives that form."""
    finds_logits: bool = False
    """Its losses use the logits behind its own activations."""
    broadcasts: bool = False
    blanks_outliers: bool = False
    """In its arrays, an index that has no column is encoded as a row of zeros."""
    wraps_negatives: bool = False
    """In its arrays, a negative index is encoded as counted from the last column."""
    lacks_sigmoid: bool = False
    """Its spelling of the sigmoid is a formula."""
    index_types: tuple[str, ...] = ()
    """The types that its encoder takes, if it does not take all."""
    packages: tuple[str, ...] = ()
    otherwise: str | None = None
    """The backend to write in a file that imports none of `packages`."""
    requires: str = ""
    """What its spellings assume, in words."""

    def harm(self, listed: Harm) -> Harm:
        return Harm.MISLEADS if listed is Harm.BROADCASTS and self.broadcasts else listed

    def family_of(self, row: Row) -> list[Row]:
        rows = self.losses if row in self.losses else self.metrics
        return [each for each in rows if row.family and each.family == row.family]

    def sibling(self, row: Row, target: Target, takes: Scale | None = None) -> Row | None:
        """The row of the same family for other labels or scores."""
        fitting = (each for each in self.family_of(row) if each.target == target)
        return next((each for each in fitting if takes in (None, each.takes) or each.logits_option), None)


DIALECTS: dict[str, Dialect] = {}
VERBS: dict[str, Verb] = {}
ENCODERS: dict[str, Encoder] = {}
ESTIMATORS: dict[str, Row] = {}


def register(dialect: Dialect) -> None:
    DIALECTS[dialect.name] = dialect
    VERBS.update(dialect.verbs)
    ENCODERS.update(dialect.encoders)
    ESTIMATORS.update({row.name: row for row in dialect.estimators})


def of_arrays(backend: str) -> str:
    return f"{backend} arrays"


def of_backend(backend: str | None) -> Dialect:
    """An array of no known library is written as a list would be."""
    return DIALECTS[of_arrays(backend or "python")]
