"""What an `assert` or a comment says of labels whose data is elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import libcst as cst

from onehot_lint.facts.arrays import Array, Form, Labels, Scores, Table
from onehot_lint.facts.shapes import Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.registry import library
from onehot_lint.source import claims
from onehot_lint.values.base import Unknown, Value, current, replace
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import MAX_CHOICES, Const, Scalar, integer
from onehot_lint.values.softness import basis_of, resting_on
from onehot_lint.values.trail import Basis, Step

if TYPE_CHECKING:
    from onehot_lint.flow.interpreter import Interpreter

LABEL_NAME = re.compile(r"(?:^|[._])(?:ys?|labels?|targets?)(?:$|[_\d])", re.IGNORECASE)
_ASSERTED = "asserted here"


def declared(call: Call) -> Value:
    """The comment is believed over whatever else is known of the values."""
    known, value = call.site.frame.parsed.declared, call.first
    assert known is not None
    access, said = call.flow.project.access, known.by_target[call.site.place]
    if access.is_blind:
        return value
    access.has_seen, array = True, as_array(call, value)
    trail = Step(call.site, "declared here", (array.trail,), passes=True)
    trail.basis = max(trail.basis, Basis.READ)
    made = Labels(**array.common(trail=trail), encoding=getattr(array, "encoding", None))
    if said.low is None or said.high is None:
        width = _count(call, said.width) if said.width else array.shape.last if array.rank != 1 else None
        shape = array.shape.with_last(width) if (array.rank or 0) > 1 else Shape((width,), True)
        form = Form.ONE_HOT if said.rows == "one-hot" else Form.MULTI_HOT
        return replace(made, form=form, shape=shape, low=0, classes=width)
    ids, others = range(said.low, said.high + 1), {said.ignored} - {None}
    ends = [said.low, said.high, *filter(None, others), *[0] * (0 in others)]
    levels = frozenset({*ids, *others}) if len(ids) < MAX_CHOICES else None
    count = _count(call, len(ids) + sum(each not in ids for each in others))
    return replace(made, form=Form.INDEX, low=min(ends), high=max(ends), exact=True, levels=levels, classes=count)


def _count(call: Call, number: int) -> Value:
    return resting_on(Const(number, call.site), Basis.READ)


def asserted(flow: Interpreter, test: cst.BaseExpression) -> None:
    for claim in claims.made_by(test):
        if flow.project.access.is_blind:
            return
        call = Call(flow, flow.site(test), "assert", [])
        value, operand = flow.eval(claim.subject), flow.eval(claim.operand)
        if _may_learn(value, claim) and (changes := dict(_learnt(call, value, claim, operand))):
            array = as_array(call, value)
            made = array if isinstance(array, Labels) or "form" not in changes else Labels(**array.common())
            trail = Step(call.site, _ASSERTED, (array.trail,), passes=True)
            trail.sharing = array.trail.sharing
            flow.project.access.has_seen, basis = True, max(Basis.READ, basis_of(operand))
            flow.heap.revise(value, resting_on(replace(made, trail=trail, **changes), basis))


def _may_learn(value: Value, claim: claims.Claim) -> bool:
    """Numbers between two bounds are class indices only if they are a column, whole numbers, or named as labels."""
    is_named = bool(LABEL_NAME.search(claim.name))
    if isinstance(value, Labels) and claim.about not in ("shape", "rank"):
        is_open = value.form is Form.INDEX and (value.trail.note == _ASSERTED or None in (value.low, value.high))
        return is_open or value.form is Form.COLUMN or (value.form is None and value.blank is None and is_named)
    if isinstance(value, Array):
        return not isinstance(value, Scores | Table) and (is_named or claim.about == "set")
    return type(value) is Unknown and (is_named or claim.about == "set")


def _learnt(call: Call, value: Value, claim: claims.Claim, operand: Value) -> Iterator[tuple[str, Any]]:
    array, number = as_array(call, value), integer(operand)
    if claim.about == "rank" and number and array.shape.open and len(array.shape.dims) <= number <= 8:
        yield "shape", Shape((*[None] * (number - len(array.shape.dims)), *array.shape.dims))
    elif claim.about == "shape" and isinstance(operand, Seq) and (sizes := operand.exact) and array.shape.open:
        yield "shape", Shape((None, *(size if integer(size) else None for size in sizes[1:])))
    elif claim.about == "set" and (ids := _ids_in(call, operand)):
        is_exact = claim.relation == "=="
        yield from {"form": Form.INDEX, "low": min(ids), "high": max(ids), "levels": ids, "exact": is_exact}.items()
        yield "classes", Const(len(ids), call.site) if is_exact else None
    elif claim.about in ("min", "max") and number is not None and not getattr(array, "levels", None):
        yield from _bounded(array, claim, number).items()


def _bounded(array: Array, claim: claims.Claim, number: int) -> dict[str, Any]:
    end, inward = ("low", ">") if claim.about == "min" else ("high", "<")
    if claim.relation not in ("==", inward, f"{inward}="):
        return {}
    ends = {name: getattr(array, name, None) for name in ("low", "high")}
    other = ends["high" if end == "low" else "low"]
    ends[end] = number + (claim.relation == ">") - (claim.relation == "<")
    if ends["high"] is not None and ends["high"] <= 1:
        # They may as well be probabilities, or rows.
        return {"form": Form.COLUMN if array.shape.is_column else None, "low": None, "high": None, "exact": False}
    is_exact = claim.relation == "==" and (other is None or array.is_exact)
    is_ids = ends["high"] is not None or getattr(array, "form", None) is Form.INDEX
    return {**ends, "form": Form.INDEX if is_ids else getattr(array, "form", None), "exact": is_exact}


def _ids_in(call: Call, listed: Value) -> frozenset[int] | None:
    if not isinstance(listed, Seq):
        return None
    if (members := listed.exact) is not None:
        numbers = [number for each in members if (number := integer(each)) is not None]
        ids = frozenset(numbers) if len(numbers) == len(members) else None
    else:
        any_one = current(listed.element(call.site))
        if not isinstance(any_one, Scalar) or any_one.low is None or any_one.high is None or any_one.type is not int:
            return None
        is_few = any_one.exact and any_one.high - any_one.low < MAX_CHOICES and not any_one.choices
        ids = frozenset(range(int(any_one.low), int(any_one.high) + 1)) if is_few else None
    # In more than one column, 0s and 1s may be rows.
    return ids if ids and ids != {0, 1} else None


library.asserted, library.declared = asserted, declared
