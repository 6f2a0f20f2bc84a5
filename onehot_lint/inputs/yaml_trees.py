"""Build a tree of settings from the events of PyYAML's safe loader, within the limits at every step."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import yaml

from onehot_lint.inputs.settings import ABSENT, OPAQUE, Setting, check_depth, check_size, collection

_STANDARD = "tag:yaml.org,2002:"
_PLAIN_TYPES = frozenset(_STANDARD + name for name in ("null", "bool", "int", "float", "str"))
_MERGE = object()
_LONGEST_NUMBER = 100


def parse(text: str) -> Setting:
    try:
        return _Builder(text).document()
    except yaml.YAMLError:
        raise ValueError from None


class _Builder:
    def __init__(self, text: str) -> None:
        self._text = text
        self._loader: Any = yaml.SafeLoader(text)
        self._anchors: dict[str, Setting] = {}
        self._aliased = 0
        """How many values the aliases so far stand for. Merges copy them before any collection is too large."""

    def document(self) -> Setting:
        loader = self._loader
        loader.get_event()
        if isinstance(loader.get_event(), yaml.StreamEndEvent):
            return ABSENT
        tree = self._next(0)
        loader.get_event()
        if not loader.check_event(yaml.StreamEndEvent):
            raise ValueError
        return tree

    def _next(self, depth: int) -> Setting:
        check_depth(depth)
        event = self._loader.get_event()
        if isinstance(event, yaml.AliasEvent):
            # An alias within its own anchor is not there yet.
            if event.anchor not in self._anchors:
                raise ValueError
            made = self._anchors[str(event.anchor)]
            self._aliased += made.size
            check_size(self._aliased)
            return made
        if isinstance(event, yaml.ScalarEvent):
            made = self._scalar(event)
        else:
            parts = []
            while not self._loader.check_event(yaml.CollectionEndEvent):
                parts.append(self._next(depth + 1))
            self._loader.get_event()
            made = collection(_entries(parts) if isinstance(event, yaml.MappingStartEvent) else parts)
            made = made if event.implicit else Setting(OPAQUE)
        if event.anchor:
            self._anchors[event.anchor] = made
        return made

    def _scalar(self, event: Any) -> Setting:
        tag = event.tag or self._loader.resolve(yaml.ScalarNode, event.value, event.implicit)
        if tag == f"{_STANDARD}merge":
            return Setting(_MERGE)
        is_text = tag == f"{_STANDARD}str"
        if tag not in _PLAIN_TYPES or not (is_text or len(event.value) <= _LONGEST_NUMBER):
            return Setting(OPAQUE)
        try:
            value = self._loader.construct_object(yaml.ScalarNode(tag, event.value))
        except LookupError:
            raise ValueError from None
        # The event's own start is that of any anchor or tag before the value.
        written, end = f"{event.style or ''}{event.value}{event.style or ''}", event.end_mark.index
        return Setting(value, end - len(written), end) if self._text.endswith(written, 0, end) else Setting(value)


def _entries(parts: list[Setting]) -> dict[Hashable, Setting]:
    own: dict[Hashable, Setting] = {}
    merged: dict[Hashable, Setting] = {}
    for key, held in zip(parts[::2], parts[1::2], strict=True):
        if key.value is _MERGE:
            for source in reversed(held.value) if isinstance(held.value, list) else [held]:
                if not isinstance(source.value, dict):
                    raise ValueError
                merged |= source.value
        elif isinstance(key.value, list | dict) or key.value is OPAQUE:
            raise ValueError
        else:
            own[key.value] = held
    return merged | own
