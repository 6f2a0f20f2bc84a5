"""The vision libraries. Those that need torchvision, from the `vision-proofs` extra, are skipped without it."""

import inspect
import os
from importlib import import_module
from itertools import product

import pytest

from onehot_lint import Options, fix_paths, lint_source
from onehot_lint.libraries.albumentations.transforms import MOVING, OF_IMAGES
from onehot_lint.libraries.monai import networks
from onehot_lint.libraries.monai import rows as monai
from onehot_lint.libraries.smp import models
from onehot_lint.libraries.smp import rows as smp
from onehot_lint.libraries.timm import rows as timm
from onehot_lint.libraries.torchvision import segmenters
from tests.examples import EXAMPLES, MAIN

pytestmark = pytest.mark.proof
SMP = "segmentation_models_pytorch"
HOMES = {f"{SMP}.losses": smp.LOSSES, "timm.loss": timm.LOSSES, "monai.losses": monai.LOSSES}
ROWS = [pytest.param(home, row, id=f"{home}.{row.name}") for home, rows in HOMES.items() for row in rows]
WITH_TORCHVISION = [each for each in EXAMPLES if each.name.startswith("vision_") and (each.diff or not each.expected)]

# Importing it would otherwise ask the internet for its latest version.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"


def library(name):
    if not name.startswith("monai"):
        pytest.importorskip("torchvision")
    return import_module(name)


def save_voc(folder):
    """One sample, laid out as Pascal VOC is."""
    from PIL import Image

    home = folder / "voc/VOCdevkit/VOC2012"
    for name in ("JPEGImages", "SegmentationClass", "ImageSets/Segmentation"):
        (home / name).mkdir(parents=True)
    (home / "ImageSets/Segmentation/train.txt").write_text("a\n")
    Image.new("RGB", (8, 8)).save(home / "JPEGImages/a.jpg")
    mask = Image.new("L", (8, 8), 20)
    mask.putpixel((0, 0), 255)
    mask.convert("P").save(home / "SegmentationClass/a.png")


@pytest.mark.parametrize("example", WITH_TORCHVISION, ids=lambda example: example.name)
def test_correct_and_fixed_examples_run(example, tmp_path, run_script):
    library("torchvision")
    example.write(tmp_path)
    save_voc(tmp_path)
    fix_paths(["."], Options(isolated=True), unsafe=True)
    run_script(tmp_path / MAIN)


@pytest.mark.parametrize(("home", "row"), ROWS)
def test_options_are_where_the_row_says(home, row):
    parameters = list(inspect.signature(getattr(library(home), row.class_name).__init__).parameters)[1:]
    assert tuple(parameters[: len(row.positional)]) == row.positional
    assert set(row.keywords) <= set(parameters)


def program(home, row, labels, units=3, scores="logits", **options):
    if home == "monai.losses":
        options = {row.logits_option: True} | options
    options |= {"smooth_factor": 0.1} if row.name == "SoftCrossEntropyLoss" else {}
    shape = {"timm.loss": "6", "monai.losses": "1, 1, 2, 3"}.get(
        home, "1, 2, 3" if row.target == "index" else "1, 1, 2, 3"
    )
    head = "Linear(1, {})(x.reshape(6, 1))" if home == "timm.loss" else "Conv2d(1, {}, 1)(x.reshape(1, 1, 2, 3))"
    written = ", ".join(f"{key}={value!r}" for key, value in {**row.sets, **options}.items())
    return f"""import torch, {home}
torch.manual_seed(0)
x, ids = torch.linspace(-3, 3, 6), torch.tensor({labels}).reshape({shape})
logits = torch.nn.{head.format(units)}
result = {home}.{row.class_name}({written})({scores}, ids).item()
"""


def has_plain_option(row):
    """The second term of a compound loss takes logits whatever the option says."""
    return row.logits_option and row.target != "one-hot" and row.name not in ("DiceCELoss", "DiceFocalLoss")


