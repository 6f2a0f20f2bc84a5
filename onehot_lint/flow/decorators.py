"""Decorators: run the project's own, see through those that change no argument or result, and distrust the rest."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING

import libcst as cst

from onehot_lint.flow import escapes, postponing
from onehot_lint.source import syntax
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.objects import External, Function, Partial, Wrapper
from onehot_lint.values.trail import Mutable, Site

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

UNSEEN = "a decorator that is not modelled"
MAX_STEPS = 150
"""A wrapper or a registry needs few. One that rewrites docstrings could use up the entry's whole allowance."""

_TRANSPARENT_PACKAGES = frozenset(
    {"attr", "attrs", "pydantic", "numba", "typing_extensions", "beartype", "typeguard", "tenacity"}
)
_TRANSFORMS = frozenset(
    {"vectorize", "vmap", "pmap", "grad", "value_and_grad", "custom_gradient", "singledispatch", "singledispatchmethod"}
    | {"contextmanager", "asynccontextmanager", "patch", "object"}
)
"""Decorators of known packages whose function takes or gives something else afterwards."""


def applied(flow: Interpreter, wrappers: Sequence[cst.BaseExpression], decorated: Value) -> Value:
    """The decorators are listed from the innermost."""
    for wrapper in wrappers:
        decorated = _apply(flow, wrapper, decorated)
    return decorated


def deferred(method: Function, wrappers: Sequence[cst.BaseExpression]) -> Function:
    """Most methods of an imported package are never called, so their decorators wait for a call."""
    if not wrappers:
        return method
    waiting = copy(method)
    waiting.wraps = method, wrappers
    return waiting


def resolved(flow: Interpreter, waiting: Function) -> Value:
    if waiting.wrapped is None:
        assert waiting.wraps is not None
        method, wrappers = waiting.wraps
        waiting.wrapped = method
        with flow.entered(method.frame):
            waiting.wrapped = applied(flow, wrappers, method)
    return waiting.wrapped


def _apply(flow: Interpreter, expression: cst.BaseExpression, decorated: Value) -> Value:
    site = flow.site(expression)
    name = syntax.without_call(expression)
    if postponing.is_passed_over(flow, name, decorated):
        return decorated
    maker = flow.eval(name)
    if isinstance(maker, External) and maker.name == "functools.partial":
        wrapper = flow.eval(expression)
        maker = wrapper.function if isinstance(wrapper, Partial) else wrapper
    is_modelled = isinstance(maker, External) and maker.name in flow.library.transforms
    if isinstance(maker, External) and not is_modelled and _is_transparent(flow, maker):
        if maker.name in ("functools.lru_cache", "functools.cache") and isinstance(decorated, Function):
            decorated.memo = Mutable()
        return decorated
    spare, left_out = max(flow.fuel - MAX_STEPS, 0), flow.left_out
    flow.fuel, flow.left_out = flow.fuel - spare, set()
    wrapper = maker if expression is name else flow.eval(expression)
    is_unseen = isinstance(wrapper, External | Unknown) and not is_modelled
    wrapped = Unknown(site) if is_unseen else flow.invoke(wrapper, site, [Arg(decorated)], {})
    flow.fuel, flow.left_out = flow.fuel + spare, left_out
    return _out_of_view(flow, name, decorated, site) if isinstance(wrapped, Unknown) else wrapped


def _is_transparent(flow: Interpreter, maker: External) -> bool:
    package = maker.name.partition(".")[0]
    is_known = package in flow.library.trusted or package in _TRANSPARENT_PACKAGES
    return is_known and maker.name.rpartition(".")[2] not in _TRANSFORMS


def _out_of_view(flow: Interpreter, name: cst.BaseExpression, decorated: Value, site: Site) -> Value:
    escapes.hand_out(flow, decorated, with_methods=True)
    # A registry gives back what it has listed.
    if "register" in syntax.dotted(name).lower():
        return decorated
    return Wrapper(decorated) if isinstance(decorated, Function | Wrapper) else Unknown(site, UNSEEN)
