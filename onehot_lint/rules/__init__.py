"""One module a rule: its documentation, its check and its fix."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from onehot_lint import codes

if TYPE_CHECKING:
    from types import ModuleType

    from onehot_lint.facts.program import Program
    from onehot_lint.rules.shared.fault import Fault

_CAUSES_FIRST = (
    *("OH112", "OH111", "OH211", "OH214", "OH109", "OH110"),
    *("OH102", "OH103", "OH106", "OH105", "OH104", "OH107", "OH402", "OH108", "OH101"),
    *("OH204", "OH205", "OH201", "OH202", "OH304", "OH213", "OH305", "OH308", "OH203", "OH206", "OH212"),
)
ORDER = (*_CAUSES_FIRST, *(code for code in codes.NAMES if code not in _CAUSES_FIRST and code > "OH100"))
"""Where several rules describe one fault, the earliest in this order reports it."""


@cache
def module(code: str) -> ModuleType:
    return import_module(f"{__name__}.{codes.NAMES[code].replace('-', '_')}")


def page(code: str) -> str:
    """In Markdown. Its first line says what the rule reports."""
    return (module(code).__doc__ or "").strip()


def faults(program: Program, selected: Collection[str]) -> Iterator[tuple[str, Fault]]:
    explained: set[Hashable] = set()
    for code in ORDER:
        if code in selected and (program.notebook is not None or code not in codes.OF_NOTEBOOKS):
            found = [fault for fault in module(code).check(program) if explained.isdisjoint(fault.subjects)]
            for fault in found:
                explained.update(fault.subjects, fault.consequences)
                if not fault.may_be_guarded_against:
                    yield code, fault
