"""`%run` of a project's script is followed, by the index and by the analysis."""

import pytest

from tests.projects import COMPILE, DATA, FIT, MODEL, findings, fixed, found, lint, notebook, read, write

pytestmark = pytest.mark.usefixtures("project")

ENCODE = "y = keras.utils.to_categorical(y, 10)\n"
TRAIN = MODEL + COMPILE + FIT
DATABRICKS = "# Databricks notebook source\n"
FAULT = ["train.ipynb:3:2 OH201"]


def as_script(code):
    return "if __name__ == '__main__':\n" + "".join(f"    {line}\n" for line in code.splitlines())


@pytest.mark.parametrize(
    "cell",
    [
        "%run digits.py",
        "%run ./digits",
        "run digits.py",
        '%run "digits.py"  # the data',
        "%run -t digits.py",
        "%run -i digits.py",
        "%run -m digits",
        "%time %run digits.py",
        "%%capture\n%run digits.py",
        "if fresh:\n    %run digits.py",
        "def load():\n    %run digits.py\nload()",
        "get_ipython().run_line_magic('run', 'digits.py')",
        "get_ipython().magic('run digits.py')",
    ],
)
def test_the_notebook_gets_the_variables_of_the_script(cell):
    write({"digits.py": DATA, "train.ipynb": notebook(cell, TRAIN)})
    assert found() == found("digits.py") == found("train.ipynb") == FAULT


@pytest.mark.parametrize(
    "others",
    [
        {"digits.py": as_script(DATA)},
        {"digits.py": "__all__ = ['other']\nother = 1\n" + DATA},
        {"digits.ipynb": notebook(DATA)},
        {"digits.ipynb": notebook("%run source.py"), "source.py": DATA},
        {
            "digits.py": "import keras, source\n" + as_script("x, y = source.load()"),
            "source.py": "import keras\ndef load():\n    return keras.datasets.mnist.load_data()[0]\n",
        },
    ],
)
def test_naming_any_file_on_the_way_checks_the_notebook(others):
    write(others | {"train.ipynb": notebook("%run ./digits", TRAIN)})
    assert [found(name) for name in ("train.ipynb", list(others)[-1])] == [FAULT, FAULT]


def test_a_notebook_that_has_no_words_of_labels_itself():
    teach = "import keras\ndef teach(x, y):\n" + "".join(f"    {line}\n" for line in TRAIN.splitlines())
    write({"steps.py": teach, "train.ipynb": notebook("%run steps.py", "import numpy\nteach(x, numpy.arange(9))")})
    assert found("train.ipynb") == ["steps.py:4 OH201"]


@pytest.mark.parametrize(
    ("cell", "script", "is_faulty"),
    [
        ("%run other.py", "size = 3\n", True),
        ("%run other.py --size 4", "size = 3\n", True),
        ("%run -n other.py", as_script(DATA + ENCODE), True),
        ("%run other.py", as_script(DATA + ENCODE), False),
        ("%run other.py", "from elsewhere import *\n", False),
        ("%run other.py", "exec(text)\n", False),
        ("%run other.py", "%run other.py\n%run other.py\n", False),
        ("%run other.py", "print 'a'\n", False),
        ("%run other.py --rows", DATA + "import sys\nif OPTIONS.rows:\n    " + ENCODE, False),
        ("%run -i other.py", ENCODE, False),
        ("%run -i other.py", "y = y.astype('int32')\n", True),
        ("%run other.py", "y = y.astype('int32')\n", False),
        ("for _ in range(n):\n    %run -i other.py", ENCODE, False),
        ("%time %run other.py", DATA + ENCODE, False),
        ("%run $other", "size = 3\n", False),
        ("%run missing.py", "size = 3\n", False),
    ],
)
def test_what_is_left_of_the_labels(cell, script, is_faulty):
    write({"other.py": script, "train.ipynb": notebook(DATA, cell, TRAIN)})
    assert [each for each in found() if "OH001" not in each] == ["train.ipynb:4:2 OH201"] * is_faulty


