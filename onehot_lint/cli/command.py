"""Make the one call to the API that the flags ask for, and print its result."""

from __future__ import annotations

import os
import sys
from typing import TextIO

from onehot_lint import __version__, api
from onehot_lint.cli import output
from onehot_lint.cli.flags import Flags
from onehot_lint.findings import SEVERITIES, Report, UsageError
from onehot_lint.report import concise, diff, full, github, gitlab, json_array, summary, terminal, trace
from onehot_lint.report.text import counted, inert, relative

CLEAN, FINDINGS, TROUBLE = 0, 1, 2


def run(flags: Flags) -> int:
    flags.check()
    if flags.explain is not None or flags.list_rules:
        _emit(flags, _rule_text(flags), sys.stdout)
        return CLEAN
    if flags.server:
        _serve(flags)
        return CLEAN
    source = _standard_input() if flags.reads_stdin else None
    report = _report(flags, source)
    lowest = SEVERITIES.index(flags.min_severity)
    shown = report._replace(findings=tuple(each for each in report.findings if each.severity in SEVERITIES[lowest:]))
    _print_result(flags, shown, source)
    _print_closing(flags, report, shown)
    if report.failures:
        return TROUBLE
    failed = bool(report.changes) if flags.diff else report.failed
    return FINDINGS if failed and not flags.exit_zero else CLEAN


def _serve(flags: Flags) -> None:
    from importlib.util import find_spec

    if find_spec("pygls") is None:
        raise UsageError("--server needs the `editor` extra; in a clone of onehot-lint, run: pip install '.[editor]'")
    from onehot_lint.server.server import serve

    serve(flags.options(None))


def _rule_text(flags: Flags) -> str:
    if flags.explain and len(flags.explain.split()) > 1:
        return _error_text(flags, flags.explain)
    rules = api.describe_rules("ALL" if flags.explain is None else flags.explain)
    if flags.list_rules or flags.format == "json":
        return summary.rule_list(rules, as_json=flags.format == "json")
    return summary.explanation(rules)


def _error_text(flags: Flags, error: str) -> str:
    from onehot_lint import errors

    found = errors.causes(error)
    if not found:
        raise UsageError("no rule is known to explain this error; run onehot-lint on the code that raised it")
    named = dict.fromkeys(code for each in found for code in each.codes)
    rules = [rule for code in named for rule in api.describe_rules(code)]
    return summary.rule_list(rules, as_json=True) if flags.format == "json" else summary.causes(found, rules)


def _standard_input() -> bytes:
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return sys.stdin.buffer.read()


def _report(flags: Flags, source: bytes | None) -> Report:
    paths, fixes = flags.paths or (".",), flags.fix or flags.diff
    with terminal.progress() as progress:
        options = flags.options(progress)
        if source is not None and fixes:
            return api.fix_source(source, flags.stdin_filename, options, unsafe=flags.unsafe_fixes)
        if source is not None:
            return api.lint_source(source, flags.stdin_filename, options)
        if flags.write_baseline:
            return api.write_baseline(flags.write_baseline, paths, options)
        if fixes:
            return api.fix_paths(paths, options, unsafe=flags.unsafe_fixes, write=not flags.diff)
        return api.lint_paths(paths, options)


def _print_result(flags: Flags, report: Report, source: bytes | None) -> None:
    if flags.diff:
        _print_diff(flags, report)
    elif flags.fix and source is not None:
        terminal.write(sys.stdout, report.changes[0].after if report.changes else source)
        _emit(flags, _rendered(flags, report, _colour(flags, sys.stderr)), sys.stderr)
    elif not flags.write_baseline:
        _emit(flags, _rendered(flags, report, _colour(flags, sys.stdout)), sys.stdout)


def _print_diff(flags: Flags, report: Report) -> None:
    if not flags.output_file and terminal.is_terminal(sys.stdout):
        _emit(flags, diff.render(report, _colour(flags, sys.stdout)), sys.stdout)
        return
    from onehot_lint.run import diffing

    _emit(flags, diffing.patch(report.changes), sys.stdout)
    if top := diffing.folder_to_apply_in(report.changes):
        terminal.complain(f"git applies nothing outside its working folder; use `git -C {relative(top)} apply`")


def _colour(flags: Flags, stream: TextIO) -> bool:
    return terminal.wants_colour(None if flags.output_file else stream, flags.color)


def _rendered(flags: Flags, report: Report, colour: bool) -> str:
    if flags.statistics:
        return summary.statistics(report, as_json=flags.format == "json")
    if flags.format == "json":
        return trace.render_json(report) if flags.trace else json_array.render(report)
    if flags.format == "gitlab":
        return gitlab.render(report)
    if flags.format == "sarif":
        from onehot_lint.report import sarif

        return sarif.render(report, api.describe_rules(), __version__)
    if flags.format == "github":
        return trace.render(report) + github.render(report)
    findings = full.render(report, colour) if flags.format == "full" else concise.render(report, colour)
    return trace.render(report, colour) + findings


def _emit(flags: Flags, content: str | bytes, stream: TextIO) -> None:
    if flags.output_file:
        output.save(flags.output_file, content, "wb")
    else:
        terminal.write(stream, content)


def _print_closing(flags: Flags, report: Report, shown: Report) -> None:
    for failure in report.failures:
        terminal.complain(f"{relative(failure.path)}: {failure.message}")
    terminal.write(sys.stderr, summary.left_out(report))
    if flags.write_baseline:
        line = f"Recorded {counted(report.baselined, 'finding')} in {flags.write_baseline}."
    else:
        hidden = len(report.findings) - len(shown.findings)
        line = summary.closing_line(report, flags.command(), "Would fix" if flags.diff else "Fixed", hidden)
    terminal.write(sys.stderr, f"{inert(line)}\n")
    if flags.format == "github" and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        output.save(path, github.summary(shown, line), "ab")
