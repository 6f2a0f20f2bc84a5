"""Pretrained models: encoders, and those with a head that classifies samples, tokens or hidden words."""

from __future__ import annotations

import re

from onehot_lint.facts.arrays import Array, Scores
from onehot_lint.facts.events import ScoresMade
from onehot_lint.facts.shapes import Shape, of_rank
from onehot_lint.flow.escapes import REWIRE
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays import files
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.heads import changed_attributes, new_logits
from onehot_lint.libraries.arrays.modules import MODULE, is_evaluating
from onehot_lint.libraries.arrays.objects import itself
from onehot_lint.libraries.arrays.parts import inner_part
from onehot_lint.libraries.registry import library
from onehot_lint.libraries.transformers.configs import (
    CLASS_NAME,
    CONFIG,
    MORE_OUTPUTS,
    TASK,
    WIDTH,
    pretrained_config,
    save,
    setting,
)
from onehot_lint.libraries.transformers.losses import Maker, own_loss
from onehot_lint.libraries.transformers.outputs import Output
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import Const, flag, text

MODEL, PRETRAINED = "transformers.model with a head", "transformers.model"
_OWN_CLASS, _ENCODER = "transformers.model class", "transformers.encoder"
_LOGITS, _CONFIG = "<logits>", "<config>"
_AUDIO, _DEBERTA = "<for audio>", "<may be deberta>"
_FOR_AUDIO = re.compile("Data2VecAudio|Wav2Vec2|WavLM|Hubert|UniSpeech|SEW")
_RANKS = {"Classifier": 2, "TokenClassifier": 3, "LanguageModel": 3, "Segmenter": 4}
_TYPING = ("dtype", "torch_dtype", "quantization_config", "load_in_8bit", "load_in_4bit")
_MAKERS = [f"{name}{way}" for name in (*_RANKS, "Encoder") for way in ("", ".from_config", ".from_pretrained")]

library.base_kinds["transformers.PreTrainedModel"] = (PRETRAINED, MODULE)
library.class_kinds["transformers.PreTrainedModel"] = (_OWN_CLASS,)


@library.function(*_MAKERS, within=("transformers",))
def model(call: Call) -> Value:
    # All other options say where the weights are, or configure the body.
    call.ignore_others()
    config, kind = _config(call), call.name.split(".")[1]
    traits = {_AUDIO: Const(bool(_FOR_AUDIO.search(call.path))), _DEBERTA: Const(_may_be_deberta(call, config))}
    if kind not in _RANKS:
        # The first output of a retriever is one vector for the whole text.
        is_retriever = "dpr" in (text(call.value(0, "pretrained_model_name_or_path")) or "").lower()
        kinds = () if is_retriever or call.has("trust_remote_code") else (_ENCODER,)
        return Instance(call.site, (*kinds, PRETRAINED, MODULE), {_CONFIG: config, **traits})
    width = setting(config, WIDTH) if kind != "LanguageModel" else None
    dtype = None if call.partial or call.has(*_TYPING) else "float32"
    shape, head = of_rank(_RANKS[kind], width and width.given.value), width and width.head
    made = new_logits(call, shape, dtype, "torch", head)
    if kind == "Segmenter":
        made = replace(made, shape=Shape((None, shape.last, None, None)), class_axis=-3)
    # Code that comes with a checkpoint may compute anything.
    logits = call.unknown("a model with code of its own") if call.has("trust_remote_code") else made
    return Instance(call.site, (MODEL, PRETRAINED, MODULE), {_CONFIG: config, _LOGITS: logits, **traits})


def _may_be_deberta(call: Call, config: Value) -> bool:
    """An `Auto` class leaves the architecture to its checkpoint, or to its configuration."""
    name = next(part for part in call.path.split(".") if part[0].isupper())
    if not name.startswith("Auto") or any(task in name for task in ("Image", "Video")):
        return name.startswith("Deberta")
    path = call.value(0, "pretrained_model_name_or_path") if call.short_name == "from_pretrained" else config
    if saved := files.read(call, path, _DEBERTA):
        return flag(saved) is not False
    name = text(path.fields.get(CLASS_NAME) if isinstance(path, Instance) else path) or "deberta"
    return "deberta" in name.lower()


