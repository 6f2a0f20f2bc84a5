"""What is read of a file is what pandas, NumPy, PyYAML, datasets, OmegaConf, Hydra and LightningCLI read."""

import io
import random

import pytest

from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.inputs import UnreadError, columns, tables
from onehot_lint.values.base import Unknown
from onehot_lint.values.containers import Dict, Seq
from onehot_lint.values.scalars import Const, integer
from tests.inputs.reading import value_of
from tests.projects import write

pytestmark = [pytest.mark.proof, pytest.mark.usefixtures("project")]
CELLS = [
    ["0", "1", "2"],
    ["3", "05", "+7", " 4", "-1"],
    ["1.0", "2.0", "3e0"],
    ["0.5", "1", "2.25"],
    ["0", "1", "", "NA"],
    ["wren", "kite", "Kite", " rook", "caf\xe9"],
    ["wren", "None", "3", ""],
    ["True", "false", "TRUE"],
    ["1_000", "2", "0x1"],
    ['"a,b"', '"say ""hi"""', '"two\nlines"', 'it"s'],
    ['"1"', '"2"', "3"],
    ["?", "1", "2"],
    ["inf", "1", "99999999999999999999"],
]
OPTIONS = [
    *([{}] * 6),
    *({"header": None}, {"header": 1}, {"skiprows": 2}, {"skiprows": 1, "header": None}, {"nrows": 2}),
    *({"names": ["x", "y", "z"]}, {"names": ["x", "y", "z"], "header": 0}, {"usecols": ["c", "a"]}, {"usecols": [1]}),
    *({"index_col": 0}, {"index_col": "b"}, {"index_col": False}, {"dtype": "str"}, {"dtype": {"b": "str"}}),
    *({"na_values": "?"}, {"keep_default_na": False}, {"na_filter": False}, {"skipinitialspace": True}),
    *({"comment": "#"}, {"quoting": 3}, {"dtype": {"a": "float32"}}, {"dtype": {"a": "category"}}),
]


def table(rng):
    """Its bytes, and the options to read them with."""
    separator, encoding = (
        rng.choice([",", ",", ";", "\t", " "]),
        rng.choice(["utf-8", "utf-8-sig", "latin-1", "utf-16"]),
    )
    kinds = [rng.choice(CELLS) for _ in "abc"]
    lines = [separator.join(rng.choice(cells) for cells in kinds) for _ in range(rng.randrange(3, 9))]
    for odd in rng.sample(["", "  ", "1", "# note", separator * 2], rng.choice([0, 0, 1])):
        lines.insert(rng.randrange(len(lines)), odd)
    text = rng.choice(["\n", "\r\n"]).join([separator.join("abc"), *lines, *[""] * rng.randrange(3)])
    options = {"sep": r"\s+" if separator == " " else separator} | rng.choice(OPTIONS)
    options |= {} if encoding.startswith("utf-8") else {"encoding": encoding}
    if separator == ";" and rng.random() < 0.5:
        text, options = text.replace(".", ","), options | {"decimal": ","}
    return text.encode(encoding), options


def check(claim, values):
    """`values` is a pandas series."""
    present = values.dropna()
    assert claim.dtype in (None, str(values.dtype)) or (claim.dtype == "str" and values.dtype.kind in "OU")
    if not isinstance(claim, Labels):
        return
    assert not claim.complete or len(present) == len(values)
    assert integer(claim.classes) in (None, present.nunique())
    if claim.form is Form.INDEX:
        assert (claim.low, claim.high, claim.levels) == (present.min(), present.max(), set(present))
    if claim.form is Form.FRACTIONAL:
        assert (present % 1 != 0).any()
    if claim.form is Form.TEXT:
        assert all(isinstance(each, str) for each in present)


def test_tables_are_read_as_pandas_reads_them():
    import pandas

    rng, compared = random.Random(0), 0
    for _ in range(600):
        data, options = table(rng)
        write({"birds.csv": data})
        claim = value_of(f"import pandas\nmade = pandas.read_csv('birds.csv', **{options})")
        try:
            frame = pandas.read_csv("birds.csv", **options)
        except (ValueError, IndexError):
            continue
        if claim.closed:
            compared += 1
            assert list(claim.columns) == list(frame.columns), (data, options)
            for name, column in claim.columns.items():
                try:
                    check(column, frame[name])
                except AssertionError as error:
                    raise AssertionError((data, options, name)) from error
    assert compared > 400


