"""A program's settings file is refused or read, and each value that has a place can be given a site there."""

from onehot_lint.inputs import UnreadError, settings, yaml_trees  # noqa: F401  (imported here to be instrumented)
from onehot_lint.source.document import Cell
from onehot_lint.source.settings import SettingsCell

KINDS = ("YAML", "JSON", "TOML", "INI")
SEEDS = [
    b"0a: &a {b: 1, c: [2.5, 'x', ~]}\nd: {<<: *a, e: !!int \"7\", f: !g h, i: 1:30}\nj: |\n  k\n_target_: a.b\n",
    b'1{"a": {"b": 1, "b": -2.5e3}, "c": [true, null, "d\\"\\u00e9", NaN], "_target_": "a.b"}',
    b"2a = 1 # b = 2\n[c.d]\n'e' = \"f.g\"\nh = [{i = 0x1F}, 2020-01-01, -inf]\n[[j]]\nk = '''l'''\n",
    b"3[DEFAULT]\na = 1\n; b\n[c]\nA: d.e\n  f\ng =\n",
]


def _scalars(setting):
    parts = setting.value.values() if isinstance(setting.value, dict) else setting.value
    if not isinstance(setting.value, dict | list):
        return [setting]
    return [each for part in parts for each in _scalars(part)]


def read(data):
    kind, text = KINDS[sum(data[:1]) % len(KINDS)], data[1:].decode(errors="ignore")
    try:
        tree = settings.parse(text, kind)
    except UnreadError:
        return
    cell = SettingsCell(Cell("a", None, text))
    for value, start, end, _ in _scalars(tree):
        assert 0 <= start <= end <= len(text)
        cell.literal(value, start, end)
        if isinstance(value, str) and all(map(str.isidentifier, value.split("."))) and value in text[start:end]:
            cell.name(value, start, end)
