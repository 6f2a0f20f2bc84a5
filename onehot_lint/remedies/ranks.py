"""Give a model one row of scores for each sample, or for each step."""

from __future__ import annotations

from itertools import takewhile

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import EVERY_STEP, SAMPLES_SECOND, Scores
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.modules import LAST_STEP
from onehot_lint.facts.shapes import Shape, difference
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import InsertBefore, Intent, Remove, SetArgument, Wrap, need
from onehot_lint.fixes.templates import SUBJECT, Code, Text
from onehot_lint.remedies.heads import head_runs, need_alone, needed_width, revise_scores, set_setting
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import dialect_at, spelt, written
from onehot_lint.source import structure
from onehot_lint.values.base import replace
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Site

_MOVES = ("permute", "transpose", "swapaxes", "movedim", "view", "reshape", "unsqueeze")


def _flat(scores: Scores) -> Scores:
    return replace(scores, shape=Shape((None, scores.width)), class_axis=-1)


def _revise(plan: Plan, use: LossApplied, intent: Intent) -> None:
    """Any other use of the head must want its axes gone too."""
    need(all(each.truth.rank in (None, 1, 2) for each in plan.program.sharing_head(use.scores)))
    need_alone(intent.site, use.scores)
    revise_scores(plan, use, [intent], _flat)


def _is_dense(use: LossApplied, site: Site) -> bool:
    return uses.name_of(site) in use.dialect.dense_layers


@change
def keep_last_step(plan: Plan, use: LossApplied) -> str:
    option = _recurrent_layer(use, EVERY_STEP)
    need(option.is_literal and structure.is_keyword_argument(option.frame.parsed.positions.parent(option.node)))
    _revise(plan, use, Remove(option))
    return "keep only the last step"


@change
def keep_every_step(plan: Plan, use: LossApplied) -> str:
    """The labels must have a step for each of the input, which only the program's author knows."""
    layer, shape = _recurrent_layer(use, LAST_STEP), Shape((None, None, use.scores.width))
    need(all(each.truth.rank in (None, use.truth.rank) for each in plan.program.sharing_head(use.scores)))
    need_alone(layer, use.scores)
    intent = SetArgument(layer, "return_sequences", ["True"])
    revise_scores(plan, use, [intent], lambda each: replace(each, shape=shape))
    plan.assume("there is a label for each step of the input")
    return "keep every step"


def _recurrent_layer(use: LossApplied, note: str) -> Site:
    """Only layers that take any rank may follow it."""
    step = use.scores.trail
    while step.note != note:
        if not step.passes and not (use.scores.activator and step.site.node is use.scores.activator.site.node):
            need(_is_dense(use, step.site))
            # A layer that is wrapped to run on each step needs the steps.
            _put_before(step.site, [])
        need(len(step.parents) == 1)
        step = step.parents[0]
    return step.site


@change
def flatten_before_head(plan: Plan, use: LossApplied) -> str:
    head = need(use.scores.head).site
    need(_is_dense(use, head))
    need_alone(head, use.scores)
    _revise(plan, use, _put_before(head, spelt(use.dialect, Op.FLATTEN_LAYER)))
    plan.assume("every sample has the same size")
    return "flatten the input of the last layer"


def _put_before(layer: Site, new: Text) -> Intent:
    """For a layer that is listed, applied on the spot, or added to a model."""
    parent = layer.frame.parsed.positions.parent
    if structure.is_listed_in_argument(layer.node, parent):
        return Wrap(layer, [*new, ", ", SUBJECT])
    if operand := structure.sole_argument(parent(layer.node)):
        return Wrap(Site(operand, layer.frame), [*new, "(", SUBJECT, ")"])
    call, method = (Site(node, layer.frame) for node in need(structure.statement_that_passes(layer.node, parent)))
    need(uses.verb_at(call) is Verb.EXTEND)
    return InsertBefore(call, [Code(method), "(", *new, ")"])


@change
def pool_head(plan: Plan, use: LossApplied) -> str:
    """Average the head's scores where the program applies it, so that every reader gets one row a sample."""
    scores, runs = use.scores, head_runs(plan, use.scores)
    need(all(not each.listed and each.scores.rank == scores.rank for each in runs))
    need(all(each.scores.class_axis == scores.class_axis for each in runs) and scores.activation == "linear")
    rank, samples = need(scores.rank), _sample_axis(scores)
    axes = tuple(axis for axis in range(rank) if axis not in (samples, rank + need(scores.class_axis)))
    dialect = dialect_at(plan, use.dialect.tensors, runs[0].site)
    _revise(plan, use, Wrap(runs[0].site, spelt(dialect, Op.MEAN, axis=str(axes if len(axes) > 1 else axes[0]))))
    plan.assume(f"the {('first', 'second')[samples]} axis runs over the samples")
    return "average the scores over the steps or pixels"


def _sample_axis(scores: Scores) -> int:
    """A recurrent layer may have put the samples second. Once its axes are moved, they may be anywhere."""
    steps = list(scores.trail.ancestry())
    if scores.many or all(step.note != SAMPLES_SECOND for step in steps):
        return 0
    since = takewhile(lambda step: step.note != SAMPLES_SECOND, steps)
    need(scores.rank == 3 and all(len(step.parents) == 1 and uses.name_of(step.site) not in _MOVES for step in since))
    return 1


@change
def fit_reshape(plan: Plan, use: LossApplied) -> str:
    """Give the last layer the width of the rows that its output is cut into, if that is what the labels need."""
    scores, head, count = use.scores, need(use.scores.head), need(use.scores.shape.last)
    need(difference(needed_width(plan.program.splits(use)), count) == 0)
    intent = set_setting(scores, head.site, head.width, lambda site: [written(plan, count, site)])
    revise_scores(plan, use, [intent], lambda each: replace(each, class_axis=-1))
    return f"give the last layer {integer(count)} outputs"