@pytest.mark.filterwarnings("ignore")
def test_tables_are_read_as_datasets_reads_them():
    import datasets
    import pandas

    rng, compared = random.Random(0), 0
    for number in range(120):
        data, options = table(rng)
        write({f"{number}.csv": data})
        call = f"load_dataset('csv', data_files='{number}.csv', sep={options['sep']!r}, split='train', cache_dir='c')"
        claim = value_of(f"from datasets import load_dataset\nmade = {call}")
        try:
            real = claim.closed and eval(call, {"load_dataset": datasets.load_dataset})
        except datasets.exceptions.DatasetGenerationError:
            continue
        if real:
            compared += 1
            assert list(claim.columns) == real.column_names, data
            for name, column in claim.columns.items():
                check(column, pandas.Series(real[name][:]))
    assert compared > 40


def test_quotes_are_read_as_pandas_reads_them_wherever_a_piece_ends(monkeypatch):
    import pandas

    monkeypatch.setattr(columns, "of_cells", lambda cells, *_: cells)
    rng, compared = random.Random(0), 0
    for _ in range(2_000):
        mark = rng.choice(",\t ")
        cells = ["a", "1", '"a"', '"c"', f'"x{mark}y"', '"x\ny"', '"q""r"', f'"{mark}"', '""']
        cells += rng.choice([[], [], ['it"s', '"', ' "a"', '"a"b', "\n"]])
        rows = [mark.join(rng.choices(cells, k=3)) for _ in range(rng.randrange(1, 9))]
        text, at = rng.choice(["\n", "\n\n"]).join([mark.join("pqr"), *rows]), rng.randrange(3)
        separator, count = tables.BLANKS if mark == " " else mark, rng.choice([None, None, 3])
        layout = tables.Layout(
            separator, rows=count, trims=rng.random() < 0.2, gaps=frozenset(), wanted=frozenset([at])
        )
        monkeypatch.setattr(tables, "_PIECE", rng.choice([1, 9, 30, 999]))
        try:
            found = tables.summarise(io.StringIO(text), layout).columns[at]
            frame = pandas.read_csv(
                io.StringIO(text), sep=separator, nrows=count, skipinitialspace=layout.trims, dtype=str, na_filter=False
            )
        except (UnreadError, ValueError):
            continue
        compared += 1
        assert found == set(frame.iloc[:, at]), (text, layout)
    assert compared > 1_600


def test_a_long_table_is_read_to_its_end():
    import pandas

    rows = [f"{n},{n % 7},{n % 3}" for n in range(40_000)]
    write({"birds.csv": "\n".join(["ring,kind,note", *rows, "1,9,1", "", *rows, '2,-1,"a,b"', *rows[:9]])})
    claim, frame = (
        value_of("import pandas\nmade = pandas.read_csv('birds.csv')"),
        pandas.read_csv("birds.csv", low_memory=False),
    )
    assert [each.form for each in claim.columns.values()] == [Form.COLUMN, Form.INDEX, Form.COLUMN]
    assert (claim.columns["kind"].low, claim.columns["kind"].high) == (-1, 9)
    for name, column in claim.columns.items():
        check(column, frame[name])


def test_a_wide_table_is_read_at_its_edges():
    import pandas

    write({"birds.csv": "".join(f"{n % 3},{'7,' * 98}{n % 5}\n" for n in range(2_000))})
    claim = value_of("import pandas\nmade = pandas.read_csv('birds.csv', header=None)")
    frame = pandas.read_csv("birds.csv", header=None)
    assert [claim.columns[at].high for at in (0, 7, 8, 91, 92, 99)] == [2, 7, None, None, 7, 4]
    for name, column in claim.columns.items():
        check(column, frame[name])


