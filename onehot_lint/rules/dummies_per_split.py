"""Reports `get_dummies` run separately on training and test data for one model.

## Why is this bad?
`get_dummies` makes a column for each value that it finds. If the test data lacks one, `predict` raises; if it lacks one
and has a new one, arrays of the same width have shifted columns and accuracy drops with no error.

It is a warning where the source shows different levels in the splits, 20 levels or more, or fewer than 20 held-out
rows. Otherwise it is a note.

## When it stays silent
When the frames are aligned afterwards: by `reindex`, `align`, a selection of columns, or columns of zeros added by
hand. Also when the column has fixed categories, or was made a `category` before the split.

## Fix
Reindexes the test dummies to the training columns, and drops `drop_first` there, which could drop another level than in
training. Where the training frame is out of reach and the source lists the levels, fixes the categories.
Unsafe, because it hides levels that the training data lacks.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.arrays import FEW_ROWS
from onehot_lint.facts.events import CategoryEncoded
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.refits import refits
from onehot_lint.remedies.categories import fix_categories, reindex_at_encoding, reindex_at_model
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import called
from onehot_lint.values.scalars import integer

_MANY_LEVELS = 20
_FRAGILE = "which works only while it has the same levels as the training data"


def check(program: Program) -> Iterator[Fault]:
    for first, second, models in refits(program, lambda event: event.encoder == "get_dummies"):
        held_out = (
            called(second.source, "held-out data") if first.site.node is not second.site.node else "the held-out split"
        )
        reason = _why_levels_differ(first, second)
        yield Fault(
            Harm.MISLEADS if reason else Harm.FRAGILE,
            second.site,
            f"get_dummies is run separately on {held_out}, {reason or _FRAGILE}",
            "reindex the test dummies to the training columns",
            [reindex_at_encoding(first, second), reindex_at_model(first, second), fix_categories(first, second)],
            [second],
            [(first.site, "the training columns are made here"), (models[0].site, "both reach this model")],
            label="makes a column for each value that it finds",
            subjects=[second],
            consequences=[*models, *program.fed_by(second)],
        )


def _why_levels_differ(first: CategoryEncoded, second: CategoryEncoded) -> str | None:
    ours, theirs = (each.inputs or {None: each.given} for each in (first, second))
    pairs = [
        (getattr(ours[name], "levels", None), getattr(theirs[name], "levels", None))
        for name in ours.keys() & theirs.keys()
    ]
    if any(one and other and one != other for one, other in pairs):
        return "which has other levels than the training data, so the columns differ"
    rows = integer(second.given.shape.rows)
    if second.given.batch or (rows is not None and rows < FEW_ROWS):
        return "whose few rows may lack a level, so the columns may differ from those in training"
    if max((len(one or ()) for one, _ in pairs), default=0) >= _MANY_LEVELS:
        return "which may lack one of so many levels, so the columns may differ from those in training"
    return None
