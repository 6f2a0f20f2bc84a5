"""PyTorch segmentation. Each class lights one channel of the picture, so a convolution of size one learns the masks."""

from tests.soak.layout import block
from tests.soak.parts import scoring

NETWORK = """
    class Segmenter(nn.Module):
        def __init__(self, channels, width):
            super().__init__()
            self.head = nn.Conv2d(channels, width, kernel_size=1)

        def forward(self, pictures):
            return {}
"""
DICE = """
    def dice_loss(chances, rows, smooth=1.0):
        overlap = (chances * rows).sum()
        return 1 - (2 * overlap + smooth) / (chances.sum() + rows.sum() + smooth)
"""
FROM_FILES = """
    for number, mask in enumerate(y):
        PIL.Image.fromarray(mask.astype(np.uint8)).save(f'mask{number}.png')
"""
# Each doubles the size of the masks, with the nearest pixel and with a blend.
RESIZES = (
    (
        "F.interpolate(torch.tensor(y)[:, None].float(), scale_factor=2, mode={})[:, 0].long().numpy()",
        "'nearest'",
        "'bilinear'",
    ),
    (
        "np.stack([cv2.resize(mask.astype(np.uint8), (8, 8){}) for mask in y])",
        ", interpolation=cv2.INTER_NEAREST",
        "",
    ),
    (
        "np.stack([np.array(PIL.Image.fromarray(mask.astype(np.uint8)).resize((8, 8), {})) for mask in y])",
        "PIL.Image.NEAREST",
        "PIL.Image.BILINEAR",
    ),
)


def write(script):
    classes = script.pick(2, 2, 3, 4, 5)
    load(script, classes)
    script.section("make_batches")
    script.add("pictures = torch.from_numpy(x)")
    is_binary = classes == 2 and script.chance(0.8)
    width, output, loss = (foreground if is_binary else script.pick(ids, ids, with_void, overlap, monai))(script)

    script.section("train_model")
    if script.chance(0.5):
        script.define(NETWORK.format(output.format("self.head(pictures)")))
        script.add(f"model = Segmenter(NUM_CLASSES, {width})")
        output = "{}"
    else:
        script.add(f"model = nn.Sequential(nn.Conv2d(NUM_CLASSES, {width}, 1))")
    forward = "output = " + output.format("model(pictures)")
    step = [forward, f"loss = {loss}", "optimizer.zero_grad()", "loss.backward()", "optimizer.step()"]
    script.add("optimizer = torch.optim.Adam(model.parameters(), lr=0.3)", block("for step in range(12):", *step))
    script.add("print('loss', loss.item())")

    script.section("evaluate_model")
    script.add(block("with torch.no_grad():", forward))
    if is_binary:
        right = script.pick("output > 0", "output.sigmoid() > 0.5", "torch.sigmoid(output).round()")
        decoded = f"({script.fault('OH504 logits cut at a half', right, 'output > 0.5')})[:, 0].long()"
        decoded = script.fault("OH501 argmax of one channel", decoded, "output.argmax(dim=1)")
    else:
        right = script.pick("output.argmax(dim=1)", "output.max(1)[1]", "output.permute(0, 2, 3, 1).argmax(-1)")
        decoded = script.fault("OH501 argmax over the pixels", right, "output.argmax(dim=-1)", "output.argmax(0)")
    script.add(f"predicted = {decoded}.numpy()")
    scoring.report(script, "(predicted == y).mean()")


def load(script, classes):
    script.define(f"NUM_CLASSES = {classes}")
    script.section("load_data")
    masks = script.pick(
        "np.random.randint(0, NUM_CLASSES, (3, 4, 4))",
        "np.random.default_rng(0).integers(NUM_CLASSES, size=(3, 4, 4))",
        "(np.arange(48) // 3 % NUM_CLASSES).reshape(3, 4, 4)",
    )
    script.add(f"y = {masks}", "x = 3 * np.eye(NUM_CLASSES, dtype='float32')[y].transpose(0, 3, 1, 2)")
    if script.chance(0.3):
        script.add(FROM_FILES)
        reader = script.pick("np.array(PIL.Image.open({}))", "cv2.imread({}, cv2.IMREAD_GRAYSCALE)")
        script.add("y = np.stack([" + reader.format("f'mask{number}.png'") + " for number in range(3)])")
    if classes > 2 and script.chance(0.35):
        resize, nearest, blend = script.pick(*RESIZES)
        script.add("x = x.repeat(2, axis=2).repeat(2, axis=3)")
        script.add(f"y = {resize.format(script.fault('OH110 masks are blended', nearest, blend))}")


