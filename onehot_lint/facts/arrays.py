"""Arrays of any library, and the two kinds that matter most: labels and scores."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeGuard

from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Dim, Shape, agreed
from onehot_lint.values.base import DISAGREEMENT, Arg, Value, join, joined_trail, replace
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import NO_TRAIL, Basis, Site, Step

if TYPE_CHECKING:
    from onehot_lint.facts.events import CategoryEncoded, Encoded
    from onehot_lint.facts.feeds import Loader

Backend = Literal["numpy", "pandas", "tensorflow", "torch", "jax", "python"]
IMMUTABLE = frozenset({"tensorflow", "jax"})
"""The backends whose arrays never change in place."""
Activation = Literal["linear", "softmax", "log_softmax", "sigmoid", "relu", "tanh", "probability"]
"""`probability` is a calibrated output that no activation in the program made, such as `predict_proba`."""

SQUASHED = ("softmax", "sigmoid")
SUBSET = "a subset is taken here"
"""The note of a step that takes some of the rows."""


ENCODED = "encoded by"
"""How the note of a step that spreads class indices into rows begins."""
REGROUPED = "cut into rows of another width"
"""The note of a reshape whose rows straddle those of the scores."""
FILLED = "filled here"
"""The note of a step that gives a buffer its values."""
NOISE = "random numbers"
"""The note of a step that draws them."""
SPLIT_MASK = "the mask of a split"
"""The note of a step that gives a mask under which every class occurs."""
WORD_IDS = "word ids, numbered from 1"
"""The note of a step that makes them. Its parent is the tokenizer."""
EVERY_STEP = "an output for every step"
"""The note of a step of a recurrent layer. Its site is the option that asks for them."""
SAMPLES_SECOND = "the samples are on the second axis"
"""The note of a step of a recurrent layer that puts the steps, or its own layers, first."""
OWN_WIDTH = "normalised here"
"""The note of a step of a layer that keeps the width of its input, but has to be told it."""
ONE_ROW = "the value of one row"
"""The note of a step whose site is written for a single sample, though the value stands for all of them."""
PRINTED = "the saved output of this tells what it holds"
"""The note of a step that learns from a notebook's output."""
QUERIED = "named in a query"
"""The action of a use of a column."""
_TESTS = frozenset({"==", "!=", "<", "<=", ">", ">=", "isin", "between", "ne", QUERIED})
_LENGTHS = ("len({})", "{}.shape[0]")
FEW_ROWS = 20
"""A slice with fewer rows than this may well lack a class."""


class Form(Enum):
    INDEX = "class indices"
    ONE_HOT = "one-hot rows"
    MULTI_HOT = "multi-hot rows"
    FLAGS = "rows of 0s and 1s"
    ID_LISTS = "lists of ids"
    TEXT = "text"
    FRACTIONAL = "fractional numbers"
    COLUMN = "one column of unseen values"
    COLUMNS = "several table columns"


@dataclass(frozen=True, eq=False, repr=False)
class Array(Value):
    """Every field may be unknown. None, False and the empty set all claim nothing."""

    trail: Step = NO_TRAIL
    shape: Shape = UNKNOWN_SHAPE
    dtype: str | None = None
    backend: Backend | None = None
    many: bool = False
    """Its first axis runs over many samples."""
    batch: bool = False
    """It comes from one batch of a stream."""
    codings: frozenset[CategoryEncoded] = frozenset()
    """The category encodings whose output is among its columns."""
    column: Hashable = None
    """The table column that it came from."""
    order: Loader | None = None
    """Its rows are in the order in which this loader yields them."""

    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("series", "array") if self.backend == "pandas" else ("array",)

    @property
    def rank(self) -> int | None:
        return self.shape.rank

    @property
    def may_be_batch_of_one(self) -> bool:
        return self.batch and not self.many

    @property
    def floating(self) -> bool | None:
        return None if self.dtype is None else self.dtype.startswith("float")

    def grounds(self) -> Iterable[Value | None]:
        """No fact rests on the number of samples."""
        return self.shape.dims[not self.shape.open :]

    def common(self, **changes: Any) -> dict[str, Any]:
        """The fields that every kind of array has."""
        return {name: self.__dict__[name] for name in Array.__dataclass_fields__} | changes

    def merge(self, other: Value) -> Value | None:
        if not isinstance(other, Array):
            return None
        if self.is_empty != other.is_empty:
            # An array that is grown from nothing holds whatever is appended to it.
            grown = other if self.is_empty else self
            return replace(grown, shape=grown.shape.with_rows(None))
        kind = type(self) if type(self) is type(other) else Array
        fields = {name: _shared(self.__dict__[name], other.__dict__[name]) for name in kind.__dataclass_fields__}
        lost = kind is not type(self) or any(fields.get(key, 0) is None for key in ("form", "activation"))
        fields["trail"] = joined_trail(self, other, DISAGREEMENT if lost and self._disagrees(other) else "")
        fields["shape"] = self.shape.merge(other.shape)
        fields["codings"] = self._merged_codings(other)
        return kind(**self._complete_merge(other, fields))

    @property
    def is_empty(self) -> bool:
        return integer(self.shape.rows) == 0

    def _disagrees(self, other: Array) -> bool:
        return type(self) is not Array and type(other) is not Array

    def _merged_codings(self, other: Array) -> frozenset[CategoryEncoded]:
        return self.codings & other.codings

    def _complete_merge(self, other: Array, fields: dict[str, Any]) -> dict[str, Any]:
        return fields

    def signature(self) -> Hashable:
        return type(self).__name__, self.rank, integer(self.shape.last), self.dtype