def result(source):
    names = {}
    try:
        exec(source, names)
    except (RuntimeError, IndexError, AssertionError, ValueError):
        return None
    return names["result"]


@pytest.mark.parametrize(("home", "row"), [each for each in ROWS if each.values[1].target == "index"])
def test_an_error_is_reported_only_on_labels_that_raise(home, row):
    library(home)
    for last, options in product((2, 3, 255, -1), ({}, {"ignore_index": 255})[: 1 + bool(row.ignore_option)]):
        source = program(home, row, [0, 1, 2, 0, 1, last], **options)
        findings = lint_source(source, options=Options(isolated=True, cache=False)).findings
        is_reported, raises = any(each.severity == "error" for each in findings), result(source) is None
        assert is_reported == raises or (raises and row.logits_option == "sigmoid"), source


@pytest.mark.parametrize(("home", "row"), [each for each in ROWS if has_plain_option(each.values[1])])
def test_the_logits_option_stands_for_the_activation(home, row):
    library(home)
    is_softmax = row.target == "index" and row.logits_option != "sigmoid"
    labels, units = ([0, 1, 2, 0, 1, 2], 3) if row.target == "index" else ([0, 1, 1, 0, 1, 0], 1)
    activated = "logits.softmax(1)" if is_softmax else "logits.sigmoid()"
    right, same, twice = (
        result(program(home, row, labels, units, scores, **{row.logits_option: on}))
        for scores, on in (("logits", True), (activated, False), (activated, True))
    )
    assert twice != pytest.approx(right)
    if (row.name, row.target) != ("FocalLoss", "index"):
        assert same == pytest.approx(right, rel=1e-4)


@pytest.mark.parametrize("name", models.ARCHITECTURES)
def test_a_network_has_one_class_and_no_activation_by_default(name):
    parameters = inspect.signature(getattr(library(SMP), name).__init__).parameters
    assert (parameters["classes"].default, parameters["activation"].default) == (1, None)
    assert min(list(parameters).index(each) for each in ("classes", "activation")) > 4


@pytest.mark.parametrize(("name", "activation"), models.ACTIVATIONS.items())
@pytest.mark.filterwarnings("ignore:Implicit dimension")
def test_an_activation_is_what_its_name_says(name, activation):
    import torch

    scores = torch.randn(2, 3, 4, 4)
    axis = (1,) if "softmax" in activation else ()
    expected = scores if activation == "linear" else getattr(scores, activation)(*axis)
    assert torch.allclose(library(f"{SMP}.base.modules").Activation(name)(scores), expected)


@pytest.mark.parametrize("name", networks.NETWORKS)
def test_a_monai_network_gives_logits_for_each_channel(name):
    import torch

    if "UNETR" in name:
        pytest.importorskip("einops")
    torch.manual_seed(0)
    made, names = getattr(library("monai.networks.nets"), name), networks.NETWORKS[name].split()
    assert list(inspect.signature(made.__init__).parameters)[1 : 1 + len(names)] == names
    sizes = {"channels": (2, 4), "strides": (2,)} if name in ("UNet", "AttentionUnet") else {}
    sizes |= {"img_size": 64, "hidden_size": 12, "mlp_dim": 4} if name == "UNETR" else {}
    assert (inspect.signature(made.__init__).parameters["spatial_dims"].default == 3) == (name in networks.IN_SPACE)
    scores = made(spatial_dims=2, in_channels=1, out_channels=3, **sizes)(torch.randn(2, 1, 64, 64))
    assert scores.shape == (2, 3, 64, 64) and scores.min() < 0


def test_which_resizing_invents_classes():
    import cv2
    import numpy as np
    from PIL import Image

    mask = np.array([[0, 4], [4, 0]], dtype=np.uint8)
    grey = Image.fromarray(mask)
    kept = [grey.convert("P").resize((8, 8)), grey.resize((8, 8), Image.NEAREST)]
    kept.append(cv2.resize(mask, (8, 8), interpolation=cv2.INTER_NEAREST))
    mixed = [grey.resize((8, 8)), cv2.resize(mask, (8, 8)), cv2.resize(mask, (8, 8), cv2.INTER_NEAREST)]
    assert [len(np.unique(each)) > 2 for each in (*kept, *mixed)] == [False] * 3 + [True] * 3


