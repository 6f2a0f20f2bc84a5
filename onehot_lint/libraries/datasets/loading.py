"""Making a data set: from the hub, from files, or from the program's own data."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array, Form, Table
from onehot_lint.facts.shapes import MATRIX, VECTOR
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.batches import class_ids
from onehot_lint.libraries.arrays.tables import known_columns
from onehot_lint.libraries.datasets import hub
from onehot_lint.libraries.datasets.dataset import Dataset, as_written, some_rows, splits_of, stored
from onehot_lint.libraries.datasets.features import class_label, list_of, with_features
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import OTHER_VALUES, Dict, Items, Seq, stream_of, unpacked
from onehot_lint.values.scalars import Const, is_none, text

_OWN = ("datasets.Dataset",)


@library.function("datasets.load_dataset")
def load(call: Call) -> Value | None:
    # The other options say where the files are, and how to parse them.
    call.ignore_others()
    call.parameters("path name data_dir data_files split")
    split = call.option(None, "split", None)
    if read := _from_files(call):
        return splits_of(call, read) if is_none(split) else read.get(text(split))
    if is_none(split):
        return splits_of(call, {}, _loaded(call))
    if (several := unpacked(split)) is not None:
        return Seq("list", call.site, Items([some_rows(call, _loaded(call)) for _ in several]))
    return some_rows(call, _loaded(call)) if split.kinds == ("str",) else None


def _from_files(call: Call) -> dict[Hashable, Value]:
    """The splits, if each is one CSV or JSON Lines file that can be read. pandas types their columns alike."""
    kind, files, split = (
        text(call.value(None, "path")),
        call.value(None, "data_files"),
        call.option(None, "split", None),
    )
    options = {
        name: arg for name, arg in call.keywords.items() if name not in ("path", "data_files", "split", "cache_dir")
    }
    paths = (
        {name: arg.value for name, arg in files.entries.items()}
        if isinstance(files, Dict) and files.complete
        else {"train": files}
    )
    if kind not in ("csv", "json") or call.partial or len(call.args) > 1 or options.keys() - {"sep", "delimiter"}:
        return {}
    options |= {"lines": Arg(Const(True))} if kind == "json" else {}
    found: dict[Hashable, Value] = {}
    for name, path in paths.items():
        frame = call.flow.invoke(library.external(f"pandas.read_{kind}"), call.site, [Arg(path)], options)
        if not isinstance(frame, Table) or not frame.closed:
            return {}
        columns = {key: stored(call, held) for key, held in known_columns(call, frame).items()}
        # Arrow keeps `1.0` a float and a gap a None, where pandas has its own types.
        columns = {
            key: replace(held, dtype=None) if kind == "json" or not getattr(held, "complete", False) else held
            for key, held in columns.items()
        }
        found[name] = Dataset(call.step("", frame), columns, True, flat=frame.flat)
    return found if is_none(split) or text(split) in found else {}


def _loaded(call: Call) -> Dataset:
    path, configuration = text(call.value(None, "path")) or "", call.given(None, "name")
    is_published = not call.partial and not call.has("data_files", "data_dir", "revision")
    found = hub.known(path, configuration and (text(configuration.value) or "?")) if is_published else None
    columns: dict[Hashable, Array] = {}
    features: dict[Hashable, Value] = {}
    for name, size in found.classes.items() if found else ():
        assert found
        count = Const(size, call.site)
        ids = class_ids(call.step(f"the {path} data set"), count, MATRIX if found.listed else VECTOR)
        columns[name] = stored(call, replace(ids, form=Form.ID_LISTS) if name == "labels" and found.listed else ids)
        features[name] = list_of(call, class_label(call, count)) if found.listed else class_label(call, count)
    return _declared(call, Dataset(call.step(""), columns, flat=path == "csv", features=features))


def _declared(call: Call, data: Dataset) -> Dataset:
    call.ignore("info", "split")
    given = call.given(None, "features")
    return with_features(call, data, given.value) if given else data


@library.function("datasets.DatasetDict.load_from_disk")
def load_splits(call: Call) -> Value:
    call.ignore_others()
    return splits_of(call, {}, Dataset(call.step("")))


@library.function("load_from_disk", "from_json", "from_parquet", "from_csv", within=_OWN)
def load_file(call: Call) -> Value | None:
    call.ignore_others()
    is_one = call.first.kinds == ("str",) or call.short_name == "load_from_disk"
    return _declared(call, Dataset(call.step(""), flat=call.short_name == "from_csv")) if is_one else None


@library.function("from_dict", within=_OWN)
def from_dict(call: Call) -> Value:
    given = call.value(0, "mapping")
    if not isinstance(given, Dict):
        return _declared(call, Dataset(call.step("", given)))
    columns = {name: as_written(arg, stored(call, arg.value)) for name, arg in given.entries.items()}
    sites = {name: arg.site for name, arg in given.entries.items() if arg.written}
    return _declared(call, Dataset(call.step(""), columns, given.complete, sites=sites))


@library.function("from_list", within=_OWN)
def from_list(call: Call) -> Value:
    row = call.element(call.value(0, "mapping"))
    if not isinstance(row, Dict):
        return _declared(call, Dataset(call.step("", row)))
    columns = {name: stored(call, stream_of(call.site, arg.value, "list")) for name, arg in row.entries.items()}
    return _declared(call, Dataset(call.step(""), columns, row.complete))


@library.function("from_pandas", within=_OWN)
def from_pandas(call: Call) -> Value:
    call.ignore("preserve_index")
    frame = call.value(0, "df")
    if not isinstance(frame, Table):
        return _declared(call, Dataset(call.step("", frame)))
    columns = {name: stored(call, held) for name, held in known_columns(call, frame).items()}
    return _declared(call, Dataset(call.step("", frame), columns, flat=frame.flat))


@library.function("datasets.DatasetDict")
def gather(call: Call) -> Value | None:
    given = call.flow.invoke(library.external("builtins.dict"), call.site, call.rest(), call.named())
    if not isinstance(given, Dict):
        return None
    return splits_of(call, {name: arg.value for name, arg in given.entries.items()}, given.fields.get(OTHER_VALUES))
