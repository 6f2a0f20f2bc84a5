"""Share programs out among processes, and keep those that went wrong."""

import faulthandler
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.soak.bench import Bench, start_frameworks
from tests.soak.judge import judge
from tests.soak.programs import generate

HANG_SECONDS = 600


def soak(seed, numbers, processes=1):
    """Yield the outcome of each program. Those for one Keras backend run together, in processes of their own."""
    by_backend = {}
    for number in numbers:
        by_backend.setdefault(generate(seed, number).backend, []).append(number)
    for backend, group in by_backend.items():
        with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), start_frameworks, [backend]) as pool:
            yield from pool.map(partial(examine, seed), group, chunksize=10)


def examine(seed, number):
    """A program that hangs ends the soak, with the stack of each thread."""
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    program = generate(seed, number)
    outcome = judge(program, Bench(program))
    faulthandler.cancel_dump_traceback_later()
    return outcome


def keep(seed, outcome, parent):
    """Write a program, its twin, its harmful fix and an account of what went wrong."""
    program = generate(seed, outcome.number)
    folder = parent / f"{seed}-{outcome.number}"
    account = [
        f"python -m tests.soak --seed {seed} --only {outcome.number}",
        f"Fault: {program.fault}. Keras backend: {program.backend}. Command lines: {program.command_lines}",
        *(f"{problem.category}: {problem.kind}\n  {problem.detail}" for problem in outcome.problems),
    ]
    versions = {".": {"outcome.txt": "\n".join(account) + "\n"}, "program": program.files}
    if program.fault:
        versions["twin"] = program.twin
    for problem in outcome.problems:
        if problem.fixed_files:
            versions["fixed"] = problem.fixed_files
    for version, files in versions.items():
        (folder / version).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / version / name).write_text(text, encoding="utf-8")
