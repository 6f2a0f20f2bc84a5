"""PyTorch classifiers with a training loop of their own."""

from typing import NamedTuple

from tests.soak.layout import block
from tests.soak.parts import batching, labels, loading, scoring, splitting

TO_LONG = (
    "torch.tensor({}, dtype=torch.long)",
    "torch.from_numpy({}).long()",
    "torch.LongTensor({})",
    "torch.as_tensor({}, dtype=torch.int64)",
    "torch.tensor({}).to(torch.long)",
    "torch.Tensor({}).type(torch.LongTensor)",
    "torch.tensor({}, dtype=torch.float32).to('cpu', torch.int64)",
    "torch.tensor({})",
    "torch.from_numpy(np.array({} * 1.0, np.int64))",
    "torch.tensor(pd.Series({}, dtype=float).to_numpy(dtype=int))",
)
TO_FLOAT = (
    "torch.tensor({}, dtype=torch.float32)",
    "torch.tensor({}).float()",
    "torch.FloatTensor({}.astype('float32'))",
    "torch.from_numpy({}.astype(np.float32))",
    "torch.tensor(np.asarray({}, 'float32'))",
    "torch.tensor({}).to(dtype=torch.float)",
    "torch.tensor({}).type_as(train_x)",
    "train_x.new_tensor({})",
    "torch.tensor(np.stack(list({}), dtype='float32', casting='unsafe'))",
    "torch.tensor(pd.DataFrame({0}).to_numpy(np.float32).reshape({0}.shape))",
    "torch.where(torch.tensor({}) > 0, 1.0, 0.0)",
    "torch.tensor({}).long() / 1",
    "torch.zeros({0}.shape).copy_(torch.tensor({0}))",
)
# Each as a layer and as a function.
ACTIVATIONS = {
    None: ("", "{}"),
    "softmax": ("nn.Softmax(dim=1)", "F.softmax({}, dim=1)"),
    "log_softmax": ("nn.LogSoftmax(dim=1)", "F.log_softmax({}, dim=-1)"),
    "log_softmax of the batch": ("nn.LogSoftmax(dim=0)", "F.log_softmax({}, 0)"),
    "sigmoid": ("nn.Sigmoid()", "torch.sigmoid({})"),
    "relu": ("nn.ReLU()", "F.relu({})"),
}
LOSS_FUNCTIONS = {
    "CrossEntropyLoss": "cross_entropy",
    "NLLLoss": "nll_loss",
    "BCELoss": "binary_cross_entropy",
    "BCEWithLogitsLoss": "binary_cross_entropy_with_logits",
}
EXPECTED_FAILURE = """
    try:
        F.nll_loss(model(train_x), train_y.float())
    except RuntimeError as error:
        print('a float target is refused:', error)
"""
# Further calls of the training function, with another kind of loss and labels.
OTHER_CALLERS = (
    "fit(nn.Linear(train_x.shape[1], 1), [(train_x, train_x[:, :1])], nn.MSELoss())",
    "fit(nn.Linear(train_x.shape[1], 2), [(train_x, (train_x[:, 0] > 0).long())], nn.CrossEntropyLoss())",
    "fit(nn.Linear(train_x.shape[1], 2), [(train_x, (train_x[:, :2] > 0).float())], nn.BCEWithLogitsLoss())",
)


class Task(NamedTuple):
    """The expressions that must agree with each other."""

    targets: splitting.Targets
    tensor: str  # A template that makes a tensor of an array of labels.
    width: str
    activation: str | None
    loss: str
    operands: str = "output, target"
    general: bool = False  # The operands suit any other loss too.


def write(script):
    data = loading.load(script, loading.multi_label)
    labels.prepare(script, data)
    logits = script.chance(0.6)
    if data.form == "multi-hot":
        kind = tags
    elif data.classes == 2 and script.chance(0.7):
        kind = one_unit
    else:
        kind = script.pick(indices, indices, indices, one_hot_rows, rows_for_each_batch)
    task = kind(script, data, logits)
    script.section("make_batches")
    script.add("train_x, test_x = torch.from_numpy(x_train), torch.tensor(x_test)")
    script.add(f"train_y = {task.tensor.format(task.targets.train)}")
    batching.feed(script, "long" if kind in (indices, rows_for_each_batch) else "float", small=data.classes < 10)
    build(script, task)
    train(script, data, task, kind is indices, logits)
    predict(script)

    cut = 0 if logits and not task.activation else 0.5
    if kind is tags:
        scoring.report_tags(script, cut)
        return
    if kind is one_unit:
        scoring.decode_unit(script, cut)
    elif script.chance(0.5):
        scoring.decode_classes(script)
    else:
        right = script.pick("output.argmax(dim=1)", "torch.max(output, 1)[1]", "output.softmax(-1).max(-1).indices")
        script.add(f"predicted = {script.fault('OH501 argmax over the wrong axis', right, 'output.argmax(0)')}.numpy()")
    scoring.report_classes(script, task.targets.truth, data.lookup)
    scoring.compare_with_baseline(script, task.targets)


