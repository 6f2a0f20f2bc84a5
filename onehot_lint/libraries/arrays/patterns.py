"""A table of the layers of a library, by patterns of their names."""

import re
from collections.abc import Callable
from functools import cache
from typing import Generic, TypeVar

T = TypeVar("T")


class ByPattern(Generic[T]):
    def __init__(self) -> None:
        self._listed: list[tuple[str, T]] = []
        self.find = cache(self._find)

    def of(self, pattern: str) -> Callable[[T], T]:
        def register(entry: T) -> T:
            self._listed.append((pattern, entry))
            return entry

        return register

    def _find(self, name: str) -> T | None:
        return next((entry for pattern, entry in self._listed if re.fullmatch(pattern, name)), None)
