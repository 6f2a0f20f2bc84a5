"""Loops: unroll the short ones, and run the others until their facts are stable."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import branching, escapes
from onehot_lint.flow.heap import Change, Mark
from onehot_lint.flow.operators import truth
from onehot_lint.flow.state import Loop
from onehot_lint.source import syntax
from onehot_lint.values.base import Arg, Unknown, Value, current, join, replace
from onehot_lint.values.containers import ITEMS, Container, Items, Seq
from onehot_lint.values.scalars import Const, Scalar, as_scalar, integer
from onehot_lint.values.trail import Mutable, now

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

MAX_UNROLLED = 12
MAX_COPIES = 36
MAX_PASSES = 4
COSTLY_PASS = 60
MAX_GUARDED = 2
"""A `while` of so few statements may be a guard that converts a value until it fits."""


def run_for(flow: Interpreter, node: cst.For) -> bool:
    source = flow.eval(node.iter)
    items = flow.iterate(source, flow.site(node.iter))
    if items.rest_on_every_pass and _may_break(node):
        items = items.cut_short()
        if isinstance(source, Seq) and source.kinds[0] == "iterator":
            flow.heap.write(source, ITEMS, items)

    def body(item: Value) -> bool:
        flow.assign(node.target, Arg(current(item)))
        return flow.run((node.body,))

    loop = _enter(flow)
    outer, flow.loop = flow.loop, loop
    if items.rest is not None and integer(items.length) == 1 and not (items.length and items.length.soft):
        items = Items([items.rest])
    length = len(items.tail)
    is_short = length <= MAX_UNROLLED and loop.copies * length <= MAX_COPIES
    is_cheap = loop.copies == 1 and len(node.body.body) <= 2
    if items.rest is None and (is_short or (is_cheap and items.are_each_wanted)) and flow.fuel > 0:
        loop.copies *= max(length, 1)
        if not length:
            escapes.skip(flow, node.body)
        alive = all(_one_pass(flow, loop, partial(body, item)) for item in _worth_a_pass(flow, items.tail))
    else:
        # The last of a list of layers is the one that matters: the head, appended after a run of blocks.
        last = items.tail[-1:] if items.rest and items.tail and items.tail[-1].has_identity and flow.fuel > 0 else ()
        element = Items(items.tail[: length - len(last)], items.rest).element() or Unknown(flow.site(node.iter))
        alive = _until_stable(flow, loop, lambda: body(element.renewed()))
        alive = alive and all(_one_pass(flow, loop, partial(body, item)) for item in last)
    flow.loop = outer
    return _leave(flow, loop, alive, node.orelse)


def _worth_a_pass(flow: Interpreter, items: Sequence[Value]) -> Iterator[Value]:
    """Of a costly search over numbers, such as learning rates, a first look takes only the two ends."""
    fuel = flow.fuel
    yield from items[:1]
    if len(items) > 2 and fuel - flow.fuel > COSTLY_PASS and not flow.project.whole and all(map(_is_numeric, items)):
        flow.project.passed_over = True
        yield items[-1]
    else:
        yield from items[1:]


def _is_numeric(item: Value) -> bool:
    if isinstance(item, Seq):
        return all(map(_is_numeric, item.parts()))
    return isinstance(item, Const) and type(item.value) in (int, float)


def _may_break(node: cst.For) -> bool:
    below = list(syntax.walk(node.body))
    breaks = {each for each in below if isinstance(each, cst.Break)}
    inner = (each for loop in below if isinstance(loop, cst.For | cst.While) for each in syntax.walk(loop.body))
    return bool(breaks and breaks.difference(inner))


def run_while(flow: Interpreter, node: cst.While) -> bool:
    def body() -> bool:
        test = flow.test(node.test)
        if truth(test) is None and len(node.body.body) <= MAX_GUARDED:
            return branching.fork(flow, [branching.block(flow, node.body), branching.block(flow, None)]) is not None
        return (truth(test) is False and not test.soft) or flow.run((node.body,))

    endless = isinstance(node.test, cst.Name | cst.Integer) and node.test.value in ("True", "1")
    if not endless and truth(test := flow.test(node.test)) is False and not test.soft:
        escapes.skip(flow, node.body)
        return True
    loop = _enter(flow)
    outer, flow.loop = flow.loop, loop
    alive = _until_stable(flow, loop, body)
    flow.loop = outer
    return _leave(flow, loop, alive, node.orelse)


def run_break(flow: Interpreter, _: cst.Break) -> bool:
    if flow.loop:
        flow.loop.breaks.append(flow.heap.snapshot(flow.loop.start))
    return False


def run_continue(flow: Interpreter, _: cst.Continue) -> bool:
    if flow.loop:
        flow.loop.continues.append(flow.heap.snapshot(flow.loop.start))
        flow.loop.filters |= flow.forks > flow.loop.forks
    return False


def _enter(flow: Interpreter) -> Loop:
    return Loop(flow.heap.mark().position, flow.forks, flow.loop)


def _leave(flow: Interpreter, loop: Loop, alive: bool, orelse: cst.Else | None) -> bool:
    alive = alive and (orelse is None or flow.run((orelse,)))
    if loop.breaks:
        flow.heap.merge(loop.start, [*loop.breaks, *([flow.heap.snapshot(loop.start)] if alive else [])])
    return alive or bool(loop.breaks)


def _one_pass(flow: Interpreter, loop: Loop, body: Callable[[], bool]) -> bool:
    outer, returned = flow.conditions, len(flow.activation.returned)
    alive = body()
    if loop.continues and len(flow.activation.returned) == returned:
        for arm in flow.conditions.arms[len(outer.arms) :]:
            arm.end = now()
        flow.conditions = outer
    if loop.continues:
        flow.heap.merge(loop.start, [*loop.continues, *([flow.heap.snapshot(loop.start)] if alive else [])])
        loop.continues.clear()
        return True
    return alive


def _until_stable(flow: Interpreter, loop: Loop, body: Callable[[], bool]) -> bool:
    was_replaying = flow.replaying
    flow.repeating += 1
    for number in range(MAX_PASSES):
        mark, skips = flow.heap.mark(), flow.skips
        if not _one_pass(flow, loop, body):
            if not loop.breaks:
                # Every pass leaves the function, so going on means that there was none.
                flow.heap.rollback(mark)
            break
        again, real, may_turn = _generalise(flow, mark, keep_facts=number == 0 and flow.fuel > 0)
        if not again or flow.fuel <= 0:
            break
        if not (flow.project.whole or real or (may_turn and flow.skips > skips)):
            # Another pass would take the same way with fewer facts, and so could only withdraw a finding.
            flow.project.passed_over = True
            break
        flow.replaying |= not real
    flow.repeating -= 1
    flow.replaying = was_replaying
    return True


def _generalise(flow: Interpreter, mark: Mark, keep_facts: bool) -> tuple[bool, bool, bool]:
    """Make the state stand for any number of passes.

    Gives whether to run again, whether that pass is a real one, and whether a flag, a counter or a list has changed, on
    which a test may then turn.

    With `keep_facts`, a library value that one pass hands to the next stays as it is, so that the second pass sees
    what it really would: labels that the first pass has encoded already.
    """
    again = real = may_turn = False
    for (owner, key), change in flow.heap.snapshot(mark.position).changes.items():
        before, after = change.before, change.after
        if owner.born > mark.tick or after is None:
            continue
        carried = _is_carried(owner, change, mark)
        if before is None:
            again |= carried and isinstance(owner, Container)
            continue
        if isinstance(after, Unknown) and (isinstance(before, Unknown) or _is_starting_score(before)):
            continue
        widened = _widened(before, after)
        if not (widened or carried or isinstance(owner, Container) or isinstance(after, Items)):
            continue
        if keep_facts and carried and not widened and type(after) is type(before) and _is_fact(after):
            if after.signature() != before.signature():
                again = real = True
            continue
        general = widened or join(before, after)
        flow.heap.write(owner, key, general)
        if carried and general.signature() != before.signature():
            again = True
            may_turn |= not _is_fact(before) or isinstance(before, Const | Scalar)
    return again, real, may_turn


def _is_starting_score(value: Value) -> bool:
    """As in `best = 0.0`. No label pipeline is built on it, so it is not worth another pass."""
    return isinstance(value, Const) and (type(value.value) is float or value.value == 0)


def _is_fact(value: Value) -> bool:
    return bool(value.kinds) and not value.has_identity and not isinstance(value, Container | Unknown)


def _is_carried(owner: Mutable, change: Change, mark: Mark) -> bool:
    """Whether the pass looked at what the one before it would have left in this cell."""
    return (owner.read_at if isinstance(owner, Container) else change.read_at) > mark.tick


def _widened(before: Value, after: Value) -> Scalar | None:
    """A number that moves in a loop has no known end in that direction."""
    old, new = as_scalar(before), as_scalar(after)
    if not old or not new or {old.type, new.type} - {int, float} or (old.low, old.high) == (new.low, new.high):
        return None
    joined = old.merge(new)
    assert isinstance(joined, Scalar)
    low, high = (joined.low if joined.low == old.low else None), (joined.high if joined.high == old.high else None)
    return replace(joined, low=low, high=high, choices=None, exact=False)
