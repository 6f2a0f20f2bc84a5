"""Each rule's `bad.py` gives that rule alone, and fixing it gives exactly `fixed.py`, as a script and as a notebook."""

import ast
import itertools
import json

import pytest

from onehot_lint import Options, fix_source, lint_source
from tests.catalogue import CATALOGUE, PIPELINE_RULES, RULES, examples, folder, readme

MAGICS = ["%matplotlib inline", "!pip install --quiet something", "%%bash\necho 'not Python' | wc -c", "print?"]


def options(rule):
    """With a cell for each statement, many of the examples are unsafe to run twice."""
    return Options(isolated=True, extend_select=[rule.code], ignore=["OH111"] * (rule.code != "OH111"))


def by_code(rules):
    return pytest.mark.parametrize("rule", rules, ids=lambda rule: rule.code)


def test_there_is_a_folder_for_each_rule_and_no_other():
    assert sorted(CATALOGUE.glob("OH*")) == [folder(rule) for rule in RULES]


@by_code(RULES)
def test_readme_is_up_to_date(rule):
    assert (folder(rule) / "README.md").read_text(encoding="utf-8") == readme(rule), "run `make catalogue`"


@by_code(RULES)
def test_only_the_bad_example_is_reported(rule):
    bad, fixed = (lint_source(path.read_bytes(), None, options(rule)) for path in examples(rule))
    assert {finding.code for finding in bad.findings} == {rule.code}
    assert fixed.findings == ()


@by_code([rule for rule in RULES if rule.code != "OH001"])
def test_fixing_gives_the_fixed_example(rule):
    bad, fixed = (path.read_bytes() for path in examples(rule))
    assert [change.after for change in fix_source(bad, None, options(rule), unsafe=True).changes] == [fixed]


def as_notebook(script):
    """One cell for each top-level statement, with a magic after each. Also gives each cell's first row."""
    lines = script.splitlines(keepends=True)
    starts = [0, *(statement.end_lineno for statement in ast.parse(script).body)]
    cells, rows = [], {}
    for number, (start, end) in enumerate(itertools.pairwise(starts)):
        cells += [lines[start:end], [MAGICS[number % len(MAGICS)]]]
        rows[len(cells) - 1] = start
    content = {"cells": [{"cell_type": "code", "source": source} for source in cells], "nbformat": 4}
    return json.dumps(content, indent=1), rows


@by_code(PIPELINE_RULES)
def test_a_notebook_gives_the_same_findings_and_the_same_code(rule):
    script = (folder(rule) / "bad.py").read_text(encoding="utf-8")
    notebook, rows = as_notebook(script)

    in_script = lint_source(script, None, options(rule)).findings
    in_cells = lint_source(notebook, "example.ipynb", options(rule)).findings
    assert [(f.message, rows[f.span.cell] + f.span.row, f.span.column) for f in in_cells] == [
        (f.message, f.span.row, f.span.column) for f in in_script
    ]

    (change,) = fix_source(notebook, "example.ipynb", options(rule), unsafe=True).changes
    cells = json.loads(change.after)["cells"]
    code = "".join(line for number in rows for line in cells[number - 1]["source"])
    assert code == (folder(rule) / "fixed.py").read_text(encoding="utf-8")
