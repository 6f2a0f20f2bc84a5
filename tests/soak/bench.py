"""Run, lint and fix a program in this process."""

import contextlib
import gc
import io
import logging
import os
import sys
import tempfile
import traceback
import warnings
from pathlib import Path
from unittest import mock

from onehot_lint import Options, fix_paths, lint_paths
from tests.soak.judge import LinterCrash, Result
from tests.soak.layout import HELPERS, SCRIPT, entry_point

RESULT_NAMES = ("loss", "test loss", "metric", "accuracy", "predicted", "names")
# The shapes of one image and one label in the data sets that Keras would download.
DOWNLOADS = {"mnist": ((28, 28), ()), "fashion_mnist": ((28, 28), ()), "cifar10": ((32, 32, 3), (1,))}


def start_frameworks(backend):
    """Import the frameworks, once for each process. Keras cannot change its backend afterwards."""
    os.environ.update(KERAS_BACKEND=backend, TF_CPP_MIN_LOG_LEVEL="3", CUDA_VISIBLE_DEVICES="")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TF_ENABLE_ONEDNN_OPTS="0")
    # Compiling a small program well takes longer than running it.
    os.environ.update(HF_DATASETS_DISABLE_PROGRESS_BARS="1", JAX_DISABLE_MOST_OPTIMIZATIONS="1")
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    import keras
    import tensorflow
    import torch  # noqa: F401

    tensorflow.get_logger().setLevel("ERROR")
    tensorflow.config.run_functions_eagerly(True)
    for name, shapes in DOWNLOADS.items():
        for datasets in (keras.datasets, tensorflow.keras.datasets):
            getattr(datasets, name).load_data = lambda shapes=shapes: stand_in(*shapes)
    # Otherwise each full collection walks the frameworks' own objects, which takes longer than a program.
    gc.freeze()


def stand_in(image_shape, label_shape):
    """Make a small data set with the types, shapes and ten classes of one that would be downloaded."""
    import numpy

    generator = numpy.random.default_rng(0)
    labels = numpy.arange(120, dtype="uint8") % 10
    images = generator.integers(256, size=(10, *image_shape), dtype="uint8")[labels]
    labels = labels.reshape(-1, *label_shape)
    return (images, labels), (images.copy(), labels.copy())


class Bench:
    """Does the work for one program, in any of its versions. No version is run twice."""

    def __init__(self, program):
        self.program = program
        self.options = Options(isolated=True, extend_select=program.opted_in)
        self.results = {}

    def run(self, files):
        key = tuple(files.items())
        if key not in self.results:
            self.results[key] = [run_once(files, arguments) for arguments in self.program.command_lines]
        return self.results[key]

    def lint(self, files):
        return self.report(lint_paths, files).findings

    def fix(self, files, unsafe):
        """Return the fixed files, and the findings that are left."""
        report = self.report(fix_paths, files, unsafe=unsafe, write=False)
        return files | {Path(change.path).name: change.after.decode() for change in report.changes}, report.findings

    def report(self, function, files, **keywords):
        with project(files):
            try:
                report = function(["."], self.options, **keywords)
            except Exception as error:
                raise LinterCrash(traceback.format_exc()) from error
        if report.failures:
            raise LinterCrash(report.failures[0].message)
        return report


@contextlib.contextmanager
def project(files):
    """Work in a new repository that holds the files."""
    previous = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".git").mkdir()
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        os.chdir(folder)
        try:
            yield folder
        finally:
            os.chdir(previous)


def run_once(files, arguments):
    import keras
    import numpy
    import torch

    shown = {}

    def record(name=None, *values, **_):
        if isinstance(name, str) and name in RESULT_NAMES:
            shown.setdefault(name, []).extend(numpy.ravel(values).tolist())

    keras.backend.clear_session(free_memory=False)
    keras.utils.set_random_seed(0)
    torch.manual_seed(0)
    with (
        project(files) as folder,
        mock.patch.multiple(sys, argv=[SCRIPT, *arguments], path=[folder, *sys.path]),
        mock.patch("builtins.print", record),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        try:
            exec(compile(entry_point(files), SCRIPT, "exec"), {"__name__": "__main__"})
        except (Exception, SystemExit) as error:
            return Result(shown, f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")
        finally:
            sys.modules.pop(Path(HELPERS).stem, None)
            sys.path_importer_cache.pop(folder, None)
    return Result(shown)
