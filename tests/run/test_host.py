"""The API runs inside other programs."""

import gc
import os
import subprocess
import sys
import threading
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from onehot_lint import Options, lint_paths, lint_source
from onehot_lint.run import workers
from onehot_lint.source.parsing import ParsedFile
from tests.projects import FAULTY, FRAGILE, ROOT, python, write

pytestmark = pytest.mark.usefixtures("project")
MANY = {f"train{n}.py": f"{FAULTY}# {n}\n" for n in range(16)}


def state():
    return gc.isenabled(), gc.get_threshold(), sys.getrecursionlimit(), threading.stack_size(), list(warnings.filters)


@pytest.mark.parametrize("collecting", [True, False])
def test_the_process_is_left_as_it_was_and_a_callback_finds_it_so(collecting):
    write({"train.py": FAULTY})
    (gc.enable if collecting else gc.disable)()
    try:
        before, during = state(), []
        lint_paths(options=Options(progress=lambda *_: during.append(state())))
        assert [*during, state()] == [before, before]
    finally:
        gc.enable()


def test_frozen_objects_stay_frozen_and_no_others_join_them():
    code = f"""\
import gc, onehot_lint
for _ in range(2):
    before = gc.get_freeze_count()
    onehot_lint.lint_source({FAULTY!r})
    print(0.9 * before - 1000 <= gc.get_freeze_count() <= before + 1000)
    gc.freeze()
"""
    assert python("-c", code).stdout.split() == [b"True", b"True"]


def test_a_bad_escape_in_the_source_warns_nobody():
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        assert lint_source(FAULTY + "path = 'C:\\data'\nprint(f'\\d{path}', b'\\d', 1if x else 2)\n").findings
    assert shown == []


def test_calls_from_several_threads():
    before, sources = state(), [FAULTY, FRAGILE] * 6
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda source: lint_source(source).findings, sources))
    assert found == [lint_source(source).findings for source in sources]
    assert state() == before


def test_workers_can_start_while_another_thread_analyses():
    write(MANY)
    done = threading.Event()

    def keep_busy():
        while not done.is_set():
            lint_source(FAULTY)

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        assert len(lint_paths(options=Options(jobs=2)).findings) == len(MANY)
    finally:
        done.set()
        busy.join()


def test_workers_end_with_their_parent():
    write(MANY)
    code = "import os, onehot_lint as o\no.lint_paths(options=o.Options(jobs=2, progress=lambda *_: os._exit(3)))"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    # The pipe closes only when the workers, which hold it too, have ended.
    assert (
        subprocess.run([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, timeout=120).returncode
        == 3
    )


@pytest.mark.parametrize(("platform", "most"), [("win32", 61), ("linux", 128)])
def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch, platform, most):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        allowed = workers.allowed(128), workers.allowed(2)
    assert allowed == (most, 2)


def test_a_host_whose_workers_cannot_start_gets_the_same_report():
    write(MANY)
    code = b"""\
import threading, onehot_lint as o
threading.Thread(target=threading.Event().wait, daemon=True).start()
report = o.lint_paths(options=o.Options(jobs=2))
print(len(report.findings), len(report.failures))
"""
    assert python("-", input=code).stdout.split() == [b"16", b"0"]


def test_an_entrys_trees_are_freed_without_a_full_collection(project, monkeypatch):
    trees, parse = [], ParsedFile.__init__
    monkeypatch.setattr(
        ParsedFile, "__init__", lambda self, *args: trees.append(weakref.ref(self)) or parse(self, *args)
    )
    source = "import keras, pandas\ndef unused(): ...\nkeras.utils.to_categorical(pandas.read_csv('a.csv').y, 3)\n"
    (project / "train.py").write_text(source)
    gc.disable()
    try:
        lint_paths(["."])
        assert trees and not any(each() for each in trees)
    finally:
        gc.enable()
