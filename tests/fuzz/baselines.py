"""A baseline is refused with a message, or can be written again and then lists a new finding."""

import tempfile
from pathlib import Path

from onehot_lint.config import Configuration, Options
from onehot_lint.findings import Finding, Span, UsageError
from onehot_lint.run.baseline import Baseline

SEEDS = [
    b'{"version": 1, "findings": [{"file": "a.py", "code": "OH201", "fingerprint": "f", "count": 2}]}',
    b'{"version": 1, "findings": [{"file": "b/\\u00e9\\udce9", "code": "OH002", "fingerprint": "OH1,OH201", '
    b'"severity": "note", "count": 1}]}',
]
CONFIGURATION = Configuration(Options(isolated=True))


def read(data):
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "known.json"), str(Path(folder, "a.py"))
        file.write_bytes(data)
        try:
            baseline = Baseline(str(file))
        except UsageError:
            return
        finding = Finding("OH201", "", "error", "", "", Span(script, None, 1, 1, 1, 1), fingerprint="f")
        list(baseline.known_among([finding]))
        baseline.write([finding], [script], CONFIGURATION)
        assert list(Baseline(str(file)).known_among([finding])) == [finding]
