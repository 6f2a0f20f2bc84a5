"""How a program reads its labels outside the loss. That tells which form it was written for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.events import Decoded, EstimatorUsed, LossApplied, MetricApplied
from onehot_lint.facts.program import Program
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import Verb
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import Scalar, integer
from onehot_lint.values.trail import Step, Use

_BY_POSITIONS = frozenset({"gather", "scatter", "scatter_", "take_along_dim", "index_select"})


def missing_widths(program: Program, labels: Value) -> list[Reader]:
    """Each `y.shape[1]`, `y[:, i]` or `y * scores` that fails because these labels, or another split, are flat."""
    return program.once_for_all_splits(_missing_widths, labels)


def _missing_widths(_: Program, labels: Value) -> list[Reader]:
    origins = set(labels.trail.origins())
    flat = ((each, flat_operand(each)) for each in uses.of_all_splits(labels))
    return [each for each, step in flat if step and not origins.isdisjoint(step.origins()) and _needs_width(each)]


def flat_operand(reader: Reader) -> Step | None:
    return next((arg.value.trail for arg in reader.operands if _is_flat(arg.value)), None)


def _is_flat(value: Value) -> bool:
    return getattr(value, "rank", None) in (0, 1)


def _needs_width(reader: Reader) -> bool:
    if reader.verb is Verb.SHAPE:
        return _axis_read(reader) == "1"
    if reader.verb in (Verb.MULTIPLY, Verb.SUBTRACT):
        return any(_is_row_of_predictions(arg.value) for arg in reader.operands)
    return reader.verb is Verb.COLUMN_BY_POSITION and _is_flat(reader.operands[0].value)


def _is_row_of_predictions(value: Value) -> bool:
    if not isinstance(value, Array) or value.rank == 1 or (integer(value.shape.last) or 0) < 2:
        return False
    return isinstance(value, Scores) or Verb.PREDICT in map(uses.verb_of, value.trail.ancestry())


def unknown_since(program: Program, use: LossApplied) -> Iterator[Reader]:
    """What reads these labels, or another split of them, after the loss and in a way that may need either form."""
    for reader in program.once_for_all_splits(_unknown_readers, use.truth):
        counts_classes = use.truth.is_rows and uses.name_of(reader.site) in ("sum", "mean")
        if reader.site.tick > use.site.tick and not counts_classes:
            yield reader


def _unknown_readers(program: Program, labels: Value) -> list[Reader]:
    def may_want_width(reader: Reader) -> bool:
        return reader.verb is Verb.SHAPE and flat_operand(reader) is not None and _axis_read(reader) == "-1"

    modelled = {each.site.place for kind in (LossApplied, MetricApplied, EstimatorUsed) for each in program.all(kind)}
    others = (each for each in uses.of_all_splits(labels) if each.site.place not in modelled)
    return [each for each in others if each.verb is Verb.OTHER or may_want_width(each)]


def _axis_read(reader: Reader) -> str:
    return structure.axis_read(reader.site.frame.parsed.positions.parent(reader.site.node))


def ranked_in_vain(program: Program, labels: Array) -> list[Decoded]:
    """Each `argmax` of these class indices, or of another split of them, that runs and gives no class."""
    origins = set(labels.trail.origins())
    own = (each for each in program.all(Decoded) if not origins.isdisjoint(each.given.trail.origins()))
    return [each for each in own if _gives_no_class(each)]


def _gives_no_class(event: Decoded) -> bool:
    given, axis = event.given, integer(event.axis.value) if event.axis else None
    if given.rank == 2:
        return given.shape.is_column and axis in (1, -1)
    return getattr(given, "is_ids", False) and (given.rank == 0 or (given.rank == 1 and axis == -1))


def keys(labels: Value) -> Iterator[tuple[Reader, Arg, Labels]]:
    """Where these labels, or another split of them, are the key of a subscript or the positions of a `gather`."""
    origins = set(labels.trail.origins())
    found = [use for origin in labels.trail.origins() for use in origin.readers()]
    for use, reader in zip(found, uses.typed(found), strict=True):
        for arg in _positions(use, reader):
            if isinstance(arg.value, Labels) and not origins.isdisjoint(arg.value.trail.origins()):
                yield reader, arg, arg.value


def taken_for_ids(labels: Value) -> Iterator[tuple[Arg, Labels]]:
    """Where these labels, or another split of them, are read in a way that only class indices can be."""
    yield from ((key, held) for _, key, held in keys(labels) if held.dtype != "bool")
    origins = set(labels.trail.origins())
    every = uses.of_all_splits(labels)
    places = {each.site.place for each in every if _needs_ids(each)}
    for arg in (arg for each in every if each.site.place in places for arg in each.operands):
        if isinstance(arg.value, Labels) and not origins.isdisjoint(arg.value.trail.origins()):
            yield arg, arg.value


def _needs_ids(reader: Reader) -> bool:
    if reader.verb is Verb.EQUALS:
        return any(map(_is_one_class, (arg.value for arg in reader.operands)))
    return reader.verb is Verb.AS_NUMBER or uses.name_of(reader.site) in ("bincount", "crosstab")


def _is_one_class(value: Value) -> bool:
    """A test for 0 or 1 may be meant for the entries of a row."""
    if isinstance(value, Labels):
        return value.rank == 0 and value.form is Form.INDEX and value.predicted_by is not None
    return (integer(value) or 0) > 1 or (isinstance(value, Scalar) and (value.high or 0) > 1)


def _positions(use: Use, reader: Reader) -> Sequence[Arg]:
    if reader.verb is Verb.LOOK_UP:
        key = use.operands[1].value if len(use.operands) == 2 else None
        return key.args or () if isinstance(key, Seq) else use.operands[1:2]
    if uses.name_of(use.site) not in _BY_POSITIONS:
        return ()
    return [*use.operands[1:3], *(arg for name, arg in use.keywords.items() if name in ("index", "indices"))]
