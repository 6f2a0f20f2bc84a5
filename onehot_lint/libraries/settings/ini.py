"""`configparser`. A parser is a dict of its sections, and each of those a dict of text."""

from __future__ import annotations

from configparser import RawConfigParser

from onehot_lint.flow import escapes, subscripts
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import path_in, unread
from onehot_lint.libraries.python.settings import Source
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.containers import OTHER_VALUES, Dict, unpacked
from onehot_lint.values.scalars import Const, text
from onehot_lint.values.trail import Step

PARSER, SECTION = "configparser.parser", "configparser.section"
_GETTERS = ("get", "getint", "getfloat", "getboolean")


def _open_dict(call: Call, kind: str) -> Dict:
    """Keys are found whatever their case, so one that is not listed may still be there."""
    made = Dict(call.site, {OTHER_VALUES: Arg(call.unknown("a setting that is not in view"))})
    made.kinds = (kind, "dict")  # type: ignore[assignment]
    return made


@library.function("ConfigParser", "RawConfigParser", "SafeConfigParser", within=("configparser",))
def parser(call: Call) -> Value:
    return _open_dict(call, PARSER)


@library.method(PARSER, "read", "read_file")
def read(call: Call) -> None:
    call.ignore("encoding")
    sections, given = call.first, call.value(1, "filenames", "f")
    assert isinstance(sections, Dict)
    for file in unpacked(given) or [given]:
        try:
            found = Source(call, path_in(call, file), "INI").whole()
        except UnreadError as error:
            for key in list(sections.fields):
                call.flow.heap.write(sections, key, unread(call, error, "settings from a file"))
        else:
            assert isinstance(found, Dict)
            _add(call, sections, {name: arg.value for name, arg in found.entries.items()})


def _add(call: Call, sections: Dict, found: dict[object, Value]) -> None:
    if "DEFAULT" in found and sections.entries:
        # Which of the earlier values were defaults themselves is not kept.
        escapes.forget(call.flow, sections, call.site, "settings from several files")
    for name, own in found.items():
        section = _open_dict(call, SECTION)
        for source in (sections.fields.get(name), found.get("DEFAULT"), own):
            for key, arg in source.entries.items() if isinstance(source, Dict) else ():
                refers = "%" in (text(arg.value) or "")
                subscripts.put(
                    call.flow, section, Const(key), Arg(Unknown(arg.site, "an interpolation")) if refers else arg
                )
        subscripts.put(call.flow, sections, Const(name), Arg(section))


@library.method(PARSER, *_GETTERS)
@library.method(SECTION, *_GETTERS)
def get(call: Call) -> Value | None:
    section, is_parser = call.first, PARSER in call.first.kinds
    if is_parser:
        section = call.flow.item(section, call.value(1, "section"), call.site)
    key = text(call.value(1 + is_parser, "option"))
    call.ignore(2 + is_parser, "fallback")
    found = call.flow.item(section, Const(key.lower()), call.site) if key else None
    if found is None or call.name == "get" or (written := text(found)) is None:
        return found
    try:
        value = {"getint": int, "getfloat": float}.get(call.name, _truth)(written)
    except (KeyError, ValueError):
        return None
    made = Const(value)
    made.trail = Step(call.site, "", (found.trail,), passes=True)
    return made


def _truth(written: str) -> bool:
    return RawConfigParser.BOOLEAN_STATES[written.lower()]
