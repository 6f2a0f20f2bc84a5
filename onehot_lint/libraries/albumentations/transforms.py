"""The transforms that leave a mask its class ids. They resize and turn it by the nearest pixel."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Labels
from onehot_lint.facts.pictures import of_any_size
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.containers import Dict
from onehot_lint.values.scalars import flag

TRANSFORM = "albumentations.transform"
OF_IMAGES = (
    *("Normalize", "ToFloat", "ToGray", "CLAHE", "Equalize", "Sharpen", "Emboss", "ImageCompression", "Downscale"),
    *("RandomBrightnessContrast", "RandomGamma", "ColorJitter", "HueSaturationValue", "RGBShift", "ChannelShuffle"),
    *("Blur", "GaussianBlur", "MedianBlur", "MotionBlur", "GaussNoise", "ISONoise", "RandomShadow", "RandomFog"),
)
MOVING = (
    *("Resize", "LongestMaxSize", "SmallestMaxSize", "RandomScale", "PadIfNeeded"),
    *("HorizontalFlip", "VerticalFlip", "Transpose", "RandomRotate90", "Rotate", "ShiftScaleRotate", "Affine"),
    *("CenterCrop", "RandomCrop", "RandomResizedCrop", "RandomSizedCrop", "CropNonEmptyMaskIfExists"),
    *("Perspective", "ElasticTransform", "GridDistortion", "OpticalDistortion"),
)
_OF_THE_MASK = ("fill_mask", "mask_value", "cval_mask", "mask_pad_val", "mask_interpolation", "additional_targets")
_MOST_BY_POSITION = 2
"""Those options come later than this."""


class Transform(Value):
    kinds = (TRANSFORM,)
    has_identity = True

    def __init__(self, call: Call, moves: bool, makes_tensors: bool = False) -> None:
        self.trail, self.moves, self.makes_tensors = call.step(""), moves, makes_tensors


@library.function(*OF_IMAGES, *MOVING, within=("albumentations",))
def transform(call: Call) -> Value | None:
    moves = call.short_name in MOVING
    if moves and (call.partial or call.has(*_OF_THE_MASK) or len(call.args) > _MOST_BY_POSITION):
        return None
    call.ignore_others()
    return Transform(call, moves)


@library.function(
    "ToTensorV2", within=("albumentations", "albumentations.pytorch", "albumentations.pytorch.transforms")
)
def to_tensor(call: Call) -> Value | None:
    call.ignore("p", "always_apply")
    return Transform(call, False, True) if flag(call.option(0, "transpose_mask", False)) is False else None


@library.function("Compose", "OneOf", within=("albumentations",))
def composed(call: Call) -> Value | None:
    call.ignore("p", "is_check_shapes", "seed")
    given = list(call.items(call.value(0, "transforms")).parts())
    steps = [step for step in given if isinstance(step, Transform)]
    if len(steps) < len(given):
        return None
    return Transform(call, any(step.moves for step in steps), any(step.makes_tensors for step in steps))


@library.method(TRANSFORM, "__call__")
def applied(call: Call) -> Value:
    made, image, mask = call.first, call.value(None, "image"), call.arg(None, "mask")
    assert isinstance(made, Transform)
    outputs = Dict(call.site, {"image": Arg(Array(call.step("", image)))})
    if mask:
        outputs.fields["mask"] = _transformed(call, made, as_array(call, mask.value))
    return outputs


def _transformed(call: Call, made: Transform, mask: Array) -> Array:
    mask = passed(call, mask, backend="torch" if made.makes_tensors else "numpy")
    if not made.moves:
        return mask
    # OpenCV has no integers of 64 bits, and the corners that a move uncovers are filled with 0.
    mask = replace(mask, shape=of_any_size(mask.shape), dtype=None if mask.dtype == "int64" else mask.dtype)
    if not isinstance(mask, Labels):
        return mask
    return replace(mask, complete=False, blank=None) if mask.low == 0 else mask.formless()
