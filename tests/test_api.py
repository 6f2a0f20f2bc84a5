from pathlib import Path

import pytest

import onehot_lint
from onehot_lint import Options, Span, UsageError
from tests.projects import FAULTY, FRAGILE, LOGITS, fixed, notebook, read, write

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize("paths", [["train.py"], "train.py", Path("train.py"), (Path(),)])
def test_lint_paths(paths, project, capfd):
    write({"train.py": FAULTY})
    report = onehot_lint.lint_paths(paths)
    (finding,) = report.findings
    assert (finding.code, finding.span) == ("OH201", Span(str(project / "train.py"), None, 4, 28, 4, 54))
    assert (report.failed, report.files, report.training_calls, report.checked_calls) == (True, 1, 1, 1)
    assert report.sources.line(finding.span, 5) == "model.fit(x, y)"
    assert capfd.readouterr() == ("", "")
    assert sorted(path.name for path in project.iterdir()) == [".git", "train.py"]


def test_lint_source():
    assert not onehot_lint.lint_source(FRAGILE).failed
    assert onehot_lint.lint_source(FRAGILE.encode(), options=Options(fail_on="note")).failed
    assert onehot_lint.lint_source(notebook(FAULTY), "a.ipynb").findings[0].span.cell == 2


@pytest.mark.parametrize("source", ["# coding: klingon\n", "# coding: ascii\n# é\n", "a = '\ud800'"])
def test_a_text_that_no_file_could_hold_is_a_finding(source):
    assert [finding.code for finding in onehot_lint.lint_source(source).findings] == ["OH001"]


def test_fix_source_keeps_the_declared_encoding():
    source = "# coding: gbk\n# 标签\n" + FAULTY
    report = onehot_lint.fix_source(source)
    assert (report.fixed, report.findings) == (1, ())
    assert report.changes[0].after == fixed(source).encode("gbk")


def test_fix_source_applies_an_unsafe_fix_only_when_asked():
    assert onehot_lint.fix_source(LOGITS).changes == ()
    assert onehot_lint.fix_source(LOGITS, unsafe=True).fixed == 1


def test_fix_paths_can_leave_the_files_alone():
    write({"train.py": FAULTY})
    (change,) = onehot_lint.fix_paths(write=False).changes
    assert (change.before.decode(), change.after.decode(), read("train.py")) == (FAULTY, fixed(FAULTY), FAULTY)
    assert onehot_lint.fix_paths().changes == (change,)
    assert read("train.py") == fixed(FAULTY)


def test_write_baseline():
    write({"train.py": FAULTY})
    assert onehot_lint.write_baseline("known.json").baselined == 1
    assert not onehot_lint.lint_paths(options=Options(baseline="known.json")).failed


def test_describe_rules():
    assert [rule.name for rule in onehot_lint.describe_rules("OH0")] == ["unreadable-source", "unused-suppression"]


@pytest.mark.parametrize("option", [{"exclude": "old*"}, {"select": "OH201"}, {"fail_on": "warnings"}])
def test_an_option_of_the_wrong_type_is_named(option):
    with pytest.raises(UsageError, match=f"`{min(option)}`"):
        onehot_lint.lint_source(FAULTY, options=Options(**option))


def test_bad_usage_raises():
    with pytest.raises(UsageError, match="no such file"):
        onehot_lint.lint_paths(["missing.py"])
    with pytest.raises(UsageError, match="unknown rule"):
        onehot_lint.lint_source("", options=Options(select=["E501"]))
