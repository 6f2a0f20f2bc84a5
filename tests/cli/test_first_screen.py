"""What a person sees first: the order of the full format, `--min-severity`, and `--explain` for an error."""

import json
import re

import pytest

from onehot_lint import errors
from tests.projects import FAULTY, FRAGILE, findings, found, lint, notebook, write

pytestmark = pytest.mark.usefixtures("project")


def kinds(*arguments):
    return re.findall(r"(?:note|warning|error)\[OH\d+\]", lint(*arguments).stdout)


def test_notes_take_one_line_and_errors_come_last():
    write({"a.py": FAULTY, "b.py": FRAGILE, "c.py": FRAGILE})
    lines = lint().stdout.splitlines()
    assert [line[:26] for line in lines[:3]] == ["b.py:3:5: note[OH101] [*] ", "c.py:3:5: note[OH101] [*] ", ""]
    assert lines[3].startswith("error[OH201]")
    assert kinds("--output-format=concise") == ["error[OH201]", "note[OH101]", "note[OH101]"]


def test_hidden_findings_are_counted_and_can_still_fail_the_run():
    write({"a.py": FAULTY, "b.py": FRAGILE})
    assert found("--min-severity=warning") == ["a.py:4 OH201"]
    result = lint("b.py", "--min-severity=error", "--fail-on=note")
    assert (result.stdout, result.exit_code) == ("", 1)
    assert result.stderr.startswith("1 note in 1 file. --min-severity hides 1.")


@pytest.mark.parametrize("style", ["full", "concise", "github", "gitlab", "sarif"])
def test_a_place_gives_the_number_that_the_user_sees(style):
    write({"a.ipynb": notebook(FAULTY).replace('"execution_count": null', '"execution_count": 17')})
    assert "(In[17])" in lint(f"--output-format={style}").stdout.replace("\\", "")
    assert [(each["cell"], each["execution_count"]) for each in findings()] == [(2, 17)]


@pytest.mark.parametrize(
    ("error", "codes"),
    [
        ("Shapes (None, 1) and (None, 10) are incompatible", "OH201 OH107 OH205"),
        ("ValueError: Shapes (None, 12) and (None, 10) are incompatible", "OH203 OH101"),
        ("Shapes (32,10,2) and\n (32,10) are incompatible", "OH102 OH103"),
        ("IndexError: Target 10 is out of bounds.", "OH105 OH203"),
        ("IndexError: Target 255 is out of bounds.", "OH109"),
        ("Arguments target and output must have the same shape. Received: ...", "OH203 OH101"),
        ("multi-target not supported", "OH304 OH308"),
    ],
)
def test_an_error_names_its_rules(error, codes):
    named = [each["code"] for each in json.loads(lint("--explain", error, "--output-format=json").stdout)]
    assert [code for code in named if code != "OH111"] == codes.split()
    assert f"\n{named[0]}  " in lint("--explain", error).stdout


def test_each_message_of_the_table_finds_its_own_row():
    for row in errors._rows():
        assert (row.library, row.cause) in [(each.library, each.cause) for each in errors.causes(row.message)], row


def test_an_unknown_error_is_refused():
    result = lint("--explain", "CUDA out of memory")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "no rule is known to explain" in result.stderr


def test_many_notes_on_python_2_are_shown_as_one():
    old = "import keras\nprint 'loss'\nmodel.fit(x, y)\n"
    write({f"old{number}.py": old for number in range(7)} | {"a.ipynb": notebook(old, old, old), "b.py": FRAGILE})
    write({"c.py": FAULTY + ")"})
    first, more, *others = lint().stdout.strip().splitlines()
    assert first.startswith("a.ipynb:cell 2:2:1: note[OH001] cannot analyse this cell: this is Python 2 syntax")
    assert more.startswith("  and 9 more like it, in a.ipynb (2), old0.py, old1.py, old2.py, old3.py and 3 more;")
    assert [line[:4] for line in others] == ["b.py", "c.py"]
    assert len(kinds("--output-format=concise")) == len(findings()) == 12
    assert len(kinds("old0.py", "old1.py", "old2.py")) == 3
