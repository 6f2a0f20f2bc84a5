"""The other places that a finding shows."""

from __future__ import annotations

from collections.abc import Iterator

from onehot_lint.facts.arrays import PRINTED, Array
from onehot_lint.facts.events import Event, LossApplied
from onehot_lint.findings import PASSED_ON_TRAIL, SET_ON_TRAIL, Related
from onehot_lint.rules.shared.fault import Fault
from onehot_lint.rules.shared.telling import Note
from onehot_lint.run.spans import span_of
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.scalars import Const
from onehot_lint.values.trail import NOWHERE, Site

_MAX_RELATED = 8


def related(fault: Fault, notes: list[Note]) -> tuple[Related, ...]:
    """The rule's notes, and one place in every other file on the trail: naming any of them must show the finding."""
    shown = {span_of(fault.site): ""}
    for site, message in (*notes[:_MAX_RELATED], *_settings(fault)):
        shown.setdefault(span_of(site), message)
    paths = {span.path for span in shown}
    for site, message in (*notes[_MAX_RELATED:], *_trail(fault, notes)):
        if site is not NOWHERE and site.frame.parsed.cell.path not in paths:
            paths.add(site.frame.parsed.cell.path)
            shown[span_of(site)] = message
    return tuple(sorted(map(Related._make, list(shown.items())[1:]), key=lambda each: each.span.order))


def _trail(fault: Fault, notes: list[Note]) -> Iterator[Note]:
    for site in (fault.site, *(site for site, _ in notes)):
        while site.frame.caller is not None:
            site = site.frame.caller
            yield site, "called from here"
    for value in _subject_values(fault):
        for step in value.trail.ancestry():
            # A setting that is only on the way is not shown.
            parsed = step.site.frame.parsed
            yield Site(parsed.tree, step.site.frame) if parsed.is_settings else step.site, SET_ON_TRAIL
            yield from ((function, PASSED_ON_TRAIL) for function in step.passed_through)


def _settings(fault: Fault) -> Iterator[Note]:
    """The values in settings files, and the saved outputs, that the finding is about."""
    for value in _subject_values(fault):
        if isinstance(value, Array) and value.trail.basis:
            yield from ((step.site, PRINTED) for step in value.trail.ancestry() if step.note == PRINTED)
        for origin in value.trail.origins() if isinstance(value, Const) else ():
            if origin.site.frame.parsed.is_settings:
                yield origin.site, "set here"


def _subject_values(fault: Fault) -> Iterator[Value]:
    subjects = [subject[0] if isinstance(subject, tuple) else subject for subject in fault.subjects]
    for event in (each for each in subjects if isinstance(each, Event)):
        yield from _values(event)
        if isinstance(event, LossApplied):
            head, activator = event.scores.head, event.scores.activator
            options = (
                arg for each in (event.loss, *event.metrics) if each for arg in (each.written, *each.options.values())
            )
            yield from (arg.value for arg in (head and head.width, activator and activator.name, *options) if arg)


def _values(event: Event) -> Iterator[Value]:
    for field in vars(event).values():
        value = field.value if isinstance(field, Arg) else field
        if isinstance(value, Value):
            yield value
        if isinstance(value, Array):
            yield from filter(None, value.shape.dims[1:])
