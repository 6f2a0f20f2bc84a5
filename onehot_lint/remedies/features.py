"""Put another encoder in the place of a feature's."""

from __future__ import annotations

import keyword
from collections.abc import Sequence
from typing import NamedTuple

from onehot_lint.facts import features, uses
from onehot_lint.facts.arrays import Table
from onehot_lint.facts.events import CategoryEncoded, ColumnsPicked, EstimatorUsed, Transformed
from onehot_lint.facts.features import frame_of, holds
from onehot_lint.facts.program import Program
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Intent, Replace, ReplaceAssignment, SetArgument, Unwrap, Wrap, need
from onehot_lint.fixes.templates import Code, Quoted, Text, literals, spell
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.source import syntax
from onehot_lint.values import naming
from onehot_lint.values.base import Value, current
from onehot_lint.values.trail import Site, Step

_ENCODED = "one-hot encode the column"
_ONE_HOT = spell("$sklearn.preprocessing.OneHotEncoder(handle_unknown='ignore', sparse_output=False)")
_BY_TARGET = spell("$sklearn.preprocessing.TargetEncoder()")


class Codes(NamedTuple):
    coding: CategoryEncoded
    fits: list[EstimatorUsed]
    faulty: set[CategoryEncoded]
    """Every encoding that misleads these fits, this one among them."""

    def names_in(self, frame: Table) -> list[str]:
        need(self.faulty.isdisjoint(frame.loose))
        names = [name for name, held in frame.columns.items() if self.faulty & getattr(current(held), "codings", set())]
        need(bool(names) and all(isinstance(name, str) for name in names))
        return list(map(str, names))


@change
def dummies_in_frame(plan: Plan, codes: Codes) -> str:
    coding = codes.coding
    _need_only_split(plan.program, coding)
    frame = need(coding.stored_in)
    need(frame.is_name and coding.stored_as == coding.column and _can_rebind(coding, frame))
    statement = "{frame} = $pandas.get_dummies({frame}, columns=[{name}], dtype=float)"
    plan.edit(ReplaceAssignment(coding.site, spell(statement, frame=Code(frame), name=Quoted(str(coding.column)))))
    return _ENCODED


def _can_rebind(coding: CategoryEncoded, frame: Site) -> bool:
    """Nothing else holds the frame, and no later code needs the column or the encoder that numbered it."""
    visible, caller = naming.visible(frame), frame.frame.caller
    table = visible.get(syntax.dotted(frame.node))
    if not isinstance(table, Table) or (caller and table.trail.remembered().born < caller.tick):
        return False
    if sum(value.trail is table.trail for value in visible.values()) > 1:
        return False
    later = [each for each in uses.readers(table) if each.site.tick > max(coding.site.tick, need(coding.stored).tick)]
    reused = coding.instance and any(use.site.place != coding.site.place for use in coding.instance.trail.uses)
    return not reused and not any(
        each.column == coding.column or each.verb is Verb.COLUMN_BY_POSITION for each in later
    )


@change
def dummies_in_stack(plan: Plan, codes: Codes) -> str:
    """`np.column_stack` takes several columns as readily as one."""
    coding = codes.coding
    need(coding.encoder == "LabelEncoder" and coding.fitted is coding and coding.source.written)
    need(all(use.site.place == coding.site.place for use in need(coding.instance).trail.uses))
    plan.only_runs([coding])
    need(
        all(uses.verb_of(step) is Verb.STACK_COLUMNS for step in coding.result.trail.children if len(step.parents) == 1)
    )
    need(any(uses.verb_of(step) is Verb.STACK_COLUMNS for step in _ancestry(codes.fits[0])))
    _need_no_other_rows(plan.program, coding)
    _need_only_models_read(plan.program, coding.result)
    plan.edit(
        Replace(coding.site, spell("$pandas.get_dummies({column}, dtype=float)", column=Code(coding.source.site)))
    )
    return _ENCODED


@change
def one_hot_encoder(plan: Plan, codes: Codes) -> str:
    made = need(codes.coding.instance).trail.site
    need(codes.coding.encoder == "OrdinalEncoder")
    for run in plan.program.all(CategoryEncoded):
        if run.instance and run.instance.trail.site.node is made.node and not features.in_pipeline(run):
            _need_only_models_read(plan.program, run.result)
    plan.edit(Replace(made, _ONE_HOT))
    return "use OneHotEncoder"


@change
def dummies_at_selection(plan: Plan, codes: Codes) -> str:
    """Encode the features where they are picked, if all the rows that the models get come from there."""
    program = plan.program
    every, models = program.all(EstimatorUsed), {fit.estimator for fit in codes.fits}
    given = [_ancestry(use) for use in every if use.estimator in models]
    shared = [each for each in program.all(ColumnsPicked) if all(each.frame.trail in steps for steps in given)]
    picked = need(shared[-1] if shared else None)
    names = codes.names_in(picked.frame)
    plan.only_runs([picked])
    by_place = (Verb.BY_POSITION, Verb.COLUMN_BY_POSITION, Verb.OUT_OF_VIEW)
    need(not any(each.verb in by_place or each.column in names for each in uses.readers(picked.frame)))
    fed = [use for use in every if picked.frame.trail in _ancestry(use)]
    need(all(use in fed for use in every if use.estimator in {each.estimator for each in fed}))
    _need_no_other_rows(program, codes.coding)
    plan.edit(
        Wrap(picked.site, spell("$pandas.get_dummies({}, columns=[{names}], dtype=float)", names=literals(names)))
    )
    return _ENCODED


