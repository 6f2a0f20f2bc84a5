"""A study calls its objective with a trial, all of whose suggestions are unknown."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.launchers import call_apart
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.objects import Instance

STUDY = "optuna.study"


@library.function("create_study", "load_study", within=("optuna", "optuna.study"))
def study(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (STUDY,))


@library.method(STUDY, "optimize")
def optimise(call: Call) -> Value | None:
    call.parameters("func n_trials timeout n_jobs catch", start=1)
    if call.has("catch") or call.partial:
        return None
    call.ignore_others()
    return call_apart(call, call.value(None, "func"), call.unknown("a trial"))
