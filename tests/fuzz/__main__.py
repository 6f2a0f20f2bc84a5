"""Fuzz one reader with atheris: `python -m tests.fuzz TARGET [SECONDS | FILE]`, where a file is a saved input.

A target is a module with `read(data)`, which raises on a breach, and some `SEEDS`.
"""

import importlib
import random
import sys
from pathlib import Path

import atheris

CAPS = ["-timeout=20", "-rss_limit_mb=1000", "-max_len=2000"]
STRETCHED_BYTES, STRETCHED_SHARE = 100_000, 0.005


def stretched(data):
    """A few inputs have a short part repeated, since work that grows with the square does not show on short ones."""
    rng = random.Random(data)
    if not data or rng.random() > STRETCHED_SHARE:
        return data
    start = rng.randrange(len(data))
    part = data[start : start + rng.choice([1, 1, 2, 3, 5, 10, 30])]
    return data[:start] + part * (STRETCHED_BYTES // len(part)) + data[start:]


def main(name, wanted="60"):
    with atheris.instrument_imports(include=["onehot_lint"]):
        target = importlib.import_module(f"tests.fuzz.{name}")
    folder = Path("build", "fuzz", name)
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (corpus / f"seed-{number}").write_bytes(seed)
    inputs = [f"-max_total_time={wanted}", str(corpus)] if wanted.isdigit() else [wanted]
    options = [*CAPS, "-verbosity=0", "-print_final_stats=1", f"-artifact_prefix={folder}/"]
    atheris.Setup([name, *options, *inputs], lambda data: target.read(stretched(data)))
    atheris.Fuzz()


main(*sys.argv[1:])
