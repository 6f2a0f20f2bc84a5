"""A notebook is refused or read, with its outputs, and an edit changes one cell and no other."""

import json

from onehot_lint.findings import Edit
from onehot_lint.inputs import outputs
from onehot_lint.source.document import Document, UnreadableError
from onehot_lint.source.parsing import ParsedFile


def _seed(source, *saved):
    cell = {"cell_type": "code", "execution_count": 1, "source": source, "outputs": saved}
    cells = [{"cell_type": "markdown", "source": "a"}, cell]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": "python"}}}).encode()


def _printed(text):
    return {"output_type": "stream", "name": "stdout", "text": [text]}


SEEDS = [
    _seed(["print('y:', y.shape, y.dtype)\n", "print(np.unique(y))"], _printed("y: (60, 10) int64\n[0 1 'a']\n")),
    _seed("print(f'{Counter(y)} {np.bincount(y)}')\n", _printed("Counter({0: 2, np.int64(1): 3}) [2 0 3]\n")),
    _seed("y.value_counts()", {"output_type": "execute_result", "data": {"text/plain": "y\n0   5\ndtype: int64"}}),
    _seed("%time fit('\xe9')\r\n!ls\n", {"output_type": "error", "evalue": "(None, 10)", "traceback": ["\x1b[0m"]}),
]


def read(data):
    try:
        document = Document("a.ipynb", data)
        cells = ParsedFile(document).cells
    except UnreadableError:
        return
    for parsed in cells:
        saved = document.saved[parsed.cell.number].outputs
        outputs.shown_by(parsed, saved)
        outputs.first_shape(outputs.error(saved))
    texts = {number: cell.text for number, cell in document.cells.items()}
    for cell in [parsed.cell for parsed in cells if parsed.cell.text and document.lossless][:1]:
        assert 1 <= document.file_row(cell.number, len(cell.line_starts)) <= document.text.count("\n") + 1
        edited = Document("a.ipynb", document.edited([Edit(cell.span(0, 0), "a\n")]))
        assert {number: each.text for number, each in edited.cells.items()} == texts | {cell.number: f"a\n{cell.text}"}
