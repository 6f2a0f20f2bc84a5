"""Progress bars, which give the items that they are given."""

from __future__ import annotations

from onehot_lint.flow.library import Call
from onehot_lint.libraries.python.builtins import collect, range_
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Value
from onehot_lint.values.containers import Generator

_TQDM = ("tqdm", "tqdm.std", "tqdm.auto", "tqdm.notebook", "tqdm.autonotebook", "tqdm.rich")
_DISPLAYS = ("set_description", "set_description_str", "set_postfix", "set_postfix_str", "update", "refresh", "write")


@library.function("tqdm", within=_TQDM)
@library.function("tqdm_notebook", within=("tqdm", "tqdm.notebook", "tqdm._tqdm_notebook"))
@library.function("rich.progress.track")
@library.function("progress_bar", "master_bar", within=("fastprogress", "fastprogress.fastprogress"))
def bar(call: Call) -> Value:
    call.ignore_others()
    items = call.given(0, "iterable", "sequence", "gen")
    return collect(call.derived([items])) if items else call.unknown()


@library.function("trange", within=_TQDM)
def counting_bar(call: Call) -> Value | None:
    call.ignore_others()
    return range_(call)


@library.method("iterator", "__enter__")
def enter(call: Call) -> Value | None:
    """A generator in a `with` statement is a context manager, which gives what it yields."""
    return None if isinstance(call.first, Generator) else call.first


@library.method("iterator", *_DISPLAYS)
def display(call: Call) -> Value:
    call.ignore_others()
    return call.unknown()
