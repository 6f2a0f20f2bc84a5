"""A loss, a metric or an objective as one row of plain data: what it takes, and what goes wrong otherwise."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from onehot_lint.findings import Severity

Target = Literal["index", "one-hot", "binary", "any"]
"""A class index or a row for each row of scores, a 0 or 1 for each score, or any number for each score."""
Scale = Literal["logits", "probabilities", "log-probabilities"]


class Harm(Enum):
    RAISES = auto()
    """On every run. Only this can make a fix that changes results safe."""
    FAILS = auto()
    """It cannot learn what it is meant to, and may raise."""
    BROADCASTS = auto()
    """It raises, except in a dialect that broadcasts the labels and shows a wrong number."""
    MISLEADS = auto()
    """It fails on some data, learns worse, or shows a wrong number."""
    FRAGILE = auto()

    @property
    def severity(self) -> Severity:
        return "note" if self is Harm.FRAGILE else "warning" if self is Harm.MISLEADS else "error"


class Clash(Enum):
    """A way in which scores and labels can fail to suit a row. `facts/clashes/` has the test of each."""

    # The form of the labels
    IDS_FOR_ROWS = auto()
    IDS_FOR_ONE_UNIT = auto()
    ROWS_FOR_IDS = auto()
    IDS_FOR_BINARY = auto()
    CLASSES_FOR_BINARY = auto()
    MULTI_LABEL = auto()
    # Their values
    TEXT = auto()
    WORDS = auto()
    SPARSE = auto()
    FRACTIONS = auto()
    NEGATIVE = auto()
    OTHER_PAIR = auto()
    ONE_BASED = auto()
    NOT_LONG = auto()
    NOT_FLOAT = auto()
    TOO_PRECISE = auto()
    # Widths and shapes
    OTHER_COLUMNS = auto()
    INDEX_TOO_LARGE = auto()
    REGROUPED = auto()
    MANY_UNITS = auto()
    ONE_UNIT = auto()
    SPARE_AXIS = auto()
    CLASSES_LAST = auto()
    UNIT_AXIS = auto()
    AXES_KEPT = auto()
    STEPS_LOST = auto()
    # The scale of the scores
    NOT_PROBABILITIES = auto()
    NOT_LOGARITHMS = auto()
    PROBABILITIES_FOR_LOGARITHMS = auto()
    NORMALISED_TWICE = auto()
    LOG_SOFTMAX_OF_PROBABILITIES = auto()
    SOFTMAX_OF_PROBABILITIES = auto()
    SIGMOID_TWICE = auto()
    SOFTMAX_FOR_BINARY_LOGITS = auto()
    SIGMOIDS_FOR_ONE_CLASS = auto()
    RELU_OR_TANH_FOR_PROBABILITIES = auto()
    RELU_FOR_LOGITS = auto()
    TANH_FOR_LOGITS = auto()
    LOGITS_FOR_TARGET = auto()
    # A loss that is written out as arithmetic
    LOGITS_IN_FORMULA = auto()
    IDS_IN_FORMULA = auto()
    BROADCAST_IN_FORMULA = auto()
    # A metric beside a loss, on a task that it was not made for
    ON_ID_VECTOR = auto()
    ON_OTHER_IDS = auto()
    ON_ROWS = auto()
    ON_ONE_UNIT = auto()
    ON_ONE_UNIT_AND_VECTOR = auto()
    ON_MULTI_LABEL = auto()
    # A metric that compares classes
    SCORES_FOR_CLASSES = auto()
    LOGITS_FOR_METRIC = auto()
    ROWS_BESIDE_CLASSES = auto()
    ROWS_FOR_CLASSES = auto()
    TEXT_BESIDE_NUMBERS = auto()
    # A metric of one class against the rest
    COLUMNS_FOR_ONE_SCORE = auto()
    NO_POSITIVE_NAME = auto()
    # A task that an option sets
    MORE_THAN_TWO = auto()
    PREDICTS_MORE_THAN_TWO = auto()
    ROWS_FOR_TWO_CLASSES = auto()
    ONE_SCORE_FOR_CLASSES = auto()
    SEVERAL_FOR_ONE_CLASS = auto()
    ROWS_FOR_ONE_CLASS = auto()
    IDS_FOR_FLAGS = auto()
    # The count that goes with it
    NO_COUNT = auto()
    TWO_WITHOUT_COUNT = auto()
    SPARE_COUNT = auto()
    OTHER_COUNT = auto()
    COUNT_BELOW_LABELS = auto()
    COUNT_BELOW_PREDICTIONS = auto()
    # An estimator that is fitted
    FITTED_ON_ROWS = auto()
    FITTED_FROM_ONE = auto()
    FITTED_ON_OTHER_CODES = auto()
    # Labels and predictions in each other's place: in a loss, and in a metric function
    SWAPPED = auto()
    SWAPPED_IDS = auto()
    SCORES_FOR_IDS = auto()
    SWAPPED_LOGITS = auto()
    SCORES_FOR_TRUTH = auto()
    PREDICTIONS_FOR_TRUTH = auto()
    # Weights and names for each class: of a loss, of a fit, of an estimator, and of a metric function
    OTHER_WEIGHT_COUNT = auto()
    WEIGHTS_WITHOUT_KEYS = auto()
    WEIGHT_KEYS_REFUSED = auto()
    WEIGHT_KEYS_SHIFTED = auto()
    FITTED_WITH_OTHER_KEYS = auto()
    OTHER_NAME_COUNT = auto()


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    """As a function or a string."""
    class_name: str = ""
    target: Target = "any"
    takes: Scale | None = None
    harm: Mapping[Clash, Harm] = field(default_factory=dict)
    """A clash that is not listed is not reported."""
    family: str = ""
    """A fix swaps a row only for another of its family."""
    aliases: tuple[str, ...] = ()
    axis: int = -1
    """Where it looks for the classes. At -1, it also takes a single sample."""
    takes_soft_rows: bool = False
    """An index loss that reads floating-point rows as class probabilities."""
    keeps_channel: bool = False
    """An index loss whose labels keep the class axis, with a size of one."""
    any_integers: bool = False
    """An index loss that takes integers of every size, and not only of 64 bits."""
    unreduced: bool = False
    """It gives a value for each label, so the program can mask some of them out afterwards."""
    needs_equal_ranks: bool = False
    """A metric that refuses a vector of labels beside a column of scores."""
    needs_full_precision: bool = False
    """It refuses to run under mixed precision."""
    any_width: bool = False
    """It reads only which column of the labels is largest."""
    is_formula: bool = False
    """The program writes it out as arithmetic."""

    positional: tuple[str, ...] = ()
    """The options that may come by position, in order."""
    keywords: tuple[str, ...] = ()
    """Its other options. One that is in neither list makes the call unknown."""
    sets: Mapping[str, bool | float | str] = field(default_factory=dict)
    """Options that tell it from another row of the same name. A swap writes them."""
    portable: frozenset[str] = frozenset()
    """The options that mean the same to a sibling with another target."""
    metric_names: Mapping[str, str] = field(default_factory=dict)
    """For an objective: the name under it of each metric that it or a sibling can be scored by."""
    per_class: tuple[str, ...] = ()
    """The options that hold the number of classes, or one number for each."""
    codes: Mapping[Clash, str] = field(default_factory=dict)
    """The rule that reports a clash of this row, in place of the usual one."""
    count_option: str | None = None
    """The option that must say how many classes or labels there are."""
    width_option: str = ""
    """For an objective that also makes its model's outputs: the option that says how many."""
    logits_option: str | None = None
    logits_by_default: bool = False
    cut_option: str | None = None
    """For a metric that cuts the scores at 0.5: the option that moves the cut."""
    positive_option: str | None = None
    """It weighs a yes against a no."""
    classes_option: str | None = None
    """It lists the classes, which are otherwise those that occur."""
    ignore_option: str | None = None
    ignores: int | None = None
    """The label that it skips by default."""

    @property
    def options(self) -> frozenset[str]:
        return frozenset({*self.positional, *self.keywords})

    @property
    def compares_classes(self) -> bool:
        return Clash.SCORES_FOR_CLASSES in self.harm