def _config(call: Call) -> Value:
    if call.short_name != "from_pretrained":
        return call.value(0, "config")
    given = call.given(None, "config")
    if given is None:
        return pretrained_config(call)
    source = given.value
    if not isinstance(source, Instance) or CONFIG not in source.kinds or call.has("num_labels", "id2label"):
        return call.unknown("a configuration that is not known")
    return Instance(call.site, (CONFIG,), {str(key): value for key, value in source.fields.items()})


@library.method(PRETRAINED, "__init__")
def initialise(call: Call) -> None:
    call.ignore_others()
    call.write(call.instance, "training", Const(True))
    call.write(call.instance, _CONFIG, call.value(1, "config"))


@library.method(_OWN_CLASS, "from_pretrained")
def own_model(call: Call) -> Value:
    """The keywords that the configuration does not know go to the constructor."""
    call.ignore_others()
    rest = call.derived(call.args[1:])
    if (count := call.given(None, "num_labels")) and not call.has("id2label"):
        # Only the layers that the constructor sizes with it read the count.
        call.passing(count.value)
    return call.flow.invoke(call.first, call.site, [Arg(_config(rest))], {}, partial=True)


@library.attribute(PRETRAINED, "config")
def config_of(call: Call) -> Value | None:
    return call.read(call.instance, _CONFIG)


@library.method(PRETRAINED, "save_pretrained")
def save_model(call: Call) -> Value:
    files.write(call, call.value(1, "save_directory"), call.instance.fields.get(_DEBERTA) or Const(True), _DEBERTA)
    return save(call, None if MODEL in call.instance.kinds else call.instance.fields.get(_CONFIG))


library.method(MODEL, "merge_and_unload")(itself)


library.attribute(MODEL, ANY)(inner_part)


@library.method(MODEL, "forward")
def forward(call: Call) -> Value | None:
    owner = call.instance
    stock, config = call.read(owner, _LOGITS), call.read(owner, _CONFIG)
    if changed_attributes(owner) or not isinstance(stock, Scores):
        return None
    call.ignore_others()
    labels = call.given(None, "labels")
    many = any(as_array(call, arg.value).many for arg in (*call.args[1:], *call.keywords.values()))
    logits = replace(stock, trail=call.step("", stock), many=many, evaluating=is_evaluating(call), model=owner)
    call.emit(ScoresMade(call.site, logits))
    # Where the labels come among the positional arguments differs from model to model.
    has_loss = True if labels else None if call.partial or len(call.args) > 3 else False
    is_for_audio, may_be_deberta = (flag(owner.fields[trait]) is not False for trait in (_AUDIO, _DEBERTA))
    maker = Maker(owner.trail.site, is_for_audio, may_be_deberta, getattr(config, "fields", {}).get("id2label"))
    loss = own_loss(call, maker, setting(config, TASK), logits, labels) if labels else call.unknown()
    has_more = call.has("output_hidden_states", "output_attentions") or MORE_OUTPUTS in getattr(config, "fields", ())
    if flag(call.option(None, "return_dict", True)) is False:
        return _as_tuple(call, logits, loss, has_loss)
    return Output(call, logits, loss, has_loss, not has_more)


@library.method(_ENCODER, "forward")
def encode(call: Call) -> Value | None:
    """Text gives a vector for each token. Pictures may give a map, and two towers give no single state."""
    is_text = call.has("input_ids", "attention_mask") and not call.has("pixel_values") and not call.partial
    if not is_text or changed_attributes(call.instance):
        return None
    call.ignore_others()
    made = call.unknown("the outputs of an encoder")
    states = Array(call.step("a vector for each token"), of_rank(3), backend="torch")
    places = ("{}[0]", "{}.last_hidden_state", '{}["last_hidden_state"]', "{}['last_hidden_state']")
    made.trail.remembered().fields.update(dict.fromkeys(places, states))
    return made


def _as_tuple(call: Call, logits: Scores, loss: Value, has_loss: bool | None) -> Value:
    """Its length is not known, so only the first items are."""
    made = call.unknown("the outputs of a model")
    known = {True: (loss, logits), False: (logits,), None: ()}[has_loss]
    made.trail.remembered().fields.update({f"{{}}[{position}]": part for position, part in enumerate(known)})
    return made


@library.method(MODEL, REWIRE)
def forget_head(call: Call) -> None:
    call.write(call.instance, _LOGITS, call.unknown("a head that may have been replaced"))
