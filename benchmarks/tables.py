"""What a table at the size limit adds to a run, against the time that pandas takes to read it. Needs pandas."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas
from speed import COLD, LINT, cost

from onehot_lint.inputs.tables import MAX_BYTES

SCRIPT = """\
import keras, pandas
model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
model.compile("adam", "sparse_categorical_crossentropy")
model.fit(None, pandas.{call}["label"])
features = {features}
"""
RNG = random.Random(0)
WORDS = ["".join(RNG.choices("abcdefghij", k=RNG.randrange(3, 10))) for _ in range(5_000)]
HANZI = [chr(0x4E00 + at) for at in range(2_000)]
RUNS = 2


class Shape(NamedTuple):
    features: Callable[[], list | dict]
    """Those of one row."""
    call: str = "read_csv('table')"
    separator: str = ","
    end: str = "\n"
    named: int = 0
    """How many of the features the script mentions."""


def sentence(length: int, between: str = " ") -> str:
    return between.join(RNG.choices(WORDS, k=length))


def categories(count: int, form: str = "{}") -> list[str]:
    return [form.format(word) for word in RNG.choices(WORDS[:9], k=count)]


def floats(count: int, form: str = ".6f") -> list[str]:
    return [format(RNG.gauss(0, 1), form) for _ in range(count)]


def counts(count: int, end: int) -> list[int]:
    return RNG.choices(range(end), k=count)


def passenger(form: str) -> list:
    name = f'"{sentence(1)}, {sentence(3)}"'
    return [RNG.randrange(10**6), name, *categories(2, form), *counts(3, 80), *floats(1), RNG.choice(["", "", "C85"])]


def review() -> list[str]:
    return [f'"{sentence(30)}, ""{sentence(2)}""\n{sentence(60)}, {sentence(90)}"']


SHAPES = {
    "pixels": Shape(lambda: counts(784, 256)),
    "measurements": Shape(lambda: floats(20)),
    "two short columns": Shape(lambda: counts(1, 100)),
    "quoted sentences": Shape(lambda: [f'"{sentence(20, ", ")}"']),
    "quoted categories": Shape(lambda: categories(10, '"{}"')),
    "JSON Lines": Shape(lambda: {"text": sentence(20)}, "read_json('table', lines=True)"),
    "flags": Shape(lambda: counts(10, 3_000) + counts(44, 2)),
    "ratings": Shape(lambda: counts(30, 100)),
    "census": Shape(lambda: categories(8) + counts(6, 99), "read_csv('table', skipinitialspace=True)", ", "),
    "passengers": Shape(lambda: passenger("{}"), end="\r\n"),
    "passengers, from R": Shape(lambda: passenger('"{}"')),
    "reviews": Shape(review),
    "Chinese text": Shape(lambda: ["".join(RNG.choices(HANZI, k=60))]),
    "tabs, stray quotes": Shape(lambda: [f'{sentence(9)} " {sentence(9)}'], "read_table('table')", "\t"),
    "aligned by spaces": Shape(lambda: floats(12, "10.4f"), r"read_csv('table', sep=r'\s+')", " "),
    "file names": Shape(lambda: [f"images/{RNG.getrandbits(48):x}.jpg"]),
    "double-spaced": Shape(lambda: floats(4), end="\r\r\n"),
    "ratings, all named": Shape(lambda: counts(30, 100), named=30),
    "categories, all named": Shape(lambda: categories(10, '"{}"'), named=10),
    "short rows": Shape(lambda: counts(RNG.choice([7, 8, 8, 8]), 100)),
}


def table(shape: Shape, size: int) -> bytes:
    rows = [shape.features() for _ in range(min(50_000, (4 << 20) // len(str(shape.features()))))]
    if isinstance(rows[0], dict):
        header, lines = "", [json.dumps({"label": RNG.randrange(10)} | row) for row in rows]
    else:
        header = shape.separator.join(["label", *(f"x{at}" for at in range(max(map(len, rows))))]) + shape.end
        lines = [shape.separator.join(map(str, [RNG.randrange(10), *row])) for row in rows]
    body = "".join(line + shape.end for line in lines).encode()
    return header.encode() + body * ((size - len(header)) // len(body))


def pandas_time(shape: Shape, file: Path) -> float:
    start = time.process_time()
    eval(f"pandas.{shape.call}".replace("'table'", repr(str(file))), {"pandas": pandas})
    return time.process_time() - start


def least_cpu(command: list[str], folder: Path) -> float:
    return min(cost(command, folder).cpu for _ in range(RUNS))


def measure(title: str, folder: Path) -> None:
    file, shape = folder / "table", SHAPES[title]
    (folder / "pyproject.toml").touch()
    (folder / "train.py").write_text(SCRIPT.format(call=shape.call, features=[f"x{at}" for at in range(shape.named)]))
    cold, cached = least_cpu(COLD, folder), least_cpu(LINT, folder)
    file.write_bytes(table(shape, MAX_BYTES))
    theirs = min(pandas_time(shape, file) for _ in range(RUNS))
    # A file's times are trusted only once they are two seconds old.
    time.sleep(2)
    added = least_cpu(COLD, folder) - cold
    megabytes = peak(folder)
    again = least_cpu(LINT, folder) - cached
    if "1 fully checked" not in subprocess.run(LINT, cwd=folder, capture_output=True, text=True).stderr:
        sys.exit(f"{title}: the labels were not read")
    details = f"{added:.2f} s / {theirs:.2f} s, {megabytes:.0f} MB; cached {again:+.2f} s"
    print(f"{title:<22}{added / theirs:>5.2f}  ({details})", flush=True)


def peak(folder: Path) -> float:
    """Of the run that fills the cache. From a small process, since a child starts with its parent's peak."""
    code = f"import speed; print(speed.cost(speed.LINT, {str(folder)!r}).megabytes)"
    return float(subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent))


if __name__ == "__main__":
    for name in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch))
