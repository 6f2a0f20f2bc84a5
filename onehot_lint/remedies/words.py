"""Replace a string that a library does not know by one that it does."""

from __future__ import annotations

from collections.abc import Sequence

from onehot_lint.facts import tasks, uses, words
from onehot_lint.facts.verbs import Verb
from onehot_lint.facts.words import MetricNamed, Unresolved
from onehot_lint.fixes.intents import Replace, need
from onehot_lint.fixes.templates import Quoted
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import literal_of
from onehot_lint.source import structure
from onehot_lint.values.trail import Site


@change
def respell(plan: Plan, every: Sequence[Unresolved], name: str) -> str:
    first = every[0]
    literal = need(literal_of(first.written.value))
    plan.edit(Replace(literal, [Quoted(name)]))
    _respell_other_arm(plan, first, literal)
    plan.rests_on(first.written.value)
    # A metric's name is also its key in the results, which other code may read.
    if first.kind != "loss" or words.folded(first.word) != words.folded(name):
        plan.doubt()
    readers = uses.readers(first.written.value.trail.origins()[0])
    plan.disturbs(readers, keeps={Verb.COMPILE}, breaks={Verb.EQUALS, Verb.LOOK_UP})
    return f"write {name!r}"


def _respell_other_arm(plan: Plan, found: Unresolved, literal: Site) -> None:
    """In `"a" if option else "b"`, the run that takes the other name may fail in the same way."""
    node = structure.other_arm(literal.node, literal.frame.parsed.positions.parent)
    if node and (word := structure.word_of(node)) and not found.vocabulary.knows(word):
        other = found._replace(word=word)
        need(words.is_slip(other))
        plan.edit(Replace(Site(node, literal.frame), [Quoted(name := words.nearest(other)[0])]))
        if words.folded(word) != words.folded(name):
            plan.doubt()


@change
def name_for_task(plan: Plan, every: Sequence[MetricNamed]) -> str:
    first = every[0]
    name, literal = need(tasks.metric_name(first.names, first.name.value)), need(literal_of(first.name.value))
    # The same string may score another model, for which it is right.
    sharers = (each for each in plan.program.all(MetricNamed) if each.name.value.trail.site.node is literal.node)
    need(first.is_replaceable and all(each.wanted == name for each in sharers))
    plan.edit(Replace(literal, [Quoted(name)]))
    plan.doubt()
    return f"write {name!r}"


@change
def unquote(plan: Plan, found: Unresolved) -> str:
    need(found.written.site.is_literal and literal_of(found.written.value) is not None)
    plan.edit(Replace(found.written.site, [need(words.own_function(found))]))
    plan.doubt()
    return "pass the function itself"
