"""What estimators of several libraries share."""

from __future__ import annotations

import re
from collections.abc import Callable

from onehot_lint.facts.arrays import Activation, Array, Labels, Scores
from onehot_lint.facts.events import Family, ScoresMade
from onehot_lint.facts.shapes import VECTOR, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const

ESTIMATOR, MODEL = "sklearn.estimator", "<model>"
FIRST = "<first option>"
"""The field of an option that was given by position."""
HIDDEN = "<hidden options>"
"""The field of an estimator that was given options which are out of view."""
_CLASSIFIER = re.compile(r"Classifier|^LogisticRegression|SVC$|NB$|^Perceptron$|DiscriminantAnalysis$")
_REGRESSOR = re.compile(r"Regress|SVR$|^(?:Ridge|Lasso|ElasticNet|BayesianRidge)")

IsUsual = Callable[[Instance, str, int | None], bool]
"""Whether a classifier's method gives what scikit-learn's own would, when trained on this many classes."""


class Model(Value):
    """Which estimator it is."""

    def __init__(self, name: str, family: Family, is_usual: IsUsual, is_shallow_by_default: bool) -> None:
        self.name, self.family, self.is_usual = name, family, is_usual
        self.is_shallow_by_default = is_shallow_by_default
        self.classifies = bool(_CLASSIFIER.search(name))
        self.regresses_linearly = family == "linear" and not self.classifies


def register_estimators(
    family: Family, *modules: str, is_usual: IsUsual = lambda *_: True, shallow: tuple[str, ...] = ()
) -> None:
    """The classifiers and regressors of these modules follow scikit-learn's interface.

    Those whose names start with one of `shallow` limit the depth of their trees by default.
    """

    @library.family(*modules)
    def estimator(call: Call) -> Value | None:
        name = call.short_name
        if not _CLASSIFIER.search(name) and not _REGRESSOR.search(name):
            return None
        made = Instance(call.site, (ESTIMATOR,), {MODEL: Model(name, family, is_usual, name.startswith(shallow))})
        if call.args:
            made.fields[FIRST] = call.args[0].value
        set_options(call, made)
        return made


def set_options(call: Call, estimator: Instance) -> None:
    """Options are fields, as in scikit-learn. The few that bear on a fact are looked at where they do."""
    call.ignore_others()
    for name, arg in call.keywords.items():
        call.write(estimator, name, arg.value)
    if call.partial:
        call.write(estimator, HIDDEN, Const(True))


def scores(call: Call, array: Array, width: Value | None, kind: Activation, labels: Labels | None = None) -> Scores:
    """A column for each class or, with no width, the chance of the positive class alone."""
    fields = array.common(shape=Shape((None, width)) if width else VECTOR, dtype="float64")
    made = Scores(**fields, activation=kind, class_axis=-1 if width else None, trained_on=labels, model=call.instance)
    call.emit(ScoresMade(call.site, made))
    return made
