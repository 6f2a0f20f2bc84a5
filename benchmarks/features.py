"""Time each feature through the command, the hook and the API, on a temporary copy of a folder.

python benchmarks/features.py FOLDER

Each row is CPU time on one job, against a plain run with no cache. The hook needs pre-commit on PATH.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import cost, show

LINT = [sys.executable, "-m", "onehot_lint", "--isolated", "--jobs", "1"]
COLD = [*LINT, "--no-cache"]
FORMATS = ("concise", "json", "github", "gitlab", "sarif")
HOOK = """\
repos:
  - repo: local
    hooks:
      - {{id: lint, name: lint, language: system, require_serial: true, entry: {entry}}}
"""


def api(call: str) -> list[str]:
    return [sys.executable, "-c", f"from onehot_lint import *; {call}"]


def most_reported(tree: Path) -> str:
    """The file with most findings. It also fills the cache."""
    listed = subprocess.run([*LINT, "--output-format", "json"], cwd=tree, capture_output=True, check=False).stdout
    names = [each["filename"] for each in json.loads(listed) if each["code"] != "OH001"]
    if not names:
        sys.exit("the folder has no finding to fix")
    return max(names, key=names.count)


def on_a_copy(tree: Path) -> None:
    subprocess.run(["git", "init", "--quiet"], cwd=tree, check=True)
    plain = cost(COLD, tree)

    def row(title: str, command: list[str]) -> None:
        ours = cost(command, tree)
        show(title, ours.cpu, plain.cpu, ours.megabytes)

    row("lint_paths", api("lint_paths(['.'], Options(isolated=True))"))
    row("--trace", [*COLD, "--trace"])
    (tree / "blind.toml").write_text("[tool.onehot-lint]\nread-inputs = false\n")
    row("read-inputs = false", [*(each for each in COLD if each != "--isolated"), "--config", "blind.toml"])
    file = most_reported(tree)
    row("cached", LINT)
    for name in FORMATS:
        row(f"cached, {name}", [*LINT, "--output-format", name])
    row("cached, --write-baseline", [*LINT, "--write-baseline", "baseline.json"])
    row("cached, --baseline", [*LINT, "--baseline", "baseline.json"])
    row("cached, --diff --unsafe-fixes", [*LINT, "--diff", "--unsafe-fixes"])
    row("cached, fix_paths", api("fix_paths(['.'], Options(isolated=True, cache=True), write=False)"))
    row("one file, no cache", [*COLD, file])
    if shutil.which("pre-commit"):
        entry = json.dumps(subprocess.list2cmdline([*LINT, "--force-exclude"]))
        (tree / "hook.yaml").write_text(HOOK.format(entry=entry))
        (tree / file).write_bytes((tree / file).read_bytes() + b"\n")
        row("the hook, after an edit to that file", ["pre-commit", "run", "--config", "hook.yaml", "--files", file])
    row("cached, --fix --unsafe-fixes", [*LINT, "--fix", "--unsafe-fixes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as scratch:
        left_out = shutil.ignore_patterns(".git", ".onehot_lint_cache")
        on_a_copy(shutil.copytree(folder, Path(scratch, "tree"), symlinks=True, ignore=left_out))


if __name__ == "__main__":
    main()
