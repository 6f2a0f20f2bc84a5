"""`StringLookup` and `IntegerLookup`, which keep their first index for unknown values."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Form, Labels
from onehot_lint.facts.shapes import UNKNOWN_SHAPE, VECTOR
from onehot_lint.flow.library import Call
from onehot_lint.values.base import replace
from onehot_lint.values.containers import unpacked
from onehot_lint.values.scalars import Const, flag, integer, text

_PLAIN_OPTIONS = frozenset({"vocabulary", "num_oov_indices", "output_mode", "name"})


def looked_up(call: Call, made: Call, array: Array) -> Labels | None:
    if made.args or made.partial or made.keywords.keys() - _PLAIN_OPTIONS or array.rank not in (0, 1):
        return None
    ids = _ids(call, made, array)
    mode = text(made.option(None, "output_mode", "int"))
    if mode != "one_hot":
        return ids if mode == "int" else None
    width = None if ids.high is None else Const(ids.high + 1)
    return replace(ids, form=Form.ONE_HOT, shape=array.shape.appended(width))


def _ids(call: Call, made: Call, array: Array) -> Labels:
    fields = array.common(trail=call.step("looked up here", array), dtype="int64", backend="tensorflow")
    ids = Labels(**fields, form=Form.INDEX)
    vocabulary, spare = made.value(None, "vocabulary"), integer(made.option(None, "num_oov_indices", 1))
    words = unpacked(vocabulary)
    listed = frozenset(word.value if isinstance(word, Const) else None for word in words or ())
    # A vocabulary may begin with the token for unknown values, which then gets no second place.
    if not words or spare is None or listed & {None, "[UNK]", -1}:
        return ids
    is_covered = isinstance(array, Labels) and array.exact and array.levels == listed
    ids = replace(ids, low=spare if is_covered else 0, high=spare + len(words) - 1, exact=is_covered)
    return replace(ids, classes=Const(len(words)) if is_covered else None)


def token_ids(call: Call, made: Call, texts: Array) -> Labels | None:
    """Which ids occur depends on the text."""
    is_ragged = flag(made.option(None, "ragged", False)) is not False
    if len(made.args) > 1 or text(made.option(None, "output_mode", "int")) != "int" or is_ragged or made.has("split"):
        return None
    length = made.given(None, "output_sequence_length")
    samples = texts.shape if texts.rank in (0, 1) else VECTOR if texts.rank == 2 else UNKNOWN_SHAPE
    trail, shape = call.step("turned into token ids here", texts), samples.appended(length and length.value)
    return Labels(trail, shape, "int64", "tensorflow", texts.many, texts.batch, form=Form.INDEX, low=0)
