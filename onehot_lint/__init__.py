"""A static linter for the label pipeline of ML training code. The API is described in `docs/api.md`."""

from onehot_lint.api import describe_rules, fix_paths, fix_source, lint_paths, lint_source, write_baseline
from onehot_lint.config import Options
from onehot_lint.findings import (
    Change,
    Edit,
    Failure,
    Finding,
    Fix,
    LeftOut,
    Related,
    Report,
    RuleDescription,
    Span,
    Stage,
    Trace,
    UsageError,
)

__version__ = "0.2.0"


def load_ipython_extension(shell: object) -> None:
    """`%load_ext onehot_lint` checks each cell from then on."""
    from onehot_lint import kernel

    kernel.load(shell)


def unload_ipython_extension(shell: object) -> None:
    from onehot_lint import kernel

    kernel.unload(shell)


__all__ = [
    "Change",
    "Edit",
    "Failure",
    "Finding",
    "Fix",
    "LeftOut",
    "Options",
    "Related",
    "Report",
    "RuleDescription",
    "Span",
    "Stage",
    "Trace",
    "UsageError",
    "__version__",
    "describe_rules",
    "fix_paths",
    "fix_source",
    "lint_paths",
    "lint_source",
    "write_baseline",
]
