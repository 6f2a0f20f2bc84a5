"""Make every split use the categories of the training data."""

from __future__ import annotations

from onehot_lint.facts import features, uses
from onehot_lint.facts.arrays import Array, Table, split_of
from onehot_lint.facts.events import CategoryEncoded, EstimatorUsed, Transformed
from onehot_lint.facts.verbs import Verb
from onehot_lint.fixes.intents import Discard, Remove, Rename, Replace, Wrap, need
from onehot_lint.fixes.templates import Code, Quoted, Text, listed, literal, literals, spell
from onehot_lint.remedies.decoding import name_of_model
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.values import naming
from onehot_lint.values.trail import Site

_REINDEXED = "reindex the test dummies to the training columns"
_REINDEX = "{}.reindex(columns={columns}, fill_value={fill})"


def _keep_first_level(plan: Plan, event: CategoryEncoded) -> None:
    """`drop_first` could drop another level than in training."""
    if event.drops_first is not None:
        need(event.site.has_only_keywords_after(event.drops_first.site))
        plan.edit(Remove(event.drops_first.site))


@change
def reindex_at_encoding(plan: Plan, first: CategoryEncoded, second: CategoryEncoded) -> str:
    need(all(each.site.calls == second.site.calls for each in plan.every_run(second)))
    need(first.site.node is not second.site.node and first.site.tick < second.site.tick)
    # If only the training frame holds the target, reindexing would add that to the test frame.
    need(not isinstance(first.result, Table) or _columns_read(first) == _columns_read(second))
    name = naming.find(second.site, lambda _, value: value.trail is first.result.trail)
    # Where only the values of the training dummies were kept, they are made again.
    need(
        bool(name)
        or (first.site.frame.scope is second.site.frame.scope and naming.means_the_same(first.source.site, second.site))
    )
    _keep_first_level(plan, second)
    # Zeros beside True and False would make `.values` an array of objects.
    fill = "False" if second.boolean else "0"
    plan.edit(Wrap(second.site, spell(_REINDEX, columns=[name or Code(first.site), ".columns"], fill=fill)))
    return _REINDEXED


def _columns_read(coding: CategoryEncoded) -> set[str | None]:
    need(Verb.COLUMN_BY_POSITION not in uses.verbs(coding.result))
    return {each.column for each in uses.readers(coding.result)} - {None}


@change
def reindex_at_model(plan: Plan, first: CategoryEncoded, second: CategoryEncoded) -> str:
    readers = features.readers_of_frames(plan.program)
    fit = need(next((use for use in readers if use.method in ("fit", "convert") and features.holds(use, first)), None))
    held_out = [use for use in readers if features.holds(use, second)]
    sites = {need(use.features).site.place: need(use.features).site for use in held_out}
    # A helper that also gets the training frame would reindex that.
    need(bool(held_out) and all(use in held_out for use in readers if need(use.features).site.place in sites))
    _keep_first_level(plan, second)
    plan.edit(*(Wrap(site, spell(_REINDEX, columns=_columns_at(fit, site), fill=0)) for site in sites.values()))
    return _REINDEXED


def _columns_at(fit: EstimatorUsed, site: Site) -> str:
    if frame := naming.name_of(need(features.frame_of(fit)), site):
        return f"{frame}.columns"
    need(fit.method == "fit")
    need(isinstance(fit, Transformed) or (fit.name.isidentifier() and not fit.name.startswith(("LGBM", "CatBoost"))))
    return f"{need(name_of_model(fit.estimator, site))}.feature_names_in_"


@change
def fix_categories(plan: Plan, first: CategoryEncoded, second: CategoryEncoded) -> str:
    runs = [*plan.every_run(first), *plan.every_run(second)]
    need(all(run.source.written and run.inputs.keys() == first.inputs.keys() for run in runs))
    if isinstance(first.source.value, Table):
        need(bool(first.inputs) and all(isinstance(name, str) for name in first.inputs))
        entries = [[literal(name), ": ", *_category_type([run.inputs[name] for run in runs])] for name in first.inputs]
        types = ["{", *listed(entries), "}"]
    else:
        need(all(run.given.backend == "pandas" for run in runs))
        types = _category_type([run.given for run in runs])
    plan.edit(*(Wrap(run.source.site, spell("{}.astype({types})", types=types)) for run in runs))
    return "give every split the same categories"


def _category_type(columns: list[Array]) -> Text:
    levels = frozenset().union(*(need(getattr(column, "levels", None)) for column in columns))
    need(all(isinstance(level, str) for level in levels))
    return spell("$pandas.CategoricalDtype([{levels}])", levels=literals(sorted(levels)))


@change
def reuse_encoder(plan: Plan, first: CategoryEncoded, second: CategoryEncoded) -> str:
    owner, fit = need(first.instance), need(second.fitted)
    fits = plan.program.fits_of(owner)
    # An encoder that has since been fitted on another column has forgotten this one.
    need(not any(need(first.fitted).site.tick < each.site.tick < fit.site.tick for each in fits))
    need(fit is second and second.method == "fit_transform" and need(first.fitted).site.tick < fit.site.tick)
    known, new = first.labels.levels, second.labels.levels
    need(not (known and new and second.labels.exact and new - known))
    plan.edit(Rename(second.site, "transform"))
    if any(each.site.calls != second.site.calls for each in plan.every_run(second)):
        # One call serves every split, so it has to tell its first run from the others.
        receiver = need(second.receiver)
        need(second.instance is owner and all(each.column == first.column for each in fits))
        need(split_of(first.given) is not split_of(second.given) and receiver.is_name)
        learnt = Quoted("categories_" if second.encoder in ("OneHotEncoder", "OrdinalEncoder") else "classes_")
        once = "({coder} if hasattr({coder}, {learnt}) else {coder}.fit({data}))"
        plan.edit(Replace(receiver, spell(once, coder=Code(receiver), learnt=learnt, data=Code(second.source.site))))
    else:
        need(first.site.node is not second.site.node)
        if second.instance is not owner:
            plan.edit(Replace(need(second.receiver), [need(naming.name_of(owner, second.site))]))
            plan.edit(*([Discard(second.instance.trail.site)] if second.instance else []))
    plan.assume("the other splits have no new category")
    return "reuse the training data's encoder"
