"""The one predicate: in which ways do scores and labels fail to suit a row?"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from onehot_lint.facts.clashes import formulas, labels, order, ranks, scales, scoring, tasks, weights, widths
from onehot_lint.facts.clashes.registry import TESTS
from onehot_lint.facts.events import EstimatorUsed, LossApplied, MetricApplied
from onehot_lint.facts.measures import Clash, Harm, Row
from onehot_lint.facts.program import Program, head_place
from onehot_lint.facts.uses import readers, verbs
from onehot_lint.facts.verbs import Verb

__all__ = [
    "Clashing",
    "clashes",
    "clashing",
    "formulas",
    "labels",
    "order",
    "ranks",
    "scales",
    "scoring",
    "tasks",
    "weights",
    "widths",
]


def clashes(
    program: Program, use: LossApplied | MetricApplied | EstimatorUsed, row: Row | None = None
) -> dict[Clash, Harm]:
    """For the use's own row, or for that of a metric beside it."""
    row = row or use.row
    found = program.memo.get((use, row))
    if found is None:
        found = {clash: harm for clash, harm in row.harm.items() if TESTS[clash](program, use)}
        if isinstance(use, LossApplied):
            found = {clash: use.dialect.harm(harm) for clash, harm in found.items()}
        program.memo[use, row] = found
    return found


class Clashing(NamedTuple):
    """The uses of one loss that share a fault, with one that trains first."""

    clash: Clash
    harm: Harm
    uses: list[LossApplied]

    @property
    def first(self) -> LossApplied:
        return self.uses[0]


def clashing(
    program: Program, *kinds: Clash, under: str | None = None, by: Callable[[LossApplied], Hashable] | None = None
) -> Iterator[Clashing]:
    """Each use counts for the first kind that it has. `under` is the rule's code, for a clash that several report."""
    groups: dict[Hashable, Clashing] = {}
    for use in sorted(program.losses, key=_only_scores):
        found = clashes(program, use)
        clash = next((kind for kind in kinds if kind in found and _code(use, kind) == under), None)
        if clash and not is_idle(program, use) and not _is_beside_expected_failure(use, found, clash):
            key = clash, by(use) if by else _model_of(use)
            groups.setdefault(key, Clashing(clash, found[clash], [])).uses.append(use)
    return iter(groups.values())


def _is_beside_expected_failure(use: LossApplied, found: dict[Clash, Harm], clash: Clash) -> bool:
    """A call that is there to raise, and does, gives no number that could mislead."""
    return use.context.expected and found[clash] is Harm.MISLEADS and Harm.RAISES in found.values()


def _only_scores(use: LossApplied) -> tuple[bool, bool]:
    return use.scores.evaluating, bool(re.search(r"(?:^|[._])(?:val|test|eval)", use.site.frame.function))


def _code(use: LossApplied, clash: Clash) -> str | None:
    return use.row.codes.get(clash) or use.dialect.codes.get(clash)


def _model_of(use: LossApplied) -> Hashable:
    """A loop writes a functional loss once for training and again for testing, so there the head says which model."""
    return (head_place(use.scores), use.row) if use.compiled is None and head_place(use.scores) else use.group


def is_idle(program: Program, use: LossApplied) -> bool:
    """A `compile` whose loss never meets this head: more layers follow, or the model trains inside another one."""
    if use.role != "compile" or use.model is None:
        return False
    later = {each.verb for each in readers(use.model) if each.site.tick > use.site.tick}
    is_part = Verb.CALL in verbs(use.model)
    return Verb.EXTEND in later or (
        is_part and any(head_place(each.scores) != head_place(use.scores) for each in program.losses)
    )
