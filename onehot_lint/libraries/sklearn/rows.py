"""scikit-learn's metrics, and the estimators whose answer to one-hot targets is known."""

from __future__ import annotations

from dataclasses import replace

from onehot_lint.facts.measures import Clash, Harm, Row

_OF_CLASSES = dict.fromkeys((Clash.SCORES_FOR_CLASSES, Clash.ROWS_BESIDE_CLASSES), Harm.RAISES)
_OF_CLASSES[Clash.TEXT_BESIDE_NUMBERS] = Harm.FAILS
_OF_SINGLE_CLASSES = {**_OF_CLASSES, Clash.ROWS_FOR_CLASSES: Harm.RAISES}
_ONE_WAY = {Clash.PREDICTIONS_FOR_TRUTH: Harm.MISLEADS}
_OF_SCORES = {**_ONE_WAY, Clash.SCORES_FOR_TRUTH: Harm.RAISES}
_OF_ONE_SCORE = {**_OF_SCORES, Clash.COLUMNS_FOR_ONE_SCORE: Harm.RAISES}
_OF_THE_POSITIVE = {Clash.NO_POSITIVE_NAME: Harm.RAISES}


def _rows(names: str, harm: dict[Clash, Harm]) -> list[Row]:
    return [Row(name, harm=harm) for name in names.split()]


def _averaged(name: str, harm: dict[Clash, Harm]) -> list[Row]:
    """With any `average` but "binary", which is the default, it takes any number of classes."""
    of_two = dict.fromkeys((Clash.MORE_THAN_TWO, Clash.ROWS_FOR_TWO_CLASSES), Harm.RAISES)
    of_two[Clash.PREDICTS_MORE_THAN_TWO] = Harm.MISLEADS
    of_any = Row(name, target="index", harm=harm, family=name, sets={"average": "macro"})
    codes = dict.fromkeys(of_two, "OH212")
    return [
        of_any,
        replace(
            of_any, target="binary", harm=harm | of_two | _OF_THE_POSITIVE, sets={"average": "binary"}, codes=codes
        ),
    ]


_ONE_WAY_AVERAGED = ("fbeta_score", "precision_score", "recall_score")
METRICS = (
    *(row for name in ("f1_score", "jaccard_score") for row in _averaged(name, _OF_CLASSES)),
    *(row for name in _ONE_WAY_AVERAGED for row in _averaged(name, _OF_CLASSES | _ONE_WAY)),
    *_rows("accuracy_score multilabel_confusion_matrix", _OF_CLASSES),
    Row("precision_recall_fscore_support", harm=_OF_CLASSES | _ONE_WAY),
    Row(
        "classification_report",
        harm=_OF_CLASSES | _ONE_WAY | {Clash.OTHER_NAME_COUNT: Harm.FAILS},
        per_class=("target_names",),
        classes_option="labels",
    ),
    *_rows("hamming_loss zero_one_loss", _OF_CLASSES),
    Row("confusion_matrix", harm=_OF_SINGLE_CLASSES, aliases=("ConfusionMatrixDisplay.from_predictions",)),
    *_rows("balanced_accuracy_score", _OF_SINGLE_CLASSES | _ONE_WAY),
    *_rows("cohen_kappa_score matthews_corrcoef", _OF_SINGLE_CLASSES),
    Row("roc_auc_score", harm=_OF_ONE_SCORE | {Clash.LOGITS_FOR_METRIC: Harm.RAISES}, keywords=("multi_class",)),
    *_rows("roc_curve precision_recall_curve", _OF_ONE_SCORE | _OF_THE_POSITIVE),
    Row("average_precision_score", harm=_OF_SCORES),
    Row("top_k_accuracy_score", harm={Clash.SCORES_FOR_TRUTH: Harm.RAISES}),
    *_rows("log_loss brier_score_loss", {Clash.SCORES_FOR_TRUTH: Harm.RAISES, Clash.LOGITS_FOR_METRIC: Harm.FAILS}),
)

_REFUSE_ROWS = """
    LogisticRegression LogisticRegressionCV SGDClassifier PassiveAggressiveClassifier Perceptron SVC LinearSVC NuSVC
    GaussianNB BernoulliNB CategoricalNB ComplementNB MultinomialNB LinearDiscriminantAnalysis
    QuadraticDiscriminantAnalysis AdaBoostClassifier BaggingClassifier GradientBoostingClassifier VotingClassifier
    HistGradientBoostingClassifier CalibratedClassifierCV OneVsOneClassifier OutputCodeClassifier
    StratifiedKFold RepeatedStratifiedKFold StratifiedGroupKFold compute_class_weight
"""
_LEARN_EACH_COLUMN = """
    RandomForestClassifier ExtraTreesClassifier KNeighborsClassifier RadiusNeighborsClassifier MLPClassifier
    RidgeClassifier RidgeClassifierCV
"""


def _estimators(names: str, on_rows: Harm) -> list[Row]:
    harm = {Clash.FITTED_ON_ROWS: on_rows, Clash.FITTED_WITH_OTHER_KEYS: Harm.RAISES}
    return [Row(name, harm=harm, per_class=("class_weight",)) for name in names.split()]


ESTIMATORS = (
    *_estimators(_REFUSE_ROWS, Harm.RAISES),
    *_estimators(_LEARN_EACH_COLUMN, Harm.MISLEADS),
    Row("DecisionTreeClassifier", harm={Clash.FITTED_WITH_OTHER_KEYS: Harm.RAISES}, per_class=("class_weight",)),
)
