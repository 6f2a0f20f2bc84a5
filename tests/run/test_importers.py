"""Who uses a file is found across the repository, and a fix inside a function minds them all."""

import pytest

from onehot_lint import Options, fix_paths, lint_paths
from tests.projects import lint, notebook
from tests.run.sample import DATA, MAIN, MODEL, places, write

FAULT = [("OH201", "lib/model.py", 6)]
LIBRARY = {"lib/data.py": DATA, "lib/model.py": MODEL}
WAYS = {
    "a relative folder": "sys.path.append('../lib')",
    "a folder from the top": "sys.path.insert(0, 'lib')",
    "a Windows path": r"sys.path += ['..\\lib']",
    "os.path": "sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), os.pardir, 'lib'))",
    "pathlib": "sys.path.insert(\n    0, str(Path(__file__).resolve().parents[1] / 'lib')\n)",
    "variables": "here = Path(__file__).parent\ntop = here.parent  # the top\nsys.path.append(f'{top}/lib')",
    "a helper module": "import set_paths",
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_an_importer_through_sys_path(project, way):
    helper = "import sys\nsys.path.append('../lib')\n"
    write(project, LIBRARY | {"app/main.py": f"import os, sys\n{way}\n{MAIN}", "app/set_paths.py": helper})
    assert places(lint_paths(["lib/data.py"])) == FAULT


@pytest.mark.parametrize("way", ["# sys.path.append('../lib')", "sys.path.append(os.environ['LIB'])"])
def test_a_folder_that_the_text_does_not_give_is_not_guessed(project, way):
    write(project, LIBRARY | {"app/main.py": f"import os, sys\n{way}\n{MAIN}"})
    assert places(lint_paths(["."])) == []


@pytest.mark.parametrize("start", [".", "lib", "app", ".."])
def test_a_sibling_project_from_any_folder(project, monkeypatch, start):
    settings = {"lib/pyproject.toml": "", "app/pyproject.toml": "[tool.onehot-lint]\nsrc = ['../lib']\n"}
    write(project, LIBRARY | settings | {"app/main.py": MAIN})
    monkeypatch.chdir(project / start)
    assert [each.span.path for each in lint_paths([project / "lib/data.py"]).findings] == [
        str(project / "lib/model.py")
    ]


NAMED = '[project]\nname = "{}"\n'
INSTALLED = {
    "a src layout": ("libs/core/src/core", "core", {"libs/core/pyproject.toml": NAMED.format("core")}),
    "a folder of the same name": ("core/core", "core", {"core/setup.py": "setup(name='core')"}),
    "a dash": ("python/my_core", "my_core", {"python/setup.cfg": "[metadata]\nname = My-Core\n"}),
    "a namespace": ("libs/a/src/acme/core", "acme.core", {"libs/a/pyproject.toml": NAMED.format("acme-core")}),
}
NOT_INSTALLED = {
    "another name": ("other/utils", "utils", {"other/pyproject.toml": NAMED.format("other")}),
    "two of one name": ("a/core", "core", dict.fromkeys(["a/setup.cfg", "b/setup.cfg"], "name = core")),
    "a copy of a library": ("vendor/timm", "timm", {"vendor/pyproject.toml": NAMED.format("timm")}),
    "a nearer package": (
        "a/core",
        "core",
        {"a/setup.cfg": "name = core", "app/core/model.py": MODEL.replace('"cat', '"sparse_cat')},
    ),
}


def write_siblings(project, folder, package, others):
    main = MAIN.replace("from model", f"from {package}.model")
    files = {f"{folder}/__init__.py": "", f"{folder}/model.py": MODEL, "app/data.py": DATA, "app/main.py": main}
    write(project, files | others)


@pytest.mark.parametrize(("folder", "package", "others"), INSTALLED.values(), ids=INSTALLED)
def test_a_sibling_project_is_imported_by_its_name(project, folder, package, others):
    write_siblings(project, folder, package, others)
    for named in (".", f"{folder}/model.py", "app/main.py"):
        assert places(lint_paths([named])) == [("OH201", f"{folder}/model.py", 6)]


@pytest.mark.parametrize(("folder", "package", "others"), NOT_INSTALLED.values(), ids=NOT_INSTALLED)
def test_a_sibling_project_is_not_guessed(project, folder, package, others):
    write_siblings(project, folder, package, others)
    assert places(lint_paths(["."])) == []


def test_the_cache_follows_a_siblings_name(project):
    write_siblings(project, *INSTALLED["a src layout"])
    for name, count in [("core", 1), ("kernel", 0), ("core", 1)]:
        write(project, {"libs/core/pyproject.toml": NAMED.format(name)})
        assert len(lint_paths(["libs/core/src/core/model.py"], Options(cache=True)).findings) == count


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["%cd ../lib", MAIN], FAULT), ([MAIN, "%cd ../lib"], []), (["%cd ../lib", "%cd ../app", MAIN], [])],
)
def test_a_notebook_imports_from_its_working_folder(project, cells, expected):
    write(project, LIBRARY | {"app/main.ipynb": notebook(*cells)})
    assert places(lint_paths(["lib/model.py"])) == expected


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("ONE_HOT = False\n", [("OH201", "model.py", 6)]),
        ("ONE_HOT = True\n", []),
        ("class Config:\n    ONE_HOT = False\nONE_HOT = Config.ONE_HOT\n", [("OH201", "model.py", 6)]),
    ],
)
def test_a_module_of_constants_stands_for_the_scripts_that_read_it(project, config, expected):
    main = "import config, data, keras\nfrom model import build, train\nx, y = data.load()\n"
    main += "if config.ONE_HOT:\n    y = keras.utils.to_categorical(y, 3)\ntrain(build(), x, y)\n"
    write(project, {"config.py": config, "data.py": DATA, "model.py": MODEL, "main.py": main})
    assert places(lint_paths(["config.py"])) == expected


