"""The figures of a soak, as text."""

from collections import Counter

from tests.soak.judge import FAILURES, FALSE_WARNING

REPAIRS = {"safe": "fixed safely", "unsafe": "fixed unsafely", "declined": "declined", "failed": "fixed wrongly"}


def summarise(outcomes):
    return "\n".join([*fault_table(outcomes), "", *totals(outcomes), "", *problems(outcomes)])


def fault_table(outcomes):
    """Only faults that did harm count as found or repaired. `flagged` counts the harmless ones that were reported."""
    columns = ("planted", "harmless", "flagged", "harmful", "found", *REPAIRS)
    rows = {}
    for outcome in outcomes:
        if outcome.fault:
            marks = ["harmless", "flagged"] if outcome.works else ["harmful", "found", outcome.repair]
            rows.setdefault(outcome.fault, Counter()).update(["planted", *(marks if outcome.found else marks[:1])])
    yield f"{'fault':42}" + "".join(f"{column:>9}" for column in columns)
    for fault, counts in sorted(rows.items()):
        yield f"{fault:42}" + "".join(f"{counts[column]:9}" for column in columns)


def totals(outcomes):
    planted = [outcome for outcome in outcomes if outcome.fault]
    harmful = [outcome for outcome in planted if not outcome.works]
    found = [outcome for outcome in harmful if outcome.found]
    stacks, repairs = Counter(outcome.stack for outcome in outcomes), Counter(outcome.repair for outcome in found)
    yield f"{len(outcomes)} programs: " + ", ".join(f"{count} {stack}" for stack, count in stacks.most_common())
    run = [outcome for outcome in outcomes if outcome.ran]
    yield f"{len(run)} were run. The others have no fault and no finding"
    yield f"{sum(not outcome.learnt for outcome in run)} learn so little that a repair of them only has to run"
    yield f"{len(planted)} have a fault, {len(harmful)} of which do harm. Found: {share(len(found), len(harmful))}"
    yield "Of those: " + ", ".join(f"{share(repairs[key], len(found))} {words}" for key, words in REPAIRS.items())


def problems(outcomes):
    for category in (*FAILURES, FALSE_WARNING):
        kinds = {}
        for outcome in outcomes:
            for problem in outcome.problems:
                if problem.category == category:
                    kinds.setdefault(problem.kind, set()).add(outcome.number)
        yield f"Programs with a {category}: {len(set().union(*kinds.values()))}"
        for kind, numbers in sorted(kinds.items()):
            yield f"{len(numbers):6}  {kind} (numbers {', '.join(map(str, sorted(numbers)[:5]))})"


def share(part, whole):
    return f"{part} ({part / max(whole, 1):.1%})"
