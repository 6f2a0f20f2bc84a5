import onehot_lint

source = """\
import keras
(x, y), _ = keras.datasets.mnist.load_data()
model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")
model.fit(x, y)
"""

for finding in onehot_lint.lint_source(source).findings:
    print(finding.span.row, finding.code, finding.severity)

(change,) = onehot_lint.fix_source(source).changes
print(change.after.decode().splitlines()[3])
