"""The words and places by which a finding tells its story."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from onehot_lint.facts import describe
from onehot_lint.facts.arrays import Array, Form, Scores
from onehot_lint.facts.events import EstimatorUsed, Event, LossApplied
from onehot_lint.facts.measures import Scale, Target
from onehot_lint.values.base import Arg
from onehot_lint.values.trail import Site

Note = tuple[Site, str]
_MAX_SHOWN = 3


def called(arg: Arg, otherwise: str) -> str:
    return f"`{arg.site.quote}`" if arg.written else otherwise


def site_of(arg: Arg, otherwise: Site) -> Site:
    return arg.site if arg.written else otherwise


def target_name(use: LossApplied) -> str:
    return called(use.target, "the target" if use.role == "call" else f"the {use.role} target")


def loss_name(use: LossApplied) -> str:
    return use.loss.shown if use.loss else "the loss"


def loss_for(use: LossApplied, target: Target | None = None, takes: Scale | None = None) -> str:
    """The name of the loss that would fit, written as this one is."""
    if use.loss and (row := use.dialect.sibling(use.row, target or use.row.target, takes)):
        return describe.name_like(use.loss, row) + describe.settings(row)
    return f"a loss that takes {takes or {'index': 'class indices', 'binary': '0s and 1s'}.get(target or '', 'rows')}"


def loss_site(use: LossApplied) -> Site:
    """Where the loss is chosen for a model or, in a loop of the user's own, where it is applied."""
    if use.role == "call":
        return use.site
    return site_of(use.loss_arg, use.compiled or use.site)


def target_site(use: LossApplied) -> Site:
    return site_of(use.target, use.site)


def activation_site(scores: Scores, fallback: Site) -> Site:
    activator = scores.activator
    if activator is None:
        return scores.head.site if scores.head else fallback
    return activator.name.site if activator.name and activator.name.written else activator.site


def label_note(labels: Array) -> Note:
    return describe.made_at(labels), describe.labels(labels)


def head_note(scores: Scores) -> list[Note]:
    site, output = scores.head.site if scores.head else scores.trail.site, f"the output: {describe.scores(scores)}"
    if scores.activator and scores.activator.site.node is not site.node:
        return [(site, "the last layer"), (scores.activator.site, output)]
    return [(site, output)]


def head_notes(losses: Sequence[LossApplied]) -> list[Note]:
    return head_note(losses[0].scores) if losses else []


def also_at(events: Sequence[Event], words: str = "and here") -> list[Note]:
    return [(event.site, words) for event in events]


def story(events: Sequence[LossApplied], with_labels: bool = True) -> list[Note]:
    """The labels, the head, the loss and the calls where they meet."""
    first = events[0]
    notes = [label_note(use.truth) for use in events if use.truth.form and with_labels] + head_note(first.scores)
    if first.loss is not None:
        notes.append((first.loss.written.site, "the loss"))
    meetings = [use for use in events if use.role != "compile"][:_MAX_SHOWN]
    return notes + [(target_site(use) if with_labels else use.site, "they meet here") for use in meetings]


def column_words(name: Hashable) -> str:
    return f"the column {name!r}" if isinstance(name, str) else "a column"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def fit_notes(fits: Sequence[EstimatorUsed]) -> list[Note]:
    return [(fit.site, f"{fit.name} is fitted on it") for fit in fits[:_MAX_SHOWN]]


def one_unit_help(use: LossApplied) -> str:
    """One output under a loss that picks among classes."""
    if use.truth.form is Form.FRACTIONAL:
        return "use a regression loss, such as the mean squared error"
    for_classes = f"for two classes use {loss_for(use, 'binary')}, and for more give the last layer one output for each"
    return (
        for_classes if use.truth.form is Form.INDEX else f"{for_classes}; to predict an amount, use a regression loss"
    )
