"""What a release makes of the files in `written_for_0_1_0/`. It uses the public interface alone, so 0.1.0 runs it too.

PYTHONPATH=CHECKOUT_OF_0_1_0 python tests/compatibility/observing.py    # writes the baselines and recorded.json
"""

import contextlib
import inspect
import io
import json
import os
import runpy
import shutil
import tempfile
from pathlib import Path

from click.testing import CliRunner

import onehot_lint
from onehot_lint.cli import main

FIXTURES = Path(__file__).parent / "written_for_0_1_0"
RECORDED = FIXTURES / "recorded.json"
EVERY_RULE = "--select=ALL"
JSON_FORMS = ("OH201.py", "OH201.py --trace", "OH201.py --statistics", "--list-rules", "--explain=OH201")


def enter(name, folder):
    """Work in a copy, which is a repository of its own. Each fault is there as a script and as a notebook."""
    shutil.copytree(FIXTURES / name, folder, dirs_exist_ok=True)
    os.chdir(folder)
    Path(".git").mkdir(exist_ok=True)
    for script in Path().glob("OH*.py"):
        parts = script.read_text().split("\n\n")
        cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": part} for part in parts]
        script.with_suffix(".ipynb").write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}))


def run(*arguments):
    return CliRunner().invoke(main, ["--no-cache", "--jobs=1", *arguments])


def verdict(*arguments):
    """The exit code, and each finding's place and code, and whether it has a fix."""
    result = run("--output-format=json", *arguments)
    found = [
        f"{each['filename']}:{each['cell'] or ''}:{each['location']['row']} {each['code']}{' fix' * bool(each['fix'])}"
        for each in json.loads(result.stdout)
    ]
    return [f"exit {result.exit_code}", *found]


def settings():
    """With every key, and then what changes without each."""
    file = Path("pyproject.toml")
    heading, *lines = file.read_text().splitlines(keepends=True)

    def verdicts():
        return {*verdict(), *(f"bytes.py alone: {each}" for each in verdict("app/bytes.py"))}

    whole = verdicts()
    seen = {"every key": sorted(whole)}
    for line in lines:
        file.write_text("".join([heading, *(each for each in lines if each != line)]))
        now = verdicts()
        changes = [*(f"+ {each}" for each in now - whole), *(f"- {each}" for each in whole - now)]
        seen[f"without {line.partition(' ')[0]}"] = sorted(changes)
    return seen


def comments():
    """Which findings they leave. What `--fix` does about a wrong comment has changed, as the changelog says."""
    return [each.removesuffix(" fix") for each in verdict()]


def api():
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        runpy.run_path("fix_a_source.py")
        runpy.run_path("check_a_folder.py")
    return printed.getvalue().splitlines()


def _keys(data, above):
    if isinstance(data, list):
        return {key for each in data for key in _keys(each, above)}
    items = data.items() if isinstance(data, dict) else ()
    return {key for name, each in items for key in (f"{above}.{name}", *_keys(each, f"{above}.{name}"))}


def interface():
    """The names that scripts rely on. A release may add to them."""
    names = {f"option {name}" for each in main.params for name in each.opts}
    names |= {f"option {each.opts[0]}={one}" for each in main.params for one in getattr(each.type, "choices", ())}
    names |= {f"rule {each.code} {each.name}, default {each.default}" for each in onehot_lint.describe_rules()}
    for form in JSON_FORMS:
        names |= _keys(json.loads(run("--output-format=json", *form.split()).stdout), f"json of {form}: ")
    for name in onehot_lint.__all__:
        public = getattr(onehot_lint, name)
        parts = inspect.signature(public).parameters if inspect.isfunction(public) else getattr(public, "_fields", ())
        names |= {f"api {name}", *(f"api {name}[{position}] {part}" for position, part in enumerate(parts))}
    return sorted(names)


def record():
    assert onehot_lint.__version__ == "0.1.0"
    for name, arguments in (("faults", [EVERY_RULE]), ("settings", ["app/known.py"])):
        with tempfile.TemporaryDirectory() as folder:
            enter(name, folder)
            run("--write-baseline=known.json", *arguments)
            shutil.copy("known.json", FIXTURES / name)
    seen = {}
    for name, observe in (("settings", settings), ("comments", comments), ("api", api), ("faults", interface)):
        with tempfile.TemporaryDirectory() as folder:
            enter(name, folder)
            seen[observe.__name__] = observe()
    RECORDED.write_text(json.dumps(seen, indent=1) + "\n")


if __name__ == "__main__":
    record()
