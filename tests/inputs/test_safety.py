"""What is read stays within the project and within limits, is never published, and renews what rests on it."""

import os
import struct
from pathlib import Path

import pytest
from click.testing import CliRunner

from onehot_lint import Options, fix_paths, lint_paths
from onehot_lint.cli import main
from onehot_lint.inputs import access, choosing, settings, tables
from onehot_lint.run import cache
from onehot_lint.source import document
from tests.inputs.reading import value_of
from tests.projects import findings, found, lint, notebook, read, write

pytestmark = pytest.mark.usefixtures("project")
IMPORTS = "import json, keras, os, yaml, numpy as np, pandas as pd\n"
TRAIN = """\
model = keras.Sequential([keras.layers.Dense({width}, activation="softmax")])
model.compile("adam", "sparse_categorical_crossentropy")
model.fit(None, {labels})
"""
SECRET = "hunter2"


def by_table(labels='pd.read_csv("birds.csv")["kind"]', width="2"):
    return IMPORTS + TRAIN.format(width=width, labels=labels)


def by_settings(load='yaml.safe_load(open("run.yaml"))'):
    return by_table("np.array([0, 1, 2])", f'{load}["width"]')


def cause():
    (trace,) = findings("--trace")
    return trace["needs"]["description"].partition("it is not read, since ")[2]


def npy(descr, shape, body):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + body


ALIAS_BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
MERGE_BOMB = "a0: &a0 {k: [1]}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: *a{n}, x: *a{n}, y: *a{n}}}\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (f"width: 2\nkey: [{SECRET}", "it is not valid YAML"),
        ("width: 2\n---\nwidth: 3\n", "it is not valid YAML"),
        ("&a {width: 2, self: *a}", "it is not valid YAML"),
        (b"width: 2 # \xff", "it is not in UTF-8"),
        ("width: 2\n" + ALIAS_BOMB, "it stands for more than 50,000 values"),
        ("width: 2\n" + MERGE_BOMB, "it stands for more than 50,000 values"),
        ("[" * 100_000, "it is nested more than 40 deep"),
        ("width: 2\n" + "#" * settings.MAX_BYTES, "it is larger than the limit of 256 KiB"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "it is a Git LFS pointer"),
    ],
    ids=range(9),
)
def test_a_settings_file_that_is_refused(content, why):
    write({"train.py": by_settings(), "run.yaml": content})
    assert (found(), cause()) == ([], why)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"kind\n\xff\n2\n", "it is not in the encoding that the call expects"),
        ("span,kind\n1,2,3\n", "some row has more cells than there are columns"),
        ("kind,kind\n2,2\n", "two of its columns have the same name"),
        ("", "it has no rows"),
        ('kind\n"2\n', "it is not a well-formed table"),
        pytest.param("kind\n" + "2" * 2 * tables.MAX_ROW, "some row is longer than 1,048,576 characters", id="long"),
        pytest.param(
            "kind" + "," * 1_000 + "\n2" * 50_000, "its rows have far fewer cells than there are columns", id="ragged"
        ),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "it is a Git LFS pointer"),
    ],
)
def test_a_table_that_is_refused(content, why):
    write({"train.py": by_table(), "birds.csv": content})
    assert (found(), cause()) == ([], why)


@pytest.mark.parametrize("encoding", ["utf-9", "hex", "utf\0", "undefined"])
def test_a_table_in_an_encoding_that_is_none(encoding):
    write({"train.py": by_table(f'pd.read_csv("birds.csv", encoding={encoding!r})["kind"]'), "birds.csv": "kind\n2\n"})
    assert cause() == "it is not in the encoding that the call expects"


def test_a_table_past_the_limit_or_missing():
    write({"train.py": by_table()})
    assert cause() == "it is not there"
    write({"birds.csv": "kind\n0\n2\n"})
    os.truncate("birds.csv", tables.MAX_BYTES + 1)
    assert cause() == "it is larger than the limit of 128 MiB"


@pytest.mark.parametrize("labels", ['["kind"]', ".kind", ".iloc[:, 3]", ".values[:, -4]"])
def test_of_a_large_table_the_edges_and_what_the_code_mentions_are_read(labels, monkeypatch):
    monkeypatch.setattr(choosing, "LARGE", 10)
    write({"birds.csv": "aa,bb,cc,kind,ee,ff,gg\n0,0,0,0,0,0,0\n2,2,2,2,2,2,2\n"})
    made = value_of(f"import pandas\nmade = pandas.read_csv('birds.csv')\nmade{labels}")
    assert [name for name, column in made.columns.items() if column.high == 2] == ["aa", "bb", "kind", "ff", "gg"]