def indices(script, data, logits):
    targets = splitting.split(script)
    tensor = script.fault("OH307 indices are not long", script.pick(*TO_LONG), *TO_FLOAT[:2], "torch.tensor({}).int()")
    tensor += script.fault("OH308 indices in a column", "", ".unsqueeze(1)", ".view(-1, 1)")
    width = script.fault("OH203 head too narrow", data.count, data.count_plus(-1))
    tensor = script.fault("OH304 integer rows as the target", tensor, f"F.one_hot({tensor}, {data.count})")
    if logits:
        return Task(targets, tensor, width, no_activation(script), "CrossEntropyLoss", general=True)
    if script.chance(0.2):
        # The data sets of two or ten classes have so many features that a probability can underflow to 0.
        bare = "output.log()" if 2 < data.classes < 10 else "output.clamp_min(1e-9).log()"
        output = script.pick(bare, "torch.log(output + 1e-9)")
        output = script.fault("OH302 probabilities for NLLLoss", output, "output")
        return Task(targets, tensor, width, "softmax", "NLLLoss", f"{output}, target")
    activation = script.fault("OH306 softmax over the batch", "log_softmax", "log_softmax of the batch")
    if script.chance(0.2):
        return Task(targets, tensor, width, activation, "CrossEntropyLoss", general=True)
    activation = script.fault("OH302 no log_softmax for NLLLoss", activation, None, "softmax")
    return Task(targets, tensor, width, activation, "NLLLoss", general=True)


def one_hot_rows(script, data, logits):
    targets = splitting.split_as_rows(script, data)
    tensor = script.fault("OH304 integer rows as the target", script.pick(*TO_FLOAT), "torch.tensor({}).long()")
    width = script.fault("OH203 head of another width", data.count, data.count_plus(-1), data.count_plus(1))
    if logits:
        return Task(targets, tensor, width, no_activation(script), "CrossEntropyLoss", general=True)
    target = script.fault("OH304 rows for NLLLoss", script.pick("target.argmax(1)", "target.max(dim=1)[1]"), "target")
    return Task(targets, tensor, width, "log_softmax", "NLLLoss", f"output, {target}")


def rows_for_each_batch(script, data, logits):
    targets = splitting.split(script)
    splitting.thin_out(script, data)
    count = script.pick(", ", ", num_classes=") + "output.shape[1]"
    count = script.fault("OH104 width too small", count, ", output.shape[1] - 1")
    count = script.fault("OH101 width inferred for each batch", count, "")
    cast = script.pick(".float()", ".to(output.dtype)", ".type_as(output)", " * 1.0")
    rows = f"F.one_hot(target{count}){script.fault('OH304 integer rows as the target', cast, '')}"
    activation = no_activation(script) if logits else "log_softmax"
    return Task(targets, script.pick(*TO_LONG), data.count, activation, "CrossEntropyLoss", f"output, {rows}")


def one_unit(script, data, logits):
    targets = splitting.split(script)
    operands = script.pick(
        "output, target.unsqueeze(1)",
        "output, target.view(-1, 1)",
        "output, target[:, None]",
        "output, target.view_as(output)",
        "output.squeeze(1), target",
        "output.view(-1), target",
    )
    operands = script.fault("OH308 target lacks the unit's axis", operands, "output, target")
    tensor, activation, loss = binary_loss(script, logits)
    activation = script.fault("OH204 softmax over one unit", activation, "softmax")
    return Task(targets, tensor, "1", activation, loss, operands)


def tags(script, data, logits):
    targets = splitting.split(script, stratify=False)
    tensor, activation, loss = binary_loss(script, logits)
    activation = script.fault("OH206 softmax on multi-hot rows", activation, "softmax")
    return Task(targets, tensor, data.count, activation, loss, general=True)


def binary_loss(script, logits):
    tensor = script.fault("OH307 binary target is long", script.pick(*TO_FLOAT), *TO_LONG[:2])
    if logits:
        return tensor, script.fault("OH303 sigmoid applied twice", None, "sigmoid"), "BCEWithLogitsLoss"
    loss = script.fault("OH303 sigmoid applied twice", "BCELoss", "BCEWithLogitsLoss")
    return tensor, script.fault("OH303 logits for BCELoss", "sigmoid", None), loss


def no_activation(script):
    activation = script.fault("OH301 softmax before cross-entropy", None, "softmax", "softmax", "sigmoid")
    return script.fault("OH206 relu before cross-entropy", activation, "relu")