def test_a_module_of_functions_answers_only_for_what_it_touches(project):
    main = "import logs\nlogs.start()\n" + MAIN
    write(project, {"logs.py": "def start(): pass\n", "data.py": DATA, "model.py": MODEL, "main.py": main})
    assert places(lint_paths(["logs.py"])) == []


HELPER = """\
import keras
def teach(x, y):
    model = keras.Sequential([keras.layers.Dense(3, activation="softmax")])
    model.compile(loss="categorical_crossentropy")
    model.fit(x, y)
"""
USER = "import numpy as np\nfrom helper import teach\nteach(np.zeros((9, 2)), np.random.randint(0, 3, 9))\n"
STRANGERS = {
    "an import that cannot be resolved": {"far/use.py": "from helper import teach\nteach(x, rows)\n"},
    "a module loaded by name": {"far/use.py": "import importlib\nimportlib.import_module(name).teach(x, rows)\n"},
    "a loader that keeps the name": {"far/use.py": "teach = __import__('helper').teach\nteach(x, rows)\n"},
    "a loader with a function of that name": {
        "far/use.py": "import runpy\ndef teach(path):\n    runpy.run_path(path)['teach'](x, rows)\n"
    },
    "a module that another file loads": {
        "far/tools.py": "from importlib import import_module\ndef load(name):\n    return import_module(name)\n",
        "far/use.py": "from tools import load\nload(name).teach(x, rows)\n",
    },
    "a lazy package": {
        "lib/__init__.py": "import importlib\ndef __getattr__(name):\n"
        "    return getattr(importlib.import_module('.helper', __name__), name)\n",
        "use.py": "from lib import teach\nteach(x, rows)\n",
    },
    "the ipynb package": {"lib/use.py": "from ipynb.fs.full.helper import teach\nteach(x, rows)\n"},
    "a script for Windows": {"lib/use.pyw": "from helper import teach\nteach(x, rows)\n"},
    "a notebook that runs it": {"far/use.ipynb": notebook("%run ../lib/helper.py", "teach(x, rows)")},
    "a file that does not parse": {"lib/use.py": "from helper import teach\nprint 'a'\nteach(x, rows)\n"},
    "a branch that does not run": {"lib/use.py": "from helper import teach as go\nif False:\n    go(x, rows)\n"},
    "a callback": {"lib/use.py": "import helper, pool\npool.submit(helper.teach, x, rows)\n"},
    "a notebook that runs it by a name with a blank": {
        "lib/my steps.py": "from helper import teach\n",
        "far/use.ipynb": notebook('%run "../lib/my steps.py"', "teach(x, rows)"),
    },
    "a file that git ignores": {
        ".gitignore": "scratch/\n",
        "scratch/use.py": "from helper import teach\nteach(x, rows)\n",
    },
    "a table of functions": {
        "lib/table.py": "from helper import teach as Teach\nKEY = 'a'\nWAYS = {KEY: Teach}\n",
        "lib/use.py": "from table import WAYS\nWAYS['a'](x, rows)\n",
    },
    "a registry": {
        "lib/ways.py": "WAYS = {}\ndef way(f):\n    WAYS[f.__name__] = f\n    return f\n",
        "lib/helper.py": "from ways import way\n" + HELPER.replace("def teach", "@way\ndef teach"),
        "lib/use.py": "import helper\nfrom ways import WAYS\nWAYS[chosen](x, rows)\n",
    },
    "an excluded file": {
        "lib/old.py": "from helper import teach\nteach(x, rows)\n",
        "pyproject.toml": "[tool.onehot-lint]\nexclude = ['old.py']\n",
    },
}
BYSTANDERS = {
    "nobody": {},
    "a function of the same name": {"far/use.py": "def teach(): pass\nteach()\n"},
    "another module of the same name": {"far/helper.py": "def teach(): pass\n", "far/use.py": USER},
    "a package that passes it on": {"lib/pkg/__init__.py": "from helper import teach\n"},
    "a loader's own function": {"far/use.py": "import runpy\ndef teach(): pass\nteach()\n"},
    "a loader's importer with its own function": {
        "far/tools.py": "import runpy\n",
        "far/use.py": "import tools\ndef teach(): pass\nteach()\n",
    },
    "a comment": {"lib/use.py": "import helper  # for teach\n"},
    "a second caller that wants it": {"lib/use.py": USER + "# again\n"},
}


