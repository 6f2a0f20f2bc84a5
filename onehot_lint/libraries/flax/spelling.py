"""Flax offers JAX's activations and transforms under names of its own."""

from __future__ import annotations

from onehot_lint.libraries.registry import library

_FUNCTIONS = (
    "(?:log_)?(?:softmax|sigmoid)|tanh|one_hot|relu6?|leaky_relu|[cgs]?elu|silu|swish|softplus|soft_sign|hard_\\w+"
)
library.respell(
    "flax.",
    (r"^flax\.experimental\.nnx\b", "flax.nnx"),
    (rf"^flax\.(?:linen|nnx)\.(?:activation\.)?({_FUNCTIONS})$", r"jax.nn.\1"),
    (r"^flax\.nnx\.(jit|remat|grad|value_and_grad|vmap|pmap)$", r"jax.\1"),
    (r"^flax\.linen\.(?:linear|module|normalization|stochastic|pooling)\.", "flax.linen."),
    (r"^flax\.nnx\.training\.metrics\.", "flax.nnx.metrics."),
    (r"^flax\.nnx\.metrics\.MultiMetric$", "flax.nnx.MultiMetric"),
    (r"^flax\.nnx\.optimizer\.", "flax.nnx."),
)
library.trusted.add("flax")
# These have no model, and as decorators they change the shapes that a function takes and gives.
library.transforms |= {"flax.nnx.scan", "flax.nnx.shard_map", "flax.linen.scan", "flax.linen.vmap"}