def _shared(first: object, second: object) -> object:
    if first is second or first == second:
        return first
    if isinstance(first, bool):
        return False
    if isinstance(first, Head | Activator) and isinstance(second, Head | Activator):
        return first if first.site.node is second.site.node else None
    return agreed(first, second) if isinstance(first, Value) and isinstance(second, Value) else None


@dataclass(frozen=True, eq=False, repr=False)
class Labels(Array):
    form: Form | None = None
    low: int | None = None
    high: int | None = None
    """With `low`, bounds the class ids. For one-hot rows, those of the ids that were encoded."""
    exact: bool = False
    """The bounds are reached in the data that this is drawn from, not narrowed by a selection."""
    complete: bool = False
    """Every class provably occurs in this very array."""
    mixed: bool = False
    """The rows are in no order of class, so a slice is as varied as the whole."""
    independent: bool = False
    """For 0s and 1s: each was decided on its own, as by a threshold, so a row is not meant to be one-hot."""
    several: Dim = None
    """For 0s and 1s: the width of the rows, if the code that made them can put several 1s in one."""
    flat_of: Arg | None = None
    """The one-hot rows that were strung together to make it."""
    sparse: bool = False
    """It is one of SciPy's sparse matrices."""
    classes: Dim = None
    levels: frozenset[Hashable] | None = None
    wording: Literal["names", "scale"] | None = None
    """For text from a file, whose levels are not kept: they are words, and perhaps those of an ordered scale."""
    encoding: Encoded | None = None
    listing: Loader | None = None
    """It is this loader's `.classes`, in the order of its files."""
    blank: int | None = None
    """For a buffer that holds only its fill value: how many loops were open when it was made."""
    predicted_by: Instance | None = None
    drawn_from: int | None = None
    """For a subset: how many rows the whole has."""

    @property
    def width(self) -> Dim:
        return self.shape.last

    @property
    def is_rows(self) -> bool:
        """The last axis runs over the classes."""
        return self.form in (Form.ONE_HOT, Form.MULTI_HOT)

    @property
    def counts_up(self) -> bool:
        """Each id occurs once, as in `arange`."""
        return self.rank == 1 and self.classes is not None and self.shape.last is self.classes

    @property
    def is_ids(self) -> bool:
        """One class for each sample, step or pixel."""
        return self.form in (Form.INDEX, Form.COLUMN)

    def merge(self, other: Value) -> Value | None:
        if (
            isinstance(other, Labels)
            and self.blank is not None
            and other.blank is not None
            and (fuller := self._fuller(other))
        ):
            return fuller
        if isinstance(other, Labels) and (self.form is None) != (other.form is None):
            empty, filled = (self, other) if self.form is None else (other, self)
            if empty.blank is not None and empty.trail in filled.trail.ancestry():
                return filled
        return super().merge(other)

    def _fuller(self, other: Labels) -> Labels | None:
        """Of two states of one buffer that a loop fills, the one that has had the higher class written."""
        less, more = sorted((self, other), key=lambda each: each.high or 0)
        is_marked = more.high == 1 and (more.form is None or more.several is not None)
        if not (is_marked or (more.exact and more.low is None)) or less.is_rows or more.is_rows:
            return None
        if less.high is None or less.high == more.high or source_of(less) is not source_of(more):
            return None
        return replace(more, trail=joined_trail(self, other))

    def _complete_merge(self, other: Array, fields: dict[str, Any]) -> dict[str, Any]:
        if isinstance(other, Labels) and self.encoding and other.encoding:
            fields["encoding"] = self.encoding if self.encoding.site.node is other.encoding.site.node else None
        if isinstance(other, Labels) and self.levels and other.levels and self.levels != other.levels:
            # The two may be items of one list, which has the classes of both.
            fields["classes"] = None
        return fields

    def signature(self) -> Hashable:
        return super().signature(), self.form, self.low, self.high

    def grounds(self) -> Iterable[Value | None]:
        return *super().grounds(), self.classes

    def runs_through_file(self) -> bool:
        return self.rank == 0 and self.exact and self.trail.basis is Basis.READ

    def may_have_lost_a_class(self) -> bool:
        steps = [] if self.exact else list(self.trail.ancestry(passing_only=True))
        cut = max((step.site.tick for step in steps if step.note == SUBSET), default=None)
        return cut is not None and any(_is_tested(self.column, step, cut) for step in steps)

    def selected(self) -> Value:
        return replace(self, exact=False, complete=False)

    def sliced(self) -> Value:
        return replace(self, complete=False) if self.are_shuffled_positions else self.selected()

    @property
    def are_shuffled_positions(self) -> bool:
        """Some of a shuffle of all of something. Any other count may be that of its first rows, which are sorted."""
        recipe = self.classes and self.classes.trail.recipe
        is_length = self.classes is None or (recipe is not None and recipe.template in _LENGTHS)
        return self.mixed and self.exact and self.high is None and is_length

    def formless(self) -> Labels:
        """Once rows are cut up, nothing that was known of the classes describes the values."""
        unbounded = replace(self, low=None, high=None, levels=None, classes=None, exact=False, complete=False)
        return replace(unbounded, form=None, blank=None)


