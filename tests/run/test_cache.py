import os

import pytest

from onehot_lint import Options, fix_paths, lint_paths
from onehot_lint.run import cache, workspace
from onehot_lint.run.analysis import Analyser
from onehot_lint.run.inputs import Inputs
from onehot_lint.run.reach import Reach
from tests.projects import FAULTY, fixed, python
from tests.run.sample import DATA, FILES, places, write

CACHED = Options(cache=True)
FAULT = [("OH201", "model.py", 6)]
ONE_HOT_DATA = DATA.replace("np.random.randint(0, 3, 9)", "np.eye(3)[[0, 1, 2]]")


@pytest.fixture
def analysed(project, monkeypatch):
    """After a first, cached run: the entries that are analysed from now on."""
    write(project, FILES)
    monkeypatch.setattr(cache, "_SETTLING_NANOSECONDS", -(10**10))
    assert places(lint_paths(["."], CACHED)) == FAULT
    entries, analyse = [], Analyser.analyse
    monkeypatch.setattr(
        Analyser, "analyse", lambda self, job, inputs: entries.append(job.path) or analyse(self, job, inputs)
    )
    return entries


def test_a_fix_analyses_afresh_only_what_bears_on_it(project, analysed):
    write(project, {"apart/sound.py": fixed(FAULTY)})
    lint_paths(["."], CACHED)
    analysed.clear()
    assert fix_paths(["."], CACHED).fixed == 1
    assert {os.path.relpath(path) for path in analysed} == {"main.py", "model.py"}


def test_a_second_run_analyses_nothing_and_reports_the_same(analysed):
    cached = lint_paths(["."], CACHED)
    assert analysed == []
    fresh = lint_paths(["."])
    assert cached[:5] == fresh[:5]


def test_a_changed_import_is_seen(project, analysed):
    write(project, {"data.py": ONE_HOT_DATA})
    assert places(lint_paths(["."], CACHED)) == []


def test_a_module_that_appears_or_vanishes_is_seen(project, analysed):
    write(project, {"data/__init__.py": ONE_HOT_DATA})
    assert places(lint_paths(["."], CACHED)) == []
    (project / "data" / "__init__.py").unlink()
    assert places(lint_paths(["."], CACHED)) == FAULT


def test_changed_settings_are_seen(project, analysed):
    write(project, {"pyproject.toml": '[tool.onehot-lint]\nignore = ["OH201"]\n'})
    assert places(lint_paths(["."], CACHED)) == []
    (project / "pyproject.toml").unlink()
    assert places(lint_paths(["."], CACHED)) == FAULT


def test_another_version_starts_afresh(analysed, monkeypatch):
    monkeypatch.setattr(cache, "_version", lambda: "another")
    lint_paths(["."], CACHED)
    assert analysed


def test_an_edit_within_one_tick_of_the_clock_is_seen(project, monkeypatch):
    write(project, FILES)
    first = cache._signature(project / "data.py")
    monkeypatch.setattr(cache, "_signature", lambda path: first)
    lint_paths(["."], CACHED)
    write(project, {"data.py": ONE_HOT_DATA})
    assert places(lint_paths(["."], CACHED)) == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:200],
        lambda data: b"\xff" + data,
        lambda data: data.replace(b"OH201", b"OH202"),
    ],
)
def test_a_corrupt_cache_changes_nothing(project, analysed, damage):
    (path,) = (project / cache.FOLDER).glob("*.json")
    path.write_bytes(damage(path.read_bytes()))
    assert places(lint_paths(["."], CACHED)) == FAULT


def test_a_cache_that_cannot_be_written_changes_nothing(project):
    write(project, FILES | {cache.FOLDER: "a file is in the way"})
    assert places(lint_paths(["."], CACHED)) == FAULT


def test_two_projects_can_share_a_cache(project, monkeypatch):
    monkeypatch.setenv("ONEHOT_LINT_CACHE_DIR", str(project / "shared"))
    for name, data, expected in [("a", DATA, FAULT), ("b", ONE_HOT_DATA, [])] * 2:
        if not (project / name).exists():
            write(project / name, FILES | {"data.py": data, ".git/HEAD": ""})
        monkeypatch.chdir(project / name)
        assert places(lint_paths(["."], CACHED)) == expected
    assert len([name for name in os.listdir(project / "shared") if name.endswith(".json")]) == 2


def test_a_module_that_only_an_uncalled_function_imports_is_seen_to_appear(project):
    main = "import keras\nkeras.losses.Hinge()\ndef main():\n    from steps import encode\n    encode([0, 5], 3)\n"
    write(project, {"main.py": main})
    assert places(lint_paths(["."], CACHED)) == []
    write(project, {"steps.py": "import keras\ndef encode(y, k):\n    return keras.utils.to_categorical(y, k)\n"})
    assert places(lint_paths(["."], CACHED)) == places(lint_paths(["."])) != []


def test_a_cached_run_loads_neither_the_parser_nor_the_models(project):
    write(project, FILES)
    lint_paths(["."], CACHED)
    code = (
        "import sys, onehot_lint as o\nprint(len(o.lint_paths(options=o.Options(cache=True)).findings), *sys.modules)"
    )
    count, *loaded = python("-c", code).stdout.decode().split()
    assert (count, {"libcst", "onehot_lint.libraries.registry"} & set(loaded)) == ("1", set())


@pytest.fixture
def settled(project, monkeypatch):
    """Runs until all that can be concluded has been kept."""
    monkeypatch.setattr(workspace, "_FEW_CONCLUSIONS", 0)
    return lambda: [places(lint_paths(["."], CACHED)) for _ in range(3)][-1]


def test_an_unchanged_repository_is_not_linked_again(project, settled, monkeypatch):
    write(project, FILES)
    assert settled() == FAULT
    (project.parent / "no concern of the repository").touch()
    monkeypatch.setattr(Reach, "_matters", None)
    monkeypatch.setattr(Inputs, "_module", None)
    assert places(lint_paths(["."], CACHED)) == FAULT


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({".gitignore": "data.py\n"}, {"data.py": DATA}),
        ({".gitignore": "data.py\n", "data.py": "def load(): ...\n"}, {"data.py": DATA}),
        ({"lib/data.py": DATA, "pyproject.toml": ""}, {"pyproject.toml": "[tool.onehot-lint]\nsrc = ['lib']\n"}),
        ({"data.py": DATA, "main.py": ""}, {"main.py": FILES["main.py"]}),
    ],
    ids=["an ignored module appears", "an ignored module changes", "a source root is added", "a caller is written"],
)
def test_conclusions_end_with_what_they_rest_on(project, settled, before, change):
    (project / ".git").mkdir(exist_ok=True)
    write(project, {name: text for name, text in FILES.items() if name != "data.py"} | before)
    assert settled() == []
    write(project, change)
    assert places(lint_paths(["."], CACHED)) == FAULT
