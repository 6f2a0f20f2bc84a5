"""Strings that a library is asked to resolve to a loss or a metric."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import NamedTuple

from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.dialects import Vocabulary
from onehot_lint.facts.events import Event, LossApplied
from onehot_lint.facts.losses import Loss, Metric
from onehot_lint.facts.measures import Harm, Row
from onehot_lint.facts.program import Program
from onehot_lint.values import naming
from onehot_lint.values.base import Arg
from onehot_lint.values.objects import External, Function, Imported, Module
from onehot_lint.values.scalars import text

_SLIP, _NEAR = 0.85, 0.6
"""How like a known name a word must be to pass for a slip of the pen, and to be worth a suggestion."""


@dataclass(eq=False, repr=False)
class NamesRegistered(Event):
    """The program gives a library losses or metrics of its own, to be found by name."""


@dataclass(eq=False, repr=False)
class ScorerNamed(Event):
    """A search or a cross-validation is told what to score by."""

    names: list[Arg]
    vocabulary: Vocabulary


@dataclass(eq=False, repr=False)
class MetricNamed(Event):
    """A booster or a search computes a metric that it was given by name."""

    name: Arg
    has_two_classes: bool
    names: Mapping[str, str]
    """The name of each metric for that many classes."""
    harm: Harm
    is_replaceable: bool = True
    """The other name needs nothing more of the model."""

    @property
    def wanted(self) -> str | None:
        """The name that fits, if this one does not."""
        word = text(self.name.value) or ""
        return None if self.names.get(word, word) == word else self.names[word]


class Unresolved(NamedTuple):
    use: LossApplied | ScorerNamed
    written: Arg
    word: str
    vocabulary: Vocabulary
    metric: Metric | None

    @property
    def kind(self) -> str:
        return "scorer" if isinstance(self.use, ScorerNamed) else "metric" if self.metric else "loss"


def folded(word: str) -> str:
    return "".join(filter(str.isalnum, word)).lower()


def _given(use: LossApplied | ScorerNamed) -> Iterator[tuple[Arg, Vocabulary | None, Metric | None]]:
    if isinstance(use, ScorerNamed):
        yield from ((name, use.vocabulary, None) for name in use.names)
    else:
        yield use.loss.written if use.loss else use.loss_arg, use.dialect.loss_names, None
        yield from ((metric.written, use.dialect.metric_names, metric) for metric in use.metrics)


def unresolved(program: Program, use: LossApplied | ScorerNamed) -> Iterator[Unresolved]:
    for written, vocabulary, metric in _given(use):
        word = text(written.value)
        if word and vocabulary and not vocabulary.knows(word) and not program.all(NamesRegistered):
            found = Unresolved(use, written, word, vocabulary, metric)
            if is_slip(found) or not _may_be_registered(found):
                yield found


def is_slip(found: Unresolved) -> bool:
    """It is a known name, misspelt, and not one with a word added."""
    word = folded(found.word)
    close = get_close_matches(word, map(folded, found.vocabulary.offered), cutoff=_SLIP)
    return any(name not in word or len(word) <= len(name) + 1 for name in close)


def has_evident_meaning(found: Unresolved) -> bool:
    return is_slip(found) or folded(found.word) in found.vocabulary.meant


def _may_be_registered(found: Unresolved) -> bool:
    """An import that is not followed may register any name."""
    if ">" in found.word:
        return True
    for site in (found.written.site, found.use.site):
        for value in site.frame.scope.module.fields.values():
            is_foreign = isinstance(value, External) and found.vocabulary.may_be_extended_by(value.path)
            module = value.module if isinstance(value, Imported) else value
            if is_foreign or (isinstance(module, Module) and not module.started):
                return True
    return False


def own_function(found: Unresolved) -> str | None:
    """The program's own function of this very name, which was meant to be passed as it is."""
    is_defined = isinstance(naming.visible(found.written.site).get(found.word), Function)
    return found.word if is_defined and isinstance(found.use, LossApplied) else None


def nearest(found: Unresolved) -> list[str]:
    """Known names, the likeliest first."""
    word, by_folded = folded(found.word), {folded(name): name for name in reversed(found.vocabulary.offered)}
    meant = [by_folded[word]] if word in by_folded else list(found.vocabulary.meant.get(word, ()))
    return meant or [by_folded[each] for each in get_close_matches(word, by_folded, cutoff=_NEAR)]


def fitting(program: Program, every: Sequence[Unresolved]) -> list[str]:
    """The nearest known names, without those that the labels or the scores would clash with."""
    first, names = every[0], nearest(every[0])
    if isinstance(first.use, ScorerNamed):
        return names
    rows = first.use.dialect.metrics if first.metric else first.use.dialect.losses
    by_word = {folded(word): row for row in reversed(rows) for word in (row.name, *row.aliases)}
    listed = [(name, by_word.get(folded(name))) for name in names]
    if not first.metric and listed and (row := listed[0][1]) and row.family:
        listed += [(each.name, each) for each in rows if each.family == row.family]
    return [name for name, row in listed if row is None or not any(_clashes(program, each, row) for each in every)]


def _clashes(program: Program, found: Unresolved, row: Row) -> bool:
    assert isinstance(found.use, LossApplied)
    if found.metric:
        return bool(clashes(program, found.use, row))
    loss = Loss(row, "string", found.written, takes=row.takes)
    return bool(clashes(program, replace(found.use, loss_arg=Arg(loss), weights=None)))
