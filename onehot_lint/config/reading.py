"""Read our table from a TOML file, and refuse whatever in it is misspelt or of the wrong type."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from onehot_lint import codes
from onehot_lint.config import patterns
from onehot_lint.findings import SEVERITIES, UsageError

_TABLE = "onehot-lint"
_ANY_SPELLING = re.compile(r"one.?hot.?lint", re.IGNORECASE)


def read(path: str, thresholds: Collection[str]) -> dict[str, Any] | None:
    """None for a `pyproject.toml` without our table. Any other file may hold the keys at its top."""
    text, is_shared = _text(path), os.path.basename(path) == "pyproject.toml"
    # Another project's template or fixture need not even be TOML.
    if is_shared and not _ANY_SPELLING.search(text):
        return None
    content = _parsed(text, path)
    table = _our_table(content, path)
    if table is None and not is_shared:
        table = content
    checks = _CHECKS | dict.fromkeys(thresholds, _check_threshold)
    for key, value in (table or {}).items():
        if key not in checks:
            raise UsageError(f"{path}: unknown key `{key}`{codes.suggestion(key, checks)}")
        checks[key](value, f"{path}: `{key}`")
    return table


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8, which TOML requires") from None


def _parsed(text: str, path: str) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None


def _our_table(content: dict[str, Any], path: str) -> dict[str, Any] | None:
    tables = {name: content[name] for name in content if _ANY_SPELLING.fullmatch(name)}
    for section, tools in content.items():
        if section.lower() in ("tool", "tools") and isinstance(tools, dict):
            tables |= {f"{section}.{name}": tools[name] for name in tools if _ANY_SPELLING.fullmatch(name)}
    table: dict[str, Any] | None = tables.pop(f"tool.{_TABLE}", None)
    if tables:
        raise UsageError(f"{path}: unknown table `{min(tables)}`; did you mean `tool.{_TABLE}`?")
    _require(table is None or isinstance(table, dict), f"{path}: `tool.{_TABLE}`", "a table")
    return table


def check_rules(selectors: Iterable[str], where: str) -> None:
    for selector in selectors:
        if not codes.matching(selector):
            raise UsageError(f"{where}: unknown rule `{selector}`{codes.suggestion(selector)}")


def check_patterns(listed: Iterable[str], where: str) -> None:
    for pattern in listed:
        if not patterns.is_valid(pattern):
            raise UsageError(f"{where}: `{pattern}` is not a valid pattern")


def _require(holds: bool, where: str, wanted: str) -> None:
    if not holds:
        raise UsageError(f"{where} must be {wanted}")


def _check_strings(value: Any, where: str) -> None:
    _require(isinstance(value, list) and all(isinstance(item, str) for item in value), where, "a list of strings")


def _check_rule_list(value: Any, where: str) -> None:
    _check_strings(value, where)
    check_rules(value, where)


def _check_pattern_list(value: Any, where: str) -> None:
    _check_strings(value, where)
    check_patterns(value, where)


def _check_per_file(value: Any, where: str) -> None:
    _require(isinstance(value, dict), where, "a table of patterns")
    check_patterns(value, where)
    for pattern, rules in value.items():
        _check_rule_list(rules, f"{where}, `{pattern}`")


def _check_severity(value: Any, where: str) -> None:
    if value not in SEVERITIES:
        raise UsageError(f"{where} must be note, warning or error{codes.suggestion(str(value), SEVERITIES)}")


def _check_path(value: Any, where: str) -> None:
    _require(isinstance(value, str) and value != "" and "\0" not in value, where, "a path")


def _check_folders(value: Any, where: str) -> None:
    _check_strings(value, where)
    _require("\0" not in "".join(value), where, "a list of paths")


def _check_switch(value: Any, where: str) -> None:
    _require(type(value) is bool, where, "true or false")


def _check_threshold(value: Any, where: str) -> None:
    _require(type(value) is int and value > 0, where, "a positive integer")


_CHECKS: dict[str, Callable[[Any, str], None]] = {
    "select": _check_rule_list,
    "extend-select": _check_rule_list,
    "ignore": _check_rule_list,
    "unfixable": _check_rule_list,
    "exclude": _check_pattern_list,
    "per-file-ignores": _check_per_file,
    "src": _check_folders,
    "fail-on": _check_severity,
    "baseline": _check_path,
    "read-inputs": _check_switch,
}
