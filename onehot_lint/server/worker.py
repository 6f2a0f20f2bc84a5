"""The one thread that analyses, so that the server goes on listening. It drops work on a text that has changed."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from onehot_lint.config import Options
from onehot_lint.findings import UsageError
from onehot_lint.server.buffers import Snapshot
from onehot_lint.server.session import Session

T = TypeVar("T")


class StaleError(Exception):
    """Something has changed since the work was asked for."""


class Worker:
    def __init__(self, options: Options) -> None:
        self.latest = self._current = Snapshot({}, 0)
        self._session = Session(options._replace(progress=lambda *_: self._stop_if_stale()))
        self._thread = ThreadPoolExecutor(1)

    async def run(self, snapshot: Snapshot, work: Callable[[Session], T]) -> T:
        result = await asyncio.get_running_loop().run_in_executor(self._thread, self._run, snapshot, work)
        if snapshot is not self.latest:
            raise StaleError
        return result

    def _run(self, snapshot: Snapshot, work: Callable[[Session], T]) -> T:
        self._current = snapshot
        self._stop_if_stale()
        try:
            self._session.follow(snapshot)
            return work(self._session)
        except (StaleError, UsageError):
            raise
        except Exception:
            self._session.start_again()
            raise

    def _stop_if_stale(self) -> None:
        if self._current is not self.latest:
            raise StaleError

    def stop(self) -> None:
        self.latest = Snapshot({}, 0)
        self._thread.shutdown(cancel_futures=True)