def _ancestry(use: EstimatorUsed) -> set[Step]:
    return set(use.given.trail.ancestry()) if use.given else set()


@change
def one_hot_in_pipeline(plan: Plan, codes: Codes) -> str:
    for fit in codes.fits:
        if need(fit.given).shape.is_column:
            plan.edit(_preceded(plan.program, fit, _ONE_HOT))
            continue
        steps = (each for each in plan.program.all(Transformed) if frame_of(each) and each.result)
        earlier = (each for each in steps if need(each.result).trail in _ancestry(fit))
        reader = fit if frame_of(fit) else need(next(earlier, None))
        # One step must encode all of them, since it drops the column names.
        plan.edit(_for_columns(plan.program, reader, _ONE_HOT, codes.names_in(need(frame_of(reader)))))
    return f"{_ENCODED} in a pipeline"


@change
def encode_by_target(plan: Plan, coding: CategoryEncoded, fits: Sequence[EstimatorUsed]) -> str:
    """Only inside the model's own pipeline does the encoder get the target that it needs."""
    program = plan.program
    if coding.encoder == "OneHotEncoder":
        need(all(coding.site.node is fit.site.node for fit in fits))
        plan.edit(Replace(need(coding.instance).trail.site, _BY_TARGET))
        return "use target encoding"
    _need_only_split(program, coding)
    need(coding.encoder == "get_dummies" and isinstance(coding.source.value, Table))
    need({use.estimator for use in program.all(EstimatorUsed) if holds(use, coding)} == {fit.estimator for fit in fits})
    plan.edit(Unwrap(coding.site, coding.source.site))
    plan.edit(*(_for_columns(program, fit, _BY_TARGET, [str(coding.column)]) for fit in fits))
    return "use target encoding in a pipeline"


@change
def use_ordered_codes(plan: Plan, coding: CategoryEncoded) -> str:
    _need_only_split(plan.program, coding)
    need(coding.encoder == "get_dummies" and coding.source.written)
    name, template = str(coding.column), "{source}.cat.codes.to_frame({quoted})"
    if isinstance(coding.source.value, Table):
        need(name.isidentifier() and not keyword.iskeyword(name) and not coding.source.site.has_call)
        template = "{source}.assign({name}={source}[{quoted}].cat.codes)"
    plan.edit(Replace(coding.site, spell(template, source=Code(coding.source.site), name=name, quoted=Quoted(name))))
    return "use the ordered codes"


@change
def drop_first_column(plan: Plan, coding: CategoryEncoded) -> str:
    if coding.instance is not None:
        plan.edit(SetArgument(coding.instance.trail.site, "drop", [Quoted("first")]))
    else:
        # Splits that are encoded apart could each drop another level.
        twins = [each for each in plan.program.all(CategoryEncoded) if each.column == coding.column]
        need(coding.fitted is None or all(each.site.calls == coding.site.calls for each in twins))
        need(all(each.site.node is coding.site.node for each in twins))
        plan.edit(SetArgument(coding.site, "drop_first", ["True"]))
    return "drop the first column"


def _for_columns(program: Program, reader: EstimatorUsed, encoder: Text, names: list[str]) -> Intent:
    """Put an encoder for some columns in front of an estimator or a scaler that only ever gets frames."""
    need(reader.method != "convert")
    need(all(frame_of(each) for each in program.all(type(reader)) if each.estimator is reader.estimator))
    step = "$sklearn.compose.make_column_transformer(({encoder}, [{names}]), remainder='passthrough')"
    return _preceded(program, reader, spell(step, encoder=encoder, names=literals(names)))


def _preceded(program: Program, reader: EstimatorUsed, step: Text) -> Intent:
    """A pipeline can take a step's place if nothing reads its attributes, or counts on the width of its output."""
    every = [each for each in program.all(type(reader)) if each.estimator is reader.estimator]
    need(all(each.verb is Verb.PIPE for each in uses.other_readers(reader.estimator, every)))
    for use in every:
        if isinstance(use, Transformed):
            _need_only_models_read(program, need(use.result))
    return Wrap(reader.estimator.trail.site, spell("$sklearn.pipeline.make_pipeline({step}, {})", step=step))


def _need_only_split(program: Program, coding: CategoryEncoded) -> None:
    """A frame that is encoded before it is split needs one edit. Separate frames would drift apart."""
    twins = [each for each in program.all(CategoryEncoded) if each.column == coding.column]
    need(isinstance(coding.column, str) and all(each.site.calls == coding.site.calls for each in twins))
    need(all(each.column == coding.column for each in program.at_same_place(coding)))
    _need_no_other_rows(program, coding)


def _need_no_other_rows(program: Program, coding: CategoryEncoded) -> None:
    """Whatever the models that get this encoding are given has passed through it."""
    every = program.all(EstimatorUsed)
    models = {use.estimator for use in every if holds(use, coding)}
    need(all(holds(use, coding) and use.takes_any_width for use in every if use.estimator in models))


def _need_only_models_read(program: Program, columns: Value) -> None:
    """Nothing that could count on the number of columns reads them."""
    models = [use for use in (*program.all(EstimatorUsed), *program.all(Transformed)) if use.takes_any_width]
    need(all(each.verb is Verb.SPLIT for each in uses.other_readers(columns, models)))
