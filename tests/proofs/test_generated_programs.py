"""On generated programs that are run for real, no error is false and no fix does harm. `make soak` runs more."""

import pytest

from tests.soak.judge import FAILURES
from tests.soak.runner import soak
from tests.soak.summary import summarise

pytestmark = pytest.mark.proof
SEED, COUNT = 0, 400


def test_generated_programs():
    outcomes = list(soak(SEED, range(COUNT)))
    failing = [outcome.number for outcome in outcomes if any(each.category in FAILURES for each in outcome.problems)]
    assert not failing, f"{summarise(outcomes)}\nSee one with: python -m tests.soak --seed {SEED} --only {failing[0]}"

    # A linter that says nothing, or programs that learn nothing, would pass the above.
    run = [outcome for outcome in outcomes if outcome.ran]
    harmful = [outcome for outcome in run if not outcome.works]
    assert sum(outcome.learnt for outcome in run) > 0.9 * len(run) > 0.4 * COUNT
    assert sum(outcome.found for outcome in harmful) > 0.5 * len(harmful)
    assert sum(outcome.repair == "safe" for outcome in harmful) > 0.1 * len(harmful)
