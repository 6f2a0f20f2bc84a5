"""The settings files of `LightningCLI`, and the objects that they describe."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import libcst as cst

from onehot_lint.flow import branching, imports
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import path_in
from onehot_lint.libraries.python.settings import Source, call_site
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.containers import Dict, Items, Seq, unpacked
from onehot_lint.values.objects import Class, Function
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Basis, Site

MAX_FILES = 6
_USUAL_FOLDERS = (".", "config", "configs")
_MOST_LOOKED_AT = 20
_MAX_NESTING = 4
_PLAIN_TYPES = frozenset(
    {"str", "int", "float", "bool", "none", "list", "tuple", "dict"}
    | {"typing", "any", "optional", "union", "sequence", "mapping"}
)
_QUOTED_CHOICES = re.compile(r"\bLiteral\[[^\]]*\]")
_WANTS_NO_OBJECT = re.compile(r"Callable|\b(?:[Dd]ict|Mapping|[Tt]ype)\b")
_WORD = re.compile(r"(?!(?:true|false|yes|no|on|off|null)$)[a-z_][\w/ -]*", re.IGNORECASE)


def runs(call: Call, classes: dict[str, Value | None]) -> list[Dict]:
    """The settings of each run: the file that the call names or, if it names none, each nearby that suits it.

    `classes` has the class of each section, or None where the file is to name one.
    """
    named = _named_files(call)
    if named is None or len(named) > 1:
        return []
    access, found = call.flow.project.access, []
    home = os.path.dirname(access.entry)
    nearby = (path for each in _USUAL_FOLDERS for path in access.paths_in(os.path.join(home, each), ".yaml", ".yml"))
    for file in named or [Const(path) for path in nearby][:_MOST_LOOKED_AT]:
        with suppress(UnreadError):
            settings = Source(call, path_in(call, file), "YAML").whole()
            settings = _entry(settings, "fit") or settings
            suits = all(_suits(_entry(settings, name), cls) for name, cls in classes.items())
            if isinstance(settings, Dict) and _entry(settings, "model") and suits:
                found.append(settings)
    return found[:MAX_FILES]


def _entry(owner: Value | None, key: str) -> Value | None:
    return owner.fields.get(key) if isinstance(owner, Dict) else None


def _named_files(call: Call) -> list[Value] | None:
    """None if the call may set the model or its data in some other way."""
    options, given = call.value(None, "parser_kwargs"), call.given(None, "args")
    defaults = _entry(_entry(options, "fit") or options, "default_config_files")
    words = [text(each) for each in unpacked(given.value) or [call.unknown()]] if given else []
    if None in words or any(str(word).startswith(("--model", "--data")) for word in words):
        return None
    files = unpacked(defaults) if defaults else []
    return None if files is None else [*files, *map(Const, _after_config([str(word) for word in words]))]


def _after_config(words: list[str]) -> Iterator[str]:
    for before, word in zip(["", *words], words, strict=False):
        if before in ("--config", "-c") or word.startswith("--config="):
            yield word.removeprefix("--config=")


def _suits(section: Value | None, cls: Value | None) -> bool:
    if not isinstance(section, Dict) or cls is None:
        return section is None or _entry(section, "class_path") is not None
    constructor = _constructor(cls)
    return constructor is not None and section.fields.keys() <= set(structure.parameter_names(constructor))


def _constructor(cls: Value) -> cst.CSTNode | None:
    found = cls.find("__init__") if isinstance(cls, Class) else None
    return found.node if isinstance(found, Function) else None


def built(call: Call, settings: Dict, section: str, cls: Value | None, has_more: bool) -> Value | None:
    """With `has_more`, the parser may fill in arguments that the file leaves out."""
    given = _entry(settings, section)
    if not isinstance(given, Dict):
        return None
    return (
        _object(call, given, has_more, _MAX_NESTING)
        if cls is None
        else _called(call, cls, given.trail.site, given, has_more, _MAX_NESTING)
    )


def _object(call: Call, described: Dict, has_more: bool, depth: int) -> Value:
    path = described.fields["class_path"]
    site, name = call_site(call, path), text(path) or ""
    # For a parameter that wants a function, such as an optimiser's, the parser gives the class and not an object.
    if site is None or "." not in name or "optim" in name or not depth or "dict_kwargs" in described.fields:
        return call.unknown("an object whose settings are not known")
    arguments = described.fields.get("init_args", Dict(site))
    return _called(call, imports.by_name(call.flow, name, site), site, arguments, has_more, depth - 1)


def _called(call: Call, callee: Value, site: Site, arguments: Value, has_more: bool, depth: int) -> Value:
    hints = structure.type_hints(_constructor(callee))
    keywords = {
        str(key): _parsed(call, arg, _QUOTED_CHOICES.sub("str", hints.get(str(key), "")), has_more, depth)
        for key, arg in (arguments.entries.items() if isinstance(arguments, Dict) else ())
    }
    has_more |= not isinstance(arguments, Dict)
    fresh = Site(site.node, site.frame)
    return branching.decided_by(call.flow, Basis.SOFT, lambda: call.flow.invoke(callee, fresh, [], keywords, has_more))


def _parsed(call: Call, arg: Arg, hint: str, has_more: bool, depth: int) -> Arg:
    """The parser makes of a setting what its type hint asks for: a number of `"3"`, a path of a word."""
    value, is_plain = arg.value, _PLAIN_TYPES.issuperset(re.findall(r"\w+", hint.lower()))
    part = partial(_parsed, call, hint=hint, has_more=has_more, depth=depth)
    made: Value = Unknown(arg.site, "a setting that the parser may turn into something else")
    if isinstance(value, Seq):
        parts = [part(each) for each in value.args or ()]
        made = Seq("list", arg.site, Items([each.value for each in parts]), [each.site for each in parts])
    elif not isinstance(value, Dict):
        return arg if (word := text(value)) is None or (is_plain and _WORD.fullmatch(word)) else Arg(made)
    elif "class_path" in value.fields:
        return Arg(made if _WANTS_NO_OBJECT.search(hint) else _object(call, value, has_more, depth), arg.site)
    elif is_plain:
        made = Dict(arg.site, {key: part(each) for key, each in value.entries.items()})
    return Arg(computed_from(made, value), arg.site)
