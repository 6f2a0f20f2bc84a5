"""Have a loss skip a filler, and keep the class ids of a mask as they are."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import uses
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.masks import Filler, filler_of
from onehot_lint.facts.padding import Padding
from onehot_lint.facts.program import Program
from onehot_lint.facts.rescaling import BRIGHTEST, Rescaled
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Remove, Rename, Replace, SetArgument, Unwrap, Wrap, need, set_argument
from onehot_lint.fixes.templates import spell
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import written
from onehot_lint.source import structure
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import Const, integer
from onehot_lint.values.trail import Site

_KEEP_FRACTIONS = ("from_numpy", "tensor", "as_tensor", "float", "array", "asarray", "contiguous")


@change
def ignore_filler(plan: Plan, faulty: Sequence[LossApplied], filler: Filler) -> str:
    program, option = plan.program, need(need(faulty[0].measure).row.ignore_option)
    count = filler.marked.filler.value if filler.marked else Const(filler.number)
    for use in faulty:
        measure = need(use.measure)
        need(measure.style == "call" and measure.editable and measure.complete and option not in measure.options)
        for other in program.sharing_loss(use) if use.loss else ():
            # The loss stops skipping its default, and PyTorch refuses the option beside rows of probabilities.
            its = filler_of(program, other.truth)
            need(its.number == filler.number if its else other.truth.is_ids and (other.truth.low or 0) >= 0)
        plan.edit(SetArgument(measure.written.site, option, [written(plan, count, measure.written.site)]))
    plan.doubt()
    return f"pass {option}={filler.number}"


@change
def fill_with_ignored(plan: Plan, faulty: Sequence[LossApplied], filler: Filler) -> str:
    """Only where the filler is a literal that no other code can be looking for."""
    given, ignored = need(filler.marked).filler, need(need(faulty[0].measure).ignored)
    need(given.site.quote == str(filler.number) and (integer(ignored) or 0) < 0)
    need(all(use.measure and integer(use.measure.ignored) == integer(ignored) for use in faulty))
    need(all(use.truth.dtype in ("int64", "int32") for use in faulty))
    places = {use.site.place for use in faulty} | {need(filler.marked).site.place}
    need(all(use.site.place in places for use in need(filler.marked).step.readers()))
    plan.edit(Replace(given.site, [written(plan, ignored, given.site)]))
    plan.doubt()
    return f"fill with {integer(ignored)}, which is ignored"


@change
def keep_ids(plan: Plan, event: Rescaled) -> str:
    """Where the same code also prepares the images, they would change too."""
    program, site, setting = plan.program, event.site, event.setting
    plan.doubt()
    need(not _has_other_callers(program, event.source.site))
    need(all(run.source.site.place == event.source.site.place for run in program.at_same_place(event)))
    if setting:
        text = spell(setting.nearest)
        plan.edit(set_argument(site, setting.keyword, setting.given, text))
        plan.edit(*map(Remove, setting.spare))
        return "resize with the nearest pixel"
    if event.plain_name:
        plan.edit(Rename(site, event.plain_name))
        return f"use {event.plain_name}"
    need(structure.is_division(site.node) and structure.is_operation(site.node))
    plan.edit(Unwrap(site, event.source.site))
    return f"do not divide by {BRIGHTEST}"


@change
def restore_ids(plan: Plan, event: Rescaled, labels: Value) -> str:
    """Undo the division where its result leaves a helper that the images go through too."""
    frame, pixels = event.source.site.frame, event.pixels
    need(event.way == "divided" and pixels is not None and pixels.backend in ("numpy", "torch"))
    returned, caller = structure.only_returned(frame.scope.node), need(frame.caller)
    steps = [step for step in labels.trail.ancestry(passing_only=True) if step.site.frame is frame]
    need(any(step.site.node is returned for step in steps) and structure.last_name(caller.node) == _name(event.site))
    need(all(structure.last_name(step.site.node) in _KEEP_FRACTIONS for step in steps if step is not event.step))
    need(not _has_other_callers(plan.program, caller))
    plan.edit(Wrap(caller, spell(f"({{}} * {BRIGHTEST}).round()")))
    plan.doubt()
    return f"multiply the mask by {BRIGHTEST} again"


def _name(site: Site) -> str:
    return site.frame.function.rpartition(".")[2]


def _has_other_callers(program: Program, site: Site) -> bool:
    """Whether a function around a site is called from several places."""
    name, caller = _name(site), site.frame.caller
    if caller is None or name in ("__getitem__", "__init__"):
        return False
    if structure.last_name(caller.node) != name:
        return True
    calls = [runs for runs in program.execution.evaluations.values() if structure.last_name(runs[0].node) == name]
    return len(calls) > 1 or _has_other_callers(program, caller)


@change
def pad_with_skipped(plan: Plan, faulty: Sequence[LossApplied], padding: Padding) -> str:
    skipped = need(integer(need(faulty[0].loss).ignored))
    for test in (each for each in padding.tests if each.verb is Verb.EQUALS):
        # A test against a copy of the old number would stop finding the padding.
        for copy in (arg for arg in test.operands if integer(arg.value) == padding.value):
            if not set(padding.origins).issuperset(copy.value.trail.origins()):
                need(copy.site.quote == str(padding.value))
                plan.edit(Replace(copy.site, [str(skipped)]))
    for origin in padding.origins:
        need(not uses.verbs(origin) & {Verb.LOOK_UP, Verb.SIZE, Verb.RESHAPE})
        plan.edit(Replace(origin.site, [str(skipped)]))
    plan.doubt()
    return f"pad with {skipped}"
