"""Keras classifiers that are fitted on arrays."""

from typing import NamedTuple

from tests.soak.parts import labels, loading, scoring, splitting

ENCODERS = (
    "keras.utils.to_categorical({labels}, {count})",
    "keras.utils.to_categorical({labels}, num_classes={count})",
    "keras.utils.to_categorical({labels}, {count}).astype('float32')",
)
INFERRING = ("keras.utils.to_categorical({labels})",)
LOSSES = {
    "sparse": ("sparse_categorical_crossentropy", "SparseCategoricalCrossentropy"),
    "categorical": ("categorical_crossentropy", "CategoricalCrossentropy"),
    "binary": ("binary_crossentropy", "BinaryCrossentropy"),
}


class Task(NamedTuple):
    """The expressions that must agree with each other."""

    targets: splitting.Targets
    width: str
    activation: str
    loss: str
    metric: str


def write(script):
    # TensorFlow takes ten times as long as PyTorch over a small model.
    if script.chance(0.05):
        script.backend = "tensorflow"
    data = loading.load(script, downloaded, loading.multi_label)
    labels.prepare(script, data)
    logits = script.chance(0.3)
    if data.form == "multi-hot":
        kind = tags
    elif data.classes == 2 and script.chance(0.6):
        kind = one_unit
    else:
        kind = either_form if script.wants_option(0.15) else script.pick(indices, one_hot_rows, one_hot_rows)
    task = kind(script, data, logits)
    style = script.pick("list", "list", "add", "functional", "helper", "subclass", "new head")
    build(script, task, style)
    train(script, task)
    predict(script, style)

    cut = cut_for(task.activation, logits)
    if kind is tags:
        scoring.report_tags(script, cut)
        return
    if kind is one_unit:
        scoring.decode_unit(script, cut)
    else:
        scoring.decode_classes(script)
    scoring.report_classes(script, task.targets.truth, data.lookup)
    scoring.compare_with_baseline(script, task.targets)


def cut_for(activation, logits):
    """An author who adds an activation by mistake also reads the output as a probability."""
    return 0.0 if logits and activation == "None" else 0.5


def downloaded(script):
    name = script.pick("mnist", "fashion_mnist", "cifar10")
    script.add(f"(x, y), _ = keras.datasets.{name}.load_data()", "x = x.reshape(len(x), -1)[:, :24] / 255")
    if name == "cifar10":
        script.add(script.pick("y = y.flatten()", "y = y[:, 0]", "y = np.squeeze(y)"))
    return loading.Data(10)


def indices(script, data, logits):
    targets = splitting.split(script)
    harmless = script.pick("{}", "{}", "{}", "{}.astype('float32')", "{}.reshape(-1, 1)", "{}.astype(np.uint8)")
    targets = targets._replace(train=harmless.format("y_train"), test=harmless.format("y_test"))
    family = script.fault("OH201 categorical loss on indices", "sparse", "categorical")
    family = script.fault("OH205 binary loss on indices", family, "binary" if data.classes > 2 else family)
    width = script.fault("OH203 head too narrow", data.count, data.count_plus(-1))
    metric = script.pick("'accuracy'", "'sparse_categorical_accuracy'", "keras.metrics.SparseCategoricalAccuracy()")
    wrong = ("'categorical_accuracy'", "keras.metrics.CategoricalAccuracy()", "keras.metrics.Accuracy()")
    metric = script.fault("OH208 metric for rows on indices", metric, *wrong)
    return Task(targets, width, softmax(script, logits), loss(script, family, logits), metric)


def one_hot_rows(script, data, logits):
    encoders = ENCODERS + ("tf.one_hot({labels}, {count}).numpy()",) * 6 * (script.backend == "tensorflow")
    targets = splitting.split_as_rows(script, data, encoders, INFERRING)
    family = script.fault("OH202 sparse loss on rows", "categorical", "sparse")
    width = script.pick(data.count, data.count, f"{targets.train}.shape[1]")
    width = script.fault("OH203 head of another width", width, data.count_plus(-1), data.count_plus(1))
    metrics = ["'accuracy'", "'acc'", "'categorical_accuracy'", "keras.metrics.CategoricalAccuracy()"]
    metric = script.pick(*metrics, f"keras.metrics.AUC(from_logits={logits})")
    wrong = ("'sparse_categorical_accuracy'", "keras.metrics.SparseCategoricalAccuracy()", "keras.metrics.Accuracy()")
    metric = script.fault("OH208 metric for indices on rows", metric, *wrong)
    if not logits and script.chance(0.1):
        unusual = script.pick("'kl_divergence'", "keras.losses.CategoricalCrossentropy(label_smoothing=0.1)")
        return Task(targets, width, "'softmax'", unusual, metric)
    chosen = loss(script, family, logits)
    if script.chance(0.1):
        chosen += f" if {targets.train}.ndim == 2 else {loss(script, 'sparse', logits)}"
    return Task(targets, width, softmax(script, logits), chosen, metric)


