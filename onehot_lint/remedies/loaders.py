"""Put an iterator's predictions and its list of classes in one order."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.feeds import Feed, Loader
from onehot_lint.fixes.intents import Replace, SetArgument, need, set_argument
from onehot_lint.remedies.plan import Plan, change
from onehot_lint.values import naming


@change
def read_classes_from(plan: Plan, classes: Array, order: Loader) -> str:
    site = classes.trail.origins()[0].site
    name = need(naming.find(site, lambda _, value: isinstance(value, Feed) and value.loader is order))
    need(site.is_name and order.mode != "none")
    plan.edit(Replace(site, [f"{name}.classes"]))
    return f"read the classes from {name}"


@change
def keep_file_order(plan: Plan, order: Loader) -> str:
    """Not for an iterator that also trains, whose batches would then be sorted by class."""
    trained = [
        use.feed.loader for use in plan.program.losses if use.role == "training" and use.feed and use.feed.loader
    ]
    given, site = order.shuffle_arg, order.site
    need(order not in trained)
    if omitted := given and given.value.trail.omitted:
        plan.edit(SetArgument(*omitted, ["False"]))
    elif given is None and site.forwarded_from and site.frame.caller:
        plan.edit(SetArgument(site.forwarded_from, "shuffle", ["False"]))
    else:
        need(not any(loader.site.node is site.node for loader in trained))
        shared = (each.shuffle_arg.site.node for each in trained if each.shuffle_arg)
        need(given is None or (given.site.is_literal and given.site.node not in shared))
        plan.edit(set_argument(site, "shuffle", given, ["False"]))
    return "pass shuffle=False"
