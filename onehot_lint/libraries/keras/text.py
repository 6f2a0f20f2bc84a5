"""The `Tokenizer` of `keras.preprocessing.text`, and the padding of its sequences."""

from __future__ import annotations

from onehot_lint.facts.arrays import WORD_IDS, Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, Shape
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array, cast_to
from onehot_lint.libraries.arrays.support import passed
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Unknown, Value, replace
from onehot_lint.values.containers import stream_of
from onehot_lint.values.scalars import Scalar, integer
from onehot_lint.values.trail import Recipe, Site

TOKENIZER, WORD_INDEX = "keras.tokenizer", "keras.word index"


class Tokenizer(Unknown):
    """One that keeps every word, so that its largest id is the length of its `word_index`."""

    kinds = (TOKENIZER, "unknown")  # type: ignore[assignment]

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        words = self.trail.remembered().fields["{}.word_index"] = WordIndex(site, "", (self.trail,))
        words.trail.recipe = Recipe("{}.word_index", self)


class WordIndex(Unknown):
    kinds = (WORD_INDEX, "unknown")  # type: ignore[assignment]


@library.function("keras.Tokenizer")
def tokenizer(call: Call) -> Value | None:
    call.ignore_others()
    return None if call.partial or call.given(0, "num_words", "nb_words") else Tokenizer(call.site)


@library.method(TOKENIZER, "texts_to_sequences")
def texts_to_sequences(call: Call) -> Value:
    call.ignore_others()
    word = Scalar(int, low=1, trail=call.step(WORD_IDS, call.first))
    return stream_of(call.site, stream_of(call.site, word, "list"), "list")


@library.method(TOKENIZER, "__setattr__")
@library.method(WORD_INDEX, "__setitem__", "update", "setdefault")
def change(call: Call) -> Value:
    """A new `num_words`, or an entry such as one for padding, parts the largest id from the number of words."""
    call.ignore_others()
    call.revise(call.first, call.unknown("a tokenizer that was changed after it was made"))
    return call.unknown()


@library.function("keras.pad_sequences")
def pad_sequences(call: Call) -> Value:
    array = as_array(call, call.first)
    call.parameters("sequences maxlen dtype padding truncating value")
    call.ignore("padding", "truncating")
    length, dtype = call.given(None, "maxlen"), call.option(None, "dtype", "int32")
    array = cast_to(array, dtype)
    if integer(call.option(None, "value", 0)) != 0 and isinstance(array, Labels):
        array = array.formless() if array.is_rows else replace(array, high=None, levels=None)
    shape = Shape((array.shape.rows, length.value if length else None))
    if isinstance(array, Labels) and array.form in (Form.INDEX, Form.ID_LISTS):
        shape = Shape((*shape.dims, *array.shape.dims[2:])) if array.rank else shape
        return passed(call, array, shape=shape, form=Form.INDEX, backend="numpy", low=None, exact=False, classes=None)
    if isinstance(array, Labels) and array.is_rows and array.rank != 2:
        return passed(call, array, shape=shape.appended(array.width), backend="numpy")
    return Array(call.step("", array), UNKNOWN_SHAPE, backend="numpy", many=True)