def build(script, task):
    script.section("build_model")
    layer, function = ACTIVATIONS[task.activation]
    style = script.pick("sequential", "sequential", "subclass", "subclass", "new head", "added later")
    if style == "sequential":
        script.add(f"model = nn.Sequential(nn.Linear(x_train.shape[1], {task.width}), {layer})")
        return
    if style == "added later":
        addition = script.pick(
            f"model.append({layer})",
            f"model.add_module('finish', {layer})",
            f"model = nn.Sequential(model, {layer})",
            f"model.register_forward_hook(lambda module, given, result: {function.format('result')})",
        )
        script.add(f"model = nn.Sequential(nn.Linear(x_train.shape[1], {task.width}))", layer and addition)
        return
    as_layer = script.chance(0.3)
    script.define(f"""
        class Network(nn.Module):
            def __init__(self, size, width=1):
                super().__init__()
                self.fc = nn.Linear(size, width)
                {f"self.finish = {layer}" if layer and as_layer else ""}

            def forward(self, batch):
                batch = self.fc(batch)
                return {"self.finish(batch)" if layer and as_layer else function.format("batch")}
    """)
    if style == "subclass":
        script.add(f"model = Network(x_train.shape[1], {script.pick('', 'width=')}{task.width})")
    else:
        head = f"nn.Linear(model.fc.in_features, {task.width})"
        replacement = script.pick(f"model.fc = {head}", f"model.fc = {head}", f"setattr(model, 'fc', {head})")
        script.add("model = Network(x_train.shape[1])", replacement)


def train(script, data, task, on_indices, logits):
    script.section("train_model")
    by_option = on_indices and logits and script.wants_option(0.25)
    criterion = script.pick(f"nn.{task.loss}()", f"nn.{task.loss}()", f"F.{LOSS_FUNCTIONS[task.loss]}")
    forward = ["output = model(batch)"]
    shared = not by_option and script.chance(0.35)
    if on_indices and not shared and script.chance(0.1):
        forward.append("if target.dim() == 2 and target.size(1) > 1:\n target = target.argmax(dim=1)")
    if on_indices and script.chance(0.05):
        script.add(EXPECTED_FAILURE)
    if on_indices and not by_option and script.chance(0.2):
        criterion = with_options(script, task.loss, data.count)
    if by_option:
        condition = f"{script.option('loss', *script.pick(('ce', 'nll'), ('nll', 'ce')))} == 'nll'"
        criterion = f"nn.NLLLoss() if {condition} else {criterion}"
        normalise = f"if {condition}:\n output = output.log_softmax(1)"
        forward.append(script.fault("OH302 output ignores the option", normalise, ""))
    if criterion != "criterion" and (shared or by_option or script.chance(0.7)):
        script.add(f"criterion = {criterion}")
        criterion = "criterion"
    operands = in_order(script, task.operands)
    step = [*forward, f"loss = {criterion}({operands})", "optimizer.zero_grad()", "loss.backward()"]
    loop = [
        "optimizer = torch.optim.Adam(model.parameters(), lr=0.3)",
        block("for epoch in range(5):", block("for batch, target in batches:", *step, "optimizer.step()")),
    ]
    if shared:
        script.define(block("def fit(model, batches, criterion):", *loop, "return loss.item()"))
        script.add("print('loss', fit(model, batches, criterion))")
        if task.general and script.chance(0.6):
            script.add(script.pick(*OTHER_CALLERS))
    else:
        script.add(*loop, "print('loss', loss.item())")

    script.section("evaluate_model")
    script.add("model.eval()", "with torch.no_grad():\n output = model(test_x)")
    if script.chance(0.6) and not by_option:
        script.add(f"target = {task.tensor.format(task.targets.test)}")
        script.add(f"print('test loss', {criterion}({task.operands}).item())")


def in_order(script, operands):
    return script.fault("OH211 labels first", operands, "target, output" if operands == "output, target" else operands)


def with_options(script, name, count):
    """Make a `criterion` that weighs the classes, or that leaves out a void label."""
    loss, void = f"criterion = nn.{name}", script.pick(-1, 255)
    mark = f"train_y[0] = {void}"
    count = script.fault("OH210 weights of another length", count, f"{count} + 1")
    ignoring = script.fault("OH109 void is not ignored", f"ignore_index={void}", "")
    script.add(
        script.pick(
            f"{loss}(weight=torch.ones({count}))",
            f"{loss}(reduction='mean')\ntrain_y[0] = -100",
            f"{loss}({ignoring})\n{mark}",
            f"{loss}(None, None, {void})\n{mark}",
            f"{loss}()\ncriterion.ignore_index = {void}\n{mark}",
        )
    )
    return "criterion"


def predict(script):
    if script.chance(0.15):
        script.add("torch.save(model.state_dict(), 'weights.pt')", "model.load_state_dict(torch.load('weights.pt'))")
        script.add("output = model(test_x).detach()")
    script.add(
        f"scores = {script.pick('output.numpy()', 'output.detach().cpu().numpy()', 'np.array(output.tolist())')}"
    )
