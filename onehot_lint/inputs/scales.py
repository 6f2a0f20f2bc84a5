"""Tell levels that have an order from those that have none."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable

_LISTED = """
    none no never rarely sometimes often always low lower mid middle med medium moderate high higher upper tiny small
    big large huge short tall long light heavy weak strong slow fast poor bad fair average good great excellent mild
    severe minor major normal critical cold cool warm hot young adult old child teen senior junior first second third
    primary secondary tertiary bachelor master phd graduate beginner intermediate advanced expert basic standard premium
    economy business bronze silver gold platinum agree disagree neutral negative positive satisfied dissatisfied easy
    hard daily weekly monthly yearly morning afternoon evening night xs xl xxl down flat up falling stable rising
    decreasing increasing
"""
WORDS = frozenset(_LISTED.split())
_CALENDAR = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?"
    r"|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_GRADES = ({"s", "m", "l"}, {"a", "b", "c"}, {"ex", "gd", "ta"}, {"i", "ii", "iii"})


def have_an_order(levels: Collection[Hashable]) -> bool:
    names = {str(level).lower() for level in levels}
    on_scale = sum(map(_is_on_a_scale, names))
    # "Long Beach" and "Great Falls" do not order a list of many towns.
    return (on_scale >= 2 and on_scale * 3 >= len(names)) or any(grades <= names for grades in _GRADES)


def _is_on_a_scale(name: str) -> bool:
    words = re.findall(r"[a-z]+|\d", name)
    return any(word.isdigit() or {word, word.removesuffix("s")} & WORDS or _CALENDAR.fullmatch(word) for word in words)
