import multiprocessing
import os
import signal

import libcst
import pytest

from onehot_lint import Options, lint_paths
from onehot_lint.run.analysis import Analyser
from tests.run.sample import FILES, MAIN, places, write

SCRIPTS = {f"script{n:02}.py": f"import keras\nkeras.utils.to_categorical(labels{n})\n" for n in range(24)}


def sabotage(monkeypatch, action):
    analyse = Analyser.analyse
    monkeypatch.setattr(
        Analyser, "analyse", lambda self, job, inputs: action() if "07" in job.path[-5:] else analyse(self, job, inputs)
    )


def assert_only_one_file_is_lost(report, cause):
    assert [(os.path.basename(failure.path), cause in failure.message) for failure in report.failures] == [
        ("script07.py", True)
    ]
    assert [name for _, name, _ in places(report)] == [name for name in SCRIPTS if name != "script07.py"]


def test_several_jobs_give_the_same_report_as_one(project):
    write(project, SCRIPTS | FILES)
    one, two = (lint_paths(["."], Options(jobs=jobs)) for jobs in (1, 2))
    assert len(one.findings) == len(SCRIPTS) + 1
    assert one[:5] == two[:5]


def test_an_internal_error_costs_one_file(project, monkeypatch):
    write(project, SCRIPTS)
    sabotage(monkeypatch, lambda: 1 / 0)
    assert_only_one_file_is_lost(lint_paths(["."]), "ZeroDivisionError")


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="only a forked worker inherits the sabotage")
def test_a_worker_that_dies_costs_one_file(project, monkeypatch):
    write(project, SCRIPTS)
    sabotage(monkeypatch, lambda: os.kill(os.getpid(), signal.SIGKILL))
    assert_only_one_file_is_lost(lint_paths(["."], Options(jobs=2)), "crashed")


def test_a_shared_module_is_parsed_once(project, monkeypatch):
    write(project, FILES | {f"run{n}.py": f"{MAIN}# {n}\n" for n in range(5)})
    parsed, parse = [], libcst.parse_module
    monkeypatch.setattr(libcst, "parse_module", lambda text: parsed.append(text) or parse(text))
    lint_paths(["."])
    assert sum("def build" in text for text in parsed) == 1
