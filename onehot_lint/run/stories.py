"""What is known of one value, in words, with the places that it comes from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from onehot_lint.facts import describe
from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.program import Program
from onehot_lint.findings import Span
from onehot_lint.run.spans import span_of
from onehot_lint.run.tracing import why_lost
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import NO_TRAIL, NOWHERE, Site, Step

_NOT_KNOWN = "not known"
_TARGETS = {
    "index": "class indices",
    "one-hot": "one row for each row of scores",
    "binary": "a 0 or 1 for each score",
    "any": "any number for each score",
}


class Fact(NamedTuple):
    name: str
    text: str
    span: Span | None = None


class Story(NamedTuple):
    title: str
    brief: str
    """Empty where nothing is known, or where the code itself says as much."""
    facts: tuple[Fact, ...]


class Teller:
    def __init__(self, program: Program) -> None:
        self._uses: dict[Value, list[LossApplied]] = {}
        self._roles: dict[Step, str] = {}
        """What is passed on to a loss, so that even an unknown value is known to be labels or scores."""
        for use in program.losses:
            for model in {use.model, use.scores.model}:
                if model is not None:
                    self._uses.setdefault(model, []).append(use)
            for title, arg in (("Scores", use.output), ("Labels", use.target)):
                self._roles |= dict.fromkeys(arg.value.trail.ancestry(passing_only=True), title)
            self._roles[use.loss_arg.value.trail] = "Loss"
        self._roles.pop(NO_TRAIL, None)

    def story(self, value: Value) -> Story | None:
        if isinstance(value, Labels) and value.form is not None:
            is_column = value.form in (Form.COLUMN, Form.COLUMNS, Form.FRACTIONAL, Form.TEXT)
            if is_column and value.trail not in self._roles:
                return Story("Data", "", tuple(_of_labels(value)))
            return Story("Labels", describe.labels(value), tuple(_of_labels(value)))
        if isinstance(value, Scores):
            return Story("Scores", describe.scores(value) if value.activation else "", tuple(_of_scores(value)))
        if isinstance(value, Loss):
            return Story("Loss", "", tuple(_of_loss(value)))
        if isinstance(value, Instance) and value in self._uses:
            return Story("Model", "", tuple(_of_model(self._uses[value])))
        if isinstance(value, Unknown | Array) and value.trail in self._roles:
            return Story(self._roles[value.trail], "", (*_of_array(value), _lost(value)))
        return None


def _at(name: str, text: str, site: Site) -> Fact:
    return Fact(name, text, None if site is NOWHERE else span_of(site))


def _lost(value: Value, name: str = "Lost at") -> Fact:
    step = describe.lost_at(value)
    reason = why_lost(step)
    return _at(name, reason if step.site is NOWHERE else f"{_quoted(step.site)}, {reason}", step.site)


def _quoted(site: Site) -> str:
    """A line of a settings file may hold a secret."""
    return "a setting" if site.frame.parsed.is_settings else f"`{site.quote}`"


def _of_array(value: Value) -> Iterator[Fact]:
    if isinstance(value, Array):
        yield Fact("Shape", str(value.shape) if value.rank is not None else _NOT_KNOWN)
        yield Fact("Dtype", value.dtype or _NOT_KNOWN)


def _of_labels(labels: Labels) -> Iterator[Fact]:
    yield Fact("Form", describe.form(labels))
    yield from _of_array(labels)
    has_range = labels.low is not None and labels.high is not None
    known_range = f"{'' if labels.exact else 'within '}{labels.low} to {labels.high}" if has_range else _NOT_KNOWN
    yield Fact("Encoded ids" if labels.is_rows else "Range", known_range)
    count = integer(labels.width if labels.is_rows else labels.classes)
    yield Fact("Classes", str(count or _NOT_KNOWN))
    made = describe.made_at(labels)
    if made is not NOWHERE:
        yield _at("Made by", _quoted(made), made)
    if not (has_range or count) and describe.lost_at(labels).lost:
        yield _lost(labels, "Range lost at")


def _of_scores(scores: Scores) -> Iterator[Fact]:
    yield Fact("Form", describe.scores(scores))
    yield from _of_array(scores)
    if scores.head:
        yield _at("Last layer", _quoted(scores.head.site), scores.head.site)
    if scores.activator and not (scores.head and scores.head.site.node is scores.activator.site.node):
        yield _at("Activation", _quoted(scores.activator.site), scores.activator.site)
    if scores.activation is None:
        yield _lost(scores)


def _of_loss(loss: Loss) -> Iterator[Fact]:
    yield _at("Name", loss.name, loss.written.site)
    yield Fact("Labels", _TARGETS[loss.target])
    if loss.takes:
        yield Fact("Scores", loss.takes)


def _of_model(uses: Iterable[LossApplied]) -> Iterator[Fact]:
    facts: list[Fact] = []
    for use in uses:
        scores, labels = use.scores, use.known_labels
        if scores.activation:
            facts.append(_at("Output", describe.scores(scores), scores.head.site if scores.head else NOWHERE))
        else:
            facts.append(_lost(use.output.value, "Output lost at"))
        if use.loss:
            facts.append(_at("Loss", describe.loss(use.loss), use.loss.written.site))
        if labels:
            facts.append(_at("Labels", describe.labels(labels), describe.made_at(labels)))
        elif use.role != "compile":
            facts.append(_lost(use.target.value, "Labels lost at"))
    yield from dict.fromkeys(facts)
