"""An array that is not on the disk yet is what the script beside this one saves under its name."""

from __future__ import annotations

import os

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow import scripts
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.stored import count_of, read_step
from onehot_lint.libraries.python.opening import key_of
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict
from onehot_lint.values.scalars import integer, text


def saved_elsewhere(call: Call, path: Value) -> Value | None:
    flow, key = call.flow, key_of(path)
    if flow.rehearsing or text(path) is None:
        return None
    script = flow.project.access.saver_of(os.path.basename(str(key)))
    if script is None:
        return None
    if ("saved by", script) not in flow.disk.fields:
        files = Dict(call.site)
        files.fields.update(scripts.files_written_by(flow, script))
        flow.heap.write(flow.disk, ("saved by", script), files)
    written = flow.disk.fields["saved by", script]
    saved = written.fields.get((key, "")) if isinstance(written, Dict) else None
    if isinstance(saved, Dict) and saved.complete:
        arrays = {name: _as_loaded(call, arg.value) or call.unknown() for name, arg in saved.entries.items()}
        return Dict(call.site, {name: Arg(array) for name, array in arrays.items()})
    return _as_loaded(call, saved)


def _as_loaded(call: Call, saved: Value | None) -> Array | None:
    """Its facts without its trail. No fix reaches back into the other script, which may not be run again."""
    if not isinstance(saved, Array):
        return None

    def count(size: Value | None) -> Value | None:
        return count_of(call, number) if (number := integer(size)) else None

    shape = Shape(tuple(map(count, saved.shape.dims)), saved.shape.open).with_rows(None)
    made = Array(read_step(call, "saved by another script"), shape, saved.dtype, "numpy", saved.many)
    if not isinstance(saved, Labels) or saved.form in (None, Form.TEXT):
        return made
    kept = {name: getattr(saved, name) for name in ("form", "low", "high", "exact", "mixed", "independent", "levels")}
    return replace(Labels(**made.common()), **kept, classes=count(saved.classes))