@pytest.mark.parametrize("settling", [0, 10**12])
def test_a_change_to_a_large_table_renews_the_result(settling, monkeypatch):
    monkeypatch.setattr(access, "_SMALL", 0)
    monkeypatch.setattr(document, "MAX_FILE_BYTES", 1_000)
    monkeypatch.setattr(cache, "_SETTLING_NANOSECONDS", settling)
    write({"train.py": by_table()})
    for last, codes in ((1, []), (2, ["OH203"])):
        write({"birds.csv": "kind\n" + "0\n" * 1_000 + f"{last}\n"})
        os.utime("birds.csv", (last, last))
        assert [finding.code for finding in lint_paths(["."], Options(cache=True)).findings] == codes


def test_only_regular_files_within_the_project_are_read(project):
    outside = project.parent / "birds.csv"
    write({outside: "kind\n0\n2\n", "train.py": by_table()})
    os.symlink(outside, "birds.csv")
    assert cause() == "it is outside the project"
    os.remove("birds.csv")
    os.mkfifo("birds.csv")
    assert cause() == "it is not a regular file"
    for path in (str(outside), "../birds.csv", "https://example.com/birds.csv"):
        write({"train.py": by_table(f'pd.read_csv({path!r})["kind"]')})
        assert found() == []


def test_a_script_may_be_started_in_a_folder_above_it_and_a_notebook_not():
    write({"src/train.py": by_table(), "src/train.ipynb": notebook(by_table()), "birds.csv": "kind\n0\n2\n"})
    assert found() == ["src/train.py:2 OH203"]
    write({"src/birds.csv": "kind\n0\n3\n"})
    assert found() == ["src/train.ipynb:2:2 OH203"]


def test_a_tag_runs_nothing():
    write({"train.py": by_settings(), "run.yaml": "width: 2\nhook: !!python/object/apply:os.mkdir [made]\n"})
    assert (found(), os.path.exists("made")) == (["train.py:2 OH203"], False)


def test_an_array_is_read_by_its_header_and_never_unpickled():
    write({"train.py": by_table('np.load("kinds.npy", allow_pickle=True)')})
    write({"kinds.npy": npy("<i8", (3,), struct.pack("<3q", 0, 1, 2))})
    assert found() == ["train.py:2 OH203"]
    write({"kinds.npy": npy("<i8", (4,), struct.pack("<3q", 0, 1, 2))})
    assert cause() == "it is cut short"
    write({"kinds.npy": npy("|O", (3,), b"cos\nmkdir\n(S'made'\ntR.")})
    assert (cause(), os.path.exists("made")) == ("it is not a `.npy` file of numbers", False)


def test_one_setting_turns_reading_off():
    write({"train.py": by_table(), "birds.csv": "kind\n0\n2\n"})
    assert found() == ["train.py:2 OH203"]
    write({"pyproject.toml": "[tool.onehot-lint]\nread-inputs = false\n"})
    assert (found(), cause()) == ([], "`read-inputs` is off")


@pytest.mark.parametrize("form", ["full", "concise", "json", "github", "gitlab", "sarif"])
def test_no_report_or_cache_holds_a_tables_text_or_another_setting(form):
    table = 'pd.read_csv(json.load(open("run.json"))["table"])'
    files = {
        "a.py": by_settings('json.load(open("run.json"))'),
        "b.py": by_table(f'{table}["kind"]'),
        "c.py": by_table('pd.read_csv(json.load(open("run.json"))["url"])["kind"]'),
        "run.json": f'{{"url": "https://{SECRET}@example.com", "width": 2, "table": "birds.csv", "key": "{SECRET}"}}',
        "birds.csv": f"kind\n{SECRET}\nwren\n",
    }
    write(files)
    for options in ([], ["--trace"] * (form in ("full", "json"))):
        result = CliRunner().invoke(main, ["--jobs=1", f"--output-format={form}", *options])
        assert "a.py" in result.stdout and "b.py" in result.stdout
        (stored,) = Path(".onehot_lint_cache").glob("*.json")
        assert SECRET not in result.output + stored.read_text()


def test_a_finding_shows_its_setting():
    write({"train.py": by_settings(), "run.yaml": f"{{key: {SECRET}, width: 2}}  # {SECRET}\n"})
    lines = lint().stdout.splitlines()
    start = lines.index(" ::: run.yaml:1:23")
    assert lines[start + 2 : start + 4] == [f"1 | {'width: 2':>23}", f"  | {'-':>23} set here"]


def test_a_change_to_any_input_renews_the_result():
    def codes():
        return [finding.code for finding in lint_paths(["."], Options(cache=True)).findings]

    folders = IMPORTS + TRAIN.format(width=2, labels="").replace(
        "None, ", 'keras.utils.text_dataset_from_directory("a")'
    )
    changes = [
        (by_table(), {}, {"birds.csv": "kind\n0\n2\n"}),
        (by_table(), {"birds.csv": "kind\n0\n1\n"}, {"birds.csv": "kind\n0\n2\n"}),
        (by_settings(), {"run.yaml": "width: 3"}, {"run.yaml": "width: 2"}),
        (by_settings(), {"pyproject.toml": "[tool.onehot-lint]\nread-inputs = false\n"}, {"pyproject.toml": ""}),
        (folders, {"a/kite/1.txt": "", "a/rook/1.txt": ""}, {"a/wren/1.txt": ""}),
        (by_table('np.load("y.npy")'), {"save.py": ""}, {"save.py": IMPORTS + 'np.save("y.npy", [0, 1, 2])'}),
    ]
    for script, before, after in changes:
        write({"train.py": script} | before)
        assert codes() == []
        write(after)
        assert codes() == ["OH203"]


