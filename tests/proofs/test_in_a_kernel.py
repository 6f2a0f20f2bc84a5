"""The extension, and the fixes of OH111 and OH112, in a real IPython kernel with Keras."""

import os
import re
import sys
from typing import NamedTuple

import pytest

from tests.catalogue import NOTEBOOK_RULES, examples
from tests.notebooks.cells import ENCODE, IRIS, after_fix, kinds, saved, sources, training
from tests.projects import ROOT

pytestmark = pytest.mark.proof

LOAD = "%load_ext onehot_lint"
ROWS = training("categorical_crossentropy")


class Run(NamedTuple):
    count: int
    outputs: list[dict]

    @property
    def failed(self):
        return any(each["output_type"] == "error" for each in self.outputs)

    @property
    def text(self):
        return "".join(each.get("text", "") for each in self.outputs)

    @property
    def findings(self):
        return re.findall(r"^(?:note|warning|error)\[OH\d+\]", self.text, re.MULTILINE)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    from jupyter_client import KernelManager

    folder = tmp_path_factory.mktemp("kernel")
    manager = KernelManager(connection_file=str(folder / "connection.json"))
    manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    paths = os.pathsep.join([str(ROOT), *filter(None, [os.environ.get("PYTHONPATH")])])
    manager.start_kernel(cwd=folder, env=os.environ | {"PYTHONPATH": paths, "IPYTHONDIR": str(folder / "ipython")})
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(timeout=120)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def run(client):
    """Runs a cell, in a session that is new for each test."""

    def run(source, store_history=True):
        messages = []
        reply = client.execute_interactive(
            source, store_history=store_history, output_hook=messages.append, timeout=300
        )
        kept = (each for each in messages if each["msg_type"] in ("stream", "error", "execute_result"))
        return Run(
            reply["content"]["execution_count"], [each["content"] | {"output_type": each["msg_type"]} for each in kept]
        )

    run("%unload_ext onehot_lint\nget_ipython().reset(new_session=True)", store_history=False)
    return run


def as_saved(run, cells, order):
    """Runs the cells in some order, and gives the notebook as Jupyter would then save it."""
    last = {place: run(cells[place]) for place in order}
    runs = [last[place] for place in range(len(cells))]
    return saved(
        *((cell, *each.outputs) for cell, each in zip(cells, runs, strict=True)), counts=[each.count for each in runs]
    )


def test_a_finding_appears_once_with_its_fix(run):
    assert not run(IRIS).text + run(LOAD).text
    faulty = run(f"{ROWS}\nnever_reached = to_categorical(to_categorical(y))")
    assert (faulty.failed, faulty.findings) == (True, ["error[OH201]"])
    assert f"In[{faulty.count}]:2:28" in faulty.text
    assert '\n+model.compile("adam", loss="sparse_categorical_crossentropy")\n' in faulty.text
    assert run("len(y)").findings == []
    assert run(f"# Another try\n{ROWS}").findings == ["error[OH201]"]
    mended = run(training())
    assert (mended.failed, mended.findings) == (False, [])


def test_a_cell_that_is_run_twice(run):
    run(LOAD), run(IRIS)
    assert run(ENCODE).findings == ["note[OH111]"]
    again = run(ENCODE)
    assert again.findings == ["error[OH111]"]
    assert f"\n+if y.ndim == 1:\n+    {ENCODE}\n" in again.text
    assert run(ROWS).failed
    guarded = f"if y.ndim == 1:\n    {ENCODE}"
    runs = [run(cell) for cell in (IRIS, guarded, guarded, ROWS)]
    assert [(each.failed, each.findings) for each in runs] == [(False, [])] * 4


def test_cells_are_checked_in_the_order_in_which_they_ran(run):
    run(LOAD), run(IRIS), run(ENCODE)
    assert run(training()).findings == ["error[OH202]"]
    run(IRIS)
    assert run(training()).findings == []


def test_what_follows_a_failure_did_not_run(run):
    run(LOAD), run(IRIS)
    assert run(f"\n\nundefined\n{ENCODE}").findings == []
    assert run(f"%%time\nundefined\n{ENCODE}").failed
    trained = run(training())
    assert (trained.failed, trained.findings) == (False, [])


@pytest.mark.parametrize("records_failures", [True, False])
def test_a_cell_that_failed_before_the_extension_was_loaded_did_not_run(run, records_failures):
    run(f"{IRIS}\ndel to_categorical")
    assert run(ENCODE).failed
    run(IRIS.replace("x, y =", "_ =")), run(ENCODE)
    history = "get_ipython().history_manager"
    run(f"from unittest import mock\npatch = mock.patch.object(type({history}), 'exceptions', None, create=True)")
    run("" if records_failures else "patch.start();")
    loaded = run(LOAD)
    run("patch.stop();")
    assert "error" not in loaded.text + run(ROWS).text


def test_a_live_array_tells_its_shape(run):
    run(LOAD), run(IRIS), run("import pickle\ny = pickle.loads(pickle.dumps(y))")
    assert run(ROWS).findings == ["error[OH201]"]


def test_it_runs_none_of_the_users_code_and_its_failure_disturbs_no_cell(run):
    run(LOAD), run(IRIS)
    run("looks = []\nclass Own(np.ndarray):\n    shape = property(looks.append)\nown = y.view(Own)")
    run("from unittest import mock\npatch = mock.patch('onehot_lint.api.lint_source', side_effect=OSError('gone'))")
    first, second = run("patch.start();"), run("looks")
    run("patch.stop();")
    assert (first.failed, first.text) == (False, "onehot-lint could not check this cell: gone\n")
    assert [each["data"] for each in second.outputs] == [{"text/plain": "[]"}]


@pytest.mark.parametrize(
    ("load", "change", "fit"),
    [
        (IRIS, f"{ENCODE}\ny.shape", ROWS),
        (f"{IRIS}\ny = y.reshape(-1, 1)", ENCODE, ROWS),
        (f"{IRIS}\ny = y + 1", "y -= 1", training()),
    ],
    ids=["vector", "column", "shift"],
)
def test_the_guard_lets_a_cell_run_twice(run, load, change, fit):
    notebook = as_saved(run, [load, change, fit], (0, 1, 1, 2))
    assert kinds(notebook) == ["2 error OH111"]
    cells = sources(after_fix(notebook))
    assert not any(run(cells[place]).failed for place in (0, 1, 1, 2))


@pytest.mark.parametrize("cells", [[IRIS, ROWS, ENCODE], [IRIS, ENCODE, training()]], ids=["up", "down"])
def test_the_move_lets_the_cells_run_from_the_top(run, cells):
    notebook = as_saved(run, cells, (0, 2, 1))
    assert [each[2:] for each in kinds(notebook) if "error" in each] == ["error OH112"]
    assert any(run(cell).failed for cell in cells)
    assert not any(run(cell).failed for cell in sources(after_fix(notebook)))


@pytest.mark.parametrize(
    ("rule", "order"), list(zip(NOTEBOOK_RULES, [(0, 1, 1, 2), (0, 1, 2)], strict=True)), ids=["111", "112"]
)
def test_the_catalogues_examples(run, rule, order):
    bad, fixed = (sources(path.read_text(encoding="utf-8")) for path in examples(rule))
    assert any(run(bad[place]).failed for place in order)
    assert not any(run(fixed[place]).failed for place in order)
