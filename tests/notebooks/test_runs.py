"""OH111 and OH112."""

import pytest

from onehot_lint import Options, fix_source
from tests.notebooks.cells import (
    ENCODE,
    IMPORTS,
    IRIS,
    TABLE,
    after_fix,
    error,
    kinds,
    report,
    result,
    saved,
    sources,
    stdout,
    training,
)

ROWS = training("categorical_crossentropy")
FLAT, STEPS = (
    f'model = keras.Sequential([keras.Input({shape}), keras.layers.Dense(3, activation="softmax")])\n'
    for shape in [(4,), (3, 4)]
)
TRAINED = stdout("Epoch 1/1\n")
TWICE = error("Shapes (None, 3, 3) and (None, 3) are incompatible")
CIFAR = IMPORTS + "(x, y), _ = keras.datasets.cifar10.load_data()"
UNSEEN = IMPORTS + "x, y = unseen()"


@pytest.mark.parametrize(
    ("load", "change", "fit", "guard", "safe"),
    [
        (IRIS, ENCODE, ROWS, "y.ndim == 1", True),
        (CIFAR, "y = to_categorical(y, 10)", "", "y.shape[-1] == 1", True),
        (IRIS, "y = np.eye(3)[y]", ROWS, "y.ndim == 1", True),
        (UNSEEN, ENCODE, "", "np.ndim(y) == 1 or np.shape(y)[-1] != 3", False),
        (UNSEEN, ENCODE, FLAT + ROWS.partition("\n")[2], "np.squeeze(y).ndim == 1", False),
        (UNSEEN, ENCODE, STEPS + ROWS.partition("\n")[2], "np.squeeze(y).ndim < 3", False),
        (UNSEEN, "y = to_categorical(y)", ROWS, "np.squeeze(y).ndim == 1 or np.max(y) > 1", False),
        (TABLE, "y -= 1", training(), "y.min() >= 1", False),
        (TABLE, 'd["kind"] = d.kind - 1', training(labels="d.kind"), 'd["kind"].min() >= 1', False),
    ],
)
def test_a_cell_that_cannot_run_twice_is_a_note_and_gets_a_guard(load, change, fit, guard, safe):
    text = saved(load, change, fit)
    assert kinds(text) == ["2 note OH111"]
    assert report(text).findings[0].fix.safe is safe
    assert sources(after_fix(text))[1] == f"if {guard}:\n    {change}"
    assert kinds(after_fix(text)) == []


@pytest.mark.parametrize("other", ["z = unseen()", "z = y[:10]"])
def test_the_guards_of_a_notebook_have_one_style(other):
    load = f"{IRIS}\n{other}\nw = unseen()"
    text = saved(load, "z = to_categorical(z, 3)", "w = to_categorical(w)", ENCODE, ROWS)
    guards = [cell.partition("\n")[0] for cell in sources(after_fix(text))[1:4]]
    assert [guard.partition(" == 1")[0] for guard in guards] == [f"if np.squeeze({name}).ndim" for name in "zwy"]


@pytest.mark.parametrize(("loader", "added"), [("np.load('y.npy')", ""), ("unseen()", "import numpy as np\n")])
def test_an_import_in_a_cell_that_does_not_parse_serves_if_other_cells_count_on_it(loader, added):
    load = f"from keras.utils import to_categorical\ny = {loader}"
    text = saved("import numpy as np\nprint 'ready'", load, "y = to_categorical(y)")
    _, loaded, guarded = sources(after_fix(text))
    assert loaded == load.replace("\n", f"\n{added}")
    assert guarded.startswith("if np.squeeze(y).ndim == 1 or")


def test_no_guard_is_kept_that_hides_an_error():
    text = saved(f"{UNSEEN}\ny = np.random.randint(2, 5, 80)", "y -= 1", training())
    assert kinds(text) == ["2 note OH111", "3 error OH105"]
    assert not fix_source(text, "a.ipynb", Options(isolated=True, ignore=["OH105"]), unsafe=True).changes


@pytest.mark.parametrize(
    "cell",
    [
        f"x, y = load_iris(return_X_y=True)\n{ENCODE}",
        f"y = codes\n{ENCODE}",
        f"if y.ndim == 1:\n    {ENCODE}",
        f"assert y.ndim == 1\n{ENCODE}",
        f"{ENCODE} if y.ndim == 1 else y",
        "def encode(y):\n    return to_categorical(y, 3) if y.ndim == 1 else y\ny = encode(y)",
        "y = to_categorical(codes, 3)",
        "y = pd.get_dummies(y).values",
        "x = x - 1\nsteps -= 1\ny = to_categorical(codes[:steps], 3)",
    ],
)
def test_a_cell_that_can_run_twice(cell):
    assert kinds(saved(f"{IRIS}\ncodes = y\nsteps = len(y)", cell, ROWS)) == []


def test_a_shift_of_amounts_is_not_one_of_labels():
    assert kinds(saved(TABLE, "y = y - 5", training("mse").replace('3, activation="softmax"', "1"))) == []


@pytest.mark.parametrize("load", [IRIS, TABLE, UNSEEN])
@pytest.mark.parametrize(
    "cells", [((f"{ENCODE}\ny.shape", result("(9, 3, 3)")), ROWS), (ENCODE, (ROWS, TWICE))], ids=["shape", "error"]
)
def test_saved_outputs_show_a_second_run_if_the_counts_have_room_for_it(load, cells):
    assert kinds(saved(load, *cells, counts=(1, 3, 4))) == ["2 error OH111"]
    assert kinds(saved(load, *cells))[0] == "2 note OH111"


