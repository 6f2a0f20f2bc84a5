import keras
(x, y), _ = keras.datasets.mnist.load_data()

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH201]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[categorical-loss-on-integers]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH2]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[ALL]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH201] shown on purpose
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  #onehot-lint:ignore [ OH201 ]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # type: ignore  # onehot-lint: ignore[OH201]  # pylint: disable=all
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # noqa: OH201
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # noqa:E501,OH201
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # NOQA: E501 OH201
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # noqa: OH2
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH201, OH101]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH201 OH101]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH101]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH101, OH002]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore[OH210x]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # onehot-lint: ignore
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # noqa
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy")  # noqa: E501
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile(  # onehot-lint: ignore[OH201]
    "adam",
    loss="categorical_crossentropy",
)
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile(
    "adam",
    loss="categorical_crossentropy",
)  # onehot-lint: ignore[OH201]
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
# onehot-lint: ignore[OH201]
model.compile("adam", loss="categorical_crossentropy")
model.fit(x, y)

model = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(10, activation="softmax")])
model.compile("adam", loss="categorical_crossentropy"); print("# onehot-lint: ignore[OH201]")
model.fit(x, y)
