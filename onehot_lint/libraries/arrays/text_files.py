"""`loadtxt` and `genfromtxt`."""

from __future__ import annotations

from typing import Any

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.arrays import files, stored
from onehot_lint.libraries.arrays.conversion import cast
from onehot_lint.libraries.arrays.creation import TextFile, dtype_given
from onehot_lint.libraries.python.opening import encoding_in, file_in, note_unread
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace

_OPTIONS = {"comments": "#", "delimiter": None, "skiprows": 0, "skip_header": 0, "usecols": None, "encoding": None}


@library.function("numpy.loadtxt", "numpy.genfromtxt")
def text_file(call: Call) -> Value | None:
    if call.partial or call.keywords.keys() & {"unpack", "names", "ndmin"} or len(call.args) > 2:
        return None
    call.ignore_others()
    dtype = dtype_given(call, 1, "float64")
    if saved := files.labels_in_text(call):
        call.ignore(0)
        return replace(saved, dtype=dtype)
    try:
        return _read(call, dtype)
    except UnreadError as error:
        call.ignore(0, *_OPTIONS)
        trail = call.unknown("numbers read from a file").trail
        note_unread(trail, error)
        return TextFile(trail, UNKNOWN_SHAPE, dtype, "numpy", many=True)


def _read(call: Call, dtype: str | None) -> Array:
    file = call.value(0, "fname")
    file_in(call, file)
    if call.keywords.keys() - {*_OPTIONS, "fname", "dtype"} or dtype in (None, "bool"):
        raise UnreadError(stored.UNKNOWN_OPTION)
    options = {name: stored.written_out(call.option(None, name, default)) for name, default in _OPTIONS.items()}
    trail = stored.read_step(call, "read here")
    columns = [_typed(stored.labels_of(call, each, trail), dtype) for each in _columns(call, file, options, dtype)]
    if len(columns) == 1:
        return columns[0]
    made = TextFile(trail, Shape((None, stored.count_of(call, len(columns)))), dtype, "numpy", True)
    stored.keep_columns(made, columns, dtype)
    return made


def _columns(call: Call, file: Value, options: dict[str, Any], dtype: str | None) -> list[Any]:
    from onehot_lint.inputs import tables

    layout = tables.Layout(
        separator=options["delimiter"] or tables.BLANKS,
        header=None,
        skipped=options["skiprows"] or options["skip_header"],
        quote=None,
        comment=options["comments"],
        gaps=frozenset() if dtype == "str" else tables.GAPS,
        as_text=dtype == "str",
    )
    encoding = encoding_in(call.option(None, "encoding", None))
    columns, used = stored.table_in(call, file, encoding, layout).columns, options["usecols"]
    places = range(len(columns)) if used is None else used if isinstance(used, list) else [used]
    if not places or not all(type(at) is int and -len(columns) <= at < len(columns) for at in places):
        raise UnreadError(stored.UNKNOWN_OPTION)
    return [columns[at] for at in places]


def _typed(column: Labels, dtype: str | None) -> Array:
    """What is not a number becomes a gap or a filler."""
    if dtype != "str" and (column.form is Form.TEXT or not (column.complete or "float" in str(dtype))):
        return Labels(**column.common(dtype=dtype), form=Form.COLUMN)
    return cast(column, dtype)
