import keras
import numpy as np

keras.utils.set_random_seed(0)
VOCABULARY = 6_000
words = np.loadtxt(["11", "2500", "5999"] * 100, dtype=int)  # Stands for a corpus on disk.
y = keras.utils.to_categorical(np.roll(words, -1, axis=0), num_classes=VOCABULARY)

model = keras.Sequential([keras.layers.Embedding(VOCABULARY, 8), keras.layers.Dense(VOCABULARY, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy", metrics=["accuracy"])
model.fit(words, y, epochs=3, verbose=0)
assert model.evaluate(words, y, verbose=0)[1] > 0.9
assert y.nbytes < 100 * len(words)
