"""How a program reads a model's predictions. That tells which head it was written for."""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Form, Scores
from onehot_lint.facts.events import LossApplied
from onehot_lint.facts.forms import Task, has_two_classes, is_ids
from onehot_lint.facts.modules import HeadApplied, LossComputed
from onehot_lint.facts.program import Program
from onehot_lint.facts.shapes import difference
from onehot_lint.facts.uses import Reader
from onehot_lint.facts.verbs import BY_CLASS, CUTS, SQUASHES, Verb
from onehot_lint.source import structure
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Step

_BY_VALUE = frozenset({"max", "amax", "sum", "log", "choice", "multinomial", "log_loss"})


def of_head(program: Program, scores: Scores) -> list[Reader]:
    """Who reads all of a head's columns, under any activation. What reads one later column counts as picking it."""
    return list(_readers(program, program.outputs(scores), into_columns=False))


def of_output(program: Program, scores: Scores) -> list[Reader]:
    """Who reads a head's output as these scores have it, before any further activation."""
    alike = [each for each in program.outputs(scores) if each.activation == scores.activation]
    return list(_readers(program, alike or [scores], into_columns=True))


def _readers(program: Program, outputs: list[Scores], into_columns: bool) -> Iterator[Reader]:
    found: list[Step] = [each.trail for each in outputs]
    found = list(dict.fromkeys(found + [origin for step in found for origin in step.origins()]))
    seen = set(found)
    for step in found:
        if not into_columns and structure.picks_later_column(step.site.node):
            yield Reader(step.site, Verb.PICK_CLASS)
            continue
        yield from uses.typed(step.uses)
        if uses.verb_of(step) is Verb.SORT:
            yield Reader(step.site, Verb.SORT)
        if step in program.ranked:
            yield Reader(program.ranked[step], Verb.RANK)
        fresh = [child for child in dict.fromkeys(step.children) if child not in seen]
        seen.update(fresh)
        found += fresh


def of_loss(program: Program, use: LossApplied) -> list[Reader]:
    results = (each.loss for each in program.at_place(LossComputed, use.site) if each.site is use.site)
    return [reader for result in results for reader in uses.readers(result)]


def may_be_reloaded(program: Program, scores: Scores) -> bool:
    """What was trained may come back from a file as another object, whose predictions do not lead to this head."""
    saves = [each.site for each in uses.readers(scores.model) if each.verb is Verb.SAVE] if scores.model else []
    if any(structure.has_sibling_call(site.frame.parsed.tree, site.node, "load") for site in saves):
        return True
    calls = (each for sites in program.execution.evaluations.values() for each in sites)
    since, units = scores.trail.site.tick, scores.head_units
    if not units or not any(each.tick > since and uses.verb_at(each) is Verb.LOAD for each in calls):
        return False
    later = (each.scores for each in program.all(HeadApplied) if each.scores.trail.site.tick > since)
    return any(each.head_units == units and not program.sharing_head(each) for each in later)


def by_class(program: Program, scores: Scores) -> bool:
    """With `argmax`, or by a column after the first: that needs an output for each class."""
    return bool(program.decodings(scores)) or any(each.verb in BY_CLASS for each in of_head(program, scores))


def by_threshold(program: Program, scores: Scores) -> bool:
    """As a yes or no of each output."""
    return any(each.verb in CUTS for each in of_head(program, scores))


def by_value(program: Program, scores: Scores) -> bool:
    """Their size matters, as to a confidence or a random draw, and nothing squashes them first."""
    readers = of_output(program, scores)
    if any(each.verb in SQUASHES for each in readers):
        return False
    return any(uses.name_of(each.site) in _BY_VALUE for each in readers)


def is_flattened(program: Program, scores: Scores) -> bool:
    """Into a vector, which has one number a sample only while the head has one unit."""
    steps = (step for each in program.outputs(scores) for step in uses.passed_on(each.trail))
    return any(uses.name_of(step.site) in ("flatten", "ravel") for step in steps)


def of_each_loss(program: Program, use: LossApplied) -> list[Reader]:
    """Who reads the values of an unreduced loss one by one, as a mask or a weight does."""
    results = [each.loss for each in program.all(LossComputed) if each.site is use.site and use.row.unreduced]
    return [each for result in results for each in uses.readers(result) if each.verb not in (Verb.TOTAL, Verb.PRINT)]


def is_multi_label(program: Program, use: LossApplied) -> bool:
    """Rows of 0s and 1s may be one-hot. They are taken for multi-hot if each output is read as its own yes or no."""
    labels, scores = use.truth, use.scores
    is_marked_so = labels.form in (None, Form.FLAGS) and difference(labels.several, labels.width) == 0
    if is_marked_so and labels.rank == 2 and scores.rank in (2, None) and (use.units or 0) > 2:
        return not difference(labels.width, scores.width)
    if labels.form not in (Form.FLAGS, Form.COLUMNS):
        return labels.form is Form.MULTI_HOT
    if labels.rank != 2 or integer(scores.width) in (1, 2) or difference(labels.width, scores.width):
        return False
    # A head and a loss that agree on one class outweigh a threshold on columns whose values are unseen.
    if labels.form is Form.COLUMNS and use.loss and use.row.target != "binary" and scores.activation == "softmax":
        return False
    accuracies = (metric.row for metric in use.metrics if metric.row.family == "accuracy")
    is_scored_so = use.row.target == "binary" and any(row.target == "binary" for row in accuracies)
    return (is_scored_so or by_threshold(program, scores)) and not by_class(program, scores)


def _has_one_binary_unit(program: Program, metric: LossApplied) -> bool:
    """Its axis may have been squeezed away since."""
    scores, targets = metric.scores, {use.row.target for use in program.sharing_head(metric.scores)}
    width = scores.head.width.value if scores.head and scores.class_axis is None else scores.width
    return integer(width) == 1 and ("binary" in targets or (not targets and has_two_classes(metric)))


def task(program: Program, use: LossApplied) -> Task | None:
    """From the labels, or else from a loss that would crash on any others."""
    if use.role == "metric" and not isinstance(use.output.value, Scores):
        return None
    if is_multi_label(program, use):
        return "multi-label"
    if use.truth.is_rows:
        return "one-hot"
    if use.loss is None and use.role == "metric" and _has_one_binary_unit(program, use):
        return "binary"
    if use.loss is None:
        return "index" if use.role == "metric" and (use.units or 0) > 1 and is_ids(use) else None
    if use.row.target == "binary":
        return "binary" if use.units == 1 else None
    if use.row.target == "index":
        return "index"
    return "one-hot" if use.loss.takes and not use.truth.is_ids and not is_ids(use) else None
