"""The parsed modules that are kept for later entries."""

from __future__ import annotations

from collections import OrderedDict

from onehot_lint.source.parsing import ParsedFile

MAX_KEPT_MARKS = 600_000


class Trees:
    """Most modules are needed once. They give way first, so that they do not push out those that all entries need."""

    def __init__(self) -> None:
        self._once: OrderedDict[str, ParsedFile] = OrderedDict()
        self._again: OrderedDict[str, ParsedFile] = OrderedDict()
        self._digests: dict[str, str] = {}

    def kept(self, path: str, digest: str) -> ParsedFile | None:
        file = self._again.pop(path, None) or self._once.pop(path, None)
        if file is None or self._digests[path] != digest:
            return None
        self._again[path] = file
        return file

    def keep(self, path: str, digest: str, file: ParsedFile) -> None:
        """For one that `kept` did not give."""
        (self._again if path in self._digests else self._once)[path] = file
        self._digests[path] = digest
        while _marks(self._once) + _marks(self._again) > MAX_KEPT_MARKS:
            (self._once if _marks(self._once) > MAX_KEPT_MARKS // 4 else self._again).popitem(last=False)


def _marks(files: OrderedDict[str, ParsedFile]) -> int:
    return sum(file.marks for file in files.values())
