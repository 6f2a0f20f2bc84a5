"""Reports class weights or class names whose length or keys do not fit the classes.

## Why is this bad?
PyTorch raises unless `weight` and `pos_weight` have one number for each output. Keras raises if `class_weight` is no
dict, or has names for keys. scikit-learn raises if `class_weight` has a key that is no class and lacks one that is, and
if `target_names` is too long or too short. These are errors.

Keys that are shifted, such as 1, 2 and 3 for three outputs, raise in Keras 2. Keras 3 trains on, with each weight on
the wrong class. That is a warning, or an error under `tf_keras`.

Transformers 4 refuses to load a model whose `num_labels` is not the length of its `id2label`. Transformers 5 keeps
the later of the two. That is a warning where it drops the names, and otherwise a note.

## When it stays silent
On a dict that only leaves some classes out, except under `tf_keras`, or that only has keys to spare. On a single
`pos_weight`, on weights for each sample, and on `target_names` beside `labels`.

## Fix
Makes the classes the keys, or keys a list by position. A PyTorch vector is cut to the number of outputs if the labels
are known to fit those, or else computed from the labels; if it fits the labels, the last layer gets its length. Names
to spare get `labels`. All are unsafe, because the source does not say which weight was meant for which class.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator

from onehot_lint.facts import describe
from onehot_lint.facts.arrays import Labels
from onehot_lint.facts.clashes import Clashing, clashes, clashing, weights
from onehot_lint.facts.events import EstimatorUsed, MetricApplied, NamesMiscounted
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program, grouped
from onehot_lint.facts.shapes import difference
from onehot_lint.remedies.heads import set_width
from onehot_lint.remedies.weights import (
    drop_last_weights,
    key_by_position,
    list_classes,
    rekey,
    weigh_by_frequency,
    weigh_positives,
)
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import Note, called, counted, head_note, label_note, loss_name, site_of
from onehot_lint.values.base import Arg
from onehot_lint.values.scalars import integer

_MAX_SHOWN = 4
_OF_KEYS = (Clash.WEIGHTS_WITHOUT_KEYS, Clash.WEIGHT_KEYS_REFUSED, Clash.WEIGHT_KEYS_SHIFTED)


def check(program: Program) -> Iterator[Fault]:
    for found in clashing(program, Clash.OTHER_WEIGHT_COUNT):
        if option := weights.ill_sized(found.first):
            yield _of_length(found, *option)
    for found in clashing(program, *_OF_KEYS, by=lambda use: use.site.place):
        if found.first.weights:
            yield _of_keys(found, found.first.weights)
    yield from _of_estimators(program)
    yield from _of_names(program)
    for event in program.all(NamesMiscounted):
        count, size = integer(event.count.value), integer(event.size)
        named, table = event.count_option, event.names_option
        message = f"{named} is {count or event.count.site.quote}, but {table} has {size or 'another number of'} names"
        site = site_of(event.count, event.site)
        harm = Harm.MISLEADS if event.is_count_last else Harm.FRAGILE
        yield Fault(harm, site, message, f"drop {named}, or give {table} a name for each class", [], [event])


def _listed(values: Iterable[Hashable]) -> str:
    shown = [repr(each) for each in values]
    return ", ".join(shown if len(shown) <= _MAX_SHOWN else [*shown[:2], "...", shown[-1]])


def _notes(found: Clashing, given: Arg) -> list[Note]:
    use = found.first
    return [(describe.made_at(given.value), "the weights"), *head_note(use.scores), (use.site, "they meet here")]


def _of_length(found: Clashing, name: str, given: Arg) -> Fault:
    use, size = found.first, weights.length(given.value)
    units = use.units or (1 if use.scores.width is None else None)
    count, outputs = integer(size), counted(units, "output") if units else "another number of outputs"
    changes = [weigh_positives(use), drop_last_weights(use), weigh_by_frequency(use)]
    if use.truth.exact and difference(size, use.truth.classes) == 0 and use.row.target == "index":
        changes.insert(0, set_width(use))
    return Fault(
        found.harm,
        site_of(given, use.site),
        f"`{name}` of {loss_name(use)} has {f'length {count}' if count else 'one length'}, but the model has {outputs}",
        "give it one number for each output",
        changes,
        found.uses,
        _notes(found, given),
        subjects=found.uses,
    )


def _of_keys(found: Clashing, given: Arg) -> Fault:
    classes, name = weights.head_classes(found.first), called(given, "it")
    if found.clash is Clash.WEIGHTS_WITHOUT_KEYS:
        message, change = f"class weights must be a dict, and {name} is not", key_by_position(found.uses)
    else:
        keys = _listed(weights.keys(given.value, found.first))
        message = f"the class weights have the keys {keys}, but the classes are {_listed(classes)}"
        change = rekey(given.value, classes, found.uses)
    site, advice = site_of(given, found.first.site), "key each weight by the index of its class"
    return Fault(found.harm, site, message, advice, [change], found.uses, _notes(found, given), subjects=found.uses)


def _of_estimators(program: Program) -> Iterator[Fault]:
    kind = Clash.FITTED_WITH_OTHER_KEYS
    faulty = (use for use in program.all(EstimatorUsed) if kind in clashes(program, use))
    for fits in grouped(faulty, lambda use: use.estimator.trail.site.place).values():
        fit, given = fits[0], weights.estimator_weights(fits[0])
        if given is not None and fit.labels is not None:
            classes = weights.label_values(fit.labels)
            yield Fault(
                fit.row.harm[kind],
                describe.made_at(given),
                f"the class weights of {fit.name} have the keys {_listed(weights.keys(given, fit))}, "
                f"but the classes are {_listed(classes)}",
                "key each weight by its class, as the labels have it",
                [rekey(given, classes, fits)],
                fits,
                [label_note(fit.labels), (fit.site, "they meet here")],
                subjects=fits,
            )


def _of_names(program: Program) -> Iterator[Fault]:
    kind = Clash.OTHER_NAME_COUNT
    faulty = (use for use in program.all(MetricApplied) if kind in clashes(program, use))
    for uses in grouped(faulty, lambda use: use.site.place).values():
        use, names, truth = uses[0], weights.class_names(uses[0]), uses[0].expected
        if names and isinstance(truth, Labels):
            count = integer(truth.width if truth.is_rows else truth.classes)
            yield Fault(
                use.row.harm[kind],
                site_of(names, use.site),
                f"{use.name} is given {integer(weights.length(names.value))} names for {count} classes",
                f"give one name for each class, or say which classes are meant with `{use.row.classes_option}`",
                [list_classes(uses)],
                uses,
                [(describe.made_at(names.value), "the names"), label_note(truth)],
            )
