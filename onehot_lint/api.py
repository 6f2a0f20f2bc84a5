"""The one way in, for the command and for any other front end."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial

from onehot_lint import codes
from onehot_lint.config import Options
from onehot_lint.findings import Report, RuleDescription, UsageError
from onehot_lint.run.baseline import Baseline
from onehot_lint.run.review import Review
from onehot_lint.run.workspace import Workspace
from onehot_lint.source.document import as_saved

Paths = Iterable[str | os.PathLike[str]]
DEFAULTS = Options()
STDIN_NAME = "-"


def lint_paths(paths: Paths = (".",), options: Options = DEFAULTS) -> Report:
    """Check files and folders, with the modules that they import and the files that import them."""
    return _Run.on_paths(paths, options).lint()


def lint_source(source: str | bytes, filename: str | None = None, options: Options = DEFAULTS) -> Report:
    """Check a text as if it were at `filename`, which decides its imports, its settings and its kind."""
    return _Run.on_source(source, filename, options).lint()


def fix_paths(
    paths: Paths = (".",), options: Options = DEFAULTS, *, unsafe: bool = False, write: bool = True
) -> Report:
    """Apply the fixes that the analysis confirms, and report what is left. Without `write`, no file is touched."""
    return _Run.on_paths(paths, options).fix(unsafe, write)


def fix_source(
    source: str | bytes, filename: str | None = None, options: Options = DEFAULTS, *, unsafe: bool = False
) -> Report:
    """Fix a text. If anything was fixed, the new text is in the report's one change."""
    return _Run.on_source(source, filename, options).fix(unsafe, write=False)


def write_baseline(file: str, paths: Paths = (".",), options: Options = DEFAULTS) -> Report:
    """Record today's findings, so that a run with this baseline reports only new ones."""
    baseline = Baseline(file, must_exist=False)
    review = _Run.on_paths(paths, options).look()
    report = review.report()
    baseline.write(
        report.findings, review.named.keys() - {failure.path for failure in report.failures}, review.configuration
    )
    return report._replace(findings=(), baselined=len(report.findings))


def describe_rules(selector: str = "ALL") -> list[RuleDescription]:
    """The documentation of the rules that a code, a code prefix or a name stands for."""
    from onehot_lint import rules

    chosen = sorted(codes.matching(selector))
    if not chosen:
        raise UsageError(f"unknown rule `{selector}`{codes.suggestion(selector)}")
    texts = {code: rules.page(code) for code in chosen}
    return [
        RuleDescription(code, codes.NAMES[code], text.partition("\n")[0], text, code in codes.DEFAULT)
        for code, text in texts.items()
    ]


class _Run:
    def __init__(self, look: Callable[[], Review], folder: str) -> None:
        """`folder` holds the settings that are for the whole run."""
        self.look, self._folder = look, folder

    @classmethod
    def on_paths(cls, paths: Paths, options: Options) -> _Run:
        given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        folders = [os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path)) for path in given]
        return cls(partial(Review.of_paths, Workspace(options), given), os.path.commonpath(folders or [os.getcwd()]))

    @classmethod
    def on_source(cls, source: str | bytes, filename: str | None, options: Options) -> _Run:
        path = os.path.abspath(filename or STDIN_NAME)
        # Only a file that exists can have importers, and only they make the cache worth reading.
        exists = bool(filename) and os.path.exists(path)
        workspace = Workspace(options._replace(cache=options.cache and exists))
        workspace.set_buffer(path, as_saved(path, source) if isinstance(source, str) else source)
        return cls(partial(Review.of_buffer, workspace, path, exists), os.path.dirname(path))

    def lint(self) -> Report:
        return self._report(self.look())

    def fix(self, unsafe: bool, write: bool) -> Report:
        from onehot_lint.run.repair import repair

        review, outcome = repair(self.look, unsafe, write)
        report = self._report(review)
        left = tuple(each._replace(fix=None) if each.fix in outcome.refused else each for each in report.findings)
        failures = (*report.failures, *dict.fromkeys(outcome.failures))
        return report._replace(
            findings=left, failures=failures, fixed=outcome.fixed, changes=tuple(sorted(outcome.changes))
        )

    def _report(self, review: Review) -> Report:
        report = review.report()
        fresh = tuple(review.new_among(list(report.findings)))
        fail_on = review.configuration.of_folder(self._folder).fail_on
        return report._replace(findings=fresh, baselined=len(report.findings) - len(fresh), fail_on=fail_on)
