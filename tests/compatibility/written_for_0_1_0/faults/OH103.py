import keras
import numpy as np

keras.utils.set_random_seed(0)
x = np.random.normal(size=(200, 4))
tags = (x > 0).astype(int)  # A sample may have any number of the four tags.
y = keras.utils.to_categorical(tags)

model = keras.Sequential([keras.layers.Dense(4, activation="sigmoid")])
model.compile(keras.optimizers.Adam(0.1), loss="binary_crossentropy", metrics=["binary_accuracy"])
model.fit(x, y, epochs=5, verbose=0)
assert model.evaluate(x, y, verbose=0)[1] > 0.9
