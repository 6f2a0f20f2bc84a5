import pytest

from tests.notebooks.cells import IMPORTS, IRIS, TABLE, after_fix, error, kinds, report, result, saved, stdout, training

COUNTS = "kind\n2    50\n1    40\n3    10\nName: count, dtype: int64"
FROM_ONE = {
    "print(np.unique(y))": stdout("[1 2 3]\n"),
    "np.unique(y)": result("array([1, 2, 3], dtype=int8)"),
    "np.unique(y, return_counts=True)": result("(array([1, 2, 3]), array([50, 50, 50]))"),
    "sorted(d.kind.unique())": result("[np.int64(1), np.int64(2), np.int64(3)]"),
    'd["kind"].value_counts()': result(COUNTS),
    "print(d.kind.value_counts(normalize=True))": stdout("2    0.5\n1    0.4\n3    0.1\nName: kind, dtype: float64\n"),
    "%%time\nprint(np.unique(y))": stdout("[1 2 3]\nCPU times: total: 1 ms\nWall time: 1 ms\n"),
    "x, y = np.load('a.npy'), np.load('a.npz')['y']\nset(y)": result("{1, 2, 3}"),
    "import joblib\nx, y = joblib.load('a')\nset(y)": result("{1, 2, 3}"),
    "set(y)": result("{1.0, 2.0, 3.0}"),
    "from collections import Counter\nCounter(y)": result("Counter({2: 50,\n         1: 40, 3: 10})"),
    "np.bincount(y)": result("array([ 0, 50, 50, 50])"),
    'print(len(y))\nprint(f"{x.shape} and {np.unique(y)}")': stdout("150\n(150, 1) and [1 2 3]\n"),
    'print("rows", len(y), "of", set(y))': stdout("rows 150 of {1, 2, 3}\n"),
    'd.info()\nprint("Classes: {}".format(np.unique(y)))': stdout("[7 8]\nmore\nClasses: [1 2 3]\n"),
}
NOT_BELIEVED = {
    "y = y - 1\nprint(np.unique(y))": stdout("[1 2 3]\n"),
    "y -= 1\nprint(np.unique(y))": stdout("[1 2 3]\n"),
    "y = d.kind.map(table).values\nprint(np.unique(y))": stdout("[1 2 3]\n"),
    "y = renumber(y)\nprint(np.unique(y))": stdout("[1 2 3]\n"),
    "y[y == 3] = 0\nprint(np.unique(y))": stdout("[1 2 3]\n"),
    "d.kind -= 1\ny = d.kind\ny.value_counts()": result(COUNTS),
    "d.replace(3, 0, inplace=True)\ny = d.kind\ny.value_counts()": result(COUNTS),
    "clean(d)\ny = d.kind\nset(y)": result("{1, 2, 3}"),
    "y = np.load('y.npy')\ny[y == 3] = 0\nset(y)": result("{1, 2, 3}"),
    "y = np.load('y.npy')\nrenumber(y)\nset(y)": result("{1, 2, 3}"),
    "print(np.unique(x))": stdout("[1 2 3]\n"),
    "d.other.value_counts()": result(COUNTS.replace("kind", "other")),
    "d.kind.value_counts()": result(COUNTS.replace("kind", "other")),
    "d.kind.value_counts().head(3)": result(COUNTS),
    "np.unique(y[:9])": result("array([1, 2, 3])"),
    "np.unique(y)": result("array([1, 2, ..., 3])"),
    "describe()\nprint(np.unique(y))": stdout("[1 2 3]\n[0 1 2]\n"),
    "print(np.unique(y) + 1)": stdout("[1 2 3]\n"),
    "print(np.unique(y))": stdout("[1 2 3]\n" + " " * 30_000),
}


@pytest.mark.parametrize("look", FROM_ONE)
def test_printed_values_are_those_of_the_column(look):
    assert kinds(saved(TABLE, (look, FROM_ONE[look]), training())) == ["3 error OH105"]


@pytest.mark.parametrize("look", NOT_BELIEVED)
def test_an_output_that_may_be_of_other_values_tells_nothing(look):
    assert [each for each in kinds(saved(TABLE, (look, NOT_BELIEVED[look]), training())) if "note" not in each] == []


def test_a_frame_keeps_what_was_counted_through_later_changes():
    cells = ("d.kind.value_counts()", result(COUNTS)), 'd["b"] = 0\nd = d.sample(frac=1)\ny = d["kind"].values'
    assert kinds(saved(TABLE, *cells, training())) == ["4 error OH105"]


@pytest.mark.parametrize(
    "change",
    [
        *("d.replace(3, 0, inplace=True)", "d[d == 3] = 0", "clean(d)", "d.loc[d.kind == 3, 'kind'] = 0"),
        *("d.update(d[['kind']] - 1)", "d.eval('kind = kind - 1', inplace=True)"),
    ],
)
@pytest.mark.parametrize("look", ["d.kind.value_counts()", "kind = d.kind\nkind.value_counts()"])
def test_a_later_change_to_the_frame_ends_what_was_counted(look, change):
    assert kinds(saved(TABLE, (look, result(COUNTS)), change, training(labels="d.kind"))) == []


