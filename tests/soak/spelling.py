"""Ways to write one program that must not change what the linter makes of it."""

import ast
import random
import re

# Stacks write these prefixes and no imports. Each has its module, and then the aliases that it is imported under.
MODULES = {
    "np": ("numpy", "np", "np", "xp"),
    "pd": ("pandas", "pd", "pd"),
    "tf": ("tensorflow", "tf", "tf"),
    "nn": ("torch.nn", "nn"),
    "F": ("torch.nn.functional", "F", "F"),
    "jnp": ("jax.numpy", "jnp", "jnp"),
    "linen": ("flax.linen", "linen"),
    "nnx": ("flax.nnx", "nnx"),
    "eqx": ("equinox", "eqx"),
    "xgb": ("xgboost", "xgb"),
    "lightning": ("lightning.pytorch", "pl", "L"),
}
# These are written in full.
PACKAGES = (
    r"argparse|jax(?:\.nn|\.random)?|optax|joblib|json|os|pickle|types|PIL\.Image|sklearn\.\w+|torch(?:\.optim|\.utils\.data)?"
    r"|cv2|datasets|monai\.\w+|torchmetrics(?:\.classification)?|transformers"
    r"|tensorflow\.keras\.preprocessing\.image|keras(?:\.(?:datasets|layers|losses|metrics|models|optimizers|utils))?"
)
LIBRARY_NAME = re.compile(rf"(?<![\w.'])({'|'.join(MODULES)}|{PACKAGES})\.(\w+)")
LONG_ENDING = "_of_the_samples_that_were_kept_for_this_experiment"
SYNONYMS = {
    "x": ("X", "features", "inputs"),
    "y": ("Y", "labels", "targets"),
    "y_train": ("train_labels", "ytr"),
    "y_test": ("y_val", "test_labels", "held_out"),
    "model": ("net", "clf", "m"),
    "scores": ("out", "y_pred", "raw"),
    "predicted": ("preds", "y_hat"),
    "n_classes": ("num_classes", "k", "n_out"),
}
MIRRORED = {ast.Gt: ast.Lt, ast.Lt: ast.Gt, ast.GtE: ast.LtE, ast.LtE: ast.GtE, ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}


def rename(tree, key):
    """Give the variables short, usual or very long names."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in SYNONYMS:
            usual = node.id
            node.id = random.Random(key + usual).choice([usual, usual, usual + LONG_ENDING, *SYNONYMS[usual]])


def mirror_comparisons(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in MIRRORED:
            node.left, node.comparators = node.comparators[0], [node.left]
            node.ops = [MIRRORED[type(node.ops[0])]()]


def with_imports(pieces, key):
    """Spell the library names in the pieces of one file, and return the imports followed by the pieces."""
    keras_home = random.Random(key + "keras").choice(["", "tensorflow."])
    words = set(re.findall(r"(?<![\w.])\w+(?![\w.])", "\n".join(pieces)))
    imports, owners = set(), {}

    def spell(match):
        module, *aliases = MODULES.get(match[1], [match[1]])
        if module.startswith("keras"):
            module = keras_home + module
        ways = import_ways(module, aliases, match[2])
        statement, use = random.Random(key + module).choice(ways)
        bound = use.partition(".")[0]
        if bound in words or owners.setdefault(bound, statement) != statement:
            statement, use = ways[0]
        imports.add(statement)
        return use

    pieces = [LIBRARY_NAME.sub(spell, piece) for piece in pieces]
    statements = sorted(imports, key=lambda line: (line.startswith("from"), line))
    return ["\n".join(statements), *pieces]


def import_ways(module, aliases, name):
    """List the pairs of an import and a use. The first binds only a package's own name, so it clashes with nothing."""
    parent, _, last = module.rpartition(".")
    package, _, inside = module.partition(".")
    if package == "tensorflow" and inside:
        ways = [("import tensorflow as tf", f"tf.{inside}.{name}")]
    else:
        ways = [(f"import {package if package in ('keras', 'torch') else module}", f"{module}.{name}")]
    ways += [(f"import {module} as {alias}", f"{alias}.{name}") for alias in aliases]
    if parent:
        ways += [(f"from {parent} import {last}", f"{last}.{name}"), (f"from {module} import {name}", name)]
    return ways
