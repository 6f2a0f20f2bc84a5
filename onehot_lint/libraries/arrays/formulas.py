"""Follow scores through the steps of a hand-written loss. Each function takes the plain result of its step."""

from __future__ import annotations

from onehot_lint.facts import formulas
from onehot_lint.facts.arrays import ENCODED, SQUASHED, Array, Form, Labels, Scores, is_logits
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.formulas import Entry, Formula, Stage, Term, is_raw, is_zeros_and_ones
from onehot_lint.facts.measures import Row
from onehot_lint.facts.modules import LossComputed
from onehot_lint.facts.uses import making
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.support import MODULES, axis_of, plain
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.scalars import Const, integer

EXPONENTIAL = "exp"
"""The note of such a step."""
_SMALL = 0.01
"""A number below this only keeps a logarithm finite."""
_MOST_FACTORS = 4
_BEFORE_LOGARITHM = (Stage.SCORES, Stage.OPPOSITE, Stage.PICKED)
_LOGARITHMS = (Stage.LOGARITHM, Stage.LOG_OF_OPPOSITE)


def _term(arg: Arg, of_any_array: bool = False) -> Term | None:
    value = arg.value
    if isinstance(value, Scores):
        if value.activation == "log_softmax":
            return Term(stage=Stage.LOGARITHM, entry=Entry(value, arg.site))
        is_followed = value.activation in SQUASHED or is_raw(value)
        return Term(stage=Stage.SCORES, entry=Entry(value, arg.site)) if is_followed else None
    if isinstance(value, Term) and value.stage and value.entry:
        if value.summed or value.stage is Stage.PICKED or value.shape == value.computed_in:
            return value
        moved = replace(value.entry.scores, shape=value.shape, class_axis=None, axis=None)
        return replace(value, entry=value.entry._replace(scores=moved))
    if of_any_array and type(value) is Array and value.rank in (1, 2) and integer(value.shape.rows) != 1:
        # A network that is itself written out has a shape, though no layer and no activation.
        scores = Scores(**value.common(), class_axis=-1 if value.rank == 2 else None)
        return Term(stage=Stage.SCORES, entry=Entry(scores, arg.site))
    return None


def _first(call: Call, of_any_array: bool = False) -> Term | None:
    return _term(call.args[0], of_any_array) if call.args else None


def _on(result: Array, term: Term | None) -> Array:
    return replace(term, **result.common(), computed_in=result.shape) if term and type(result) is Array else result


def as_scores(output: Value) -> Value:
    """What a library's loss is given, where arithmetic had the last word."""
    term = _term(Arg(output)) if isinstance(output, Term) else None
    if term and term.entry and term.stage is Stage.SCORES and not term.summed and term.entry.scores.is_probabilities:
        return replace(term.entry.scores, trail=output.trail)
    # A product with a matrix of weights has a width, though no layer made it.
    if type(output) is Array and output.rank == 2 and output.shape.last is not None:
        return Scores(**output.common(), class_axis=-1)
    return output


def _activated(call: Call, first: Array, second: Array, result: Array) -> Array:
    """For a division: `1 / (1 + exp(-s))`, or `exp(s) / exp(s).sum(axis=-1, keepdims=True)`."""
    total = making(second.trail) if _is_one(call.args[0]) or first.trail.note == EXPONENTIAL else None
    if total is None or not total.operands:
        return result
    if total.action == "+" and _is_one(call.args[0]) and any(map(_is_one, total.operands)):
        logits = next(filter(None, (_exponent(arg.value) for arg in total.operands)), None)
        return (
            replace(logits, trail=result.trail, activation="sigmoid", activator=None, before=logits)
            if logits
            else result
        )
    is_own_sum = total.action.endswith("sum") and total.operands[0].value is first and integer(second.shape.last) == 1
    logits = _exponent(first) if is_own_sum else None
    if logits is None or logits.class_axis != -1:
        return result
    made = replace(logits, trail=result.trail, activation="softmax", activator=None, before=logits)
    return replace(made, axis=-1, normalised=logits.width)


def _is_one(arg: Arg) -> bool:
    return isinstance(arg.value, Const) and arg.value.value == 1


def _exponent(power: Value) -> Scores | None:
    made = making(power.trail) if power.trail.note == EXPONENTIAL else None
    logits = made.operands[0].value if made and made.operands else None
    return logits if is_logits(logits) else None


def _is_squashed_twice(scores: Scores) -> bool:
    before = scores.before
    if before is None or scores.activator is None or scores.activator.operand is None:
        return False
    if scores.activation == "sigmoid" or before.activation != "sigmoid":
        return before.activation == ("sigmoid" if scores.activation == "sigmoid" else "softmax")
    return before.head is not None


