"""Hydra's defaults list: which files make up the settings, in which order, and under which key each goes."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from onehot_lint.inputs import UnreadError
from onehot_lint.inputs.access import Access
from onehot_lint.inputs.settings import Setting

MAX_FILES = 100
_SELF = "_self_"
_HEADER = re.compile(r"\A\s*#\s*@package\s+(\S+)")
_ENTRY = re.compile(r"(?P<words>(?:(?:optional|override)\s+)*)(?P<group>[\w./-]+)(?:@(?P<package>[\w.]*))?")
_NOT_FOLLOWED = "its defaults list has an entry that is not followed"

Package = tuple[str, ...]
Part = tuple[str, Package]
"""A file, and the key under which its content goes."""


class _Default(NamedTuple):
    group: str
    """From the top of the folder."""
    written: str
    package: str | None
    options: tuple[str, ...]
    is_choice: bool
    is_optional: bool
    is_override: bool

    @property
    def key(self) -> str:
        return self.group if self.package is None else f"{self.group}@{self.package}"


class Composer:
    def __init__(self, access: Access, folder: str, name: str, load: Callable[[str], tuple[str, Setting]]) -> None:
        """`load` gives a file's text and its tree."""
        self._access, self._folder, self._name, self._load = access, folder, name, load
        self._files = 0

    def parts(self, choices: dict[str, str]) -> list[Part]:
        """Later ones win."""
        self._files = 0
        chosen: dict[str, tuple[str, ...]] = {key: (option,) for key, option in choices.items()}
        return list(self._expanded(self._name, (), chosen))[::-1]

    def choices_in(self, overrides: list[str]) -> dict[str, str]:
        groups = {each.key for each in self._defaults(self._name) if each and each.is_choice}
        choices = {key: option for key, _, option in (word.partition("=") for word in overrides)}
        if not choices.keys() <= groups:
            raise UnreadError("the call overrides single settings")
        return choices

    def experiments(self, most: int) -> Iterator[dict[str, str]]:
        """The files of the group `experiment`, which by custom each describe one whole run."""
        if any(each and each.key == "experiment" for each in self._defaults(self._name)):
            paths = self._access.paths_in(os.path.join(self._folder, "experiment"), ".yaml")
            yield from ({"experiment": os.path.basename(path)} for path in paths[:most])

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, name if name.endswith((".yaml", ".yml")) else f"{name}.yaml")

    def _expanded(
        self, name: str, package: Package, chosen: dict[str, tuple[str, ...]], is_placed: bool = False
    ) -> Iterator[Part]:
        """Last first, which is how an override comes to be seen before the choice that it replaces."""
        self._files += 1
        if self._files > MAX_FILES:
            raise UnreadError(f"its defaults list leads to more than {MAX_FILES} files")
        header = _HEADER.match(self._load(self._path(name))[0])
        if header and not is_placed:
            package = _within((), header[1], name)
        defaults = self._defaults(name)
        for each in reversed(defaults):
            if each and each.is_override:
                chosen.setdefault(each.key, each.options)
        for each in reversed(defaults):
            if each is None:
                yield self._path(name), package
            elif not each.is_override and each.group.partition("/")[0] != "hydra":
                yield from self._chosen(each, package, chosen)

    def _chosen(self, default: _Default, outer: Package, chosen: dict[str, tuple[str, ...]]) -> Iterator[Part]:
        for option in reversed(chosen.get(default.key, default.options) if default.is_choice else default.options):
            name = posixpath.join(default.group, option)
            relative = default.written.strip("/").replace("/", ".") if default.package is None else default.package
            if not default.is_optional or self._access.has(self._path(name)):
                yield from self._expanded(name, _within(outer, relative, name), chosen, default.package is not None)

    def _defaults(self, name: str) -> list[_Default | None]:
        """None stands for the file's own content, which comes last unless it is listed."""
        listed = self._load(self._path(name))[1].get("defaults").value or []
        if not isinstance(listed, list):
            raise UnreadError(_NOT_FOLLOWED)
        found = [None if each.value == _SELF else _default(each, posixpath.dirname(name)) for each in listed]
        return found if None in found else [*found, None]


def _default(entry: Setting, home: str) -> _Default:
    is_choice = isinstance(entry.value, dict) and len(entry.value) == 1
    key, held = next(iter(entry.value.items())) if is_choice else (entry.value, None)
    match = _ENTRY.fullmatch(key) if isinstance(key, str) else None
    if match is None:
        raise UnreadError(_NOT_FOLLOWED)
    if held is None:
        written, option = posixpath.split(match["group"])
        options = [option]
    else:
        written = match["group"]
        options = [
            each.value for each in (held.value if isinstance(held.value, list) else [held]) if each.value is not None
        ]
    if not all(isinstance(option, str) and re.fullmatch(r"[\w./-]+", option) for option in options):
        raise UnreadError(_NOT_FOLLOWED)
    words, group = match["words"].split(), posixpath.join(home, written).strip("/")
    return _Default(
        group, written, match["package"], tuple(options), is_choice, "optional" in words, "override" in words
    )


def _within(outer: Package, written: str, name: str) -> Package:
    group, stem = posixpath.split(name.removesuffix(".yaml"))
    package = outer
    for key in written.replace("_group_", group.replace("/", ".")).replace("_name_", stem).split("."):
        package = () if key == "_global_" else package if key in ("", "_here_") else (*package, key)
    return package
