"""Tokenizers and image processors. What matters is that they give a dict which holds no labels."""

from __future__ import annotations

from collections.abc import Hashable

from onehot_lint.facts.arrays import Array
from onehot_lint.facts.shapes import MATRIX, UNKNOWN_SHAPE
from onehot_lint.flow.library import ANY, Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.objects import set_option
from onehot_lint.libraries.arrays.records import record
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Dict
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import text

TOKENIZER, PROCESSOR, ENCODING = "transformers.tokenizer", "transformers.image processor", "transformers.encoding"
_LABELLING = ("text_target", "word_labels", "segmentation_maps", "annotations")
"""Arguments from which they make labels of their own."""


@library.function("Tokenizer", "Tokenizer.from_pretrained", within=("transformers",))
@library.function("ImageProcessor", "ImageProcessor.from_pretrained", within=("transformers",))
def preprocessor(call: Call) -> Value:
    call.ignore_others()
    return Instance(call.site, (TOKENIZER if ".Tokenizer" in call.name else PROCESSOR,))


library.method(TOKENIZER, "__setattr__")(set_option)
library.method(PROCESSOR, "__setattr__")(set_option)


@library.method(TOKENIZER, "__call__", "encode_plus", "batch_encode_plus")
@library.method(PROCESSOR, "__call__", "preprocess")
def encode(call: Call) -> Value:
    call.ignore_others()
    is_text = TOKENIZER in call.first.kinds
    many = as_array(call, call.value(1, "text", "images")).many
    entries: dict[Hashable, Arg] = {}
    if is_text and text(call.option(None, "return_tensors", None)) == "pt":
        entries["input_ids"] = Arg(Array(call.step(""), MATRIX, "int64", "torch", many))
    elif text(call.option(None, "return_tensors", None)) == "pt":
        entries["pixel_values"] = Arg(Array(call.step(""), UNKNOWN_SHAPE, None, "torch", many))
    if call.has(*_LABELLING) or len(call.args) > (3 if is_text else 2):
        entries["labels"] = Arg(call.unknown("labels that a tokenizer or a processor makes"))
    return encoding(call, entries)


def encoding(call: Call, entries: dict[Hashable, Arg]) -> Dict:
    return record(call, entries, False, "an input of the model", ENCODING)


@library.method(ENCODING, "to")
def moved(call: Call) -> Value:
    call.ignore(1, "device")
    return call.first


@library.method(ENCODING, "word_ids", "sequence_ids", "tokens", "words", "char_to_token", "token_to_chars")
def positions(call: Call) -> None:
    """They change nothing, where an unknown method of a dict might."""


@library.attribute(ENCODING, ANY)
def field(call: Call) -> Value | None:
    mapping = call.first
    assert isinstance(mapping, Dict)
    entry = mapping.entries.get(call.name)
    return entry and entry.value
