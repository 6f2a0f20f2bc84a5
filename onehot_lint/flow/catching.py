"""Whether an error that a library raises would be caught, and whether the program reckons with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow.state import Conditions
from onehot_lint.source import syntax

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

_MAX_WATCHED_STATEMENTS = 4
_CATCH_ALL = frozenset({"Exception", "BaseException"})
_UNRELATED = frozenset(
    {
        *("KeyboardInterrupt", "SystemExit", "GeneratorExit", "StopIteration", "StopAsyncIteration", "EOFError"),
        *("ImportError", "ModuleNotFoundError", "NameError", "ZeroDivisionError", "UnicodeDecodeError"),
        *("OSError", "IOError", "FileNotFoundError", "FileExistsError", "PermissionError", "TimeoutError"),
        *("MemoryError", "OutOfMemoryError", "ResourceExhaustedError", "OutOfRangeError", "TrialPruned"),
    }
)
"""No fault in labels raises one of these."""
_EXITS = frozenset({"sys.exit", "exit", "quit", "os._exit"})
_EXPECTERS = ("raises", "assertRaises", "assert_raises")


def under_try(flow: Interpreter, node: cst.Try | cst.TryStar) -> Conditions:
    handlers = [each for each in node.handlers if _names(each.type) - _UNRELATED and not _gives_up(each.body)]
    if not handlers:
        return flow.conditions
    conditions = flow.conditions._replace(caught=True)
    # A handler that raises some errors again is there for others, such as running out of memory.
    swallowing = [each for each in handlers if not any(type(part) is cst.Raise for part in syntax.walk(each.body))]
    if not swallowing or not _is_short(node.body):
        return conditions
    if any(_names(each.type).isdisjoint(_CATCH_ALL) for each in swallowing) and not _is_whole_program(node.body):
        return conditions._replace(expected=True)
    return conditions._replace(watched=flow.activation)


def under_manager(flow: Interpreter, manager: cst.BaseExpression, body: cst.BaseSuite) -> Conditions:
    if not isinstance(manager, cst.Call):
        return flow.conditions
    name = _last_name(manager.func)
    if name.startswith(_EXPECTERS):
        return flow.conditions._replace(caught=True, expected=True)
    if name == "suppress" and any(_names(arg.value) - _UNRELATED for arg in manager.args):
        return flow.conditions._replace(caught=True, watched=flow.activation if _is_short(body) else None)
    return flow.conditions


def _last_name(node: cst.BaseExpression) -> str:
    return node.attr.value if isinstance(node, cst.Attribute) else syntax.dotted(node)


def _names(types: cst.BaseExpression | None) -> set[str]:
    if types is None:
        return {"BaseException"}
    return {_last_name(each.value) for each in types.elements} if isinstance(types, cst.Tuple) else {_last_name(types)}


def _gives_up(body: cst.BaseSuite) -> bool:
    """Whether every way through a handler raises or exits."""
    *earlier, last = syntax.own_statements(body) or [cst.Pass()]
    if any(isinstance(node, cst.Return | cst.Continue | cst.Break) for each in earlier for node in syntax.walk(each)):
        return False
    while isinstance(last, cst.If) and last.orelse and _gives_up(last.body):
        last = last.orelse
    if isinstance(last, cst.Else):
        return _gives_up(last.body)
    call = last.value if isinstance(last, cst.Expr) else None
    return isinstance(last, cst.Raise) or (isinstance(call, cst.Call) and syntax.dotted(call.func) in _EXITS)


def _is_short(body: cst.BaseSuite) -> bool:
    statements = syntax.own_statements(body)
    has_loop = any(isinstance(each, cst.For | cst.While) for each in statements)
    return len(statements) <= _MAX_WATCHED_STATEMENTS and not has_loop


def _is_whole_program(body: cst.BaseSuite) -> bool:
    return any(isinstance(node, cst.Call) and _last_name(node.func) == "main" for node in syntax.walk(body))