def test_json_lines_are_read_as_pandas_reads_them():
    import json

    import pandas

    rng = random.Random(0)
    kinds = [
        [0, 1, 5],
        [1.0, 2.0],
        [0.5, 1],
        ["wren", "kite"],
        ["1", "2"],
        [True, False],
        [1, None],
        [[1], 2],
        [1, "a"],
    ]
    for _ in range(150):
        fields = {name: rng.choice(kinds) for name in ("a", "b", "seen_at")}
        rows = [{name: rng.choice(held) for name, held in fields.items() if rng.random() < 0.95} for _ in range(5)]
        write({"birds.jsonl": "".join(json.dumps(row) + "\n" for row in rows)})
        claim = value_of("import pandas\nmade = pandas.read_json('birds.jsonl', lines=True)")
        frame = pandas.read_json("birds.jsonl", lines=True)
        assert list(claim.columns) == list(frame.columns)
        for name, column in claim.columns.items():
            check(column, frame[name])


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("0.5 1\n0.7   3 # a wren\n\n# none\n0.9\t2\n", "loadtxt('y.txt')[:, 1]"),
        ("a,b\n0.5,1\n0.7,3\n", "loadtxt('y.txt', delimiter=',', skiprows=1, usecols=-1, dtype=int)"),
        ("1\n3\n", "loadtxt('y.txt', dtype='int32')"),
        ("a;b\n0.5;1\n0.7;\n0.9;3\n", "genfromtxt('y.txt', delimiter=';', skip_header=1)[:, -1]"),
        ("0.5,1,wren\n0.7,3,kite\n", "genfromtxt('y.txt', delimiter=',', usecols=(1, 0))[:, 0]"),
    ],
)
def test_text_files_are_read_as_numpy_reads_them(text, call):
    import numpy
    import pandas

    write({"y.txt": text})
    claim = value_of(f"import numpy\nmade = numpy.{call}")
    assert (claim.low, claim.high) == (1, 3)
    check(claim, pandas.Series(eval(f"numpy.{call}", {"numpy": numpy})))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int64", "float32", "float64", ">i4", "float16"])
def test_arrays_are_read_as_numpy_saves_them(dtype):
    import numpy
    import pandas

    def loaded(array):
        numpy.save("y.npy", array.astype(dtype))
        return value_of("import numpy\nmade = numpy.load('y.npy')")

    ids, has_values = numpy.array([1, 4, 2, 2]), dtype not in (">i4", "float16")
    assert loaded(ids).form is (Form.INDEX if has_values else Form.COLUMN)
    check(loaded(ids), pandas.Series(ids.astype(numpy.dtype(dtype).name)))
    rows = numpy.eye(5)[ids]
    assert integer(loaded(rows).shape.last) == 5
    forms = [getattr(loaded(each), "form", None) for each in (rows, 1 - rows, rows * 2, numpy.asfortranarray(rows))]
    assert forms == ([Form.ONE_HOT, Form.MULTI_HOT, None, None] if has_values else [None] * 4)


def plain(value):
    """Unknown is `...`."""
    if isinstance(value, Dict):
        return {key: plain(arg.value) for key, arg in value.entries.items()}
    if isinstance(value, Seq):
        return [plain(each) for each in value.exact]
    return value.value if isinstance(value, Const) else ...


def test_yaml_is_read_as_pyyaml_reads_it():
    import yaml

    text = """\
numbers: [1_000, 0x1F, 017, 1e3, 1.0e+3, -.5, 1:30, "7", !!str 8, !!int "9"]
truths: [yes, No, on, ~, null, "", y]
base: &base {a: 1, b: 2}
other: &other {b: 3, c: 4}
merged: {a: 0, <<: [*base, *other]}
3: >
  folded
  text
twice: 1
twice: 2
"""
    write({"run.yaml": text})
    assert plain(value_of("import yaml\nmade = yaml.safe_load(open('run.yaml'))")) == yaml.safe_load(text)


def test_omegaconf_merges_and_interpolates_alike():
    first = """\
n: 2
name: net
head: {width: "${n}", same: "${.width}", up: "${..body.depth}"}
body: {depth: 1, sizes: [1]}
"""
    write({"a.yaml": first, "b.yaml": "n: 5\nbody: {sizes: [2, 3]}\nall: ${head}\ntitle: ${name}_${head.same}\n"})
    code = """\
from omegaconf import OmegaConf
both = OmegaConf.merge(OmegaConf.load("a.yaml"), OmegaConf.load("b.yaml"))
both.body.depth = 9
made = OmegaConf.to_container(both, resolve=True)
"""
    exec(code, ran := {})
    assert plain(value_of(code)) == ran["made"]


GROUPS = {
    "net/small.yaml": "width: 2\nfrom_small: 1\n",
    "net/large.yaml": "defaults: [small, {head: plain}]\nwidth: 8\n",
    "net/head/plain.yaml": "units: ${classes}\n",
    "net/head/top.yaml": "\n# @package _global_\nunits: 1\n",
    "data/birds.yaml": "# @package loading.files\nname: birds\n",
    "data/kites.yaml": "defaults:\n  - /net@teacher: small\n  - _self_\nname: kites\n",
    "extra/a.yaml": "a: 1\nboth: a\n",
    "extra/b.yaml": "# Too late:\n# @package _global_\nb: 1\nboth: b\n",
    "experiment/big.yaml": "# @package _global_\ndefaults: [{override /net: large}, {override /data: kites}]\nn: 7\n",
    "common.yaml": "classes: 5\nseed: 1\n",
}


