"""What a run reports: plain data that survives a trip between processes and through the cache."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple, Protocol

Severity = Literal["note", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("note", "warning", "error")
SET_ON_TRAIL, PASSED_ON_TRAIL = "a value on the trail is set here", "a value on the trail passes through here"


class Span(NamedTuple):
    """A stretch of source. Rows and columns count code points from 1, and the end is exclusive."""

    path: str
    cell: int | None
    row: int
    column: int
    end_row: int
    end_column: int

    @property
    def order(self) -> tuple[str, int, int, int]:
        return self.path, self.cell or 0, self.row, self.column


class Related(NamedTuple):
    """Another place on the trail of a finding."""

    span: Span
    message: str

    @property
    def is_incidental(self) -> bool:
        """It only shows that its file is on the trail, and tells nothing of the fault."""
        return self.message in (SET_ON_TRAIL, PASSED_ON_TRAIL)


class Edit(NamedTuple):
    span: Span
    content: str


class Fix(NamedTuple):
    """Edits that are applied together or not at all."""

    message: str
    safe: bool
    edits: tuple[Edit, ...]


class Finding(NamedTuple):
    code: str
    name: str
    severity: Severity
    message: str
    help: str
    span: Span
    label: str = ""
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    fingerprint: str = ""
    """Identifies the reported statement whatever its line number and layout."""

    @property
    def paths(self) -> set[str]:
        return {self.span.path, *(each.span.path for each in self.related)}


def gravity(finding: Finding) -> int:
    """A key that sorts notes first and errors last."""
    return SEVERITIES.index(finding.severity)


class Stage(NamedTuple):
    """What is known of one stage of a training call. For an unknown stage, where and why its trail was lost."""

    known: bool
    description: str
    span: Span | None


class Trace(NamedTuple):
    """One set of labels meeting one loss."""

    span: Span
    framework: str
    role: str
    output: str | None
    classifier: bool
    labels: Stage
    head: Stage
    loss: Stage
    metrics: tuple[str, ...]
    missing: tuple[str, ...] = ()
    """What keeps a classifier's call from being fully checked, such as "class count"."""
    needs: Stage | None = None
    """The file or the declaration that would supply it, and where."""


class Failure(NamedTuple):
    """A file that the tool itself could not finish: an internal error, or a fix that could not be written."""

    path: str
    message: str


class LeftOut(NamedTuple):
    """A file whose analysis reached a bound, and the functions whose calls it then did not follow."""

    path: str
    functions: tuple[str, ...]


class Change(NamedTuple):
    """A file before and after its fixes."""

    path: str
    before: bytes
    after: bytes
    diff: str


class Sources(Protocol):
    """The text that findings point into."""

    def line(self, span: Span, row: int) -> str: ...
    def file_row(self, span: Span, row: int) -> int:
        """The line of the file itself, which for a notebook is a line of its JSON."""

    def execution_count(self, span: Span) -> int | None:
        """The 3 of `In[3]`, for a cell that has run."""


class Report(NamedTuple):
    findings: tuple[Finding, ...]
    """In a stable order. After fixing, those that are left."""
    failures: tuple[Failure, ...]
    files: int
    training_calls: int
    checked_calls: int
    """The training calls whose label form, range, class count, head width and loss were all known."""
    sources: Sources
    fail_on: Severity = "warning"
    traces: tuple[Trace, ...] = ()
    fixed: int = 0
    changes: tuple[Change, ...] = ()
    baselined: int = 0
    regression_calls: int = 0
    """The training calls that fit numbers and not classes. None of them is among `checked_calls`."""
    unmodelled: tuple[str, ...] = ()
    """The training libraries that the files import, and whose calls the analysis cannot see into."""
    fail_on_by_path: Mapping[str, Severity] = MappingProxyType({})
    """The `fail-on` setting of each file with a finding."""
    left_out: tuple[LeftOut, ...] = ()

    @property
    def failed(self) -> bool:
        """Whether a finding is at the `fail-on` severity of its file, or above."""
        levels = ((each.severity, self.fail_on_by_path.get(each.span.path, self.fail_on)) for each in self.findings)
        return any(SEVERITIES.index(severity) >= SEVERITIES.index(lowest) for severity, lowest in levels)


class RuleDescription(NamedTuple):
    code: str
    name: str
    summary: str
    text: str
    """The whole explanation, in Markdown."""
    default: bool


class UsageError(Exception):
    """A missing path, an unknown rule, or a settings or baseline file that cannot be used."""
