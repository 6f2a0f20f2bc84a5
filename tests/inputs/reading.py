"""Ask the interpreter for a value, in a program that may read the files of the working folder."""

import os

from onehot_lint import Options
from onehot_lint.flow.interpreter import Interpreter
from onehot_lint.libraries.registry import library
from onehot_lint.run.project import Project
from onehot_lint.run.results import Job
from onehot_lint.run.trees import Trees
from onehot_lint.run.workspace import Workspace
from onehot_lint.values.base import current


def value_of(code):
    """That of the variable `made`."""
    path, workspace = os.path.abspath("main.py"), Workspace(Options(isolated=True))
    workspace.set_buffer(path, code.encode())
    job = Job(path, (), workspace.configuration.of(path).thresholds, False, False, whole=True)
    project = Project(job, workspace.files, workspace.inputs, Trees())
    flow = Interpreter(library, project)
    flow.run_entry(project.parse(path))
    return current(flow.modules[path].scope.fields["made"])
