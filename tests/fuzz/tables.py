"""A table is refused or summarised, and the summary is the same wherever its pieces end."""

import io
from unittest.mock import patch

from onehot_lint.inputs import UnreadError, npy, records, tables
from onehot_lint.inputs.tables import BLANKS, Layout

LAYOUTS = [
    Layout(),
    Layout(wanted=frozenset([1])),
    Layout(header=None, width=3, rows=4),
    Layout(header=1, skipped=1, trims=True),
    Layout(";", decimal=",", comment="#", as_text=frozenset([0])),
    Layout("\t", quote=None),
    Layout(BLANKS),
    Layout(BLANKS, header=None, quote=None, comment="#"),
]
SEEDS = [
    *(b"%d" % at + b'a,b,c\n1,"x,y",2.5\n\n3,"q""r\ns", NA\n4,"x,y",\n5,it"s,true\n' for at in range(4)),
    b'4a;b # c\n1;2,5\n"#";1e3\n',
    b'5a\tb\n1\t"\n',
    *(b"%d" % at + b'a  b\n 1\t"c d"\n2 # e\n' for at in (6, 7)),
    b'8{"a": 1, "b": "c"}\n\n{"a": 2.0, "d": [null], "e": true}\n',
    b"9{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2), }\n\0\1\1\0",
]


def _summary(text, choice):
    stream = io.StringIO(text, newline=None)
    try:
        return tables.summarise(stream, LAYOUTS[choice]) if choice < len(LAYOUTS) else records.summarise(stream)
    except UnreadError:
        return None


def _read_array(data):
    line, _, body = data.partition(b"\n")
    try:
        header = npy.header(line[:246].decode("latin-1"))
        if header.code:
            npy.summarise(bytes(header.length) + body, header)
    except UnreadError:
        return


def read(data):
    choice, text = (sum(data[:1]) - ord("0")) % 10, data[1:].decode(errors="ignore")
    if choice > len(LAYOUTS):
        _read_array(data[1:])
    elif (whole := _summary(text, choice)) and len(text) < 5_000:
        with patch.object(tables, "_PIECE", 7):
            assert _summary(text, choice) in (whole, None)
