"""The circumstances that are stamped on events, and the softness of values."""

import json
from textwrap import dedent

import pytest

from onehot_lint.facts.events import Decoded
from onehot_lint.values.softness import basis_of, is_soft
from onehot_lint.values.trail import Basis
from tests.flow.facts import interpreted

PRELUDE = """\
import argparse, contextlib, sys
import numpy as np, pytest
from elsewhere import unseen
parser = argparse.ArgumentParser()
parser.add_argument("--data", default="a")
parser.add_argument("--classes", type=int, default=3)
parser.add_argument("--hot", action="store_true")
args = parser.parse_args()
y = np.arange(9) % 3
def decode():
    return y.argmax(0)
"""

CONTEXTS = {
    "y.argmax(0)": "",
    "try: y.argmax(0)\nexcept Exception: pass": "caught expected",
    "try: decode()\nexcept ValueError: pass": "caught expected",
    "try: decode()\nexcept Exception: pass": "caught",
    "try:\n for _ in unseen: y.argmax(0)\nexcept ValueError: pass": "caught",
    "try: y.argmax(0)\nexcept KeyboardInterrupt: pass": "",
    "try: y.argmax(0)\nexcept Exception:\n print('failed')\n raise": "",
    "try: y.argmax(0)\nexcept Exception:\n if unseen: raise\n else: sys.exit(1)": "",
    "try: y.argmax(0)\nexcept RuntimeError:\n if unseen: raise": "caught",
    "try: pass\nexcept Exception: pass\nelse: y.argmax(0)": "",
    "try: pass\nexcept Exception: y.argmax(0)": "",
    "with pytest.raises(ValueError): decode()": "caught expected",
    "with unseen.assertRaisesRegex(ValueError, 'axis'): decode()": "caught expected",
    "with pytest.raises(ValueError): pass\ny.argmax(0)": "",
    "with contextlib.suppress(Exception): y.argmax(0)": "caught expected",
    "with contextlib.suppress(OSError): y.argmax(0)": "",
    "if not args.hot: decode()": "soft",
    "if args.hot: decode()": "soft aside",
    "if args.hot: pass\ndecode()": "",
    "if args.hot: raise ValueError\ndecode()": "",
    "{'a': decode}[args.data]()": "soft",
    "def f():\n if args.hot: return\n decode()\nf()": "soft",
    "def f(wanted=True):\n if wanted: decode()\nf()": "",
    "if unseen(): print(y.argmax(0))": "guarded",
    "def f():\n if unseen(): return\n decode()\nf()": "guarded",
    "def f():\n if unseen(): raise ValueError\n decode()\nf()": "",
    "def f():\n if unseen(): return\nf()\ndecode()": "",
    "z = y.argmax(0) if unseen() else y": "guarded selective",
    "if unseen(): y = y.argmax(0)": "guarded selective",
    "def f(y):\n if unseen(): return y\n return y.argmax(0)\nf(y)": "guarded selective",
    "def f(y):\n if unseen(): return y.argmax(0)\n return y\nf(y)": "guarded selective",
    "if unseen(y): print(y.argmax(0))": "guarded selective",
    "if (y > 0).any(): print(y.argmax(0))": "guarded",
    "for each in [y]:\n if unseen(each): continue\n print(each.argmax(0))": "guarded selective",
    "for each in [y]:\n if unseen(each): continue\ny.argmax(0)": "",
    "if unseen(): z = y.argmax(0)\nelse: z = y > 0": "guarded selective",
    "if unseen(): z = y.argmax(0)\nelse: z = y.argmax(0) + 1": "guarded",
    "if unseen(): z = y.argmax(0)\nelse: print(y)": "guarded",
}

BASES = {
    "z = y + 1": Basis.CODE,
    "z = args.classes - 1": Basis.SOFT,
    "z = np.random.randint(0, args.classes, 9).reshape(-1, 1)": Basis.SOFT,
    "z = np.eye(args.classes)[y]": Basis.SOFT,
    "z = [y, y + 1][args.classes - 3]": Basis.SOFT,
    "z, _ = {'a': lambda: (y + 1, 0)}[args.data]()": Basis.SOFT,
    "z = getattr(np, {'a': 'zeros'}.get(args.data))(9)": Basis.SOFT,
    "z = y + 1\nif args.hot: z = np.eye(3)[z]": Basis.SOFT,
    "z = y + 1\nif not args.hot: z = np.eye(3)[z]": Basis.SOFT,
    "z = y + 1\nif args.hot: z -= 1": Basis.SOFT,
    "z = y + 1\nif args.hot: z = z.copy()": Basis.CODE,
    "z = y + 1\nif args.hot: print(z)": Basis.CODE,
    "z = [1]\nif args.hot: z.append(2)\nz = len(z)": Basis.SOFT,
    "z = {'k': 1}\nif args.hot: z['other'] = 2\nz = z['k']": Basis.CODE,
    "z = {}\nif args.hot: z['k'] = 2\nz = z.get('k', 1)": Basis.SOFT,
    "class A: k = 1\nclass B: k = 2\nz = (A() if args.hot else B()).k": Basis.SOFT,
    "def f(k=3): return np.eye(k)[y]\nz = f()": Basis.OMITTED,
    "def f(k=3): return np.eye(k)[y]\nz = f(3)": Basis.CODE,
    "def f(hot=False):\n if hot: return np.eye(3)[y]\n return y + 1\nz = f()": Basis.OMITTED,
    "def f(k=args.classes): return k + 1\nz = f()": Basis.SOFT,
    "z = to_categorical(y, 3)": Basis.SOFT,
    "import pandas as pd\nz = pd.read_csv(args.data)['label']": Basis.CODE,
}


@pytest.mark.parametrize("code", CONTEXTS)
def test_context(code):
    flow, _ = interpreted(
        PRELUDE.replace("def decode():\n    return y.argmax(0)", "decode = lambda: y.argmax(0)") + code
    )
    event = next(event for event in flow.events if isinstance(event, Decoded))
    assert {name for name, holds in event.context._asdict().items() if holds is True} == set(CONTEXTS[code].split())
    assert bool(event.context.chosen_at) == event.context.selective


@pytest.mark.parametrize("code", BASES)
def test_basis(code):
    assert basis_of(interpreted(PRELUDE + code)[1]["z"]) is BASES[code]


@pytest.mark.parametrize(("counts", "soft"), [((1, 2), False), ((2, 1), True)])
def test_cells_that_ran_in_another_order_are_soft(counts, soft):
    sources = ("import numpy as np\ny = np.arange(9)", "z = y.argmax(0)")
    cells = [
        {"cell_type": "code", "source": dedent(source), "execution_count": count}
        for source, count in zip(sources, counts, strict=True)
    ]
    flow, variables = interpreted(json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}), "main.ipynb")
    assert (is_soft(variables["z"]), flow.events[0].context.soft) == (soft, soft)
