"""Configurations: how many labels a head has, and which loss it computes."""

from __future__ import annotations

import re

from onehot_lint.facts.arrays import Head
from onehot_lint.facts.events import NamesMiscounted
from onehot_lint.facts.shapes import difference
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.functions import default
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays import files
from onehot_lint.libraries.arrays.objects import forget_fields
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, integer, is_none, text
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Site

CONFIG = "transformers.config"
WIDTH, TASK, MORE_OUTPUTS, CLASS_NAME = "<width>", "<task>", "<more outputs>", "<class name>"
_COUNT, _NAMES, _PROBLEM = "num_labels", "id2label", "problem_type"
_MORE = ("output_hidden_states", "output_attentions")
_READS = re.compile(r"to_\w+|get_\w+|save_pretrained|push_to_hub")
_HEADLESS = re.compile(
    r"(google-bert/)?bert-(base|large)-(multilingual-)?(uncased|cased|chinese)"
    r"|(distilbert/)?(distilbert-base-(multilingual-)?(uncased|cased)|distilroberta-base|distilgpt2)"
    r"|(FacebookAI/)?(xlm-)?roberta-(base|large)|(albert/)?albert-(base|large)-v[12]|(openai-community/)?gpt2"
    r"|microsoft/deberta-(v3-)?(small|base|large)"
)
"""Checkpoints that were published with no classifier, so that a new one gets the default width."""


class Setting(Value):
    """An option, and the call that a fix edits to change it. A fix cannot if the argument is not written."""

    def __init__(self, site: Site, given: Arg) -> None:
        self.site, self.given = site, given

    @property
    def head(self) -> Head | None:
        is_known = self.given.written or integer(self.given.value)
        return Head(self.site, self.given, is_whole_model=True) if is_known else None


def setting(config: Value | None, name: str) -> Setting | None:
    found = config.fields.get(name) if isinstance(config, Instance) else None
    return found if isinstance(found, Setting) else None


def _with_width(call: Call, config: Instance, width: Arg | None) -> None:
    why = "a number of labels that is not known"
    call.write(config, WIDTH, Setting(call.site, width) if width else call.unknown(why))
    call.write(config, _COUNT, width.value if width else call.unknown(why))


def _counted(call: Call, names: Arg, count: Arg | None) -> Arg | None:
    """A fix of the count alone would leave it at odds with the names. Where they differ, versions do too."""
    size = call.invoke(library.external("builtins.len"), names)
    is_later = bool(count) and list(call.keywords).index(_COUNT) > list(call.keywords).index(_NAMES)
    if count and difference(size, count.value):
        call.emit(NamesMiscounted(call.site, count, names, size, is_later, _COUNT, _NAMES))
    if count and integer(size) != integer(count.value):
        if integer(size) is not None or not is_later:
            return None
        size = count.value
    known = integer(size)
    return Arg(size if known is None else computed_from(Const(known), size, *([count.value] if count else [])))


def configured(call: Call, is_default: bool, saved: Value | None = None) -> Instance:
    """From the keywords of a call. With `is_default`, what they leave out has the library's default."""
    call.ignore_others()
    config = Instance(call.site, (CONFIG,))
    count, names = call.given(None, _COUNT), call.given(None, _NAMES)
    width = _counted(call, names, count) if names else count
    if not (count or names) and (is_default or saved):
        size = saved or Const(2)
        width = Arg(default(size, call.site, _COUNT), call.site) if isinstance(size, Const) else None
    _with_width(call, config, None if call.partial else width)
    if names:
        config.fields[_NAMES] = names.value
    if call.has("label2id"):
        call.ignore("label2id")
        config.fields["label2id"] = call.keywords["label2id"].value
    problem = call.arg(None, _PROBLEM) or Arg(Const(None))
    config.fields[TASK] = call.unknown() if call.partial and not problem.written else Setting(call.site, problem)
    if call.has(*_MORE):
        config.fields[MORE_OUTPUTS] = Const(True)
    return config


@library.function("transformers.Config")
def new_config(call: Call) -> Value:
    made = configured(call, is_default=not call.args)
    made.fields[CLASS_NAME] = Const(call.path)
    return made


@library.function("transformers.Config.from_pretrained")
def pretrained_config(call: Call) -> Instance:
    path = call.value(0, "pretrained_model_name_or_path")
    return configured(call, bool(_HEADLESS.fullmatch(text(path) or "")), files.read(call, path, CONFIG))


def save(call: Call, config: Value | None) -> Value:
    """A checkpoint that the program writes itself is loaded with the count that it was saved with."""
    call.ignore_others()
    width = setting(config, WIDTH)
    is_default = width is not None and width.given.value.trail.omitted is not None and integer(width.given.value) == 2
    # Other weights of a head that was given its width would not load into a wider one.
    files.write(call, call.value(1, "save_directory"), Const(2) if is_default else call.unknown(), CONFIG)
    return Const(None)


@library.method(CONFIG, "__setattr__")
def set_option(call: Call) -> Value:
    config, name, given = call.instance, text(call.value(1)), call.args[2]
    if name == _COUNT:
        _with_width(call, config, given)
    elif name == _NAMES:
        _with_width(call, config, None if is_none(given.value) else _counted(call, given, None))
        call.write(config, _NAMES, given.value)
    elif name == _PROBLEM:
        call.write(config, TASK, Setting(call.site, given))
    elif name in _MORE:
        call.write(config, MORE_OUTPUTS, Const(True))
    elif name is None:
        forget(call)
    return Const(None)


@library.method(CONFIG, ANY)
def other_method(call: Call) -> None:
    call.ignore_others()
    if not _READS.fullmatch(call.name):
        forget(call)


@library.method(CONFIG, REWIRE)
def forget(call: Call) -> None:
    forget_fields(call, "a configuration that may have been changed")
