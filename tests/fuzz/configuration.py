"""Our own settings are refused with a message, or can be applied to a file."""

import tempfile
from pathlib import Path

from onehot_lint.config import Configuration, Options
from onehot_lint.findings import UsageError
from onehot_lint.run.baseline import Baselines

SEEDS = [
    b'[tool.onehot-lint]\nselect = ["OH2"]\nexclude = ["**/[!a-c]*_?.py", "![[:digit:]]/", "./a\\\\ "]\nsrc = ["b"]\n',
    b'fail-on = "note"\nread-inputs = false\nmax-tree-levels = 5\n[per-file-ignores]\n"!*a*/**" = ["OH101"]\n',
    b'baseline = "known\\u002e\\u0001json"\nunfixable = ["ALL"]\n',
]


def read(data):
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "settings.toml"), str(Path("a/" * 20, "a" * 40 + ".py").absolute())
        file.write_bytes(data)
        try:
            configuration = Configuration(Options(config=str(file)))
            configuration.of(script).excludes(script)
            configuration.of(script).selected_for(script)
            if Path(configuration.of(script).baseline or folder).parent == Path.cwd():
                Baselines(configuration, [script])
        except UsageError:
            return
