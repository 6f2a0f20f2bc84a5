"""`map` and `filter`, which run the program's functions on rows or batches."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import ONE_ROW, Array, Form, Labels
from onehot_lint.flow import escapes
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.records import hides_no_labels
from onehot_lint.libraries.datasets.dataset import (
    Dataset,
    as_written,
    changed,
    names_in,
    on_each_split,
    rows,
    some_rows,
    stored,
)
from onehot_lint.libraries.datasets.features import FILTERED, with_features
from onehot_lint.source import syntax
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict, stream_of
from onehot_lint.values.objects import Function, Partial
from onehot_lint.values.scalars import Scalar, flag, is_none, present, text
from onehot_lint.values.trail import OUT_OF_VIEW

_SCHEDULING = (
    *("batch_size", "drop_last_batch", "keep_in_memory", "load_from_cache_file", "cache_file_name", "cache_file_names"),
    *("writer_batch_size", "num_proc", "new_fingerprint", "desc", "disable_nullable", "suffix_template"),
)


def _run(call: Call, data: Dataset, batched: bool) -> tuple[Value, Value]:
    """What the function is given, and what it returns."""
    call.ignore(*_SCHEDULING)
    given, extra = rows(call, data, batched), call.given(None, "fn_kwargs")
    args = [Arg(given)]
    if only := call.given(None, "input_columns"):
        names = [only.value] if text(only.value) else list(call.items(only.value).parts())
        args = [Arg(call.flow.item(given, name, call.site)) for name in names]
    if flag(call.option(None, "with_indices", False)):
        index = Scalar(int, 0, trail=call.step(""))
        args.append(Arg(stream_of(call.site, index, "list") if batched else index))
    keywords = extra.value.entries if extra and isinstance(extra.value, Dict) else {}
    partial = extra is not None and not (isinstance(extra.value, Dict) and extra.value.complete)
    with call.flow.repeatedly():
        named = {str(key): arg for key, arg in keywords.items()}
        return given, present(call.flow.invoke(call.value(1, "function"), call.site, args, named, partial))


@on_each_split("map")
def map_(call: Call, data: Dataset) -> Value | None:
    batched, removed = flag(call.option(None, "batched", False)), names_in(call.option(None, "remove_columns", None))
    if batched is None:
        return None
    given, result = _run(call, data, batched)
    declared = call.given(None, "features")
    if is_none(result):
        return changed(call, data) if removed == set() and not declared else None
    if not all(isinstance(each, Dict) and hides_no_labels(each) for each in (given, result)):
        escapes.use(result, call.site, OUT_OF_VIEW)
        return Dataset(call.step("", data), format=data.format, transform=data.transform)
    assert isinstance(given, Dict) and isinstance(result, Dict)
    # The columns are removed from the very dict that the function got, so also from a result that is that dict.
    gone = set(data.columns) if removed is None else removed
    entries = {name: arg for name, arg in given.entries.items() if name not in gone}
    entries |= {} if result is given else result.entries
    columns = {name: _column(call, data, name, arg.value, batched) for name, arg in entries.items()}
    kept = {name for name, held in columns.items() if held is data.columns.get(name)}
    sites = {name: site for name, site in data.sites.items() if name in kept}
    for name, arg in entries.items():
        is_text = getattr(columns[name], "form", None) is Form.TEXT
        if arg.written and name not in kept and (batched if is_text else _is_new(call, data, name)):
            columns[name], sites[name] = as_written(arg, columns[name]), arg.site
            columns[name].trail.note = "" if batched else ONE_ROW
    made = changed(
        call,
        data,
        columns=columns,
        closed=removed is not None and given.complete and result.complete and result.certain,
        flat=False,
        features={name: each for name, each in data.features.items() if name in kept},
        sites=sites,
    )
    return with_features(call, made, declared.value) if declared else made


def _column(call: Call, data: Dataset, name: Hashable, value: Value, batched: bool) -> Array:
    old = data.columns.get(name)
    if old is not None and _is_untouched(call, value, old):
        return old
    new = stored(call, value if batched else stream_of(call.site, value, "list"))
    return new if _is_new(call, data, name) else _in_old_type(call, new, old, name in data.features)


def _is_untouched(call: Call, value: Value, old: Array) -> bool:
    """It only went into the dict that this call made."""
    step = value.trail
    while step is not old.trail and step.passes and step.site is call.site:
        step = step.parents[0]
    return step is old.trail


def _is_new(call: Call, data: Dataset, name: Hashable) -> bool:
    """A column that the function names only once is written and not read, so it is none of the unseen ones."""
    function = call.value(1, "function")
    function = function.function if isinstance(function, Partial) else function
    code = syntax.code(function.node).replace("'", '"') if isinstance(function, Function) else ""
    return name not in data.columns and (data.closed or code.count(f'"{name}"') == 1)


def _in_old_type(call: Call, new: Array, old: Array | None, is_declared: bool) -> Array:
    """A column keeps its type for as long as the new values can be cast to it: 1.0 stays an integer."""
    if old is not None and (old.dtype == new.dtype or (old.rank and new.rank and old.rank != new.rank)):
        return new
    form = new.form if isinstance(new, Labels) else None
    if form is Form.TEXT:
        return Array(call.step("", new)) if is_declared or old is None else new
    if form is Form.FRACTIONAL or (old is not None and old.dtype == "str"):
        return new
    keeps = old is not None and (old.floating or (old.dtype == "int64" and form not in (None, Form.COLUMN)))
    return replace(new, dtype=old.dtype if old and keeps and new.dtype != "bool" else None)


@on_each_split("filter")
def filter_(call: Call, data: Dataset) -> Value | None:
    batched = flag(call.option(None, "batched", False))
    if batched is None:
        return None
    given, result = _run(call, data, batched)
    escapes.test(result, call.site)
    entries = given.entries if isinstance(given, Dict) else {}
    is_known = any(name in entries and not entries[name].value.trail.readers() for name in data.columns)
    # A test on one column of labels may drop classes of another, so only a test on none of them keeps the ranges.
    tested = (as_array(call, arg.value) for arg in entries.values() if arg.value.trail.readers())
    by_value = not is_known or any(isinstance(each, Labels) for each in tested)
    made = some_rows(call, data, lambda _: by_value)
    made = (
        replace(made, columns={name: _noted(call, held) for name, held in made.columns.items()}) if by_value else made
    )
    made.trail.note = FILTERED
    return made


def _noted(call: Call, held: Array) -> Array:
    made = replace(held, trail=call.passing(held))
    made.trail.note = FILTERED
    return made
