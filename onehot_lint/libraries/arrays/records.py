"""Samples and batches that are dicts, of which only some keys are known."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.support import native, passed, python_type
from onehot_lint.values.base import Arg
from onehot_lint.values.containers import OTHER_KEYS, OTHER_VALUES, Dict, OtherKey

ROW = "row of a data set"
"""A record whose sites say where its whole columns were written."""


def record(call: Call, entries: dict[Hashable, Arg], closed: bool, why: str = "", kind: str = "dict") -> Dict:
    made = Dict(call.site, entries)
    made.kinds = tuple(dict.fromkeys((kind, "dict")))  # type: ignore[assignment]
    if not closed:
        made.fields[OTHER_KEYS] = OtherKey(call.site)
        made.fields[OTHER_VALUES] = call.unknown(why or "a column whose contents are not known")
    return made


def hides_no_labels(mapping: Dict) -> bool:
    """Whether every key that could replace a known field is in view."""
    return OTHER_VALUES not in mapping.fields or isinstance(mapping.fields.get(OTHER_KEYS), OtherKey)


def as_tensor(call: Call, array: Array) -> Array:
    """As PyTorch holds numbers that have been Python's."""
    return passed(call, array, backend="torch", dtype=native(python_type(array), "torch"))
