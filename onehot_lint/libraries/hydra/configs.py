"""OmegaConf's nested settings. A plain interpolation is looked up whenever it is read, and no resolver is run."""

from __future__ import annotations

import re
from collections.abc import Hashable

from onehot_lint.flow import escapes
from onehot_lint.flow.library import Call
from onehot_lint.libraries.python.reflection import IS_INSTANCE
from onehot_lint.libraries.python.settings import DOTTED, DottedDict, loaded, rebuilt
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, current
from onehot_lint.values.containers import OTHER_VALUES, Dict, Items, Seq
from onehot_lint.values.scalars import Const, flag, integer, text
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis, Site

CONFIG = "omegaconf.config"
_OWN = ("omegaconf.OmegaConf",)
_INTERPOLATION = re.compile(r"\$\{\s*(\.*)([\w.-]+)\s*\}")
_FLOAT = re.compile(r"[-+]?\d+(?:\.\d*)?[eE][-+]?\d+")
"""OmegaConf reads these as numbers, and YAML 1.1 as text."""
_MAX_HOPS = 8
_MAX_DEPTH = 12

library.trusted.add("omegaconf")
library.respell("omegaconf.", (r"^omegaconf\.(?:omegaconf|dictconfig|listconfig)\.", "omegaconf."))


class _Reference(Unknown):
    def __init__(self, written: Const) -> None:
        super().__init__(written.trail.site, "an interpolation that is not followed")
        self.written = str(written.value)


class Config(DottedDict):
    kinds = (CONFIG, DOTTED, "dict")
    parent: Config | None = None

    @property
    def entries(self) -> dict[Hashable, Arg]:
        return {key: Arg(self.resolved(arg.value), arg.site) for key, arg in super().entries.items()}

    def resolved(self, value: Value, hops: int = _MAX_HOPS) -> Value:
        if not isinstance(value, _Reference) or not hops:
            return value
        if whole := _INTERPOLATION.fullmatch(value.written):
            return self._at(whole, hops) or value
        found = [self._at(match, hops - 1) for match in _INTERPOLATION.finditer(value.written)][:_MAX_HOPS]
        parts = iter(each.value for each in found if isinstance(each, Const))
        joined = _INTERPOLATION.sub(lambda _: str(next(parts, "${")), value.written)
        return (
            value if "${" in joined or len(joined) > 1_000 else resting_on(Const(joined, value.trail.site), Basis.SOFT)
        )

    def _at(self, match: re.Match[str], hops: int) -> Value | None:
        above = [self]
        while (parent := above[-1].parent) is not None:
            if not any(each is above[-1] for held in parent.parts() for each in (held, *held.parts())):
                # It is a copy, or has been taken out.
                return None
            above.append(parent)
        found: Value | None = above[len(match[1]) - 1] if len(match[1]) <= len(above) else None
        for key in match[2].split("."):
            held = found.fields.get(key) if isinstance(found, Config) else None
            found = found.resolved(current(held), max(hops - 2, 0)) if isinstance(found, Config) and held else None
        return found


def as_config(value: Value, parent: Config | None = None, depth: int = _MAX_DEPTH) -> Value:
    """A copy, with its interpolations still to be looked up."""
    value, site = current(value), value.trail.site
    made: Value
    if isinstance(value, Const) and isinstance(value.value, str):
        is_unknown = value.value == "???" or _FLOAT.fullmatch(value.value)
        return _Reference(value) if "${" in value.value else Unknown(site, "a setting") if is_unknown else value
    if not isinstance(value, Dict | Seq):
        return value
    if isinstance(value, Dict) and depth:
        made = Config(site)
        made.parent, made.sites, made.certain = parent, dict(value.sites), value.certain
        made.fields.update({key: as_config(held, made, depth - 1) for key, held in value.fields.items()})
    elif isinstance(value, Seq) and (args := value.args) is not None and depth:
        members = [as_config(arg.value, parent, depth - 1) for arg in args]
        made = Seq("list", site, Items(members), [arg.site for arg in args])
    else:
        return value if depth else Unknown(site, "settings that are nested very deeply")
    made.trail.basis = value.trail.basis
    return made


