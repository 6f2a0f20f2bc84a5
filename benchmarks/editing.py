"""Time the language server from an edit to its diagnostics, against `python -c "import libcst"`. Needs Linux.

python benchmarks/editing.py FOLDER    a copy of the folder is one workspace, in which some training scripts are edited
python benchmarks/editing.py           the server's memory over a thousand edits
"""

import asyncio
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

FILES, EDITS_A_FILE = 15, 4
TRAINS = re.compile(rb"\.fit\(|\.backward\(")
DATA = "import keras\n(x, y), _ = keras.datasets.mnist.load_data()\n"
TRAIN = """\
import keras
from data import x, y
model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")
model.fit(x, y)
"""


class Editor(LanguageClient):
    def __init__(self) -> None:
        super().__init__("benchmark", "1")
        self.published: asyncio.Queue[tuple[str, int | None]] = asyncio.Queue()
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda it: self.published.put_nowait((it.uri, it.version))
        )
        self.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda _: None)

    async def begin(self, root: Path) -> None:
        await self.start_io(sys.executable, "-m", "onehot_lint", "--server", "--isolated")
        watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
        capabilities = types.ClientCapabilities(types.WorkspaceClientCapabilities(did_change_watched_files=watching))
        await self.initialize_async(types.InitializeParams(capabilities, root_uri=root.as_uri()))
        self.initialized(types.InitializedParams())

    async def end(self) -> None:
        await self.shutdown_async(None)
        self.exit(None)
        await self.stop()

    async def send(self, path: Path, version: int, text: str) -> float:
        """Version 0 opens the file. Gives the seconds until its diagnostics came."""
        uri, start = path.as_uri(), time.perf_counter()
        if version:
            document = types.VersionedTextDocumentIdentifier(version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            self.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", 0, text)))
        while await self.published.get() != (uri, version):
            pass
        return time.perf_counter() - start

    def cpu(self) -> float:
        user, system = Path(f"/proc/{self._server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self._server.pid}/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024


def import_times() -> tuple[float, float]:
    """By the clock, and of the CPU."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run([sys.executable, "-c", "import libcst"], check=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


async def latency(folder: Path, root: Path) -> None:
    shutil.copytree(folder, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    (root / ".git").mkdir()
    scripts = [path for path in sorted(root.rglob("*.py")) if path.is_file() and TRAINS.search(path.read_bytes())]
    editor = Editor()
    await editor.begin(root)
    opens, edits, edits_cpu, new_imports, yardsticks = [], [], [], [], []
    for path in random.Random(0).sample(scripts, min(FILES, len(scripts))):
        text = path.read_text(encoding="utf-8", errors="replace")
        opens.append(await editor.send(path, 0, text))
        for version in range(1, EDITS_A_FILE + 1):
            before = editor.cpu()
            edits.append(await editor.send(path, version, f"{text}\nedited = {version}\n"))
            edits_cpu.append(editor.cpu() - before)
        new_imports.append(await editor.send(path, EDITS_A_FILE + 1, f"{text}\nimport colorsys\n"))
        yardsticks.append(import_times())
    yardstick, yardstick_cpu = map(statistics.median, zip(*yardsticks, strict=True))
    rows = {
        "import libcst, median": yardstick,
        f"an edit, median of {len(edits)}": statistics.median(edits),
        "an edit, nine in ten": statistics.quantiles(edits, n=10)[-1],
        "an edit, slowest": max(edits),
        "a new import, median": statistics.median(new_imports),
        "opening the first file": opens[0],
        "opening another, median": statistics.median(opens[1:]),
    }
    for name, seconds in rows.items():
        print(f"{name:28}{seconds:8.3f} s {seconds / yardstick:8.2f}")
    edit_cpu = statistics.median(edits_cpu)
    print(f"{'an edit, median CPU time':28}{edit_cpu:8.3f} s {edit_cpu / yardstick_cpu:8.2f}")
    print(f"{'memory':28}{editor.megabytes():8.0f} MB")
    await editor.end()


async def memory(root: Path) -> None:
    (root / ".git").mkdir(parents=True)
    (root / "train.py").write_text(TRAIN)
    editor = Editor()
    await editor.begin(root)
    for version in range(1_001):
        await editor.send(root / "data.py", version, f"{DATA}edited = {version}\n")
        if version in (100, 500, 1_000):
            print(f"after {version:5} edits {editor.megabytes():8.1f} MB")
    await editor.end()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        workspace = Path(temporary, "workspace")
        asyncio.run(latency(Path(sys.argv[1]), workspace) if sys.argv[1:] else memory(workspace))
