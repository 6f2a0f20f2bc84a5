"""Where a class count came from, and whether it is enough."""

from __future__ import annotations

from collections.abc import Iterable

from onehot_lint.facts.arrays import WORD_IDS, Array, Labels, source_of
from onehot_lint.facts.events import Encoded, IndexEncoded, LossApplied
from onehot_lint.facts.shapes import LARGEST, Dim, difference
from onehot_lint.values.base import Value
from onehot_lint.values.naming import is_same
from onehot_lint.values.scalars import Const, integer
from onehot_lint.values.softness import computed_from
from onehot_lint.values.trail import Basis

_VOCABULARIES = ("{}.word_index", "{}.index_word", "{}.word_counts")


def is_read_from(count: Value, encodings: Iterable[Encoded]) -> bool:
    """Whether a count was taken from the shape of an encoding's result."""
    sources = set()
    for each in encodings:
        width = each.result.shape.last
        sources |= {
            each.result.trail,
            width.trail if width and isinstance(each, IndexEncoded) and each.inferred else None,
        }
    return not sources.isdisjoint(count.trail.ancestry())


def head_widths(uses: Iterable[LossApplied]) -> list[Value]:
    return [use.scores.width for use in uses if use.scores.width]


def covers(count: Dim, every: Iterable[Labels]) -> bool:
    """Whether no label is known to lie outside so many columns."""
    size = integer(count)
    ends = [(labels.low, labels.high) for labels in every if labels.exact]
    return all((low is None or low >= 0) and (size is None or high is None or high < size) for low, high in ends)


def needed_by(labels: Labels) -> Dim:
    """How many columns these class indices need."""
    classes = labels.classes
    # The count of a data set that an option chose holds for that option alone.
    is_chosen = source_of(labels).basis is Basis.SOFT and isinstance(classes, Const) and not classes.soft
    if classes is not None and covers(classes, [labels]) and not is_chosen:
        return classes
    return None if labels.high is None else computed_from(Const(labels.high + 1), labels)


def ends_at(labels: Labels, count: Dim) -> bool:
    """For labels from 1: whether the largest is the count itself."""
    return integer(count) == labels.high if labels.high else difference(count, labels.classes) == 0


def is_above(count: Value, labels: Labels) -> bool:
    """Whether it is known to be greater than the largest label."""
    recipe = count.trail.recipe
    if recipe and recipe.template == "{} + 1" and is_largest_label(recipe.operand, labels):
        return True
    return labels.high is not None and (integer(count) or 0) > labels.high


def is_largest_label(count: Dim, labels: Array) -> bool:
    """`y.max()` is one short of the count, and so is the length of a tokenizer's `word_index`."""
    recipe = count and count.trail.recipe
    if recipe and recipe.template == "len({})":
        words = recipe.operand.trail.recipe
        steps = labels.trail.origins() if words and words.template in _VOCABULARIES else ()
        return any(step.note == WORD_IDS and words and words.operand.trail in step.parents for step in steps)
    if recipe and recipe.template == "int({})":
        recipe = recipe.operand.trail.recipe
    if not recipe or recipe.template != LARGEST:
        return False
    return is_same(recipe.operand, labels) or recipe.operand.trail in labels.trail.ancestry(passing_only=True)
