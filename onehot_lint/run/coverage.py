"""What a whole run could and could not check."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from onehot_lint.libraries import folders
from onehot_lint.run.files import Files
from onehot_lint.run.index import Index
from onehot_lint.run.results import TrainingCall
from onehot_lint.run.topics import mentions
from onehot_lint.source import outline
from onehot_lint.source.document import Document, UnreadableError

UNMODELLED = frozenset(
    {
        *("paddle", "mxnet", "mindspore", "oneflow", "megengine", "jittor", "tinygrad", "mlx", "chainer", "cntk"),
        *("caffe", "caffe2", "theano", "lasagne", "dynet", "tflearn", "tensorlayer", "sonnet", "trax"),
        *("haiku", "objax"),
        *("fastai", "skorch", "catalyst", "composer", "mmengine", "autokeras", "ktrain", "simpletransformers"),
        *("h2o", "autogluon", "pycaret", "cuml"),
    }
)
"""Packages that train models, and of which `libraries/` knows nothing."""
_OF_LABELS = ("one-hot encoder", "decoder", "loss", "optax loss", "compile", "label metric")


def is_fully_checked(views: Sequence[TrainingCall]) -> bool:
    """`views` are one call as each entry sees it. A helper may fit classes for one caller and numbers for another."""
    return any(view.checked for view in views) and all(view.checked or view.regression for view in views)


def unmodelled_libraries(index: Index, paths: Iterable[str]) -> tuple[str, ...]:
    found = {
        package
        for path in paths
        for module in index.surveys.of(path).imports
        if (package := module.partition(".")[0]) in UNMODELLED
        and package not in folders.packages()
        and not index.resolver.chain(path, package)
    }
    return tuple(sorted(found))


def worth_naming(files: Files, keys: Iterable[str]) -> set[str]:
    """Of the functions that a bound left out. Beside an import of TorchMetrics any method could matter; few do."""
    places = (key.rpartition("::") for key in keys)
    return {name for path, _, name in places if "." not in name or _handles_labels(files, path, name)}


def _handles_labels(files: Files, path: str, method: str) -> bool:
    try:
        code = outline.plain(Document(path, files.read(path)).code)
    except UnreadableError:
        return False
    owner, name, *_ = method.split(".")
    texts = (text for member, text in outline.members(outline.definitions(code).get(owner, "")) if member == name)
    return any(".fit(" in text or mentions(text, *_OF_LABELS) for text in texts)
