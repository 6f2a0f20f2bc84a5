import pytest

from tests.notebooks.cells import IRIS, after_fix, kinds, saved, sources, training
from tests.projects import write

ROWS = training("categorical_crossentropy")
SCRIPT = f"{IRIS}\n{ROWS}\n"


def test_a_written_script_is_checked_and_fixed_in_its_cell():
    text = saved(f"%%writefile train.py\n{SCRIPT}", "!python train.py")
    assert kinds(text) == ["1 error OH201"]
    assert sources(after_fix(text, unsafe=False))[0] == "%%writefile train.py\n" + SCRIPT.replace('"cat', '"sparse_cat')


@pytest.mark.parametrize("header", ["%%writefile notes.txt", "%%bash", "%%writefile"])
def test_other_files_are_passed_over(header):
    assert kinds(saved(f"{header}\n{SCRIPT}")) == []


def test_its_variables_are_not_the_notebooks():
    assert kinds(saved(f"%%writefile data.py\n{IRIS}", f"import keras\n{ROWS}")) == []
    assert kinds(saved(IRIS, f"%%writefile train.py\nimport keras\n{ROWS}")) == []


@pytest.mark.parametrize("user", ["", "%%writefile app/train.py\n"])
@pytest.mark.parametrize(
    "line", ["from data import x, y", "from app.data import *", "from app import data\nx, y = data.x, data.y"]
)
def test_it_can_be_imported(user, line):
    assert kinds(saved(f"%%writefile app/data.py\n{IRIS}", f"{user}import keras\n{line}\n{ROWS}")) == ["2 error OH201"]


@pytest.mark.usefixtures("project")
def test_a_module_beside_the_notebook_is_not_hidden_by_one_in_another_folder():
    write({"data.py": "x, y = unseen()"})
    assert kinds(saved(f"%%writefile app/data.py\n{IRIS}", f"import keras\nfrom data import x, y\n{ROWS}")) == []


def test_cells_append_and_overwrite():
    assert kinds(saved(f"%%writefile a.py\n{IRIS}", f"%%writefile -a a.py\n{ROWS}")) == ["2 error OH201"]
    assert kinds(saved(f"%%writefile a.py\n{IRIS}", f"%%writefile a.py\nimport keras\n{ROWS}")) == []


def test_a_function_that_nothing_calls_is_checked():
    body = SCRIPT.replace("\n", "\n    ")
    assert kinds(saved(f"%%writefile a.py\ndef main():\n    {body}", "import a")) == ["1 error OH201"]


def test_an_import_that_a_fix_needs_goes_into_the_module():
    script = SCRIPT.replace("import keras, numpy as np, pandas as pd\nfrom keras.utils import to_categorical", "")
    script = script.replace("keras.", "").replace('"adam"', '"adam", metrics=["precision"]')
    text = saved(
        "from keras.utils import to_categorical", f"%%writefile a.py\nfrom keras import Sequential, layers{script}"
    )
    first, second = sources(after_fix(text))
    assert first == sources(text)[0]
    assert "import to_categorical" in second


def test_comments_hide_its_findings():
    hidden = SCRIPT.replace('entropy")', 'entropy")  # onehot-lint: ignore[OH201]')
    assert kinds(saved(f"%%writefile a.py\n{hidden}")) == []
    assert kinds(saved(f"%%writefile a.py\n{SCRIPT}def (")) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("!sed -i 's/^x, y = .*/&; y = np.eye(3)[y]/' data.py", []),
        ("!echo 'y = np.eye(3)[y]' >> data.py", []),
        ("!python data.py > log.txt", ["3 error OH201"]),
    ],
)
def test_a_module_that_the_shell_edits_is_unknown(line, expected):
    assert (
        kinds(saved(f"%%writefile data.py\n{IRIS}", line, f"import keras\nfrom data import x, y\n{ROWS}")) == expected
    )
