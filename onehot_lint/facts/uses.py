"""Who reads a value, as a verb with its operands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from onehot_lint.facts.dialects import VERBS
from onehot_lint.facts.events import Event
from onehot_lint.facts.modules import PICKED_APART
from onehot_lint.facts.verbs import LOOKS, Verb, meaning
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.scalars import Const
from onehot_lint.values.trail import OUT_OF_VIEW, Site, Step, Use

_COLUMN = "column "
_COMMON = {
    **meaning(Verb.OUT_OF_VIEW, OUT_OF_VIEW),
    **meaning(Verb.LOOK, ".dtype", ".device", ".nbytes", "builtins.len", "builtins.type"),
    **meaning(Verb.SHAPE, ".shape", ".ndim", "size", "dim"),
    **meaning(Verb.PRINT, "builtins.print", "builtins.display", "logging.", "pprint.", "summary"),
    **meaning(Verb.SAVE, "save", "savez", "savetxt", "to_csv", "pickle.", "joblib."),
    **meaning(Verb.RANK, "argmax"),
    **meaning(Verb.SORT, "topk", "top_k", "sort", "argsort"),
    **meaning(Verb.CUT, "<", "<=", ">", ">=", "lt", "le", "gt", "ge", "greater", "greater_equal", "less", "less_equal"),
    **meaning(Verb.ROUND, "round", "rint", "around"),
    **meaning(Verb.SIGMOID, "sigmoid", "expit"),
    **meaning(Verb.SOFTMAX, "softmax", "log_softmax", "logsoftmax"),
    **meaning(Verb.EXP, "exp"),
    **meaning(Verb.LOG_SUM_EXP, "logsumexp"),
    **meaning(Verb.ADD, "+"),
    **meaning(Verb.SUBTRACT, "-"),
    **meaning(Verb.MULTIPLY, "*"),
    **meaning(Verb.NEGATE, "neg"),
    **meaning(Verb.EQUALS, "==", "!=", "in", "match", "startswith", "endswith"),
    **meaning(Verb.LOOK_UP, "index", "index into a sequence", "key of a dict"),
    **meaning(Verb.DECODE, "inverse_transform"),
    **meaning(Verb.AS_NUMBER, "item", "builtins.int"),
    **meaning(Verb.UNRAVEL, "unravel_index", "//", "%", "builtins.divmod"),
    **meaning(Verb.SIZE, "eye", "identity", "one_hot", "to_categorical"),
    **meaning(Verb.CONTRACT, "einsum"),
    **meaning(Verb.TOTAL, "mean", "sum"),
    **meaning(Verb.COUNT, "builtins.sum", "count_nonzero"),
    **meaning(Verb.CAST, "float", "long", "int", "double", "astype", "array", "asarray", "to_numpy", "values"),
    **meaning(Verb.RESHAPE, "view", "reshape", "flatten", "ravel"),
    **meaning(Verb.DENSIFY, "toarray", "todense"),
    **meaning(Verb.STACK_COLUMNS, "column_stack"),
    **meaning(Verb.UNIQUE, "unique", "builtins.set", "builtins.sorted"),
    **meaning(Verb.COLUMN_BY_POSITION, "column by position"),
    **meaning(Verb.BY_POSITION, "__getitem__", "stored in a table", PICKED_APART),
    **meaning(Verb.PICK_CLASS, "later score"),
    **meaning(Verb.PREDICT, "predict"),
    **meaning(Verb.CALL, "__call__"),
}
"""Python's own words, and those that array libraries share. A function is also known by its last name."""


class Reader(NamedTuple):
    site: Site
    verb: Verb
    operands: Sequence[Arg] = ()
    column: str | None = None


def readers(value: Value | Step) -> list[Reader]:
    """Every use of a value, and of whatever passes it on."""
    return typed((value if isinstance(value, Step) else value.trail).readers())


def verbs(value: Value | Step) -> set[Verb]:
    return {reader.verb for reader in readers(value)}


def sizes_an_input(step: Step) -> bool:
    """Whether a layer takes the number as its count of input features or channels."""
    for use in step.readers():
        if _named(use.action) is Verb.SIZE and use.action.rpartition(".")[2].startswith(("Linear", "Conv")):
            named = [arg for name, arg in use.keywords.items() if name in ("in_features", "in_channels")]
            given = named or (use.operands[:1] if len(use.operands) > 1 else ())
            if any(step in arg.value.trail.origins() for arg in given):
                return True
    return False


def of_all_splits(labels: Value) -> list[Reader]:
    """Every use of these labels, of those that they were taken from, and of the other parts of those."""
    return [reader for origin in labels.trail.origins() for reader in readers(origin)]


def are_ranked(labels: Value) -> bool:
    """Code takes their `argmax`, and so expects rows."""
    return any(each.verb is Verb.RANK for each in of_all_splits(labels))


def other_readers(value: Value, known: Iterable[Event] = ()) -> list[Reader]:
    """Who reads a value's contents, apart from these events."""
    places = {event.site.place for event in known}
    return [each for each in readers(value) if each.site.place not in places and each.verb not in LOOKS]


def passed_on(step: Step) -> list[Step]:
    """The step, and all that hold its values in another shape, order or place."""
    found = {step: None}
    pending = [step]
    for each in pending:
        pending += [child for child in dict.fromkeys(each.children) if child not in found]
        found.update(dict.fromkeys(each.children))
    return pending


def typed(uses: Iterable[Use]) -> list[Reader]:
    return [_typed(use) for use in uses]


def making(step: Step) -> Use | None:
    """The operation whose result a step is, with its operands."""
    return next((use for parent in step.parents for use in parent.uses if use.site is step.site), None)


def verb_of(step: Step) -> Verb:
    """What the call or the attribute that made a step does."""
    return verb_at(step.site)


def verb_at(site: Site) -> Verb:
    return _named(name_of(site))


def name_of(site: Site) -> str:
    """The last name of what is called there."""
    return structure.last_name(site.node)


def _typed(use: Use) -> Reader:
    verb, operands = _named(use.action), use.operands
    if verb is Verb.OTHER and use.action.startswith(_COLUMN):
        return Reader(use.site, Verb.COLUMN, operands, use.action.removeprefix(_COLUMN))
    if verb is Verb.TOTAL and len(operands) + len(use.keywords) > 1:
        return Reader(use.site, Verb.OTHER, operands)
    return Reader(use.site, _refined(verb, _number([*operands, *use.keywords.values()])), operands)


def _named(action: str) -> Verb:
    if verb := VERBS.get(action) or _COMMON.get(action):
        return verb
    owner, dot, last = action.rpartition(".")
    if dot and not owner:
        return Verb.ATTRIBUTE
    if verb := _COMMON.get(last.lower()):
        return verb
    while owner:
        if verb := VERBS.get(f"{owner}.") or _COMMON.get(f"{owner}."):
            return verb
        owner = owner.rpartition(".")[0]
    return Verb.OTHER


def _number(operands: Sequence[Arg]) -> float | None:
    constants = (arg.value.value for arg in operands if isinstance(arg.value, Const))
    return next((each for each in constants if isinstance(each, int | float)), None)


def _refined(verb: Verb, number: float | None) -> Verb:
    if verb is Verb.CUT and number is not None:
        return Verb.CUT_AT_ZERO if number == 0 else Verb.CUT_PROBABILITY if 0 < number < 1 else verb
    if verb is Verb.ROUND and not number:
        return Verb.CUT_PROBABILITY
    return Verb.NEGATE if verb is Verb.MULTIPLY and (number or 0) < 0 else verb
