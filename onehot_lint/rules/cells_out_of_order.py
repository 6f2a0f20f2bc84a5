"""Reports labels that fit their loss in only one order of a notebook's cells: as written, or as last run.

## Why is this bad?
A notebook that trained only because a cell further down was run first fails for whoever runs it from the top. The loss
is not at fault there, and changing it would undo what worked. The other way round, correct code fails in the session of
its author, who ran a later cell too early.

## When it stays silent
Where both orders agree, or one of them leaves the labels unknown. Where the counts come from several sessions. The
counts show only each cell's last run, so a fault in the saved order needs a saved error, or counts without a gap.

## Fix
Moves the statements to where they ran, which is unsafe. Where the document's order is the right one, nothing needs an
edit: restart the kernel and run all cells.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from onehot_lint.facts import describe
from onehot_lint.facts.arrays import Labels
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import EstimatorUsed, IndexEncoded, LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.notebooks import Notebook
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.cells import move_to_where_it_ran
from onehot_lint.rules.shared.fault import Fault, activations
from onehot_lint.rules.shared.telling import called, loss_name, loss_site, site_of
from onehot_lint.values.base import Arg
from onehot_lint.values.trail import Site


class _Meeting(NamedTuple):
    """Labels at a loss, or at the `fit` of a classifier, in one order of the cells."""

    event: LossApplied | EstimatorUsed
    labels: Labels
    target: Arg
    name: str
    chosen_at: Site
    parts: Sequence[Site]
    """Where the loss and the head were set."""
    facts: Sequence[object]
    """Each is None if it is not known."""


def _meetings(program: Program) -> dict[Hashable, _Meeting]:
    found: dict[Hashable, _Meeting] = {}
    for use in program.losses:
        if use.role != "compile" and (labels := use.known_labels):
            parts = [*filter(None, (use.compiled, use.scores.head and use.scores.head.site))]
            facts = use.loss, use.units, use.scores.activation
            found[use.site.calls, use.role, use.key] = _Meeting(
                use, labels, use.target, loss_name(use), loss_site(use), parts, facts
            )
    for fit in program.all(EstimatorUsed):
        if fit.classifier and fit.target and isinstance(fit.labels, Labels) and fit.labels.form:
            made_at = fit.estimator.trail.site
            found[fit.site.calls] = _Meeting(fit, fit.labels, fit.target, fit.name, made_at, [made_at], [fit.row])
    return found


def check(program: Program) -> Iterator[Fault]:
    if (notebook := program.notebook) is None:
        return
    ran = {
        key: each for key, each in _meetings(program).items() if notebook.cell_of(each.event.site) in notebook.counts
    }
    if not ran or (saved := notebook.in_saved_order()) is None:
        return
    faults = (
        fault
        for key, twin in _meetings(saved).items()
        if key in ran
        for fault in _compared(notebook, program, ran[key], saved, twin)
    )
    for first, *others in grouped(faults, lambda fault: fault.site.place).values():
        yield first._replace(consequences=[each for fault in (first, *others) for each in fault.consequences])


def _fails(program: Program, meeting: _Meeting) -> bool:
    return any(harm.severity == "error" for harm in clashes(program, meeting.event).values())


def _fits(program: Program, meeting: _Meeting, other: _Meeting) -> bool:
    """An order in which less is known has not been shown to be better."""
    is_known = all(own is not None or its is None for own, its in zip(meeting.facts, other.facts, strict=False))
    return is_known and (meeting.labels.exact or not other.labels.exact) and not _fails(program, meeting)


def _makers(notebook: Notebook, meeting: _Meeting) -> dict[int, list[Site]]:
    """By cell, what went into the labels, the head and the loss."""
    sites = [*(step.site for step in meeting.labels.trail.ancestry() if not step.passes), *meeting.parts]
    found: dict[int, list[Site]] = {}
    for site in sorted(sites, key=lambda site: site.tick):
        found.setdefault(notebook.cell_of(site), []).append(site.outermost)
    return {number: own for number, own in found.items() if number}


def _explained(program: Program, meeting: _Meeting) -> list[Hashable]:
    use = meeting.event
    encodings = [each for each in program.all(IndexEncoded) if program.comes_from(meeting.labels, each)]
    own = activations([use]) if isinstance(use, LossApplied) else [(clash, use) for clash in use.row.harm]
    return [use, *own, *encodings]


def _compared(notebook: Notebook, program: Program, use: _Meeting, saved: Program, twin: _Meeting) -> Iterator[Fault]:
    here, counts = notebook.cell_of(use.event.site), notebook.counts
    written, run = _makers(notebook, use), _makers(notebook, twin)
    if not written.keys() <= counts.keys():
        return
    early = [(run[number][-1], here) for number in run if number > here]
    late = [(written[number][0], here) for number in written if counts[number] > counts[here]]
    makers = sorted((written | run).items())
    crossed = [(sites[0], above) for (above, _), (number, sites) in pairwise(makers) if counts[number] < counts[above]]
    if not (early or late or crossed):
        return
    site, other = (early or late or crossed)[0]
    is_below = notebook.cell_of(site) > other
    where = f"In[{counts[notebook.cell_of(site)]}] ran {'before' if is_below else 'after'} In[{counts[other]}]"
    where += f" but stands {'below' if is_below else 'above'} it"
    meeting = f"{called(use.target, 'the target')} fits {use.name}"
    told = f"from the top: {describe.labels(use.labels)}; as run: {describe.labels(twin.labels)}"
    notes = [(site_of(use.target, use.event.site), told), (use.chosen_at, "chosen here")]
    if _fails(program, use) and _fits(saved, twin, use) and here not in notebook.errors:
        yield Fault(
            Harm.FAILS,
            site,
            f"{meeting} only in the order in which the cells last ran: {where}",
            "move the cell to where it ran",
            [move_to_where_it_ran(site, here)] if len(early) + len(late) == 1 else [],
            [use.event],
            notes,
            subjects=[use.event],
            consequences=[*_explained(program, use), site.frame.parsed],
        )
    elif _fails(saved, twin) and _fits(program, use, twin):
        has_failed = here in notebook.errors
        if has_failed or not (here in notebook.finished or notebook.has_lost_run(0, counts[here])):
            message = f"{meeting} only when the cells run from the top: {where}"
            harm, advice = Harm.FAILS if has_failed else Harm.MISLEADS, "restart the kernel and run all cells"
            yield Fault(harm, site, message, advice, (), [twin.event], notes, subjects=[use.event])
