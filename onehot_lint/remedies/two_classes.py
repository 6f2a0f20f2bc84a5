"""A task with two classes has two valid heads. The way that the predictions are read picks one."""

from __future__ import annotations

from onehot_lint.facts import forms, readings
from onehot_lint.facts.arrays import source_of
from onehot_lint.facts.clashes import clashes
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.measures import Clash, Scale
from onehot_lint.fixes.intents import need
from onehot_lint.fixes.templates import chained
from onehot_lint.remedies.activations import fit_head, set_activation
from onehot_lint.remedies.heads import set_width
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.remedies.operands import rewrite_target, targets
from onehot_lint.remedies.plan import Plan, change


@change
def for_two_classes(plan: Plan, use: LossApplied) -> str:
    """Withdraws the changes beside it unless the labels can be 0 and 1."""
    program = plan.program
    plan.doubt()
    need(all(forms.may_have_two_classes(plan.state(each)) for each in program.splits(use)))
    if not forms.has_two_classes(plan.state(use)):
        # Another model that tells more classes apart in the same labels speaks against there being two.
        source = use.labels and source_of(use.labels)
        need(
            not any(
                each.labels and source_of(each.labels) is source and (each.units or 0) > 2 for each in program.losses
            )
        )
        plan.assume("the labels are 0 and 1")
    return ""


@change
def one_sigmoid_unit(plan: Plan, use: LossApplied) -> str:
    need(not readings.by_class(plan.program, use.scores))
    fitted = for_two_classes(use) & fit_head(use, "binary")
    need(use.row.logits_option is not None or use.scores.activation in ("linear", "sigmoid"))
    return plan.make(fitted if use.units == 1 else set_width(use, 1) & fitted)


@change
def binary_loss_in_loop(plan: Plan, use: LossApplied) -> str:
    """The one unit stays as it is, and the targets get the shape and the type that its loss takes."""
    activation = use.scores.activation
    need(use.role == "call" and not use.row.logits_option and activation in ("linear", "sigmoid"))
    need(not readings.by_class(plan.program, use.scores))
    every = plan.program.splits(use)
    takes: Scale = "probabilities" if activation == "sigmoid" else "logits"
    words = plan.make(for_two_classes(use) & swap_loss(every, "binary", takes))
    for each in targets(plan, every):
        if clashes(plan.program, plan.state(each)).keys() & {Clash.UNIT_AXIS, Clash.NOT_FLOAT}:
            rewrite_target(plan, each, chained(), each.truth)
    return words


@change
def sigmoid_alone(plan: Plan, use: LossApplied) -> str:
    """For a loss that stays as it is. One on any numbers may have targets that no sigmoid can reach."""
    need(
        use.loss is not None and use.scores.activation == "softmax" and not readings.by_class(plan.program, use.scores)
    )
    need(
        forms.has_two_classes(use)
        if use.row.target == "any"
        else (use.row.target, need(use.loss).takes) == ("binary", "probabilities")
    )
    return plan.make(set_activation(use, "sigmoid"))


@change
def two_units(plan: Plan, use: LossApplied) -> str:
    need(forms.is_ids(use) and (use.row.logits_option is not None or use.row.target == "index"))
    return plan.make(for_two_classes(use) & set_width(use, 2) & fit_head(use, "index"))
