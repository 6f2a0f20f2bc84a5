"""What a rule yields."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from onehot_lint.facts import features, tasks, uses
from onehot_lint.facts.clashes import Clashing
from onehot_lint.facts.events import CategoryEncoded, EstimatorUsed, Event, LossApplied, MetricApplied
from onehot_lint.facts.measures import Clash, Harm
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import Verb
from onehot_lint.findings import Severity
from onehot_lint.remedies.plan import Change
from onehot_lint.rules.shared.telling import Note, called, fit_notes, label_note, site_of, story
from onehot_lint.values.base import Arg
from onehot_lint.values.trail import Site

_OF_THE_LAST_ACTIVATION = (Clash.PROBABILITIES_FOR_LOGARITHMS, Clash.NORMALISED_TWICE, Clash.SIGMOID_TWICE)
_PREDICTS = frozenset({Verb.PREDICT, Verb.CALL})


class Fault(NamedTuple):
    harm: Harm
    site: Site
    message: str
    help: str
    changes: Sequence[Change] = ()
    """Best first."""
    runs: Sequence[Event] = ()
    """The calls at which it happens."""
    notes: Sequence[Note] = ()
    label: str = ""
    subjects: Sequence[Hashable] = ()
    """It is dropped if an earlier rule has explained any of these."""
    consequences: Sequence[Hashable] = ()
    """What else it explains."""
    is_under_one_guard: bool = False
    """Its cause is written beside the call, so it is a fault whichever way the guards go."""

    @property
    def is_expected(self) -> bool:
        """The program reckons with this failure, as a test or a lesson does."""
        return self.harm.severity == "error" and bool(self.runs) and all(run.context.expected for run in self.runs)

    @property
    def may_be_guarded_against(self) -> bool:
        """A test that chooses how a value is consumed may stand for the very form that it has."""
        if self.is_under_one_guard:
            return False
        about = [each for each in self.subjects if isinstance(each, Event)]
        is_of_form = self.harm.severity == "error" or any(isinstance(each, LossApplied) for each in self.runs)
        return is_of_form and any(events and all(e.context.selective for e in events) for events in (self.runs, about))

    @property
    def severity(self) -> Severity:
        return "note" if self.is_expected else self.harm.severity


def activations(events: Iterable[LossApplied]) -> list[Hashable]:
    """As a subject, a use of a loss stands for its labels and widths. This stands for its activation."""
    return [(event, "activation") for event in events]


def losses_beside(program: Program, use: LossApplied | MetricApplied) -> list[LossApplied]:
    """Those of the head that a metric in a loop measures. The fix of a faulty one takes the metric along."""
    is_metric = isinstance(use, MetricApplied) or use.role == "metric"
    return program.sharing_head(tasks.scores_behind(program, use)) if is_metric else []


def of_labels(found: Clashing, site: Site, message: str, help: str, *changes: Change, label: str = "") -> Fault:
    """With one unit, the fix also settles the activation."""
    explained = activations(found.uses) if found.first.units == 1 else []
    return Fault(found.harm, site, message, help, changes, found.uses, story(found.uses), label, found.uses, explained)


def of_scale(found: Clashing, site: Site, message: str, help: str, *changes: Change, label: str = "") -> Fault:
    notes = story(found.uses, with_labels=False)
    subjects = activations(found.uses)
    is_local = found.clash in _OF_THE_LAST_ACTIVATION and any(map(_is_activated_beside, found.uses))
    return Fault(found.harm, site, message, help, changes, found.uses, notes, label, subjects, (), is_local)


def _is_activated_beside(use: LossApplied) -> bool:
    """In the function that calls the loss, and since its last guard, which may ask about any other activation."""
    applied = use.scores.activator and use.scores.activator.applied
    return applied is not None and applied.frame is use.site.frame and applied.tick > use.context.chosen_at


def of_fit(fit: EstimatorUsed, clash: Clash, message: str, help: str, *changes: Change) -> Fault:
    """The message has `{}` for the name of the target."""
    target, notes = fit.target or Arg(fit.estimator), [label_note(fit.labels)] if fit.labels else []
    message = message.format(called(target, "the target"))
    site = site_of(target, fit.site)
    return Fault(fit.row.harm[clash], site, message, help, changes, [fit], notes, subjects=[(clash, fit)])


def of_feature(
    coding: CategoryEncoded, fits: Sequence[EstimatorUsed], message: str, help: str, *changes: Change
) -> Fault:
    return Fault(Harm.FRAGILE, features.encoding_site(coding), message, help, changes, notes=fit_notes(fits))


def unless_idle(found: Clashing) -> Clashing:
    """A loss that is never computed harms nothing yet: its model is seen only to predict."""
    return found._replace(harm=Harm.MISLEADS) if only_predicts(found.uses) else found


def only_predicts(every: Sequence[LossApplied]) -> bool:
    model = every[0].model
    verbs = uses.verbs(model) if model and all(use.role == "compile" for use in every) else set()
    return bool(verbs & _PREDICTS) and verbs <= {*_PREDICTS, Verb.COMPILE, Verb.EXTEND, Verb.PRINT}
