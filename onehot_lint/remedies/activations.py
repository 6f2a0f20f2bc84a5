"""Add, replace, remove or undo the last activation."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import readings, uses
from onehot_lint.facts.arrays import Activation, Activator, Form, Scores
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import Decoded, LossApplied, PrecisionMixed
from onehot_lint.facts.forms import Task
from onehot_lint.facts.modules import ModuleRan
from onehot_lint.facts.program import head_place
from onehot_lint.facts.shapes import difference
from onehot_lint.facts.verbs import LOOKS, SQUASHES, Verb
from onehot_lint.fixes.intents import (
    Discard,
    Intent,
    Remove,
    Rename,
    Replace,
    SetArgument,
    Unwrap,
    Wrap,
    need,
    set_argument,
)
from onehot_lint.fixes.templates import Quoted, chained, spell
from onehot_lint.remedies.heads import head_runs, need_alone, revise_scores, set_setting
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.remedies.operands import cast_where_refused, rewrite_outputs
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import for_loss, spelt
from onehot_lint.source import structure
from onehot_lint.values.base import replace
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import NOWHERE, Site

_ON_LOGITS = frozenset({*SQUASHES, Verb.CUT_AT_ZERO})
_LEAVES_VIEW = frozenset({Verb.OUT_OF_VIEW, Verb.SAVE, Verb.BY_POSITION})
_KEEPS_NUMBERS = frozenset({Verb.SAVE, Verb.BY_POSITION, Verb.AS_NUMBER, Verb.ADD})
_LAYERS = {"sigmoid": Op.SIGMOID_LAYER, "log_softmax": Op.LOG_SOFTMAX_LAYER}
_METHODS = {"sigmoid": Op.SIGMOID, "log_softmax": Op.LOG_SOFTMAX}
_INVERSES: dict[str, tuple[Op, str, Activation]] = {
    "softmax": (Op.LOG, "logarithm", "log_softmax"),
    "sigmoid": (Op.LOGIT, "logit", "linear"),
}


def fitting(use: LossApplied) -> Activation:
    """The activation that gives a cross-entropy its probabilities."""
    return "sigmoid" if use.row.target == "binary" else "softmax"


@change
def fit_head(plan: Plan, use: LossApplied, task: Task) -> str:
    """The loss for a task, and the activation that it then needs."""
    need(use.row.takes is not None)
    plan.doubt()
    if task == "multi-label":
        for each in plan.program.splits(use):
            plan.revise(each, labels=replace(plan.state(each).truth, form=Form.MULTI_HOT))
    swapped = swap_loss([use], "binary" if task == "multi-label" else task)
    takes = need(use.loss).takes
    if task == "multi-label" and not use.row.logits_option:
        if use.scores.activation == "softmax":
            swapped = set_activation(use, "linear" if takes == "logits" else "sigmoid") & swapped
        return plan.make(swapped & cast_where_refused(plan.program.sharing_loss(use)))
    if not use.row.logits_option or (takes == "logits" and use.scores.activation == "linear"):
        return plan.make(swapped)
    wanted: Activation = "softmax" if task in ("index", "one-hot") else "sigmoid"
    return plan.make(set_activation(use, wanted) & swapped & swap_loss([use], takes="probabilities"))


@change
def set_activation(plan: Plan, use: LossApplied, wanted: Activation, inner: bool = False) -> str:
    """With `inner`, it is the activation before the last one that changes."""
    scores = need(use.scores.before) if inner else use.scores
    activator = scores.activator
    if scores.activation == wanted:
        return ""
    need(wanted != "softmax" or not _is_reshaped(scores))
    if activator is None:
        head = need(scores.head)
        need(scores.activation == "linear" and scores.trail.origins()[0].site.node is head.site.node)
        need(not head.is_whole_model)
        need_alone(head.site, scores)
        intents: list[Intent] = [SetArgument(head.site, need(use.dialect.activation_keyword), [Quoted(wanted)])]
    elif activator.style == "argument":
        intents = [_as_argument(scores, activator, wanted)]
    else:
        need_alone(activator.applied or activator.site, scores)
        intents = _as_call(use, scores, activator, wanted)
    if not inner and "linear" in (wanted, scores.activation):
        broken = {Verb.CUT_PROBABILITY} if wanted == "linear" else _ON_LOGITS
        plan.ruins(readings.of_output(plan.program, scores), broken)
    revise_scores(plan, use, intents, lambda each: _with(each, activator, wanted))
    return f"drop the {scores.activation}" if wanted == "linear" else f"end the model in {wanted}"


def _with(scores: Scores, activator: Activator | None, wanted: Activation) -> Scores:
    """The scores once this activator, which may be an inner one, has become another."""
    if activator and scores.activator and scores.activator.site.node is not activator.site.node and scores.before:
        return replace(scores, before=_with(scores.before, activator, wanted))
    return replace(scores, activation=wanted, normalised=scores.width if wanted == "softmax" else None)


def _is_reshaped(scores: Scores) -> bool:
    """The activation ran over another axis than the one that the loss reads."""
    width = scores.head.width.value if scores.head and scores.before is None else (scores.before or scores).width
    return width is not None and scores.width is not None and difference(width, scores.width) != 0


def _as_argument(scores: Scores, activator: Activator, wanted: Activation) -> Intent:
    layer, given = activator.site, need(activator.name)
    is_on_head = scores.head is not None and scores.head.site.node is layer.node
    if wanted == "linear" and is_on_head and given.site.is_literal and layer.has_only_keywords_after(given.site):
        need_alone(layer, scores)
        return Remove(given.site)
    return set_setting(scores, layer, given, lambda _: [Quoted(wanted)])


def _as_call(use: LossApplied, scores: Scores, activator: Activator, wanted: Activation) -> list[Intent]:
    site, is_layer = activator.site, activator.style == "layer"
    if is_layer and Op.ACTIVATION_LAYER in use.dialect.spell:
        return [Replace(site, spelt(use.dialect, Op.ACTIVATION_LAYER, name=Quoted(wanted)))]
    if wanted == "linear":
        applied = need(activator.applied)
        need(applied is not NOWHERE and (is_layer or activator.operand is not None))
        return [Unwrap(applied, activator.operand) if activator.operand else Remove(applied)]
    name = wanted.title().replace("_", "") if is_layer else wanted
    if wanted == "sigmoid":
        return [Rename(site, name), *([Remove(activator.axis.site)] if activator.axis else [])]
    if scores.activation in ("softmax", "log_softmax"):
        need(structure.last_name(site.node).lower().replace("_", "") == need(scores.activation).replace("_", ""))
    else:
        need(structure.owner_name(site.node) in use.dialect.activation_modules)
    return [Rename(site, name)]


def place(scores: Scores, otherwise: Site) -> Site:
    """Where the activation is applied, or else where it is made."""
    activator = scores.activator
    if activator is None:
        return otherwise
    return activator.applied if activator.applied and activator.applied is not NOWHERE else activator.site


@change
def where_only_ranked(
    plan: Plan, faulty: Sequence[LossApplied], scores: Scores, site: Site | None = None, suited: Sequence[Verb] = ()
) -> str:
    """Apart from these losses, the activation at a site may only be ranked: any monotone change leaves that alone.

    `suited` are the readers that were written for what it is to become.
    """
    program, site = plan.program, site or need(scores.activator).site
    runs = program.activated_at(site)
    need(bool(runs))
    if all(use.output.site.node is site.node for use in faulty):
        return ""
    rankings = [each for each in program.all(Decoded) if _ranks_classes(each)]
    ranked = {step for each in rankings for step in each.given.trail.origins()}
    consumers = (
        place(use.scores, use.site) if use.scores is not scores and use.scores.before else use.site for use in faulty
    )
    content = {each.calls for each in (*(each.site for each in rankings), *consumers, *(use.site for use in faulty))}
    for run in runs:
        readers = uses.readers(run)
        need(all(each.verb in (*LOOKS, *suited) or each.site.calls in content for each in readers))
        # A result with no reader at all has gone where the analysis cannot follow, as into a notebook's output.
        need(bool(readers) or run.trail in ranked)
    steps = {run.trail for run in runs}
    for ran in program.all(ModuleRan):
        if not steps.isdisjoint(ran.scores.trail.origins()):
            need(not ran.has_unseen_users and not uses.verbs(ran.module) & _LEAVES_VIEW)
    return ""


def _ranks_classes(decoding: Decoded) -> bool:
    over_samples = decoding.axis is None or integer(decoding.axis.value) == 0
    return not over_samples or decoding.given.rank == 1 or not decoding.given.many


@change
def remove_activation(plan: Plan, faulty: Sequence[LossApplied], scores: Scores) -> str:
    """Saved weights still load: it has none, and no later layer has any, or these would not be its scores."""
    activator = need(scores.activator)
    applied = need(activator.applied)
    need(applied is not NOWHERE and (scores.before is None or scores.before.activation in ("linear", None)))
    need_alone(applied, scores)
    on_logits = [Verb.SIGMOID, Verb.CUT_AT_ZERO] if faulty[0].row.target == "binary" else [Verb.SOFTMAX]
    plan.make(where_only_ranked(faulty, scores, applied, on_logits))
    is_layer = activator.style == "layer"
    need(is_layer or activator.operand is not None)
    intents: list[Intent] = [Unwrap(applied, activator.operand) if activator.operand else Remove(applied)]
    intents += [Discard(activator.site)] if is_layer and activator.operand else []
    revise_scores(plan, faulty[0], intents, lambda each: _with(each, activator, "linear"))
    return f"remove the {scores.activation}"


@change
def undo_activation(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """For the loss alone."""
    given = need(faulty[0].scores.activation)
    op, name, left = need(_INVERSES.get(given))
    # Code that cuts a sigmoid at 0 wants it gone. With a softmax, that is how a search for the largest begins.
    verbs = {each.verb for each in readings.of_output(plan.program, faulty[0].scores)}
    need(given == "softmax" or Verb.CUT_AT_ZERO not in verbs)
    # In half precision the bounds would round to 0 and 1.
    ops = [Op.TO_FLOAT, op] if plan.program.all(PrecisionMixed) else [op]
    text = chained(*(for_loss(plan, faulty[0], each) for each in ops))
    for use in rewrite_outputs(plan, faulty, lambda _: text, lambda each: replace(each, activation=left, before=None)):
        # Under another option, the same call may get other scores.
        need(use.scores.activation == given and not use.scores.soft)
    return f"take the {name} at the loss"


@change
def apply_at_loss(plan: Plan, faulty: Sequence[LossApplied], wanted: Activation) -> str:
    text = for_loss(plan, faulty[0], _METHODS[wanted], axis=-1 if faulty[0].scores.class_axis == -1 else 1)
    for use in rewrite_outputs(plan, faulty, lambda _: text, lambda each: replace(each, activation=wanted)):
        need(use.scores.activation == "linear")
    plan.make(keep_logits(faulty))
    return f"apply {wanted} for the loss"


@change
def keep_logits(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    """The model goes on giving logits, to readers that may have been written for something else."""
    plan.follow(plan.program.sharing_head(faulty[0].scores))
    keeps = {*LOOKS, Verb.RANK, Verb.SORT, Verb.SIGMOID, Verb.SOFTMAX, Verb.CUT_AT_ZERO}
    readers = [
        each for each in readings.of_output(plan.program, faulty[0].scores) if each.site.place not in plan.followed
    ]
    plan.disturbs(readers, keeps, breaks={Verb.CUT_PROBABILITY})
    if any(each.verb not in keeps for each in readers) or readings.may_be_reloaded(plan.program, faulty[0].scores):
        plan.doubt()
    plan.alters(faulty[0].scores.model)
    return ""


@change
def end_with(plan: Plan, faulty: Sequence[LossApplied], wanted: Activation) -> str:
    """Follow the last layer with an activation that other code counts on."""
    program, first, scores = plan.program, faulty[0], faulty[0].scores
    verbs = {reader.verb for reader in readings.of_output(program, scores)}
    counts_on = Verb.CUT_PROBABILITY if wanted == "sigmoid" else Verb.EXP
    # Whoever chose a loss on probabilities takes the outputs for such, also where they are kept or averaged.
    is_kept = wanted == "sigmoid" and bool(verbs & _KEEPS_NUMBERS or readings.may_be_reloaded(program, scores))
    need((counts_on in verbs or is_kept) and not verbs & (_ON_LOGITS - {counts_on}))
    need(not (first.row.needs_full_precision and program.all(PrecisionMixed)))
    runs = head_runs(plan, scores)
    need(all(each in faulty for each in program.sharing_head(scores)))
    need(all({run.scores.trail for run in runs}.issuperset(use.scores.trail.origins()) for use in faulty))
    need(wanted == "sigmoid" or all(run.scores.class_axis == -1 for run in runs))
    need_alone(runs[0].scores.trail.site, scores)
    if runs[0].listed:
        text = spell("{}, {layer}", layer=spelt(first.dialect, _LAYERS[wanted], axis=-1))
    else:
        text = for_loss(plan, first, _METHODS[wanted], axis=-1)
    revise_scores(plan, first, [Wrap(runs[0].site, text)], lambda each: replace(each, activation=wanted))
    return f"end the model in {wanted}, which the code that reads its output expects"


@change
def set_axis(plan: Plan, use: LossApplied) -> str:
    scores = use.scores
    activator, class_axis = need(scores.activator), need(scores.before).class_axis or -1
    runs = plan.program.activated_at(activator.site)
    need(all(head_place(run) == head_place(scores) for run in runs))
    # Counted from the end, the class axis is right for a single sample too.
    axis = "1" if all(run.shape.from_end(1) == class_axis for run in runs) else str(class_axis)
    keyword = use.dialect.axis_keyword
    plan.edit(set_argument(activator.site, keyword, activator.axis, [axis]))
    return f"normalise over axis {axis}"
