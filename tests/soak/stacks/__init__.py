"""One module for each kind of program. Its `write(script)` prints the results that `judge.Result` describes."""

from tests.soak.stacks import (
    boosters,
    jax_arrays,
    keras_arrays,
    keras_folders,
    keras_sequences,
    lightning_modules,
    sklearn_arrays,
    sklearn_tables,
    torch_arrays,
    torch_masks,
    torch_sequences,
    transformers_sentences,
)

# With each stack's share of the programs.
STACKS = {
    keras_arrays: 34,
    keras_folders: 3,
    keras_sequences: 3,
    torch_arrays: 34,
    torch_masks: 7,
    torch_sequences: 5,
    lightning_modules: 6,
    sklearn_arrays: 13,
    sklearn_tables: 8,
    boosters: 5,
    jax_arrays: 4,
    transformers_sentences: 3,
}
