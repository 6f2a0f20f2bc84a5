"""Run one analysis in the conditions that it needs, and leave the process as it was. It may be someone else's."""

from __future__ import annotations

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from onehot_lint.source import cpython

_STACK_BYTES = 255 << 20
_RESERVED_FRAME_SLOTS = 140_000
_RECURSION_LIMIT = 40_000
_ONE_AT_A_TIME = threading.Lock()
_STARTING = threading.Lock()
_FROZEN_BY_PYTHON = 1_000
"""Some versions start with a few hundred frozen objects. A program that freezes its own has many more."""
_may_freeze = _host_freezes = False
T = TypeVar("T")


def sheltered(work: Callable[[], T]) -> T:
    """In a thread with a large stack: parsing and interpreting recurse as deeply as the source nests."""
    results: list[T] = []
    raised: list[BaseException] = []

    def run() -> None:
        try:
            with _ONE_AT_A_TIME, _deep_recursion(), _collector_paused(), cpython.quiet():
                results.append(work())
        except BaseException as error:
            raised.append(error)

    # CPython maps and unmaps memory each time calls cross the end of a 16 KiB block of frames, which a recursive
    # interpreter does all the time. One oversized frame makes it take a block with room for all the others.
    run.__code__ = run.__code__.replace(co_stacksize=_RESERVED_FRAME_SLOTS)
    thread = threading.Thread(target=run, daemon=True)
    with _STARTING:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    thread.join()
    if raised:
        raise raised[0]
    return results[0]


def spare_collector() -> None:
    """Within `sheltered`: what exists now, such as a new tree, has no cycles, and the collector need not walk it."""
    if _may_freeze:
        gc.freeze()


def collect() -> None:
    """Within `sheltered`: free what the analysis has made so far and no longer needs."""
    gc.collect(0)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(raised := max(usual, _RECURSION_LIMIT))
    try:
        yield
    finally:
        if sys.getrecursionlimit() == raised:
            sys.setrecursionlimit(usual)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Nearly all that an analysis makes lives until its end, so one collection then is enough."""
    global _may_freeze, _host_freezes
    # Nothing can be thawed alone, so a host that has frozen its own objects forgoes this. Counting walks them all.
    _host_freezes = _host_freezes or gc.get_freeze_count() >= _FROZEN_BY_PYTHON
    was_collecting, _may_freeze = gc.isenabled(), not _host_freezes
    gc.disable()
    try:
        yield
    finally:
        gc.collect(0)
        if _may_freeze:
            gc.unfreeze()
        _may_freeze = False
        if was_collecting:
            gc.enable()
