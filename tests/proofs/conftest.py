import os
import random
import runpy
import sys

import pytest

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", OMP_NUM_THREADS="1", CUDA_VISIBLE_DEVICES="", HF_HUB_OFFLINE="1")


@pytest.fixture
def run_script(tmp_path, monkeypatch):
    """Run a script in this process, because importing the frameworks again would take longer than the script."""
    import numpy

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(path):
        monkeypatch.setattr(sys, "argv", [str(path)])
        random.seed(0)
        numpy.random.seed(0)
        try:
            return runpy.run_path(str(path), run_name="__main__")
        finally:
            for name, module in list(sys.modules.items()):
                if str(tmp_path) in str(vars(module).get("__spec__")):
                    del sys.modules[name]

    return run
