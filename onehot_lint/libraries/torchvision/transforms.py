"""The transforms that a mask goes through. Any other gives an unknown result."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.pictures import Picture
from onehot_lint.facts.rescaling import Rescaled, Setting
from onehot_lint.facts.shapes import ONE, UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import cast_to
from onehot_lint.libraries.arrays.pictures import resized
from onehot_lint.libraries.arrays.support import dtype_of, passed
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, current
from onehot_lint.values.containers import Seq
from onehot_lint.values.scalars import flag
from onehot_lint.values.trail import Site

TRANSFORM = "torchvision.transform"
_CLASSES = ("torchvision.transforms", "torchvision.transforms.transforms", "torchvision.transforms.v2")
_FUNCTIONS = ("torchvision.transforms.functional", "torchvision.transforms.v2.functional")
_NEAREST = "$torchvision.transforms.InterpolationMode.NEAREST"
_PARAMETERS = {
    **dict.fromkeys(("ToTensor", "PILToTensor", "ToImage"), ""),
    **{"Compose": "transforms", "Resize": "size interpolation max_size antialias", "ToDtype": "dtype scale"},
}


class Transform(Value):
    kinds = (TRANSFORM,)
    has_identity = True

    def __init__(self, call: Call) -> None:
        self.trail, self.name, self.options = call.step(""), call.short_name, call.named()

    def parts(self) -> list[Value]:
        return [self.options["transforms"].value] if "transforms" in self.options else []


@library.function(*_PARAMETERS, within=_CLASSES)
def transform(call: Call) -> Value:
    call.parameters(_PARAMETERS[call.short_name])
    call.ignore("size", "max_size", "antialias")
    return Transform(call)


@library.method(TRANSFORM, "__call__")
def applied(call: Call) -> Value | None:
    made, source = call.first, call.arg(1)
    assert isinstance(made, Transform)
    if source is None or len(call.args) > 2:
        return None
    site, options = made.trail.site, made.options
    if made.name == "Compose":
        listed = current(options["transforms"].value) if "transforms" in options else None
        steps = listed.exact if isinstance(listed, Seq) else None
        for step in steps or ():
            source = Arg(call.invoke(step, source), source.site)
        return None if steps is None else source.value
    if made.name == "Resize":
        return resized(call, site, source, Setting("interpolation", options.get("interpolation"), _NEAREST))
    if made.name == "ToDtype":
        return _converted(call, site, source, options)
    return _scaled(call, site, source, "PILToTensor") if made.name == "ToTensor" else _as_tensor(call, source.value)


@library.function("to_tensor", within=_FUNCTIONS)
def to_tensor(call: Call) -> Value | None:
    source = call.arg(0, "pic", "inpt")
    return source and _scaled(call, call.site, source, "pil_to_tensor")


@library.function("pil_to_tensor", within=_FUNCTIONS)
def pil_to_tensor(call: Call) -> Value | None:
    return _as_tensor(call, call.first)


@library.function("resize", within=_FUNCTIONS[:1])
def resize(call: Call) -> Value | None:
    call.parameters("img size interpolation max_size antialias")
    call.ignore("size", "max_size", "antialias")
    source, setting = call.arg(None, "img"), Setting("interpolation", call.arg(None, "interpolation"), _NEAREST)
    return source and resized(call, call.site, source, setting)


def _as_tensor(call: Call, given: Value) -> Array | None:
    if not isinstance(given, Picture):
        return None
    shape = Shape((ONE, None, None)) if given.shape.rank == 2 else UNKNOWN_SHAPE
    return passed(call, given.array, shape=shape, backend="torch")


def _scaled(call: Call, site: Site, source: Arg, plain_name: str) -> Value:
    """Only 8-bit pixels are divided. A file is taken to have those, as nearly all masks do."""
    given = source.value
    pixels = given.pixels if isinstance(given, Picture) else given if isinstance(given, Array) else None
    divides = isinstance(given, Picture) or (pixels is not None and pixels.dtype == "uint8")
    made = Array(call.step("", given), backend="torch") if divides else call.unknown("pixels of an unknown type")
    step, name = made.trail if divides else call.step(""), plain_name if isinstance(given, Picture) else ""
    call.emit(Rescaled(site, "divided", source, step, pixels, plain_name=name))
    return made


def _converted(call: Call, site: Site, source: Arg, options: dict[str, Arg]) -> Value | None:
    given, wanted = source.value, options.get("dtype")
    dtype = wanted and dtype_of(wanted.value)
    if not isinstance(given, Array) or given.backend != "torch" or not wanted or not dtype:
        return None
    scales = "scale" in options and flag(options["scale"].value)
    if scales is False:
        return passed(call, cast_to(given, wanted.value))
    if not scales or given.dtype != "uint8" or not dtype.startswith("float"):
        return None
    made = Array(call.step("", given), given.shape, dtype, "torch")
    call.emit(Rescaled(site, "divided", source, made.trail, given))
    return made
