"""What library models report to the rules."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from onehot_lint.facts import dialects
from onehot_lint.facts.arrays import Array, Labels, Scores, Table, to_labels
from onehot_lint.facts.dialects import Dialect, Encoder
from onehot_lint.facts.feeds import Feed
from onehot_lint.facts.losses import Loss, Measure, Metric
from onehot_lint.facts.measures import Row
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.context import PLAINLY, Context
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer, text
from onehot_lint.values.trail import Site, Truthy

Role = Literal["training", "validation", "evaluation", "call", "compile", "metric"]
Family = Literal["linear", "svm", "neighbours", "tree", "other"]
NO_ROW = Row("")
"""Stands for a loss, a metric or an estimator that has no row. Nothing clashes with it."""
_NO_SCORES = Scores()


@dataclass(eq=False, repr=False)
class Event(Truthy):
    site: Site
    context: Context = field(default=PLAINLY, kw_only=True)

    def doubted(self, unknown: Value) -> Event | None:
        """What is left of it when its call has an argument that is not understood."""
        return None

    @property
    def manner(self) -> Hashable:
        """Equal for events that want the same form of their operands."""
        return type(self).__name__


@dataclass(eq=False, repr=False)
class Encoded(Event):
    encoder: str
    source: Arg
    given: Array
    """The source as an array, as it was known before this call."""
    result: Array

    @property
    def labels(self) -> Labels:
        """What was given, with a form of None if that is not known."""
        return to_labels(self.given)


@dataclass(eq=False, repr=False)
class IndexEncoded(Encoded):
    """Class indices were spread into one-hot rows of a width that is given or inferred."""

    width: Arg | None = None
    """The argument, if there is one, even where it is None."""
    inferred: bool = False
    repeated: bool = False
    path: str = ""

    @property
    def traits(self) -> Encoder:
        return dialects.ENCODERS.get(self.encoder, Encoder())

    @property
    def cell_bytes(self) -> int:
        is_single = self.result.dtype == "float32" or any(part in self.path for part in self.traits.single_precision_in)
        return 4 if is_single else 8

    @property
    def blanks_outliers(self) -> bool:
        return dialects.of_backend(self.result.backend).blanks_outliers

    @property
    def wraps_negatives(self) -> bool:
        return self.traits.is_lookup or dialects.of_backend(self.result.backend).wraps_negatives


@dataclass(eq=False, repr=False)
class CategoryEncoded(Encoded):
    """Values of any kind were given codes or columns, from the categories that some data held."""

    output: Literal["codes", "columns"] = "codes"
    column: Hashable = None
    fitted: CategoryEncoded | None = None
    """The call that chose the categories. None where they are fixed or that call is out of view."""
    instance: Instance | None = None
    receiver: Site | None = None
    method: str = ""
    levels: frozenset[Hashable] | None = None
    level_count: int = 0
    """How many levels the source shows. 0 if it does not."""
    ordered: bool = False
    drops_first: Arg | None = None
    stored: Site | None = None
    """The `frame[column]` that the result was assigned to."""
    stored_in: Site | None = None
    stored_as: Hashable = None
    inputs: Mapping[Hashable, Array] = field(default_factory=dict)
    """Where a frame was encoded: those of its columns that are known to have been."""
    boolean: bool = False
    """Its columns hold True and False."""
    stands_for: CategoryEncoded | None = None
    """Set on the stand-in that `perhaps` gives."""

    @cached_property
    def perhaps(self) -> CategoryEncoded:
        """What is left of this encoding in a selection of columns that may or may not hold its output."""
        return self if self.stands_for else replace(self, stands_for=self)

    @property
    def original(self) -> CategoryEncoded:
        return self.stands_for or self


@dataclass(eq=False, repr=False)
class LossApplied(Event):
    framework: str
    role: Role
    loss_arg: Arg
    target: Arg
    output: Arg
    labels: Array | None = None
    metrics: tuple[Metric, ...] = ()
    model: Instance | None = None
    compiled: Site | None = None
    key: Hashable = None
    """Which output of the model."""
    data: Arg | None = None
    """The `x` of a Keras call."""
    beside: Arg | None = None
    """Labels passed beside a stream that has its own."""
    weighted: bool = False
    weights: Arg | None = None
    """Those of each class, where the call that trains is given them."""
    class_names: Value | None = None
    """What the model was told to call its outputs, by their indices."""
    guessed: bool = False
    """The model is known to be Keras only from the way it is used."""
    api: str = ""
    """The dialect, for a framework that has several."""
    within: LossApplied | None = None
    """For a call in the user's own Keras loss: the `fit` or `compile` that ran it."""

    def doubted(self, unknown: Value) -> Event | None:
        loss, target, output = (Arg(unknown, arg.site) for arg in (self.loss_arg, self.target, self.output))
        return replace(self, loss_arg=loss, target=target, output=output, labels=None, metrics=(), beside=None)

    @property
    def loss(self) -> Loss | None:
        return self.loss_arg.value if isinstance(self.loss_arg.value, Loss) else None

    @property
    def measure(self) -> Measure | None:
        """The loss, or the one metric that a loop applies."""
        return self.metrics[0] if self.role == "metric" and self.metrics else self.loss

    @property
    def row(self) -> Row:
        return self.loss.row if self.loss else NO_ROW

    @property
    def manner(self) -> Hashable:
        return self.row

    @property
    def dialect(self) -> Dialect:
        return dialects.DIALECTS[self.api or self.framework]

    @property
    def scores(self) -> Scores:
        """With every field unknown if the output is."""
        return self.output.value if isinstance(self.output.value, Scores) else _NO_SCORES

    @property
    def is_per_sample(self) -> bool:
        """It may give a value for each sample, and not one for all."""
        reduction = self.loss and self.loss.options.get("reduction")
        return reduction is not None and text(reduction.value) not in ("mean", "sum", "batchmean")

    @property
    def units(self) -> int | None:
        return integer(self.scores.width)

    @cached_property
    def truth(self) -> Labels:
        """The labels, with a form of None if that is not known."""
        return to_labels(self.labels)

    @property
    def known_labels(self) -> Labels | None:
        return self.labels if isinstance(self.labels, Labels) and self.labels.form else None

    @property
    def feed(self) -> Feed | None:
        return self.data.value if self.data and isinstance(self.data.value, Feed) else None

    @property
    def group(self) -> Hashable:
        """Equal for all the splits that meet one loss at one output."""
        if self.compiled is not None:
            return self.compiled, self.key
        head = self.scores.head
        return (self.measure.written.site.place if self.measure else self.site.place), head and head.site.place


