"""A notebook gives the same findings in whatever form it is saved."""

import gzip

import pytest

from tests.projects import COMPILE, DATA, FAULTY, FIT, MODEL, findings, fixed, found, lint, notebook, read, write

pytestmark = pytest.mark.usefixtures("project")

ENCODE = "y = keras.utils.to_categorical(y, 10)\n"
TRAIN = MODEL + COMPILE + FIT
HEADER = "# ---\n# jupyter:\n#   jupytext:\n#     formats: ipynb,py\n# ---\n\n"
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"


def databricks(cell):
    magic = "".join(f"# MAGIC {line}".rstrip() + "\n" for line in cell.splitlines())
    return "# Databricks notebook source\n" + "\n# COMMAND ----------\n\n".join([DATA, magic, TRAIN])


def percent(cell):
    return f"# %%\n{DATA}\n# %%\n{cell}\n# %%\n{TRAIN}"


def codes(name, text, newline="\n"):
    write({name: text.replace("\n", newline)})
    return [each["code"] for each in findings(name, "--ignore=OH111")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("%run ./encode", []),
        ("%run\n./encode", []),
        ("%python\n" + ENCODE, []),
        ("%%time\nif True:\n\n    " + ENCODE, []),
        ("%time " + ENCODE, []),
        ("%pip install keras", ["OH201"]),
        ("%md\n# It's a title\n%run ./encode", ["OH201"]),
        ("%md ## A title\n" + ENCODE, ["OH201"]),
        ("%sql\nSELECT * FROM labels", ["OH201"]),
        ("%sql SELECT *\nFROM labels l", ["OH201"]),
        ("%sh\ny=$(ls)", ["OH201"]),
        ("%scala\nval y = 1", ["OH201"]),
        ("%r\ny = factor(y)", ["OH201"]),
        ("%skip\n" + ENCODE, ["OH201"]),
    ],
)
def test_databricks(cell, expected, newline):
    assert codes("a.py", databricks(cell), newline) == codes("a.ipynb", notebook(DATA, cell, TRAIN)) == expected


def test_python_may_follow_a_line_of_sql():
    assert codes("a.ipynb", notebook(DATA, "%sql SELECT 1\n" + ENCODE, TRAIN)) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        percent("# %run -i encode.py\n"),
        percent("# %store -r y\n"),
        percent("# %time " + ENCODE),
        percent("# y = %time keras.utils.to_categorical(y, 10)\n"),
        percent("# y = !cat labels\n"),
        percent("# %time y = keras.utils.to_categorical(y,\\\n#   10)\n"),
        percent("if True:\n    # %time " + ENCODE),
        percent("if True:\n#     %time " + ENCODE),
        percent("# %time is spent here\n# %time " + ENCODE),
        percent("# %%writefile encode.py\n" + ENCODE),
        HEADER + DATA + "\n# %time " + ENCODE + "\n" + TRAIN,
        DATA + "\n# +\n# %time " + ENCODE + "# -\n\n" + TRAIN,
        DATA + "\n" + COLAB + "# %time " + ENCODE + "\n" + TRAIN,
        DATA + "\n" + COLAB + "# %%time\n# for n in [1]:\n# \n#   " + ENCODE + "\n" + TRAIN,
    ],
)
def test_a_commented_magic_that_changes_the_labels(text, newline):
    assert codes("a.py", text, newline) == []


@pytest.mark.parametrize(
    "text",
    [
        percent("# %matplotlib inline\n# %%time\n"),
        percent("# # %time " + ENCODE),
        percent("if cloud:\n    # !ls\nelse:\n    pass\n"),
        percent("shape = (1,\n# %run encode.py\n2)\ntext = '''\n# %run encode.py\n'''\n"),
        percent("%%bash\necho it's :(\n"),
        percent("def f():\n    a = 1\n# %%\n    b = 2\n# %d of them\n    return a\n"),
        HEADER + percent("# %%writefile a.py\na = 1  # onehot-lint: ignore[OH101]\n"),
        percent("def f():\n    a = 1\n# %d of them\n    return a\n"),
        percent("").replace("# %%\n\n", "# %% [markdown]\n# %run encode.py\n"),
        HEADER + percent("# %%writefile encode.py\n" + ENCODE),
        DATA + "\n" + COLAB + "# %%writefile encode.py\n# " + ENCODE + "\n" + TRAIN,
        DATA + "# %time " + ENCODE + TRAIN,
        databricks("%md").replace("# MAGIC %md", "# MAGIC %md\n\n# COMMAND ----------\n\n# %time " + ENCODE),
    ],
)
def test_comments_that_change_nothing(text):
    assert codes("a.py", text) == ["OH201"]
    assert (found("--fix"), read("a.py")) == ([], fixed(text))


@pytest.mark.parametrize("text", [databricks("%python\n" + TRAIN), percent(f"{MODEL}# %time {COMPILE}{FIT}")])
def test_code_in_a_commented_magic_is_fixed_in_place(text):
    text = text.removesuffix(TRAIN)
    assert codes("a.py", text) == ["OH201"]
    assert (found("--fix"), read("a.py")) == ([], fixed(text))


@pytest.mark.parametrize("name", ["a.json", "a.ipynb.bak", "a.py", "Untitled"])
def test_a_notebook_under_another_name(name):
    write({name: notebook(FAULTY)})
    assert found(name) == [f"{name}:2:4 OH201"]
    assert (found(name, "--fix"), read(name)) == ([], notebook(fixed(FAULTY)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("arguments", [["-"], ["--stdin-filename=a.py"]])
def test_a_notebook_on_standard_input(arguments, encoding):
    data = notebook(FAULTY).encode(encoding)
    assert [each["code"] for each in findings(*arguments, stdin=data)] == ["OH201"]
    assert lint("--fix", *arguments, stdin=data).stdout_bytes == notebook(fixed(FAULTY)).encode(encoding)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", notebook(FAULTY)[:-40]),
        ("a.md", f"# Digits\n\n```python\n{FAULTY}```\n"),
        ("a.qmd", f"```{{python}}\n{FAULTY}```\n"),
        ("a.html", f"<pre>\n{FAULTY}</pre>\n"),
        ("a.ipynb.gz", gzip.compress(notebook(FAULTY).encode())),
    ],
    ids=range(5),
)
def test_a_notebook_that_cannot_be_read_fails_the_run(name, content):
    write({name: content})
    assert lint(name).exit_code == lint("-", stdin=content).exit_code == 1
