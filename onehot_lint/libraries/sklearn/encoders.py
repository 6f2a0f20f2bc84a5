"""Encoders of labels and categories."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.events import CategoryEncoded
from onehot_lint.facts.shapes import MATRIX, ONE, VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.codings import begin, codes_of, columns_of, record
from onehot_lint.libraries.arrays.conversion import as_array, as_labels, cast_to
from onehot_lint.libraries.arrays.reductions import class_count
from onehot_lint.libraries.arrays.support import passed, plain
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Seq
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, integer, is_none, present, text
from onehot_lint.values.trail import Recipe

ENCODER = "sklearn.encoder"
_PREPROCESSING = ("sklearn.preprocessing",)
_CODES = ("LabelEncoder", "OrdinalEncoder")
_COLUMNS = ("OneHotEncoder", "LabelBinarizer", "MultiLabelBinarizer")
_FIT, _SETTINGS = "<fit>", "<settings>"
_PLAIN_OPTIONS = frozenset(
    {"categories", "classes", "sparse_output", "sparse", "dtype", "handle_unknown", "feature_name_combiner"}
)


class Settings(Value):
    """An encoder's options, from the call that made it and from later changes."""

    def __init__(self, name: str, options: dict[str, Arg], complete: bool) -> None:
        self.name, self.options, self.complete = name, options, complete

    def given(self, *names: str) -> Arg | None:
        return next((arg for name in names if (arg := self.options.get(name)) and not is_none(arg.value)), None)

    def merge(self, other: Value) -> Value | None:
        return Settings(self.name, {}, False) if isinstance(other, Settings) else None

    def signature(self) -> Hashable:
        return self.name, self.complete, tuple(self.options)

    @property
    def categories(self) -> Value | None:
        given = self.given("categories", "classes")
        return present(given.value) if given and text(given.value) != "auto" else None

    @property
    def is_plain(self) -> bool:
        """Each category gets a code or a column of its own, and no other number is written."""
        return self.complete and self.given(*(self.options.keys() - _PLAIN_OPTIONS)) is None

    @property
    def is_array(self) -> bool:
        """It gives a NumPy array, and neither a sparse matrix nor a frame."""
        sparse = self.given("sparse_output", "sparse")
        is_dense = flag(sparse.value) is False if sparse else self.name != "OneHotEncoder"
        return self.complete and is_dense and self.given("transform") is None

    @property
    def is_sparse(self) -> bool:
        sparse = self.given("sparse_output", "sparse")
        return self.complete and (flag(sparse.value) is True if sparse else self.name == "OneHotEncoder")


class Fit(Value):
    """What an encoder has learnt."""

    def __init__(self, event: CategoryEncoded, count: Value) -> None:
        self.event, self.count = event, count

    def signature(self) -> int:
        return self.event.site.place


@library.function(*_CODES, *_COLUMNS, within=_PREPROCESSING)
def encoder(call: Call) -> Instance:
    call.ignore_others()
    settings = Settings(call.short_name, call.named(), not call.partial and not call.args)
    return Instance(call.site, (ENCODER,), {_SETTINGS: settings})


@library.method(ENCODER, "set_params", "set_output")
def set_params(call: Call) -> Value:
    call.allow_hidden()
    _change(call, call.named(), not call.partial)
    return call.first


@library.method(ENCODER, "__setattr__")
def set_attribute(call: Call) -> Value:
    name = text(call.value(1))
    if name is None or name.endswith("_"):
        call.write(call.instance, _FIT, call.unknown("categories that are assigned to the encoder"))
    if name is None or not name.endswith("_"):
        _change(call, {name: call.args[2]} if name else {}, name is not None)
    return Const(None)


def _change(call: Call, options: dict[str, Arg], complete: bool) -> None:
    old = _settings(call)
    call.write(call.instance, _SETTINGS, Settings(old.name, old.options | options, old.complete and complete))


def _settings(call: Call) -> Settings:
    settings = call.instance.fields[_SETTINGS]
    assert isinstance(settings, Settings)
    return settings


def _begin(call: Call, source: Arg) -> CategoryEncoded:
    settings = _settings(call)
    name = settings.name
    event = begin(call, name, source, "codes" if name in _CODES else "columns")
    event.instance, event.receiver, event.method = call.instance, call.args[0].site, call.name
    event.fitted = None if settings.categories or not settings.complete else event
    event.ordered |= name == "OrdinalEncoder" and settings.categories is not None
    event.drops_first = settings.given("drop")
    return event


