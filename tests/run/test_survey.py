"""Skipping files must never change what is reported."""

import subprocess
import sys

import pytest

from onehot_lint import Options, lint_paths
from onehot_lint.run import callers, reach
from onehot_lint.run.review import Review
from tests.examples import EXAMPLES
from tests.run.sample import FILES, places, write


def test_a_file_that_only_wires_modules_together_matters(project):
    write(project, FILES)
    assert places(lint_paths(["."])) == [("OH201", "model.py", 6)]


@pytest.mark.parametrize("named", ["data.py", "model.py", "main.py"])
def test_naming_any_file_on_the_trail_finds_the_fault(project, named):
    write(project, FILES)
    assert places(lint_paths([named])) == [("OH201", "model.py", 6)]


def test_naming_a_file_off_the_trail_does_not(project):
    write(project, FILES | {"plots.py": "import data\n"})
    assert places(lint_paths(["plots.py"])) == []


def test_every_example_gives_the_same_report_with_nothing_skipped(project, monkeypatch):
    for number, example in enumerate(EXAMPLES):
        example.write(project / f"example{number}")
    options = Options(select=["ALL"])
    skipping = lint_paths(["."], options)
    monkeypatch.setattr(reach, "matters", lambda topics: True)
    job = Review.job
    monkeypatch.setattr(Review, "job", lambda *args: job(*args)._replace(whole=True))
    whole = lint_paths(["."], options)
    assert whole.findings and whole.findings == skipping.findings
    assert whole.training_calls == skipping.training_calls


def test_files_that_cannot_matter_do_not_load_the_parser(project):
    write(project, {"plain.py": "import re\nprint(re.compile('a'))\n"})
    code = "import sys, onehot_lint\nonehot_lint.lint_paths(['.', 'plain.py'])\nprint('libcst' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_exact_copies_are_each_reported_under_their_own_name(project):
    script = "import keras\nkeras.utils.to_categorical(labels)\n"
    write(project, {"a.py": script, "a.py.py": script, "old/a.py": script})
    assert places(lint_paths(["."])) == [("OH101", name, 2) for name in ("a.py", "a.py.py", "old/a.py")]


def test_naming_the_file_of_a_constant_finds_the_fault_that_it_causes(project):
    model = "from sizes import UNITS\n" + FILES["model.py"].replace("Dense(3", "Dense(UNITS").replace(
        '"cat', '"sparse_cat'
    )
    write(project, FILES | {"model.py": model, "sizes.py": "UNITS = 2\n"})
    assert places(lint_paths(["sizes.py"])) == [("OH203", "model.py", 6)]


def test_naming_a_helper_that_no_longer_encodes_finds_the_fault(project):
    main = FILES["main.py"].replace(
        "train(build(), *data.load())", "import prep\ntrain(build(), *prep.run(*data.load()))"
    )
    write(project, FILES | {"main.py": main, "prep.py": "def run(x, y):\n    return x, y\n"})
    assert places(lint_paths(["prep.py"])) == [("OH201", "model.py", 6)]


ROWS = "import keras\n(x, y), _ = keras.datasets.mnist.load_data()\nrows = keras.utils.to_categorical(y, 10)\n"
NET = (
    "import keras\ndef build():\n"
    "    model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation='softmax')])\n"
    "    model.compile(loss='sparse_categorical_crossentropy')\n    return model\n"
)


def test_a_library_name_that_a_module_passes_on_still_counts(project):
    common = "from transformers import AutoModelForSequenceClassification\nimport torch\n"
    train = (
        "from common import *\n"
        "model = AutoModelForSequenceClassification.from_pretrained('bert-base-uncased', num_labels=2)\n"
        "model(input_ids=ids, labels=torch.tensor([0, 1, 2])).loss\n"
    )
    write(project, {"common.py": common, "train.py": train})
    assert [each.span.row for each in lint_paths(["."]).findings] == [2]


def test_a_script_is_followed_to_any_distance(project):
    steps = {f"step{n}.py": f"from step{n + 1} import go as on\ndef go(*data):\n    on(*data)\n" for n in range(8)}
    last = "from net import build\ndef go(x, y):\n    build().fit(x, y)\n"
    write(project, steps | {"step8.py": last, "net.py": NET, "data.py": ROWS})
    write(project, {"run.py": "import data, step0\nstep0.go(data.x, data.rows)\n"})
    assert [each.code for each in lint_paths(["."]).findings] == ["OH202"]


@pytest.mark.parametrize(("allowed", "is_edited"), [(3, True), (2, False)])
def test_a_function_with_too_many_users_is_not_edited(project, monkeypatch, allowed, is_edited):
    monkeypatch.setattr(callers, "MAX_USERS", allowed)
    train = f"{ROWS}from net import build\nbuild().fit(x, rows)\n"
    write(project, {"net.py": NET} | {f"train{n}.py": train for n in range(3)})
    findings = lint_paths(["."]).findings
    edited = {edit.span.path for each in findings if each.fix for edit in each.fix.edits}
    assert findings and (str(project / "net.py") in edited) == is_edited


@pytest.mark.parametrize("name", ["is_encoded", "has_rows", "uses_encoding"])
def test_the_name_of_an_imported_function_does_not_hide_a_fault(project, name):
    train = f"{ROWS}from net import build\nfrom settings import {name}\nbuild().fit(x, rows if {name}() else y)\n"
    write(project, {"net.py": NET, "settings.py": f"def {name}():\n    return True\n", "train.py": train})
    assert [each.code for each in lint_paths(["."]).findings] == ["OH202"]
