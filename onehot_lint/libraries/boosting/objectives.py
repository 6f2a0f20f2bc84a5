"""An objective with its class count, and the labels that it is trained on."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from onehot_lint.facts.arrays import Head, Scores
from onehot_lint.facts.events import LossApplied, Role
from onehot_lint.facts.losses import Loss
from onehot_lint.facts.measures import Harm, Row
from onehot_lint.facts.shapes import ONE, Shape
from onehot_lint.facts.words import MetricNamed
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.source import structure
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import unpacked
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, is_none, text
from onehot_lint.values.trail import Site

OBJECTIVE_KEYS = ("loss_function", "objective", "objective_type", "app", "application", "loss")
COUNT_KEYS = ("num_class", "num_classes", "classes_count")
"""With their aliases. The first that is there counts."""
RELABELLING_KEYS = ("target_border", "class_names")
_WEIGHT_KEYS = ("class_weight", "class_weights")
_METRIC_KEYS = ("metric", "metrics", "metric_types", "eval_metric", "custom_metric")


class Settings(NamedTuple):
    """The entries of a `params` dict, or the options of a classifier."""

    entries: Mapping[Hashable, Arg]
    site: Site
    complete: bool

    def first_of(self, keys: Sequence[str]) -> Arg | None:
        return next((arg for key in keys if (arg := self.entries.get(key)) and not is_none(arg.value)), None)


def objective(call: Call, settings: Settings, rows: Sequence[Row], default: str = "") -> Loss | None:
    chosen, count = settings.first_of(OBJECTIVE_KEYS), settings.first_of(COUNT_KEYS)
    name = text(chosen.value) if chosen else default if settings.complete else None
    row = next((row for row in rows if name in (row.name, *row.aliases)), None)
    if row is None or settings.first_of(RELABELLING_KEYS):
        return None
    options = {name: arg for name, arg in zip((*row.sets, row.width_option), (chosen, count), strict=True) if arg}
    is_in_place = structure.lists_options(settings.site.node, [arg.site.node for arg in options.values()])
    site = settings.site if is_in_place else chosen.site if chosen and chosen.written else call.site
    written = Arg(chosen.value if chosen else Const(row.name), site)
    trail, tied = call.step("", written.value), _tied(call, settings, row)
    return Loss(row, "string", written, options, 0, trail, settings.complete, is_in_place, tied=tied)


def _tied(call: Call, settings: Settings, row: Row) -> tuple[Arg, ...]:
    """Only CatBoost refuses a weight of the positive class where there are more classes."""
    keys = (*_METRIC_KEYS, *(("scale_pos_weight", "class_weights") if row.family == "catboost" else ()))
    given = (place[key].value for place in (settings.entries, call.keywords) for key in keys if key in place)
    return tuple(Arg(each) for value in given if not is_none(value) for each in unpacked(value) or [value])


def report_metrics(call: Call, row: Row, names: Value) -> None:
    for name in unpacked(names) or [names]:
        call.emit(MetricNamed(call.site, Arg(name), row.target == "binary", row.metric_names, Harm.RAISES))


def output(call: Call, loss: Loss, model: Instance) -> Scores:
    """The head is where the settings are written, since the count stands for the last layer of a network."""
    count = loss.options.get(loss.row.width_option) if loss.target == "index" else Arg(ONE)
    head = Head(loss.written.site, count or Arg(call.unknown("the number of classes")))
    shape, trail = Shape((None, count and count.value)), call.step("the booster's output")
    return Scores(trail, shape, many=True, activation="probability", class_axis=-1, head=head, model=model)


def report(call: Call, library: str, role: Role, loss: Loss, scores: Scores, data: Arg | None, target: Arg) -> None:
    loss_arg = next((loss.options[name] for name in loss.row.sets if name in loss.options), loss.written)
    event = LossApplied(call.site, library, role, Arg(loss, loss_arg.site), target, Arg(scores), data=data)
    event.labels, event.model = as_array(call, target.value), scores.model
    event.weighted = scores.model is not None and not scores.model.fields.keys().isdisjoint(_WEIGHT_KEYS)
    call.emit(event)