def edited(project, others):
    write(project, {"lib/helper.py": HELPER, "lib/main.py": USER} | others)
    return [change.path.removeprefix(f"{project}/") for change in fix_paths(["."], write=False).changes]


@pytest.mark.parametrize("others", STRANGERS.values(), ids=STRANGERS)
def test_a_function_is_left_alone_while_a_file_that_names_it_may_not_want_the_fix(project, others):
    assert "lib/helper.py" not in edited(project, others)


@pytest.mark.parametrize("others", BYSTANDERS.values(), ids=BYSTANDERS)
def test_a_function_is_fixed_when_every_caller_wants_it(project, others):
    assert edited(project, others) == ["lib/helper.py"]


@pytest.mark.parametrize(("runner", "is_edited"), [("/usr/bin/env python3", False), ("/bin/sh", True)])
def test_a_command_without_a_suffix_is_minded(project, runner, is_edited):
    write(project, {"bin/use": f"#!{runner}\nfrom lib.helper import teach\nteach(x, rows)\n"})
    (project / "bin/use").chmod(0o755)
    assert ("lib/helper.py" in edited(project, {})) == is_edited


def test_a_go_between_gives_way_to_its_caller(project):
    between = "from helper import teach\ndef lesson(x, y):\n    teach(x, y)\n"
    main = USER.replace("from helper import teach", "from between import lesson").replace("teach(", "lesson(")
    assert edited(project, {"lib/between.py": between, "lib/main.py": main}) == ["lib/helper.py"]


def test_a_bound_says_what_it_left_out(project):
    chain = "".join(f"def step{n}(y): return step{n + 1}(y)\n" for n in range(16))
    write(project, {"deep.py": f"import keras\n{chain}def step16(y): return keras.utils.to_categorical(y)\nstep0(y)\n"})
    assert [each.functions for each in lint_paths(["."], Options()).left_out] == [("step16",)]
    said, remedy, _ = lint().stderr.splitlines()
    assert said == "deep.py: its calls run too deep or too long to follow into `step16`."
    assert "`# onehot-lint: labels[0..9]`" in remedy


@pytest.mark.parametrize(
    ("body", "named"),
    [("self.best = y", []), ("self.loss = torch.nn.CrossEntropyLoss()", [("Part.__init__",)])],
)
def test_a_bound_names_only_methods_that_handle_labels(project, body, named):
    chain = "".join(f"def step{n}(y): return step{n + 1}(y)\n" for n in range(15))
    part = f"import torch, torchmetrics\nclass Part:\n    def __init__(self, y):\n        {body}\n"
    main = f"import torchmetrics\nfrom part import Part\n{chain}def step15(y): return Part(y)\nstep0(y)\n"
    write(project, {"part.py": part, "deep.py": main})
    assert [each.functions for each in lint_paths(["deep.py"], Options()).left_out] == named


