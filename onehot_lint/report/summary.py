"""The closing line, the counts by rule, and the list of rules."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from onehot_lint.findings import SEVERITIES, Report, RuleDescription
from onehot_lint.report.text import MOST_NAMED, counted, inert, relative, some

if TYPE_CHECKING:
    from onehot_lint.errors import Cause

_PAST_A_BOUND = (
    "That is no fault of the code, but one in there may be missed. If --trace shows labels that were lost there, "
    "declare them with a comment such as `# onehot-lint: labels[0..9]`."
)


def closing_line(report: Report, command: str, fixed_verb: str = "Fixed", hidden: int = 0) -> str:
    """`command` is how this run would be repeated, if that can be said."""
    fixed = f"{fixed_verb} {counted(report.fixed, 'finding')}." if report.fixed else ""
    unshown = f"--min-severity hides {hidden:,}." if hidden else ""
    parts = fixed, _found(report), unshown, _coverage(report), _unmodelled(report), _fixable(report, command)
    return " ".join(filter(None, parts))


def left_out(report: Report) -> str:
    """A line for each of the first few files whose analysis reached a bound, and what to do about it."""
    lines = [
        f"{relative(path)}: its calls run too deep or too long to follow into {some([f'`{n}`' for n in functions])}."
        for path, functions in report.left_out[:MOST_NAMED]
    ]
    if more := len(report.left_out[MOST_NAMED:]):
        lines.append(f"So do those of {counted(more, 'more file')}.")
    lines += [_PAST_A_BOUND] * bool(lines)
    return "".join(f"{inert(line)}\n" for line in lines)


def _found(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    found = ", ".join(counted(counts[severity], severity) for severity in reversed(SEVERITIES) if counts[severity])
    left = " left" if report.fixed else ""
    known = f", besides {report.baselined:,} in the baseline" if report.baselined else ""
    return f"{found or 'No findings'}{left} in {counted(report.files, 'file')}{known}."


def _coverage(report: Report) -> str:
    seen, others = (
        f"{counted(report.training_calls, 'training call')} seen",
        report.training_calls - report.regression_calls,
    )
    hint = " (--trace says why)" if report.checked_calls < others and not report.traces else ""
    checked = f"{report.checked_calls:,} fully checked{hint}."
    if not report.regression_calls:
        return f"{seen}, {checked}"
    regression = f"{seen}: {report.regression_calls:,} for regression, with no classes to check"
    return f"{regression}; of the other {others:,}, {checked}" if others else f"{regression}."


def _unmodelled(report: Report) -> str:
    if not report.unmodelled:
        return ""
    *others, last = report.unmodelled
    return f"Training with {', '.join(others)}{' or ' * bool(others)}{last} is not checked."


def _fixable(report: Report, command: str) -> str:
    fixes = [finding.fix for finding in report.findings if finding.fix]
    safe = sum(fix.safe for fix in fixes)
    unsafe, fixing = len(fixes) - safe, f"{command} --fix".lstrip()
    if safe:
        more = f", and {unsafe:,} more with --unsafe-fixes" if unsafe else ""
        return f"`{fixing}` fixes {safe:,}{more}."
    return f"`{fixing} --unsafe-fixes` fixes {unsafe:,}." if unsafe else ""


def statistics(report: Report, as_json: bool) -> str:
    counts = Counter((finding.code, finding.name) for finding in report.findings)
    fixable = Counter(finding.code for finding in report.findings if finding.fix)
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    if as_json:
        rows = [
            {"code": code, "name": name, "count": count, "fixable": fixable[code]} for (code, name), count in ranked
        ]
        return json.dumps(rows, indent=2) + "\n"
    return "".join(f"{count:>5}  {code}  {name} ({fixable[code]} fixable)\n" for (code, name), count in ranked)


def rule_list(rules: Sequence[RuleDescription], as_json: bool) -> str:
    if as_json:
        return json.dumps([rule._asdict() for rule in rules], indent=2) + "\n"
    return "".join(f"{rule.code}  {rule.name:<30} {rule.summary}\n" for rule in rules)


def causes(found: Sequence[Cause], rules: Sequence[RuleDescription]) -> str:
    rows = "".join(f"{each.library}: {each.message}\n  {each.cause}\n" for each in found)
    advice = "Run onehot-lint on the code to find the line. `onehot-lint --explain CODE` describes a rule."
    return f"{rows}\n{rule_list(rules, as_json=False)}\n{advice}\n"


def explanation(rules: Sequence[RuleDescription]) -> str:
    return "\n".join(f"# {rule.code} {rule.name}\n\n{rule.text}\n" for rule in rules)