def merge_into(target: Config, source: Value, site: Site) -> None:
    """`target` is new, so nothing else can see the change."""
    if not isinstance(source, Dict) or not source.complete:
        target.fields = {
            key: Unknown(site, "settings that others may replace") for key in (*target.fields, OTHER_VALUES)
        }
        return
    if source.trail.site.frame.parsed.is_settings:
        target.trail.site = source.trail.site
    for key, held in source.fields.items():
        old = target.fields.get(key, target.fields.get(OTHER_VALUES))
        if isinstance(old, Config) and isinstance(held, Dict):
            merge_into(old, held, site)
        elif isinstance(old, Unknown) and isinstance(held, Dict):
            target.fields[key] = part = Config(site)
            part.parent, part.fields[OTHER_VALUES] = target, Unknown(site, "settings that are not in view")
            merge_into(part, held, site)
        else:
            target.fields[key], target.sites[key] = as_config(held, target), source.sites.get(key, site)


@library.function("load", within=_OWN)
def load(call: Call) -> Value:
    return as_config(loaded(call, call.first, "YAML", takes_path=True))


@library.function("omegaconf.OmegaConf.create", "omegaconf.DictConfig")
def create(call: Call) -> Value | None:
    given = call.first if call.args or call.keywords else Dict(call.site)
    return as_config(given) if isinstance(given, Dict | Seq) else None


@library.function("from_cli", within=_OWN)
def from_command_line(call: Call) -> Value:
    """The default run has no arguments."""
    return resting_on(Config(call.site), Basis.SOFT)


@library.function("merge", "unsafe_merge", within=_OWN)
def merge(call: Call) -> Value:
    made = Config(call.site)
    for arg in call.rest():
        merge_into(made, arg.value, call.site)
    return made


@library.function("to_container", "to_object", within=_OWN)
def to_container(call: Call) -> Value | None:
    call.ignore("throw_on_missing", "enum_to_str")
    resolves = call.short_name == "to_object" or flag(call.option(None, "resolve", False))
    return _plain(call.first) if resolves else rebuilt(call.first, Dict) if isinstance(call.first, Dict) else None


def _plain(value: Value, depth: int = 5) -> Value:
    if not isinstance(value, Dict) or not depth:
        return rebuilt(value, Dict)
    made = Dict(
        value.trail.site, {key: Arg(_plain(arg.value, depth - 1), arg.site) for key, arg in value.entries.items()}
    )
    made.fields.update({key: held for key, held in value.fields.items() if key not in made.fields})
    made.certain, made.trail.basis = value.certain, value.trail.basis
    return made


@library.function("select", within=_OWN)
def select(call: Call) -> Value | None:
    found, path = call.first, text(call.value(1, "key"))
    call.ignore("default")
    for key in path.split(".") if path else ():
        found = call.flow.item(found, Const(key), call.site)
    return found if path and (isinstance(found, Dict) or integer(found) is not None or text(found)) else None


@library.function("update", within=_OWN)
@library.method(CONFIG, "merge_with", "merge_with_dotlist")
def update(call: Call) -> None:
    call.ignore_others()
    escapes.rewire(call.flow, call.first, call.site, "settings that were updated")
    _forget(call, call.first, _MAX_DEPTH)


def _forget(call: Call, value: Value, depth: int) -> None:
    for part in list(value.parts()) if isinstance(value, Dict) and depth else ():
        _forget(call, part, depth - 1)
    escapes.forget(call.flow, value, call.site, "settings that were updated")


@library.method(CONFIG, "copy")
def copy(call: Call) -> Value:
    return as_config(call.first)


@library.method(CONFIG, IS_INSTANCE)
def is_instance(call: Call) -> Value:
    name = getattr(call.value(1), "name", "")
    is_decided = name in ("omegaconf.DictConfig", "omegaconf.ListConfig")
    return Const(name == "omegaconf.DictConfig") if is_decided else call.unknown()
