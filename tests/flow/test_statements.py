import pytest

from tests.flow.probe import HOT, IDS, UNKNOWN, probed

CASES = {
    "rebinding": ("y = ids\ny = hot\nprobe(y)", [HOT]),
    "swap": ("a, b = ids, hot\na, b = b, a\nprobe(a)", [HOT]),
    "nested unpacking": ("(_, a), *rest, b = (1, ids), 2, 3, hot\nprobe(a)\nprobe(b)", [IDS, HOT]),
    "walrus": ("print(y := hot)\nprobe(y)", [HOT]),
    "a change in place reaches an alias": ("y = ids\nids += 1\nprobe(y)", ["integers 1 to 3, shape (n,)"]),
    "a new value does not": ("y = ids\nids = ids + 1\nprobe(y)", [IDS]),
    "a known condition": ("y = ids\nif 2 > 1:\n    y = hot\nprobe(y)", [HOT]),
    "branches that disagree": ("y = ids\nif input():\n    y = hot\nprobe(y)", [UNKNOWN]),
    "branches that agree": ("if input():\n    y = hot\nelse:\n    y = np.eye(3)[ids]\nprobe(y)", [HOT]),
    "a branch does not leak into its twin": ("y = ids\nif input():\n    y = hot\nelse:\n    probe(y)", [IDS]),
    "a branch that raises": ("y = hot\nif input():\n    y = ids\n    raise ValueError\nprobe(y)", [HOT]),
    "a branch that exits": ("import sys\ny = hot\nif input():\n    y = ids\n    sys.exit()\nprobe(y)", [HOT]),
    "None or a value": ("y = None\nif input():\n    y = hot\nprobe(y)", [HOT]),
    "a conditional expression": ("probe(hot if len([1]) == 1 else ids)", [HOT]),
    "a failed try": ("y = ids\ntry:\n    y = hot\nexcept OSError:\n    pass\nprobe(y)", [UNKNOWN]),
    "match": ("y = ids\nmatch input():\n    case 'a':\n        y = hot\n    case _:\n        y = hot\nprobe(y)", [HOT]),
    "with": ("with open('f') as file:\n    y = hot\nprobe(y)", [HOT]),
    "an unrolled loop": ("for y in (ids, hot):\n    probe(y)", [IDS, HOT]),
    "a loop's second pass is a real one": (
        "y = ids\nfor _ in range(5):\n    probe(y)\n    y = np.eye(3)[ids]",
        [IDS, HOT],
    ),
    "unless there is none": ("y = ids\nfor _ in range(1):\n    probe(y)\n    y = np.eye(3)[ids]", [IDS]),
    "break": ("for y in (hot, ids):\n    break\nprobe(y)", [HOT]),
    "a break on some paths": ("for y in (hot, ids):\n    if input():\n        break\nprobe(y)", [UNKNOWN]),
    "a list built in a loop": (
        "y = []\nfor i, _ in enumerate('abc'):\n    for _ in open('f'):\n        y.append(i)\nprobe(np.array(y))",
        [IDS],
    ),
    "a counter has no known end": (
        "y, n = [], 0\nfor _ in open('f'):\n    y.append(n)\n    n += 1\nprobe(np.array(y))",
        ["class indices, shape (n,)"],
    ),
    "a filter leaves only bounds": (
        "y = []\nfor each in ids:\n    if each < 2:\n        y.append(each)\nprobe(np.array(y))",
        ["integers within 0 to 2, shape (n,)"],
    ),
    "so does continue": (
        "y = []\nfor each in ids:\n    if each > 1:\n        continue\n    y.append(each)\nprobe(np.array(y))",
        ["integers within 0 to 2, shape (n,)"],
    ),
    "a placeholder may never survive": (
        "y = []\nfor line in open('f'):\n    k = -1\n    if line:\n        k = 2\n    y.append(k)\nprobe(np.array(y))",
        ["integers within -1 to 2, shape (n,)"],
    ),
    "while": ("y = ids\nwhile True:\n    y = hot\n    if input():\n        break\nprobe(y)", [HOT]),
    "a comprehension": ("probe(np.array([{'a': 0, 'b': 1, 'c': 2}[w] for w in open('f')]))", [IDS]),
    "a comprehension keeps its variable": ("y = hot\n[y for y in (ids,)]\nprobe(y)", [HOT]),
    "a dict": ("d = {'y': ids}\nd['y'] = hot\nprobe(d['y'])\nprobe(d.get('z', ids))", [IDS, HOT]),
    "a write through an unknown key": ("d = {'y': ids}\nd[input()] = hot\nprobe(d['y'])", [UNKNOWN]),
    "an unknown call may change a list": ("import other\nys = [hot]\nother.f(ys)\nprobe(ys[0])", [UNKNOWN]),
    "a known library does not": ("ys = [hot]\nprint(ys)\nprobe(ys[0])", [HOT]),
}


@pytest.mark.parametrize(("code", "expected"), CASES.values(), ids=CASES)
def test_statements(tmp_path, code, expected):
    assert probed(tmp_path, code) == expected


@pytest.mark.parametrize("skip", ["", "    if not name:\n        continue\n"])
def test_a_list_of_unknown_items_grows_with_each_pass(tmp_path, skip):
    loop = f"for name in listed():\n    y.append(len(names))\n{skip}    names.append(name)\n"
    assert probed(tmp_path, f"y, names = [], []\n{loop}probe(np.array(y))\n") == [UNKNOWN]
