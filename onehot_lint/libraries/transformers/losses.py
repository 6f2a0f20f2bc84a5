"""The loss of a model that is given `labels=`."""

from __future__ import annotations

from typing import NamedTuple

from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.measures import Row
from onehot_lint.facts.shapes import difference
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.measuring import loss_value
from onehot_lint.libraries.transformers import rows
from onehot_lint.libraries.transformers.configs import Setting
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import Const, integer, is_none, text
from onehot_lint.values.trail import Site

_NAME = "the model's own loss"


class Maker(NamedTuple):
    """What the call that made a model shows of its loss."""

    site: Site
    is_for_audio: bool
    """Those heads always pick one class."""
    may_be_deberta: bool
    class_names: Value | None


def own_loss(call: Call, maker: Maker, task: Setting | None, logits: Value, target: Arg) -> Value:
    labels = as_array(call, target.value)
    loss = _loss(call, maker, task, logits, labels) if isinstance(logits, Scores) else None
    labels = _as_lists(labels) if loss and loss.target == "binary" else labels
    if any(step.site is target.site for step in labels.trail.ancestry(passing_only=True)):
        # They were written as a column of a data set, where they are not yet a tensor.
        labels = replace(labels, backend="python")
    written = Arg(loss, loss.written.site) if loss else Arg(call.unknown("a task that is not known"), maker.site)
    names = maker.class_names
    call.emit(LossApplied(call.site, "transformers", "call", written, target, Arg(logits), labels, class_names=names))
    return loss_value(call, "torch")


def _as_lists(labels: Array) -> Array:
    """Rows of whole numbers beyond 1 are several ids for a sample, which no cast would turn into flags."""
    if not isinstance(labels, Labels) or labels.form is not Form.INDEX or labels.rank != 2 or labels.floating:
        return labels
    is_listed = labels.exact and (labels.high or 0) > 1 and not labels.shape.is_column
    return replace(labels, form=Form.ID_LISTS, levels=None) if is_listed else labels


def _loss(call: Call, maker: Maker, task: Setting | None, logits: Scores, labels: Array) -> Loss | None:
    options, site = {}, maker.site
    if logits.rank == 4:
        # Each segmenter resizes its logits and skips labels in a way of its own.
        return None
    if logits.rank == 3:
        row: Row | None = rows.TOKENS
    elif maker.is_for_audio:
        row = rows.SINGLE_LABEL
    elif task and not is_none(task.given.value):
        row, options, site = rows.CHOSEN.get(text(task.given.value) or ""), {"problem_type": task.given}, task.site
    else:
        row = task and _inferred(logits, labels)
        row = rows.FORGIVING.get(row, row) if row and maker.may_be_deberta else row
    if row is None:
        return None
    trail = call.step("", *(arg.value for arg in options.values()))
    return Loss(row, "call", Arg(Const(_NAME), site), options, 0, trail, takes=row.takes, library="transformers")


def _inferred(logits: Scores, labels: Array) -> Row | None:
    """The library goes by the type of the labels: integers for one class, and any other for several.

    Only one of the two losses takes labels of a given shape. So where that is known it picks the row, and labels of the
    other type are a clash of that row, which a cast mends.
    """
    width, form = logits.width, getattr(labels, "form", None)
    if integer(width) == 1:
        return rows.REGRESSION
    recipe = width and width.trail.recipe
    if integer(width) is None and not (recipe and recipe.template.startswith("len(")):
        # There may be one output, which any number will do for.
        if labels.floating and labels.rank == 1:
            return rows.UNSIZED
        is_plain = labels.dtype == "int64" and getattr(labels, "low", None) == 0
        return rows.SINGLE_LABEL if form is Form.TEXT or (is_plain and labels.rank == 1) else None
    if labels.shape.is_column or form is Form.TEXT or (form is Form.ONE_HOT and labels.floating is False):
        return rows.SINGLE_LABEL
    is_wide = (integer(labels.shape.last) or 0) > 1 or difference(labels.shape.last, width) == 0
    if form in (Form.ONE_HOT, Form.MULTI_HOT) or (labels.rank == 2 and is_wide and form is not Form.INDEX):
        return rows.MULTI_LABEL
    return None if labels.dtype is None else rows.MULTI_LABEL if labels.floating else rows.SINGLE_LABEL
