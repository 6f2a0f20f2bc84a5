"""Turn scores or one-hot rows into the classes that a metric compares, and mend an `argmax`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from onehot_lint.facts import dialects, forms, predictions, uses
from onehot_lint.facts.arrays import Array, Form, Labels, Scores
from onehot_lint.facts.clashes.scoring import Side
from onehot_lint.facts.dialects import Op
from onehot_lint.facts.events import CategoryEncoded, Decoded, LossApplied, MetricApplied
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.predictions import Classes, counts_from_zero
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Discard, NoFixError, Replace, SetArgument, Unwrap, Wrap, need, need_a
from onehot_lint.fixes.templates import SUBJECT, Code, Quoted, Text, chained, spell
from onehot_lint.remedies.label_readers import pass_ids_on
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.remedies.spelling import argmax, class_axis, dialect_at, operated, spelt
from onehot_lint.source import structure
from onehot_lint.values import naming
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import integer
from onehot_lint.values.trail import Site

_LISTS = {"LabelEncoder": "classes_", "LabelBinarizer": "classes_", "OneHotEncoder": "categories_[0]"}
_HOLDERS = ("sklearn.pipeline",)
_FROM_ZERO = "the highest column is the class, counted from 0"


def _listed(classes: Classes, site: Site) -> str:
    """An expression for the classes, in the order of the columns."""

    def is_unique(_: str, value: Value) -> bool:
        is_list = isinstance(value, Labels) and not value.many and value.rank == 1
        return is_list and classes.labels.trail in value.trail.parents and uses.verb_of(value.trail) is Verb.UNIQUE

    owner = classes.owner
    if not isinstance(owner, CategoryEncoded):
        name = owner and name_of_model(owner, site)
        return f"{name}.classes_" if name else need(naming.find(site, is_unique))
    if owner.instance is not None:
        return f"{need(naming.name_of(owner.instance, site))}.{need(_LISTS.get(owner.encoder))}"
    need(owner.encoder == "get_dummies")
    return f"{need(naming.find(site, lambda _, value: value.trail is owner.result.trail))}.columns"


def name_of_model(estimator: Instance, site: Site) -> str | None:
    """The name of an estimator, or of a pipeline or a search that has it as a step and shares its attributes."""

    def holds(value: Value) -> bool:
        if isinstance(value, Instance) and value.kinds == _HOLDERS:
            return any(holds(step) for steps in value.fields.values() for step in steps.parts())
        return value is estimator

    return naming.find(site, lambda _, value: holds(value))


def _threshold(scores: Scores) -> str:
    return "0" if scores.activation == "linear" else "0.5"


def _alters_result(plan: Plan, event: Decoded) -> None:
    """The metrics that get a single index crash today. Any other reader gets something new."""
    plan.follow(predictions.given_one_number(plan.program, event))
    plan.disturbs(uses.readers(event.result))


@change
def add_axis(plan: Plan, event: Decoded) -> str:
    given, axis = event.given, "1" if event.given.rank == 2 else "-1"
    plan.edit(SetArgument(event.site, event.axis_keyword, [axis]))
    _alters_result(plan, event)
    classes = predictions.classes_of(plan.program, given, event) if isinstance(given, Scores) else None
    truths = [side.other for _, side in predictions.comparisons(plan.program, event) if side.other.rank != 0]
    has_columns = given.class_axis == -1 if isinstance(given, Scores) else getattr(given, "is_rows", False)
    is_sorted_alike = not (classes and isinstance(classes.owner, Instance)) or predictions.are_positions(classes.labels)
    if not (has_columns and is_sorted_alike and all(map(counts_from_zero, truths))):
        plan.assume(_FROM_ZERO)
    return f"pass {event.axis_keyword}={axis}"


@change
def cut_instead(plan: Plan, event: Decoded, scores: Scores) -> str:
    source, cut, backend = event.source.site, _threshold(scores), event.result.backend
    if scores.activation != "sigmoid" or scores.rank != 1 or event.axis is None:
        plan.doubt()
    # The result would no longer be a column of these scores.
    lookups = (
        each.operands[0].value for each in uses.readers(event.result) if each.verb is Verb.LOOK_UP and each.operands
    )
    need(not any(isinstance(each, Scores) for each in lookups))
    dialect = dialect_at(plan, backend, event.site)
    if event.paired:
        # The call gives a pair that may be unpacked, indexed or named, so it stays.
        need(not source.has_call and scores.rank != 1)
        opposite = "-" if scores.activation == "linear" else "1 - "
        plan.edit(Replace(source, spelt(dialect, Op.WITH_OPPOSITE, unit=Code(source), opposite=opposite)))
        return "give it a column for the other class"
    is_single = event.axis is None and not predictions.given_one_number(plan.program, event)
    has_methods = Op.TO_COLUMN in dialect.spell and Op.TO_VECTOR in dialect.spell
    needs_array = (backend != scores.backend and has_methods) or (is_single and not has_methods)
    texts = [spelt(dialects.of_backend(None), Op.AS_ARRAY)] if needs_array else []
    drops_axis = not (scores.rank == 1 or (scores.rank is not None and event.result.rank == scores.rank))
    if is_single:
        texts.append(spell("int(({} > {cut}).item())", cut=cut))
    elif has_methods:
        texts += [spelt(dialect, Op.ABOVE, cut=cut), spell("{}.squeeze(-1)" if drops_axis else "{}")]
    else:
        texts += [spell("{}[..., 0]" if drops_axis else "{}"), spelt(dialect, Op.ABOVE, cut=cut)]
    plan.edit(Replace(event.site, [Code(source) if part is SUBJECT else part for part in chained(*texts)]))
    return f"threshold at {cut}"


@change
def drop_argmax(plan: Plan, event: Decoded) -> str:
    given = event.given
    need(not _is_split_of_rows(plan, given))
    pass_ids_on(plan, event)
    if event.axis is None or given.backend != event.result.backend or given.floating is not False:
        plan.follow(metric for metric, _ in predictions.comparisons(plan.program, event) if metric.row.compares_classes)
        _alters_result(plan, event)
    return "use the indices as they are"


def _is_split_of_rows(plan: Plan, labels: Array) -> bool:
    """Their loss gets other splits as rows, so it is the encoding of this one that is missing."""
    origins = set(labels.trail.origins())
    fed = (use for use in plan.program.losses if not origins.isdisjoint(use.truth.trail.origins()))
    return any(other.truth.is_rows for use in fed for other in plan.program.splits(use))


@change
def look_up(plan: Plan, event: Decoded, classes: Classes) -> str:
    need(not event.paired and event.result.backend in ("numpy", None))
    # Code that already treats the result as a position would get a label instead.
    plan.disturbs(uses.readers(event.result), breaks={Verb.LOOK_UP, Verb.DECODE, Verb.ADD})
    names = _listed(classes, event.site)
    plan.edit(Wrap(event.site, spell("{names}[{}]", names=names)))
    return f"index {names} with it"


@change
def decode_sides(plan: Plan, events: Sequence[MetricApplied], undecoded: Callable[[MetricApplied], list[Side]]) -> str:
    for event in events:
        runs = plan.every_run(event)
        need(len({tuple(side.arg.site.place for side in undecoded(run)) for run in runs}) == 1)
        for run in runs:
            for side in undecoded(run):
                # An option that names classes has to spell them as the two sides will.
                names_classes = run.options.keys() & {"labels", "pos_label"}
                need(side.arg.written and not (names_classes and (side.array.codings or side.other.codings)))
                plan.edit(Wrap(side.arg.site, _decoded(plan, run, side)))
    return "decode it"


@change
def pick_positive_column(plan: Plan, every: Sequence[MetricApplied]) -> str:
    plan.only_runs(every)
    for event in every:
        scores = need_a(Scores, event.predicted)
        # One of two logits does not rank the samples by itself.
        need(integer(scores.width) == 2 and (scores.is_probabilities or scores.activation == "log_softmax"))
        need(event.prediction.written and event.lacks("pos_label") and scores.backend not in ("python", "pandas"))
        plan.edit(Wrap(event.prediction.site, spell("{}[:, 1]")))
        if scores.trained_on is None and not counts_from_zero(event.expected):
            plan.assume("the second column is the positive class")
    return "take the column of the positive class"


@change
def score_against_rest(plan: Plan, every: Sequence[MetricApplied]) -> str:
    plan.only_runs(every)
    for event in every:
        scores = need_a(Scores, event.predicted)
        need((integer(scores.width) or 0) > 2 and scores.activation in ("softmax", "probability"))
        plan.edit(SetArgument(event.site, need(next(iter(event.row.keywords), None)), [Quoted("ovr")]))
    plan.doubt()
    return "score each class against the rest"


@change
def pass_scores(plan: Plan, every: Sequence[LossApplied], decodings: Sequence[Decoded]) -> str:
    """Give each loss what was decoded for it."""
    plan.only_runs(every)
    for use, decoding in zip(every, decodings, strict=True):
        site, source = use.output.site, decoding.source
        need(use.output.written and isinstance(source.value, Scores))
        if site.node is decoding.site.node:
            plan.edit(Unwrap(site, source.site))
        else:
            need(uses.verb_at(site) is Verb.CAST or site.is_name)
            plan.edit(Replace(site, [need(naming.name_of(source.value, site))]), Discard(decoding.site))
        plan.revise(use, output=Arg(source.value, site))
    plan.doubt()
    return "give the loss the scores"


def _decoded(plan: Plan, event: MetricApplied, side: Side) -> Text:
    scores, truth = side.array, side.other
    if not isinstance(scores, Scores):
        return _of_rows(plan, side)
    if predictions.has_one_unit(scores):
        need(predictions.is_binary_output(plan.program, scores) and not forms.is_matrix_of_one_hot(truth))
        need(not predictions.how_numbered(truth) and (getattr(truth, "high", None) or 0) <= 1)
        if not counts_from_zero(truth):
            plan.assume("the labels are 0 and 1")
    elif _is_multi_label(truth, scores):
        need(scores.activation in ("sigmoid", "linear") and Clash.ROWS_FOR_CLASSES not in event.row.harm)
    else:
        return _of_class_scores(plan, event, side, scores)
    test = f"> {_threshold(scores)}"
    return operated(scores, test) if scores.backend == "python" else spell(f"{{}} {test}")


def _is_multi_label(truth: Array, scores: Scores) -> bool:
    form = getattr(truth, "form", None)
    return form is Form.MULTI_HOT or (form in (Form.FLAGS, Form.COLUMNS) and (integer(scores.width) or 0) > 1)


def _of_rows(plan: Plan, side: Side) -> Text:
    rows, other = side.array, side.other
    encoding = each if isinstance(each := getattr(rows, "encoding", None), CategoryEncoded) else None
    need(rows.backend is not None or encoding is None)
    if forms.is_thresholded(rows) or not forms.is_one_a_sample(other):
        # A row in which no column passed the threshold is decoded as the first class.
        certain = forms.is_matrix_of_one_hot(rows) and (forms.is_matrix_of_one_hot(other) or isinstance(other, Scores))
        need(certain or forms.is_thresholded(rows) or forms.is_thresholded(other) or other.rank == 1)
        return _by_argmax(plan, side, certain)
    # Predictions of a model that was trained on the original labels are not positions.
    if encoding and not other.codings and predictions.how_compared(other):
        return _looked_up(side, Classes(encoding.given, encoding))
    return _by_argmax(plan, side, counts_from_zero(other) or encoding is None)


def _of_class_scores(plan: Plan, event: MetricApplied, side: Side, scores: Scores) -> Text:
    truth, program = side.other, plan.program
    need(scores.class_axis in (-1, None) and scores.rank in (None, 2))
    if forms.is_matrix_of_one_hot(truth):
        return _by_argmax(plan, side, True)
    listing = getattr(truth, "listing", None)
    has_several_classes = (getattr(truth, "high", None) or 0) > 1 or (listing and listing.mode == "categorical")
    need(bool(scores.activation in ("softmax", "log_softmax", "probability") or scores.width or has_several_classes))
    # Labels of unknown form are taken to have the form that the model was trained on.
    on_rows = any(use.row.target in ("one-hot", "binary") for use in program.sharing_head(scores))
    need(forms.is_one_a_sample(truth) or truth.rank == 1 or (getattr(truth, "form", None) is None and not on_rows))
    trained = scores.model and predictions.training_labels(program, scores.model, event)
    # Categories that were listed by hand may be in another order than those that an encoder sorted.
    need(not (trained and truth.codings and any(each.fitted is None for each in trained.codings ^ truth.codings)))
    classes = predictions.classes_of(program, scores, event)
    if classes and not predictions.are_positions(classes.labels):
        is_decoded = any(program.comes_from(truth, each) for each in program.all(Decoded))
        is_renumbered = counts_from_zero(truth) and (is_decoded or not counts_from_zero(classes.labels))
        is_coded = not forms.is_one_a_sample(truth) or bool(truth.codings) or is_renumbered
        if not (isinstance(classes.owner, CategoryEncoded) and is_coded):
            with suppress(NoFixError):
                return _looked_up(side, classes)
            need(not predictions.how_compared(classes.labels) and classes.labels.dtype != "str")
            return _by_argmax(plan, side, False)
    return _by_argmax(plan, side, counts_from_zero(truth))


def _by_argmax(plan: Plan, side: Side, certain: bool) -> Text:
    need(getattr(side.other, "form", None) is not Form.TEXT)
    if not certain:
        plan.assume(_FROM_ZERO)
    return argmax(plan, side.array, side.arg.site)


def _looked_up(side: Side, classes: Classes) -> Text:
    site, kinds = side.arg.site, {getattr(each, "form", None) for each in (side.other, classes.labels)}
    need(not {Form.TEXT, Form.INDEX} <= kinds)
    index = spell(
        "{}.argmax(axis=1)" if side.array.backend == "numpy" and site.is_name else "$numpy.argmax({}, axis=1)"
    )
    return chained(index, spell("{names}[{}]", names=_listed(classes, site)))


@change
def move_axis(plan: Plan, event: Decoded, scores: Scores) -> str:
    site, axis = need(event.axis).site, need(scores.class_axis)
    need(structure.is_constant(site.node))
    need(all(getattr(run.given, "class_axis", None) == axis for run in plan.every_run(event)))
    need(scores.rank)
    written = class_axis(scores)
    plan.edit(Replace(site, [str(written)]))
    plan.doubt()
    return f"pass {event.axis_keyword}={written}"
