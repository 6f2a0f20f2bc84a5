"""The folders that a file adds to `sys.path`, where its text says which they are."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from onehot_lint.source import cpython, outline
from onehot_lint.source.lexing import STRING_OR_COMMENT

_ADDITION = re.compile(r"\b(?:path\.(append|insert|extend)|(addsitedir)|(add_\w*path))\(|sys\.path(?:\[[0:]+\])? *\+?=")
_CHANGE_OF_FOLDER = re.compile(r"\n%cd[ \t]+(?:-q[ \t]+)?(.+)")
_INDENTED_IMPORT = re.compile(r"\n[ \t]+(?=from |import )")
_THIS_FILE = "./_"
_MAX_HOPS = 8
_LONGEST = 500
_SAME_PATH = frozenset({"str", "fspath", "abspath", "realpath", "normpath", "resolve", "absolute", "as_posix"})
_JOINED = frozenset({"join", "joinpath", "Path", "PurePath", "getcwd", "cwd"})
_CONSTANTS = {"__file__": _THIS_FILE, "pardir": "..", "curdir": ".", "sep": "/"}


def additions(code: str) -> list[tuple[str, bool, list[str]]]:
    """Each folder, whether it goes before the others, and the modules that were imported without it.

    A folder is relative to the file's own, unless it is absolute.
    """
    found: dict[tuple[str, bool], list[str]] = {}
    for match in _ADDITION.finditer(code):
        if "#" not in code[code.rfind("\n", 0, match.start()) + 1 : match.start()]:
            given = _expression(code, match.end() - match[0].endswith("("))
            first = match[1] == "insert" or bool(match[3]) or not match[0].endswith(("(", "+="))
            paths = (_Reader(code, match.start()).path(each) for each in _items(given))
            for path in (each for each in paths if each is not None):
                found.setdefault((posixpath.normpath(path), first), _imported_before(code, match.start()))
    # IPython imports from its working folder. After a second change, which one that is depends on how the cells ran.
    if code.count("%cd") == 1 and (change := _CHANGE_OF_FOLDER.search(code)):
        path = posixpath.normpath(change[1].strip(" \t'\""))
        found.setdefault((path, True), _imported_before(code, change.start()))
    return [(path, first, earlier) for (path, first), earlier in found.items()]


def _imported_before(code: str, end: int) -> list[str]:
    return list(outline.imports(_INDENTED_IMPORT.sub("\n#", code[:end])))


def _expression(code: str, start: int) -> ast.expr | None:
    # Backslashes are a Windows path's, and would be warned of as escapes.
    text = re.sub(r"\\+(?!\n)", "/", code[start : start + _LONGEST]).strip()
    for end in re.finditer("$", text, re.MULTILINE):
        bare = STRING_OR_COMMENT.sub("", text[: end.start()])
        if bare.count("(") + bare.count("[") <= bare.count(")") + bare.count("]"):
            with suppress(SyntaxError, ValueError, IndexError), cpython.quiet():
                statement = ast.parse(text[: end.start()]).body[0]
                return statement.value if isinstance(statement, ast.Expr) else None
    return None


def _items(node: ast.expr | None) -> Iterator[ast.expr]:
    if isinstance(node, ast.Tuple | ast.List):
        for element in node.elts:
            yield from _items(element)
    elif isinstance(node, ast.BinOp) and isinstance(node.left, ast.List):
        yield from _items(node.left)
    elif node is not None:
        yield node


class _Reader:
    """Works out a path. A variable stands for what was last assigned to it before `end`."""

    def __init__(self, code: str, end: int, hops: int = 0) -> None:
        self._code, self._end, self._hops = code, end, hops

    def path(self, node: ast.expr | None) -> str | None:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Name(id=name) | ast.Attribute(attr=name) if name in _CONSTANTS:
                return _CONSTANTS[name]
            case ast.Name(id=name):
                return self._variable(name)
            case ast.Attribute(value=inner, attr="parent"):
                return self._above(inner, 1)
            case ast.Subscript(value=ast.Attribute(value=inner, attr="parents"), slice=ast.Constant(value=int(level))):
                return self._above(inner, min(level + 1, _LONGEST))
            case ast.BinOp(left=left, op=ast.Div() | ast.Add() as operator, right=right):
                return self._joined([left, right], "/" if isinstance(operator, ast.Div) else "")
            case ast.JoinedStr(values=parts):
                return self._joined(parts, "")
            case ast.FormattedValue(value=inner):
                return self.path(inner)
            case ast.Call():
                return self._call(node)
        return None

    def _call(self, node: ast.Call) -> str | None:
        name, args = getattr(node.func, "id", ""), node.args
        if isinstance(node.func, ast.Attribute):
            name = node.func.attr
            if name == "joinpath" or (name in _SAME_PATH and not args):
                args = [node.func.value, *args]
        if name == "dirname" and args:
            return self._above(args[0], 1)
        return self._joined(args, "/") if name in _JOINED or name in _SAME_PATH else None

    def _above(self, node: ast.expr, levels: int) -> str | None:
        path = self.path(node)
        return None if path is None else (path or ".") + "/.." * levels

    def _joined(self, nodes: list[ast.expr], separator: str) -> str | None:
        parts = [path for path in map(self.path, nodes) if path is not None]
        if len(parts) < len(nodes) or sum(map(len, parts)) > _LONGEST:
            return None
        return posixpath.join(".", *parts) if separator else "".join(parts)

    def _variable(self, name: str) -> str | None:
        assignments = re.compile(rf"\n[ \t]*{name} *(?::[^=\n]*)?=(?!=)").finditer(self._code, 0, self._end)
        last = max(assignments, key=re.Match.start, default=None)
        if last is None or self._hops >= _MAX_HOPS:
            return None
        return _Reader(self._code, last.start(), self._hops + 1).path(_expression(self._code, last.end()))