def either_form(script, data, logits):
    splitting.split(script)
    condition = (
        script.option("one_hot") if script.chance(0.5) else f"{script.option('labels', 'ids', 'rows')} == 'rows'"
    )
    encoder = script.pick(*ENCODERS)
    script.section("encode_labels")
    script.add(f"""
        train_targets, test_targets = y_train, y_test
        if {condition}:
            train_targets = {encoder.format(labels="y_train", count=data.count)}
            test_targets = {encoder.format(labels="y_test", count=data.count)}
    """)
    for_rows, for_indices = loss(script, "categorical", logits), loss(script, "sparse", logits)
    chosen = script.fault("OH201 loss ignores the option", f"{for_rows} if {condition} else {for_indices}", for_rows)
    chosen = script.fault("OH202 loss ignores the option", chosen, for_indices)
    targets = splitting.Targets("train_targets", "test_targets")
    return Task(targets, data.count, softmax(script, logits), chosen, "'accuracy'")


def one_unit(script, data, logits):
    targets = splitting.split(script)
    activation = script.fault("OH204 softmax over one unit", sigmoid(script, logits), "'softmax'")
    family = script.fault("OH201 categorical loss on one unit", "binary", "categorical")
    metric = f"keras.metrics.BinaryAccuracy(threshold={cut_for(activation, logits)})"
    if not logits:
        metric = script.pick("'accuracy'", "'binary_accuracy'", "keras.metrics.AUC()")
    metric = script.fault("OH208 metric for rows on one unit", metric, "keras.metrics.CategoricalAccuracy()")
    width = script.fault("OH203 two units for a binary loss", "1", "2")
    return Task(targets, width, activation, loss(script, family, logits), metric)


def tags(script, data, logits):
    script.add(script.fault("OH103 multi-hot rows encoded", "", "y = keras.utils.to_categorical(y)"))
    targets = splitting.split(script, stratify=False)
    activation = script.fault("OH206 softmax on multi-hot rows", sigmoid(script, logits), "'softmax'")
    family = script.fault("OH206 categorical loss on multi-hot rows", "binary", "categorical")
    metric = f"keras.metrics.BinaryAccuracy(threshold={cut_for(activation, logits)})"
    return Task(targets, data.count, activation, loss(script, family, logits), metric)


def softmax(script, logits):
    if logits:
        return script.fault("OH207 softmax with from_logits", script.pick("None", "'linear'"), "'softmax'")
    activation = script.fault("OH206 head is not a softmax", "'softmax'", "'relu'", "'tanh'", "'sigmoid'")
    return script.fault("OH207 logits without from_logits", activation, "None")


def sigmoid(script, logits):
    if logits:
        return script.fault("OH207 sigmoid with from_logits", "None", "'sigmoid'")
    return script.fault("OH207 logits without from_logits", "'sigmoid'", "None")


def loss(script, family, logits):
    name, class_name = LOSSES[family]
    if logits:
        return f"keras.losses.{class_name}({script.pick('from_logits=True', 'from_logits=True', 'True')})"
    text = script.fault("OH214 misspelt loss", name, name.replace("crossentropy", "cross_entropy"), name.title())
    return script.pick(repr(text), repr(text), f"keras.losses.{name}", f"keras.losses.{class_name}()")