def test_copies_of_a_script_each_read_their_own_table():
    write(
        {f"{name}/train.py": by_table() for name in "abc"}
        | {"b/birds.csv": "kind\n0\n2\n", "c/birds.csv": "kind\n0\n1\n"}
    )
    assert found() == ["b/train.py:2 OH203"]


def test_naming_a_settings_file_checks_the_scripts_that_read_it():
    helper = 'import yaml\ndef load():\n    return yaml.safe_load(open("run.yaml"))\n'
    write({"options.py": helper, "train.py": "from options import load\n" + by_settings("load()")})
    write({"run.yaml": "width: 2\n", "other.yaml": "{{ not YAML", "other.py": by_table("np.array([0, 1, 2])")})
    assert found("run.yaml") == ["train.py:3 OH203"]
    assert found("other.yaml") == []


def test_naming_a_module_checks_the_script_that_builds_it_from_settings():
    script = """\
import hydra, torch
@hydra.main(config_path=".", config_name="run")
def main(settings):
    hydra.utils.instantiate(settings.task)
main()
"""
    task = """\
import torch
def fit(width):
    torch.nn.CrossEntropyLoss()(torch.nn.Linear(4, width)(x), torch.arange(3))
"""
    write({"train.py": script, "task.py": task, "run.yaml": "task: {_target_: task.fit, width: 2}\n"})
    assert found("task.py") == found() == ["task.py:3 OH203"]


@pytest.mark.parametrize("named", [["."], ["run.yaml"], ["train.py", "run.yaml"]])
def test_a_fix_keeps_every_other_byte_and_is_never_safe(named):
    saved = "\ufeff# \U0001f426\r\nname:   'caf\xe9'\r\nwidth:    2   # two\r\n\r\n".encode()
    write({"train.py": by_settings(), "run.yaml": saved})
    assert fix_paths(named).changes == ()
    assert fix_paths(named, unsafe=True).fixed == 1
    assert (read("run.yaml").encode(), read("train.py")) == (saved.replace(b" 2 ", b" 3 "), by_settings())


def test_a_settings_file_that_was_not_asked_for_is_not_edited():
    write({"train.py": by_settings(), "run.yaml": "width: 2\n"})
    fix_paths(["train.py"], unsafe=True)
    write({"pyproject.toml": '[tool.onehot-lint]\nexclude = ["*.yaml"]\n'})
    fix_paths(["."], unsafe=True)
    assert read("run.yaml") == "width: 2\n"


OPTIONS = 'import yaml\nSETTINGS = yaml.safe_load(open("run.yaml"))\n'
UNPACKING = 'low, high = range(SETTINGS["width"])\n'


@pytest.mark.parametrize("named", [["."], ["run.yaml"], ["train.py", "run.yaml"]])
@pytest.mark.parametrize(
    ("others", "is_fixed"),
    [
        ({}, True),
        ({"serve.py": OPTIONS + UNPACKING}, False),
        ({"serve.ipynb": notebook(OPTIONS, UNPACKING)}, False),
        ({"tools/serve.py": "from options import SETTINGS\n" + UNPACKING}, False),
        ({"serve.py": 'import yaml\ndef ends():\n    return yaml.safe_load(open("run.yaml"))["width"]\n'}, False),
        ({"serve.py": 'import hydra\n@hydra.main(".", "all")\ndef main(s): print(s)\nmain()\n'}, False),
        ({"options.py": OPTIONS + 'if __name__ == "__main__":\n    ' + UNPACKING}, False),
        ({"serve.py": OPTIONS.replace("run", "rerun") + UNPACKING, "rerun.yaml": "width: 2\n"}, True),
        ({"serve.py": 'import json\nprint(json.dumps("run.yaml"))\n'}, True),
        ({"serve.py": OPTIONS + 'print "run"'}, True),
        ({"serve.py": by_table() + 'def ends():\n    return yaml.safe_load(open("run.yaml"))["width"]\n'}, False),
        ({"old/serve.ipynb": notebook(OPTIONS, UNPACKING), "old/run.yaml": "width: 2\n"}, True),
    ],
    ids=range(12),
)
def test_a_setting_is_not_edited_under_a_script_that_has_no_loss(others, is_fixed, named):
    train = "from options import SETTINGS\n" + by_settings("SETTINGS")
    write({"train.py": train, "options.py": OPTIONS, "run.yaml": "width: 2\n", "all.yaml": "defaults: [run]"} | others)
    assert found(*named) == ["train.py:3 OH203"]
    fix_paths(named, unsafe=True)
    assert read("run.yaml") == f"width: {2 + is_fixed}\n"