def _is_tested(name: Hashable, step: Step, until: float) -> bool:
    """The step is a column's own, or that of a frame from which it was taken without being known."""
    taken = step.memory and step.memory.fields.get(("column", name))
    uses = (*step.uses, *(taken.trail.uses if taken else ()))
    return any(use.action in _TESTS and use.site.tick <= until for use in uses)


class Head(NamedTuple):
    """The layer that sets the number of outputs."""

    site: Site
    width: Arg
    is_whole_model: bool = False
    """The site loads a model, and takes none of a layer's options."""


class Activator(NamedTuple):
    """How an activation was written, which decides how it can be rewritten."""

    site: Site
    style: Literal["argument", "layer", "function", "method"]
    name: Arg | None = None
    """For an argument such as `activation="softmax"`: that argument."""
    axis: Arg | None = None
    applied: Site | None = None
    """The call that applies it, or its place in a list of layers."""
    operand: Site | None = None
    """The input, where `applied` is a call."""


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Array):
    activation: Activation | None = None
    class_axis: int | None = None
    """Counted from the end."""
    axis: int | None = None
    """The axis of a softmax, as written."""
    normalised: Dim = None
    """How many values a softmax shares its probability among."""
    head: Head | None = None
    activator: Activator | None = None
    before: Scores | None = None
    """What the activation was applied to."""
    name: str | None = None
    evaluating: bool = False
    """It came from a module in eval mode."""
    model: Instance | None = None
    trained_on: Labels | None = None
    """For an estimator's probabilities: the labels whose sorted values name the columns."""

    @property
    def width(self) -> Dim:
        return None if self.class_axis is None else self.shape.dim(self.class_axis)

    @property
    def head_units(self) -> int | None:
        """Whatever has been done to their axis since."""
        return integer(self.head.width.value) if self.head else None

    @property
    def is_probabilities(self) -> bool:
        return self.activation in ("softmax", "sigmoid", "probability")

    def signature(self) -> Hashable:
        return super().signature(), self.activation


@dataclass(frozen=True, eq=False, repr=False)
class Table(Array):
    """A data frame. `codings` holds those of its known columns and `loose` together."""

    columns: Mapping[Hashable, Value] = field(default_factory=dict)
    closed: bool = False
    """It has no other columns."""
    flat: bool = False
    """Each cell holds one value, as in a CSV file, and not a list."""
    loose: frozenset[CategoryEncoded] = frozenset()
    """Codings in columns whose names are not known."""
    fixed: bool = False
    """Some of its columns were given their categories, or it was aligned with another frame."""

    @property
    def kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("table",)

    def _merged_codings(self, other: Array) -> frozenset[CategoryEncoded]:
        # `if the column is text: encode it` encodes some columns, so an unnamed coding survives a join.
        loose = self.loose | other.loose if isinstance(other, Table) else frozenset()
        return self.codings & other.codings | {coding for coding in loose if coding.column is None}

    def _complete_merge(self, other: Array, fields: dict[str, Any]) -> dict[str, Any]:
        if isinstance(other, Table):
            unknown = Array(fields["trail"])
            names = {**self.columns, **other.columns}
            columns = {name: join(self.columns.get(name, unknown), other.columns.get(name, unknown)) for name in names}
            fields |= {"columns": columns, "loose": (self.loose | other.loose) & fields["codings"]}
            fields["fixed"] = self.fixed or other.fixed
        return fields

    def signature(self) -> Hashable:
        return Table


def is_logits(value: Value | None) -> TypeGuard[Scores]:
    return isinstance(value, Scores) and value.activation == "linear"


def to_labels(array: Array | None) -> Labels:
    """With a form of None if that is not known."""
    return array if isinstance(array, Labels) else Labels(**array.common()) if array else Labels()


def split_of(value: Value) -> Step:
    """The step that made these rows: a load, a slice or one side of a split."""
    step = value.trail
    while step.parents and step.note != SUBSET:
        step = step.parents[0]
    return step


def source_of(value: Value) -> Step:
    """The step from which every split of this data descends."""
    step = value.trail
    while step.parents:
        step = step.parents[0]
    return step
