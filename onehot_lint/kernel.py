"""The IPython extension. After each cell it checks the cells as they really ran, and prints what is new."""

from __future__ import annotations

import ast
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from onehot_lint import api
from onehot_lint.findings import Finding, Span
from onehot_lint.report import under_cell
from onehot_lint.report.text import inert, place
from onehot_lint.source import cpython, magics
from onehot_lint.source.notebook import HISTORY, MAX_HISTORY

_EVENT = "post_run_cell"
_NAME = "<kernel>.ipynb"
_PARTLY_RUN = "\n)"
"""Ends a cell that stopped at some unknown point. What a cell that does not parse may change is no longer known."""
_FORGET_VARIABLES = "%store -r"
_ARRAYS = {("numpy", "ndarray"), ("torch", "Tensor"), ("pandas", "Series"), ("tensorflow", "EagerTensor")}
_MOST_ARRAYS = 12


def _cell(source: str, count: int, *outputs: dict[str, str]) -> dict[str, Any]:
    return {"cell_type": "code", "source": source, "execution_count": count, "outputs": outputs}


class Watcher:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._cells: list[dict[str, Any]] = []
        self._layouts: dict[str, str] = {}
        self._shown: dict[tuple[str, ...], str | None] = {}
        """Each finding, with the front end's name for the cell that it is under."""
        self._has_complained = False
        history = shell.history_manager
        failed = getattr(history, "exceptions", None)
        # The last is the cell that is loading the extension.
        for count, source in list(enumerate(history.input_hist_raw if history else ()))[1:-1]:
            self._cells.append(_cell(source + _PARTLY_RUN * (count in (failed or ())), count))
        self._doubtful = 0
        """How many of the first cells may not have run to their end."""
        # Before version 9, IPython does not record which cells failed.
        if failed is None and hasattr(sys, "last_value") and self._cells:
            self._cells.append(_cell(_FORGET_VARIABLES, len(self._cells)))
            self._doubtful = len(self._cells)

    def after_cell(self, result: Any) -> None:
        try:
            if result is not None and result.error_before_exec is None and result.info.raw_cell.strip():
                sys.stdout.write(self._check(result))
        except KeyboardInterrupt:
            pass
        except Exception as error:
            if not self._has_complained:
                self._has_complained = True
                with suppress(Exception):
                    print(inert(f"onehot-lint could not check this cell: {error}"), file=sys.stderr)

    def _check(self, result: Any) -> str:
        source, error = result.info.raw_cell, result.error_in_exec
        count = result.execution_count or (self._cells[-1]["execution_count"] if self._cells else 1)
        if len(self._cells) >= MAX_HISTORY - 1:
            self._doubtful = max(self._doubtful - len(self._cells[: -MAX_HISTORY // 2]), 0)
            del self._cells[: -MAX_HISTORY // 2]
        if error is None:
            checked = kept = _cell(source, count)
        else:
            tried, done = _parts_run(source, _failing_row(error, self._shell.user_global_ns))
            checked, kept = _cell(tried, count, {"output_type": "error", "evalue": str(error)}), _cell(done, count)
        cells = [*self._cells, checked]
        text = json.dumps({"cells": cells, "metadata": {HISTORY: True}, "nbformat": 4})
        self._cells += [kept | {"typed": source}, *self._live_arrays(count)]
        report = api.lint_source(text, _NAME)
        if report.failures:
            raise RuntimeError(report.failures[0].message)

        def where(span: Span) -> str:
            is_own = os.path.basename(span.path) == _NAME
            return f"In[{report.sources.execution_count(span)}]:{span.row}:{span.column}" if is_own else place(span)

        fresh = self._not_on_screen(report.findings, len(cells), getattr(result.info, "cell_id", None))
        return under_cell.render(list(fresh), report.sources, where)

    def _not_on_screen(self, findings: tuple[Finding, ...], last: int, cell: str | None) -> Iterator[Finding]:
        """Running a cell again clears what was under it. `last` is its number here, and `cell` the front end's name."""
        cleared = {key for key, under in self._shown.items() if cell and under == cell}
        for finding in findings:
            number = finding.span.cell
            typed = self._cells[number - 1].get("typed", "") if number else finding.span.path
            key = finding.code, finding.severity, finding.fingerprint, finding.message, typed
            is_of_last = any(span.cell == last for span in (finding.span, *(each.span for each in finding.related)))
            is_certain = finding.code > "OH100" and (number is None or number > self._doubtful)
            if is_certain and (key not in self._shown or (key in cleared and is_of_last)):
                self._shown[key] = cell
                cleared.discard(key)
                yield finding

    def _live_arrays(self, count: int) -> list[dict[str, Any]]:
        """A cell that prints the shape and type of each array that has changed, with its output."""
        changed: dict[str, str] = {}
        for name, value in list(self._shell.user_ns.items()):
            # A subclass is the user's own code, which is never run.
            is_array = (str(type(value).__module__).partition(".")[0], type(value).__name__) in _ARRAYS
            if is_array and name.isidentifier() and not name.startswith("_") and len(changed) < _MOST_ARRAYS:
                with suppress(RuntimeError, TypeError):
                    layout = f"{tuple(value.shape)} {getattr(value.dtype, 'name', value.dtype)}"
                    if self._layouts.get(name) != (seen := f"{id(value)} {layout}"):
                        self._layouts[name], changed[name] = seen, layout
        source = "".join(f"print('{name}:', {name}.shape, {name}.dtype)\n" for name in changed)
        text = "".join(f"{name}: {layout}\n" for name, layout in changed.items())
        return [_cell(source, count, {"output_type": "stream", "name": "stdout", "text": text})] if changed else []


def _failing_row(error: BaseException, namespace: dict[str, Any]) -> int:
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals is not namespace:
        trace = trace.tb_next
    return trace.tb_lineno if trace else 0


def _parts_run(source: str, row: int) -> tuple[str, str]:
    """The cell up to the end of the statement that failed, and the part of it that took effect."""
    lines, masked = source.splitlines(keepends=True), magics.mask(source)
    if not row or source.lstrip().startswith("%%") or cpython.objection(masked):
        return source, source + _PARTLY_RUN
    # IPython numbers the rows from the first that is not blank.
    row += next(number for number, line in enumerate(lines) if line.strip())
    with cpython.quiet():
        failed = [each for each in ast.parse(masked).body if each.lineno <= row <= (each.end_lineno or 0)]
    if len(failed) != 1:
        return source, source + _PARTLY_RUN
    tried = "".join(lines[: failed[0].end_lineno])
    if hasattr(failed[0], "body"):
        return tried, tried if isinstance(failed[0], ast.For | ast.While) else tried + _PARTLY_RUN
    return tried, "".join(lines[: failed[0].lineno - 1])


def load(shell: Any) -> None:
    unload(shell)
    shell.events.register(_EVENT, Watcher(shell).after_cell)


def unload(shell: Any) -> None:
    for callback in list(shell.events.callbacks[_EVENT]):
        if getattr(callback, "__module__", None) == __name__:
            shell.events.unregister(_EVENT, callback)
