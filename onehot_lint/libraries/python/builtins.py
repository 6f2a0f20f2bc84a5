"""Built-ins that count, iterate and collect."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels, Scores
from onehot_lint.facts.shapes import agreed
from onehot_lint.flow import escapes, subscripts
from onehot_lint.flow.library import Call
from onehot_lint.flow.loops import MAX_UNROLLED
from onehot_lint.flow.operators import OPERATE
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value, join, join_all, part_of, replace
from onehot_lint.values.containers import ITEMS, Dict, Items, Seq, Slice, stream_of, tuple_of
from onehot_lint.values.objects import Class
from onehot_lint.values.scalars import Const, Scalar, integer, is_none, text
from onehot_lint.values.softness import basis_of, computed_from, is_every_line, is_read, resting_on
from onehot_lint.values.trail import Recipe, Step

BUILTINS = ("builtins",)


def counted(call: Call, whole: Value, size: Value | None, template: str = "len({})") -> Value:
    """A size, with a recipe by which a fix can write it again."""
    if size is None:
        return part_of(whole, template, call.site)
    if isinstance(size, Const) and size.trail.recipe is None and size.trail.site.node is not call.site.node:
        source, size = size, Const(size.value, call.site)
        size.trail = Step(call.site, "", (source.trail,))
        size.trail.recipe = Recipe(template, whole)
        return computed_from(size, whole)
    return size


@library.function("len", within=BUILTINS)
def length(call: Call) -> Value:
    whole = call.first
    if isinstance(whole, Seq):
        return counted(call, whole, whole.items.size)
    if isinstance(whole, Dict):
        return counted(call, whole, Const(len(whole.entries)) if whole.complete else whole.length)
    if isinstance(whole, Class) and whole.members is not None:
        return counted(call, whole, Const(len(whole.members)))
    if isinstance(whole, Array):
        return counted(call, whole, whole.shape.rows)
    if (string := text(whole)) is not None:
        return counted(call, whole, Const(len(string)))
    return call.flow.special(whole, "__len__", call.site, [Arg(whole)]) or part_of(whole, "len({})", call.site)


def running(call: Call, start: int | None, count: Value | None) -> Scalar:
    """Each of `count` consecutive integers."""
    size = integer(count)
    high = start + size - 1 if start is not None and size else None
    return resting_on(
        Scalar(int, start, high, None, True, count if start == 0 else None, call.step("")), basis_of(count)
    )


@library.function("range", "xrange", within=BUILTINS)
def range_(call: Call) -> Value | None:
    values = [arg.value for arg in call.rest()]
    if not values:
        return None
    start, stop = (0, values[0]) if len(values) == 1 else (integer(values[0]), values[1])
    if len(values) == 3 and integer(values[2]) != 1:
        return stream_of(call.site, Scalar(int, trail=call.step("")), "list")
    end = integer(stop)
    count = stop if start == 0 else None if start is None or end is None else Const(end - start)
    if (size := integer(count)) is not None and size <= 0 and not stop.soft:
        return Seq("list", call.site, Items())
    if start is not None and end is not None and end - start <= MAX_UNROLLED and _counts_sizes_or_layers(stop):
        return Seq("list", call.site, Items([computed_from(Const(n, call.site), stop) for n in range(start, end)]))
    return stream_of(call.site, running(call, start, count), "list", count)


def _counts_sizes_or_layers(count: Value) -> bool:
    """As in `range(len(sizes) - 1)`, where each position gives another layer."""
    while (recipe := count.trail.recipe) and recipe.offset:
        count = recipe.operand
    items = recipe.operand.exact if recipe and isinstance(recipe.operand, Seq) else None
    return bool(items) and all(each.has_identity or type(each) is Unknown or integer(each) for each in items or ())


@library.function("slice", within=BUILTINS)
def slice_(call: Call) -> Value | None:
    ends = [None if is_none(arg.value) else arg.value for arg in call.rest()]
    return Slice(None, *ends) if len(ends) == 1 else Slice(*ends) if len(ends) <= 3 else None


@library.function("enumerate", within=BUILTINS)
def enumerate_(call: Call) -> Value:
    items, start = call.items(call.first), integer(call.option(1, "start", 0))
    if items.rest is None and start is not None:
        pairs = [tuple_of(call.site, Const(n, call.site), item) for n, item in enumerate(items.tail, start)]
        return Seq("iterator", call.site, Items(pairs))
    size = items.size or part_of(call.first, "len({})", call.site)
    pair = tuple_of(call.site, running(call, start, size), items.element() or call.unknown())
    return stream_of(call.site, pair, length=size)


@library.function("zip", within=BUILTINS)
def zip_(call: Call) -> Value | None:
    if not call.args:
        return None
    call.ignore("strict")
    columns = [call.items(arg.value) for arg in call.rest()]
    if all(column.rest is None for column in columns):
        rows = zip(*(column.tail for column in columns), strict=False)
        return Seq("iterator", call.site, Items([tuple_of(call.site, *row) for row in rows]))
    fields = (_zipped(column.element() or call.unknown(), column.size, columns) for column in columns)
    return stream_of(call.site, tuple_of(call.site, *fields), length=_shortest(columns))


def _zipped(element: Value, size: Value | None, columns: list[Items]) -> Value:
    """A shorter column may cut off the last lines of a file."""
    limits = (column.size for column in columns if integer(column.size) is not None)
    is_cut = is_every_line(element) and not all(agreed(size, limit) for limit in limits)
    return element.selected() if is_cut else element


def _shortest(columns: list[Items]) -> Value | None:
    sizes = [column.size for column in columns]
    if None not in map(integer, sizes):
        return min(sizes, key=lambda size: integer(size) or 0)
    return sizes[0] if all(agreed(size, sizes[0]) for size in sizes) else None


@library.spreader("builtins.zip")
def unzip(call: Call) -> Value | None:
    row = call.element(call.first)
    if len(call.args) > 1 or not isinstance(row, Seq) or row.exact is None:
        return None
    return Seq("iterator", call.site, Items([stream_of(call.site, part, "tuple") for part in row.exact]))


@library.function("list", "tuple", "iter", within=BUILTINS)
@library.function("collections.deque")
def collect(call: Call) -> Value:
    kind = {"list": "list", "tuple": "tuple", "deque": "deque"}.get(call.short_name, "iterator")
    if not call.args:
        return call.unknown() if kind == "iterator" else Seq(kind, call.site, Items())
    # A single cell that can be listed holds text.
    if isinstance(call.first, Unknown) or (isinstance(call.first, Array) and call.first.rank == 0):
        return Unknown(call.site, "", (call.first.trail,), passes=True)
    if (
        isinstance(call.first, Array)
        and kind == "list"
        and call.first.kinds[-1] == "array"
        and not _holds_views(call.first)
    ):
        # Its items are still the library's own numbers, whose width no conversion changes.
        dtype = "float" if call.first.floating else call.first.dtype
        return replace(call.first, trail=call.passing(call.first), backend="python", dtype=dtype)
    return Seq(kind, call.site, call.items(call.first))


def _holds_views(array: Array) -> bool:
    return array.backend == "torch" or (array.backend == "numpy" and (array.rank or 0) > 1)


@library.function("reversed", within=BUILTINS)
def reversed_(call: Call) -> Value:
    items = call.items(call.first)
    made = Seq("iterator", call.site, Items(rest=items.element()) if items.rest else Items(items.tail[::-1]))
    made.trail.reorders = True
    return made


@library.function("sorted", "set", "frozenset", within=BUILTINS)
def ordered(call: Call) -> Value:
    call.ignore("key", "reverse")
    made = _ordered(call)
    made.trail.reorders = True
    return made


def _ordered(call: Call) -> Seq:
    kind = "list" if call.short_name == "sorted" else "set"
    if not call.args:
        return Seq(kind, call.site, Items())
    items = call.items(call.first)
    constants = [item for item in items.tail if isinstance(item, Const)]
    if items.rest is None and len(constants) == len(items.tail) and len({type(each.value) for each in constants}) == 1:
        if kind == "set":
            return Seq(kind, call.site, Items(list({each.value: each for each in constants}.values())))
        if not call.keywords and isinstance(constants[0].value, str | int | float):
            return Seq(kind, call.site, Items(sorted(constants, key=lambda each: each.value)))  # type: ignore[arg-type,return-value]
    size = items.size
    if kind == "set":
        size = (
            call.first.classes
            if isinstance(call.first, Labels) and call.first.exact and call.first.backend != "torch"
            else None
        )
    return stream_of(call.site, unmixed(items.element() or call.unknown("an empty sequence")), kind, size)


def unmixed(element: Value) -> Value:
    """Once sorted, a slice of the items may lack a class."""
    return replace(element, mixed=False) if isinstance(element, Labels) else element


@library.function("next", within=BUILTINS)
def next_(call: Call) -> Value:
    if isinstance(call.first, Unknown) and (
        line := call.flow.special(call.first, "__next__", call.site, call.args[:1])
    ):
        return line
    element, fallback = advanced(call), call.arg(1)
    return join(element, fallback.value) if fallback else element


def advanced(call: Call) -> Value:
    """The next item, after which it is not known how many are left."""
    iterator, element = call.first, call.element(call.first)
    if isinstance(iterator, Seq) and is_read(element):
        call.flow.heap.write(iterator, ITEMS, Items(rest=element.selected()))
    elif isinstance(iterator, Seq) and iterator.peek().size is not None:
        call.flow.heap.write(iterator, ITEMS, Items(rest=element))
    return element


@library.function("map", within=BUILTINS)
def map_(call: Call) -> Value | None:
    if len(call.args) < 2:
        return None
    columns = [call.items(arg.value) for arg in call.rest(1)]
    if len(columns) == 1 and columns[0].rest is None and len(columns[0].tail) <= 8:
        return Seq("iterator", call.site, Items([call.invoke(call.first, item) for item in columns[0].tail]))
    with call.flow.repeatedly():
        result = call.invoke(call.first, *(column.element() or call.unknown() for column in columns))
    return stream_of(call.site, result, length=_shortest(columns))


@library.function("filter", within=BUILTINS)
def filter_(call: Call) -> Value:
    call.ignore(0)
    escapes.use(call.value(1), call.site, call.name, call.args)
    return stream_of(call.site, call.element(call.value(1)).selected())


@library.function("builtins.dict", "collections.OrderedDict")
def dict_(call: Call) -> Value | None:
    made = Dict(call.site)
    if call.args:
        subscripts.update(call.flow, made, call.first, call.site)
    for key, arg in call.named().items():
        subscripts.put(call.flow, made, Const(key), arg)
    return made


@library.function("max", "min", within=BUILTINS)
def extreme(call: Call) -> Value | None:
    if len(call.args) == 1 and isinstance(call.first, Array):
        return call.flow.special(call.first, call.short_name, call.site, call.args)
    numbers = [integer(arg.value) for arg in call.rest()]
    if len(numbers) > 1 and None not in numbers:
        pick = max if call.short_name == "max" else min
        return pick((arg.value for arg in call.args), key=lambda value: integer(value) or 0)
    return None


@library.function("sum", within=BUILTINS)
def sum_(call: Call) -> Value | None:
    if isinstance(call.value(1, "start"), Seq):
        element = join_all(call.items(call.element(call.first)).parts())
        return element and stream_of(call.site, element, "list")
    term = call.element(call.first) if isinstance(call.first, Seq) and len(call.args) == 1 else None
    if isinstance(term, Scores) and term.activation == "probability" and term.many:
        return call.flow.special(term, OPERATE, call.site, [Arg(term), Arg(term)], "+")
    return None
