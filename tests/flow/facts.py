"""Run the interpreter alone on one file, to look at values that no report shows."""

from textwrap import dedent

from onehot_lint.flow.interpreter import Interpreter
from onehot_lint.inputs.access import Access
from onehot_lint.libraries.registry import library
from onehot_lint.source.document import Document
from onehot_lint.source.parsing import ParsedFile
from onehot_lint.values.base import current


class _NoOtherFiles:
    whole, passed_over, is_imported = True, False, False
    access = Access("main.py", "", ask=lambda *_: "", read=lambda _: b"")

    def is_idle(self, _):
        return False

    def chain(self, *_):
        return []


def interpreted(code, path="main.py"):
    """The interpreter after the run, and the variables as the last statement left them."""
    library.load_all()
    flow = Interpreter(library, _NoOtherFiles())
    variables = {}
    run_cell = flow.run_cell

    def watched(parsed, frame):
        run_cell(parsed, frame)
        variables.update({name: current(value) for name, value in frame.scope.fields.items()})

    flow.run_cell = watched
    flow.run_entry(ParsedFile(Document(path, dedent(code).encode())))
    return flow, variables
