"""The server starts only when asked, outlives a crash, drops stale work, and does not grow."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.projects import DATA, FAULTY, FIT, ROOT, lint, write

in_loop = pytest.mark.asyncio(loop_scope="session")
COUNTING = """
import gc, sys
from onehot_lint.cli import main

def count(*_):
    gc.collect()
    with open(sys.argv[1], "a") as file:
        print(len(gc.get_objects()), file=file)

from onehot_lint.server import hover
hover.hints = lambda *_, **__: count() or []
main(["--server"])
"""


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = lint("--server")
    assert result.exit_code == 2
    assert "pip install '.[editor]'" in result.stderr


def test_it_takes_no_paths():
    assert "--server takes no paths" in lint("--server", "train.py").stderr


def test_a_run_of_the_command_imports_none_of_it(project):
    write({"train.py": FAULTY})
    command = [sys.executable, "-X", "importtime", "-m", "onehot_lint", "--diff", "--no-cache", str(project)]
    imported = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr
    assert "onehot_lint.run.repair" in imported
    assert not any(name in imported for name in ("onehot_lint.server", "run.inspection", "pygls", "lsprotocol"))


@in_loop
async def test_a_crash_costs_one_result(sabotaged):
    uri = sabotaged.open("train.py", FAULTY)
    for word in ("break_analysis", "break_merging"):
        sabotaged.client.log_messages.clear()
        sabotaged.replace(uri, FIT, f"{FIT}# {word}")
        assert await sabotaged.codes(uri) == []
        assert "RuntimeError: sabotage" in sabotaged.client.log_messages[0].message
        sabotaged.replace(uri, f"# {word}", "")
        assert await sabotaged.codes(uri) == ["OH201"]


@in_loop
async def test_stale_work_is_dropped(editor):
    uri = editor.open("train.py", FAULTY + "step = 0\n" + "print(x.shape, y.shape)\n" * 300)
    for step in range(100):
        editor.replace(uri, f"step = {step}", f"step = {step + 1}")
    assert await editor.codes(uri) == ["OH201"]
    versions = [each.version for each in editor.published[uri]]
    assert versions == sorted(versions)
    assert len(versions) < 50


@in_loop
async def test_nothing_is_kept_of_earlier_texts(start):
    """It counts objects, which is exact. The benchmark measures the process, over a thousand edits."""
    counts = Path("counts").absolute()
    editor = await start(command=[sys.executable, "-c", COUNTING, str(counts)])
    write({"train.py": FAULTY.replace(DATA, "import keras\nfrom data import x, y\n"), "data.py": DATA + "step = 0\n"})
    uri = editor.open("data.py")
    for step in range(60):
        editor.replace(uri, f"step = {step}", f"step = {step + 1}")
        assert await editor.codes(uri) == ["OH201"]
        if step in (9, 59):
            await editor.hints(uri)
    early, late = map(int, counts.read_text().split())
    # The server's own tables vary by a few hundred. One tree of this text has over a hundred objects.
    assert late - early < 500
