"""A file of known findings, so that only new ones fail a run."""

from __future__ import annotations

import json
import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from onehot_lint.config import Configuration
from onehot_lint.config.patterns import portable
from onehot_lint.findings import SEVERITIES, Finding, UsageError, gravity
from onehot_lint.fixes.writing import WriteError, create, write_all
from onehot_lint.run import unused
from onehot_lint.source.document import UnreadableError, read_bytes

VERSION = 1
_ANY = ""
"""The severity of an entry that does not give one."""
_RISING = (*SEVERITIES, _ANY)


class _Entry(NamedTuple):
    file: str
    code: str
    fingerprint: str
    severity: str


class Baselines:
    """Each file's own baseline. Those of the named files are opened at once, so that a missing one is reported."""

    def __init__(self, configuration: Configuration, named: Iterable[str]) -> None:
        self._configuration = configuration
        self._opened = cache(Baseline)
        for path in sorted(filter(None, {configuration.options.baseline, *map(self._path_for, named)})):
            self._opened(path)

    def new_among(self, findings: list[Finding]) -> list[Finding]:
        by_baseline: dict[str, list[Finding]] = {}
        for finding in findings:
            if path := self._path_for(finding.span.path):
                by_baseline.setdefault(path, []).append(finding)
        known = {id(each) for path, own in by_baseline.items() for each in self._opened(path).known_among(own)}
        return [finding for finding in findings if id(finding) not in known]

    def _path_for(self, source: str) -> str | None:
        return self._configuration.of(source).baseline


class Baseline:
    def __init__(self, path: str, must_exist: bool = True) -> None:
        self._path, self._folder = path, os.path.dirname(os.path.abspath(path))
        self._data = self._read() if must_exist or os.path.exists(path) else None
        self._known = self._entries(self._data or b"") if must_exist or self._data else Counter()

    def known_among(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """An entry stands for a finding of its own severity or a lower one."""
        left = self._known.copy()
        for finding in sorted(findings, key=gravity, reverse=True):
            own = self._entry(finding)
            covering = (own._replace(severity=severity) for severity in _RISING[_RISING.index(own.severity) :])
            if entry := next((each for each in covering if left[each] > 0), None):
                left[entry] -= 1
                yield finding

    def write(self, findings: Collection[Finding], checked: Collection[str], configuration: Configuration) -> None:
        """Entries for files and rules that were not checked this time are kept, if their files still exist."""
        unread = {each.span.path for each in findings if each.code == "OH001" and each.span.cell is None}
        selected = {
            self._name(path): configuration.of(path).selected_for(path) for path in checked if path not in unread
        }
        known = Counter(map(self._entry, findings))
        seen = Counter(self._entry(each)[:3] for each in findings)
        for entry, count in self._known.items():
            was_looked_for = _is_among(entry, selected.get(entry.file, frozenset()))
            if not was_looked_for and count > seen[entry[:3]] and self._exists(entry.file):
                known[entry] += count - seen[entry[:3]]
        try:
            if self._data is None:
                create(self._path, _text(known).encode())
            else:
                write_all({self._path: (self._data, _text(known).encode())})
        except WriteError as error:
            raise UsageError(f"{self._path}: {error}") from None

    def _read(self) -> bytes:
        try:
            return read_bytes(self._path)
        except UnreadableError as error:
            raise UsageError(f"{self._path}: {error}; --write-baseline makes a baseline") from None

    def _entries(self, data: bytes) -> Counter[_Entry]:
        known: Counter[_Entry] = Counter()
        try:
            content = json.loads(data)
            if content["version"] != VERSION:
                raise UsageError(f"{self._path}: unknown baseline version {content['version']!r}; upgrade onehot-lint")
            for row in content["findings"]:
                entry = _Entry(
                    portable(str(row["file"])), str(row["code"]), str(row["fingerprint"]), row.get("severity", _ANY)
                )
                if entry.severity not in _RISING:
                    raise ValueError(f"unknown severity {entry.severity!r}")
                if not isinstance(row["count"], int):
                    raise ValueError(f"the count {row['count']!r} is not a whole number")
                known[entry] += row["count"]
        except KeyError as error:
            raise UsageError(f"{self._path}: not a baseline file: the key {error} is missing") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise UsageError(f"{self._path}: not a baseline file: {error}") from None
        return known

    def _exists(self, name: str) -> bool:
        spellings = (unicodedata.normalize(form, name).encode(errors="surrogateescape") for form in ("NFC", "NFD"))
        return any(os.path.exists(os.path.join(self._folder, os.fsdecode(each))) for each in spellings)

    def _name(self, path: str) -> str:
        return portable(os.path.relpath(path, self._folder).replace(os.sep, "/"))

    def _entry(self, finding: Finding) -> _Entry:
        return _Entry(self._name(finding.span.path), finding.code, finding.fingerprint, finding.severity)


def _is_among(entry: _Entry, selected: frozenset[str]) -> bool:
    """An unused comment is found only if the rules that it names, which are its fingerprint, are checked too."""
    names = entry.fingerprint.split(",") if entry.code == unused.CODE else []
    return entry.code in selected and all(unused.is_judged(name, selected) for name in names)


def _text(known: Counter[_Entry]) -> str:
    """One sorted entry a line, so that a diff shows what came and went."""
    rows = [
        json.dumps(
            {key: value for key, value in entry._asdict().items() if value or key != "severity"} | {"count": count}
        )
        for entry, count in sorted(known.items())
    ]
    listed = ",".join(f"\n    {row}" for row in rows)
    return f'{{\n  "version": {VERSION},\n  "findings": [{listed}\n  ]\n}}\n'