def _fit(call: Call, event: CategoryEncoded) -> Fit:
    fixed, labels = _settings(call).categories, as_labels(call, event.given)
    if isinstance(fixed, Seq) and event.encoder.endswith("Encoder"):
        fixed = call.element(fixed)
    count = call.invoke(library.external("builtins.len"), fixed) if fixed else class_count(call, labels)
    if not _settings(call).complete:
        count = call.unknown("options that are out of view")
    if event.encoder == "MultiLabelBinarizer" and not fixed:
        count = call.unknown("a count of the labels in the data")
    if not isinstance(count, Const) and event.encoder.endswith(("LabelEncoder", "Binarizer")):
        count.trail.recipe = Recipe("len({}.classes_)", call.instance)
    fit = Fit(event, count)
    call.write(call.instance, _FIT, fit)
    call.flow.heap.write(call.instance, "classes_", None)
    return fit


@library.method(ENCODER, "fit")
def fit(call: Call) -> Value:
    call.ignore_others()
    source = call.arg(1, "X", "y") or Arg(call.unknown())
    _fit(call, _begin(call, source))
    source.value.trail.use(call.site, "unique")
    return call.first


@library.method(ENCODER, "fit_transform", "transform")
def transform(call: Call) -> Value | None:
    call.ignore_others()
    source = call.arg(1, "X", "y")
    if source is None:
        return None
    event = _begin(call, source)
    learnt = _fit(call, event) if call.name == "fit_transform" else call.read(call.instance, _FIT)
    count = learnt.count if isinstance(learnt, Fit) else call.unknown()
    event.fitted = learnt.event.fitted if isinstance(learnt, Fit) else None
    encoded, dtype = _encoded(call, event, count), _settings(call).given("dtype")
    return record(call, event, cast_to(encoded, dtype.value) if dtype else encoded)


def _encoded(call: Call, event: CategoryEncoded, count: Value) -> Array:
    name, settings = event.encoder, _settings(call)
    # A sparse matrix is not a NumPy array, and fixes must not treat it as one.
    given = replace(event.given, backend="numpy" if settings.is_array else None)
    if name == "LabelEncoder":
        learns = call.name == "fit_transform"
        codes = replace(codes_of(call, given, count, learns), shape=VECTOR, many=given.many or learns)
        return replace(codes, exact=learns or not _has_fewer_classes(given, count))
    if name == "OrdinalEncoder" and settings.is_plain and given.shape.is_column:
        return replace(codes_of(call, given, count, False), dtype="float64", shape=Shape((None, ONE)))
    if name == "MultiLabelBinarizer":
        return replace(columns_of(call, given, count, "int64"), form=Form.MULTI_HOT, exact=False)
    if name == "LabelBinarizer" and settings.is_plain:
        return _binarized(call, given, count)
    if name == "OneHotEncoder" and settings.is_plain and given.shape.is_column:
        rows = columns_of(call, given, count, "float64")
        return replace(rows, many=given.many or event.fitted is event, sparse=settings.is_sparse)
    return plain(call, given, shape=MATRIX)


def _has_fewer_classes(given: Array, count: Value) -> bool:
    """Than the data that the encoder was fitted on, or else some were dropped by value."""
    own, fitted = integer(getattr(given, "classes", None)), integer(count)
    return isinstance(given, Labels) and own is not None and fitted is not None and (own < fitted or not given.exact)


def _binarized(call: Call, given: Array, count: Value) -> Array:
    if isinstance(given, Labels) and given.is_rows:
        return passed(call, given)
    rows = columns_of(call, given, count, "int64")
    if integer(count) == 2:
        return replace(rows, form=Form.INDEX, shape=Shape((None, ONE)))
    # Two classes give one column, so an unknown count leaves the form unknown.
    return rows if integer(count) else Labels(**rows.common(shape=MATRIX), classes=count)


@library.function("label_binarize", within=_PREPROCESSING)
def label_binarize(call: Call) -> Value | None:
    count, given = call.invoke(library.external("builtins.len"), call.value(1, "classes")), as_array(call, call.first)
    return replace(columns_of(call, given, count, "int64"), backend="numpy") if (integer(count) or 0) > 2 else None


@library.attribute(ENCODER, "classes_")
def classes(call: Call) -> Value | None:
    learnt = call.read(call.instance, _FIT)
    if not isinstance(learnt, Fit):
        return None
    seen = as_labels(call, learnt.event.given)
    listed = seen if seen.form in (Form.TEXT, Form.INDEX) and seen.shape.is_column else Labels()
    return replace(listed, trail=call.step("", seen), shape=Shape((learnt.count,)), backend="numpy", many=False)


@library.method(ENCODER, "inverse_transform")
def inverse(call: Call) -> Value:
    given = as_array(call, call.value(1, "y", "X", "Y", "yt"))
    call.ignore_others()
    return Array(call.step("decoded here", given), many=given.many, order=given.order)