@pytest.mark.parametrize(("arguments", "expected"), [("", FAULT), (" --rows", [])])
def test_defaults_do_not_describe_a_run_with_arguments(arguments, expected):
    options = (
        "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--rows', action='store_true')\n"
    )
    script = f"{DATA}{options}if parser.parse_args().rows:\n    {ENCODE}"
    write({"digits.py": script, "train.ipynb": notebook(f"%run digits.py{arguments}", TRAIN)})
    assert found() == expected


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("steps.py", "{}", ["steps.py:4 OH201"]),
        ("steps.py", DATABRICKS + "{}", []),
        ("steps.ipynb", "{}", []),
    ],
)
def test_only_a_script_keeps_its_own_globals(name, text, expected):
    code = text.format(f"{DATA}{MODEL}{COMPILE}def teach():\n    {FIT}")
    write({name: notebook(code) if name.endswith(".ipynb") else code})
    write({"train.ipynb": notebook("%run ./steps", ENCODE.replace("y =", "y = rows ="), "teach()")})
    assert found("--select=OH201") == expected


def test_a_variable_that_the_script_only_may_bind():
    script = "import numpy\nif is_demo():\n    y = numpy.arange(10)\n"
    write({"demo.py": script, "train.ipynb": notebook(DATA + ENCODE, "%run demo.py", TRAIN)})
    assert found() == []


def test_a_function_of_the_script_may_change_a_variable_of_the_notebook():
    callback = f"{MODEL}{COMPILE}def on_click():\n    {FIT}"
    write({"steps.py": f"def encode():\n    global y\n    {ENCODE}"})
    write({"train.ipynb": notebook(DATA, "%run -i steps.py", callback)})
    assert found() == []


def test_an_export_of_databricks():
    cells = [f"{DATABRICKS}# MAGIC %run\n# MAGIC ./digits\n", TRAIN]
    write({"digits.py": DATABRICKS + DATA, "train.py": "\n# COMMAND ----------\n\n".join(cells)})
    assert found("digits.py") == ["train.py:8 OH201"]


def test_a_script_that_the_notebook_writes_comes_before_the_one_on_disk():
    write({"digits.py": DATA + ENCODE})
    write({"train.ipynb": notebook(f"%%writefile digits.py\n{DATA}", "%run digits.py", TRAIN)})
    assert found() == ["train.ipynb:4:2 OH201"]


@pytest.mark.parametrize("magic", ["%run missing.py", "%store -r"])
def test_every_magic_that_is_not_followed_forgets_the_variables(magic):
    write({"train.ipynb": notebook(magic, DATA, magic, "import keras\n" + TRAIN)})
    assert found() == []


def test_the_notebook_is_fixed():
    text = notebook("%run digits.py", TRAIN)
    write({"digits.py": DATA, "train.ipynb": text})
    assert found("--fix") == []
    assert (read("digits.py"), read("train.ipynb")) == (DATA, fixed(text))


BUILD = "import keras\ndef build():\n" + "".join(f"    {line}\n" for line in (MODEL + COMPILE).splitlines())
SCRIPTS = [
    DATA + TRAIN,
    as_script(DATA + TRAIN),
    f"{BUILD}    return model\n" + as_script(f"{DATA}model = build()\n{FIT}"),
]


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("cell", ["%run train.py", "%run -i train.py", "%run train.py --quick"])
@pytest.mark.parametrize("named", [".", "train.py"])
def test_a_fix_to_the_script_is_not_safe_if_the_notebook_may_not_want_it(script, cell, named):
    write({"train.py": script, "more.ipynb": notebook(cell, "model.fit(*more_data())")})
    assert [each["code"] for each in findings(named)] == ["OH201"]
    lint("--fix", named)
    assert COMPILE in read("train.py")


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_fix_to_the_script_is_safe_if_the_notebook_only_runs_it(script):
    write({"train.py": script, "more.ipynb": notebook("%run train.py", "model.summary()")})
    assert found("--fix") == []
    assert read("train.py") == fixed(script)


def test_a_fix_writes_no_name_of_the_notebook_into_the_script():
    script = DATA + "y = keras.utils.to_categorical(y)\n"
    write({"digits.py": script, "train.ipynb": notebook("num_classes = 10", "%run -i digits.py")})
    lint("--fix", "--unsafe-fixes")
    assert read("digits.py") == script.replace("(y)\n", "(y, num_classes=10)\n")


def test_a_fix_leaves_an_import_that_the_script_borrows():
    imports = "from keras.losses import CategoricalCrossentropy\n"
    compiled = "model.compile(loss=CategoricalCrossentropy())\n"
    cells = DATA + imports, MODEL + compiled + FIT, "%run -i more.py"
    write({"more.py": "other = CategoricalCrossentropy()\n", "train.ipynb": notebook(*cells)})
    assert found("--fix") == []
    assert "import CategoricalCrossentropy" in read("train.ipynb")
