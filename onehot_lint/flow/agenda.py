"""Which top-level statements of a module only define a name, in a way that gives the same at any later time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

import libcst as cst

from onehot_lint.source import structure, syntax
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.values.objects import Postponed

_LOGGER_MAKERS = ("get_logger", "getLogger")


class Agenda(NamedTuple):
    items: list[dict[str, Postponed] | cst.BaseStatement]
    """In the module's order: the names that wait, and the statements that run."""
    definitions: set[int]
    """The identities of the `def` and `class` statements that wait."""
    skips_calls: bool


class _Definition(NamedTuple):
    names: dict[str, Postponed]
    reads: frozenset[str] = frozenset()
    """The names that it reads as it is defined."""
    decorators: tuple[str, ...] = ()
    calls: bool = False
    """It is a constant whose value comes from a call."""


def agenda(parsed: ParsedCell, registered: Collection[str]) -> Agenda:
    """`registered` are the definitions that a decorator may enter in a registry."""
    body, path = parsed.tree.body, parsed.cell.path
    definitions = [_definition(statement, path) for statement in body]
    others = [parsed.summary(statement) for statement, each in zip(body, definitions, strict=True) if each is None]
    bindings = Counter(name for each in others for name in each.bound)
    bindings.update(name for each in definitions if each for name in each.names)
    made = {name: waiting.node for each in definitions if each for name, waiting in each.names.items()}
    functions = {name for name, node in made.items() if type(node) is cst.FunctionDef}
    objects = {name for name, node in made.items() if type(node) in (cst.Assign, cst.AnnAssign, cst.ClassDef)}
    variables = {name for name in objects if type(made[name]) is not cst.ClassDef and not _is_literal(made[name])}
    variables.update(name for each in others for name in each.assigned)
    mentioned = {name for each in others for name in each.mentioned}
    unsteady = {name for name, count in bindings.items() if count > 1}
    unsteady.update(name for name in variables if name in mentioned or not name.isupper())

    def can_wait(each: _Definition) -> bool:
        heads = {decorator.partition(".")[0] for decorator in each.decorators}
        may_register = "regist" in "".join(each.decorators).lower() or not heads.isdisjoint(objects | variables)
        if heads and (may_register or not each.names.keys().isdisjoint(registered)):
            return False
        # A call to a function of the module's own may change its other variables.
        return each.reads.isdisjoint(unsteady) and not (each.calls and each.reads & functions)

    items: list[dict[str, Postponed] | cst.BaseStatement] = []
    waiting, skips_calls = set(), False
    for statement, each in zip(body, definitions, strict=True):
        if each is None or not can_wait(each):
            items.append(statement)
            continue
        waiting.add(id(statement))
        skips_calls |= each.calls
        if items and isinstance(last := items[-1], dict):
            last |= each.names
        else:
            items.append(dict(each.names))
    return Agenda(items, waiting, skips_calls)


def _is_literal(assignment: cst.CSTNode) -> bool:
    return structure.is_constant(getattr(assignment, "value", assignment))


def _definition(statement: cst.BaseStatement, path: str) -> _Definition | None:
    if isinstance(statement, cst.FunctionDef | cst.ClassDef):
        decorators = tuple(syntax.dotted(syntax.without_call(each.decorator)) for each in statement.decorators)
        reads = frozenset(name for node in _evaluated(statement) for name in syntax.Summary(node).mentioned)
        return _Definition({statement.name.value: Postponed(path, statement.name.value, statement)}, reads, decorators)
    only = syntax.only_statement(statement)
    if isinstance(only, cst.Import | cst.ImportFrom):
        return None if isinstance(only.names, cst.ImportStar) else _Definition(_imported(only, path))
    if isinstance(only, cst.Assign) and len(only.targets) == 1:
        return _assignment(only, only.targets[0].target, only.value, path)
    if isinstance(only, cst.AnnAssign) and only.value is not None:
        return _assignment(only, only.target, only.value, path)
    return None


def _imported(node: cst.Import | cst.ImportFrom, path: str) -> dict[str, Postponed]:
    aliases = () if isinstance(node.names, cst.ImportStar) else node.names
    bound = (syntax.dotted(each.asname.name if each.asname else each.name).partition(".")[0] for each in aliases)
    return {name: Postponed(path, name, node) for name in bound}


def _assignment(node: cst.CSTNode, target: cst.CSTNode, value: cst.BaseExpression, path: str) -> _Definition | None:
    if not isinstance(target, cst.Name) or target.value.startswith("__"):
        return None
    parts = list(syntax.walk(value))
    is_logger = isinstance(value, cst.Call) and syntax.dotted(value.func).endswith(_LOGGER_MAKERS)
    calls = not is_logger and any(type(part) is cst.Call for part in parts)
    if calls and not target.value.isupper():
        return None
    reads = frozenset(part.value for part in parts if type(part) is cst.Name)
    return _Definition({target.value: Postponed(path, target.value, node, len(parts))}, reads, calls=calls)


def _evaluated(statement: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The parts of a statement that run with it, which a function's body does not."""
    if isinstance(statement, cst.FunctionDef):
        yield from statement.decorators
        yield from (each.default for each in syntax.named_parameters(statement) if each.default)
    elif isinstance(statement, cst.ClassDef):
        yield from (*statement.decorators, *statement.bases)
        for inner in statement.body.body:
            yield from _evaluated(inner)
    else:
        yield statement
