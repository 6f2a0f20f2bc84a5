"""Any comment may be asked what it hides or declares, and has its place within the text."""

from onehot_lint.source.document import Document, UnreadableError
from onehot_lint.source.parsing import ParsedCell
from onehot_lint.source.suppression import suppressions
from onehot_lint.source.wishes import Wishes

SEEDS = [
    b"a = 1  # onehot-lint: ignore[OH201, sparse-loss-on-one-hot] why # noqa: E501, OH101\n",
    b"# onehot-lint: ignore-file[OH1]\nif a:  # Onehot_lint: disable=OH-201\n    b = '#' \\\n + 1\n# noqa OH201\n",
    b"x, y = f()  # onehot-lint: labels[y: 0..20, ignore=255]\nfor y in z: a  # onehot-lint: labels[one-hot 10]\n",
]


def read(data):
    try:
        document = Document("a.py", data)
    except UnreadableError:
        return
    cell, wishes = document.cells[None], Wishes(document)
    for comment in suppressions(cell):
        comment.hides("OH201")
        assert cell.text[cell.offset(comment.span.row, comment.span.column)] == "#"
    parsed = ParsedCell(cell)
    for statement in parsed.tree.body[-1:]:
        wishes.forbid_fix(cell.span(*parsed.positions.statement_range(statement)), "OH201")
