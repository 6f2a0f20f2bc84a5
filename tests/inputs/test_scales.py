import re

import pytest

from onehot_lint.inputs.scales import WORDS, have_an_order
from onehot_lint.rules import nominal_as_ordinal


def test_the_documented_words_are_the_ones_in_use():
    listed = nominal_as_ordinal.__doc__.partition("The words of a scale are:")[2].partition("## Fix")[0]
    assert set(re.findall(r"\w+", listed)) == WORDS


@pytest.mark.parametrize(
    "levels", [["Very_Low", "ok", "HIGH"], ["<5", "5-9", "10+"], ["Mon", "Tue", "Sat"], "SML", ["Down", "Flat", "Up"]]
)
def test_ordered(levels):
    assert have_an_order(levels)


@pytest.mark.parametrize("levels", [["red", "green", "blue"], ["Long Beach", "Great Falls", *"uvwxyz"]])
def test_unordered(levels):
    assert not have_an_order(levels)
