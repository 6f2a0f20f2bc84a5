"""Keep what an index has concluded for the next run, in case no code has changed or moved by then.

An index learns only through its surveys, its finder and its resolver, and each of them lists what it was asked.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from onehot_lint.run.files import digest
from onehot_lint.run.index import Index


class Grounds(NamedTuple):
    other_files: list[str]
    """Those that were read and are not in the index."""
    listed: list[str]
    followed: list[str]
    homes: list[str]


def packed(index: Index) -> list[Any]:
    resolver, paths = index.resolver, index.paths.keys()
    grounds = Grounds(
        sorted(index.surveys.digests.keys() - paths),
        sorted(resolver.finder.listings),
        sorted(resolver.finder.targets.keys() - paths),
        sorted(resolver.usual_homes),
    )
    return [grounds, _contents(index, grounds), _layout(index, grounds), index.concluded]


def unpacked(index: Index, kept: list[Any]) -> dict[str, Any]:
    """Nothing, unless all that they rest on is as it was."""
    if not kept:
        return {}
    grounds = Grounds(*kept[0])
    return kept[3] if kept[1] == _contents(index, grounds) and kept[2] == _layout(index, grounds) else {}


def _contents(index: Index, grounds: Grounds) -> str:
    return _digest([*index.paths, "", *map(index.surveys.digest, (*index.paths, *grounds.other_files))])


def _layout(index: Index, grounds: Grounds) -> str:
    resolver, finder = index.resolver, index.resolver.finder
    listings = ("/".join(sorted(finder.listing(folder))) for folder in grounds.listed)
    homes = (ascii(resolver.surroundings(folder)) for folder in grounds.homes)
    return _digest([*listings, *map(finder.followed, (*index.paths, *grounds.followed)), *homes])


def _digest(texts: Iterable[str]) -> str:
    return digest("\0".join(texts).encode(errors="surrogatepass"))
