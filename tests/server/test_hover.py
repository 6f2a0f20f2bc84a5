import pytest

from tests.projects import COMPILE, DATA, FAULTY, FIT, MODEL, write

pytestmark = pytest.mark.asyncio(loop_scope="session")
TORCH = """\
import torch
from torch import nn

class Trainer:
    def __init__(self):
        self.targets = torch.randint(0, 3, (64,))

net = nn.Sequential(nn.Linear(4, 3))
criterion = nn.CrossEntropyLoss()
logits = net(torch.randn(64, 4))
criterion(logits, Trainer().targets).backward()
"""


async def test_labels_at_each_line(editor):
    uri = editor.open("train.py", DATA + "y = keras.utils.to_categorical(y, 10)\n" + MODEL + COMPILE + FIT)
    assert await editor.hover(uri, "y, 10") == (
        "**Labels**\n\n- Form: class indices\n- Shape: (n,)\n- Dtype: uint8\n- Range: 0 to 9\n- Classes: 10\n"
        "- Made by: `keras.datasets.mnist.load_data()` (line 2)"
    )
    assert await editor.hover(uri, "y), _") == await editor.hover(uri, "y, 10")
    assert "- Form: one-hot rows\n- Shape: (n, 10)" in await editor.hover(uri, "y = keras")
    assert await editor.hover(uri, "x, y") is None
    assert await editor.hover(uri, "import") is None


async def test_a_keras_model_and_its_loss(editor):
    uri = editor.open("train.py", FAULTY)
    assert await editor.hover(uri, "model.fit") == (
        "**Model**\n\n- Output: 10 units, softmax (line 3)\n"
        "- Loss: categorical\\_crossentropy, on probabilities (line 4)\n"
        "- Labels: integers 0 to 9, shape (n,) (line 2)"
    )
    assert "- Scores: probabilities" in await editor.hover(uri, '"categorical')


async def test_pytorch(editor):
    uri = editor.open("train.py", TORCH)
    assert "- Form: 3 units, logits" in await editor.hover(uri, "logits,")
    assert "- Last layer: `nn.Linear(4, 3)` (line 8)" in await editor.hover(uri, "logits =")
    assert "- Output: 3 units, logits (line 8)" in await editor.hover(uri, "net(")
    assert "- Labels: class indices\n- Scores: logits" in await editor.hover(uri, "criterion(")
    assert "- Range: 0 to 2" in await editor.hover(uri, "targets =")


async def test_where_labels_were_lost(editor):
    uri = editor.open("train.py", "import vendor\n" + DATA + "y = vendor.tidy(y)\n" + MODEL + COMPILE + FIT)
    text = await editor.hover(uri, "y = vendor")
    assert text.startswith("**Labels**\n\n- Lost at: `vendor.tidy(y)`")
    assert text.endswith("(line 4)")


async def test_a_parameter_has_what_each_caller_gives_it(editor):
    helper = "import keras\ndef encode(labels):\n    return keras.utils.to_categorical(labels, 100)\n"
    caller = DATA + "from helper import encode\nencode(y)\n"
    write({"helper.py": helper, "a.py": caller, "b.py": caller.replace("mnist", "cifar100")})
    text = await editor.hover(editor.open("helper.py"), "labels):")
    assert text.startswith("This line runs with 2 different values.")
    assert all(part in text for part in ("0 to 9\n", "0 to 99\n", "[a.py, line 2](<file:"))


async def test_hover_follows_a_half_typed_text(editor):
    uri = editor.open("train.py", FAULTY)
    await editor.diagnostics(uri)
    editor.replace(uri, "import keras\n", "import keras\nif\n")
    assert "load_data()` (line 3)" in await editor.hover(uri, "y)\n")


async def test_inlay_hints(editor):
    uri = editor.open("train.py", TORCH)
    assert await editor.hints(uri) == [(5, 20, ": integers 0 to 2, shape (n,)"), (9, 6, ": 3 units, logits")]
    assert await editor.hints(uri, editor.range_of(uri, "logits = net")) == [(9, 6, ": 3 units, logits")]
