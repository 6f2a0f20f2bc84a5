"""The training calls of one entry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from onehot_lint.facts import describe
from onehot_lint.facts.events import EstimatorUsed, LossApplied
from onehot_lint.facts.program import Program, grouped
from onehot_lint.run import topics
from onehot_lint.run.files import digest
from onehot_lint.run.gaps import Training, is_regression, missing_facts, outermost
from onehot_lint.run.results import TrainingCall
from onehot_lint.run.tracing import trace
from onehot_lint.source import syntax
from onehot_lint.values.trail import NOWHERE, Site

_OTHER_WAYS_TO_TRAIN = (".minimize(", "gradients(", "add_loss(", "compute_loss", "backward(", "grad(")


def training_calls(
    program: Program, root_at: Callable[[int], str], texts: Iterable[str], with_traces: bool
) -> Iterator[TrainingCall]:
    """`texts` are the code of the entry and of the modules that it ran."""
    judged = _judged(program)
    if any(map(_may_only_measure, judged)) and not any(map(_takes_gradients, texts)):
        judged = [event for event in judged if not _may_only_measure(event)]
    occurrences: Counter[str] = Counter()
    for events in grouped(judged, lambda event: _call_of(event).place).values():
        site = _call_of(events[0])
        # Positions cost too much to work out for every file, so the call's words identify it across entries.
        name = f"{site.frame.key}:{digest(ascii(list(syntax.words(site.node))).encode())[:8]}"
        occurrences[name] += 1
        for root, runs in grouped(events, lambda event: root_at(event.site.tick)).items():
            sites = [site, *(each for event in runs for each in _sites(event) if each is not NOWHERE)]
            paths = tuple(dict.fromkeys(each.frame.parsed.cell.path for each in sites))
            traces = tuple(dict.fromkeys(map(trace, runs))) if with_traces else ()
            of_classes = [event for event in runs if not is_regression(event)]
            checked = bool(of_classes) and not any(map(missing_facts, of_classes))
            yield TrainingCall(f"{name}:{occurrences[name]}", paths, str(root), checked, not of_classes, traces)


def _may_only_measure(event: Training) -> bool:
    """A direct call of a loss that serves as often to score a finished model, such as a mean squared error."""
    if isinstance(event, EstimatorUsed) or event.within or event.role != "call":
        return False
    return is_regression(event) or ".metrics." in getattr(event.loss and event.loss.written.value, "path", "")


def _takes_gradients(code: str) -> bool:
    return topics.mentions(code, "gradient") or any(word in code for word in _OTHER_WAYS_TO_TRAIN)


def _call_of(event: Training) -> Site:
    return outermost(event).site if isinstance(event, LossApplied) else event.site


def _judged(program: Program) -> list[Training]:
    """A `fit` with the user's own loss is one training call, and is judged by the losses that it reaches."""
    # Arithmetic on unknown labels may as well be inference.
    losses = [event for event in program.losses if not event.row.is_formula or event.known_labels]
    delegating = {event.within for event in losses}
    counted = (event for event in losses if outermost(event).role in ("training", "validation", "call"))
    fits = [event for event in program.all(EstimatorUsed) if event.method == "fit" and event.classifier]
    fitted = {event.estimator for event in fits}
    every: list[Training] = [event for event in counted if event not in delegating and event.model not in fitted]
    return sorted(every + fits, key=lambda event: _call_of(event).tick)


def _sites(event: Training) -> list[Site]:
    if isinstance(event, EstimatorUsed):
        return [event.estimator.trail.site, *([describe.made_at(event.labels)] if event.labels else [])]
    head = event.scores and event.scores.head
    return [event.loss_arg.site, describe.made_at(event.labels or event.target.value), *([head.site] if head else [])]
