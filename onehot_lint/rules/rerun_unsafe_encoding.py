"""Reports a notebook cell that overwrites labels with their own encoding or shift.

## Why is this bad?
People run a cell again to see its output, or after an edit. Each run of `y = to_categorical(y)` adds an axis, and each
run of `y -= 1` moves the classes down once more. Nothing fails until `fit`, where the code looks right.

It is a note. It is an error where the cell did run twice: the kernel saw it, or the execution counts leave room for it
and a saved shape, a saved list of values or a saved error shows the result.

## When it stays silent
In a script. In a cell that also loads the labels, or takes them afresh from another variable. Under a guard, such as
one on their rank. On encoders that leave one-hot rows alone, and on a shift of what never serves as class labels.

## Fix
Guards the statement, so that a second run leaves the labels as they are. A notebook's encodings all get one style of
guard, which is safe if the shapes of all their labels are known and the cell rescales nothing else. There is none where
the cell first renumbers or reshapes the labels. Labels that were changed twice must be loaded again.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.events import EstimatorUsed, IndexEncoded, LossApplied
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.notebooks import Notebook, Overwrite
from onehot_lint.facts.program import Program, grouped
from onehot_lint.remedies.cells import guard_against_rerun
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import Note, target_site
from onehot_lint.values.base import Unknown, Value
from onehot_lint.values.scalars import integer


def check(program: Program) -> Iterator[Fault]:
    if (notebook := program.notebook) is None:
        return
    unsafe = (each for each in notebook.overwrites if _is_of_labels(program, each))
    cells = grouped(unsafe, lambda each: notebook.cell_of(each.statement)).values()
    feeding = {each: _fed_by(program, cell) for cell in cells for each in cell}
    for cell in cells:
        losses = feeding[cell[0]]
        signs = {each: list(_signs_of_two_runs(notebook, each, losses)) for each in cell}
        first = max(cell, key=lambda each: bool(signs[each]))
        name, done = f"`{first.target.quote}`", "encoded" if first.encoding else "shifted"
        notes = [(first.made_at, "made in another cell"), *((each.statement, "and here") for each in cell)]
        changes = [guard_against_rerun(cell, feeding, bool(signs[first]))]
        if signs[first]:
            yield Fault(
                Harm.FAILS,
                first.statement,
                f"this cell ran twice, so {name} was {done} twice",
                f"run the cell that makes {name} again, and give the result of this one another name",
                changes,
                notes=[*signs[first], *notes],
                subjects=[each.encoding for each in cell if each.encoding],
                consequences=[*losses, *(e for e in program.all(IndexEncoded) if _descends(e.given, first))],
            )
        else:
            message = f"{name} is {done} in place, and will be {done} again if this cell is run twice"
            # A cell that is in the wrong place is moved first.
            whole = first.statement.frame.parsed
            advice = f"give the result another name, or make {name} in this cell"
            yield Fault(Harm.FRAGILE, first.statement, message, advice, changes, notes=notes, subjects=[whole])


def _fed_by(program: Program, cell: list[Overwrite]) -> list[LossApplied]:
    return [use for use in program.losses if any(_descends(use.labels, each) for each in cell)]


def _descends(value: Value | None, overwrite: Overwrite) -> bool:
    return value is not None and overwrite.after.trail in value.trail.ancestry()


def _is_of_labels(program: Program, overwrite: Overwrite) -> bool:
    if overwrite.encoding:
        # Rows that are encoded once more on the very first run are another rule's.
        return overwrite.repeats is not None or overwrite.encoding.labels.form is not Form.ONE_HOT
    classes = [
        *(use.labels for use in program.losses if use.loss and use.loss.target != "any"),
        *(event.given for event in program.all(IndexEncoded)),
        *(fit.labels for fit in program.all(EstimatorUsed) if fit.classifier),
    ]
    after = overwrite.after
    is_ids = overwrite.repeats is not None and isinstance(after, Labels) and after.form is Form.INDEX and after.many
    return is_ids or (isinstance(after, Array | Unknown) and any(_descends(each, overwrite) for each in classes))


def _signs_of_two_runs(notebook: Notebook, overwrite: Overwrite, losses: list[LossApplied]) -> Iterator[Note]:
    if overwrite.repeats:
        yield overwrite.repeats.statement, "its first run"
        return
    made, ran = (notebook.counts.get(notebook.cell_of(site)) for site in (overwrite.made_at, overwrite.statement))
    # Outputs outlive an edit, so they prove nothing unless a run is missing from the counts.
    if ran is None or made is None or not notebook.has_lost_run(made, ran):
        return
    since = {number for number, count in notebook.counts.items() if count >= ran}
    for site, value, shape, low in notebook.sightings:
        is_same = overwrite.after.trail in value.trail.ancestry(passing_only=True) and notebook.cell_of(site) in since
        if is_same and shape and _has_extra_axis(overwrite, value, shape, losses):
            yield site, f"the saved output gives the shape {shape}"
        elif is_same and low is not None and _is_shifted_twice(overwrite, low):
            yield site, f"the saved values start at {low}"
    for use in losses:
        error = notebook.errors.get(number := notebook.cell_of(use.site))
        if error is None or number not in since:
            continue
        is_negative = error.has_negative and _is_shifted_twice(overwrite, -1)
        if _has_extra_axis(overwrite, use.truth, error.shape, losses) or is_negative:
            yield target_site(use), "the saved error shows it"


def _has_extra_axis(overwrite: Overwrite, value: Value, shape: tuple[int, ...], losses: list[LossApplied]) -> bool:
    if not overwrite.encoding or not isinstance(value, Labels) or not value.is_rows:
        return False
    width, rank = integer(value.width), value.rank
    if rank is not None:
        return len(shape) > rank and width in (None, shape[rank - 1])
    # Labels of unknown rank may be sequences or masks, unless the sizes are just those that a second run gives.
    widths = {width} if width else {use.units for use in losses if use.scores.rank == 2}
    return len(shape) == 3 and shape[1] in widths and shape[2] == (width or 2)


def _is_shifted_twice(overwrite: Overwrite, low: int) -> bool:
    after = overwrite.after
    is_known = not overwrite.encoding and isinstance(after, Labels) and after.exact
    return is_known and getattr(after, "low", None) == low - overwrite.shift
