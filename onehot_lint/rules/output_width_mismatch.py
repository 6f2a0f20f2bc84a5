"""Reports a last layer whose width does not fit the labels.

## Why is this bad?
One-hot and multi-hot labels need exactly one output for each column, class indices need an output for the largest
index, and a binary loss on one label a sample needs a single output. Otherwise the loss raises; under XLA, which Keras
turns on with a GPU, an index that is too large gives NaN instead. One unit under a categorical loss cannot tell any
classes apart, and if it is squeezed, PyTorch picks among the samples of a batch in silence. It is only a warning on a
model that is seen to do nothing but predict, and where a table or a folder has fewer classes than the head, since it
may be a sample.

`tf.one_hot` and `np.eye` keep the last axis of a column of labels, such as CIFAR's. Rows of shape `(n, 1, k)` do not
fit `(n, k)` outputs either.

## When it stays silent
On a head that is wider than the labels need under an index loss, and when the number of classes is only an upper bound.

## Fix
Gives the head the labels' width, with the activation and the loss that it then needs. An encoder that is narrower than
the head, and may not hold its labels, gets the head's width instead. Grades such as 3 to 8, beside six outputs, are
shifted to start at 0.

Two classes can have one sigmoid unit or two softmax units: the fix picks the one that suits the code that reads the
predictions. Unsafe, because the labels may be what is wrong, and saved weights no longer load. A column is squeezed
before it is encoded, which is safe where only the loss reads the rows.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import forms, readings
from onehot_lint.facts.arrays import Form, Scores
from onehot_lint.facts.clashes import Clashing, clashing
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.forms import Task
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.remedies.activations import fit_head
from onehot_lint.remedies.conversions import decode_targets, encode_targets
from onehot_lint.remedies.encoders import squeeze_before_encoding
from onehot_lint.remedies.heads import for_one_class_a_sample, set_width
from onehot_lint.remedies.numbering import shift_at_losses
from onehot_lint.remedies.plan import Change
from onehot_lint.remedies.ranks import fit_reshape
from onehot_lint.remedies.spelling import literal_of
from onehot_lint.remedies.two_classes import binary_loss_in_loop, for_two_classes, one_sigmoid_unit, two_units
from onehot_lint.remedies.widths import widen_to_head
from onehot_lint.rules.shared.fault import Fault, activations, of_labels, unless_idle
from onehot_lint.rules.shared.telling import called, counted, loss_for, loss_name, loss_site, one_unit_help
from onehot_lint.values.scalars import integer
from onehot_lint.values.softness import basis_of
from onehot_lint.values.trail import Basis

_KINDS = (Clash.OTHER_COLUMNS, Clash.INDEX_TOO_LARGE, Clash.MANY_UNITS, Clash.ONE_UNIT)


def check(program: Program) -> Iterator[Fault]:
    for found in map(_unless_sampled, map(unless_idle, clashing(program, *_KINDS))):
        use, scores = found.first, found.first.scores
        site = scores.head.site if scores.head and use.truth.form else loss_site(use)
        message = f"the model has {_outputs(scores)}, but {_disagreement(found)}"
        fault = of_labels(found, site, message, _help(found), *_changes(program, found))
        has_wrong_loss = found.clash is Clash.MANY_UNITS or forms.picks_among_samples(use)
        yield fault._replace(consequences=activations(found.uses)) if has_wrong_loss else fault
    for found in clashing(program, Clash.REGROUPED):
        if head := found.first.scores.head:
            units, width = integer(head.width.value), integer(found.first.scores.shape.last)
            message = f"the model has {units} outputs, but they are reshaped into rows of {width}"
            yield of_labels(found, head.site, message, "use one count for both", fit_reshape(found.first))
    for found in clashing(program, Clash.SPARE_AXIS):
        if encoding := found.first.truth.encoding:
            column = called(encoding.source, "the labels")
            message = (
                f"{encoding.encoder} keeps the last axis of {column}, so the target has one axis more than the output"
            )
            advice, label = "squeeze the column before it is encoded", "gives shape (n, 1, classes)"
            yield of_labels(found, encoding.site, message, advice, squeeze_before_encoding(found.uses), label=label)


def _unless_sampled(found: Clashing) -> Clashing:
    """The files in a repository may be a sample, and lack classes that the real data has."""
    labels, units = found.first.truth, found.first.units or 0
    count = integer(labels.width) if labels.form is Form.ONE_HOT else None
    is_counted = count is not None and labels.high == count - 1 and basis_of(labels.width) is Basis.READ
    return found._replace(harm=Harm.MISLEADS) if is_counted and (count or 0) < units else found


def _outputs(scores: Scores) -> str:
    if width := integer(scores.width) or (scores.class_axis is None and scores.head_units):
        return counted(width, "output")
    return f"`{scores.head.width.site.quote}` outputs" if scores.head else "several outputs"


def _disagreement(found: Clashing) -> str:
    use, labels, target = found.first, found.first.truth, called(found.first.target, "the target")
    if found.clash is Clash.INDEX_TOO_LARGE:
        return f"{target} goes up to {labels.high}" if labels.high else f"the largest label of {target} needs one more"
    if found.clash is Clash.MANY_UNITS:
        return f"{loss_name(use)} needs a label for each, and {target} has one for each sample"
    if found.clash is Clash.ONE_UNIT and use.row.target == "any":
        return "its predictions are read with argmax, which then always gives 0"
    if forms.picks_among_samples(use):
        return f"{loss_name(use)} needs one for each class, and takes the samples of a batch for the classes"
    if found.clash is Clash.ONE_UNIT:
        return f"{loss_name(use)} needs one for each class"
    if columns := integer(labels.width):
        return f"{target} has {counted(columns, 'column')}"
    if labels.high is None or use.units == 1:
        return f"{target} has {'one column for each class' if use.units == 1 else 'another number of columns'}"
    return f"{target} has {'at most ' * (labels.high < (use.units or 0))}{labels.high + 1} columns"


def _starts_late(found: Clashing) -> bool:
    """Grades such as 3 to 8, with an output for each."""
    low, high = found.first.truth.low or 0, found.first.truth.high or 0
    return found.clash is Clash.INDEX_TOO_LARGE and low > 1 and high - low + 1 == found.first.units


def _help(found: Clashing) -> str:
    use = found.first
    if found.clash is Clash.MANY_UNITS:
        return f"give the last layer one output, or use {loss_for(use, 'index')}"
    if _starts_late(found):
        return f"subtract {use.truth.low} from the labels, and add it back to decoded predictions"
    if forms.has_void(use.truth) and use.row.ignore_option:
        return f"if {forms.VOID} marks pixels of no class, pass {use.row.ignore_option}={forms.VOID} to the loss"
    picks_a_class = found.clash is Clash.ONE_UNIT and use.row.target != "any"
    return one_unit_help(use) if picks_a_class else "give the last layer one output for each class"


def _may_not_hold_its_labels(program: Program, use: LossApplied) -> bool:
    """An encoder that is narrower than the head may be the one with the wrong count."""
    rows, encoding = use.truth, program.encoder_of_columns(use.truth)
    if (difference(rows.width, use.scores.width) or 0) >= 0:
        return False
    if encoding:
        ids, is_chosen = encoding.labels, not encoding.inferred
    else:
        # Rows that are made by hand have no encoder, but may have a width that was written as a number.
        ids, is_chosen = rows, rows.form is Form.ONE_HOT and rows.width is not None and bool(literal_of(rows.width))
    return is_chosen and (ids.high is None or ids.high >= (integer(rows.width) or 0))


def _changes(program: Program, found: Clashing) -> list[Change]:
    use, every = found.first, found.uses
    if found.clash is Clash.MANY_UNITS:
        as_classes = for_one_class_a_sample(use) & fit_head(use, "index")
        as_rows = for_one_class_a_sample(use) & for_two_classes(use) & encode_targets(every)
        prefers_one = use.scores.activation != "softmax" and use.units == 2
        return [*([one_sigmoid_unit(use), as_classes] if prefers_one else [as_classes, one_sigmoid_unit(use)]), as_rows]
    if forms.picks_among_samples(use):
        return [binary_loss_in_loop(use)]
    if _starts_late(found):
        return [shift_at_losses(use)]
    if use.units != 1:
        return [widen_to_head(every)] if _may_not_hold_its_labels(program, use) else [set_width(use)]
    if found.clash is Clash.ONE_UNIT and use.row.target == "any":
        # The library turns to a classification loss once there are several outputs and whole numbers.
        return [set_width(use)] if use.truth.dtype == "int64" and use.truth.exact else []
    task: Task = "index" if use.truth.is_ids else "one-hot" if use.truth.form is Form.ONE_HOT else "multi-label"
    wider = set_width(use, per_label=task == "multi-label")
    if forms.may_have_two_classes(use):
        return [one_sigmoid_unit(use), two_units(use), binary_loss_in_loop(use), wider & fit_head(use, task)]
    # Two one-hot columns say no more than the one that a sigmoid unit takes.
    as_flags = decode_targets(every) & for_two_classes(use) & fit_head(use, "binary")
    widened = wider & fit_head(use, task) if use.row.logits_option else wider
    return [widened] if readings.by_class(program, use.scores) else [widened, as_flags]
