"""What is known of files and entries, kept between runs in one checksummed JSON file. Any fault in it is a miss."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Set
from contextlib import suppress
from functools import cache
from typing import Any

from onehot_lint.run.files import digest
from onehot_lint.run.results import Input, Job, Result, result_from
from onehot_lint.source.document import UnreadableError, read_bytes

FOLDER = ".onehot_lint_cache"
_SPARE_CONTENTS = 10
"""A cache in memory is pruned only to stop it from growing."""
_SETTLING_NANOSECONDS = 2_000_000_000
"""A file that changed this recently could change again within the same tick of the file system's clock."""


def _version() -> str:
    """Changes with any of our own source, which a version number does not between releases."""
    package = os.path.dirname(os.path.dirname(__file__))
    stamps = [sys.version]
    for folder, _, names in os.walk(package):
        stamps += [f"{name}{_signature(os.path.join(folder, name))}" for name in names if name.endswith(".py")]
    return digest("".join(sorted(stamps)).encode())


def _signature(path: str) -> list[int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def _if_settled(signature: list[int] | None) -> list[int] | None:
    return signature if signature and max(signature[:2]) < time.time_ns() - _SETTLING_NANOSECONDS else None


def settled_signature(path: str) -> str:
    """Changes whenever the file does. Empty while that cannot be relied on."""
    return str(_if_settled(_signature(path)) or "")


@cache
def _key(settings: tuple[object, ...]) -> str:
    return digest(ascii(settings).encode())


class Cache:
    def __init__(self, root: str | None = None) -> None:
        """Without the `root` of a repository, it lasts only as long as the process."""
        self._folder = root and (os.environ.get("ONEHOT_LINT_CACHE_DIR") or os.path.join(root, FOLDER))
        self._path = os.path.join(self._folder or "", f"{digest(os.fsencode(root or ''))}.json")
        self._stamp = _version().encode() if self._folder else b""
        self.clear()
        if self._folder:
            self._load()

    def clear(self) -> None:
        self._digests: dict[str, list[Any]] = {}
        """By path: a signature, which is None if it proves nothing, and the digest of the content."""
        self._facts: dict[str, dict[str, Any]] = {}
        self._results: dict[str, list[Any]] = {}
        """By entry: a key of the settings, the result, and the numbers of its inputs if they are not in it."""
        self._inputs: list[Input] = []
        self.conclusions: list[Any] = []
        self._seen: dict[str, list[int] | None] = {}
        self.changed = False
        self.is_inherited = False
        """Some of it was read from disk, where anyone may have put it."""

    def clear_for_edits(self, paths: Set[str]) -> None:
        """Only the results stay that propose no edit, and that read none of these files."""

        def is_apart(result: Result) -> bool:
            return paths.isdisjoint(result.read) and not any(each.proposals for each in result.candidates)

        results = {name: kept for name, kept in self._results.items() if is_apart(self._unpacked(kept))}
        self.clear()
        self._results = results

    def _load(self) -> None:
        with suppress(UnreadableError, ValueError, TypeError):
            checksum, _, body = read_bytes(self._path).partition(b"\n")
            if checksum.decode() == digest(self._stamp + body):
                self._digests, self._facts, self._results, inputs, self.conclusions = json.loads(body)
                self._inputs, self.is_inherited = list(map(tuple, inputs)), True

    def digest(self, path: str) -> str | None:
        signature = _signature(path)
        self._seen[path] = _if_settled(signature)
        kept = self._digests.get(path)
        return kept[1] if kept and signature and kept[0] == signature else None

    def keep_digest(self, path: str, found: str) -> None:
        """Of what was read after `digest` was last asked for this path."""
        entry = [self._seen.get(path) if found else None, found]
        if self._digests.get(path) != entry:
            self._digests[path], self.changed = entry, True

    def facts(self, content: str) -> dict[str, Any]:
        """The place for what is worked out from one content: its digest, then its file's suffix."""
        return self._facts.get(content) or self._facts.setdefault(content, {})

    def result(self, job: Job) -> Result | None:
        """Still to be checked against its inputs."""
        kept = self._results.get(slot(job))
        return self._unpacked(kept) if kept is not None and kept[0] == _key(job[1:]) else None

    def _unpacked(self, kept: list[Any]) -> Result:
        _, result, numbers = kept
        if numbers is not None:
            result = result_from(result)._replace(inputs=tuple(map(self._inputs.__getitem__, numbers)))
            kept[1:] = result, None
        assert isinstance(result, Result)
        return result

    def keep_result(self, job: Job, result: Result) -> None:
        self.changed = True
        if not result.failure and all(result.read.values()):
            self._results[slot(job)] = [_key(job[1:]), result, None]
        else:
            self._results.pop(slot(job), None)

    @property
    def is_stored(self) -> bool:
        return bool(self._folder)

    def save(self) -> None:
        if self._folder or len(self._facts) > len(self._digests) + _SPARE_CONTENTS:
            self._prune()
        if not self._folder or not self.changed:
            return
        body, temporary = self._packed(), f"{self._path}.{os.urandom(8).hex()}"
        self.changed = False
        try:
            if not os.path.isdir(self._folder):
                os.makedirs(self._folder)
                with open(os.path.join(self._folder, ".gitignore"), "x") as file:
                    file.write("*\n")
            with open(temporary, "xb") as binary:
                binary.write(digest(self._stamp + body).encode() + b"\n" + body)
            os.replace(temporary, self._path)
        except OSError:
            with suppress(OSError):
                os.unlink(temporary)

    def _prune(self) -> None:
        """Drops what is known of files that are gone, and of contents that no file has."""
        if self.changed:
            there = {path: kept for path, kept in self._digests.items() if self._seen.get(path) or os.path.exists(path)}
            contents = {kept[1] + os.path.splitext(path)[1] for path, kept in there.items()}
            self._digests = there
            self._facts = {content: facts for content, facts in self._facts.items() if content in contents}
            self._results = {name: kept for name, kept in self._results.items() if name[1:] in there}

    def _packed(self) -> bytes:
        """Entries share most of their inputs, so each is written once."""
        numbers: dict[Input, int] = {}
        results = {}
        for name, (key, result, old) in self._results.items():
            inputs = result.inputs if old is None else map(self._inputs.__getitem__, old)
            bare = result._replace(inputs=()) if old is None else result
            results[name] = key, bare, [numbers.setdefault(each, len(numbers)) for each in inputs]
        return json.dumps(
            [self._digests, self._facts, results, list(numbers), self.conclusions], separators=(",", ":")
        ).encode()


def slot(job: Job) -> str:
    return f"{job.whole:d}{job.path}"
