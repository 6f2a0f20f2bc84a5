"""Reports a loss that needs one-hot labels and is given class indices, 0/1 labels or a single label column.

## Why is this bad?
`fit` raises a shape error: `(n,)` labels against `(n, k)` outputs. With a single output unit the shapes agree, the loss
is always 0, and nothing is learnt. The mean squared error and the hinge loss after a softmax need one-hot labels too;
Keras 2 runs them on indices, and learns little.

Outside Keras it covers losses such as optax's `softmax_cross_entropy`, timm's `SoftTargetCrossEntropy`, and PyTorch's
`MSELoss` on a score for each class.

## When it stays silent
When the form of the labels is not known.

## Fix
Passes the one-hot twin if the program made one, or keeps an encoding whose result is thrown away.
Otherwise uses the sparse loss and metrics, which keep their names. Where a metric or an option needs one-hot labels,
encodes them at the call. Safe where the labels are known to be indices and every use of the model is in view. With a
single output unit, the head changes too, which is unsafe.

Where other code reads `y.shape[1]` or `y[:, i]` of the same labels, the only fix is one encoding where they are made.
It is unsafe. An `argmax` of single labels, which would always give 0, is dropped with the fix.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import label_readings, predictions
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.activations import fit_head
from onehot_lint.remedies.conversions import encode_targets, keep_encodings, pass_twins, twin
from onehot_lint.remedies.heads import set_width
from onehot_lint.remedies.losses import swap_loss
from onehot_lint.remedies.sources import encode_at_source
from onehot_lint.remedies.two_classes import one_sigmoid_unit, two_units
from onehot_lint.rules.shared.fault import Fault, of_labels
from onehot_lint.rules.shared.telling import loss_for, loss_name, loss_site, one_unit_help, target_name, target_site


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.IDS_FOR_ROWS, Clash.IDS_IN_FORMULA, Clash.IDS_FOR_ONE_UNIT):
        use, every = found.first, found.uses
        holds = "class indices" if use.truth.form is Form.INDEX else "one value for each sample"
        site = target_site(use) if twin(program, use) else loss_site(use)
        message = f"{loss_name(use)} needs one-hot labels, but {target_name(use)} holds {holds}"
        if reads := label_readings.missing_widths(program, use.truth):
            decodings = predictions.taken_for_rows(program, use.truth)
            fault = of_labels(found, site, message, "one-hot encode them where they are made", encode_at_source(every))
            notes = [(reads[0].site, "this needs one-hot rows too")]
            yield fault._replace(notes=[*fault.notes, *notes], consequences=decodings)
        elif found.clash is not Clash.IDS_FOR_ONE_UNIT:
            advice = f"one-hot encode the labels, or use {loss_for(use, 'index')}"
            changes = [pass_twins(every), keep_encodings(every), swap_loss(every, "index"), encode_targets(every)]
            changes += [encode_at_source(every)] if label_readings.ranked_in_vain(program, use.truth) else []
            yield of_labels(
                found, site, message, advice, *changes, label=f"expects shape (n, {use.units or 'classes'})"
            )
        else:
            changes = [one_sigmoid_unit(use), two_units(use), set_width(use) & fit_head(use, "index")]
            yield of_labels(
                found, site, message, one_unit_help(use), *changes, label="with one output unit, nothing is learnt"
            )