def test_which_transforms_change_the_ids():
    import numpy as np
    import torch
    from PIL import Image

    v1, v2 = library("torchvision.transforms"), library("torchvision.transforms.v2")
    mask = np.array([[0, 4], [4, 0]], dtype=np.uint8)
    grey, ids = Image.fromarray(mask), torch.from_numpy(mask)[None]
    divided = [v1.ToTensor()(each) for each in (grey, grey.convert("P"), mask)] + [v2.ToDtype(torch.float32, True)(ids)]
    assert all(each.max() == pytest.approx(4 / 255) for each in divided)
    kept = [v1.ToTensor()(mask.astype("int64")), v1.PILToTensor()(grey), v2.ToImage()(grey)]
    assert all(each.tolist() == ids.tolist() for each in (*kept, v2.ToDtype(torch.float32)(ids)))
    for each in (v1, v2):
        counts = [len(np.unique(each.Resize(8)(given))) for given in (grey, ids, grey.convert("P"))]
        assert [count > 2 for count in counts] == [True, True, False]


@pytest.mark.parametrize(("home", "row"), [each for each in ROWS if each.values[0] != "timm.loss"])
def test_an_error_about_the_channels_is_reported_only_where_they_raise(home, row):
    library(home)
    for units in (1, 2):
        source = program(home, row, [0, 1, 1, 0, 1, 0], units)
        findings = lint_source(source, options=Options(isolated=True, cache=False)).findings
        assert not any(each.severity == "error" for each in findings) or result(source) is None, source


@pytest.mark.parametrize("name", [*OF_IMAGES, *MOVING])
def test_an_augmentation_adds_no_id_but_zero(name):
    import numpy as np

    sizes = {"Resize": (24, 24), "RandomResizedCrop": [(24, 24)], "RandomSizedCrop": [(8, 12), (24, 24)]}
    sizes |= dict.fromkeys(("LongestMaxSize", "SmallestMaxSize"), (24,))
    made = getattr(library("albumentations"), name)
    transform = made(*sizes.get(name, (12, 12) * ("Crop" in name)), p=1)
    assert not any("mask" in each for each in list(inspect.signature(made).parameters)[:2])
    generator = np.random.default_rng(0)
    image, mask = (generator.integers(2, size=(16, 16, depth), dtype="uint8") * 8 + 1 for depth in (3, 1))
    changed = library("albumentations").Compose([transform], seed=0)(image=image, mask=mask)["mask"]
    assert (changed.dtype, changed.shape[2:]) == ("uint8", (1,)) and set(changed.flat) <= {0, 1, 9}
    assert name in MOVING or (changed == mask).all()


def test_the_hub_passes_its_other_arguments_to_the_entry_point(tmp_path, monkeypatch):
    """torchvision's `hubconf.py` only imports its functions. With that in the cache, nothing is fetched."""
    import torch

    library("torchvision")
    (home := tmp_path / "hub/pytorch_vision_v1").mkdir(parents=True)
    (home / "hubconf.py").write_text("from torchvision.models.resnet import resnet18\n")
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    model = torch.hub.load("pytorch/vision:v1", "resnet18", trust_repo=True, skip_validation=True, num_classes=4)
    assert model.fc.out_features == 4


@pytest.mark.parametrize("name", segmenters.NETWORKS)
def test_a_segmenter_ends_in_a_convolution_for_the_classes_of_pascal_voc(name):
    import torch

    with torch.device("meta"):
        head = getattr(library("torchvision.models.segmentation"), name)(weights_backbone=None).classifier
    assert (len(head), type(head[4]), head[4].out_channels) == (5, torch.nn.Conv2d, 21)