def _report(call: Call, row: Row, term: Term, target: Arg | None, result: Array) -> None:
    assert term.entry
    scores, site, target = term.entry.scores, call.site, target or Arg(call.unknown())
    output = Arg(scores, term.entry.site)
    if _is_squashed_twice(scores) and scores.before and (own := scores.activator) and own.applied and own.operand:
        row = formulas.WITH_SIGMOID if scores.activation == "sigmoid" else formulas.WITH_SOFTMAX
        site, output = own.applied, Arg(scores.before, own.operand)
    elif row.target != "binary" and scores.class_axis != -1:
        # A fix would write rows, or read them, on the last axis.
        target = Arg(target.value)
    takes = "log-probabilities" if output.value is scores and scores.activation == "log_softmax" else row.takes
    written, backend = Arg(Const(row.name), site), scores.backend if scores.backend != "pandas" else None
    loss = Formula(row, "call", written, editable=False, takes=takes, clipped=term.clipped)
    dialect, labels = formulas.dialect_for(backend if backend != "python" else None), as_array(call, target.value)
    call.emit(LossApplied(site, "hand-written", "call", Arg(loss, site), target, output, labels, api=dialect))
    call.emit(LossComputed(site, result))


def combined(call: Call, symbol: str, first: Array, second: Array, result: Array) -> Array:
    """For an operator, or a function, whose first two arguments are these arrays."""
    left, right = call.args[:2]
    if symbol == "/" and type(result := _activated(call, first, second, result)) is Scores:
        return result
    for arg, beside, other in ((left, right, second), (right, left, first)):
        constant = beside.value.value if isinstance(beside.value, Const) else None
        term = _term(arg, of_any_array=symbol == "-" and constant == 1 and arg is right)
        if term is None:
            continue
        if isinstance(constant, int | float):
            term = _with_number(term, symbol, constant, arg is left)
        elif term.stage in _LOGARITHMS:
            term = _weighted(call, term, beside, result) if symbol == "*" else None
        else:
            term = _in_ratio(call, term, symbol, Arg(other, beside.site), arg is left, result)
        if term:
            return _on(result, term)
    return result


def _with_number(term: Term, symbol: str, number: float, on_left: bool) -> Term | None:
    if term.summed or term.stage not in _BEFORE_LOGARITHM:
        return term if symbol == "*" or (symbol == "+" and term.summed) else None
    if symbol == "+" and abs(number) < _SMALL:
        return term
    if term.stage is not Stage.SCORES:
        return None
    if symbol == "**" and on_left and number == 2:
        return replace(term, stage=Stage.SQUARED)
    return replace(term, stage=Stage.OPPOSITE) if symbol == "-" and not on_left and abs(number - 1) < _SMALL else None


def _factors(arg: Arg, depth: int = _MOST_FACTORS) -> list[tuple[Arg, bool]]:
    """What a product is made of, and for each factor whether it is taken from 1."""
    use = making(arg.value.trail) if depth and not arg.value.trail.passes else None
    if use and len(use.operands) == 2:
        action, (left, right) = use.action.rpartition(".")[2], use.operands
        if action in ("*", "mul", "multiply"):
            return [*_factors(left, depth - 1), *_factors(right, depth - 1)]
        if action in ("-", "subtract") and _is_one(left):
            return [(right, True)]
    return [] if isinstance(arg.value, Const) else [(arg, False)]


def _weighted(call: Call, term: Term, other: Arg, result: Array) -> Term | None:
    """A logarithm stays one under any weights, such as a focal loss has, until it meets its target."""
    assert term.entry
    scores, factors = term.entry.scores, _factors(other)
    if any(isinstance(arg.value, Scores) and not is_opposite for arg, is_opposite in factors):
        # An entropy, or a divergence from other scores.
        return None
    is_binary = term.stage is Stage.LOG_OF_OPPOSITE
    given = [arg for arg, is_opposite in factors if is_opposite == is_binary and not _is_own(arg.value)]
    if is_binary and given:
        _report(call, formulas.BINARY, term, max(given, key=lambda arg: isinstance(arg.value, Labels)), result)
        return None
    # After a sigmoid this is half of a binary cross-entropy, which the other half shows.
    for arg in given if scores.activation != "sigmoid" else ():
        labels = as_array(call, arg.value)
        is_rows = is_zeros_and_ones(labels) if is_raw(scores) else _holds_rows(labels)
        is_ids = isinstance(labels, Labels) and labels.is_ids and not is_raw(scores)
        if is_rows or is_ids or _is_squashed_twice(scores):
            _report(call, formulas.CROSS_ENTROPY, term, arg, result)
            return None if is_rows else term
    return term


def _is_own(value: Value) -> bool:
    return isinstance(value, Scores | Term)


def _holds_rows(array: Array) -> bool:
    """As they were encoded, or after smoothing or mixing."""
    if isinstance(array, Labels) and array.form is not None:
        return array.is_rows or array.form is Form.FLAGS
    return bool(array.shape.dims) and any(step.note.startswith(ENCODED) for step in array.trail.ancestry())


