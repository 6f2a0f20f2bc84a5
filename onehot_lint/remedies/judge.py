"""Decide whether a plan is offered at all, and whether it is safe. `docs/fix-safety.md` gives the conditions."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from onehot_lint.facts import label_readings
from onehot_lint.facts.arrays import Form, Labels, source_of
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import (
    CategoryEncoded,
    Decoded,
    Encoded,
    EstimatorUsed,
    Event,
    IndexEncoded,
    LossApplied,
    MetricApplied,
)
from onehot_lint.facts.forms import may_lie_between_ids
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Intent, need
from onehot_lint.remedies.plan import Change, Plan
from onehot_lint.source import structure
from onehot_lint.values.base import Value
from onehot_lint.values.softness import basis_of, is_soft
from onehot_lint.values.trail import Basis, Site

_SHOWN_FORMS = {"index": (Form.INDEX,), "one-hot": (Form.ONE_HOT,)}
_GUESSES = {"index": "the labels are numbered from 0", "one-hot": "every row is one-hot"}


class Remedy(NamedTuple):
    message: str
    intents: Sequence[Intent]
    safe: bool


def judged(
    program: Program, wanted: Change, harm: Harm, runs: Sequence[Event], explained: Collection[Hashable]
) -> Remedy:
    """`runs` are where the fault happens, and `explained` is what fails because of it."""
    plan = Plan(program)
    message = plan.make(wanted)
    for step in list(plan.last_steps):
        step(plan)
    events = [*runs, *plan.after]
    raises = harm is Harm.RAISES and bool(runs)

    need(not any(event.context.expected for event in events) or harm.severity != "error")
    need(all(_faults(program, after).keys() <= _faults(program, use).keys() for use, after in plan.after.items()))
    need(not any(_is_reformed(*pair) and _has_other_form_by_option(program, pair[0]) for pair in plan.after.items()))
    need(not any(_may_give_rows_for_ids(*pair) or _truncates(*pair) for pair in plan.after.items()))
    _weigh_other_splits(plan)
    need(all(_is_written_out(program, intent.site) for intent in plan.intents.values()))
    disturbed = [each for each in plan.disturbed if each.reader.site.place not in plan.followed]
    need(not any(each.is_broken for each in disturbed))
    need(all(each.site.place in plan.followed for event in runs for each in _missing_widths(program, event)))

    handed_out = {key for intent in plan.intents.values() for key in _handed_out(program, intent.site)}
    # What one caller's data calls for need not suit a caller that is out of view.
    need(all(source_of(each).site.frame.key == key for key in handed_out for each in _data(runs)))

    _state_guesses(plan, events)
    fails_today = raises and not any(event.context.caught for event in events)
    fails_today &= all(use in runs or use in explained or _raises(program, use) for use in plan.after)
    safe = (
        not (plan.assumptions or plan.is_in_doubt)
        and (plan.keeps_results or fails_today)
        and all(fails_today and _is_spared(each.reader, runs) for each in disturbed)
        and not any(isinstance(event, LossApplied) and event.guessed for event in events)
        and not handed_out
    )
    guesses = f", assuming that {' and that '.join(plan.assumptions)}" if plan.assumptions else ""
    return Remedy(message + guesses, list(plan.intents.values()), safe)


def _faults(program: Program, use: LossApplied) -> dict[Hashable, Harm]:
    rows = enumerate((use.row, *(metric.row for metric in use.metrics)))
    return {(n, clash): harm for n, row in rows for clash, harm in clashes(program, use, row).items()}


def _missing_widths(program: Program, event: Event) -> list[Reader]:
    """A program that reads the width of flat labels was written for rows, and fails until it gets them."""
    labels = event.labels if isinstance(event, LossApplied) else event.given if isinstance(event, Decoded) else None
    return label_readings.missing_widths(program, labels) if isinstance(labels, Labels) else []


def _raises(program: Program, use: LossApplied) -> bool:
    """A wrong metric in a loop goes down with the loss beside it."""
    harms = _faults(program, use).values()
    return Harm.RAISES in harms or (use.role == "metric" and bool(harms))


def _is_written_out(program: Program, site: Site) -> bool:
    """In `map(encode, splits)`, the call that an event is placed at is not the call that gave it."""
    # A model that predicts classes decodes by itself, along an axis that nobody wrote.
    argmaxes = [each for each in program.at_place(Decoded, site) if each.axis is None or each.axis.written]
    events: list[IndexEncoded | Decoded] = [*program.at_place(IndexEncoded, site), *argmaxes]
    return all(structure.is_operand_of(event.source.site.node, site.node) for event in events)


def _is_reformed(use: LossApplied, after: LossApplied) -> bool:
    return (use.row.target, use.truth.form, use.truth.low) != (after.row.target, after.truth.form, after.truth.low)


def _may_give_rows_for_ids(use: LossApplied, after: LossApplied) -> bool:
    """Labels of unknown form that have as many axes as the scores cannot be taken for class indices."""
    labels = after.truth
    is_told_so = after.row.target == "index" and (after.row, after.metrics) != (use.row, use.metrics)
    return is_told_so and labels.form is None and labels.rank == after.scores.rank == 2 and not labels.shape.is_column


def _truncates(use: LossApplied, after: LossApplied) -> bool:
    is_cast = after.truth.form is use.truth.form and after.truth.floating is False
    return is_cast and may_lie_between_ids(use.truth)


def _traits(labels: Labels) -> tuple[Hashable, ...]:
    """What an edit of a target alters. None where it is not known."""
    return labels.form, labels.rank, labels.dtype


def _weigh_other_splits(plan: Plan) -> None:
    """A split that keeps its labels, while those of another are rewritten, must be shown not to have the same fault."""
    for use, after in plan.after.items():
        for other in () if after.labels is use.labels else plan.program.losses:
            if plan.state(other).labels is not other.labels or not _may_be_split(other, use):
                continue
            need(not _keeps_old_numbers(plan.program, other, use, after.truth))
            if _may_be_faulty(other.truth, use.truth, after.truth):
                if _is_split(plan.program, other, use):
                    need(not _looks_faulty(other.truth, use.truth, after.truth))
                    need(not (use.truth.is_rows and _stays_encoded(plan.program, other.truth)))
                plan.assume("the other splits need no such change")


def _may_be_split(other: LossApplied, use: LossApplied) -> bool:
    """It meets the same kind of loss, and is not shown to have both another model and labels from another source."""
    if other is use or other.row is not use.row or other.role == "compile":
        return False
    heads = {each.scores.head and each.scores.head.site for each in (other, use)}
    return len(heads) == 1 or None in heads or source_of(other.truth) is source_of(use.truth)


def _is_split(program: Program, other: LossApplied, use: LossApplied) -> bool:
    """It meets the same model or, where a model is out of view, has labels from the same source."""
    if other in (*program.sharing_head(use.scores), *program.splits(use)):
        return True
    return not (other.scores.head and use.scores.head) and source_of(other.truth) is source_of(use.truth)


def _keeps_old_numbers(program: Program, other: LossApplied, use: LossApplied, mended: Labels) -> bool:
    labels, faulty = other.truth, use.truth
    if faulty.low in (None, mended.low) or mended.low is None or labels.low not in (None, faulty.low):
        return False
    return source_of(labels) is source_of(faulty) or other in program.sharing_head(use.scores)


def _may_be_faulty(other: Labels, faulty: Labels, mended: Labels) -> bool:
    every = zip(_traits(faulty), _traits(mended), _traits(other), strict=True)
    altered = [(old, its) for old, new, its in every if old not in (None, new)]
    return any(its is None for _, its in altered) and all(its in (None, old) for old, its in altered)


def _looks_faulty(other: Labels, faulty: Labels, mended: Labels) -> bool:
    """With the very rank that the faulty labels have, it would go on failing."""
    is_reshaped = faulty.rank not in (None, mended.rank)
    return is_reshaped and other.rank is not None and other.floating in (None, faulty.floating)


def _stays_encoded(program: Program, labels: Labels) -> bool:
    """Whatever was lost of them since, they were spread into rows and no `argmax` took those back."""
    is_encoded = any(program.comes_from(labels, each) for each in program.all(IndexEncoded))
    return is_encoded and not any(program.comes_from(labels, each) for each in program.all(Decoded))


def _has_other_form_by_option(program: Program, use: LossApplied) -> bool:
    """An option decides whether the labels are encoded, so the other run is the one that works."""
    if not is_soft(use.labels) or program.execution.assumed:
        return False
    changes: list[Encoded | Decoded] = [
        *program.all(IndexEncoded),
        *program.all(CategoryEncoded),
        *program.all(Decoded),
    ]
    chosen = (each for each in changes if each.context.aside or (each.context.soft and not use.context.soft))
    source = source_of(use.truth)
    return any(each.site.tick < use.site.tick and source in each.given.trail.ancestry() for each in chosen)


def _state_guesses(plan: Plan, events: Sequence[Event]) -> None:
    for use, after in plan.after.items():
        target = after.row.target
        if target != use.row.target and target in _GUESSES and after.truth.form not in _SHOWN_FORMS[target]:
            plan.assume(_GUESSES[target])
    bases = set(map(basis_of, (*plan.facts, *_grounds(events))))
    if plan.program.execution.assumed:
        plan.assume("the unimported names mean what they usually do")
    elif any(event.site.frame.scope.module.out_of_order for event in events):
        plan.assume("the cells run from top to bottom")
    elif any(each.context.soft for each in events) or Basis.SOFT in bases:
        plan.assume("you run it with its default options, and with the settings and data that it has now")
    elif Basis.READ in bases:
        plan.assume("the real data has the labels that its file, saved output or declaration shows")


def _grounds(events: Sequence[Event]) -> Iterator[Value | None]:
    for event in events:
        if isinstance(event, LossApplied):
            yield from (event.labels, event.loss, event.loss and event.loss.written.value)
        elif isinstance(event, Encoded | Decoded):
            yield event.given
        elif isinstance(event, MetricApplied):
            yield from (event.expected, event.predicted)
        elif isinstance(event, EstimatorUsed):
            yield from (event.labels, event.estimator)


def _is_spared(reader: Reader, crashes: Sequence[Event]) -> bool:
    """In a run that crashes today, a reader need only not become wrong."""
    if reader.verb is Verb.SAVE:
        return any(each.site.tick < reader.site.tick and not each.context.guarded for each in crashes)
    return reader.verb in (Verb.PRINT, Verb.SHAPE)


def _data(events: Sequence[Event]) -> list[Value]:
    given = (event.given if isinstance(event, Encoded) else getattr(event, "labels", None) for event in events)
    return [labels for labels in given if getattr(labels, "form", None) and labels]


def _handed_out(program: Program, site: Site | None) -> Iterator[str]:
    """The functions around a site that code out of view may call too."""
    while site is not None:
        if site.frame.key in program.execution.handed_out:
            yield site.frame.key
        site = site.frame.caller
