"""List, set and dict comprehensions, and generator expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import names, subscripts
from onehot_lint.flow.operators import truth
from onehot_lint.values.base import Arg, Unknown, Value, current, join_all
from onehot_lint.values.containers import Dict, Generator, Items, Seq, tuple_of
from onehot_lint.values.scalars import Const, Scalar, integer
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Frame, Scope

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

MAX_UNROLLED = 48
Comprehension = cst.ListComp | cst.SetComp | cst.GeneratorExp | cst.DictComp
_KINDS = {cst.ListComp: "list", cst.SetComp: "set", cst.GeneratorExp: "iterator", cst.DictComp: "list"}


class _Collector:
    def __init__(self, flow: Interpreter, node: Comprehension) -> None:
        self.flow, self.node = flow, node
        self.results: list[Value] = []
        self.exact = not isinstance(node, cst.SetComp)
        self.length: Value | None = None
        self.tests: list[Value] = []

    def run(self, clause: cst.CompFor | None, copies: int, filtered: bool) -> None:
        flow, node = self.flow, self.node
        flow.fuel -= 1
        if clause is None:
            if isinstance(node, cst.DictComp):
                result: Value = tuple_of(flow.site(node), flow.eval(node.key), flow.eval(node.value))
            else:
                result = flow.eval(node.elt)
            self.results.append(result.selected() if filtered else result)
            return
        items = flow.iterate(flow.eval(clause.iter), flow.site(clause.iter))
        if isinstance(getattr(node, "elt", None), cst.FormattedString):
            items = _counted_out(items)
        unrolled = items.rest is None and copies * len(items.tail) <= MAX_UNROLLED and flow.fuel > 0
        values = items.tail if unrolled else [items.element() or Unknown(flow.site(clause.iter))]
        self.exact &= unrolled
        if clause is node.for_in and not clause.inner_for_in and not isinstance(node, cst.SetComp):
            self.length = items.size
        flow.repeating += not unrolled
        for value in values:
            flow.assign(clause.target, Arg(current(value)))
            answers = [flow.test(test.test) for test in clause.ifs]
            self.tests += answers
            tests = list(map(truth, answers))
            self.exact &= None not in tests
            self.length = self.length if all(tests) else None
            if False not in tests:
                self.run(clause.inner_for_in, copies * len(values), filtered or None in tests)
        flow.repeating -= not unrolled


def evaluate(flow: Interpreter, node: Comprehension) -> Value:
    outer, site = flow.frame, flow.site(node)
    collector, scope = _Collector(flow, node), Scope(outer.scope)
    with flow.entered(Frame(outer.parsed, scope, outer.function, outer.caller)):
        collector.run(node.for_in, 1, False)
    scope.closed = True
    results = collector.results
    items = Items(results) if collector.exact or not results else Items(rest=join_all(results), length=collector.length)
    sequence = Seq(_KINDS[type(node)], site, items)
    if isinstance(node, cst.GeneratorExp):
        free = [name for name in outer.parsed.summary(node.elt).mentioned if name not in scope.fields]
        sequence = Generator(site, items, names.arrays_among(outer.scope, free))
    sequence = computed_from(sequence, *collector.tests)
    if not isinstance(node, cst.DictComp):
        return sequence
    mapping = Dict(site)
    subscripts.update(flow, mapping, sequence, site)
    return mapping


def _counted_out(items: Items) -> Items:
    """A short range as its numbers, so that `[f"c{i}" for i in range(8)]` gives eight known names."""
    numbers, length = items.rest, integer(items.length)
    if not isinstance(numbers, Scalar) or numbers.low is None or not length or length > MAX_UNROLLED:
        return items
    first = int(numbers.low)
    is_range = numbers.choices is None and numbers.high == first + length - 1 and not numbers.trail.parents
    return Items([computed_from(Const(first + n), numbers) for n in range(length)]) if is_range else items
