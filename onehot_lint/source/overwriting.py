"""The statements of a cell that give a variable a value made from its own, and so do more each time they run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from onehot_lint.source import syntax
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.source.printing import is_variable, root_name

_DECODERS = frozenset({"argmax", "inverse_transform"})
_SIGNS: dict[type, int] = {cst.Add: 1, cst.AddAssign: 1, cst.Subtract: -1, cst.SubtractAssign: -1}


class Overwriting(NamedTuple):
    statement: cst.BaseSmallStatement
    target: cst.BaseExpression
    shift: int
    """The whole number that it adds, if that is the last thing that it does."""


def in_line(parsed: ParsedCell, line: cst.CSTNode) -> Iterator[Overwriting]:
    statement = syntax.only_statement(line)
    if isinstance(statement, cst.AugAssign):
        if is_variable(statement.target) and (shift := _shift(statement.operator, statement.value)):
            yield Overwriting(statement, statement.target, shift)
    elif isinstance(statement, cst.Assign) and len(statement.targets) == 1:
        value, read = statement.value, parsed.summary(statement.value).mentioned
        shift = _shift(value.operator, value.right) if isinstance(value, cst.BinaryOperation) else 0
        for target in _targets(statement):
            if is_variable(target) and root_name(target) in read:
                yield Overwriting(statement, target, shift)


def is_harmless(parsed: ParsedCell, found: Overwriting) -> bool:
    """The cell gives the variable a fresh value first, or asks what it holds."""
    if not _is_made_from(found.statement, found.target) or chooses(found.statement):
        return True
    root = root_name(found.target)
    for line in parsed.tree.body:
        earlier, summary = syntax.only_statement(line), parsed.summary(line)
        if earlier is found.statement:
            break
        if isinstance(earlier, cst.Assign | cst.AugAssign):
            targets = (each for each in _targets(earlier) if syntax.dotted(each) == root or _same(each, found.target))
            if any(not _is_made_from(earlier, each) for each in targets):
                return True
        elif root in summary.bound or (root in summary.mentioned and isinstance(earlier or line, cst.Assert | cst.If)):
            return True
    return False


def rescalings(parsed: ParsedCell) -> Iterator[cst.BaseSmallStatement]:
    """Those such as `x = x / 255`, which a second run applies again in silence."""
    for line in parsed.tree.body:
        statement = syntax.only_statement(line)
        if isinstance(statement, cst.AugAssign) and is_variable(statement.target):
            found = [Overwriting(statement, statement.target, 0)]
        else:
            is_computed = isinstance(getattr(statement, "value", None), cst.BinaryOperation)
            found = list(in_line(parsed, line)) if is_computed else []
        yield from (each.statement for each in found if not is_harmless(parsed, each))


def chooses(code: cst.CSTNode) -> bool:
    """It has a guard, or undoes an encoding."""
    has_guard = any(isinstance(node, cst.If | cst.IfExp | cst.Assert | cst.Try) for node in syntax.walk(code))
    return has_guard or not _DECODERS.isdisjoint(syntax.words(code))


def _targets(statement: cst.Assign | cst.AugAssign) -> list[cst.BaseExpression]:
    assigned = (statement,) if isinstance(statement, cst.AugAssign) else statement.targets
    return [leaf for each in assigned for leaf in syntax.leaves(each.target)]


def _shift(operator: cst.CSTNode, amount: cst.BaseExpression) -> int:
    digits = amount.value if isinstance(amount, cst.Integer) else ""
    return _SIGNS.get(type(operator), 0) * int(digits) if digits.isdecimal() and len(digits) < 6 else 0


def _same(one: cst.CSTNode, other: cst.CSTNode) -> bool:
    """`frame.label` is `frame["label"]`."""
    is_same_root = is_variable(one) and root_name(one) == root_name(other)
    return is_same_root and sorted(syntax.words(one)) == sorted(syntax.words(other))


def _is_made_from(statement: cst.BaseSmallStatement, target: cst.BaseExpression) -> bool:
    return not isinstance(statement, cst.Assign) or any(_same(node, target) for node in syntax.walk(statement.value))
