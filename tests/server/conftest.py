import sys

import pytest_asyncio

from tests.server.editor import Editor

SABOTAGED = """
from onehot_lint.cli import main
from onehot_lint.run import analysis, repair, review

def failing(function, word, files_of):
    def wrapper(self, *arguments):
        if any(word in data for data in files_of(self).overlay.values()):
            raise RuntimeError("sabotage")
        return function(self, *arguments)
    return wrapper

analysis.Analyser.analyse = failing(analysis.Analyser.analyse, b"break_analysis", lambda self: self._files)
review.Review.findings = failing(review.Review.findings, b"break_merging", lambda self: self.files)
are_gone = repair._are_gone
repair._are_gone = lambda chosen, *rest: "refuse_fixes" not in chosen[0].span.path and are_gone(chosen, *rest)
main(["--server"])
"""


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def shared_editor(tmp_path_factory):
    editor = await Editor.start(tmp_path_factory.mktemp("root"))
    yield editor
    await editor.stop()


@pytest_asyncio.fixture(loop_scope="session")
async def editor(shared_editor, project):
    """With VS Code's capabilities. Most tests share one server, as the files of a working day do."""
    yield shared_editor
    shared_editor.close_all()


@pytest_asyncio.fixture(loop_scope="session")
async def start(project):
    started = []

    async def start(**details):
        started.append(await Editor.start(project, **details))
        return started[-1]

    yield start
    for editor in started:
        await editor.stop()


@pytest_asyncio.fixture(loop_scope="session")
async def sabotaged(start):
    return await start(command=[sys.executable, "-c", SABOTAGED])
