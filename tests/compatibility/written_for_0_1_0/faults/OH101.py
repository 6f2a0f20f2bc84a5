import keras
import numpy as np

keras.utils.set_random_seed(0)
N_KINDS = 4
kinds = np.random.randint(0, N_KINDS, 200)
x = np.eye(N_KINDS)[kinds] + np.random.normal(0, 0.1, (200, N_KINDS))
common = kinds < 3  # The later sample has none of the last kind.

y_train = keras.utils.to_categorical(kinds)
y_test = keras.utils.to_categorical(kinds[common])

model = keras.Sequential([keras.layers.Dense(N_KINDS, activation="softmax")])
model.compile(keras.optimizers.Adam(0.1), loss="categorical_crossentropy", metrics=["accuracy"])
model.fit(x, y_train, epochs=5, verbose=0)
assert model.evaluate(x[common], y_test, verbose=0)[1] > 0.9
