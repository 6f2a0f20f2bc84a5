"""A folder holds the files that git sees in it."""

import os
import random
from pathlib import Path

import pytest

from onehot_lint.config import Configuration, Options
from onehot_lint.run import discovery
from onehot_lint.source.modules import CODE_SUFFIXES
from tests.checkouts import commit, git
from tests.projects import write

pytestmark = pytest.mark.usefixtures("project")

FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "a/b/data/", "data/", "data/a/", "A b/", "x.py/"]
NAMES = ["a.py", "b.py", "B.py", "ab.py", "1.py", "é.py", "[a].py", "#a.py", "!a.py", " a.py", "-.py", "a.ipynb"]
PARTS = [
    *("a", "b", "data", "A b", "x.py", "*", "*", "**", "**", "***", "?", "*.py", "*.py", "a*", "*b*", "a**.py", "?.py"),
    *(
        "??.py",
        "[ab]",
        "[a-c].py",
        "[!a].py",
        "[^a-b]*",
        "[]a].py",
        "[a-].py",
        "[b-a].py",
        "[[:digit:]].py",
        "[a",
        "[]",
    ),
    *("[[:upper:]1].py", "[[:no:]a].py", r"\[a].py", r"[\a].py", r"\#a.py", r"\!a.py", r"\a.py", "a\\", "[!]", "a[/]b"),
    *NAMES,
]


def ours(folder="."):
    return sorted(os.path.relpath(path) for path in discovery.named_files([folder], Configuration(Options())))


def gits(folder="."):
    listed = os.fsdecode(git("ls-files", "-z", "--cached", "--others", "--exclude-standard", folder)).split("\0")
    return sorted(name for name in listed if name.endswith(CODE_SUFFIXES))


def ignore_file(chance):
    lines = [
        chance.choice(["", "", "!"])
        + chance.choice(["", "", "/"])
        + "/".join(chance.choices(PARTS, k=chance.choice([1, 1, 1, 2, 2, 3])))
        + chance.choice(["", "", "", "", "/", "/", " ", "\\ ", "\t"])
        for _ in range(chance.randrange(7))
    ]
    return chance.choice(["", "\ufeff"]) + chance.choice(["\n", "\r\n"]).join(lines)


@pytest.mark.parametrize("seed", range(4))
def test_random_patterns(seed):
    chance = random.Random(seed)
    git("init")
    write({folder + name: "" for folder in FOLDERS for name in NAMES})
    git("add", "--force", *chance.sample(gits(), 3 * (seed % 2)), ":/a/b/a.py")
    for _ in range(40):
        files = {name: ignore_file(chance) for name in (".gitignore", "a/.gitignore", ".git/info/exclude")}
        write(files)
        assert ours() == gits(), files
        assert ours("a/b") == gits("a/b"), files


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        ("*\n!*/\n!*.py\n", ["a.py", "data/deep/b.py", "data/train.py"]),
        ("data/**\n!data/train.py\n", ["a.py", "data/train.py"]),
        ("data/\n!data/train.py\n", ["a.py"]),
        ("/*\n!/data\n", ["data/deep/b.py", "data/train.py"]),
    ],
)
def test_allow_lists(patterns, expected):
    git("init")
    write({"a.py": "", "data/train.py": "", "data/deep/b.py": "", ".gitignore": patterns})
    assert ours() == gits() == expected


def test_a_linked_worktree_shares_the_exclude_file(tmp_path, monkeypatch):
    commit({"src/a.py": "", ".gitignore": "old_*"})
    write({".git/info/exclude": "mine.py"})
    git("worktree", "add", tmp_path / "linked")
    monkeypatch.chdir(tmp_path / "linked")
    write({"src/mine.py": "", "src/old_a.py": "", "src/new.py": ""})
    assert ours() == ours("src") == gits() == ["src/a.py", "src/new.py"]


def test_the_users_own_settings(tmp_path, monkeypatch):
    git("init")
    write({"a.py": "", "b.py": "", "C.py": "", tmp_path / "git/ignore": "a.py", tmp_path / "mine": "b.py\nc.py"})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert ours() == gits() == ["C.py", "b.py"]
    git("config", "core.excludesFile", tmp_path / "mine")
    assert ours() == gits() == ["C.py", "a.py"]
    git("config", "core.ignoreCase", "true")
    assert ours() == gits() == ["a.py"]


def test_a_linked_gitignore_is_not_read():
    git("init")
    write({"a.py": "", "patterns": "a.py"})
    Path(".gitignore").symlink_to("patterns")
    assert ours() == gits() == ["a.py"]


def test_a_repository_within_has_only_its_own_patterns():
    commit({".gitignore": "a.py\nhidden"})
    commit({"a.py": "", ".gitignore": "b.py"}, "inner")
    commit({"c.py": ""}, "hidden")
    write({"inner/b.py": "", "inner/new/a.py": ""})
    assert ours() == ["inner/a.py", "inner/new/a.py"]


def test_patterns_hold_without_git(monkeypatch):
    write({"a.py": "", "b.py": "", ".gitignore": "b.py"})
    monkeypatch.setenv("PATH", "")
    assert ours() == ["a.py"]
