"""scikit-learn."""

from onehot_lint.libraries.folders import Folder, Rows

_ENCODERS = ("LabelEncoder", "OrdinalEncoder", "OneHotEncoder", "TargetEncoder", "inarize")

FOLDER = Folder(
    # The other two have confusion matrices of their own.
    packages=("sklearn", "tensorflow", "pandas"),
    words={
        "estimator": ("sklearn",),
        "encoded labels": _ENCODERS,
        "decodable": ("sklearn", *_ENCODERS),
        "distance model": ("linear_model", "svm", "neighbors"),
        "label metric": (Rows("METRICS"),),
        "classifier": ("Classifier", "LogisticRegression", "SVC", "NB(", "Perceptron", "DiscriminantAnalysis"),
        "averaged metric": ("f1_score", "fbeta_score", "precision_score", "recall_score", "jaccard_score"),
        "scores": ("predict_proba",),
        "checked option": ("class_weight", "target_names", "scoring"),
        "linear model": ("linear_model", "decision_function"),
        "linear scores": (
            "decision_function",
            "LinearRegression",
            "Regressor",
            "Ridge",
            "Lasso",
            "ElasticNet",
            "ARDRegression",
        ),
    },
    signs=(
        ("classifier", "estimator"),
        ("averaged metric", "estimator"),
        ("estimator", "encoded labels"),
        ("estimator", "checked option"),
        ("distance model", "recoding"),
        ("label metric", "estimator", "scores"),
        ("label metric", "linear model", "linear scores"),
    ),
)
