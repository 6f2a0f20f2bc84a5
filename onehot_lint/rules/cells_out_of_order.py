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

from collections.abc import Iterator
from itertools import pairwise

from onehot_lint.facts import describe
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import IndexEncoded, LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.notebooks import Notebook, at_top
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.cells import move_to_where_it_ran
from onehot_lint.rules.shared.fault import Fault, activations
from onehot_lint.rules.shared.telling import loss_name, loss_site, target_name, target_site
from onehot_lint.values.trail import Site


def check(program: Program) -> Iterator[Fault]:
    if (notebook := program.notebook) is None:
        return
    ran = [use for use in program.losses if use.known_labels and notebook.cell_of(use.site) in notebook.counts]
    if not ran or (saved := notebook.in_saved_order()) is None:
        return
    twins = {(use.site.calls, use.role, use.key): use for use in saved.losses}
    faults = (
        fault
        for use in ran
        if (twin := twins.get((use.site.calls, use.role, use.key))) and use.role != "compile"
        for fault in _compared(notebook, program, use, saved, twin)
    )
    for first, *others in grouped(faults, lambda fault: fault.site.place).values():
        yield first._replace(consequences=[each for fault in (first, *others) for each in fault.consequences])


def _fails(program: Program, use: LossApplied) -> bool:
    return any(harm.severity == "error" for harm in clashes(program, use).values())


def _fits(program: Program, use: LossApplied, other: LossApplied) -> bool:
    """An order in which less is known has not been shown to be better."""
    facts = [(each.truth.form, each.loss, each.units, each.scores.activation) for each in (use, other)]
    is_known = all(own is not None or its is None for own, its in zip(*facts, strict=True))
    return is_known and (use.truth.exact or not other.truth.exact) and not _fails(program, use)


def _makers(notebook: Notebook, use: LossApplied) -> dict[int, list[Site]]:
    """By cell, what went into the labels, the head and the loss."""
    sites = [step.site for step in use.truth.trail.ancestry() if not step.passes]
    sites += filter(None, (use.compiled, use.scores.head and use.scores.head.site))
    found: dict[int, list[Site]] = {}
    for site in sorted(sites, key=lambda site: site.tick):
        found.setdefault(notebook.cell_of(site), []).append(at_top(site))
    return {number: own for number, own in found.items() if number}


def _compared(
    notebook: Notebook, program: Program, use: LossApplied, saved: Program, twin: LossApplied
) -> Iterator[Fault]:
    here, counts = notebook.cell_of(use.site), notebook.counts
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
    meeting = f"{target_name(use)} fits {loss_name(use)}"
    notes = [
        (loss_site(use), "the loss"),
        (target_site(use), f"from the top: {describe.labels(use.truth)}; as run: {describe.labels(twin.truth)}"),
    ]
    if _fails(program, use) and _fits(saved, twin, use) and here not in notebook.errors:
        moves = [move_to_where_it_ran(site, here)] if len(early) + len(late) == 1 else []
        encodings = [each for each in program.all(IndexEncoded) if program.comes_from(use.labels, each)]
        yield Fault(
            Harm.FAILS,
            site,
            f"{meeting} only in the order in which the cells last ran: {where}",
            "move the cell to where it ran",
            moves,
            [use],
            notes,
            subjects=[use],
            consequences=[use, *activations([use]), *encodings, site.frame.parsed],
        )
    elif _fails(saved, twin) and _fits(program, use, twin):
        has_failed = here in notebook.errors
        if has_failed or not (here in notebook.finished or notebook.has_lost_run(0, counts[here])):
            message = f"{meeting} only when the cells run from the top: {where}"
            harm = Harm.FAILS if has_failed else Harm.MISLEADS
            yield Fault(harm, site, message, "restart the kernel and run all cells", (), [twin], notes, subjects=[use])
