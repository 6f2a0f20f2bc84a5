"""Negative numbers that a program writes among the labels of tokens, to mark those that have none."""

from __future__ import annotations

import re
from typing import NamedTuple

from onehot_lint.facts import uses
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import CUTS, Verb
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Step

_NEGATIVE = re.compile(r"-\d+")


class Padding(NamedTuple):
    value: int
    origins: list[Step]
    """The literals."""
    tests: list[Reader]
    """What compares the labels with a number, after the loss."""


def unskipped(use: LossApplied) -> Padding | None:
    """Padding that reaches a loss on tokens which skips another value. Labels that are tested first may be mended."""
    skipped = integer(use.loss and use.loss.ignored)
    if use.labels is None or skipped is None or use.scores.rank != 3 or use.row.axis != -1:
        return None
    steps = list(use.labels.trail.ancestry(passing_only=True))
    origins = [step for step in steps if not step.passes and _NEGATIVE.fullmatch(step.site.quote)]
    values = {int(step.site.quote) for step in origins}
    if len(values) != 1 or skipped in values or any(map(_may_be_a_fallback, origins)):
        return None
    held = (reader for step in steps if step not in origins for reader in uses.typed(step.uses))
    tests = [reader for reader in (*held, *uses.readers(use.labels)) if reader.verb in (Verb.EQUALS, *CUTS)]
    if any(each.site.tick < use.site.tick for each in tests):
        return None
    # Another pass over the same data, such as an evaluation, has labels of its own.
    tests += [each for origin in origins for each in uses.readers(origin) if each.verb is Verb.EQUALS]
    return Padding(values.pop(), origins, tests)


def _may_be_a_fallback(origin: Step) -> bool:
    """`ids.get(tag, -1)` may never give it."""
    parsed, scope = origin.site.frame.parsed, origin.site.frame.scope
    while scope.node is None and scope.parent is not None:
        scope = scope.parent
    has_lookup = "get" in parsed.summary(scope.node).attributes if scope.node else ".get(" in parsed.cell.text
    return has_lookup and any(child.either for child in origin.children)
