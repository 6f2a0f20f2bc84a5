"""PyTorch Geometric, KerasHub and the TensorFlow classes of Transformers. Nothing is downloaded."""

import inspect
import re

import pytest

from onehot_lint import Options, fix_paths
from onehot_lint.libraries.geometric.datasets import BENCHMARKS, KEEPING_LABELS
from onehot_lint.libraries.geometric.layers import LAYERS, NETWORKS
from onehot_lint.libraries.keras.hub import CLASSIFIERS
from tests.examples import EXAMPLES, MAIN

pytestmark = pytest.mark.proof
ON_TENSORFLOW = [each for each in EXAMPLES if each.name.startswith("transformers_keras")]


@pytest.fixture(scope="module")
def models():
    """KerasHub 0.32 does not import under Keras 3.16, so it is not in the `proofs` extra."""
    return pytest.importorskip("keras_hub", exc_type=ImportError).models


@pytest.mark.parametrize("name", LAYERS)
def test_a_graph_convolution_gives_logits_for_each_node(name):
    import torch
    import torch_geometric

    torch.manual_seed(0)
    layer = getattr(torch_geometric.nn, name)(4, 3, *[2] * (name == "ChebConv"))
    scores = layer(10 * torch.randn(6, 4), torch.randint(0, 6, (2, 9)))
    assert scores.shape == (6, 3) and scores.min() < -1 < 1 < scores.max()


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("options", [{}, {"jk": "cat"}, {"norm": "batch_norm", "act": "sigmoid"}])
def test_a_graph_network_ends_in_no_activation(name, options):
    import torch
    import torch_geometric

    torch.manual_seed(0)
    network = getattr(torch_geometric.nn, name)(4, 8, 2, 9, **options)
    scores = network(torch.randn(6, 4), torch.randint(0, 6, (2, 9)))
    assert scores.shape == (6, 9) and scores.min() < 0 < scores.max()


@pytest.mark.parametrize(("name", "known"), BENCHMARKS.items())
def test_a_benchmark_has_the_classes_that_its_documentation_lists(name, known):
    import torch_geometric

    made, names = getattr(torch_geometric.datasets, name), known.parameters.split()
    assert list(inspect.signature(made).parameters)[: len(names)] == names
    _, *rows = (re.findall(r"- (\S+)", row) for row in re.split(r"\* (?=- )", made.__doc__.partition("STATS")[2])[1:])
    listed = {row[0].lower(): int(row[-1]) for row in rows if len(row) > 3 and row[-1].isdigit()}
    if isinstance(known.classes, dict):
        assert listed == known.classes
    else:
        assert ({listed[known.node_type]} if known.node_type else set(listed.values())) == {known.classes}


@pytest.mark.parametrize("name", [name for name in KEEPING_LABELS if name != "AddMetaPaths"])
def test_a_transform_of_graphs_keeps_the_labels(name):
    import torch_geometric

    transform = getattr(torch_geometric.transforms, name)(*{"ToDevice": ["cpu"], "OneHotDegree": [20]}.get(name, []))
    plain, changed = (torch_geometric.datasets.KarateClub(each)[0] for each in (None, transform))
    assert changed.y.equal(plain.y) and changed.y[changed.train_mask].unique().tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("example", ON_TENSORFLOW, ids=lambda example: example.name)
def test_correct_and_fixed_examples_run_on_transformers_4(example, tmp_path, run_script):
    pytest.importorskip("transformers.modeling_tf_utils", reason="Transformers 5 has no TensorFlow classes")
    example.write(tmp_path)
    fix_paths(["."], Options(isolated=True), unsafe=True)
    run_script(tmp_path / MAIN)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier_has_no_activation_by_default(name, models):
    parameters = inspect.signature(getattr(models, name).__init__).parameters
    # The base class only picks the subclass that suits the preset.
    assert name == "TextClassifier" or parameters["activation"].default is None


def test_a_preset_gets_the_head_that_it_is_asked_for(tmp_path, models):
    text = models.BertBackbone(8, 1, 1, 4, 4)
    image = models.ResNetBackbone([64], [3], [64], [1], [1], "basic_block", image_shape=(8, 8, 3))
    for task, backbone in ((models.TextClassifier, text), (models.ImageClassifier, image)):
        backbone.save_to_preset(preset := str(tmp_path / task.__name__))
        for options in ({}, {"activation": "softmax"}):
            model = task.from_preset(preset, num_classes=3, preprocessor=None, **options)
            assert model.output_shape == (None, 3)
            assert model.layers[-1].activation.__name__ == options.get("activation", "linear")
