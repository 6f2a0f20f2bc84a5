import re

from tests.projects import FAULTY, python


def test_a_script_loads_nothing_that_only_notebooks_need():
    code = f"import sys, onehot_lint\nassert onehot_lint.lint_source({FAULTY!r}).findings\nprint(*sys.modules)"
    loaded = python("-c", code, text=True, check=True).stdout
    assert "onehot_lint.rules.double_encoding" in loaded
    of_notebooks = r"onehot_lint\S*\.(?:notebooks|cells\w*|rerun\w+|kernel|errors|print\w+|inputs.outputs|written)\b"
    assert re.findall(of_notebooks, loaded) == []
