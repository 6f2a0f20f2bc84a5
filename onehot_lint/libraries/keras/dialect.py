"""How a fix writes Keras, under each of its three packages."""

from __future__ import annotations

from onehot_lint.facts.dialects import Dialect, Op, register
from onehot_lint.facts.measures import Clash
from onehot_lint.facts.verbs import Verb, meaning
from onehot_lint.libraries.keras.names import vocabularies
from onehot_lint.libraries.keras.rows import LOSSES, METRICS

_VERBS = {
    **meaning(Verb.HOLD, "keras.Model", "keras.Sequential", "keras.losses.get", "tensorflow.data."),
    **meaning(Verb.SIZE, "keras.layers."),
    **meaning(Verb.COMPILE, "compile"),
    **meaning(Verb.READ_LOSS, ".loss", ".compiled_loss", ".metrics", "get_compile_config"),
    **meaning(Verb.EXTEND, "add"),
    **meaning(Verb.PREDICT, "predict_generator", "predict_classes"),
    **meaning(Verb.LOAD, "load_weights"),
    **meaning(Verb.STEP, "train_on_batch", "test_on_batch"),
    **meaning(Verb.SAVE, "keras.save_model", "export", "tensorflow.saved_model."),
    **meaning(Verb.LOOK, "save_weights", "count_params", "keras.plot_model"),
}
_SCALES = (Clash.NOT_PROBABILITIES, Clash.NORMALISED_TWICE, Clash.SIGMOID_TWICE, Clash.SOFTMAX_FOR_BINARY_LOGITS)

for _api in ("keras", "tensorflow.keras", "tf_keras"):
    _loss_names, _metric_names = vocabularies(is_keras_2=_api == "tf_keras")
    register(
        Dialect(
            _api,
            LOSSES,
            METRICS,
            codes={Clash.ROWS_FOR_IDS: "OH202", **dict.fromkeys(_SCALES, "OH207")},
            spell={
                Op.ONE_HOT: f"${_api}.utils.to_categorical({{}}, num_classes={{count}})",
                Op.ONE_HOT_UNCOUNTED: f"${_api}.utils.to_categorical({{}})",
                Op.ACTIVATION_LAYER: f"${_api}.layers.Activation({{name}})",
                Op.FLATTEN_LAYER: f"${_api}.layers.Flatten()",
                Op.MAP_TARGETS: "{}.map(lambda x, y: (x, {new}))",
            },
            verbs=_VERBS,
            tensors="tensorflow",
            loss_module=f"{_api}.losses",
            metric_module=f"{_api}.metrics",
            loss_names=_loss_names,
            metric_names=_metric_names,
            dense_layers=("Dense",),
            weighs_every_class=_api == "tf_keras",
            activation_keyword="activation",
            activation_modules=("nn", "activations", "ops"),
            loader_modes={
                ("class_mode", "index"): "sparse",
                ("label_mode", "index"): "int",
                ("class_mode", "one-hot"): "categorical",
                ("label_mode", "one-hot"): "categorical",
            },
            # Plain Keras may run on another backend.
            finds_logits=_api != "keras",
            broadcasts=_api == "tf_keras",
        )
    )