@dataclass(eq=False, repr=False)
class NamesMiscounted(Event):
    """A model was given a number of classes, and a table of names of another `size`."""

    count: Arg
    names: Arg
    size: Value
    is_count_last: bool
    """Where a library lets the later of the two win, the names are then dropped."""
    count_option: str
    names_option: str


@dataclass(eq=False, repr=False)
class ScoresMade(Event):
    """A model predicted, or an activation was applied."""

    scores: Scores


@dataclass(eq=False, repr=False)
class EstimatorUsed(Event):
    method: str
    name: str
    family: Family
    estimator: Instance
    features: Arg | None
    given: Array | None
    target: Arg | None = None
    labels: Array | None = None
    result: Value | None = None
    classifier: bool = False
    classes: Arg | None = None
    """A list of the classes that is given beside the target."""
    is_shallow: bool = False
    """It grows trees of limited depth."""
    is_unpenalised_with_intercept: bool = False

    @property
    def row(self) -> Row:
        return dialects.ESTIMATORS.get(self.name, NO_ROW)

    @property
    def takes_any_width(self) -> bool:
        """The width of a network's input is written out in its layers."""
        return not any(kind.startswith("keras") for kind in self.estimator.kinds)


@dataclass(eq=False, repr=False)
class Transformed(EstimatorUsed):
    """A scaler, an imputer, `.values` or the like read encoded features on their way to a model."""


@dataclass(eq=False, repr=False)
class ColumnsPicked(Event):
    """An expression made a frame of some of another's columns, encoded ones among them."""

    frame: Table


@dataclass(eq=False, repr=False)
class MetricApplied(Event):
    """A scikit-learn metric, or `==` between predictions and labels."""

    name: str
    truth: Arg
    prediction: Arg
    expected: Array
    predicted: Array
    row: Row = NO_ROW
    measure: Measure | None = None
    """With its options, where one of them sets the task."""
    framework: str = ""
    options: Mapping[str, Arg] = field(default_factory=dict)
    shows_options: bool = False
    """It has no others."""

    def lacks(self, option: str) -> bool:
        return self.shows_options and option not in self.options

    @property
    def manner(self) -> Hashable:
        return self.name


@dataclass(eq=False, repr=False)
class Decoded(Event):
    """An `argmax`."""

    source: Arg
    given: Array
    axis: Arg | None
    result: Labels
    axis_keyword: str = "axis"
    paired: bool = False
    """The indices come with the maxima, as from `torch.max`."""


@dataclass(eq=False, repr=False)
class PrecisionMixed(Event):
    """The program uses PyTorch's autocast."""
