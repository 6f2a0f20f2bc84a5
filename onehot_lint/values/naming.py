"""Find the user's own way to write a value at some site."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import islice

from onehot_lint.values.base import REVISED, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.objects import Class, Instance, Module
from onehot_lint.values.trail import NO_TRAIL, Scope, Site

_MAX_PATH_LENGTH = 3
_MAX_PATHS = 3_000


def visible(site: Site) -> dict[str, Value]:
    """The names that are certainly bound at a site, innermost first."""
    found: dict[str, Value] = {}
    hidden: set[str] = set()
    scope: Scope | None = site.frame.scope
    while scope is not None:
        for name, value in scope.at(site.tick).items():
            if name not in hidden and scope.doubtful.get((name, value), site.tick) >= site.tick:
                found.setdefault(str(name), _as_of(value, site.tick))
            hidden.add(str(name))
        if scope.node is not None and scope.parent is not None:
            # A name that the function binds further down is local from its first line.
            summary = site.frame.parsed.summary(scope.node)
            hidden |= summary.bound - scope.redirected.keys()
            hidden |= scope.module.script_only - summary.mentioned.keys()
        scope = scope.parent
    module = site.frame.scope.module
    own = module.guests.get(site.frame.parsed, found)
    return {name: value for name, value in found.items() if name in own and name not in module.assumed}


def _as_of(value: Value, tick: int) -> Value:
    return value.trail.memory.at(tick).get(REVISED, value) if value.trail.memory else value


def paths(site: Site) -> Iterator[tuple[str, Value]]:
    """Names, attributes and entries that can be read at a site, shortest first."""
    level = list(visible(site).items())
    for _ in range(_MAX_PATH_LENGTH):
        yield from level
        members = (member for path, value in level for member in _members(path, value, site.tick))
        level = list(islice(members, _MAX_PATHS))


def _members(path: str, value: Value, tick: int) -> Iterator[tuple[str, Value]]:
    cells: dict[Hashable, Value] = {}
    if isinstance(value, Dict):
        yield from ((f'{path}["{key}"]', item) for key, item in value.at(tick).items() if _is_name(key))
    elif isinstance(value, Module | Class):
        cells = value.scope.at(tick)
    elif isinstance(value, Instance) and (value.cls or not value.kinds):
        # The fields of a library's object are its model's own notes, and not attributes.
        cells = (value.cls.scope.at(tick) if value.cls else {}) | value.at(tick)
    yield from ((f"{path}.{key}", _as_of(item, tick)) for key, item in cells.items() if _is_name(key))


def _is_name(key: Hashable) -> bool:
    return isinstance(key, str) and key.isidentifier() and not key.startswith("__")


def find(site: Site, wanted: Callable[[str, Value], bool]) -> str | None:
    return next((path for path, value in paths(site) if wanted(path, value)), None)


def is_same(first: Value, second: Value) -> bool:
    if first is second or (first.trail is second.trail and first.trail is not NO_TRAIL):
        return True
    one, other = first.trail.recipe, second.trail.recipe
    return bool(one and other and one.template == other.template and is_same(one.operand, other.operand))


def name_of(value: Value, site: Site) -> str | None:
    """An expression that has this very value at the site, made of the user's own names."""
    if path := find(site, lambda _, candidate: is_same(candidate, value)):
        return path
    recipe = value.trail.recipe
    operand = name_of(recipe.operand, site) if recipe and "{}" in recipe.template else None
    return recipe.template.replace("{}", operand, 1) if recipe and operand else None


def means_the_same(expression: Site, elsewhere: Site) -> bool:
    """Whether an expression could be written at another site: it calls nothing, and its names hold the same values."""
    here, there = visible(expression), visible(elsewhere)
    names = expression.frame.parsed.summary(expression.node).mentioned
    return not expression.has_call and all(name in here and here[name] is there.get(name) for name in names)
