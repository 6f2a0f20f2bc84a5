"""Facts in words, for messages and traces."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.dialects import Dialect, Op, of_backend
from onehot_lint.facts.forms import is_from_binarizer
from onehot_lint.facts.losses import Loss, Measure
from onehot_lint.facts.measures import Row
from onehot_lint.values.base import Value
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import NOWHERE, Site, Step


def labels(array: Array) -> str:
    shape = f", shape {array.shape}" if array.rank else ""
    if not isinstance(array, Labels) or array.form is None:
        return f"an array{shape}"
    known_range = array.form is Form.INDEX and array.low is not None and array.high is not None
    if known_range:
        return f"integers {'' if array.exact else 'within '}{array.low} to {array.high}{shape}"
    width = integer(array.width) if array.is_rows and not shape else None
    return f"{array.form.value}{f' of {width} columns' if width else shape}"


def form(given: Labels) -> str:
    if given.flat_of or is_from_binarizer(given):
        return f"{'flattened ' * bool(given.flat_of)}{Form.ONE_HOT.value}"
    return given.form.value if given.form else "values of an unknown form"


def name_like(measure: Measure, row: Row) -> str:
    """A sibling's class or its function, as the measure itself is written."""
    return row.class_name if measure.shown == measure.row.class_name else row.name


def settings(row: Row) -> str:
    """To follow the row's name."""
    return "".join(f" with {name}={setting!r}" for name, setting in row.sets.items())


def options(row: Row) -> str:
    """Those that tell it from its siblings, as they are written."""
    return ", ".join(f"{name}={setting!r}".replace("'", '"') for name, setting in row.sets.items())


def operation(dialect: Dialect, op: Op, **holes: int) -> str:
    """On the arrays that its losses take, as in `.long()`."""
    return of_backend(dialect.tensors).spell[op].removeprefix("{}").removeprefix("$").format("...", **holes)


def scores(output: Scores) -> str:
    width = integer(output.width)
    kind = {"linear": "logits", None: "an unknown activation"}.get(output.activation, output.activation)
    return f"{width} unit{'s' * (width != 1)}, {kind}" if width else str(kind)


def loss(applied: Loss) -> str:
    return applied.name + (f", on {applied.takes}" if applied.takes else "")


def made_at(value: Value) -> Site:
    """Where a value got its present form."""
    return value.trail.origins()[0].site if value.trail.origins() else value.trail.site


def lost_at(value: Value) -> Step:
    """The step past which the analysis knows nothing of a value. Its note is the reason."""
    steps = [step for step in value.trail.ancestry() if step.site is not NOWHERE]
    return next((step for step in steps if step.lost), steps[-1] if steps else value.trail)
