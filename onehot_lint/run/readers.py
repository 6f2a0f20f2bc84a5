"""The scripts that a settings file may be read by, or that may reach any module through one. No import shows either."""

from __future__ import annotations

import os
from collections.abc import Collection

from onehot_lint.run.index import Index
from onehot_lint.run.reach import Reach
from onehot_lint.run.users import users
from onehot_lint.source.outline import ALL

_PARSERS = frozenset({"yaml", "ruamel", "json", "toml", "tomli", "tomllib", "configparser", "omegaconf"})
_BUILDERS = frozenset({"hydra", "LightningCLI", "model_from_json"})
"""The packages and functions that make objects by the names in a file."""


def builders(index: Index) -> list[str]:
    return index.recall("builders", lambda: _importers(index, _BUILDERS))


def readers(reach: Reach) -> set[str]:
    index = reach.index
    own = [*_importers(index, _PARSERS | _BUILDERS), *(each for each in index.paths if _has_builder(index, each))]
    return {*own, *users(reach, [(path, ALL) for path in own]).intersection(index.paths)}


def readers_of(reach: Reach, settings: Collection[str]) -> list[str]:
    """Those that may come to one of these files: by its name, or by building from whatever they find."""
    index, stems = reach.index, sorted({os.path.splitext(os.path.basename(path))[0] for path in settings})

    def conclude() -> list[str]:
        naming = [path for path in index.paths if index.surveys.spells(path, [*stems, *_BUILDERS])]
        return sorted(readers(reach) & {*naming, *users(reach, [(path, ALL) for path in naming])})

    return index.recall(f"readers of {'/'.join(stems)}", conclude)


def _has_builder(index: Index, path: str) -> bool:
    return not _BUILDERS.isdisjoint(index.surveys.words(path))


def _importers(index: Index, wanted: Collection[str]) -> list[str]:
    return [
        path
        for path in index.paths
        if any(
            module.partition(".")[0] in wanted or (".cli" in module and "LightningCLI" in names.values())
            for module, names in index.surveys.of(path).imports.items()
        )
    ]
