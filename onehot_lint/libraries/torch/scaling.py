"""What spreads a run over processes or saves its memory, and leaves its values as they are."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.launchers import call_apart
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import Scalar

_OF_THE_CHECKPOINT = ("use_reentrant", "preserve_rng_state")


@library.function("torch.multiprocessing.spawn")
def spawn(call: Call) -> Value | None:
    call.parameters("fn args nprocs join daemon start_method")
    call.ignore("nprocs", "join", "daemon", "start_method")
    given = call.given(None, "args")
    args = (given.value.args if isinstance(given.value, Seq) else None) if given else []
    if args is None or call.partial:
        return None
    return call_apart(call, call.value(None, "fn"), Scalar(int, 0, trail=call.step("")), *args)


@library.function("torch.utils.checkpoint.checkpoint")
def checkpointed(call: Call) -> Value | None:
    call.ignore(*_OF_THE_CHECKPOINT)
    is_plain = call.args and not call.partial and call.keywords.keys() <= set(_OF_THE_CHECKPOINT)
    return call.invoke(call.first, *call.rest(1)) if is_plain else None
