"""The judge, given made-up runs and findings. Here a version of a program is only its name."""

from types import SimpleNamespace

import pytest

from tests.soak import judge
from tests.soak.judge import LinterCrash, Result
from tests.soak.programs import Program
from tests.soak.summary import summarise

SHOWN = {"loss": [0.2], "accuracy": [1.0], "predicted": [0, 1, 2], "names": ["a", "b", "c"]}
GOOD = Result(SHOWN)
CRASH = Result({}, "ValueError: shapes")
CLEAN = Program(0, "stack", "twin", "twin")
FAULTY = Program(1, "stack", "faulty", "twin", "OH201 fault")


def run(**changes):
    return Result(SHOWN | changes)


def finding(severity="error", code="OH201", safe=None):
    fix = None if safe is None else SimpleNamespace(safe=safe)
    return SimpleNamespace(code=code, severity=severity, message="wrong", span=SimpleNamespace(row=1), fix=fix)


def verdict(program, findings, **runs):
    """`findings` are those of the program, and its fix clears them. Each keyword gives the runs of a version."""
    runs = {"twin": [GOOD], **runs}
    bench = SimpleNamespace(
        run=runs.get,
        lint=lambda files: findings if files == program.files else [],
        fix=lambda files, unsafe: ("fixed", []),
    )
    return judge.judge(program, bench)


def categories(outcome):
    return [problem.category for problem in outcome.problems]


@pytest.mark.parametrize(
    ("severity", "expected"), [("error", [judge.FALSE_ERROR]), ("warning", [judge.FALSE_WARNING]), ("note", [])]
)
def test_a_finding_in_a_faultless_program(severity, expected):
    assert categories(verdict(CLEAN, [finding(severity)])) == expected


def test_a_harmless_fault_may_get_its_warning_but_no_error():
    assert categories(verdict(FAULTY, [finding("warning")], faulty=[GOOD])) == []
    assert categories(verdict(FAULTY, [finding("error")], faulty=[GOOD])) == [judge.FALSE_ERROR]


@pytest.mark.parametrize("faulty", [CRASH, run(loss=[0.9])])
def test_a_fault_that_raises_or_trains_otherwise_is_found_or_missed(faulty):
    found, missed = verdict(FAULTY, [finding()], faulty=[faulty]), verdict(FAULTY, [], faulty=[faulty])
    assert (found.found, found.repair, found.problems) == (True, "declined", [])
    assert (missed.found, missed.works) == (False, False)
    assert "2 have a fault, 2 of which do harm. Found: 1 (50.0%)" in summarise([found, missed])


@pytest.mark.parametrize("twin", [CRASH, run(loss=[float("nan")]), Result({})])
def test_a_faultless_program_that_fails_is_a_bug_of_the_generator(twin):
    assert categories(verdict(CLEAN, [finding()], twin=[twin])) == [judge.GENERATOR_BUG]
    assert categories(verdict(FAULTY, [], twin=[twin])) == [judge.GENERATOR_BUG]


def test_only_a_program_with_no_fault_and_no_finding_is_not_run():
    assert not verdict(CLEAN, [], twin=None).ran
    assert verdict(CLEAN, [finding("note")]).ran
    assert verdict(FAULTY, [], faulty=[GOOD]).ran


@pytest.mark.parametrize("fixed", [CRASH, run(loss=[0.21]), run(names=["a", "b", "b"]), run(predicted=[0, 1])])
def test_a_safe_fix_must_not_change_a_working_program(fixed):
    assert categories(verdict(CLEAN, [finding("note", safe=True)], fixed=[fixed])) == [judge.HARMFUL_SAFE_FIX]


def test_a_safe_fix_must_not_change_the_run_of_an_option_that_worked():
    runs = {"twin": [GOOD, GOOD], "faulty": [CRASH, GOOD]}
    assert verdict(FAULTY, [finding(safe=True)], fixed=[GOOD, GOOD], **runs).repair == "safe"
    assert verdict(FAULTY, [finding(safe=True)], fixed=[GOOD, run(loss=[0.3])], **runs).repair == "failed"


@pytest.mark.parametrize(("safe", "category"), [(True, judge.HARMFUL_SAFE_FIX), (False, judge.FAILING_UNSAFE_FIX)])
@pytest.mark.parametrize(
    "fixed", [CRASH, run(accuracy=[0.4]), run(loss=[-3.0]), run(names=["b", "c", "a"]), run(predicted=[2, 0, 1])]
)
def test_a_repair_must_train_like_the_twin(fixed, safe, category):
    assert categories(verdict(FAULTY, [finding(safe=safe)], faulty=[CRASH], fixed=[fixed])) == [category]


@pytest.mark.parametrize(("safe", "repair"), [(True, "safe"), (False, "unsafe")])
def test_a_repair_may_take_another_road_than_the_twin(safe, repair):
    fixed = run(loss=[0.4], accuracy=[0.9], predicted=[1, 2, 3])
    outcome = verdict(FAULTY, [finding(safe=safe)], faulty=[CRASH], fixed=[fixed])
    assert (outcome.repair, outcome.problems) == (repair, [])


@pytest.mark.parametrize(("predicted", "repair"), [([-1, 1], "safe"), ([1, -1], "failed")])
def test_a_repair_may_predict_the_signs_that_the_labels_are(predicted, repair):
    runs = {"twin": [run(predicted=[0, 1])], "faulty": [CRASH], "fixed": [run(predicted=predicted)]}
    assert verdict(FAULTY, [finding(safe=True)], **runs).repair == repair


def test_an_error_that_the_twin_gets_too_is_false_and_finds_nothing():
    bench = SimpleNamespace(run={"twin": [GOOD], "faulty": [CRASH]}.get, lint=lambda files: [finding()])
    outcome = judge.judge(FAULTY, bench)
    assert (categories(outcome), outcome.found) == ([judge.FALSE_ERROR], False)


def test_a_crash_of_the_linter_is_recorded():
    def crash(files):
        raise LinterCrash("KeyError: 'x'")

    outcome = judge.judge(CLEAN, SimpleNamespace(run=lambda files: [GOOD], lint=crash))
    assert categories(outcome) == [judge.LINTER_CRASH]
