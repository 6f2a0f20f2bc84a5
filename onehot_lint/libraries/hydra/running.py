"""Hydra's entry point, and the objects that its settings describe."""

from __future__ import annotations

import os
from functools import partial

from onehot_lint.flow import branching, calls, imports
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.inputs.composing import Composer
from onehot_lint.libraries.hydra.configs import Config, merge_into
from onehot_lint.libraries.python.opening import unread
from onehot_lint.libraries.python.settings import Source, call_site
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.containers import Dict, Items, Seq, unpacked
from onehot_lint.values.objects import Instance, Partial
from onehot_lint.values.scalars import Const, flag, is_none, text
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis

DECORATOR, APPLICATION = "hydra.decorator", "hydra.application"
MAX_EXPERIMENTS = 8
_SEARCH_PATH = "<Hydra's search path>"
_SPECIAL = ("_target_", "_partial_", "_args_", "_recursive_", "_convert_")
_MAX_NESTING = 6

library.transforms.add("hydra.main")


def _folder(call: Call) -> Value:
    """`config_path` starts at the file that makes the call."""
    path, home = call.option(0, "config_path", "."), os.path.dirname(call.site.frame.parsed.cell.path)
    written = "." if is_none(path) else text(path)
    return path if written is None else Const(os.path.join(home, written))


@library.function("hydra.main")
def main(call: Call) -> Value:
    call.ignore(2, "version_base")
    return Instance(call.site, (DECORATOR,), {"folder": _folder(call), "name": call.option(1, "config_name", None)})


@library.method(DECORATOR, "__call__")
def decorate(call: Call) -> Value:
    fields = {str(key): value for key, value in call.instance.fields.items()}
    return Instance(call.site, (APPLICATION,), fields | {"function": call.value(1)})


@library.method(APPLICATION, "__call__")
def run(call: Call) -> Value | None:
    """With the default settings, and apart from that with each experiment that chooses other groups."""
    function, folder, name = (call.instance.fields[key] for key in ("function", "folder", "name"))
    if given := call.given(1, "cfg_passthrough"):
        return call.invoke(function, given)
    runs = [partial(call.invoke, function, config) for config in _composed(call, folder, name, None)]
    return runs[0]() if len(runs) == 1 else branching.fork(call.flow, runs, tests_data=False)


def _composed(call: Call, folder: Value, name: Value, overrides: list[str] | None) -> list[Value]:
    """Without `overrides`, the command line may choose an experiment."""
    sources: dict[str, Source] = {}

    def source(path: str) -> Source:
        return sources.get(path) or sources.setdefault(path, Source(call, path, "YAML"))

    def config(choices: dict[str, str]) -> Value:
        made = Config(call.site)
        for path, package in composer.parts(choices):
            # A source of its own, so that no two runs share a value.
            part = Source(call, path, "YAML").whole()
            if isinstance(part, Dict):
                part.fields.pop("defaults", None)
                for key in reversed(package):
                    part = Dict(part.trail.site, {key: Arg(part)})
                merge_into(made, part, call.site)
        made.fields["hydra"] = call.unknown("Hydra's own settings")
        return resting_on(made, Basis.SOFT, depth=0)

    try:
        if text(folder) is None or text(name) is None:
            raise UnreadError("its path is not known")
        composer = Composer(
            call.flow.project.access, str(text(folder)), str(text(name)), lambda path: source(path).parsed
        )
        first = config(composer.choices_in(overrides or []))
    except UnreadError as error:
        return [unread(call, error, "settings from a file")]
    others = []
    for choices in composer.experiments(MAX_EXPERIMENTS) if overrides is None else ():
        try:
            others.append(config(choices))
        except UnreadError:
            continue
    return [first, *others]


@library.function("hydra.initialize", "hydra.initialize_config_dir")
def initialise(call: Call) -> None:
    call.ignore_others()
    folder = call.value(0, "config_dir") if call.short_name.endswith("dir") else _folder(call)
    call.flow.heap.write(call.flow.disk, _SEARCH_PATH, folder)