def foreground(script):
    """The head's width, a template for what follows it, and the loss of `output` and `masks`."""
    source = script.pick("y", "y", "y * 255 / 255", "y * 255 > 127")
    masks = f"torch.tensor({source}){script.fault('OH307 binary masks are long', '.float()', '.long()')}"
    channel = script.fault("OH308 masks lack the channel", script.pick(".unsqueeze(1)", "[:, None]"), "")
    script.add(f"masks = {masks}{channel}")
    chances = script.pick("output.sigmoid()", "torch.sigmoid(output)")
    if script.chance(0.5):
        terms = [f"F.binary_cross_entropy({script.fault('OH303 logits for BCELoss', chances, 'output')}, masks)"]
    else:
        logits = script.fault("OH303 sigmoid applied twice", "output", chances)
        operands = script.fault("OH211 masks first", f"{logits}, masks", f"masks, {logits}")
        terms = [f"nn.BCEWithLogitsLoss()({operands})"]
    if script.chance(0.4):
        script.define(DICE)
        terms.append(f"dice_loss({script.fault('OH309 Dice of logits', chances, 'output')}, masks)")
    elif script.chance(0.4):
        terms.append(
            f"monai.losses.DiceLoss({script.fault('OH207 Dice of logits', 'sigmoid=True', '')})(output, masks)"
        )
    return script.fault("OH203 two channels for a binary loss", "1", "2"), "{}", " + ".join(terms)


def class_ids(script):
    source = script.fault("OH110 masks are divided", "y", "y / 255")
    cast = script.fault("OH307 masks are not long", script.pick(".long()", ".to(torch.int64)"), ".float()", ".int()")
    script.add(f"masks = torch.tensor({source}){cast}")
    return script.fault("OH203 head too narrow", "NUM_CLASSES", "NUM_CLASSES - 1")


def ids(script, options=""):
    width = class_ids(script)
    if script.chance(0.3):
        count = script.fault("OH210 weights of another length", "NUM_CLASSES", "NUM_CLASSES + 1")
        options += f", weight=torch.ones({count})"
    operands = script.pick(
        "output, masks",
        "output, masks",
        "output.flatten(2), masks.flatten(1)",
        "output.permute(0, 2, 3, 1).reshape(-1, output.shape[1]), masks.view(-1)",
    )
    operands = script.fault("OH308 masks keep a channel", operands, "output, masks.unsqueeze(1)")
    operands = script.fault("OH305 channels last", operands, "output.permute(0, 2, 3, 1), masks")
    if script.chance(0.3):
        axis = script.fault("OH306 softmax over the pixels", "1", "-1")
        return width, f"F.log_softmax({{}}, dim={axis})", f"F.nll_loss({operands}{options})"
    output = script.fault("OH301 softmax before cross-entropy", "{}", "{}.softmax(dim=1)")
    as_object = f"nn.CrossEntropyLoss({options.removeprefix(', ')})({operands})"
    return width, output, script.pick(f"F.cross_entropy({operands}{options})", as_object)


def with_void(script):
    void = script.pick(255, 255, -1)
    task = ids(script, script.fault("OH109 void is not ignored", f", ignore_index={void}", "", ", ignore_index=-100"))
    script.add(script.pick(f"masks[:, 0] = {void}", f"masks[:, :, -1] = {void}", f"masks[0, 0, 0] = {void}"))
    return task


def overlap(script):
    width = class_ids(script)
    script.define(DICE)
    count = script.fault("OH104 width too small", "NUM_CLASSES", "NUM_CLASSES - 1")
    rows = f"F.one_hot(masks, {count}){script.pick('.permute(0, 3, 1, 2)', '.movedim(-1, 1)')}.float()"
    dice = f"dice_loss({script.fault('OH309 Dice of logits', 'output.softmax(dim=1)', 'output')}, {rows})"
    return width, "{}", script.pick(dice, f"F.cross_entropy(output, masks) + {dice}")


def monai(script):
    width = class_ids(script)
    name = script.pick("DiceLoss", "DiceCELoss", "TverskyLoss")
    options = script.fault("OH207 Dice of logits", "softmax=True", "")
    masks = "masks.unsqueeze(1)"
    if script.chance(0.3):
        masks = f"monai.networks.one_hot({masks}, NUM_CLASSES)"
        options = script.fault("OH202 masks are encoded twice", "", "to_onehot_y=True, ") + options
    else:
        options = script.fault("OH201 masks are not encoded", "to_onehot_y=True, ", "") + options
    return width, "{}", f"monai.losses.{name}({options})(output, {masks})"
