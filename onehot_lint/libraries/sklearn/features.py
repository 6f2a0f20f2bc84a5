"""Transformers that stand between the features and a model without encoding any category."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.events import Transformed
from onehot_lint.facts.shapes import MATRIX
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.id_arithmetic import fractions
from onehot_lint.libraries.arrays.memory import overwrite
from onehot_lint.libraries.arrays.objects import itself
from onehot_lint.libraries.arrays.support import plain
from onehot_lint.libraries.arrays.tables import doubted
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value, replace
from onehot_lint.values.containers import unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, integer

TRANSFORMER, IMPUTER, MIXER = "sklearn.transformer", "sklearn.imputer", "sklearn.mixer"
_WRAPPED = "<output container>"
_SCALER = "sklearn.scaler"
_OF_EACH_COLUMN = ("StandardScaler", "MinMaxScaler")
"""With their usual options, they leave no three classes whole."""
_PREPROCESSING = ("sklearn.preprocessing",)


@library.function("StandardScaler", "MinMaxScaler", "RobustScaler", "MaxAbsScaler", "Normalizer", within=_PREPROCESSING)
@library.function("QuantileTransformer", "PowerTransformer", within=_PREPROCESSING)
def scaler(call: Call) -> Value:
    call.ignore_others()
    span = [integer(end) for end in unpacked(call.value(0, "feature_range")) or ()]
    has_options = bool(call.args) or call.partial or call.has("feature_range", "with_std")
    is_fractional = call.short_name in _OF_EACH_COLUMN and (not has_options or span == [0, 1])
    kinds = (_SCALER, TRANSFORMER) if is_fractional else (TRANSFORMER,)
    return Instance(call.site, kinds, {"copy": call.option(None, "copy", True)})


@library.function("SimpleImputer", "KNNImputer", "IterativeImputer", within=("sklearn.impute",))
def imputer(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (IMPUTER, TRANSFORMER))


@library.family("sklearn.decomposition", "sklearn.feature_selection", "sklearn.kernel_approximation")
@library.function("PolynomialFeatures", "SplineTransformer", "TargetEncoder", within=_PREPROCESSING)
def mixer(call: Call) -> Value | None:
    """It drops or combines columns."""
    call.ignore_others()
    return Instance(call.site, (MIXER, TRANSFORMER)) if call.short_name[0].isupper() else None


@library.method(TRANSFORMER, "fit", "fit_transform", "transform")
def transform(call: Call) -> Value:
    call.ignore_others()
    owner, features, given = call.instance, call.arg(1, "X"), as_array(call, call.value(1, "X"))
    made = plain(
        call,
        given,
        shape=given.shape if given.rank == 2 else MATRIX,
        backend=None if _WRAPPED in owner.fields else "numpy",
    )
    if isinstance(given, Labels) and given.shape.is_column and not given.codings and owner.kinds[0] == _SCALER:
        made = fractions(call, replace(given, shape=made.shape, backend=made.backend, dtype="float64")) or made
    if MIXER in owner.kinds:
        dummies = frozenset(coding for coding in given.codings if coding.output == "columns")
        made = Array(**made.common(shape=MATRIX, backend=None, codings=dummies | doubted(given.codings)))
    if given.codings:
        method = "fit" if call.name.startswith("fit") else call.name
        call.emit(Transformed(call.site, method, "a transformer", "other", owner, features, given, result=made))
    if call.name != "fit" and isinstance(given, Labels) and flag(owner.fields.get("copy", Const(True))) is not True:
        overwrite(call, given, "scaled in place")
    return owner if call.name == "fit" else made


@library.function("scale", "minmax_scale", "normalize", "robust_scale", within=_PREPROCESSING)
def rescaled(call: Call) -> Value:
    call.ignore_others()
    return plain(call, as_array(call, call.value(0, "X")), backend="numpy")


@library.method(TRANSFORMER, "set_output")
def set_output(call: Call) -> Value:
    call.write(call.instance, _WRAPPED, call.value(None, "transform"))
    return call.first


# No option makes it an encoder.
library.method(TRANSFORMER, "__setattr__", "set_params")(itself)
