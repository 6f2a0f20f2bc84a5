"""A notebook as it was really run: the order of its execution counts, and the errors that it saved."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from functools import cache, partial

from onehot_lint import rules
from onehot_lint.facts.measures import Harm
from onehot_lint.facts.notebooks import LabelError, Notebook
from onehot_lint.facts.program import Program
from onehot_lint.flow.interpreter import Interpreter
from onehot_lint.inputs import outputs
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.run.cells import CellInterpreter
from onehot_lint.run.placing import Placer
from onehot_lint.run.project import Project, program_of
from onehot_lint.run.results import SAVED_ERROR, Candidate, Job
from onehot_lint.source.parsing import ParsedFile
from onehot_lint.values.trail import Site


def interpret(
    job: Job, project: Project, file: ParsedFile, kind: type[CellInterpreter] = CellInterpreter
) -> tuple[Interpreter, Program]:
    if "%%writefile" in file.code or "%%file" in file.code:
        from onehot_lint.source.written import Written

        project.written = Written(file, partial(project.ask, "module", file.path))
    notebook = _as_saved(file)
    notebook.in_saved_order = cache(partial(_in_saved_order, job, project, file, notebook))
    flow = kind(project, file, notebook)
    flow.run_entry(file)
    program = program_of(flow, job)
    program.notebook = notebook
    return flow, program


def _as_saved(file: ParsedFile) -> Notebook:
    saved = {number or 0: each for number, each in file.document.saved.items()}
    counts = {number: each.execution_count for number, each in saved.items() if each.execution_count}
    messages = {number: outputs.error(each.outputs) for number, each in saved.items() if each.outputs}
    errors = {number: error for number, message in messages.items() if message and (error := _label_error(message))}
    return Notebook(file.path, counts, frozenset(number for number in messages if not messages[number]), errors)


def _label_error(message: str) -> LabelError | None:
    from onehot_lint import errors

    causes = errors.label_causes(message)
    named = dict.fromkeys(code for cause in causes for code in cause.codes)
    has_negative = "Target -1 " in message or "value of -1 " in message
    return LabelError(tuple(named), outputs.first_shape(message), has_negative, causes[0].message) if causes else None


def _in_saved_order(job: Job, project: Project, file: ParsedFile, notebook: Notebook) -> Program | None:
    counts = notebook.counts
    # A count that occurs twice is from another session, and then the counts give no order.
    if not file.document.out_of_order or len(set(counts.values())) < len(counts):
        return None
    by_count = {counts[number]: parsed for parsed in file.cells if (number := parsed.cell.number or 0) in counts}
    as_run = copy.copy(file)
    as_run.cells = [by_count[count] for count in sorted(by_count)]
    return interpret(job, project, as_run)[1]


def unexplained_errors(
    job: Job, flow: Interpreter, notebook: Notebook, placer: Placer, found: Sequence[Candidate]
) -> Iterator[Candidate]:
    """A note for each saved label error that no finding accounts for. The cell may have been mended since."""
    findings = [each.finding for each in found if each.finding.severity != "note"]
    places = (span for each in findings for span in (each.span, *(related.span for related in each.related)))
    explained = {span.cell for span in places if span.path == notebook.path}
    for number, error in notebook.errors.items():
        code, *others = error.codes
        site = _likeliest_site(flow, notebook, number)
        if (
            site
            and code in job.selected
            and number not in explained
            and all(f.code not in error.codes for f in findings)
        ):
            message = f'this cell last failed with an error like "{error.example}"; the usual cause is {_cause(code)}'
            rarer = f" (rarer causes: {', '.join(others)})" * bool(others)
            advice = f"see `onehot-lint --explain {code}`{rarer}; if it is mended already, run the cell again"
            candidate = placer.candidate(code, Fault(Harm.FRAGILE, site, message, advice), "")
            fingerprint = SAVED_ERROR + candidate.finding.fingerprint
            yield candidate._replace(finding=candidate.finding._replace(fingerprint=fingerprint))


def _cause(code: str) -> str:
    return rules.page(code).partition("\n")[0].removeprefix("Reports ").rstrip(".")


def _likeliest_site(flow: Interpreter, notebook: Notebook, number: int) -> Site | None:
    """The cell's last call that has to do with labels, or else its last statement."""
    end = notebook.ends[number]
    calls = (
        each.site.outermost for each in reversed(flow.events) if each.site.outermost.frame.parsed is end.frame.parsed
    )
    body = end.frame.parsed.tree.body
    return next(calls, None) or (Site(body[-1], end.frame) if body else None)
