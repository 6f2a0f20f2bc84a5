"""Analyse one entry file with its imports. This is where libcst is first needed."""

from __future__ import annotations

from contextlib import closing

from onehot_lint import rules
from onehot_lint.flow.interpreter import Interpreter
from onehot_lint.libraries.registry import library
from onehot_lint.run import host
from onehot_lint.run.files import Files
from onehot_lint.run.inputs import Inputs
from onehot_lint.run.placing import Placer
from onehot_lint.run.project import Project, program_of
from onehot_lint.run.results import Candidate, Job, Result
from onehot_lint.run.training import training_calls
from onehot_lint.run.trees import Trees
from onehot_lint.values.trail import NOWHERE, unlink


def _lacks_safe_fix(candidate: Candidate) -> bool:
    return candidate.finding.code != "OH001" and not any(each.fix.safe for each in candidate.proposals)


def _with_safe_fixes(result: Result, blind: Result) -> Result:
    """What was read supports no safe fix, but takes none away that was shown to be safe without it."""
    shown = {(each.finding.code, each.finding.span, each.root): each.proposals for each in blind.candidates}

    def graded(candidate: Candidate) -> Candidate:
        safe = [
            each
            for each in shown.get((candidate.finding.code, candidate.finding.span, candidate.root), ())
            if each.fix.safe
        ]
        return candidate._replace(proposals=(*safe, *candidate.proposals))

    return result._replace(candidates=tuple(map(graded, result.candidates)))


class Analyser:
    def __init__(self, files: Files) -> None:
        self._files, self._trees = files, Trees()

    def run(self, job: Job, inputs: Inputs) -> Result:
        return host.sheltered(lambda: self._guarded(job, inputs))

    def _guarded(self, job: Job, inputs: Inputs) -> Result:
        try:
            return self.analyse(job, inputs)
        except Exception as error:
            innermost = error.__traceback__
            while innermost and innermost.tb_next:
                innermost = innermost.tb_next
            where = (
                f" in {innermost.tb_frame.f_globals.get('__name__')}, line {innermost.tb_lineno}" if innermost else ""
            )
            return Result(failure=f"internal error{where}: {type(error).__name__}: {error}")

    def analyse(self, job: Job, inputs: Inputs) -> Result:
        with closing(Project(job, self._files, inputs, self._trees)) as project:
            return self._looks_at(job, project)

    def _looks_at(self, job: Job, project: Project) -> Result:
        project.parse(job.path)
        host.spare_collector()
        result = self._result(job, project)
        if project.passed_over and any(each.finding.code != "OH001" for each in result.candidates):
            # Any definition may read what is at fault, and so bear on a finding's severity or on its fix.
            project.whole, project.passed_over = True, False
            host.collect()
            result = self._result(job, project)
        if any(map(_lacks_safe_fix, result.candidates)) and project.access.has_seen:
            project.access.is_blind = True
            result = _with_safe_fixes(result, self._result(job, project))
        return result

    def _result(self, job: Job, project: Project) -> Result:
        try:
            return self._look(job, project)
        finally:
            unlink()

    def _look(self, job: Job, project: Project) -> Result:
        file = project.parse(job.path)
        if file is not None and file.document.is_notebook:
            from onehot_lint.run import notebooks

            flow, program = notebooks.interpret(job, project, file)
        else:
            flow = Interpreter(library, project)
            if file is not None:
                flow.run_entry(file)
            program = program_of(flow, job)
        placer = Placer(project, program)
        candidates = [*placer.unreadable(), *placer.malformed()]
        seen = set()
        for code, fault in rules.faults(program, job.selected) if flow.events else ():
            root = flow.root_at(max([fault.site.tick, *(site.tick for site, _ in fault.notes)]))
            if (
                fault.site is not NOWHERE
                and root not in flow.reached
                and (code, fault.site.place, root, fault.message) not in seen
            ):
                seen.add((code, fault.site.place, root, fault.message))
                candidates.append(placer.candidate(code, fault, root))
        if program.notebook is not None:
            candidates += list(notebooks.unexplained_errors(job, flow, program.notebook, placer, candidates))
        own = f"{job.path}::"
        texts = (each.code for each in project.parsed.values())
        calls = tuple(
            call for call in training_calls(program, flow.root_at, texts, job.trace) if call.root not in flow.reached
        )
        # What it trains when run as a script rests on its top level too, and no importer sees that.
        ran = flow.ran | {own for call in calls if not call.root}
        return Result(
            tuple(candidates),
            calls,
            tuple(sorted(key for key in flow.reached if not key.startswith(own))),
            tuple(sorted(key for key in ran if job.imported or not key.startswith(own))),
            tuple(sorted((key, root) for root, keys in flow.tried.items() for key in keys - ran)),
            tuple(sorted(key for key in flow.handed_out if job.imported or not key.startswith(own))),
            tuple(sorted(filter(project.could_matter, flow.left_out - flow.reached))),
            project.passed_over,
            inputs=project.inputs,
        )
