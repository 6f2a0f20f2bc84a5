"""Reports one-hot targets for PyTorch's `NLLLoss`, and integer one-hot targets for `CrossEntropyLoss`.

## Why is this bad?
`NLLLoss` takes one class index for each sample. `CrossEntropyLoss` takes rows only as floating-point probabilities, and
`F.one_hot` gives integers. Both raise.

## When it stays silent
On floating-point rows for `CrossEntropyLoss`, which give the same loss as indices.

## Fix
Passes the indices: drops an encoding that only the loss reads, or else takes the `argmax` at the loss. Safe.
"""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import forms
from onehot_lint.facts.arrays import Form
from onehot_lint.facts.clashes import clashing
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.program import Program
from onehot_lint.remedies.conversions import decode_targets
from onehot_lint.remedies.encoders import drop_unread_encoding
from onehot_lint.rules.shared.fault import Fault, of_labels
from onehot_lint.rules.shared.telling import loss_name, target_name, target_site


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.ROWS_FOR_IDS, under="OH304"):
        use = found.first
        takes = "class indices or floating-point rows" if use.row.takes_soft_rows else "class indices"
        is_one_hot = use.truth.form is Form.ONE_HOT or forms.has_rows_second(use) or forms.is_flattened(use)
        holds = ("one-hot rows" if is_one_hot else "rows") + " of integers" * use.row.takes_soft_rows
        yield of_labels(
            found,
            target_site(use),
            f"{loss_name(use)} takes {takes}, but {target_name(use)} holds {holds}",
            "pass the class indices" + ", or make the rows floats" * (use.row.takes_soft_rows and not is_one_hot),
            drop_unread_encoding(found.uses),
            decode_targets(found.uses),
        )
