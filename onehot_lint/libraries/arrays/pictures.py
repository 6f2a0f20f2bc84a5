"""Pillow and OpenCV, as far as they bear on a mask."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.pictures import PICTURE, Picture, of_any_size
from onehot_lint.facts.rescaling import Rescaled, Setting
from onehot_lint.facts.shapes import MATRIX, UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.support import passed, word_of
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Unknown, Value
from onehot_lint.values.objects import External
from onehot_lint.values.scalars import Const, integer, text
from onehot_lint.values.trail import Site, Step

_BLENDS = ("linear", "cubic", "area", "lanczos", "box", "hamming", "antialias")
_IN_COLOUR = Shape((None, None, Const(3)))
_SHAPES: dict[str | None, Shape] = {"L": MATRIX, "P": MATRIX, "RGB": _IN_COLOUR}
_READ_AS: dict[object, Shape] = {
    0: MATRIX,
    "cv2.IMREAD_GRAYSCALE": MATRIX,
    1: _IN_COLOUR,
    "cv2.IMREAD_COLOR": _IN_COLOUR,
}


def blends(interpolation: Value) -> bool | None:
    """For an interpolation that is given by name, in any library."""
    name = word_of(interpolation).lower()
    return False if "nearest" in name else True if any(word in name for word in _BLENDS) else None


def blended(call: Call, site: Site, source: Arg, step: Step, setting: Setting) -> None:
    given = source.value
    pixels = given.pixels if isinstance(given, Picture) else as_array(call, given)
    call.emit(Rescaled(site, "blended", source, step, pixels, setting))


def resized(call: Call, site: Site, source: Arg, setting: Setting) -> Value:
    """A picture, or a tensor whose shape is no longer followed. By default, resizing blends."""
    given = source.value
    mixes = blends(setting.given.value) if setting.given else True
    if not isinstance(given, Picture):
        made: Value = Unknown(site, "", (given.trail,))
        # What is not known to be a tensor may be a picture with a palette.
        mixes = mixes and isinstance(given, Array) and given.backend == "torch"
    elif mixes is False or given.mode == "P":
        return Picture(call.passing(given), given.mode, given.pixels, of_any_size(given.shape))
    else:
        made, mixes = (
            Picture(call.step("", given), given.mode, None, of_any_size(given.shape)),
            mixes and given.mode == "L",
        )
    blended(call, site, source, made.trail if mixes else call.step(""), setting)
    return made


@library.function("PIL.Image.open")
def opened(call: Call) -> Value:
    call.ignore_others()
    step = call.step("a picture from a file")
    step.lost = True
    return Picture(step)


@library.function("PIL.Image.fromarray")
def from_array(call: Call) -> Value | None:
    array = as_array(call, call.first)
    return Picture(call.passing(array), "L", array, array.shape) if array.dtype == "uint8" else None


@library.method(PICTURE, "convert")
def converted(call: Call) -> Value | None:
    """The grey of a palette's colour is not its index, so the pixels are no longer known."""
    mode = text(call.value(1, "mode"))
    return Picture(call.step("", call.first), mode, None, _SHAPES[mode]) if mode in _SHAPES else None


@library.method(PICTURE, "resize")
def resize_picture(call: Call) -> Value:
    call.ignore(1, "size")
    return resized(call, call.site, call.args[0], Setting("resample", call.given(2, "resample"), "$PIL.Image.NEAREST"))


@library.function("cv2.resize")
def resize_array(call: Call) -> Value | None:
    """Its third parameter is `dst`, so an interpolation that is passed there has no effect."""
    call.ignore(1, 2, "dsize", "fx", "fy")
    source, given = call.arg(0, "src"), call.given(None, "interpolation")
    mixes = blends(given.value if given else Const("linear"))
    if source is None or mixes is None:
        return None
    array = as_array(call, source.value)
    # A single channel loses its axis.
    is_kept = array.rank == 2 or (integer(array.shape.last) or 0) > 1
    shape, dtype = (
        of_any_size(array.shape) if is_kept else UNKNOWN_SHAPE,
        array.dtype if array.dtype != "int64" else None,
    )
    if not mixes:
        return passed(call, array, shape=shape, dtype=dtype, backend="numpy", many=False)
    made = Array(call.step("resized here", array), shape, dtype, "numpy")
    blended(call, call.site, source, made.trail, Setting("interpolation", given, "$cv2.INTER_NEAREST"))
    return made


@library.function("cv2.imread")
def read_array(call: Call) -> Value | None:
    call.ignore(0, "filename")
    flags = call.option(1, "flags", 1)
    shape = _READ_AS.get(flags.name if isinstance(flags, External) else integer(flags))
    step = call.step("a picture from a file")
    step.lost = True
    return None if shape is None else Array(step, shape, "uint8", "numpy")