def test_saved_values_show_a_second_shift():
    cells = (f"{TABLE}\nset(y)", result("{1, 2, 3}")), ("y = y - 1\nset(y)", result("{0, 1, -1}")), training()
    assert kinds(saved(*cells, counts=(1, 3, 4))) == ["2 error OH111"]


def test_masks_have_more_axes_after_one_run():
    assert kinds(saved(UNSEEN, (f"{ENCODE}\ny.shape", result("(9, 64, 3)")), counts=(1, 5))) == ["2 note OH111"]


def test_a_cell_that_ran_earlier_moves_up_with_what_it_needs():
    late = "from keras import utils\ny = utils.to_categorical(y, 3)\n"
    text = saved(IRIS, (ROWS, TRAINED), late + "y.shape", counts=(1, 3, 2))
    assert kinds(text) == ["3 error OH112"]
    assert sources(after_fix(text)) == [f"{IRIS}\n{late.rstrip()}", ROWS, "y.shape"]
    assert kinds(after_fix(text)) == []
    assert after_fix(text, unsafe=False) == text


def test_a_cell_that_ran_later_moves_down():
    text = saved(IRIS, f"print(1)\n{ENCODE}", (training(), TRAINED), counts=(1, 3, 2))
    assert "2 error OH112" in kinds(text)
    first, second, third = sources(after_fix(text))
    assert (first, second, third.startswith(training()), ENCODE in third) == (IRIS, "print(1)\n", True, True)


@pytest.mark.parametrize(
    ("outputs", "counts", "expected"),
    [
        ([error("Argument `output` must have rank (ndim) `target.ndim - 1`.")], (1, 7, 4), ["3 error OH112"]),
        ([], (1, 3, 2), ["3 warning OH112"]),
        ([], (1, 7, 4), []),
        ([TRAINED], (1, 3, 2), []),
        ([], (1, 2, 1), []),
    ],
)
def test_a_fault_in_the_saved_order_needs_evidence(outputs, counts, expected):
    found = kinds(saved(IRIS, (training(), *outputs), ENCODE, counts=counts))
    assert [each for each in found if "OH111" not in each] == expected


def test_labels_that_were_loaded_again_after_their_encoding():
    failure = error("Shapes (None, 1) and (None, 3) are incompatible")
    assert kinds(saved(IRIS, ENCODE, (ROWS, failure), counts=(3, 2, 4))) == ["2 note OH111", "2 error OH112"]


@pytest.mark.parametrize(
    ("cells", "place"),
    [
        ((f"{IRIS}\ny = y + 1", "import xgboost\nxgboost.XGBClassifier().fit(x, y)", "y = y - 1"), 3),
        ((IRIS, ENCODE, "from sklearn.svm import SVC\nSVC().fit(x, y)"), 2),
    ],
)
def test_a_classifier_that_was_fitted_in_another_order(cells, place):
    text = saved(*cells, counts=(1, 3, 2))
    assert kinds(text) == [f"{place} error OH112"]
    assert kinds(after_fix(text)) == []


def test_a_fault_in_both_orders_is_its_own_rules():
    assert kinds(saved(IRIS, ROWS, "print(y)", counts=(1, 3, 2))) == ["2 error OH201"]


def test_a_cell_that_never_ran_is_no_matter_of_order():
    assert "4 error OH202" in kinds(saved(IRIS, "print(y)", ENCODE, training(), counts=(2, 1, None, 3)))


@pytest.mark.parametrize(
    ("definition", "moves"),
    [
        ("def show():\n    print(np.bincount(y))", False),
        ("show = lambda: np.bincount(y)", False),
        ("def count():\n    return np.bincount(y)\ndef show():\n    print(count())", False),
        ("def show(y=()):\n    print(y)", True),
    ],
)
def test_a_cell_does_not_move_past_a_function_that_reads_its_labels(definition, moves):
    text = saved(f"{IRIS}\n{definition}", (ROWS, TRAINED), "show()", ENCODE, counts=(1, 4, 2, 3))
    assert kinds(text) == ["4 error OH112"]
    assert (after_fix(text) != text) is moves


def test_a_change_in_place_does_not_move_past_a_reader():
    load = f"{IRIS}\nd = pd.DataFrame(x)\nd['kind'] = y + 1"
    cells = load, (training(labels="d['kind']"), TRAINED), "assert d['kind'].min() == 1", "d['kind'] -= 1"
    text = saved(*cells, counts=(1, 4, 2, 3))
    assert kinds(text) == ["4 error OH112"]
    assert after_fix(text) == text


@pytest.mark.parametrize("header", ["%%timeit", "%%capture\n%%timeit -n 1"])
def test_the_variables_of_a_timeit_cell_end_with_it(header):
    cells = f"{IRIS}\ncodes = y", f"{header}\ny = to_categorical(codes, 3)"
    assert kinds(saved(*cells, training())) == []
    assert kinds(saved(*cells, ROWS)) == ["3 error OH201"]


@pytest.mark.parametrize("first", ["y = LabelEncoder().fit_transform(y)", "y = y.reshape(-1, 1)"])
def test_no_guard_follows_a_statement_that_would_always_pass_it(first):
    text = saved(IRIS + "\nfrom sklearn.preprocessing import LabelEncoder", f"{first}\n{ENCODE}", ROWS)
    assert kinds(text) == ["2 note OH111"]
    assert report(text).findings[0].fix is None


@pytest.mark.parametrize(
    ("other", "safe"),
    [("x = x / 255", False), ("x /= 255", False), ("z = x / 255", True), ("x = x.astype('float32')", True)],
)
def test_a_guard_that_would_let_a_second_rescaling_pass_is_unsafe(other, safe):
    assert report(saved(IRIS, f"{other}\n{ENCODE}", ROWS)).findings[0].fix.safe is safe
