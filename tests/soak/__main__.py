import os
from pathlib import Path

import click

from tests.soak.judge import FAILURES
from tests.soak.runner import keep, soak
from tests.soak.summary import summarise

PROGRESS_STEP = 500


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=0, help="Each seed gives other programs.")
@click.option("--count", default=1000, type=click.IntRange(1), help="How many programs to run.")
@click.option("--only", multiple=True, type=int, help="Run the program with this number, and keep it in any case.")
@click.option("--processes", default=1, type=click.IntRange(1), help="How many programs to run at a time.")
@click.option("--out", default="build/soak", type=click.Path(file_okay=False, path_type=Path), help="Where to keep.")
def main(seed, count, only, processes, out):
    """Run generated programs on the real frameworks, lint and fix them, and keep those that go wrong.

    Exits with 1 on a false error, a harmful fix, a crash of the linter, or a faultless program that does not run.
    """
    outcomes = []
    numbers = only or range(count)
    for outcome in soak(seed, numbers, processes):
        outcomes.append(outcome)
        if outcome.problems or only:
            keep(seed, outcome, out)
        for problem in outcome.problems:
            click.echo(f"Program {outcome.number} has a {problem.category}: {problem.kind}", err=True)
        if len(outcomes) % PROGRESS_STEP == 0:
            click.echo(f"{len(outcomes)} of {len(numbers)} done", err=True)
    click.echo(summarise(outcomes))
    click.echo(f"\n{sum(os.times()[:4]) / len(outcomes):.3f} CPU seconds a program. Kept programs are in {out}.")
    raise SystemExit(any(problem.category in FAILURES for outcome in outcomes for problem in outcome.problems))


if __name__ == "__main__":
    main()