@library.function("hydra.compose")
def compose(call: Call) -> Value | None:
    call.ignore("return_hydra_config")
    given = call.given(1, "overrides")
    listed = unpacked(given.value) if given else []
    words = [word for each in listed or () if (word := text(each))]
    if listed is None or len(words) < len(listed):
        return None
    folder = call.flow.disk.fields.get(_SEARCH_PATH) or call.unknown()
    return _composed(call, folder, call.value(0, "config_name"), words)[0]


@library.function("hydra.utils.to_absolute_path")
def from_original_folder(call: Call) -> Value:
    return call.invoke(library.external("os.path.abspath"), call.first)


@library.function("hydra.utils.get_original_cwd")
def original_folder(call: Call) -> Value:
    return call.invoke(library.external("os.getcwd"))


@library.function("hydra.utils.instantiate", "hydra.utils.call")
def instantiate(call: Call) -> Value:
    config, args = call.value(0, "config"), call.rest(1)
    keywords = {name: arg for name, arg in call.named().items() if name != "config"}
    call.allow_hidden()
    if is_none(config):
        return config
    if not isinstance(config, Dict) or "_target_" not in {*config.fields, *keywords}:
        made = calls.opaque(call, "an object whose settings are not known")
        made.trail.parents = (config.trail,)
        return made
    return _made(call, config, args, keywords, call.partial, _MAX_NESTING)


def _made(call: Call, config: Dict, args: list[Arg], given: dict[str, Arg], has_more: bool, depth: int) -> Value:
    own = {str(key): arg for key, arg in config.entries.items()}
    # Hydra merges a dict that the call gives with the one in the settings.
    merged = {name: Arg(call.unknown()) for name, arg in given.items() if isinstance(arg.value, Dict) and name in own}
    entries = own | given | merged
    target, is_partial, listed, recurses, _ = (entries.pop(key, Arg(Const(None))).value for key in _SPECIAL)
    site, positional = call_site(call, target), [] if is_none(listed) else getattr(listed, "args", None)
    if site is None or positional is None or flag(is_partial) is None or flag(recurses) is None:
        return calls.opaque(call, "an object whose settings are not known")
    if is_none(recurses) or flag(recurses):
        positional = [_within(call, arg, depth) for arg in positional]
        entries = {name: arg if name in given else _within(call, arg, depth) for name, arg in entries.items()}
    callee, has_more = imports.by_name(call.flow, str(text(target)), site), has_more or not config.complete
    if flag(is_partial):
        return call.unknown() if has_more else Partial(callee, args or positional, entries)
    invoke = partial(call.flow.invoke, callee, site, args or positional, entries, has_more)
    return branching.decided_by(call.flow, Basis.SOFT, invoke)


def _within(call: Call, arg: Arg, depth: int) -> Arg:
    """The settings of an argument, with each object in them made."""
    value = arg.value
    if not isinstance(value, Dict | Seq):
        return arg
    if not depth or call.flow.fuel <= 0:
        return Arg(Unknown(call.site, "settings that are nested very deeply"))
    call.flow.fuel -= 1
    if isinstance(value, Seq):
        members = [_within(call, each, depth - 1) for each in value.args or ()]
        made = Seq("list", value.trail.site, Items([each.value for each in members]), [each.site for each in members])
        return Arg(made, arg.site) if members else arg
    if "_target_" in value.fields:
        return Arg(_made(call, value, [], {}, False, depth - 1), arg.site)
    inner = Config(value.trail.site, {key: _within(call, each, depth - 1) for key, each in value.entries.items()})
    inner.fields.update({key: held for key, held in value.fields.items() if key not in inner.fields})
    inner.certain, inner.trail.basis = value.certain, value.trail.basis
    return Arg(inner, arg.site)
