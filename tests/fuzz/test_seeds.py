"""Without atheris, so that a target cannot fall behind the reader that it calls."""

import pytest

from tests.fuzz import baselines, comments, configuration, magics, notebooks, settings, tables


@pytest.mark.parametrize("target", [baselines, comments, configuration, magics, notebooks, settings, tables])
def test_a_target_holds_on_its_seeds_and_on_each_cut_short(target):
    for seed in target.SEEDS:
        for end in (*range(0, len(seed), 7), None):
            target.read(seed[:end])
