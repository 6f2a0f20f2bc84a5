"""Whether a fact holds on every run. A step inherits its parents' basis, so the answer follows from the trail."""

from __future__ import annotations

from typing import TypeVar

from onehot_lint.values.base import Value, replace
from onehot_lint.values.trail import NO_TRAIL, NOWHERE, Basis, Step

V = TypeVar("V", bound=Value)

_DEPTH = 3


def basis_of(value: Value | None, depth: int = _DEPTH) -> Basis:
    """The least firm thing that a value, its parts or its sizes were computed from or chosen by."""
    if value is None:
        return Basis.CODE
    if value.trail.site.frame.scope.module.out_of_order:
        return Basis.SOFT
    inner = (basis_of(each, depth - 1) for each in value.grounds()) if depth else ()
    return max((value.trail.basis, *inner))


def is_soft(value: Value | None) -> bool:
    """Another run of the same code may give another value."""
    return basis_of(value) >= Basis.READ


def resting_on(value: V, basis: Basis, depth: int = _DEPTH) -> V:
    """Note on a value's trail that something of this basis chose it. What was made from it before is not affected."""
    if not basis:
        return value
    if value.trail is NO_TRAIL and not value.is_unique:
        value = replace(value, trail=Step(NOWHERE))  # type: ignore[type-var]
    if basis > value.trail.basis:
        value.trail.basis = basis
    for part in value.parts() if depth and value.has_parts and not value.has_identity else ():
        resting_on(part, basis, depth - 1)
    return value


def computed_from(value: V, *sources: Value) -> V:
    """For a value whose sources are not its trail's parents, such as a constant that was folded."""
    for source in sources:
        if source.trail.basis:
            value = resting_on(value, source.trail.basis)
    return value


def is_read(value: Value) -> bool:
    """Whether it, or a field of it, is data from a file. A file's first or last line is often unlike the rest."""
    return any(each.trail.basis is Basis.READ for each in (value, *value.parts()))


def is_every_line(value: Value) -> bool:
    """Whether it, or a field of it, stands for all the lines of a file."""
    return any(each.runs_through_file() for each in (value, *value.parts()))
