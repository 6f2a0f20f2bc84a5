"""The graph convolutions and networks that end in a linear map, and so give a row of logits for each node."""

from __future__ import annotations

from onehot_lint.facts.arrays import Array, Head, Scores
from onehot_lint.facts.modules import HeadApplied
from onehot_lint.facts.shapes import MATRIX, Shape
from onehot_lint.flow import escapes
from onehot_lint.flow.library import Call
from onehot_lint.libraries.arrays.conversion import as_array
from onehot_lint.libraries.arrays.heads import changed_attributes, new_logits
from onehot_lint.libraries.arrays.modules import MODULE, is_evaluating
from onehot_lint.libraries.registry import library
from onehot_lint.values.base import Arg, Value, replace
from onehot_lint.values.objects import Instance
from onehot_lint.values.scalars import flag, integer
from onehot_lint.values.trail import OUT_OF_VIEW, Step

CONVOLUTION, _LOGITS = "geometric.convolution", "<logits>"
LAYERS = ("GCNConv", "SAGEConv", "GraphConv", "ChebConv", "SGConv", "TAGConv", "GATConv", "GATv2Conv")
NETWORKS = ("GCN", "GraphSAGE", "GAT", "GIN")
_OF_THE_GRAPH = ("in_channels", "K", "improved", "cached", "add_self_loops", "bias", "dropout", "edge_dim")

_OWN_LAYER = "geometric.message passing"

for home in ("nn", "nn.conv", "nn.conv.message_passing"):
    library.base_kinds[f"torch_geometric.{home}.MessagePassing"] = (_OWN_LAYER, MODULE)


@library.method(_OWN_LAYER, "propagate", "edge_updater")
def propagate(call: Call) -> None:
    """It runs the layer's other methods, which are not followed."""
    call.ignore_others()
    why = "an attribute that `message` or `update` may have set"
    escapes.forget_stored(call.flow, call.instance, call.site, why, ("__init__", "forward"))
    for arg in (*call.args, *call.keywords.values()):
        escapes.use(arg.value, call.site, OUT_OF_VIEW)
    escapes.hand_out(call.flow, call.instance, with_methods=True)


@library.function(*LAYERS, within=("torch_geometric.nn", "torch_geometric.nn.conv"))
def convolution(call: Call) -> Value | None:
    attends = call.short_name.startswith("GAT")
    call.parameters(
        "in_channels out_channels " + ("heads concat" if attends else "K" * (call.short_name == "ChebConv"))
    )
    call.ignore(*_OF_THE_GRAPH, "aggr", "negative_slope", *["normalize"] * (call.short_name == "GCNConv"))
    width = call.arg(None, "out_channels")
    heads, joins = integer(call.option(None, "heads", 1)), flag(call.option(None, "concat", True))
    return _ending_in(call, width) if width and (heads == 1 or joins is False) else None


@library.function(*NETWORKS, within=("torch_geometric.nn", "torch_geometric.nn.models"))
def network(call: Call) -> Value | None:
    call.parameters("in_channels hidden_channels num_layers out_channels")
    call.ignore(*_OF_THE_GRAPH, "hidden_channels", "num_layers", "act", "act_first", "norm", "jk", "heads", "v2")
    width = call.given(None, "out_channels")
    return width and _ending_in(call, width)


@library.function("torch_geometric.nn.Linear")
def linear(call: Call) -> Value | None:
    call.ignore(0, "in_channels", "bias", "weight_initializer", "bias_initializer")
    width = call.arg(1, "out_channels")
    return width and _ending_in(call, width)


def _ending_in(call: Call, width: Arg) -> Value:
    logits = new_logits(call, Shape((width.value,), open=True), None, "torch", Head(call.site, width))
    return Instance(call.site, (CONVOLUTION, MODULE), {_LOGITS: logits})


@library.method(CONVOLUTION, "forward")
def output(call: Call) -> Value | None:
    logits, nodes = call.instance.fields[_LOGITS], as_array(call, call.value(1, "x"))
    call.ignore(2, 3, "edge_index", "edge_weight", "edge_attr")
    if not isinstance(logits, Scores) or changed_attributes(call.instance):
        return None
    trail, shape = Step(logits.trail.site, "", (logits.trail, nodes.trail)), nodes.shape.with_last(logits.width)
    made = replace(logits, trail=trail, shape=shape, many=nodes.many, evaluating=is_evaluating(call))
    call.emit(HeadApplied(call.site, made, listed=False))
    return made


@library.function("global_mean_pool", "global_add_pool", "global_max_pool", within=("torch_geometric.nn",))
def pooled(call: Call) -> Value | None:
    """A row for each graph."""
    call.ignore(1, 2, "batch", "size")
    nodes = as_array(call, call.value(0, "x"))
    return Array(call.step("", nodes), MATRIX, backend="torch", many=nodes.many) if nodes.rank == 2 else None
