"""What the trainers and launchers of several libraries share."""

from onehot_lint.facts.events import PrecisionMixed
from onehot_lint.facts.modules import Backpropagated, PrecisionChanged
from onehot_lint.flow import branching, escapes
from onehot_lint.flow.library import Call
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import tuple_of
from onehot_lint.values.objects import Instance


def may_mix_precision(call: Call) -> None:
    call.emit(PrecisionMixed(call.site))
    call.emit(PrecisionChanged(call.site))


def launcher(call: Call, kind: str) -> Value:
    """Its command line may choose the precision."""
    call.ignore_others()
    may_mix_precision(call)
    return Instance(call.site, (kind,))


def wrapped(call: Call) -> Value | None:
    """The wrapped models and loaders give what the originals do."""
    given = [arg.value for arg in call.rest(1)]
    if call.partial or not given:
        return None
    return given[0] if len(given) == 1 or call.name == "unwrap_model" else tuple_of(call.site, *given)


def backward(call: Call) -> None:
    call.ignore_others()
    call.emit(Backpropagated(call.site, call.value(1, "loss", "tensor")))


def call_apart(call: Call, function: Value, *args: Value | Arg) -> Value:
    """In other processes, or any number of times, so the caller cannot count on what one run has changed."""

    def run() -> Value:
        with call.flow.repeatedly():
            escapes.let_go(call.flow, call.invoke(function, *args), call.site)
        return call.unknown()

    branching.fork(call.flow, [run, call.unknown], tests_data=False)
    return call.unknown()
