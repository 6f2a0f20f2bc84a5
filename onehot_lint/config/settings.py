"""Options from the caller, settings from `pyproject.toml`, and which of them apply to a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from onehot_lint import codes
from onehot_lint.config import patterns, reading, roots
from onehot_lint.findings import SEVERITIES, Severity, UsageError


class Options(NamedTuple):
    """What the command line can say. Each wins over the settings files."""

    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    exclude: Sequence[str] | None = None
    force_exclude: bool = False
    config: str | None = None
    isolated: bool = False
    fail_on: Severity | None = None
    baseline: str | None = None
    trace: bool = False
    cache: bool = False
    jobs: int = 1
    progress: Callable[[int, int], None] | None = None
    """Called with the number of files done and the number to do."""


class Thresholds(NamedTuple):
    max_one_hot_bytes: int = 1 << 30
    max_one_hot_classes: int = 5_000
    max_mask_classes: int = 10
    max_tree_levels: int = 50


class Settings(NamedTuple):
    root: str
    selected: frozenset[str]
    unfixable: frozenset[str]
    exclude: tuple[tuple[str, tuple[str, ...]], ...]
    """The patterns of this table and of those that enclose it, each with the folder that they are relative to."""
    per_file_ignores: tuple[tuple[str, frozenset[str]], ...]
    src: tuple[str, ...]
    fail_on: Severity
    thresholds: Thresholds
    baseline: str | None
    read_inputs: bool

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        return any(patterns.match(listed, root, path, is_folder) for root, listed in self.exclude if listed)

    def selected_for(self, path: str) -> frozenset[str]:
        ignored = [rules for pattern, rules in self.per_file_ignores if self._applies(pattern, path)]
        return self.selected.difference(*ignored)

    def _applies(self, pattern: str, path: str) -> bool:
        """As in ruff, a pattern that starts with `!` is for every file that the rest does not match."""
        return patterns.match((pattern.removeprefix("!"),), self.root, path) != pattern.startswith("!")


_THRESHOLDS = {field.replace("_", "-"): field for field in Thresholds._fields}


class Configuration:
    def __init__(self, options: Options) -> None:
        self.options = options
        _check_types(options)
        reading.check_rules(options.select or (), "--select")
        reading.check_rules(options.extend_select, "--extend-select")
        reading.check_rules(options.ignore, "--ignore")
        reading.check_patterns(options.exclude or (), "--exclude")
        if options.config is not None and options.isolated:
            raise UsageError("--config and --isolated cannot be used together")
        self._by_folder: dict[str, Settings] = {}
        self.project_root = cache(roots.project_root)
        self.repository_root = cache(roots.repository_root)
        given = reading.read(options.config, _THRESHOLDS) if options.config is not None else None
        self._fallback = self._settings(given or {}, os.getcwd())

    def of_folder(self, folder: str) -> Settings:
        if self.options.isolated or self.options.config is not None:
            return self._fallback
        if folder not in self._by_folder:
            self._by_folder[folder] = self._nearest(folder)
        return self._by_folder[folder]

    def _nearest(self, folder: str) -> Settings:
        path, parent = os.path.join(folder, "pyproject.toml"), os.path.dirname(folder)
        table = reading.read(path, _THRESHOLDS) if os.path.isfile(path) else None
        if table is None:
            return self._fallback if parent == folder else self.of_folder(parent)
        is_top = folder in (parent, self.repository_root(folder))
        return self._settings(table, folder, None if is_top else self.of_folder(parent))

    def of(self, path: str) -> Settings:
        return self.of_folder(os.path.dirname(path))

    def import_roots(self, folder: str) -> tuple[str, ...]:
        root = self.project_root(folder)
        return root, *self.of_folder(folder).src, os.path.join(root, "src")

    def _settings(self, table: Mapping[str, Any], root: str, outer: Settings | None = None) -> Settings:
        """Of the enclosing table's settings, only those hold that a run from its folder would apply here."""
        options, per_file = self.options, table.get("per-file-ignores", {})
        exclude, fail_on, baseline = (outer.exclude, outer.fail_on, outer.baseline) if outer else ((), "warning", None)
        exclude = (*exclude, (root, tuple(table.get("exclude", ()))))
        in_file = _layered(codes.DEFAULT, table.get("select"), table.get("extend-select", ()), table.get("ignore", ()))
        return Settings(
            root=root,
            selected=_layered(in_file, options.select, options.extend_select, options.ignore),
            unfixable=codes.choose((), table.get("unfixable", ()), ()),
            exclude=exclude if options.exclude is None else ((os.getcwd(), tuple(options.exclude)),),
            per_file_ignores=tuple((pattern, codes.choose((), rules, ())) for pattern, rules in per_file.items()),
            src=tuple(os.path.normpath(os.path.join(root, folder)) for folder in table.get("src", ())),
            fail_on=options.fail_on or table.get("fail-on", fail_on),
            thresholds=Thresholds(**{field: table[key] for key, field in _THRESHOLDS.items() if key in table}),
            baseline=options.baseline or (os.path.join(root, table["baseline"]) if "baseline" in table else baseline),
            read_inputs=table.get("read-inputs", outer.read_inputs if outer else True),
        )


def _check_types(options: Options) -> None:
    """A string would pass for a list of its letters, and the `*` among them would exclude every file."""
    for name in ("select", "extend_select", "ignore", "exclude"):
        if isinstance(value := getattr(options, name), str) and value:
            raise UsageError(f"`{name}` takes a list, such as [{value!r}]")
    if options.fail_on not in (None, *SEVERITIES):
        raise UsageError(f"`fail_on` must be one of {', '.join(SEVERITIES)}")


def _layered(
    inherited: frozenset[str], select: Sequence[str] | None, extend: Sequence[str], ignore: Sequence[str]
) -> frozenset[str]:
    """The rules after one layer of settings. Its `select` discards what the layers below it chose."""
    return codes.choose(inherited if select is None else (), [*(select or ()), *extend], ignore)
