"""How a fix writes an operation on an array of each library."""

from __future__ import annotations

from onehot_lint.facts.dialects import Dialect, Encoder, Op, of_arrays, register

_THROUGH_NUMPY = {
    Op.ARGMAX: "$numpy.argmax({}, axis={axis})",
    Op.AT_LEAST_ZERO: "$numpy.maximum({}, 0)",
    Op.ADD_AXIS: "$numpy.expand_dims({}, {axis})",
    Op.DROP_AXIS: "$numpy.squeeze({}, axis={axis})",
}
_PYTHON = {
    **_THROUGH_NUMPY,
    Op.AS_ARRAY: "$numpy.asarray({})",
    Op.TO_INDEX: "$numpy.asarray({}, dtype=int)",
    Op.TO_FLOAT: "$numpy.asarray({}, dtype=float)",
}
_NUMPY = {
    **_THROUGH_NUMPY,
    Op.AS_ARRAY: "{}",
    Op.ARGMAX: "{}.argmax(axis={axis})",
    Op.ANY_OF_IDS: "{}.max(axis=1)",
    Op.TO_INDEX: "{}.astype(int)",
    Op.TO_FLOAT: "{}.astype(float)",
    Op.TO_COLUMN: "{}.reshape(-1, 1)",
    Op.TO_VECTOR: "{}.reshape(-1)",
    Op.ABOVE: "({} > {cut}).astype(int)",
    Op.SOFTMAX: "$scipy.special.softmax({}, axis={axis})",
    Op.SIGMOID: "1 / (1 + $numpy.exp(-{}))",
}
_PANDAS = {
    **_THROUGH_NUMPY,
    Op.AS_ARRAY: "{}",
    Op.TO_FLOAT: "{}.to_numpy(float)",
    Op.TO_COLUMN: "{}.to_numpy().reshape(-1, 1)",
}
_TORCH = {
    Op.AS_ARRAY: "{}",
    Op.ARGMAX: "{}.argmax(dim=-1)",
    Op.ARGMAX_SECOND: "{}.argmax(dim=1)",
    Op.ONE_HOT: "$torch.nn.functional.one_hot({}, {count}).float()",
    Op.ANY_OF_IDS: "{}.amax(dim=1)",
    Op.TO_INDEX: "{}.long()",
    Op.TO_FLOAT: "{}.float()",
    Op.TO_COLUMN: "{}.reshape(-1, 1)",
    Op.TO_VECTOR: "{}.reshape(-1)",
    Op.ADD_AXIS: "{}.unsqueeze({axis})",
    Op.DROP_AXIS: "{}.squeeze({axis})",
    Op.CLASSES_SECOND: "{}.movedim(-1, 1)",
    Op.SWAP_LAST_TWO: "{}.transpose(1, 2)",
    Op.TO_MATRIX: "{}.flatten(0, -2)",
    Op.AT_LEAST_ZERO: "$torch.clamp({}, min=0)",
    Op.ABOVE: "({} > {cut}).long()",
    Op.WITH_OPPOSITE: "$torch.cat([{opposite}{unit}, {unit}], dim=-1)",
    Op.SIGMOID: "{}.sigmoid()",
    Op.SOFTMAX: "{}.softmax(dim={axis})",
    Op.LOG_SOFTMAX: "{}.log_softmax(dim={axis})",
    Op.MEAN: "{}.mean(dim={axis})",
    Op.BALANCED: "(1 / $torch.as_tensor({labels}).long().flatten().bincount(minlength={count}).clamp(min=1)).to({old})",
    Op.LOG: "{}.clamp_min(1e-30).log()",
    Op.LOGIT: "{}.logit(eps=1e-7)",
}


def _tensors(module: str, activations: str, maths: str) -> dict[Op, str]:
    return {
        Op.SOFTMAX: f"${activations}.softmax({{}}, axis={{axis}})",
        Op.AS_ARRAY: "{}",
        Op.ARGMAX: f"${module}.argmax({{}}, axis=-1)",
        Op.ONE_HOT: f"${module}.one_hot({{}}, {{count}})",
        Op.TO_INDEX: f"${module}.cast({{}}, 'int32')",
        Op.TO_VECTOR: f"${module}.reshape({{}}, [-1])",
        Op.LOG: f"${maths}.log({{}} + 1e-30)",
        Op.SIGMOID: f"${module}.sigmoid({{}})",
        Op.ADD_AXIS: f"${module}.expand_dims({{}}, {{axis}})",
        Op.DROP_AXIS: f"${module}.squeeze({{}}, axis={{axis}})",
        Op.AT_LEAST_ZERO: f"${module}.maximum({{}}, 0)",
        Op.ABOVE: f"${module}.cast({{}} > {{cut}}, 'int64')",
    }


_ENCODERS = {
    "to_categorical": Encoder(converts=True, single_precision_in=("tf_keras", ".np_utils.")),
    "tf.one_hot": Encoder("depth"),
    **dict.fromkeys(("np.eye", "scatter", "scatter_", "Mixup", "this assignment"), Encoder(is_lookup=True)),
}

register(Dialect(of_arrays("python"), spell=_PYTHON, wraps_negatives=True))
register(Dialect(of_arrays("number"), spell={Op.TO_INDEX: "int({})", Op.TO_FLOAT: "float({})"}))
register(Dialect(of_arrays("numpy"), spell=_NUMPY, encoders=_ENCODERS, wraps_negatives=True, lacks_sigmoid=True))
register(Dialect(of_arrays("pandas"), spell=_PANDAS))
register(Dialect(of_arrays("torch"), spell=_TORCH, index_types=("int64",)))
register(
    Dialect(
        of_arrays("keras"),
        spell=_tensors("keras.ops", "keras.ops", "keras.ops"),
        requires="Keras is version 3 or later",
    )
)
register(
    Dialect(
        of_arrays("tensorflow"),
        spell=_tensors("tensorflow", "tensorflow.nn", "tensorflow.math"),
        blanks_outliers=True,
        index_types=("int32", "int64", "uint8"),
        packages=("tensorflow", "tf_keras"),
        otherwise="keras",
    )
)