@pytest.mark.parametrize(
    "cell",
    [
        "d = d[d.kind < 3]\ny = d.kind",
        "d = d.loc[d.kind.isin([0, 1, 2])]\ny = d.kind",
        "d = d.query('kind < 3')\ny = d.kind",
        "d.drop(d[d.kind > 2].index, inplace=True)\ny = d.kind",
        "d = d.dropna()\ny = d.kind",
        "y = y[y < 3]",
        "y = np.load('y.npy')\ny = y[y < 3]",
    ],
)
def test_a_row_filter_may_be_newer_than_the_output(cell):
    assert kinds(saved(TABLE, cell, ("np.unique(y)", result("array([0, 1, 2, 3, 4])")), training())) == []


def test_text_is_text_through_a_row_filter():
    cells = "y = d.dropna().kind", ("set(y)", result("{'a', 'b', 'c', 'd'}"))
    assert kinds(saved(TABLE, *cells, training())) == ["4 error OH106"]


def test_correct_labels_are_fully_checked():
    found = report(saved(TABLE, ("np.unique(y)", result("array([0, 1, 2])")), training()))
    assert (found.findings, found.checked_calls) == ((), 1)


def test_words_are_not_quoted():
    (finding,) = report(saved(TABLE, ("set(y)", result("{'hidden', 'b', 'c'}")), training())).findings
    assert finding.code == "OH106"
    assert "hidden" not in repr(finding)


def test_a_column_of_objects_is_text():
    assert kinds(saved(TABLE, ("y.dtype", result("dtype('O')")), training())) == ["3 error OH106"]


def test_a_shape_tells_one_label_a_sample():
    cells = IMPORTS + 'y = np.load("absent.npy")', ("x.shape, y.shape", result("((9, 4), (9,))"))
    assert kinds(saved(*cells, training("categorical_crossentropy"))) == ["3 error OH201"]


def test_an_output_supports_no_safe_fix_and_does_not_undo_an_unsafe_one():
    failure = error("Received a label value of 3 which is outside the valid range of [0, 3).")
    text = saved(TABLE, ("np.unique(y)", result("array([1, 2, 3])")), (training(), failure))
    assert after_fix(text, unsafe=False) == text
    assert " - 1" in after_fix(text)
    assert kinds(after_fix(text)) == ["3 note OH105"]


def test_an_output_from_after_a_later_cell_tells_nothing():
    cells = TABLE, ("np.unique(y)", result("array([0, 1, 2])")), "y = y - 1", training()
    assert kinds(saved(*cells, counts=(1, 3, 2, 4))) == ["3 note OH111"]


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        (error("Shapes (None, 1) and (None, 3) are incompatible"), ["2 note OH201"]),
        (
            error("ignored") | {"traceback": ["", "\x1b[0;31mIndexError\x1b[0m: Target 3 is out of bounds"]},
            ["2 note OH105"],
        ),
        (error("could not convert string to float: 'a'"), []),
        (error("out of memory"), []),
    ],
)
def test_a_saved_label_error_that_nothing_explains_is_a_note(failure, expected):
    assert kinds(saved(IMPORTS + "x, y = unseen()", (training(), failure))) == expected


def test_the_note_says_what_failed_and_why_without_quoting_the_output():
    failure = error("Classification metrics can't handle a mix of secret and continuous targets")
    (note,) = report(saved(IMPORTS + "x, y = unseen()", (training(), failure))).findings
    assert note.message == (
        """this cell last failed with an error like "Classification metrics can't handle a mix of"; the usual cause """
        "is probabilities or one-hot rows given to a scikit-learn metric that compares class labels"
    )


def test_a_saved_error_that_a_finding_explains_adds_nothing():
    failure = error("Shapes (None, 1) and (None, 3) are incompatible")
    assert kinds(saved(IRIS, (training("categorical_crossentropy"), failure))) == ["2 error OH201"]


@pytest.mark.parametrize(
    "output",
    [
        None,
        {"output_type": "stream", "name": "stdout", "text": [1, None, {}]},
        {"output_type": "execute_result", "data": []},
        {"output_type": "error", "evalue": 3, "traceback": {}},
        *map(result, ("[", "[]", "{}", "[1e999 nan]", f"[{'9' * 5_000}]", "dtype: int64", "\n\ndtype: a")),
    ],
)
@pytest.mark.parametrize("look", ["print(1, y.shape)\nnp.unique(y)", "d.kind.value_counts()"])
def test_a_malformed_output_is_passed_over(look, output):
    assert kinds(saved(TABLE, (look, output), training())) == []
