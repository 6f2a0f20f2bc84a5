"""A fix is judged by a value's readers, so none may go unrecorded."""

import pytest

from onehot_lint.values.scalars import integer
from tests.flow.facts import interpreted

PRELUDE = (
    "import random\nimport numpy as np, pandas as pd\nfrom elsewhere import unseen\ny = first = np.arange(60) % 3\n"
)

READS = [
    "if y: pass",
    "while y: break",
    "assert y",
    "assert unseen, y",
    "z = not y",
    "z = y or 1",
    "z = False and y",
    "z = [1 for _ in unseen if y]",
    "z = ~y",
    "z = 1 in y",
    "z = [y] == unseen",
    "z = f'{y}'",
    "z = '{}'.format(y)",
    "z = '%s %s' % (1, y)",
    "raise ValueError(y)",
    "for each in y: print(each)",
    "a, b = y\nprint(b)",
    "unseen.labels = y",
    "unseen['labels'] = y",
    "unseen[y] = 1",
    "np.labels = y",
    "z = unseen[y[0] :]",
    "z = {}.get(y[0])",
    "z = ['a', 'b'].index(y[0])",
    "z = {}\nz[y[0]] = 1",
    "z = unseen([{'labels': (y,)}])",
    "z = unseen(**{'labels': y})",
    "z = unseen(lambda: y)",
    "z = np.concatenate([y], unheard_of=1)",
    "z = eval('y')",
    "z = globals()[unseen]",
    "class Box: pass\nbox = Box()\nbox.y = y\nz = unseen(box)",
    "def never_called(): return y",
    "match unseen:\n case 1 if y: pass",
]


@pytest.mark.parametrize("code", READS)
def test_is_a_read(code):
    assert interpreted(PRELUDE + code)[1]["first"].trail.readers()


@pytest.mark.parametrize("code", ["z = y", "z = [y]", "z = y.copy()", "z = y is None", "def f(a): return a\nz = f(y)"])
def test_is_no_read(code):
    assert not interpreted(PRELUDE + code)[1]["first"].trail.readers()


@pytest.mark.parametrize(
    ("code", "operands", "keywords"),
    [("7 < y", [7, None], []), ("np.percentile(y, 7, axis=0)", [None, 7], ["axis"]), ("y.sum(0)", [None, 0], [])],
)
def test_a_use_has_its_operands_in_written_order(code, operands, keywords):
    (use,) = interpreted(PRELUDE + code)[1]["first"].trail.uses
    assert ([integer(arg.value) for arg in use.operands], list(use.keywords)) == (operands, keywords)


@pytest.mark.parametrize(
    ("code", "handed_out"),
    [
        ("unseen.map(encode, [y])", True),
        ("unseen(workers=[encode])", True),
        ("import functools\nunseen(functools.partial(encode, y))", True),
        ("unseen(lambda each: encode(each))", True),
        ("unseen.hook = encode", True),
        ("np.apply_along_axis(encode, 0, y)", True),
        ("sorted(y, key=encode)", True),
        ("if False: encode(y)", True),
        ("encode(y)", False),
        ("steps = []\nsteps.append(encode)", False),
        ("list(map(encode, [y]))", False),
    ],
)
def test_functions_that_are_handed_out(code, handed_out):
    flow, _ = interpreted(f"{PRELUDE}def encode(labels): return labels\n{code}")
    assert ("main.py::encode" in flow.handed_out) == handed_out


@pytest.mark.parametrize(
    ("code", "reordered"),
    [
        ("np.random.shuffle(y)", True),
        ("random.shuffle(y)", True),
        ("y.sort()", True),
        ("y = y[::-1]", True),
        ("y = y[np.random.permutation(60)]", True),
        ("y = y[unseen]", True),
        ("y = np.array(sorted(y))", True),
        ("y = y.tolist()\nrandom.shuffle(y)", True),
        ("y = [each for each in y]\nrandom.shuffle(y)\ny = np.array(y)", True),
        ("y = pd.DataFrame({'y': y}).sample(frac=1)['y']", True),
        ("y = pd.DataFrame({'y': y}).sort_values('y')['y']", True),
        ("y = pd.read_csv('a.csv').sort_values('x')['y']", True),
        ("y = y[:30] + 1", False),
        ("y = y[y > 0]", False),
        ("y = np.concatenate([y, y + 3])", False),
    ],
)
def test_a_new_order_is_on_the_trail(code, reordered):
    assert any(step.reorders for step in interpreted(PRELUDE + code)[1]["y"].trail.ancestry()) == reordered
