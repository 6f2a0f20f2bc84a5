"""What a table at the size limit adds to a run, against the time that pandas takes to read it. Needs pandas."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas
from speed import COLD, LINT, cost

from onehot_lint.inputs.tables import MAX_BYTES

SCRIPT = """\
import keras, pandas
model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
model.compile("adam", "sparse_categorical_crossentropy")
model.fit(None, pandas.{call}["label"])
"""
RNG = random.Random(0)
WORDS = ["".join(RNG.choices("abcdefghij", k=6)) for _ in range(5_000)]
ROWS = {
    "pixels": lambda: [RNG.randrange(10), *RNG.choices(range(256), k=784)],
    "measurements": lambda: [RNG.randrange(10), *(round(RNG.random(), 6) for _ in range(20))],
    "two short columns": lambda: [RNG.randrange(10), RNG.randrange(100)],
    "quoted sentences": lambda: [RNG.randrange(10), '"' + ", ".join(RNG.choices(WORDS, k=20)) + '"'],
    "quoted categories": lambda: [RNG.randrange(10), *(f'"{RNG.choice(WORDS[:9])}"' for _ in range(10))],
    "JSON Lines": lambda: {"label": RNG.randrange(10), "text": " ".join(RNG.choices(WORDS, k=20))},
}
RUNS = 3


def table(make_row) -> str:
    rows = [make_row() for _ in range(50_000 if len(make_row()) < 100 else 500)]
    if isinstance(rows[0], dict):
        header, body = "", "".join(json.dumps(row) + "\n" for row in rows)
    else:
        header = ",".join(["label", *map(str, range(1, len(rows[0])))]) + "\n"
        body = "".join(",".join(map(str, row)) + "\n" for row in rows)
    text = header + body * (MAX_BYTES // len(body) + 1)
    return text[: text.rindex("\n", 0, MAX_BYTES) + 1]


def least_cpu(command: list[str], folder: Path) -> float:
    return min(cost(command, folder).cpu for _ in range(RUNS))


def measure(title: str, folder: Path) -> None:
    file, is_json = folder / "table", title == "JSON Lines"
    (folder / "pyproject.toml").touch()
    (folder / "train.py").write_text(
        SCRIPT.format(call="read_json('table', lines=True)" if is_json else "read_csv('table')")
    )
    cold, cached = least_cpu(COLD, folder), least_cpu(LINT, folder)
    file.write_text(table(ROWS[title]))
    start = time.process_time()
    pandas.read_json(file, lines=True) if is_json else pandas.read_csv(file)
    theirs, added, megabytes = time.process_time() - start, least_cpu(COLD, folder) - cold, peak(folder)
    # The cache trusts a file's times only once they are two seconds old.
    time.sleep(2)
    cost(LINT, folder)
    again = least_cpu(LINT, folder) - cached
    details = f"{added:.2f} s / {theirs:.2f} s, {megabytes:.0f} MB; cached {again:+.2f} s"
    print(f"{title:<20}{added / theirs:>5.2f}  ({details})", flush=True)


def peak(folder: Path) -> float:
    """From a small process, since a child starts with its parent's peak."""
    code = f"import speed; print(speed.cost(speed.COLD, {str(folder)!r}).megabytes)"
    return float(subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent))


if __name__ == "__main__":
    for name in sys.argv[1:] or ROWS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch))