def _in_ratio(call: Call, term: Term, symbol: str, other: Arg, on_left: bool, result: Array) -> Term | None:
    assert term.entry
    stage, is_own = term.stage, _is_own(other.value)
    if stage is Stage.SCORES and symbol == "*" and other.value is term.entry.scores:
        return replace(term, stage=Stage.SQUARED)
    if stage is Stage.SCORES and symbol == "*" and not is_own and not term.summed:
        return replace(term, stage=Stage.OVERLAP, partner=other)
    if stage in (Stage.SCORES, Stage.SQUARED) and symbol == "+" and not is_own:
        return replace(term, stage=Stage.MASS, partner=other)
    if stage is Stage.MASS and term.summed:
        return term if symbol == "+" or (symbol == "-" and on_left) else None
    if stage is Stage.OVERLAP and term.summed:
        if symbol == "/" and on_left and _is_mass_of(other.value, term):
            row = formulas.OVERLAP if term.entry.scores.activation == "softmax" else formulas.BINARY_OVERLAP
            _report(call, row, term, term.partner, result)
        return term if symbol == "+" and not is_own else None
    return None


def _is_mass_of(divisor: Value, overlap: Term) -> bool:
    """The sum of the same scores and the same target. A masked or a weighted mean divides by only one of the two."""
    if not (isinstance(divisor, Term) and divisor.stage is Stage.MASS and divisor.summed):
        return False
    if not (divisor.entry and divisor.partner and overlap.entry and overlap.partner):
        return False
    has_same_scores = divisor.entry.scores.trail.origins() == overlap.entry.scores.trail.origins()
    target, total = overlap.partner.value.trail, divisor.partner.value.trail
    return has_same_scores and not set(target.origins()).isdisjoint(total.ancestry())


def summed(call: Call, result: Array) -> Array:
    term = _first(call) if call.short_name in ("sum", "reduce_sum") else None
    is_part_of_ratio = term and term.stage in (Stage.SCORES, Stage.SQUARED, Stage.OVERLAP, Stage.MASS)
    return _on(result, replace(term, summed=True)) if term and is_part_of_ratio else result


def squared(call: Call, result: Array) -> Array:
    term = _first(call)
    return _on(result, _with_number(term, "**", 2, on_left=True)) if term else result


def clipped(call: Call, floor: Arg | None, result: Array) -> Array:
    """Only a floor just above 0 is there for a logarithm's sake."""
    term, number = _first(call), floor.value.value if floor and isinstance(floor.value, Const) else 0
    is_guard = floor is not None and isinstance(number, int | float) and 0 <= number < _SMALL
    return _on(result, replace(term, clipped=True)) if term and is_guard and term.stage in _BEFORE_LOGARITHM else result


def logarithm(call: Call, result: Array) -> Array:
    term = _first(call, of_any_array=True)
    if term is None or term.entry is None or term.summed:
        return result
    if term.stage is Stage.PICKED:
        _report_pick(call, term, term.partner, result)
    elif term.stage is Stage.OPPOSITE and is_raw(term.entry.scores):
        # Nothing but a probability is taken from 1 and then put on a log scale, so this needs no target.
        _report(call, formulas.BINARY, term, None, result)
    elif term.stage in (Stage.SCORES, Stage.OPPOSITE):
        stage = Stage.LOGARITHM if term.stage is Stage.SCORES else Stage.LOG_OF_OPPOSITE
        return _on(result, replace(term, stage=stage))
    return result


def _report_pick(call: Call, term: Term, ids: Arg | None, result: Array) -> None:
    is_last = term.entry and term.entry.scores.class_axis in (-1, None)
    _report(call, formulas.PICKED if is_last else formulas.PICKED_SECOND, term, ids, result)


def picked(call: Call, ids: Arg, result: Array) -> Array:
    """One score from each row."""
    term = _first(call, of_any_array=True)
    if term is None or term.summed or term.stage not in (Stage.SCORES, Stage.LOGARITHM):
        return result
    if term.stage is Stage.LOGARITHM:
        _report_pick(call, term, ids, result)
        return result
    return replace(term, **result.common(), stage=Stage.PICKED, partner=ids)


@library.method("array", "gather", "take_along_dim")
@library.function("torch.gather", "torch.take_along_dim")
@library.function("take_along_axis", within=MODULES)
def gather(call: Call) -> Value | None:
    is_axis_first = call.short_name == "gather"
    ids = call.given(2 if is_axis_first else 1, "index", "indices")
    return ids and picked_along(call, ids, axis_of(call, 1 if is_axis_first else 2))


def picked_along(call: Call, ids: Arg, axis: int | None) -> Array | None:
    term, index = _first(call, of_any_array=True), as_array(call, ids.value)
    if term is None or term.entry is None or axis is None:
        return None
    scores = term.entry.scores
    is_class_axis = scores.class_axis is not None and (
        scores.shape.from_end(axis) == scores.class_axis or (axis, scores.rank) == (1, None)
    )
    if not is_class_axis and axis != scores.axis:
        return None
    made = plain(call, as_array(call, call.first), shape=index.shape, dtype=scores.dtype)
    # Several picks from a row are the best few, or a new order.
    is_several = index.rank == scores.rank and (integer(index.shape.dim(axis)) or 1) > 1
    return made if is_several and getattr(index, "form", None) is not Form.ONE_HOT else picked(call, ids, made)
