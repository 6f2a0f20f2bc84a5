"""Namespaces, dataclasses and named tuples."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.python.settings import DottedDict, rebuilt
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Dict, unpacked
from onehot_lint.values.objects import Class, Instance
from onehot_lint.values.scalars import text
from onehot_lint.values.trail import Scope


@library.function("argparse.Namespace", "types.SimpleNamespace", "easydict.EasyDict")
def namespace(call: Call) -> Value | None:
    call.ignore_others()
    if call.short_name == "EasyDict" and isinstance(call.first, Dict) and call.args and not call.keywords:
        return rebuilt(call.first, DottedDict)
    entries = call.first.entries if call.args and isinstance(call.first, Dict) else {}
    made = Instance(call.site, ())
    made.fields.update({key: arg.value for key, arg in (*entries.items(), *call.keywords.items())})
    return made


@library.function("dataclasses.field")
def field(call: Call) -> Value | None:
    factory = call.arg(None, "default_factory")
    call.ignore("init", "repr", "hash", "compare", "metadata", "kw_only")
    return call.invoke(factory.value) if factory else call.value(None, "default")


@library.function("dataclasses.replace")
def replaced(call: Call) -> Value | None:
    if not isinstance(original := call.first, Instance) or call.partial:
        return None
    call.ignore_others()
    made = Instance(call.site, original.kinds, cls=original.cls)
    made.fields.update(original.fields)
    made.fields.update({key: arg.value for key, arg in call.keywords.items()}.items())
    return made


@library.function("collections.namedtuple")
def named_tuple(call: Call) -> Value | None:
    listed = call.value(1, "field_names")
    names = [text(each) for each in unpacked(listed) or [listed]]
    if None in names or "defaults" in call.keywords:
        return None
    made = Class(text(call.first) or "", call.site, Scope(None), [])
    made.record_fields = " ".join(filter(None, names)).replace(",", " ").split()
    return made