@pytest.mark.parametrize(
    ("defaults", "overrides"),
    [
        ("[{net: small}, common]", []),
        ("[_self_, {net: large.yaml}, common]", []),
        ("[{net: large}, {data: birds}, _self_, {override net/head: top}]", []),
        ("[{net@student: large}, {net@_global_: small}, {data@here: birds}, _self_]", []),
        ("[{extra: [a, b]}, {optional local: default}, {data: null}, net/small, _self_]", []),
        ("[_self_, {net: small}, {data: birds}, {experiment: null}]", ["experiment=big"]),
        ("[_self_, {net: small}, {data: birds}, {experiment: big}]", ["net=small"]),
    ],
)
@pytest.mark.filterwarnings("ignore:.*_self_")
def test_hydra_composes_alike(defaults, overrides, project):
    write({f"conf/{name}": text for name, text in GROUPS.items()})
    write({"conf/train.yaml": f"defaults: {defaults}\nclasses: 3\nnet: {{width: 4}}\n"})
    code = f"""\
import hydra, omegaconf
with hydra.initialize_config_dir({str(project / "conf")!r}, version_base=None):
    made = omegaconf.OmegaConf.to_container(hydra.compose("train", {overrides}), resolve=True)
"""
    exec(code, ran := {})
    assert plain(value_of(code)) == ran["made"] | {"hydra": ...}


TASK = """\
import enum, pathlib, typing, lightning, torch
class Part:
    def __init__(self, width: int = 2):
        self.width = width
class Size(enum.Enum):
    small = 1
class Task(lightning.LightningModule):
    def __init__(self, given: {hint} = None):
        super().__init__()
        self.given = given
"""
PART = "{class_path: birds.Part, init_args: {width: 5}}"


@pytest.mark.parametrize("names_class", [True, False])
@pytest.mark.parametrize(
    ("hint", "written", "read", "is_known"),
    [
        ("int", "3", "", True),
        ("int", "'3'", "", False),
        ("int", "null", "", True),
        ("float", "1e-3", "", False),
        ("float", "0.5", "", True),
        ("bool", "false", "", True),
        ("bool", "'false'", "", False),
        ("str", "softmax", "", True),
        ("Size", "small", "", False),
        ("pathlib.Path", "birds", "", False),
        ("typing.Literal['mean', 'sum']", "sum", "", True),
        ("str | None", "sum", "", True),
        ("list[int]", "[4, 3]", "[-1]", True),
        ("list[int]", "[4, '3']", "[-1]", False),
        ("list[int]", "'[4, 3]'", "", False),
        ("dict", "{width: 3}", "['width']", True),
        ("Part", PART, ".width", True),
        ("typing.Optional[Part]", "{class_path: birds.Part}", ".width", True),
        ("typing.Any", PART, ".width", True),
        ("dict", "{width: 3, rate: 1e-3}", "['width']", True),
        ("dict[str, float]", "{width: 3, rate: 1e-3}", "['rate']", False),
        ("dict", PART, "['init_args']['width']", False),
        ("list[Part]", f"[{PART}]", "[0].width", True),
        ("typing.Callable[[], Part]", "{class_path: birds.Part}", "", False),
        ("Part", "{class_path: Part, init_args: {width: 5}}", ".width", False),
        ("Part", "{init_args: {width: 5}}", "", False),
        ("Part", "{width: 5}", "", False),
        ("Part", "birds.Part", "", False),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_lightning_builds_alike(hint, written, read, is_known, names_class, project, run_script, monkeypatch):
    arguments = f"{{given: {written}}}"
    section = f"{{class_path: birds.Task, init_args: {arguments}}}" if names_class else arguments
    code = f"""\
import birds
from lightning.pytorch.cli import LightningCLI
made = LightningCLI({"None" if names_class else "birds.Task"}, args=["-c", "run.yaml"], run=False).model.given{read}
"""
    monkeypatch.chdir(project)
    monkeypatch.syspath_prepend(project)
    write({"birds.py": TASK.format(hint=hint), "run.yaml": f"model: {section}\n", "train.py": code})
    claim, real = value_of(code), run_script(project / "train.py")["made"]
    assert (claim.value == real) if is_known else isinstance(claim, Unknown)
