"""What the extension adds to a cell once 100 cells have run, against `python -c "import libcst"`. Needs IPython.

python benchmarks/kernel.py
"""

import contextlib
import io
import statistics
import subprocess
import sys
import time

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

START = (
    "import numpy as np\nfrom sklearn.datasets import load_iris\nfrom sklearn.linear_model import LogisticRegression"
)
ROUND = (
    "x, y = load_iris(return_X_y=True)\nprint(x.shape, y.shape, np.unique(y))",
    "def scaled_{0}(rows):\n    mean, spread = rows.mean(0), rows.std(0)\n    return (rows - mean) / spread",
    "x = scaled_{0}(x)\nfor column in range(4):\n    print(column, x[:, column].min(), x[:, column].max())",
    "model = LogisticRegression(C={0})\nmodel.fit(x, y)\npredicted = model.predict_proba(x).argmax(1)\n"
    "print('accuracy', (predicted == y).mean())",
    "y = np.eye(3)[y]\nprint(y[:{0}].sum(0))",
)
"""Its last cell has a finding, which makes each later check a full one."""
CELLS = [START, *(cell.format(number) for number in range(1, 23) for cell in ROUND)]
MEASURED = len(CELLS) - 100


def import_time() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import libcst"], check=True)
    return time.perf_counter() - start


def main() -> None:
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"hist_file": ":memory:"}}))
    marks, added, imports = [], [], []
    shell.events.register("post_run_cell", lambda _: marks.append(time.perf_counter()))
    shell.run_cell("%load_ext onehot_lint", store_history=True)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for number, cell in enumerate(CELLS):
            shell.run_cell(cell, store_history=True).raise_error()
            if number >= len(CELLS) - MEASURED:
                added.append(time.perf_counter() - marks[-1])
                imports.append(import_time())
    assert "OH111" in printed.getvalue()
    check, yardstick = statistics.median(added), statistics.median(imports)
    print(f"import libcst  {yardstick:.3f} s")
    print(f"the check      {check:.3f} s, {check / yardstick:.2f} of that; at most {max(added):.3f} s")


if __name__ == "__main__":
    main()
