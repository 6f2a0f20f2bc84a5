"""Write a library's name as a file's imports allow, add the imports that are missing, and drop orphaned ones."""

from __future__ import annotations

from collections import Counter
from itertools import takewhile

import libcst as cst

from onehot_lint.fixes.import_table import ImportTable, Statement, bound_by, mentions
from onehot_lint.fixes.intents import need
from onehot_lint.fixes.splices import Splice, Splices, item_range
from onehot_lint.values.naming import visible
from onehot_lint.values.objects import External
from onehot_lint.values.trail import Site

_USUAL_ALIASES = {"numpy": "np", "pandas": "pd", "tensorflow": "tf", "torch": "torch"}
_LAZY = ("sklearn",)
"""Packages whose submodules are not attributes until they are imported."""


class Imports:
    """The import changes of one fix in one file."""

    def __init__(self, table: ImportTable) -> None:
        self._table = table
        self._extended: dict[Statement, list[str]] = {}
        self._added: list[Splice] = []
        self._spelt: dict[str, str] = {}

    def spell(self, path: str, site: Site) -> str:
        externals = {name: value for name, value in visible(site).items() if isinstance(value, External)}
        if direct := next((name for name, value in externals.items() if _is_spelling_of(value, path)), None):
            return direct
        module = path.rpartition(".")[0]
        before = takewhile(lambda statement: statement.precedes(site), self._table.statements)
        sibling = next(
            (each for each in before if isinstance(each.node, cst.ImportFrom) and each.module == module), None
        )
        owners = {
            name: value.path
            for name, value in externals.items()
            if path.startswith(f"{value.path}.") and (value.path == module or not path.startswith(_LAZY))
        }
        if owners and (sibling is None or module in owners.values()):
            name = max(owners, key=lambda name: len(owners[name]))
            return name + path.removeprefix(owners[name])
        if path not in self._spelt:
            self._spelt[path] = self._extend(sibling, path, site) if sibling else self._import(path, site)
        return self._spelt[path]

    def _extend(self, statement: Statement, path: str, site: Site) -> str:
        name = path.rpartition(".")[2]
        need(self._is_free(name, site))
        if statement.aliases:
            self._extended.setdefault(statement, []).append(name)
        return name

    def _import(self, path: str, site: Site) -> str:
        package, (module, _, name) = path.partition(".")[0], path.rpartition(".")
        if not path.startswith(_LAZY) and (alias := self._table.unparsed_alias(package, site)):
            return alias + path.removeprefix(package)
        if package not in _USUAL_ALIASES or "keras" in path:
            need(self._is_free(name, site))
            self._add(f"from {module} import {name}", package, site)
            return name
        alias = need(next((name for name in (_USUAL_ALIASES[package], package) if self._is_free(name, site)), None))
        self._add(f"import {package}" if alias == package else f"import {package} as {alias}", package, site)
        return alias + path.removeprefix(package)

    def _is_free(self, name: str, site: Site) -> bool:
        is_read_unbound = name in site.frame.scope.module.assumed
        return not is_read_unbound and not self._table.binds_anywhere(name) and name not in visible(site)

    def _add(self, line: str, package: str, site: Site) -> None:
        before = list(takewhile(lambda statement: statement.precedes(site), self._table.statements))
        related = [each for each in before if each.module.partition(".")[0] == package] or before
        self._added.append(_after(related[-1], line) if related else _at_top(site, line))

    def orphans(self, splices: Splices) -> list[str]:
        """Imported names that the splices take the last mention of."""
        lost: Counter[str] = Counter()
        for parsed, start, end, text in splices.made:
            if parsed.cell.path == self._table.file.path:
                lost.update(mentions(parsed.cell.text[start:end]))
                lost.subtract(mentions(text))
        if self._table.file.path.endswith("__init__.py"):
            return []
        imported = [name for name, count in lost.items() if count > 0 and name in self._table.binding]
        return [name for name in imported if lost[name] == self._table.mentions_elsewhere[name]]

    def write(self, splices: Splices, orphans: list[str]) -> None:
        for splice in self._added:
            splices.add(*splice)
        for statement in dict.fromkeys(
            [*self._extended, *(each for name in orphans for each in self._table.binding[name])]
        ):
            parsed, aliases, new = statement.parsed, statement.aliases, self._extended.get(statement)
            gone = [index for index, alias in enumerate(aliases) if bound_by(alias) in orphans]
            if gone and new:
                splices.add(parsed, *item_range(parsed, aliases[gone[0]]), ", ".join(new))
            elif new:
                splices.append_item(parsed, aliases[-1], ", ".join(new))
            elif len(gone) == len(aliases):
                splices.remove_statement(parsed, statement.node)
            else:
                splices.remove_item(parsed, aliases, gone[0])


def _is_spelling_of(value: External, path: str) -> bool:
    """Keras keeps one function under many paths, which its canonical name leaves out."""
    canonical, parts = value.name.split("."), path.split(".")
    same_in_keras = canonical[0] == "keras" and "keras" in path and set(canonical[1:]) <= set(parts)
    return value.path == path or (same_in_keras and len(canonical) > 1 and canonical[-1] == parts[-1])


def _after(statement: Statement, line: str) -> Splice:
    parsed, cell = statement.parsed, statement.parsed.cell
    row = cell.position(parsed.positions.of(statement.node)[1])[0]
    if row == len(cell.line_starts):
        return Splice(parsed, len(cell.text), len(cell.text), cell.newline + line)
    return Splice(parsed, cell.offset(row + 1, 1), cell.offset(row + 1, 1), line + cell.newline)


def _at_top(site: Site, line: str) -> Splice:
    parsed, body = site.frame.parsed, site.frame.parsed.tree.body
    first = body[0].body[0] if isinstance(body[0], cst.SimpleStatementLine) else None
    has_docstring = isinstance(first, cst.Expr) and isinstance(first.value, cst.SimpleString) and len(body) > 1
    start = parsed.positions.of(body[has_docstring])[0]
    need(parsed.cell.position(start)[1] == 1)
    return Splice(parsed, start, start, line + parsed.cell.newline)
