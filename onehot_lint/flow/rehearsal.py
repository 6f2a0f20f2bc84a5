"""Find out what a function may change when code out of view calls it, by running it and undoing the run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onehot_lint.values.base import REVISED, Arg, Unknown, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.objects import Instance
from onehot_lint.values.trail import Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

MAX_STEPS = 100
_WHY = "a value that a function called out of view may have changed"


def rehearse(
    flow: Interpreter, callee: Value, site: Site, args: list[Arg], keywords: dict[str, Arg], partial: bool
) -> None:
    if flow.rehearsing:
        return
    if flow.thrift or (flow.is_loading and not flow.project.whole):
        # A rehearsal takes knowledge away. A fault that shows for want of one goes at the second look.
        flow.project.passed_over = True
        return
    heap, spare = flow.heap, max(flow.fuel - MAX_STEPS, 0)
    mark = heap.mark()
    flow.rehearsing, flow.fuel = True, flow.fuel - spare
    flow.invoke(callee, site, args, keywords, partial)
    flow.rehearsing, flow.fuel = False, flow.fuel + spare
    changes = heap.snapshot(mark.position).changes
    heap.rollback(mark)
    for (owner, key), (before, after, _) in changes.items():
        is_a_models_note = key == REVISED or (isinstance(owner, Instance) and not str(key).isidentifier())
        is_restored = is_a_models_note and before and after and before.trail is after.trail
        if owner.born < mark.tick and not is_restored and not (is_a_models_note and before is None):
            heap.write(owner, key, Unknown(site, _WHY, (before.trail,) if before else (), passes=True))
            if isinstance(owner, Dict) and before is None:
                owner.certain = False
