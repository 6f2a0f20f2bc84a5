"""What the runs, findings and fixes of one program mean. The real run is the ground truth."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

# A repair may take another road than the twin, such as a wider head, and so start from other weights.
ACCURACY_SLACK = 0.25
LOSS_SLACK = 1.0
AGREEMENT = 0.65
# A twin that scores less than this is too near to chance to measure a repair by.
LEARNT = 0.8

GENERATOR_BUG = "generator bug"
LINTER_CRASH = "linter crash"
FALSE_ERROR = "false error"
HARMFUL_SAFE_FIX = "harmful safe fix"
FAILING_UNSAFE_FIX = "failing unsafe fix"
FALSE_WARNING = "false warning"
FAILURES = (GENERATOR_BUG, LINTER_CRASH, FALSE_ERROR, HARMFUL_SAFE_FIX, FAILING_UNSAFE_FIX)


class LinterCrash(Exception):
    pass


class Result(NamedTuple):
    """One run: a flat list of what it printed under each name, and the exception that ended it.

    Every program prints `accuracy`, and may print `loss`, `test loss`, `metric`, `predicted` and `names`.
    """

    shown: dict[str, list]
    error: str | None = None


class Problem(NamedTuple):
    category: str
    kind: str
    detail: str
    fixed_files: dict[str, str] | None = None


@dataclass
class Outcome:
    number: int
    stack: str
    fault: str | None
    ran: bool = False
    works: bool = False
    learnt: bool = False
    found: bool = False
    repair: str = "declined"  # Or safe, unsafe, failed.
    problems: list[Problem] = field(default_factory=list)


def judge(program, bench):
    """`bench` runs, lints and fixes the files that it is given, as `bench.Bench` does."""
    outcome = Outcome(program.number, program.stack, program.fault)
    try:
        findings = bench.lint(program.files)
        # With no fault and no finding, a run would have nothing to confirm.
        if (program.fault or findings) and run_twins(program, bench, outcome):
            judge_linter(program, bench, outcome, findings)
    except LinterCrash as crash:
        outcome.problems.append(Problem(LINTER_CRASH, str(crash).splitlines()[-1][:100], str(crash)))
    return outcome


def run_twins(program, bench, outcome):
    """Return whether the twin runs, so that it can be the measure of the program."""
    outcome.ran, twins = True, bench.run(program.twin)
    if error := next(filter(None, map(breakdown, twins)), None):
        outcome.problems.append(Problem(GENERATOR_BUG, program.stack, error))
        return False
    outcome.learnt = all(map(has_learnt, twins))
    outcome.works = all(map(same, bench.run(program.files), twins))
    return True


def judge_linter(program, bench, outcome, findings):
    planted_code = (program.fault or "")[:5]
    if outcome.works:
        outcome.problems += false_alarms(findings, planted_code, "the program")
    twin_findings = findings
    if program.fault:
        twin_findings = bench.lint(program.twin)
        outcome.problems += false_alarms(twin_findings, "", "the twin")
    # What the twin is told as well says nothing about the fault.
    background = alarms(twin_findings, planted_code)
    about_fault = alarms(findings, planted_code) - background
    outcome.found = bool(about_fault)

    latest, left = program.files, findings
    for unsafe, category in ((False, HARMFUL_SAFE_FIX), (True, FAILING_UNSAFE_FIX)):
        if not any(finding.fix and (unsafe or finding.fix.safe) for finding in left):
            continue
        fixed, left = bench.fix(program.files, unsafe)
        if fixed == latest:
            continue
        latest, remaining = fixed, alarms(left, planted_code) - background
        # Plain `--fix` may leave a part of the work to an unsafe fix, provided that the user is still told.
        claimed = bool(about_fault - remaining) and (unsafe or not remaining)
        runs = zip(bench.run(program.files), bench.run(fixed), bench.run(program.twin), strict=True)
        if harm := next(filter(None, (harm_done(*run, claimed, unsafe) for run in runs)), None):
            codes = " ".join(sorted({finding.code for finding in findings if finding.fix}))
            kind = f"{codes} on {program.fault or 'no fault'}: {harm.partition(':')[0]}"
            outcome.problems.append(Problem(category, kind, harm, fixed))
            outcome.repair = "failed"
            return
        if claimed and outcome.repair == "declined":
            outcome.repair = "unsafe" if unsafe else "safe"


def alarms(findings, planted_code):
    return {(each.code, each.severity) for each in findings if each.severity != "note" or each.code == planted_code}


def false_alarms(findings, planted_code, version):
    """A fault that is harmless on this data may bite on other data, so its own rule may warn of it."""
    for finding in findings:
        detail = f"{version}, line {finding.span.row}: {finding.message}"
        if finding.severity == "error":
            yield Problem(FALSE_ERROR, finding.code, detail)
        elif finding.severity == "warning" and finding.code != planted_code:
            yield Problem(FALSE_WARNING, finding.code, detail)


def harm_done(before, after, twin, claimed, unsafe):
    """Say how a fix harmed one run, if it did. `claimed` means that the linter takes the fault for repaired."""
    if after.error and not before.error:
        return f"now raises: {after.error}"
    worked = same(before, twin)
    if worked and not unsafe:
        return None if same(before, after) else f"results changed: {before.shown} became {after.shown}"
    return shortfall(after, twin) if worked or claimed else None


def shortfall(result, twin):
    """Say why a run does not train as well as its twin, if it does not."""
    if error := breakdown(result):
        return f"still fails: {error}"
    for name, expected in twin.shown.items():
        values = result.shown.get(name, [])
        if len(values) != len(expected) or (has_learnt(twin) and not is_close(name, values, expected)):
            return f"wrong {name}: {values} for {expected}"
    return None


def is_close(name, values, expected):
    pairs = list(zip(values, expected, strict=True))
    if name in ("accuracy", "metric"):
        return all(value >= wanted - ACCURACY_SLACK for value, wanted in pairs)
    if name == "loss":
        return all(value <= 2 * wanted + LOSS_SLACK for value, wanted in pairs)
    if name == "test loss":
        return True
    # A repair may number the classes as the labels do: from 1, or as -1 and 1. `accuracy` and `names` show whether it
    # did so throughout.
    numbers = [(value, wanted) for value, wanted in pairs if isinstance(wanted, int)]
    agreeing = (
        sum(value == wanted for value, wanted in pairs),
        sum(value == wanted + 1 for value, wanted in numbers),
        sum(value == 2 * wanted - 1 for value, wanted in numbers if wanted < 2),
    )
    return max(agreeing) >= AGREEMENT * len(pairs)


def breakdown(result):
    if result.error:
        return result.error
    if "accuracy" not in result.shown:
        return "it printed no accuracy"
    return next((f"the loss is {loss}" for loss in result.shown.get("loss", ()) if not -1e-4 < loss < math.inf), None)


def has_learnt(result):
    return min(result.shown["accuracy"]) >= LEARNT


def same(first, second):
    """Whether two runs both finished, with the same results but for rounding."""
    if first.error or second.error or first.shown.keys() != second.shown.keys():
        return False
    return all(
        len(values) == len(second.shown[name]) and all(map(same_value, values, second.shown[name]))
        for name, values in first.shown.items()
    )


def same_value(first, second):
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-3, abs_tol=1e-4)
    return first == second