def test_a_notebook_that_is_imported_keeps_its_function(project):
    own = USER.replace("from helper import teach\n", "")
    write(project, {"helper.ipynb": notebook(HELPER, own), "use.py": "from helper import teach\nteach(x, rows)\n"})
    assert all(b"sparse" not in change.after for change in fix_paths(write=False).changes)


def test_a_linked_module_is_one_module(project):
    write(project, {"far/use.py": "from helper import teach\nteach(x, rows)\n"})
    (project / "far/helper.py").symlink_to("../lib/helper.py")
    assert "lib/helper.py" not in edited(project, {})


@pytest.mark.parametrize(
    ("link", "target", "named"),
    [("app/lib", "../lib", "lib/data.py"), ("app/data.py", "../lib/data.py", "app/data.py")],
)
def test_an_importer_through_a_link(project, link, target, named):
    main = MAIN.replace("from model", "from lib.model")
    write(
        project,
        LIBRARY | {"app/main.py": main.replace("import data", "from lib import data") if link == "app/lib" else main},
    )
    (project / link).symlink_to(target)
    assert places(lint_paths([named])) == FAULT


def test_an_importer_in_the_superproject_of_an_embedded_repository(project):
    main = MAIN.replace("import data", "from lib import data").replace("from model", "from lib.model")
    write(project, LIBRARY | {"lib/.git/HEAD": "", ".gitmodules": '[submodule "lib"]\n\tpath = lib\n', "main.py": main})
    assert places(lint_paths(["lib/data.py"])) == FAULT


def test_a_module_that_is_found_only_through_the_entrys_sys_path(project):
    steps = "from model import build, train\ndef go(x, y):\n    train(build(), x, y)\n"
    main = "import sys\nsys.path += ['../lib', '../core']\nimport data, steps\nsteps.go(*data.load())\n"
    write(project, LIBRARY | {"core/steps.py": steps, "app/main.py": main})
    assert places(lint_paths(["lib/model.py"])) == FAULT


def test_a_folder_counts_only_for_the_imports_after_it(project):
    own = MODEL.replace('"cat', '"sparse_cat')
    main = "import sys\nfrom model import build, train\nsys.path.insert(0, '../lib')\nimport data\n"
    main += "train(build(), *data.load())\n"
    write(project, LIBRARY | {"app/model.py": own, "app/main.py": main})
    report = lint_paths(["."])
    assert (places(report), report.checked_calls) == ([], 1)


TRAINING = "from model import build, train\ntrain(build(), *{})\n"
ROUTES = {
    "a registry": {
        "ways.py": "WAYS = {}\ndef way(f):\n    WAYS['a'] = f\n    return f\n",
        "named.py": "from ways import way\n" + DATA.replace("def load", "@way\ndef load"),
        "sets/__init__.py": "from ways import WAYS\nfrom named import *\n",
        "main.py": "from sets import WAYS\n" + TRAINING.format("WAYS['a']()"),
    },
    "a table with names as keys": {
        "named.py": DATA.replace("load", "Load"),
        "main.py": "from named import Load\nKEY = 'a'\nWAYS = {KEY: Load}\n" + TRAINING.format("WAYS[KEY]()"),
    },
    "unpacked variables behind a star": {
        "named.py": DATA + "x, y = load()\n",
        "sets/__init__.py": "from named import *\n",
        "main.py": "from sets import x, y\n" + TRAINING.format("(x, y)"),
    },
    "a method's decorator": {
        "named.py": DATA + "def replaced(f):\n    return lambda self: load()\n",
        "sets.py": "from named import replaced\nclass Data:\n    @replaced\n    def get(self): pass\n",
        "main.py": "from sets import Data\n" + TRAINING.format("Data().get()"),
    },
}


@pytest.mark.parametrize("files", ROUTES.values(), ids=ROUTES)
def test_a_named_file_is_followed_to_the_fault(project, files):
    write(project, files | {"model.py": MODEL})
    assert places(lint_paths(["named.py"])) == places(lint_paths(["."])) == [("OH201", "model.py", 6)]
