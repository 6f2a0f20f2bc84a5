"""One name for each thing that can be imported in several ways."""

from __future__ import annotations

from onehot_lint.libraries.registry import library

library.respell(
    "torch.",
    (r"^torch\.nn\.modules\.(?:[a-z_]+\.)?(_?[A-Z]\w*)$", r"torch.nn.\1"),
    (r"^torch\.utils\.data\.(?:dataloader|dataset|distributed|sampler)\.", "torch.utils.data."),
    (r"^torch\.cuda\.(\w+Tensor)$", r"torch.\1"),
    (r"^torch\.nn\.parallel\.(?:distributed\.|data_parallel\.)?(\w*DataParallel)$", r"torch.nn.\1"),
)
