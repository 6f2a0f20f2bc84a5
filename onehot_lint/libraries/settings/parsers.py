"""YAML and TOML, and the dicts with attributes that people wrap them in."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.python.settings import DottedDict, loaded, rebuilt
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Dict


@library.function("load", "safe_load", "full_load", "unsafe_load", within=("yaml",))
def load_yaml(call: Call) -> Value | None:
    loader = call.given(1, "Loader")
    name = str(getattr(loader.value, "name", "")) if loader else "yaml.SafeLoader"
    is_usual = name.startswith("yaml.") and "Base" not in name
    return loaded(call, call.value(0, "stream"), "YAML") if is_usual else None


@library.function("load", "loads", within=("tomllib", "tomli", "toml"))
def load_toml(call: Call) -> Value:
    return loaded(call, call.first, "TOML", takes_path=call.name == "toml.load")


@library.function("munch.munchify", "munch.Munch.fromDict", "addict.Dict")
def with_attributes(call: Call) -> Value | None:
    return rebuilt(call.first, DottedDict) if isinstance(call.first, Dict) else None
