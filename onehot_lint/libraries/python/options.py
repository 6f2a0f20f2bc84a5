"""`argparse`. Its defaults describe the default run."""

from __future__ import annotations

from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.functions import UNCALLED
from onehot_lint.flow.library import Call
from onehot_lint.libraries.python.reflection import exit_
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Seq, tuple_of, unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, text
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis

PARSER = "argparse.parser"
_OVERRIDDEN = "<overridden>"
_LEFT_OVER = "the rest of the command line"
_SWITCHES = {"store_true": False, "store_false": True}


@library.function("argparse.ArgumentParser")
def parser(call: Call) -> Value:
    call.ignore_others()
    parents = call.given(None, "parents")
    inherited = unpacked(parents.value) if parents else []
    if call.has("argument_default"):
        return call.unknown()
    made = Instance(call.site, (PARSER,))
    for parent in inherited or ():
        made.fields.update(parent.fields if isinstance(parent, Instance) and PARSER in parent.kinds else {})
    return made


@library.method(PARSER, "add_argument_group", "add_mutually_exclusive_group", "add_subparsers", "add_parser")
def group(call: Call) -> Value:
    call.ignore_others()
    return call.first


@library.method(PARSER, "add_argument")
def add_argument(call: Call) -> None:
    call.ignore_others()
    flags = [word for arg in call.args[1:] if (word := text(arg.value))]
    if not flags:
        return
    spelt = next((word for word in flags if word.startswith("--")), flags[0])
    name = text(call.value(None, "dest")) or spelt.lstrip("-").replace("-", "_")
    default = call.option(None, "default", _SWITCHES.get(text(call.value(None, "action")) or ""))
    required = not spelt.startswith("-") or flag(call.option(None, "required", False)) is not False
    converted = (word := text(default)) is not None and not _keeps(call.value(None, "type"), word)
    is_overridden = _OVERRIDDEN in call.instance.fields and not call.has("default")
    if required or converted or is_overridden or name in call.instance.fields:
        default = call.unknown("a command-line argument with no plain default")
    elif isinstance(default, Const) and "default" not in call.keywords:
        default = Const(default.value, call.site)
    call.write(call.instance, name, resting_on(default, Basis.SOFT))


def _keeps(converter: Value, word: str) -> bool:
    """A default that is text goes through `type`."""
    results = {"builtins.str": word, "builtins.str.lower": word.lower(), "builtins.str.upper": word.upper()}
    return results.get(getattr(converter, "name", "builtins.str")) == word


@library.method(PARSER, "set_defaults")
def set_defaults(call: Call) -> None:
    call.allow_hidden()
    if call.partial:
        override_defaults(call)
    for name, arg in call.named().items():
        call.write(call.instance, name, resting_on(arg.value, Basis.SOFT))


@library.method(PARSER, "error", "exit")
def stop(call: Call) -> Value:
    return exit_(call)


@library.method(PARSER, "__setattr__")
def reword(call: Call) -> Value:
    return call.first


@library.method(PARSER, "parse_args", "parse_known_args")
def parse_args(call: Call) -> Value:
    options = Instance(call.site, ())
    call.ignore(1, "args")
    given = call.given(1, "args")
    words = given.value if given else call.flow.patched.fields.get("sys.argv")
    if words is None or _sets_nothing(words, skipped=int(given is None)):
        options.fields.update(call.instance.fields)
    return options if call.name == "parse_args" else tuple_of(call.site, options, call.unknown(_LEFT_OVER))


def _sets_nothing(words: Value, skipped: int) -> bool:
    """No words, or those of the command line, which the default run has none of."""
    if isinstance(words, Seq):
        return words.exact is not None and len(words.exact) <= skipped
    is_argv = getattr(words, "name", "") == "sys.argv" or words.trail.site.quote.startswith("sys.argv")
    return is_argv or words.trail.note in (UNCALLED, _LEFT_OVER)


@library.method(PARSER, REWIRE)
@library.attribute(PARSER, "_actions", "_defaults", "_option_string_actions")
def override_defaults(call: Call) -> None:
    for name in (*call.instance.fields, _OVERRIDDEN):
        call.write(call.instance, str(name), call.unknown("a default that a file may have replaced"))
