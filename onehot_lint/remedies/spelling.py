"""Write an operation in an array's own dialect, and a count in the user's own words."""

from __future__ import annotations

from collections.abc import Collection, Hashable

from onehot_lint.facts import dialects
from onehot_lint.facts.arrays import Array, Scores, source_of
from onehot_lint.facts.dialects import Dialect, Op
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.losses import Measure
from onehot_lint.facts.shapes import DISTINCT, LARGEST, difference
from onehot_lint.fixes.intents import Wrap, need
from onehot_lint.fixes.templates import Part, Text, chained, literals, spell
from onehot_lint.remedies.plan import Plan
from onehot_lint.source import structure, syntax
from onehot_lint.values import naming
from onehot_lint.values.base import Value
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import Const
from onehot_lint.values.trail import Basis, Site

_MAX_LISTED_LEVELS = 20
_WITH_NUMPY = {DISTINCT: "len({numpy}.unique({{}}))", LARGEST: "int({numpy}.max({{}}))"}
"""`set(y)` and `y.max()` fail on some of the things that labels can be."""


def dialect_at(plan: Plan, backend: str | None, site: Site) -> Dialect:
    dialect = dialects.of_backend(backend)
    if dialect.otherwise:
        paths = [value.path for value in naming.visible(site).values() if isinstance(value, External)]
        if not any(path.startswith(dialect.packages) for path in (*paths, *site.frame.scope.module.stars)):
            dialect = dialects.of_backend(dialect.otherwise)
    if dialect.requires:
        plan.assume(dialect.requires)
    return dialect


def spelt(dialect: Dialect, op: Op, **holes: Part | Text | int) -> Text:
    return spell(need(dialect.spell.get(op)), **holes)


def apply(plan: Plan, site: Site, backend: str | None, op: Op, **holes: Part | Text | int) -> None:
    """Put an operation around the array that is written at a site."""
    plan.edit(Wrap(site, spelt(dialect_at(plan, backend, site), op, **holes)))


def for_loss(plan: Plan, use: LossApplied, op: Op, **holes: Part | Text | int) -> Text:
    """An operation on the tensors that a loss takes."""
    return spelt(dialect_at(plan, use.dialect.tensors, use.site), op, **holes)


def class_axis(scores: Scores) -> int:
    """As people write it: 1 if it is the second, and otherwise counted from the end."""
    axis = need(scores.class_axis)
    return 1 if scores.rank and scores.rank + axis == 1 else axis


def argmax(plan: Plan, array: Array, site: Site, backend: str | None = None) -> Text:
    axis = 1 if array.backend == "pandas" or (array.backend == "numpy" and array.rank == 2) else -1
    return spelt(dialect_at(plan, backend or array.backend, site), Op.ARGMAX, axis=axis)


def operated(array: Array, operation: str, backend: str | None = None) -> Text:
    """An operation such as `- 1`, for which a list must become an array."""
    as_array = spell("{}") if array.rank == 0 else spelt(dialects.of_backend(backend or array.backend), Op.AS_ARRAY)
    return chained(as_array, spell(f"{{}} {operation}"))


def written(plan: Plan, count: Value, site: Site) -> str:
    """By a name that holds this very count, or else as its number. A default is copied only into a settings file."""
    if name := _named(count, site):
        return name
    need(isinstance(count, Const) and (count.trail.basis in (Basis.CODE, Basis.READ) or site.frame.parsed.is_settings))
    need(literal_of(count) is not None or not _is_of_chosen_data(plan, count))
    return str(getattr(count, "value", ""))


def _is_of_chosen_data(plan: Plan, count: Value) -> bool:
    """The count of a data set that an option chose holds for that option alone."""
    chosen = (use.truth for use in plan.program.losses_and_metrics if source_of(use.truth).basis is Basis.SOFT)
    return any(count is labels.width or count is labels.classes for labels in chosen)


def _named(value: Value, site: Site) -> str | None:
    if path := naming.find(site, lambda _, candidate: naming.is_same(candidate, value)):
        return path
    if path := naming.find(site, lambda path, candidate: path.isidentifier() and _reads(candidate, value)):
        return path
    recipe = value.trail.recipe
    operand = _named(recipe.operand, site) if recipe and "{}" in recipe.template else None
    if not recipe or not operand:
        return None
    template, labels = recipe.template, recipe.operand
    if template in _WITH_NUMPY:
        if numpy := naming.find(site, lambda path, held: "." not in path and getattr(held, "name", "") == "numpy"):
            template = _WITH_NUMPY[template].format(numpy=numpy)
        else:
            need(isinstance(labels, Array) and labels.rank == 1 and labels.backend in ("numpy", "pandas"))
    return template.replace("{}", operand, 1)


def _reads(size: Value, count: Value) -> bool:
    """Whether it is this count of classes, as `scores.size(1)` reads it from a model's output."""
    scores = size.trail.recipe and size.trail.recipe.operand
    width = scores.width if isinstance(scores, Scores) else None
    return width is not None and width.trail in size.trail.parents and difference(size, count) == 0


def sorted_levels(levels: Collection[Hashable] | None) -> Text | None:
    """As a list, if they are known and few."""
    if not levels or len(levels) > _MAX_LISTED_LEVELS:
        return None
    names = sorted(each for each in levels if isinstance(each, str))
    return ["[", *literals([*names, *sorted(each for each in levels if isinstance(each, int | float))]), "]"]


def is_spelt_out(measure: Measure) -> bool:
    """One that comes from a variable or a conditional, as in `make(BCELoss)`, has no name of its own to change."""
    node = measure.written.site.node
    return measure.written.site.is_literal or measure.shown in (structure.last_name(node), syntax.dotted(node))


def literal_of(value: Value) -> Site | None:
    """The one literal that a constant was written as."""
    origins = value.trail.origins()
    return origins[0].site if len(origins) == 1 and origins[0].site.is_literal else None
