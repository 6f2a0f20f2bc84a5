"""A model that is built from its architecture in JSON. Only the layers on the one way to its output are followed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from onehot_lint.flow.library import Call
from onehot_lint.inputs import UnreadError
from onehot_lint.libraries.python.opening import Content, path_in
from onehot_lint.libraries.python.settings import Source, call_site
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value
from onehot_lint.values.containers import Items, tuple_of
from onehot_lint.values.softness import resting_on
from onehot_lint.values.trail import Basis

if TYPE_CHECKING:
    from onehot_lint.inputs.settings import Setting

_MOST_LAYERS = 30
_OPTIONS = (
    *("units", "output_dim", "filters", "nb_filter", "activation", "data_format", "dim_ordering", "axis"),
    *("return_sequences", "return_state", "keepdims", "target_shape", "name"),
)
_UNKNOWN = "it does not describe a model with one output"


def layers_in(call: Call, text: Value) -> Items:
    if not isinstance(text, Content):
        raise UnreadError("its text does not come straight from a file")
    # It is saved with the weights, and no option changes it.
    source = Source(call, path_in(call, text), "JSON", Basis.READ)
    config = source.tree.get("config")
    listed = config.value if isinstance(config.value, list) else config.get("layers").value
    if not isinstance(listed, list) or not listed:
        raise UnreadError(_UNKNOWN)
    chain = listed if source.tree.get("class_name").value == "Sequential" else _way_to_output(config, listed)
    layers = [_layer(call, source, each) for each in chain[-_MOST_LAYERS:]]
    return Items([resting_on(layer, Basis.READ) for layer in layers])


def _way_to_output(config: Setting, layers: list[Setting]) -> list[Setting]:
    by_name = {name: each for each in layers if isinstance(name := each.get("name").value, str)}
    chain: list[Setting] = []
    names = _names_in(config.get("output_layers"), by_name)
    while len(names) == 1 and len(chain) < _MOST_LAYERS:
        chain.append(by_name[names[0]])
        names = _names_in(chain[-1].get("inbound_nodes"), by_name)
    if not chain:
        raise UnreadError(_UNKNOWN)
    return chain[::-1]


def _names_in(setting: Setting, layers: dict[str, Setting]) -> list[str]:
    """Every version refers to a layer by a list that starts with its name."""
    held = setting.value
    parts = list(held.values()) if isinstance(held, dict) else held if isinstance(held, list) else []
    if isinstance(held, list) and held and isinstance(name := held[0].value, str) and name in layers:
        return [name]
    return [name for part in parts for name in _names_in(part, layers)]


def _layer(call: Call, source: Source, layer: Setting) -> Value:
    name, config, module = layer.get("class_name"), layer.get("config"), layer.get("module").value or "keras"
    site = call_site(call, source.arg(name).value) if isinstance(name.value, str) else None
    if site is None or not str(module).startswith(("keras", "tf_keras")) or not name.value.isidentifier():
        return call.unknown("a layer that is not Keras's own")
    shape = config.get("batch_shape").value or config.get("batch_input_shape").value
    keywords = {key: source.arg(config.get(key)) for key in _OPTIONS if config.get(key).value is not None}
    if isinstance(shape, list):
        keywords["input_shape"] = Arg(tuple_of(site, *(source.arg(size).value for size in shape[1:])))
    return call.flow.invoke(library.external(f"keras.layers.{name.value}"), site, [], keywords)
