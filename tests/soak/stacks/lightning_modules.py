"""The PyTorch classifiers as Lightning modules, with TorchMetrics beside the loss."""

from tests.soak.layout import block
from tests.soak.parts import batching, labels, loading, scoring
from tests.soak.stacks import torch_arrays

TRAINER = "lightning.Trainer(max_epochs=5, accelerator='cpu', barebones=True)"
DATA_MODULE = """
    class Splits(lightning.LightningDataModule):
        def __init__(self, batches, samples, answers):
            super().__init__()
            self.batches = batches
            self.held_out = (samples, answers)

        def setup(self, stage=None):
            self.test_rows = torch.utils.data.TensorDataset(*self.held_out)

        def train_dataloader(self):
            return self.batches

        def test_dataloader(self):
            return torch.utils.data.DataLoader(self.test_rows, batch_size=512)
"""
TEST_BATCHES = "torch.utils.data.DataLoader(torch.utils.data.TensorDataset(test_x, test_y), 512)"


def write(script):
    data = loading.load(script, loading.multi_label)
    labels.prepare(script, data)
    logits = script.chance(0.6)
    if data.form == "multi-hot":
        kind, metric = torch_arrays.tags, tag_metric
    elif data.classes == 2 and script.chance(0.7):
        kind, metric = torch_arrays.one_unit, unit_metric
    elif script.chance(0.8):
        kind, metric = torch_arrays.indices, class_metric
    else:
        kind, metric = torch_arrays.one_hot_rows, row_metric
    task = kind(script, data, logits)
    script.section("make_batches")
    script.add("train_x, test_x = torch.from_numpy(x_train), torch.tensor(x_test)")
    script.add(f"train_y = {task.tensor.format(task.targets.train)}")
    script.add(f"test_y = {task.tensor.format(task.targets.test)}")
    if data.classes < 10 and script.chance(0.4):
        batching.own_loader(script, "long" if kind is torch_arrays.indices else "float")
    else:
        batching.loader(script)
    torch_arrays.build(script, task)
    define_learner(script, task, metric)
    train(script, data)

    script.section("evaluate_model")
    script.add(f"scores = {script.pick('learner', 'learner.network', 'model')}(test_x).detach().numpy()")
    cut = 0 if logits and not task.activation else 0.5
    if kind is torch_arrays.tags:
        scoring.report_tags(script, cut)
        return
    if kind is torch_arrays.one_unit:
        scoring.decode_unit(script, cut)
    else:
        scoring.decode_classes(script)
    scoring.report_classes(script, task.targets.truth, data.lookup)


def class_metric(script, count, truth="target"):
    """How the metric is made, and its operands."""
    count = script.fault("OH208 metric has too few classes", count, f"{count} - 1")
    made = script.pick(
        f"torchmetrics.Accuracy(task='multiclass', num_classes={count})",
        f"torchmetrics.F1Score('multiclass', num_classes={count})",
        f"torchmetrics.classification.MulticlassAccuracy({count}, average='micro')",
    )
    made = script.fault("OH212 binary metric for classes", made, "torchmetrics.Accuracy(task='binary')")
    decoded = f"output.argmax({script.fault('OH501 argmax over the batch', script.pick('1', 'dim=-1'), 'dim=0')})"
    if script.chance(0.4):
        return made, f"{decoded}, {truth}"
    guess = script.pick("output", "output.softmax(dim=1)")
    return made, script.fault("OH211 labels first in a metric", f"{guess}, {truth}", f"{truth}, {guess}")


def row_metric(script, count):
    return class_metric(script, count, script.fault("OH208 rows for a metric", "target.argmax(1)", "target"))


def unit_metric(script, count):
    made = script.pick("torchmetrics.Accuracy(task='binary')", "torchmetrics.classification.BinaryAccuracy()")
    wrong = f"torchmetrics.Accuracy(task='multiclass', num_classes={count})"
    return script.fault("OH212 classes for one unit", made, wrong), "output.view(-1), target.long()"


def tag_metric(script, count):
    right = f"task='multilabel', num_labels={count}"
    options = script.fault("OH212 one class for flags", right, f"task='multiclass', num_classes={count}")
    return f"torchmetrics.Accuracy({options})", "output, target.int()"


def define_learner(script, task, metric):
    saves = script.chance(0.5)
    made, operands = metric(script, script.pick("self.hparams.count", "self.hparams['count']") if saves else "count")
    collected = script.chance(0.25)
    as_object = script.chance(0.5)
    criterion = "self.criterion" if as_object else f"F.{torch_arrays.LOSS_FUNCTIONS[task.loss]}"
    constructor = block(
        "def __init__(self, network, count, rate=0.3):",
        "super().__init__()",
        "self.save_hyperparameters(ignore=['network'])" if saves else "self.rate = rate",
        "self.network = network",
        f"self.criterion = nn.{task.loss}()" * as_object,
        f"self.metric = torchmetrics.MetricCollection({{'score': {made}}})" if collected else f"self.metric = {made}",
    )
    step = [
        script.pick("samples, target = batch", "samples, target = batch[0], batch[1]"),
        f"output = {script.pick('self', 'self.forward', 'self.network')}(samples)",
        f"loss = {criterion}({torch_arrays.in_order(script, task.operands)})",
    ]
    helpers = []
    if script.chance(0.5):
        helpers.append(block("def shared_step(self, batch):", *step, "return loss, output, target"))
        step = ["loss, output, target = self.shared_step(batch)"]
    result = script.pick("return loss", "return {'loss': loss}")
    optimizer = f"torch.optim.Adam(self.parameters(), lr=self.{'hparams.' * saves}rate)"
    measure = f"self.metric{script.pick('', '.update')}({operands})"
    score = "self.metric.compute()" + "['score']" * collected
    methods = [
        constructor,
        block("def forward(self, samples):", "return self.network(samples)"),
        *helpers,
        block("def training_step(self, batch, batch_idx):", *step, "self.latest = loss.item()", result),
        block("def test_step(self, batch, batch_idx):", *step, "print('test loss', loss.item())", measure),
        block("def on_test_epoch_end(self):", f"print('metric', {score}.item())"),
        block("def configure_optimizers(self):", f"return {optimizer}"),
    ]
    script.define(block("class Learner(lightning.LightningModule):", *methods))


def train(script, data):
    script.section("train_model")
    script.add(f"learner = Learner(model, {script.pick('', 'count=')}{data.count})", f"trainer = {TRAINER}")
    if script.chance(0.5):
        script.define(DATA_MODULE)
        script.add("splits = Splits(batches, test_x, test_y)")
        training, testing = script.pick("splits", "datamodule=splits"), "datamodule=splits"
    else:
        training, testing = script.pick("batches", "train_dataloaders=batches"), TEST_BATCHES
    script.add(f"trainer.fit(learner, {training})", "print('loss', learner.latest)")
    script.add(f"trainer.test(learner, {testing}, verbose=False)")
