import json

import pytest

from tests.projects import COMPILE, DATA, FAULTY, FIT, MODEL, findings, fixed, found, lint, notebook, read, write

pytestmark = pytest.mark.usefixtures("project")

ENCODE = "y = keras.utils.to_categorical(y, 10)\n"
TRAIN = MODEL + COMPILE + FIT


@pytest.mark.parametrize(
    "magic",
    [
        "%matplotlib inline",
        "!pip install keras \\\n    numpy",
        "!echo it's (unbalanced",
        "pip install keras==3.0",
        "cd /content/drive",
        "files = !ls",
        "a, b = %sx ls",
        "paths['all'] = !ls {folder}",
        "keras.layers.Dense?",
        "??keras.Model",
        "np.*load*?",
        "for name in names:\n    !rm {name}",
        "if cloud:\n    %cd /content\nelse:\n    files = !ls",
        "%pwd\nshare = (7\n% 2\n!= 1)",
        "%pwd\ntext = '''\n!ls\n'''",
        "%timeit -n 3 y.sum()",
        "%time",
        "%time !ls",
        "if cloud:\n        %time for n in range(3): print(n)\n        print()",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_magics_do_not_stop_the_analysis_or_the_fix(magic, newline):
    cell = f"{magic}\n{TRAIN}".replace("\n", newline)
    row = magic.count("\n") + 3
    files = {"a.ipynb": notebook(DATA, cell), "b.py": DATA + cell}
    write(files)
    assert found() == [f"a.ipynb:3:{row} OH201", f"b.py:{row + 2} OH201"]
    assert found("--fix") == []
    assert {name: read(name) for name in files} == {name: fixed(text) for name, text in files.items()}


@pytest.mark.parametrize(
    "cell",
    [
        "%%time\n" + COMPILE,
        "%%capture log --no-stderr\n" + COMPILE,
        "\n# how long?\n%%time\n%%capture\n" + COMPILE,
        "%time " + COMPILE,
        "%time done = " + COMPILE,
        "done = %time " + COMPILE,
        "%time for n in range(1): " + COMPILE,
        "if True:\n    %time " + COMPILE,
        "if True:\n    %time if True: " + COMPILE,
        "  print()\n  " + COMPILE,
        "await ready()\n" + COMPILE,
    ],
)
def test_code_under_a_magic_is_analysed_and_fixed(cell):
    text = notebook(DATA + MODEL, cell, FIT)
    write({"train.ipynb": text})
    (finding,) = findings()
    line = cell.splitlines()[finding["location"]["row"] - 1]
    assert (finding["cell"], finding["location"]["column"]) == (3, line.index('"categorical') + 1)
    lint("--fix")
    assert read("train.ipynb") == fixed(text)


@pytest.mark.parametrize("cell", ["%run prepare.py", "%run -i prepare.py", "run prepare.py", "%store -r", "y = !cat y"])
def test_a_magic_may_rebind_the_labels(cell):
    write({"train.ipynb": notebook(DATA, cell, TRAIN)})
    assert found() == []


def test_the_output_of_a_command_is_not_the_variable_underscore():
    write(
        {"train.ipynb": notebook("import keras\n(x, _), test = keras.datasets.mnist.load_data()", "y = !cat y", TRAIN)}
    )
    assert found() == []


def test_a_variable_named_like_a_command_is_still_python():
    write({"train.ipynb": notebook(DATA + MODEL, "%pwd\ncd -= " + COMPILE, FIT)})
    assert found() == ["train.ipynb:3:2 OH201"]


@pytest.mark.parametrize("header", ["%%bash", "%%writefile prepare.py", "%%time\n%%bash", "\n%%sql", "%%!"])
def test_a_cell_of_another_kind_is_passed_over(header):
    write({"train.ipynb": notebook(DATA, f"{header}\n{ENCODE}echo $HOME\n", TRAIN)})
    assert found() == ["train.ipynb:4:2 OH201"]


def test_a_cell_that_vs_code_marks_as_another_language_is_passed_over():
    content = json.loads(notebook("select * from labels;", FAULTY))
    content["cells"][1]["metadata"] = {"vscode": {"languageId": "sql"}}
    write({"train.ipynb": json.dumps(content)})
    assert found() == ["train.ipynb:3:4 OH201"]


@pytest.mark.parametrize(
    ("metadata", "is_python"),
    [
        ({"kernelspec": {"name": "conda-env-ml-py"}}, True),
        ({"kernelspec": {"language": "Python"}}, True),
        ({"kernelspec": {"language": ""}, "language_info": {"name": "pyspark"}}, True),
        ({"kernelspec": {"language": "R"}}, False),
        ({"kernelspec": {"name": "ir"}}, False),
        ({"language_info": {"name": "julia"}}, False),
    ],
)
def test_a_notebook_of_another_language_is_passed_over(metadata, is_python):
    write({"train.ipynb": notebook(FAULTY, metadata=metadata)})
    assert found("train.ipynb") == ["train.ipynb:2:4 OH201"] * is_python


def test_the_cells_after_a_broken_one_are_analysed():
    write({"train.ipynb": notebook(DATA, "%pwd\nplot(", TRAIN)})
    assert found() == ["train.ipynb:3:2 OH001", "train.ipynb:4:2 OH201"]
    assert found("--fix") == ["train.ipynb:3:2 OH001"]


def test_what_a_broken_cell_may_have_assigned_is_forgotten():
    write({"train.ipynb": notebook(DATA, ENCODE + "plot(", TRAIN)})
    assert found() == ["train.ipynb:3:2 OH001"]


def test_a_notebook_imports_the_modules_of_its_project():
    write({"digits.py": DATA, "notebooks/train.ipynb": notebook("import keras\nfrom digits import *", TRAIN)})
    assert found("notebooks") == found("digits.py") == ["notebooks/train.ipynb:3:2 OH201"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("get_ipython().system('ls')", ["train.py:5 OH201"]),
        ("get_ipython().run_line_magic('matplotlib', 'inline')", ["train.py:5 OH201"]),
        ("get_ipython().run_line_magic('run', 'prepare.py')", []),
        (f"get_ipython().run_cell_magic('time', '', {ENCODE!r})", []),
        (f"get_ipython().run_line_magic('time', {ENCODE!r})", []),
        (f"get_ipython().magic({'time ' + ENCODE!r})", []),
    ],
)
def test_an_exported_script(line, expected):
    write({"train.py": f"{DATA}{line}\n{TRAIN}"})
    assert found() == expected


def layout(source, **style):
    """With spellings that `json.dumps` would not choose, and an output that repeats the faulty line."""
    output = {"output_type": "stream", "name": "stdout", "text": ["<b>é</b>\n", COMPILE]}
    cell = {"outputs": [output], "source": source, "cell_type": "code", "metadata": {"rate": 1e-05, "source": "]"}}
    text = json.dumps({"metadata": {"cells": []}, "nbformat": 4, "cells": [cell]}, **style)
    return text.replace("1e-05", "0.00001").replace("<", "\\u003c")


JUPYTER, COLAB = {"indent": 1, "ensure_ascii": False}, {"indent": 2, "ensure_ascii": False}
KAGGLE, ESCAPED = {"separators": (",", ":"), "ensure_ascii": False}, {"indent": "\t"}


@pytest.mark.parametrize("style", [JUPYTER, COLAB, KAGGLE, ESCAPED, {}])
@pytest.mark.parametrize("shape", [str, lambda text: text.splitlines(True)], ids=["string", "list"])
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_fix_changes_no_other_byte(style, shape, start, newline):
    def saved(source):
        return start + layout(shape(source), **style).replace("\n", newline)

    source = "# <标签😀> \\n\n" + DATA + MODEL + COMPILE.rstrip() + "  # é\n" + FIT.rstrip()
    write({"train.ipynb": saved("# onehot-lint: ignore[OH101]\n" + source)})
    assert found("--fix") == []
    assert read("train.ipynb") == saved(fixed(source))


def test_a_fix_in_several_cells():
    def cells(count):
        loading = "import keras\n(x, y), (_, y_test) = keras.datasets.mnist.load_data()"
        return notebook(loading, *(f"{name} = keras.utils.to_categorical({name}{count})" for name in ("y", "y_test")))

    write({"train.ipynb": cells("")})
    lint("--fix", "--ignore=OH111")
    assert read("train.ipynb") == cells(", num_classes=10")


def test_a_fix_that_empties_a_cell():
    write({"train.ipynb": notebook("# onehot-lint: ignore[OH101]", "")})
    lint("--fix")
    assert read("train.ipynb") == notebook("", "")
