"""Make the weights and the names that a call has for each class fit the classes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from onehot_lint.facts import uses
from onehot_lint.facts.arrays import Form, Labels
from onehot_lint.facts.clashes import weights
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import Event, LossApplied, MetricApplied
from onehot_lint.facts.shapes import difference
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Replace, SetArgument, Wrap, need
from onehot_lint.fixes.templates import Code, literal, spell
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import dialect_at, spelt, written
from onehot_lint.source import structure
from onehot_lint.values import naming
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.scalars import integer, text
from onehot_lint.values.trail import Site


def _weights_of(plan: Plan, use: LossApplied) -> Arg:
    """The option, which every use of the loss must have alike."""
    name, given = need(weights.ill_sized(use))
    for each in plan.program.sharing_loss(use):
        need(each.group == use.group or difference(each.scores.width, use.scores.width) == 0)
        need(need(need(each.loss).options.get(name)).site.node is given.site.node)
    need(given.written)
    plan.doubt()
    return given


@change
def weigh_by_frequency(plan: Plan, use: LossApplied) -> str:
    """From the whole of the training labels, if they have a name where the weights are given."""
    site, origins = _weights_of(plan, use).site, set(use.truth.trail.ancestry(passing_only=True))

    def is_whole(_: str, value: Value) -> bool:
        is_ids = isinstance(value, Labels) and value.form is Form.INDEX and value.low == 0 and not value.batch
        return is_ids and value.trail in origins and getattr(value, "backend", None) in ("numpy", use.dialect.tensors)

    need(use.row.target == "index" and need(use.truth.high) < need(use.units))
    labels, count = need(naming.find(site, is_whole)), written(plan, need(use.scores.width), site)
    dialect = dialect_at(plan, use.dialect.tensors, site)
    plan.edit(Replace(site, spelt(dialect, Op.BALANCED, labels=labels, count=count, old=Code(site))))
    return f"weigh each class by how rare it is in {labels}"


@change
def drop_last_weights(plan: Plan, use: LossApplied) -> str:
    given, width = _weights_of(plan, use), need(use.scores.width)
    need((difference(weights.length(given.value), width) or 0) > 0 and use.units != 1)
    # Labels that are out of view may as well side with the weights.
    labels = use.truth
    need(need(labels.high) < need(use.units) if labels.is_ids else difference(labels.width, width) == 0)
    plan.edit(Wrap(given.site, spell("{}[:{count}]", count=written(plan, width, given.site))))
    plan.assume("the last weights are the ones to spare")
    return "keep one weight for each output"


@change
def weigh_positives(plan: Plan, use: LossApplied) -> str:
    """One unit has a single weight: that of a yes against a no."""
    given = _weights_of(plan, use)
    need(need(weights.ill_sized(use))[0] == use.row.positive_option and integer(weights.length(given.value)) == 2)
    need(use.units in (1, None))
    ratio = spell("{}[1:] / {pair}[0]", pair=Code(given.site)) if given.site.is_name else spell("{}[1:]")
    plan.edit(Wrap(given.site, ratio))
    plan.assume("the second weight is that of the positive class")
    return "keep only the weight of the positive class"


@change
def key_by_position(plan: Plan, faulty: Sequence[LossApplied]) -> str:
    plan.only_runs([each for use in faulty for each in plan.program.at_same_place(use) if not each.weights] + [*faulty])
    for use in faulty:
        given = need(use.weights)
        size, count = integer(weights.length(given.value)), len(weights.head_classes(use))
        need(text(given.value) is None and (size in (None, count) or not count))
        plan.edit(Wrap(given.site, spell("dict(enumerate({}))")))
    plan.assume("the weights are in the order of the classes")
    return "give each weight its class as a key"


@change
def rekey(plan: Plan, given: Value, classes: Sequence[Hashable], faulty: Sequence[Event]) -> str:
    """The keys of a display become the classes, both in sorted order."""
    keys = weights.keys(given, faulty[0])
    need(len(keys) == len(classes) and len({type(key) for key in keys}) == 1)
    assert isinstance(given, Dict)
    are_numbers = all(str(key).strip("-").isdigit() for key in keys)
    for key, new in zip(sorted(keys, key=lambda key: int(str(key)) if are_numbers else str(key)), classes, strict=True):
        site = given.entries[key].site
        need(given.entries[key].written)
        node = need(structure.key_of(site.frame.parsed.positions.parent(site.node)))
        need(structure.is_constant(node))
        if key != new:
            plan.edit(Replace(Site(node, site.frame), [literal(new)]))
    plan.follow(faulty)
    plan.ruins(uses.readers(given), {Verb.BY_POSITION})
    plan.assume("the keys, in sorted order, stand for the classes")
    return "make the classes the keys"


@change
def list_classes(plan: Plan, faulty: Sequence[MetricApplied]) -> str:
    """Names to spare may be those of classes that do not occur."""
    plan.only_runs(faulty)
    for use in faulty:
        names, truth = need(weights.class_names(use)), use.expected
        size = need(integer(weights.length(names.value)))
        need(isinstance(truth, Labels) and truth.form is Form.INDEX and 0 <= need(truth.low) <= need(truth.high) < size)
        count = spell("len({names})", names=Code(names.site)) if names.site.is_name else spell(str(size))
        plan.edit(SetArgument(use.site, need(use.row.classes_option), spell("range({count})", count=count)))
    plan.assume("each label is the position of its name")
    return "list the classes that the names stand for"
