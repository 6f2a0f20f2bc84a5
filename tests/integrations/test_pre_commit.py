"""The hooks, installed by the real pre-commit from a git URL and run by real commits."""

import subprocess

from tests.projects import DATA, FAULTY, FIT, MODEL, fixed, notebook, python, read, write

CONFIG = "repos:\n- repo: {url}\n  rev: {revision}\n  hooks:\n  - id: {hook}\n"
NETWORK = "import keras\n" + MODEL
TRAIN = DATA + 'from model import model\nmodel.compile("adam", loss="sparse_categorical_crossentropy")\n' + FIT


def git(*arguments, check=True):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=check)


def commit(files):
    write(files)
    git("add", "--all")
    return git("commit", "--message=Change", check=False)


def test_hooks(checkout, project, tmp_path, monkeypatch):
    write({tmp_path / "gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    monkeypatch.chdir(checkout)
    git("init")
    commit({})
    source = {"url": checkout.as_uri(), "revision": git("rev-parse", "HEAD").stdout.strip()}
    monkeypatch.chdir(project)
    git("init")
    assert python("-m", "pre_commit", "install").returncode == 0

    settings = {
        ".pre-commit-config.yaml": CONFIG.format(**source, hook="onehot-lint"),
        "pyproject.toml": '[tool.onehot-lint]\nexclude = ["old"]\n',
    }
    clean = commit(settings | {"model.py": NETWORK, "train.py": TRAIN, "old/train.py": FAULTY})
    assert clean.returncode == 0, clean.stderr
    assert commit({"old/train.py": FAULTY + "\n"}).returncode == 0

    only_the_model = commit({"model.py": NETWORK.replace(', activation="softmax"', "")})
    assert only_the_model.returncode == 1
    assert "error[OH207]" in only_the_model.stderr
    assert "--> train.py:4:" in only_the_model.stderr

    by_settings = NETWORK.replace("keras\n", "json, keras\n").replace("10", 'json.load(open("run.json"))["width"]')
    assert commit({"model.py": by_settings, "run.json": '{"width": 10}', ".babelrc": "{,}"}).returncode == 0
    only_a_setting = commit({"run.json": '{"width": 9}'})
    assert only_a_setting.returncode == 1
    assert "::: run.json:1:11" in only_a_setting.stderr

    in_a_notebook = commit({"model.py": NETWORK, "a.ipynb": notebook(FAULTY)})
    assert in_a_notebook.returncode == 1
    assert "--> a.ipynb:cell 2:4:28" in in_a_notebook.stderr

    fixing = commit({".pre-commit-config.yaml": CONFIG.format(**source, hook="onehot-lint-fix"), "-e.py": FAULTY})
    assert fixing.returncode == 1
    assert (read("a.ipynb"), read("-e.py")) == (notebook(fixed(FAULTY)), fixed(FAULTY))
    assert commit({}).returncode == 0
    assert git("status", "--porcelain").stdout == ""
