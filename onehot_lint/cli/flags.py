"""What the command line said."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from typing import NamedTuple

from onehot_lint.cli.output import refuse_input
from onehot_lint.config import Options
from onehot_lint.findings import Severity, UsageError

FORMATS = ("full", "concise", "json", "github", "gitlab", "sarif")
_MOST_PATHS_ECHOED = 3
_DECIDING = ("select", "extend_select", "ignore", "exclude", "force_exclude", "config", "isolated", "baseline")
"""The options that decide which findings a run has."""


class Flags(NamedTuple):
    paths: tuple[str, ...]
    fix: bool
    unsafe_fixes: bool
    diff: bool
    select: list[str]
    extend_select: list[str]
    ignore: list[str]
    exclude: list[str]
    force_exclude: bool
    config: str | None
    isolated: bool
    no_cache: bool
    stdin_filename: str | None
    output_format: str | None
    output_file: str | None
    color: str
    statistics: bool
    trace: bool
    min_severity: Severity
    fail_on: Severity | None
    exit_zero: bool
    baseline: str | None
    write_baseline: str | None
    jobs: int | None
    explain: str | None
    list_rules: bool
    server: bool

    @property
    def format(self) -> str:
        return self.output_format or ("github" if os.environ.get("GITHUB_ACTIONS") == "true" else "full")

    @property
    def reads_stdin(self) -> bool:
        return "-" in self.paths or self.stdin_filename is not None

    def check(self) -> None:
        if self.server and (self.paths or self.reads_stdin or self.fix or self.diff or self.write_baseline):
            raise UsageError("--server takes no paths and writes no files; the editor says what to check")
        if self.reads_stdin and (set(self.paths) - {"-"} or self.write_baseline):
            raise UsageError("standard input cannot be combined with other paths or with --write-baseline")
        if self.write_baseline and (self.fix or self.diff):
            raise UsageError("--write-baseline cannot be combined with --fix or --diff")
        for flag, given in (("--trace", self.trace), ("--statistics", self.statistics)):
            if given and self.format in ("gitlab", "sarif"):
                raise UsageError(f"{flag} has no {self.format} form; use --output-format json")
        inputs = (*self.paths, self.stdin_filename, self.config)
        if self.output_file:
            refuse_input("--output-file", self.output_file, (*inputs, self.baseline))
        if self.write_baseline:
            refuse_input("--write-baseline", self.write_baseline, inputs)

    def options(self, progress: Callable[[int, int], None] | None) -> Options:
        return Options(
            select=self.select or None,
            extend_select=self.extend_select,
            ignore=self.ignore,
            exclude=self.exclude or None,
            force_exclude=self.force_exclude,
            config=self.config,
            isolated=self.isolated,
            fail_on=self.fail_on,
            baseline=self.baseline,
            trace=self.trace,
            cache=not self.no_cache,
            jobs=self.jobs or _cores(),
            progress=progress,
        )

    def command(self) -> str:
        """How to repeat this run. Empty where that would be too long to read, or would need the input again."""
        if self.reads_stdin or len(self.paths) > _MOST_PATHS_ECHOED:
            return ""
        words = ["onehot-lint", *self.paths]
        for name in _DECIDING:
            flag, value = f"--{name.replace('_', '-')}", getattr(self, name)
            if value is True:
                words.append(flag)
            elif value:
                words += [flag, value if isinstance(value, str) else ",".join(value)]
        return shlex.join(words)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