def build(script, task, style):
    script.section("build_model")
    shape = "keras.Input((x_train.shape[1],))"
    dense = "keras.layers.Dense({}, activation={})".format
    head = script.pick(
        [dense(task.width, task.activation).replace(", activation=None", "")],
        [f"keras.layers.Dense({task.width}, {task.activation})"],
        [f"keras.layers.Dense(units={task.width})", f"keras.layers.Activation({task.activation})"],
    )
    layers = script.pick([], [], [], ["keras.layers.Dropout(0.05)"]) + head
    if style == "list":
        script.add(f"model = keras.Sequential([{shape}, {', '.join(layers)}])")
    elif style == "add":
        script.add("model = keras.models.Sequential()", *(f"model.add({layer})" for layer in [shape, *layers]))
    elif style == "new head":
        script.add(f"model = keras.Sequential([{shape}, {dense(1, repr('softmax'))}])", "model.pop()")
        script.add(*(f"model.add({layer})" for layer in layers))
    elif style == "functional":
        script.add(f"entry = {shape}", "flow = entry", *(f"flow = {layer}(flow)" for layer in layers))
        script.add("model = keras.Model(entry, flow)")
    elif style == "helper":
        script.define(f"""
            def make_model(width, activation='softmax'):
                return keras.Sequential([{dense("width", "activation")}])
        """)
        script.add(f"model = make_model({task.width}, {task.activation})".replace(", 'softmax')", ")"))
        if script.chance(0.4):
            script.add("probe = make_model(1, activation='sigmoid')", "probe.compile('sgd', 'binary_crossentropy')")
            script.add("print('loss', probe.train_on_batch(x_train / 9, (x_train[:, 0] > 0).astype('float32')))")
    else:
        script.define(f"""
            class Classifier(keras.Model):
                def __init__(self, width):
                    super().__init__()
                    self.head = {dense("width", task.activation)}

                def call(self, batch):
                    return self.head(batch)
        """)
        script.add(f"model = Classifier({task.width})")


def train(script, task):
    script.section("train_model")
    train_labels, test_labels, _ = task.targets
    chosen_loss = script.named("objective", task.loss)
    optimizer, schedule = "keras.optimizers.Adam(0.5)", "epochs=3, batch_size=2048, verbose=0"
    if script.chance(0.2):
        script.define(f"""
            def compile_and_fit(network, samples, answers, loss, metric):
                network.compile(optimizer={optimizer}, loss=loss, metrics=[metric])
                return network.fit(samples, answers, {schedule}).history['loss'][-1]
        """)
        if script.chance(0.4):
            script.add("regressor = keras.Sequential([keras.layers.Dense(1)])")
            script.add("compile_and_fit(regressor, x_train, x_train[:, 0], 'mse', 'mae')")
        script.add(f"print('loss', compile_and_fit(model, x_train, {train_labels}, {chosen_loss}, {task.metric}))")
    else:
        if script.chance(0.1):
            script.add(f"model.compile('sgd', loss={loss(script, script.pick(*LOSSES), False)})")
        script.add(f"model.compile({optimizer}, {script.pick('loss=', '')}{chosen_loss}, metrics=[{task.metric}])")
        arguments = script.pick(f"x_train, {train_labels}", f"x_train, {train_labels}", f"x=x_train, y={train_labels}")
        if script.backend == "tensorflow" and script.chance(0.5):
            script.add(f"batches = tf.data.Dataset.from_tensor_slices((x_train, {train_labels})).batch(2048)")
            arguments, schedule = "batches.repeat(3)", "verbose=0"
        elif script.chance(0.1):
            script.define("def endlessly(samples, answers):\n while True:\n  yield samples, answers")
            arguments, schedule = f"endlessly(x_train, {train_labels})", "steps_per_epoch=1, epochs=3, verbose=0"
        elif script.chance(0.25):
            arguments += f", validation_data=(x_test, {test_labels}), validation_freq=3"
        script.add(f"history = model.fit({arguments}, {schedule})", "print('loss', history.history['loss'][-1])")
    script.section("evaluate_model")
    script.add(f"print('metric', model.evaluate(x_test, {test_labels}, batch_size=2048, verbose=0)[1])")


def predict(script, style):
    if script.chance(0.05):
        script.add("model.save_weights('model.weights.h5')", "model.load_weights('model.weights.h5')")
    elif script.chance(0.08) and style != "subclass":
        script.add("model.save('model.keras')", "model = keras.models.load_model('model.keras')")
    ways = (
        "model.predict(x_test, batch_size=2048, verbose=0)",
        "model.predict_on_batch(x_test)",
        "keras.ops.convert_to_numpy(model(x_test))",
    )
    script.add(f"scores = {script.pick(ways[0], *ways)}")
