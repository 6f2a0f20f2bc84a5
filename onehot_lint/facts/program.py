"""All the events of one entry file, with the questions that rules ask across them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

from onehot_lint.config import Thresholds
from onehot_lint.facts.arrays import Labels, Scores, source_of
from onehot_lint.facts.choices import for_each_model
from onehot_lint.facts.counted import infers_its_width, is_counted
from onehot_lint.facts.events import (
    CategoryEncoded,
    Decoded,
    Encoded,
    EstimatorUsed,
    Event,
    IndexEncoded,
    LossApplied,
    ScoresMade,
)
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.modules import HeadApplied
from onehot_lint.facts.shapes import difference
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.trail import NO_TRAIL, Site, Step

if TYPE_CHECKING:
    from onehot_lint.facts.notebooks import Notebook

E = TypeVar("E", bound=Event)
T = TypeVar("T")
Calls = tuple[int, ...]


def grouped(events: Iterable[T], key: Callable[[T], Hashable]) -> dict[Hashable, list[T]]:
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for event in events:
        groups[key(event)].append(event)
    return groups


def head_place(value: Value | None) -> int | None:
    return value.head.site.place if isinstance(value, Scores) and value.head else None


def _maker(scores: Scores) -> int | None:
    """The head or, where that is out of view, the activation."""
    return head_place(scores) or (scores.activator.site.place if scores.activator else None)


class Execution(Protocol):
    """What the interpreter saw beside the events."""

    @property
    def assumed(self) -> bool: ...
    @property
    def handed_out(self) -> Collection[str]: ...
    @property
    def evaluations(self) -> Mapping[int, Sequence[Site]]: ...


class Program:
    notebook: Notebook | None = None

    def __init__(self, events: Sequence[Event], thresholds: Thresholds, execution: Execution) -> None:
        self.thresholds, self.execution = thresholds, execution
        self.memo: dict[Hashable, dict[Clash, Harm]] = {}
        events = [
            each for event in events for each in (for_each_model(event) if type(event) is LossApplied else [event])
        ]
        self._by_type = grouped(events, lambda event: type(event).__name__)
        self._by_place = grouped(events, lambda event: (type(event).__name__, event.site.place))
        self._lineages: dict[Value, frozenset[Calls]] = {}
        self._by_origins: dict[Hashable, object] = {}
        counted = {each.site.place for each in self.all(IndexEncoded) if infers_its_width(self, each)}
        for event in self.all(IndexEncoded) if counted else ():
            event.inferred |= event.site.place in counted and is_counted(event)

    def all(self, kind: type[E]) -> list[E]:
        return cast("list[E]", self._by_type.get(kind.__name__, []))

    def once_for_all_splits(self, question: Callable[[Program, Value], T], labels: Value) -> T:
        """For an answer that follows from the labels' origins alone. Many losses may share those."""
        key = question, *labels.trail.origins()
        if key not in self._by_origins:
            self._by_origins[key] = question(self, labels)
        return cast("T", self._by_origins[key])

    def at_same_place(self, event: E) -> list[E]:
        """Every run of the same call: more than one where a helper has several callers."""
        return self.at_place(type(event), event.site) or [event]

    def at_place(self, kind: type[E], site: Site) -> list[E]:
        return cast("list[E]", self._by_place.get((kind.__name__, site.place), []))

    @cached_property
    def losses(self) -> list[LossApplied]:
        """A `compile` stands in for a fit only where no fit is in view."""
        events = [event for event in self.all(LossApplied) if event.role != "metric"]
        fitted = {event.compiled for event in events if event.role != "compile"}
        return [event for event in events if event.role != "compile" or event.compiled not in fitted]

    @cached_property
    def losses_and_metrics(self) -> list[LossApplied]:
        """With the metric objects that a loop applies."""
        return [*self.losses, *(use for use in self.all(LossApplied) if use.role == "metric")]

    def fits_of(self, encoder: Value | None) -> list[CategoryEncoded]:
        return [each for each in self.all(CategoryEncoded) if each.instance is encoder and each.fitted is each]

    @cached_property
    def _groups(self) -> dict[Hashable, list[LossApplied]]:
        return grouped(self.losses, lambda event: event.group)

    def splits(self, event: LossApplied) -> list[LossApplied]:
        """The training, validation and test labels that meet this loss at this output."""
        return self._groups.get(event.group) or [event]

    @cached_property
    def _by_loss(self) -> dict[Hashable, list[LossApplied]]:
        return grouped(self.losses, lambda event: event.loss and event.loss.written.site.place)

    def sharing_loss(self, event: LossApplied) -> list[LossApplied]:
        """Every use that an edit of this loss would change."""
        return self._by_loss.get(event.loss and event.loss.written.site.place) or [event]

    @cached_property
    def _by_head(self) -> dict[Hashable, list[LossApplied]]:
        return grouped(self.losses, lambda event: head_place(event.scores))

    def sharing_head(self, scores: Scores | None) -> list[LossApplied]:
        """A library's losses say more of a head than arithmetic does, so formulas count only where there is none."""
        every = self._by_head.get(head_place(scores) or 0, [])
        return [use for use in every if not use.row.is_formula] or every

    @cached_property
    def _by_operand(self) -> dict[Hashable, list[LossApplied]]:
        operands = (lambda event: event.target.site.place, lambda event: event.output.site.place)
        return {place: events for key in operands for place, events in grouped(self.losses, key).items()}

    def sharing_operand(self, site: Site) -> list[LossApplied]:
        """Every use whose target or output is written here."""
        return self._by_operand.get(site.place, [])

    @cached_property
    def _measured(self) -> dict[Hashable, list[LossApplied]]:
        return grouped(
            (each for each in self.all(LossApplied) if each.role == "metric"), lambda e: head_place(e.scores)
        )

    def measuring(self, scores: Scores | None) -> list[LossApplied]:
        """Metric objects that a custom loop applies to this head."""
        return self._measured.get(head_place(scores) or 0, [])

    def measuring_labels(self, losses: Iterable[LossApplied]) -> list[LossApplied]:
        """Metric objects that a loop gives the labels of these losses, whatever it takes for the predictions."""
        sources = {source_of(use.truth) for use in losses}
        return [each for each in self.all(LossApplied) if each.role == "metric" and source_of(each.truth) in sources]

    @cached_property
    def _decodings(self) -> dict[Hashable, list[Decoded]]:
        return grouped(self.all(Decoded), lambda event: head_place(event.given))

    def decodings(self, scores: Scores | None) -> list[Decoded]:
        return self._decodings.get(head_place(scores) or 0, [])

    @cached_property
    def ranked(self) -> dict[Step, Site]:
        """Where values are decoded by a call that also passes their maxima on, which hides it from their readers."""
        return {event.given.trail: event.site for event in self.all(Decoded) if event.paired}

    @cached_property
    def _outputs(self) -> dict[int | None, list[Scores]]:
        made: dict[int | None, list[Scores]] = defaultdict(list)
        events: list[ScoresMade | HeadApplied | LossApplied] = [*self.all(ScoresMade), *self.all(HeadApplied)]
        for event in events + list(self.losses):
            made[_maker(event.scores)].append(event.scores)
        return made

    def outputs(self, scores: Scores) -> list[Scores]:
        """All that this head gives in the program, before and after any activation."""
        return self._outputs.get(_maker(scores) or 0, [])

    @cached_property
    def model_outputs(self) -> frozenset[Step]:
        """The steps at which a head, an activation or an estimator gave something."""
        made = [scores.trail for every in self._outputs.values() for scores in every]
        return frozenset([*made, *(use.result.trail for use in self.all(EstimatorUsed) if use.result)]) - {NO_TRAIL}

    @cached_property
    def _activations(self) -> dict[int, list[Scores]]:
        made: dict[int, list[Scores]] = defaultdict(list)
        for scores in (event.scores for event in self.all(ScoresMade)):
            sites = (scores.activator.site, scores.activator.applied) if scores.activator else ()
            for place in {site.place for site in sites if site}:
                made[place].append(scores)
        return made

    def activated_at(self, site: Site) -> list[Scores]:
        """Every result of the activation that is made or applied here."""
        return self._activations.get(site.place, [])

    @cached_property
    def _by_setting(self) -> dict[int, list[LossApplied]]:
        found: dict[int, list[LossApplied]] = defaultdict(list)
        for event in self.losses_and_metrics:
            for place in {site.place for site in _settings(event)}:
                found[place].append(event)
        return found

    def set_at(self, site: Site) -> list[LossApplied]:
        """Every use whose head or metrics an edit here would change."""
        return self._by_setting.get(site.place, [])

    def lineage(self, value: Value) -> frozenset[Calls]:
        """The calls that a value has passed through."""
        if value not in self._lineages:
            self._lineages[value] = frozenset(step.site.calls for step in value.trail.ancestry() if not step.passes)
        return self._lineages[value]

    def comes_from(self, value: Value | None, event: Event) -> bool:
        return value is not None and event.site.calls in self.lineage(value)

    def encoder_of_columns(self, labels: Labels) -> IndexEncoded | None:
        """The encoder that gave labels their last axis, even if their form has been lost since."""
        if isinstance(labels.encoding, IndexEncoded):
            return labels.encoding
        alike = (each for each in self.all(IndexEncoded) if labels.width and each.result.shape.last is labels.width)
        return next((each for each in alike if self.comes_from(labels, each)), None)

    @cached_property
    def _fed(self) -> dict[Calls, list[LossApplied]]:
        fed: dict[Calls, list[LossApplied]] = defaultdict(list)
        for event in self.losses:
            for calls in self.lineage(event.labels) if event.labels else ():
                fed[calls].append(event)
        return fed

    def fed_by(self, *encodings: Encoded) -> list[LossApplied]:
        """The losses whose labels descend from these encodings."""
        return [use for each in encodings for use in self._fed_by(each)]

    def _fed_by(self, encoding: Encoded) -> list[LossApplied]:
        fed = self._fed.get(encoding.site.calls, [])
        # The passes of a loop, and the instances of a class, make the same calls for different labels.
        others = {run.result.trail for run in self.at_same_place(encoding) if run.site.calls == encoding.site.calls}
        if len(others) == 1:
            return fed
        ancestries = ((use, others.intersection(use.truth.trail.ancestry())) for use in fed)
        return [use for use, runs in ancestries if encoding.result.trail in runs or not runs]

    def fed_directly(self, *encodings: Encoded) -> list[LossApplied]:
        """The losses that get these encodings' rows as they are."""
        return [use for each in encodings for use in self._fed_by(each) if made_by(use.labels, each)]

    def blends_rows(self, event: Encoded) -> bool:
        """Whether an encoder is given what smoothing or mixing made of one-hot rows: numbers in their very shape."""
        given = event.labels
        return given.form is None and any(
            self.comes_from(event.given, first)
            and given.rank in (None, first.result.rank)
            and difference(given.width, first.result.shape.last) == 0
            for first in self.all(IndexEncoded)
            if first.site.tick < event.site.tick
        )

    def by_labels(self, encodings: Iterable[IndexEncoded]) -> list[list[IndexEncoded]]:
        """Group encodings that are splits of the same labels: by the loss or head they meet, else by their origin."""
        groups: dict[Hashable, list[IndexEncoded]] = {}
        homes: dict[Hashable, Hashable] = {}
        for encoding in sorted(encodings, key=lambda event: not self.fed_by(event)):
            place, origin = encoding.site.place, _origin(encoding)
            meets = [event.group for event in self.fed_by(encoding)]
            meets += [(head, origin) for event in self.fed_by(encoding) if (head := head_place(event.scores))]
            keys = [place, *meets] if meets else [place, origin]
            home = next((homes[key] for key in keys if key in homes), place)
            for key in (*keys, origin):
                homes.setdefault(key, home)
            groups.setdefault(home, []).append(encoding)
        return [sorted(group, key=lambda event: event.site.tick) for group in groups.values()]


def _settings(event: LossApplied) -> Iterator[Site]:
    yield from (metric.written.site for metric in event.metrics)
    scores: Scores | None = event.scores
    if scores and scores.head:
        yield from (scores.head.site, *_sites_of(scores.head.width))
    while scores and (activator := scores.activator):
        yield from (activator.site, activator.applied or activator.site)
        yield from _sites_of(activator.name) if activator.name else ()
        scores = scores.before


def _sites_of(arg: Arg) -> list[Site]:
    trail = arg.value.trail
    return [arg.site, *(origin.site for origin in trail.origins()), *(trail.omitted[:1] if trail.omitted else ())]


def _origin(encoding: IndexEncoded) -> Hashable:
    """Equal for labels that one encoder object numbered, or else that were loaded together."""
    coder = encoding.labels.encoding
    numbered_by = coder.instance if isinstance(coder, CategoryEncoded) else None
    return numbered_by or source_of(encoding.given), encoding.given.column


def made_by(labels: Value | None, encoding: Encoded) -> bool:
    made = getattr(labels, "encoding", None)
    return made is not None and made.site.calls == encoding.site.calls
